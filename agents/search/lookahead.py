"""Choosing among a seat's best turns, by playing on from each with narrow searches for every seat."""

import numpy as np

from agents.search.value import Planner, as_bytes
from tabletop.compiled.records import NOBODY
from tabletop.core.game import Game

_THINNING = 3  # one in this many candidates goes on for another round
_MARGIN = 12.0  # in points: a candidate that is further behind the best is dropped
_TRUST = 0.6  # the weight of the value after a round, against that of those before it


def best_turns(planner: Planner, game: Game, states: np.ndarray, aims: np.ndarray, width: int) -> np.ndarray:
    """For each row, the record of the best of up to `width` candidates."""
    turns = planner.plan(game, states, aims, (width + 1) // 2, width)
    values, ends, room = turns["value"].copy(), turns["line"]["state"].copy(), width
    while room > 1:
        ranks = np.argsort(-values, axis=1, kind="stable").argsort(axis=1)
        is_kept = (ranks < room) & (values >= values.max(axis=1, keepdims=True) - _MARGIN)
        values[~is_kept] = -np.inf
        rows, columns = np.nonzero(is_kept & (is_kept.sum(axis=1, keepdims=True) > 1))
        later = _play_round(planner, game, as_bytes(ends[rows, columns]), aims[rows], turns.dtype)
        values[rows, columns] += _TRUST * (later["value"] - values[rows, columns])
        ends[rows, columns] = later["line"]["state"]
        room //= _THINNING
    return turns[np.arange(len(turns)), values.argmax(axis=1)]


def _play_round(planner: Planner, game: Game, states: np.ndarray, aims: np.ndarray, kind: np.dtype) -> np.ndarray:
    """Each seat's next turn, after those of its rivals. If the game ends first, that is a turn of no actions."""
    own_turns, rows = np.zeros(len(states), kind), np.arange(len(states))
    while len(rows):
        movers, to_move = aims[rows], game.engine.records(states)["to_move"]
        movers["seat"] = np.where(to_move == NOBODY, movers["seat"], to_move)
        turns = planner.plan(game, states, movers, 1)[:, 0]
        is_own = movers["seat"] == aims["seat"][rows]
        own_turns[rows[is_own]] = turns[is_own]
        rows, states = rows[~is_own], as_bytes(turns["line"]["state"][~is_own])
    return own_turns
