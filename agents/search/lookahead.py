"""Choosing among a seat's best turns, by playing on from each with narrow searches for every seat."""

import numpy as np

from agents.search.value import Planner
from tabletop.compiled.records import NOBODY
from tabletop.core.game import Game

_THINNING = 3  # one in this many candidates goes on for another round
_MARGIN = 12.0  # in points: a candidate that is further behind the best is dropped
_TRUST = 0.6  # the weight of the value after a round, against that of those before it


def best_turns(planner: Planner, game: Game, states: np.ndarray, aims: np.ndarray, width: int) -> np.ndarray:
    """For each row, the record of the best of up to `width` candidates."""
    turns = planner.plan(game, states, aims, (width + 1) // 2, width)
    values, ends, room = turns["value"].copy(), ends_of(game, turns).copy(), width
    while room > 1:
        ranks = np.argsort(-values, axis=1, kind="stable").argsort(axis=1)
        is_kept = (ranks < room) & (values >= values.max(axis=1, keepdims=True) - _MARGIN)
        values[~is_kept] = -np.inf
        rows, columns = np.nonzero(is_kept & (is_kept.sum(axis=1, keepdims=True) > 1))
        later_values, ends[rows, columns] = _play_round(planner, game, ends[rows, columns], aims[rows])
        values[rows, columns] += _TRUST * (later_values - values[rows, columns])
        room //= _THINNING
    return turns[np.arange(len(turns)), values.argmax(axis=1)]


def _play_round(planner: Planner, game: Game, states: np.ndarray, aims: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The values and states after each seat's next turn, or at the end of the game if that comes first."""
    values, rows = np.zeros(len(states), np.float32), np.arange(len(states))
    while len(rows):
        movers, to_move = aims[rows], game.engine.records(states)["to_move"][rows]
        movers["seat"] = np.where(to_move == NOBODY, movers["seat"], to_move)
        turns = planner.plan(game, states[rows], movers, 1)
        values[rows], states[rows] = turns["value"][:, 0], ends_of(game, turns)[:, 0]
        rows = rows[movers["seat"] != aims["seat"][rows]]
    return values, states


def ends_of(game: Game, turns: np.ndarray) -> np.ndarray:
    """A turn's record begins with the state that it ends in. NumPy copies bytes far faster than nested records."""
    return turns[..., None].view(np.uint8)[..., : game.engine.state_type.itemsize]
