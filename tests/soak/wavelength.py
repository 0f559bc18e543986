"""Wavelength's tables and invariants."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from tabletop.compiled.records import NOBODY, Record
from tests.soak.columns import Columns, Invariants, are_distinct, pick, within
from wavelength_env import game
from wavelength_env.rules import words
from wavelength_env.rules.records import CARDS_TO_A_WORD

make_game = game

_CLUES_BY_SPECTRUM = (1, 40, 7, 2, 33)  # an odd number of uneven spectra, so that the deck soon runs out
_MAX_TURNS = (200, 1, 200, 6, 200, 200, 1000)


def tables(folder: Path) -> Iterator[dict[str, Any]]:
    """Every player count of each mode, twice, while the other options go round all their values."""
    rows = [
        f"Low {chr(97 + spectrum)},High,Clue {clue},{clue * 50 % 101},{clue * 25 % 101}\n"
        for spectrum, count in enumerate(_CLUES_BY_SPECTRUM)
        for clue in range(count)
    ]
    deck = folder / "uneven.csv"
    deck.write_text("left,right,clue,position,spread\n" + "".join(rows), encoding="utf-8")
    counts = [(mode, count) for mode, least in (("teams", 4), ("coop", 2)) for count in range(least, 13)]
    for number, (mode, num_players) in enumerate(counts + counts[::-1]):
        yield {
            "mode": mode,
            "num_players": num_players,
            "hand_size": 1 + number % words.MAX_HAND,
            "talk_rounds": number % (words.MAX_TALK_ROUNDS + 1),
            "heckling": number % 3 != 1,
            "max_turns": _MAX_TURNS[number % len(_MAX_TURNS)],
            "deck": deck if number % 11 < 4 else None,
        }


def invariants(state: Columns, board: Record) -> Invariants:
    is_running = state.to_move != NOBODY
    drawn = np.bitwise_count(state.used_cards[: board.num_cards // CARDS_TO_A_WORD + 1]).sum(axis=0)
    return {
        "the turn is within the limit": within(state.turn, 1, board.max_turns),
        "only the last turn truncates": (state.truncated == 0) | (~is_running & (state.turn == board.max_turns)),
        "each turn uses up one card": drawn == (state.turn - 1) % board.num_cards + 1,
        "the dial is on the scale": within(state.dial, 0, words.DIAL_END),
        "the right kind of seat moves": ~is_running | _may_move(state, board),
        "the last turn scored its wedge": (state.last_turn.team == words.NONE) | _scored_its_wedge(state, board),
        **_secrets(state, board),
        **(_coop(state) if board.num_teams == 1 else _teams(state)),
    }


def _may_move(state: Columns, board: Record) -> np.ndarray:
    is_psychic, is_rival = state.to_move == state.psychic, (state.to_move - state.psychic) % board.num_teams != 0
    is_teammate = ~is_psychic & ~is_rival
    by_stage = [is_psychic, is_psychic, is_teammate | (is_rival & bool(board.heckling)), is_teammate, is_rival]
    return pick(np.array(by_stage), state.stage) & (state.to_move < board.num_players)


def _scored_its_wedge(state: Columns, board: Record) -> np.ndarray:
    last = state.last_turn
    past_the_dial = last.target - words.TENTHS * last.dial
    off = np.abs(past_the_dial)
    points = np.select([off <= 25, off <= 75, off <= 125], [2 + board.num_teams, 3, 2])
    is_called = last.call == np.where(past_the_dial < 0, words.LEFT, words.RIGHT)
    return (last.points == points) & (last.rival_points == (is_called & (off > 25)))


def _secrets(state: Columns, board: Record) -> Invariants:
    has_side, has_clue = state.stage > words.CHOOSING_SIDE, state.stage > words.GIVING_CLUE
    first, count = (board.spectra[field][state.spectrum] for field in ("first_clue", "num_clues"))
    is_held = np.arange(board.hand_size)[:, None] < state.hand_count
    clues, readings = state.hand.clue[: board.hand_size], state.hand.reading[: board.hand_size]
    table = state.seats.reading[: board.num_players]
    return {
        "the centre wedge is visible": ~has_side | within(state.target, words.LOWEST_TARGET, words.HIGHEST_TARGET),
        "the hand is full": state.hand_count == has_side * np.minimum(count, board.hand_size),
        "the hand is of the spectrum": ~is_held | within(clues, first, first + count - 1),
        "no clue is held twice": are_distinct(clues, is_held),
        "the hand is sorted": ~is_held[1:] | (np.diff(np.abs(readings - state.target), axis=0) >= 0),
        "readings are on the scale": ~has_clue | within(table, 0, words.RIGHT_END),
        "the psychic keeps its reading": ~has_clue | (pick(table, state.psychic) == pick(readings, state.given)),
    }


def _teams(state: Columns) -> Invariants:
    scores, has_ended = state.scores, (state.to_move == NOBODY) & (state.truncated == 0)
    is_won = (scores.max(axis=0) >= words.POINTS_TO_WIN) & (scores[0] != scores[1])
    turns_scored = state.turn - (state.to_move != NOBODY)
    return {
        "a turn gives at most 4 points": within(scores.sum(axis=0) - words.SECOND_TEAM_START, 0, 4 * turns_scored),
        "the game ends when it is won": (has_ended == is_won) | (is_won & (state.tie_break == 2)),
    }


def _coop(state: Columns) -> Invariants:
    turns_scored = state.turn - (state.to_move != NOBODY)
    bonus_cards = state.cards_left + turns_scored - words.COOP_CARDS
    return {
        "a bonus card comes with 3 points": (bonus_cards >= 0)
        & within(state.scores[0], 3 * bonus_cards, 3 * turns_scored),
        "the game ends with the last card": (state.cards_left == 0)
        == ((state.to_move == NOBODY) & (state.truncated == 0)),
    }
