"""The maximal lottery: a mixture of players that no single player beats on average."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from scipy.linalg import null_space
from scipy.optimize import linprog

_DIGITS = 9  # beyond which two margins, or two weights, are the same
_TOLERANCES = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}
_Linear = tuple[np.ndarray, np.ndarray]  # a matrix and a vector, for `matrix @ x + vector`


def maximal_lottery(margins: np.ndarray, identities: Sequence[Hashable] | None = None) -> np.ndarray:
    """A weight for each player, where `margins[i, j] = -margins[j, i]` is how far i is ahead of j.

    Several lotteries may be maximal. Then players with the same margins count as one, and the most even lottery is
    taken, so that neither a copy nor a player who beats nobody in it moves anyone else's weight. Players who count as
    one share equally, first between their `identities`, and then between those of one identity.
    """
    lottery = _widest_lottery(margins)
    is_held = lottery > lottery @ margins
    members, is_threat = np.flatnonzero(is_held), ~is_held & (margins[is_held] < 0).any(axis=0)
    rows = margins[np.ix_(is_held, is_held | is_threat)].round(_DIGITS)
    _, first, groups = np.unique(rows, axis=0, return_index=True, return_inverse=True)
    distinct, groups = margins[members[first]], groups.ravel()
    shares = _most_even(np.bincount(groups, lottery[members]), distinct[:, is_held], distinct[:, is_threat])
    weights = np.zeros(len(margins))
    for group, share in enumerate(shares):
        players = members[groups == group]
        names = [player if identities is None else identities[player] for player in players]
        weights[players] = [share / len(set(names)) / names.count(name) for name in names]
    return weights.round(_DIGITS)


def _widest_lottery(margins: np.ndarray) -> np.ndarray:
    """A maximal lottery that either holds or strictly beats each player, as one does by Tucker's theorem.

    No other maximal lottery holds a player that this one leaves out.
    """
    count = len(margins)
    held_or_beaten = np.eye(count) + margins.T, np.zeros(count)
    return _raise_floor(held_or_beaten, (margins.T, np.zeros(count)), is_mixture=True).x[:-1].clip(0)


def _most_even(weights: np.ndarray, level: np.ndarray, threats: np.ndarray) -> np.ndarray:
    """Shift a lottery until its least weight is highest, then its next least, and so on. Most often it cannot move.

    It stays level with the columns of `level`, and at least level with those of `threats`.
    """
    is_free, each = np.ones(len(weights), np.bool_), np.eye(len(weights))
    while (shifts := null_space(np.vstack([level.T, np.ones(len(weights)), each[~is_free]]), 10.0**-_DIGITS)).size:
        solved = _raise_floor((shifts[is_free], weights[is_free]), (threats.T @ shifts, (weights @ threats).clip(0)))
        weights, prices = weights + shifts @ solved.x[:-1], -solved.ineqlin.marginals[: is_free.sum()]
        is_free[is_free] = prices < prices.max() / 1000  # a weight with a price can rise no further
    return weights.clip(0) / weights.clip(0).sum()


def _raise_floor(raised: _Linear, kept: _Linear, *, is_mixture: bool = False) -> Any:
    """Find the x at which the least of `raised` is highest, and none of `kept` is negative. That floor follows x."""
    count, floor = raised[0].shape[1], np.repeat([1, 0], [len(raised[1]), len(kept[1])])
    limits, room = np.column_stack([-np.vstack([raised[0], kept[0]]), floor]), np.append(raised[1], kept[1])
    is_x = np.append(np.ones(count), 0)
    domain = {"A_eq": [is_x], "b_eq": [1], "bounds": (0, None)} if is_mixture else {"bounds": (None, None)}
    return linprog(is_x - 1, limits, room, options=_TOLERANCES, **domain)
