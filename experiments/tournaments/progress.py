"""Showing how far a tournament has come: a bar on a terminal, and now and then a line in a log or a notebook."""

import datetime
import sys
import time
from typing import Self

import rich.progress
from rich.console import Console

SECONDS_TO_FIRST_LINE = 10.0
_LONGEST_SILENCE = 60.0


class Progress:
    """The games are of every kind. `done` were stored, and so say nothing of the speed."""

    def __init__(self, done: int, total: int, unit: str = "games") -> None:
        self._unit = unit
        self._stored = done
        self._total = total
        self._started = time.monotonic()
        self._next_line = SECONDS_TO_FIRST_LINE
        self._is_terminal = sys.stderr.isatty()
        self._bar = rich.progress.Progress(
            rich.progress.BarColumn(),
            rich.progress.TextColumn("{task.description}"),
            console=Console(stderr=True),
            transient=True,
            disable=not self._is_terminal,
        )
        self._task = self._bar.add_task(self._in_words(done, 0), completed=done, total=total)

    def __enter__(self) -> Self:
        if self._is_terminal:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_terminal:
            self._bar.stop()

    def show(self, done: int) -> None:
        seconds = time.monotonic() - self._started
        self._bar.update(self._task, completed=done, description=self._in_words(done, seconds))
        if not self._is_terminal and seconds >= self._next_line and done < self._total:
            print(f"tabletop: {self._in_words(done, seconds)}", file=sys.stderr, flush=True)
            self._next_line = seconds + min(seconds, _LONGEST_SILENCE)

    def _in_words(self, done: int, seconds: float) -> str:
        text = f"{done:,} of {self._total:,} {self._unit}"
        if done <= self._stored:
            return text
        left = seconds * (self._total - done) / (done - self._stored)
        return f"{text}, about {datetime.timedelta(seconds=round(left))} left"
