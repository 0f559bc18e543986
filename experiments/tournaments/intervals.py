"""Means with 95% intervals. The games of one deal are not independent, so the deal is the unit."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit


class Estimate(NamedTuple):
    """What the games cannot tell is NaN."""

    value: float
    low: float
    high: float


UNKNOWN = Estimate(np.nan, np.nan, np.nan)


def mean(values: np.ndarray, deals: np.ndarray, sizes: np.ndarray | None = None) -> Estimate:
    """The sum of `values` over that of `sizes`, which are 1 unless given."""
    sizes = np.ones(len(values)) if sizes is None else sizes
    if not sizes.sum():
        return UNKNOWN
    value = float(values.sum() / sizes.sum())
    squares, count = _scatter(values - value * sizes, deals)
    margin = float(_quantile(count) * np.sqrt(squares) / sizes.sum()) if count > 1 else np.nan
    return Estimate(value, value - margin, value + margin)


class Sample(NamedTuple):
    """A rate, and the number of independent games that would scatter like its deals."""

    value: float
    games: float
    deals: int

    @classmethod
    def of(cls, shares: np.ndarray, deals: np.ndarray, weights: np.ndarray | None = None) -> "Sample":
        weights = np.ones(len(shares)) if weights is None else weights
        value, size = float(np.average(shares, weights=weights)), float(weights.sum())
        squares, count = _scatter((shares - value) * weights, deals)
        # The 1s stand for a deal not yet seen. Where nothing has varied, they leave the games counted as they are.
        return cls(value, size * (size * value * (1 - value) + 1) / (squares + 1), count)

    @property
    def estimate(self) -> Estimate:
        """With Wilson's interval."""
        value, doubt = self.value, _quantile(self.deals) ** 2 / self.games
        centre = (value + doubt / 2) / (1 + doubt)
        margin = float(np.sqrt(doubt * value * (1 - value) + doubt**2 / 4)) / (1 + doubt)
        return Estimate(value, min(max(centre - margin, 0.0), value), max(min(centre + margin, 1.0), value))


def rate(shares: np.ndarray, deals: np.ndarray, weights: np.ndarray | None = None) -> Estimate:
    return Sample.of(shares, deals, weights).estimate if len(shares) else UNKNOWN


def _scatter(residuals: np.ndarray, deals: np.ndarray) -> tuple[float, int]:
    """The variance of the sum of the residuals, and the number of deals."""
    totals = np.bincount(np.unique(deals, return_inverse=True)[1], residuals)
    return float(np.square(totals).sum()) * len(totals) / max(len(totals) - 1, 1), len(totals)


def _quantile(count: int) -> float:
    return float(stdtrit(max(count - 1, 1), 0.975))
