"""A run's progress: on stderr, and for TensorBoard if asked."""

import math
import sys
import time
from pathlib import Path

from experiments.training.job import Job
from experiments.training.run_folder import Row
from tabletop.errors import printable

_SECONDS_BETWEEN_LINES = 10


class Display:
    def __init__(self, folder: Path, job: Job) -> None:
        self._name = f"{job.combination} seed {job.seed}".lstrip()
        self._last_line = -math.inf
        self._writer = None
        if job.tensorboard:
            from torch.utils.tensorboard import SummaryWriter

            self._writer = SummaryWriter(str(folder / "tensorboard"))

    def show(self, row: Row, progress: float, best: str) -> None:
        """`best` is said with each evaluation."""
        if self._writer:
            for name, value in row.items():
                self._writer.add_scalar(name, value, int(row["steps"]))
        wins = [
            f"{name.removeprefix('win_rate/')} {rate:.0%}" for name, rate in row.items() if name.startswith("win_rate/")
        ]
        if not wins and time.monotonic() - self._last_line < _SECONDS_BETWEEN_LINES:
            return
        self._last_line = time.monotonic()
        seconds = row["seconds"]
        left = _clock(seconds * (1 - progress) / progress) if progress else "?"
        parts = [
            f"{progress:4.0%} {_clock(seconds):>6}, {left:>6} left",
            f"{row['steps']:12,.0f} steps {row['steps'] / max(seconds, 1e-3):8,.0f}/s",
        ]
        if "mean_score" in row:
            parts.append(f"score {row['mean_score']:.1f}")
        if wins:
            parts.append(f"wins: {', '.join(wins)}")
        if wins and best:
            parts.append(f"({best})")
        self.say("  ".join(parts))

    def say(self, text: str) -> None:
        print(printable(f"{self._name} {text}"), file=sys.stderr)

    def close(self) -> None:
        if self._writer:
            self._writer.close()


def _clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes}:{seconds:02}"
