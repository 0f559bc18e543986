"""Wavelength as a `Game`."""

import copy
import functools
import os
from typing import Any, ClassVar, Self

import numpy as np

from tabletop.kit import Document, Game, PathLike, Record, brief, one_of, true_or_false, whole_number
from wavelength_env import bots, habits, rules
from wavelength_env.bots.heuristic import STYLES
from wavelength_env.deck.migrations import former_decks
from wavelength_env.deck.spectra import DEFAULT_SPREAD, Clue, Deck, Spectrum, load_deck
from wavelength_env.display import text
from wavelength_env.display.conversation import Conversation
from wavelength_env.display.scene import WavelengthScene
from wavelength_env.reader import ModelReader, Reader, check_reader
from wavelength_env.rules import words
from wavelength_env.storage import states

MAX_TURNS = 1_000_000
# The rules need a clue in hand, for a typed one to replace. This one shows only if a model fails to type any.
_NO_CLUE = Clue("(no clue)", words.RIGHT_END // 2, DEFAULT_SPREAD)


class Wavelength(Game):
    name = "wavelength"
    rules: ClassVar = rules
    bots: ClassVar = bots
    habits: ClassVar = habits
    scene_class = WavelengthScene
    conversation_class = Conversation
    file_options = ("deck",)
    styles: ClassVar = STYLES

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
        reader: Reader | str | None = None,
    ) -> None:
        teams = 1 + one_of("mode", mode, ("coop", "teams"))
        numbers: dict[str, Any] = {
            "hand_size": whole_number("hand_size", hand_size, 1, words.MAX_HAND),
            "talk_rounds": whole_number("talk_rounds", talk_rounds, 0, words.MAX_TALK_ROUNDS),
            "heckling": true_or_false("heckling", heckling),
            "max_turns": whole_number("max_turns", max_turns, 1, MAX_TURNS),
        }
        num_players = whole_number(f"num_players in {mode} mode", num_players, 2 * teams, words.MAX_SEATS)
        path = os.fspath(deck) if isinstance(deck, os.PathLike) else deck
        loaded = load_deck(path)
        if reader is not None:
            check_reader(reader)
            self.live_options = {"reader": reader}
        super().__init__(
            num_players=num_players,
            num_teams=teams,
            reward=reward,
            illegal=illegal,
            mode=mode,
            deck=path,
            **numbers,
        )
        board = self.board
        for field, number in numbers.items():
            board[field] = number
        board.score_to_win = words.COOP_POINTS_TO_WIN
        board.head_start[1] = words.SECOND_TEAM_START
        self._take_deck(loaded)

    def _take_deck(self, deck: Deck) -> None:
        self.fingerprint = deck.fingerprint
        self.needs_words = ""
        if not deck.has_clues:
            deck = Deck(tuple(Spectrum(one.left, one.right, (_NO_CLUE,)) for one in deck.spectra), deck.text)
            self.needs_words = (
                f"the deck {brief(self.options['deck'])} has no clues, and clues are needed here: a numeric player "
                "can give only the deck's clues, and reads them by their positions. Add the columns clue and "
                "position, or have people and language models in every seat, who type their own"
            )
        self._deck = deck
        board = self.board
        spectra = deck.spectra
        board.num_spectra = len(spectra)
        board.num_cards = (len(spectra) + 1) // 2
        clues = [(clue.position, clue.spread) for spectrum in spectra for clue in spectrum.clues]
        board.clues[: len(clues)] = clues
        counts = np.array([len(spectrum.clues) for spectrum in spectra])
        table = board.spectra[: len(spectra)]
        table["first_clue"] = counts.cumsum() - counts
        table["num_clues"] = counts
        table["mean_spread"] = np.add.reduceat(board.clues["spread"][: len(clues)], table["first_clue"]) / counts + 0.5

    def stored_as(self, fingerprint: str) -> Self | None:
        if fingerprint == self.fingerprint:
            return self
        for former in former_decks(self._deck):
            if former.fingerprint == fingerprint:
                game = copy.copy(self)  # which has a board of its own
                Wavelength._take_deck(game, former)
                return game
        return None

    def write_state(self, state: Record) -> dict[str, Any]:
        return states.write_state(state, self.board, self._deck)

    def read_state(self, document: Document, state: Record) -> None:
        states.read_state(document, state, self.board, self._deck)

    @functools.cached_property
    def reader(self) -> Reader | None:
        """A model is looked for only now, so that making a game never imports or calls anything."""
        reader = self.live_options.get("reader")
        return ModelReader(reader, self) if isinstance(reader, str) else reader

    def ends(self, spectrum: int) -> tuple[str, str]:
        return self._deck.spectra[spectrum].left, self._deck.spectra[spectrum].right

    def public_words(self, rows: np.ndarray) -> np.ndarray:
        return states.public_words(self.engine.records(rows))

    def position(self, state: Record, seat: int | None, public: np.ndarray | None = None) -> text.Position:
        """What a person in a seat may know of `State.to_dict()`. A resampled state needs its `public_words`."""
        to_move = int(state.to_move)
        position: text.Position = {"to_move": to_move if to_move >= 0 else None, "truncated": bool(state.truncated)}
        position |= self.write_state(state) | ({"hand": []} if self.needs_words else {})
        if public is not None:
            position = states.with_public_words(position, public, self.board, self._deck)
        return states.as_seen_by(position, seat)

    def describe(self, state: Record, seat: int | None) -> str:
        return text.describe(self.position(state, seat), seat)
