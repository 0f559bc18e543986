"""Checking a user's lists of actions, rows and seats, before compiled code takes them on trust."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tabletop.errors import InputError, brief

MAX_LENGTH = 10_000_000


def whole_numbers(name: str, values: Any, count: int | None = None) -> np.ndarray:
    """An array of any integer type, of `count` items if that is given. One that is so already is not copied."""
    array = values if type(values) is np.ndarray else _as_array(name, values)
    if array.ndim != 1 or count not in (None, len(array)):
        raise InputError(f"{name} must have the shape ({'n' if count is None else count},), not {array.shape}")
    if len(array) > MAX_LENGTH:
        raise InputError(f"{name} can have up to {MAX_LENGTH:,} items, not {len(array):,}")
    if not len(array):
        return np.empty(0, np.int64)
    if array.dtype.kind not in "iu":
        raise InputError(f"{name} must be whole numbers, not {array.dtype.name}")
    return array


def _as_array(name: str, values: Any) -> np.ndarray:
    try:
        if not (isinstance(values, Sequence) and _is_unfit(values)):
            return np.asarray(values)
    except (ValueError, TypeError, RuntimeError, OverflowError):
        pass
    raise InputError(f"{name} must be a list of up to {MAX_LENGTH:,} whole numbers, not {brief(values)}")


def _is_unfit(values: Sequence[Any]) -> bool:
    """NumPy would read True as 1, and would unpack a vast range before its shape could be refused."""
    return len(values) > MAX_LENGTH or any(
        issubclass(kind, bool | np.bool_ | Sequence) for kind in set(map(type, values))
    )


def within(name: str, values: np.ndarray, limit: int) -> np.ndarray:
    if len(values) and not 0 <= values.min() <= values.max() < limit:
        raise InputError(f"{name} must be from 0 to {limit - 1}, not {values[(values < 0) | (values >= limit)][0]}")
    return values.astype(np.int64)
