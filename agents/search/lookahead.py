"""Choosing a turn where there is no policy network: every seat plays on by a narrow beam."""

import numpy as np

from agents.search.candidates import Candidates, ends_of, from_beam
from agents.search.value import Planner
from tabletop.compiled.records import NOBODY
from tabletop.core.game import Game

_THINNING = 3  # one in this many candidates goes on for another round
_MARGIN = 12.0  # in points: a candidate that is further behind the best is dropped
_TRUST = 0.6  # the weight of the value after a round, against that of those before it


def beam_search(planner: Planner, game: Game, states: np.ndarray, aims: np.ndarray, width: int) -> Candidates:
    """Up to `width` candidates. At width 1 that is the beam's best turn, and nothing is played on."""
    candidates = from_beam(planner, game, states, aims, (width + 1) // 2, width)
    worth = candidates.worth
    ends = candidates.ends.copy()
    room = width
    while room > 1:
        ranks = np.argsort(-worth, axis=1, kind="stable").argsort(axis=1)
        is_kept = (ranks < room) & (worth >= worth.max(axis=1, keepdims=True) - _MARGIN)
        worth[~is_kept] = -np.inf
        rows, columns = np.nonzero(is_kept & (is_kept.sum(axis=1, keepdims=True) > 1))
        later, ends[rows, columns] = _play_round(planner, game, ends[rows, columns], aims[rows])
        worth[rows, columns] += _TRUST * (later - worth[rows, columns])
        room //= _THINNING
    return candidates


def _play_round(planner: Planner, game: Game, states: np.ndarray, aims: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The values and states after each seat's next turn, or at the end of the game if that comes first."""
    values = np.zeros(len(states), np.float32)
    rows = np.arange(len(states))
    while len(rows):
        movers = aims[rows]
        to_move = game.engine.records(states)["to_move"][rows]
        movers["seat"] = np.where(to_move == NOBODY, movers["seat"], to_move)
        turns = planner.plan(game, states[rows], movers, 1)
        values[rows] = turns["value"][:, 0]
        states[rows] = ends_of(game, turns)[:, 0]
        rows = rows[movers["seat"] != aims["seat"][rows]]
    return values, states
