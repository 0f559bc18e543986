"""Ratings on the Elo scale, from a Plackett-Luce fit to the order in which each game finished.

The model picks the winner among a table in proportion to exp(strength), then the second among the rest, and so on.
Its log-likelihood is: the times each player was picked x its strength, less the times each group of players was
picked from x the log of that group's sum of exp(strength). So a deal comes down to those two sets of counts.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit, ndtri

from experiments.tournaments import intervals

ELO = 400 / math.log(10)  # points to a unit of strength: 400 points are odds of ten to one
ORIGIN = 1000.0
PRIOR = 0.5  # wins that each player is given, spread over its rivals, so that every rating is finite
_LARGEST_EXACT_TIE = 5
_CELLS = 4_000_000  # in the largest array of resamples that are fitted side by side


class Ratings(NamedTuple):
    """By player."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray
    weights: np.ndarray  # of the mean that is set to ORIGIN, or to the anchor's rating


def rate_players(
    field: int,
    line_ups: np.ndarray,
    scores: np.ndarray,
    deals: np.ndarray,
    *,
    anchor: tuple[int, float] | None = None,
    resamples: int = 1000,
) -> Ratings:
    """`line_ups` and `scores` are by game and team. Equal scores are a tie. `anchor` is a player and its rating."""
    model = _Model(field, line_ups, scores, deals)
    best, curvature = model.fit(np.ones((1, model.deals)), np.full((1, field), PRIOR), np.zeros((1, field)))
    strengths = np.concatenate([best, *_resampled(model, best, len(deals) / model.deals, resamples)])
    own_deals = np.array([len(np.unique(deals[(line_ups == player).any(axis=1)])) for player in range(field)])
    if anchor is None:
        # A player who never wins is hardly pinned down. In a plain mean it would blur the intervals of all the others.
        weights = curvature[0].diagonal() / curvature[0].trace()
        origin = ORIGIN
    else:
        weights = np.eye(field)[anchor[0]]
        origin = anchor[1]
        own_deals = np.minimum(own_deals, own_deals[anchor[0]])
    ratings = origin + ELO * (strengths - (strengths @ weights)[:, None])
    value = ratings[0]
    low, high = np.quantile(ratings[1:], [0.025, 0.975], axis=0)
    # Resamples of a few deals scatter too little, by as much as a normal interval is narrower than Student's.
    widening = intervals.quantile(own_deals) / ndtri(0.975) * np.sqrt(own_deals / np.maximum(own_deals - 1, 1))
    widening[own_deals < intervals.FEWEST_DEALS] = np.nan
    below = widening * np.maximum(value - low, 0)
    above = widening * np.maximum(high - value, 0)
    return Ratings(value, value - below, value + above, weights)


