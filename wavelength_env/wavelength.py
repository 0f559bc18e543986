"""Wavelength as a `Game`."""

import os
from typing import Any, ClassVar

import numpy as np

from tabletop.kit import Document, Game, PathLike, Record, one_of, true_or_false, whole_number
from wavelength_env import bots, habits, rules
from wavelength_env.deck.spectra import load_deck
from wavelength_env.display import text
from wavelength_env.rules import words
from wavelength_env.storage import states

MAX_TURNS = 1_000_000


class Wavelength(Game):
    name = "wavelength"
    rules: ClassVar = rules
    bots: ClassVar = bots
    habits: ClassVar = habits
    scene_class = "wavelength_env.display.scene:WavelengthScene"
    conversation_class = "wavelength_env.display.conversation:Conversation"
    file_options = ("deck",)

    def __init__(
        self,
        *,
        num_players: int = 4,
        reward: str = "win",
        illegal: str = "raise",
        mode: str = "teams",
        deck: PathLike | None = None,
        hand_size: int = 16,
        talk_rounds: int = 1,
        heckling: bool = True,
        max_turns: int = 200,
    ) -> None:
        teams = 1 + one_of("mode", mode, ("coop", "teams"))
        numbers = {
            "hand_size": whole_number("hand_size", hand_size, 1, words.MAX_HAND),
            "talk_rounds": whole_number("talk_rounds", talk_rounds, 0, words.MAX_TALK_ROUNDS),
            "heckling": true_or_false("heckling", heckling),
            "max_turns": whole_number("max_turns", max_turns, 1, MAX_TURNS),
        }
        num_players = whole_number(f"num_players in {mode} mode", num_players, 2 * teams, words.MAX_SEATS)
        path = os.fspath(deck) if isinstance(deck, os.PathLike) else deck
        self._deck = load_deck(path)
        super().__init__(
            num_players=num_players,
            num_teams=teams,
            reward=reward,
            illegal=illegal,
            fingerprint=self._deck.fingerprint,
            mode=mode,
            deck=path,
            **numbers,
        )
        board = self.board
        for field, number in numbers.items():
            board[field] = number
        board.score_to_win = words.COOP_POINTS_TO_WIN
        board.head_start[1] = words.SECOND_TEAM_START
        self._lay_out_deck(board)

    def _lay_out_deck(self, board: Record) -> None:
        spectra = self._deck.spectra
        board.num_spectra, board.num_cards = len(spectra), (len(spectra) + 1) // 2
        clues = [(clue.position, clue.spread) for spectrum in spectra for clue in spectrum.clues]
        board.clues[: len(clues)] = clues
        counts = np.array([len(spectrum.clues) for spectrum in spectra])
        table = board.spectra[: len(spectra)]
        table["first_clue"], table["num_clues"] = counts.cumsum() - counts, counts
        table["mean_spread"] = np.add.reduceat(board.clues["spread"][: len(clues)], table["first_clue"]) / counts + 0.5

    def write_state(self, state: Record) -> dict[str, Any]:
        return states.write_state(state, self.board, self._deck)

    def read_state(self, document: Document, state: Record) -> None:
        states.read_state(document, state, self.board, self._deck)

    def describe(self, state: Record, seat: int | None) -> str:
        to_move = int(state.to_move)
        position = {"to_move": to_move if to_move >= 0 else None, "truncated": bool(state.truncated)}
        return text.describe(states.as_seen_by(position | self.write_state(state), seat), seat)
