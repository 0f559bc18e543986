"""One description of an observation, from which come its record, its names and its scaling.

Rules write plain counts into the record. The core then maps each x to x / (slope * |x| + offset).
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tabletop.compiled.records import INT, record

Labels = Sequence[str] | range


@dataclass(frozen=True)
class Layout:
    """A part of an observation. The tuples have one item for each float in it."""

    dtype: Any
    names: tuple[str, ...]
    slope: tuple[float, ...]
    offset: tuple[float, ...]
    low: tuple[float, ...]

    def each(self, *axes: Labels) -> "Layout":
        """An array of this part, with these labels along its axes."""
        prefixes = [".".join(map(str, labels)) for labels in itertools.product(*axes)]
        return Layout(
            (self.dtype, tuple(map(len, axes))),
            tuple(_joined(prefix, name) for prefix in prefixes for name in self.names),
            *(values * len(prefixes) for values in (self.slope, self.offset, self.low)),
        )

    def whole(self, *, but: Sequence[str] = ()) -> "Layout":
        """This group with `INT` in place of floats, which rules write faster. The observation is the same.

        Args:
            but: The parts that may hold fractions.
        """
        kinds = {name: self.dtype[name] for name in self.dtype.names}
        return replace(
            self, dtype=record(**{name: kind if name in but else _whole(kind) for name, kind in kinds.items()})
        )


def _whole(kind: np.dtype) -> Any:
    if kind.shape:
        return _whole(kind.base), kind.shape
    return record(**{name: _whole(kind[name]) for name in kind.names}) if kind.names else INT


def _joined(prefix: str, name: str) -> str:
    return f"{prefix}.{name}" if name else prefix


def bounded(most: float = 1, *, signed: bool = False) -> Layout:
    """Describe an entry that is observed as x / most.

    Args:
        most: It is never further than this from 0.
        signed: Whether it may be negative.

    Returns:
        A part of an observation.
    """
    return Layout(np.float32, ("",), (0,), (most,), (-signed,))


def amount(typical: float, *, signed: bool = False) -> Layout:
    """Describe an entry with no fixed limit, which is observed as x / (|x| + typical).

    Args:
        typical: The value that is observed as a half.
        signed: Whether it may be negative.

    Returns:
        A part of an observation.
    """
    return Layout(np.float32, ("",), (1,), (typical,), (-signed,))


def group(**parts: Layout) -> Layout:
    """Put parts of an observation one after another.

    Args:
        **parts: By the name under which `observe` writes each.

    Returns:
        A part, or the whole `OBSERVATION`.
    """
    return Layout(
        record(**{key: part.dtype for key, part in parts.items()}),
        tuple(_joined(key, name) for key, part in parts.items() for name in part.names),
        tuple(value for part in parts.values() for value in part.slope),
        tuple(value for part in parts.values() for value in part.offset),
        tuple(value for part in parts.values() for value in part.low),
    )
