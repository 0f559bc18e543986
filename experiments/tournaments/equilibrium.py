"""The maximal lottery: a mixture of players that no single player beats on average."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from scipy.optimize import linprog

_DIGITS = 9  # beyond which two margins, or two weights, are the same


def maximal_lottery(margins: np.ndarray, identities: Sequence[Hashable] | None = None) -> np.ndarray:
    """A weight for each player, where `margins[i, j] = -margins[j, i]` is how far i is ahead of j.

    Several lotteries may be maximal. Then players with the same margins count as one, and the most even lottery is
    taken, so that neither a copy nor a player who beats nobody in it moves anyone else's weight. Players who count as
    one share equally, first between their `identities`, and then between those of one identity.
    """
    is_in_one = _in_some_lottery(margins)
    members = np.flatnonzero(is_in_one)
    matters = is_in_one | (margins[members] < 0).any(axis=0)
    rows = margins[np.ix_(members, matters)]
    _, first, group_of = np.unique(rows.round(_DIGITS), axis=0, return_index=True, return_inverse=True)
    weights = np.zeros(len(margins))
    for group, weight in enumerate(_most_even(rows[first])):
        players = members[group_of.ravel() == group]
        names = [player if identities is None else identities[player] for player in players]
        weights[players] = [weight / len(set(names)) / names.count(name) for name in names]
    return weights.round(_DIGITS)


def _in_some_lottery(margins: np.ndarray) -> np.ndarray:
    """By Tucker's theorem, one maximal lottery either holds or strictly beats every player. It holds just these."""
    count = len(margins)
    lottery = _raise_floor(margins, np.eye(count) + margins.T, np.zeros(count)).x[:-1]
    return lottery > lottery @ margins


def _most_even(margins: np.ndarray) -> np.ndarray:
    """The unbeaten mixture of these rows whose least weight is highest, then its next least, and so on."""
    weights, is_free = np.zeros(len(margins)), np.ones(len(margins), np.bool_)
    while is_free.any():
        least = np.where(is_free, 0, weights - 10.0**-_DIGITS / 100)
        solved = _raise_floor(margins, np.eye(len(margins))[is_free], least)
        weights, prices = solved.x[:-1], -solved.ineqlin.marginals[: is_free.sum()]
        is_free[is_free] = prices < prices.max() / 1000  # a weight with a price can rise no further
    return weights.clip(0) / weights.clip(0).sum()


def _raise_floor(margins: np.ndarray, sums: np.ndarray, least: np.ndarray) -> Any:
    """Among the mixtures of rows that no column beats, one whose lowest `sums @ weights` is highest.

    The variables are the weights, each at least its `least`, and then that floor.
    """
    rows, columns = margins.shape
    limits = np.block([[-sums, np.ones((len(sums), 1))], [-margins.T, np.zeros((columns, 1))]])
    is_weight = np.append(np.ones(rows), 0)
    bounds = [*((low, None) for low in least), (None, None)]
    return linprog(is_weight - 1, limits, np.zeros(len(limits)), [is_weight], [1], bounds)
