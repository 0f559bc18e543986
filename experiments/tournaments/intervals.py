"""Means with 95% intervals. The games of one deal are not independent, so the deal is the unit."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

FEWEST_DEALS = 4  # for an interval


class Estimate(NamedTuple):
    """What the games cannot tell is NaN."""

    value: float
    low: float = np.nan
    high: float = np.nan


UNKNOWN = Estimate(np.nan)


def mean(
    values: np.ndarray, deals: np.ndarray, sizes: np.ndarray | None = None, *, fewest: int = FEWEST_DEALS
) -> Estimate:
    """The sum of `values` over that of `sizes`, which are 1 unless given."""
    if sizes is None:
        sizes = np.ones(len(values))
    if not sizes.sum():
        return UNKNOWN
    value = float(values.sum() / sizes.sum())
    residuals = _by_deal(values - value * sizes, deals)
    if len(residuals) < fewest:
        return Estimate(value)
    margin = float(quantile(len(residuals)) * np.sqrt(_variance_of_sum(residuals)) / sizes.sum())
    return Estimate(value, value - margin, value + margin)


def mean_over_runs(values: np.ndarray) -> Estimate:
    """With one value for each training run, the run is the unit, and two are enough for an interval."""
    return mean(values, np.arange(len(values)), fewest=2)


class Sample(NamedTuple):
    """A rate, and the number of independent games that would scatter like its deals."""

    value: float
    games: float
    deals: int

    @classmethod
    def of(cls, shares: np.ndarray, deals: np.ndarray, weights: np.ndarray | None = None) -> "Sample":
        if weights is None:
            weights = np.ones(len(shares))
        value = float(np.average(shares, weights=weights))
        sizes = _by_deal(weights, deals)
        size = float(sizes.sum())
        variance = _variance_of_sum(_by_deal((shares - value) * weights, deals))
        # Half a deal not yet seen is added, whose games all go one way. So in a clean sweep each deal counts once.
        unseen = float(np.square(sizes).sum()) / size
        games = size * (size * value * (1 - value) + unseen / 2) / (variance + unseen**2 / 2)
        return cls(value, games, len(sizes))

    @property
    def estimate(self) -> Estimate:
        """With Wilson's interval."""
        value = self.value
        if self.deals < FEWEST_DEALS:
            return Estimate(value)
        doubt = float(quantile(self.deals)) ** 2 / self.games
        centre = (value + doubt / 2) / (1 + doubt)
        margin = float(np.sqrt(doubt * value * (1 - value) + doubt**2 / 4)) / (1 + doubt)
        low = min(max(centre - margin, 0.0), value)
        high = max(min(centre + margin, 1.0), value)
        return Estimate(value, low, high)


def rate(shares: np.ndarray, deals: np.ndarray, weights: np.ndarray | None = None) -> Estimate:
    if not len(shares):
        return UNKNOWN
    return Sample.of(shares, deals, weights).estimate


def quantile(deals: int | np.ndarray) -> np.ndarray:
    """Student's, in standard errors."""
    return stdtrit(np.maximum(deals - 1, 1), 0.975)


def _by_deal(values: np.ndarray, deals: np.ndarray) -> np.ndarray:
    return np.bincount(np.unique(deals, return_inverse=True)[1], values)


def _variance_of_sum(residuals: np.ndarray) -> float:
    return float(np.square(residuals).sum()) * len(residuals) / max(len(residuals) - 1, 1)
