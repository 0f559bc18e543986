"""Many records, seen field by field."""

from typing import Any

import numpy as np

Invariants = dict[str, np.ndarray]  # by name, whether it holds: the last axis is the game


class Columns:
    """Each field is an array whose last axis is the game, so that NumPy's inner loops are long."""

    def __init__(self, records: np.ndarray) -> None:
        self._records = records

    def __getattr__(self, name: str) -> Any:
        field = self._records[name]
        setattr(self, name, Columns(field) if field.dtype.names else field.transpose(*range(1, field.ndim), 0).copy())
        return getattr(self, name)


def within(values: np.ndarray, low: Any, high: Any) -> np.ndarray:
    return (low <= values) & (values <= high)


def pick(values: np.ndarray, index: np.ndarray) -> np.ndarray:
    """For each game, the entry of `values` at its own index along the first axis."""
    return values[index.clip(0, len(values) - 1), ..., np.arange(len(index))].T


def are_distinct(numbers: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """Whether the counted numbers of each game differ. They must lie within 64 of one another."""
    bits = counted.astype(np.uint64) << (numbers & 63).astype(np.uint64)
    return np.bitwise_count(np.bitwise_or.reduce(bits)) == counted.sum(axis=0)
