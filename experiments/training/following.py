"""Bringing each new row of every run's log to the user's `on_metrics`, in the process that called `train`."""

import contextlib
import functools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from experiments.training import run_folder
from experiments.training.job import Job
from experiments.training.run_folder import Row
from tabletop.errors import InputError

OnMetrics = Callable[[dict[str, Any]], object]


class Follower:
    """Where there are several runs, a row also has its run's `seed` and, in a sweep, the name of its `combination`."""

    def __init__(self, jobs: Mapping[Path, Job], on_metrics: OnMetrics | None) -> None:
        self._jobs = jobs
        self._on_metrics = on_metrics
        self._rows_seen = {place: len(_rows(place)) for place in jobs} if on_metrics else {}

    def of(self, place: Path) -> Callable[[Row], object]:
        """For a run in this process to call."""
        return functools.partial(self._pass_on, place)

    def look(self) -> None:
        """Pass on what the runs in other processes have saved since the last look."""
        for place, seen in self._rows_seen.items():
            for row in _rows(place)[seen:]:
                self._rows_seen[place] += 1
                self._pass_on(place, row)

    def _pass_on(self, place: Path, row: Row) -> None:
        job = self._jobs[place]
        labels: dict[str, Any] = {}
        if len(self._jobs) > 1:
            labels["seed"] = job.seed
        if job.combination:
            labels["combination"] = job.combination
        if self._on_metrics:
            self._on_metrics(row | {"steps": int(row["steps"])} | labels)


def _rows(place: Path) -> list[Row]:
    with contextlib.suppress(InputError):  # it has not begun
        return run_folder.read_metrics(place)
    return []
