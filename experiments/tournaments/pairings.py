"""Head-to-head results, and what one rating for each player hides in them."""

import itertools

import numpy as np
from scipy.sparse.csgraph import shortest_path
from scipy.special import stdtr

from experiments.tournaments import intervals
from experiments.tournaments.results import grouped

_LEVEL = 0.05  # the chance of any false finding among all the pairs
_LEAST_MISFIT = 0.05  # with enough games, any model fits badly


class Pairings:
    """`line_ups` and `scores` are by game and team.

    Attributes:
        ahead: The share of their meetings in which the row finished ahead of the column, with its interval. A tie
            counts half, and a pair that never met has NaN.
    """

    def __init__(self, field: int, line_ups: np.ndarray, scores: np.ndarray, deals: np.ndarray) -> None:
        self.ahead = np.full((field, field, 3), np.nan)
        self._meetings, self._effective, self._deals = np.zeros((3, field, field))
        games, one, other = np.nonzero(line_ups[:, :, None] < line_ups[:, None, :])
        shares = (1 + np.sign(scores[games, one] - scores[games, other])) / 2
        for pair, rows in grouped(line_ups[games, one] * field + line_ups[games, other]):
            cell = divmod(pair, field)
            sample = intervals.Sample.of(shares[rows], deals[games[rows]])
            value, low, high = sample.estimate
            self.ahead[cell] = (value, low, high)
            self.ahead[cell[::-1]] = (1 - value, 1 - high, 1 - low)
            self._meetings[cell] = len(rows)
            self._effective[cell] = sample.games
            self._deals[cell] = sample.deals

    def cycles(self) -> list[list[int]]:
        """Rings in which each player beats the next, and the last the first, beyond doubt. The clearest come first.

        They are all the rings of three, and a shortest ring through each win that is on none of those.
        """
        shares = self.ahead[..., 0]
        beats = self._differs(np.full(shares.shape, 0.5), self._effective) & (shares > 0.5)
        steps, before = shortest_path(beats, unweighted=True, return_predecessors=True)
        rings = set()
        for winner, loser in np.argwhere(beats & np.isfinite(steps.T)).tolist():
            thirds = np.flatnonzero(beats[loser] & beats[:, winner]).tolist()
            for ring in [[winner, loser, third] for third in thirds] or [_path(before[loser], winner)]:
                start = ring.index(min(ring))
                rings.add((*ring[start:], *ring[:start]))
        return sorted(map(list, rings), key=lambda ring: (-min(shares[link] for link in links(ring)), ring))

    def misfits(self, expected: np.ndarray) -> list[tuple[int, int]]:
        """The pairs in which the first player did clearly worse than `expected`. The worst come first."""
        shortfall = expected - self.ahead[..., 0]
        # The expectation is itself a fit, so no pair counts as more precise than independent games would make it.
        is_misfit = self._differs(expected, np.minimum(self._effective, self._meetings)) & (shortfall >= _LEAST_MISFIT)
        pairs = [(one, other) for one, other in np.argwhere(is_misfit).tolist()]
        return sorted(pairs, key=lambda pair: -shortfall[pair])

    def _differs(self, expected: np.ndarray, games: np.ndarray) -> np.ndarray:
        """Which shares differ from these, by Hochberg's test of all the pairs at once."""
        tested = np.nonzero(self._deals >= intervals.FEWEST_DEALS)
        found = self.ahead[..., 0][tested]
        wanted = expected[tested]
        variance = np.maximum(found * (1 - found), wanted * (1 - wanted)).clip(1e-12) / games[tested]
        chances = 2 * stdtr(self._deals[tested] - 1, -np.abs(found - wanted) / np.sqrt(variance))
        ordered = np.sort(chances)
        passing = ordered[ordered <= _LEVEL / np.arange(len(ordered), 0, -1)]
        differs = np.zeros(expected.shape, np.bool_)
        differs[tested] = chances <= passing.max(initial=-1)
        return differs | differs.T


def links(ring: list[int]) -> list[tuple[int, int]]:
    return list(itertools.pairwise([*ring, ring[0]]))


def _path(before: np.ndarray, end: int) -> list[int]:
    path = [end]
    while before[path[0]] >= 0:
        path.insert(0, int(before[path[0]]))
    return path
