"""The positions that TD learns from."""

import numpy as np

from agents.learning.td.games import Positions
from agents.networks.tensors import Tensors

_RECENT = 0.4  # of a run's positions, the latest share is learnt from: early play is soon out of date


class Memory:
    """The latest positions, in a ring."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._written = 0
        self._columns: dict[str, np.ndarray] = {}

    def add(self, positions: Positions) -> None:
        count = min(len(positions.codes), self._size)
        rows = (self._written + np.arange(count)) % self._size
        for name, new in positions._asdict().items():
            if name not in self._columns:
                self._columns[name] = np.zeros((self._size, *new.shape[1:]), new.dtype)
            self._columns[name][rows] = new[:count]
        self._written += count

    def sample(self, count: int, fewest: int, rng: np.random.Generator) -> Positions:
        """From the latest positions, of which there are at least `fewest` to choose from, if there is room."""
        window = min(max(int(_RECENT * self._written), fewest), self._written, self._size)
        rows = (self._written - 1 - rng.integers(window, size=count)) % self._size
        return Positions(*(column.take(rows, axis=0) for column in self._columns.values()))

    def to_tensors(self) -> Tensors:
        columns = {name: column[: self._written] for name, column in self._columns.items()}
        return columns | {"written": np.array([self._written])}

    def restore(self, tensors: Tensors) -> None:
        written = int(tensors["written"][0])
        if written:
            self.add(Positions(*(tensors[name] for name in Positions._fields)))
        self._written = written