def _resampled(model: "_Model", best: np.ndarray, games_in_a_deal: float, resamples: int) -> Iterator[np.ndarray]:
    rng = np.random.default_rng(0)
    together = max(_CELLS // max(model.members.shape[0], model.deals, model.field**2), 1)
    for first in range(0, resamples, together):
        count = min(together, resamples - first)
        drawn = rng.multinomial(model.deals, np.full(model.deals, 1 / model.deals), count)
        # The prior is redrawn too, or a clean sweep, alike in every resample, would seem to be known exactly.
        # An upset that has not been seen may be a whole deal, so it is drawn in deals.
        priors = rng.gamma(PRIOR, games_in_a_deal, size=(count, model.field))
        yield model.fit(drawn, priors + 1e-6, best)[0]


def expected_shares(ratings: np.ndarray) -> np.ndarray:
    """How often the model has the row finish ahead of the column, whoever else is at the table."""
    return np.where(np.eye(len(ratings)), np.nan, expit((ratings[:, None] - ratings) / ELO))


class _Model:
    """The counts of each deal, and after them those of one win for each player, for the prior."""

    def __init__(self, field: int, line_ups: np.ndarray, scores: np.ndarray, deals: np.ndarray) -> None:
        deals = np.unique(deals, return_inverse=True)[1]
        self.field = field
        self.deals = int(deals.max()) + 1
        parts = [*_picks(field, line_ups, scores, deals), self._prior(line_ups.shape[1])]
        sources, picked, groups, weights = map(np.concatenate, zip(*parts, strict=True))
        groups, group_of = np.unique(np.sort(groups, axis=1), axis=0, return_inverse=True)
        self.picked = sparse.csr_array((weights, (picked, sources)), (field, self.deals + field))
        self.offered = sparse.csr_array((weights, (group_of.ravel(), sources)), (len(groups), self.deals + field))
        rows, places = np.nonzero(groups < field)
        self.members = sparse.csr_array((np.ones(len(rows)), (rows, groups[rows, places])), (len(groups), field))
        rows, one, other = np.nonzero((groups < field)[:, :, None] & (groups < field)[:, None, :])
        cells = groups[rows, one] * field + groups[rows, other]
        self.pairs = sparse.csr_array((np.ones(len(rows)), (cells, rows)), (field**2, len(groups)))

    def _prior(self, teams: int) -> tuple[np.ndarray, ...]:
        winners, losers = np.nonzero(1 - np.eye(self.field))
        groups = np.full((len(winners), teams), self.field)
        groups[:, 0] = winners
        groups[:, 1] = losers
        return self.deals + winners, winners, groups, np.full(len(winners), 1 / (self.field - 1))

    def fit(self, deals: np.ndarray, priors: np.ndarray, start: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Newton's method, for each row of weights at once. Returns the strengths and the curvature there."""
        field = self.field
        weights = np.hstack([deals, priors]).T
        picked = (self.picked @ weights).T
        offered = self.offered @ weights
        strengths = np.repeat(start, len(deals), axis=0)
        curvature = np.empty((len(deals), field, field))
        rows = np.arange(len(deals))
        for _ in range(200):
            odds = np.exp(strengths[rows])
            totals = self.members @ odds.T
            rates = offered[:, rows] / totals
            expected = odds * (self.members.T @ rates).T
            bend = -(self.pairs @ (rates / totals)).T.reshape(-1, field, field) * odds[:, None] * odds[:, :, None]
            bend[:, range(field), range(field)] += expected
            step = np.linalg.solve(bend + 1, (picked[rows] - expected)[..., None])[..., 0]  # + 1 fixes the mean
            span = np.ptp(step, axis=1) + 1e-12
            strengths[rows] += step * (np.log1p(span) / span)[:, None]  # so shortened, a step never loses likelihood
            curvature[rows] = bend
            rows = rows[span > 1e-3]  # what is left is about the square of the last step
            if not len(rows):
                break
        return strengths, curvature


def _picks(field: int, line_ups: np.ndarray, scores: np.ndarray, deals: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
    """Arrays of: a deal, the player picked, the group picked from (padded with `field`), and a weight."""
    ranks = (scores[:, None, :] > scores[:, :, None]).sum(axis=2)
    patterns, pattern_of = np.unique(ranks, axis=0, return_inverse=True)
    for index, pattern in enumerate(patterns):
        games = np.flatnonzero(pattern_of.ravel() == index)
        for (team, left), weight in _stages(pattern.tolist()).items():
            group = np.where([other in left for other in range(len(pattern))], line_ups[games], field)
            yield deals[games], line_ups[games, team], group, np.full(len(games), weight)


def _stages(ranks: list[int]) -> dict[tuple[int, frozenset[int]], float]:
    """How often each team is picked from which. A tie is an even mix of the orders that would break it."""
    stages: dict[tuple[int, frozenset[int]], float] = defaultdict(float)
    for rank in set(ranks):
        tied = tuple(team for team, own in enumerate(ranks) if own == rank)
        behind = [team for team, own in enumerate(ranks) if own > rank]
        rotations = [tied[turn:] + tied[:turn] for turn in range(len(tied))]
        orders = list(itertools.permutations(tied)) if len(tied) <= _LARGEST_EXACT_TIE else rotations
        for order, place in itertools.product(orders, range(len(tied) - (not behind))):
            stages[order[place], frozenset((*order[place:], *behind))] += 1 / len(orders)
    return stages
