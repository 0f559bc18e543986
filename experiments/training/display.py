"""A run's progress: on stderr, and for TensorBoard if asked."""

import sys
import time
from pathlib import Path

from experiments.training.job import Job
from experiments.training.run_folder import Row
from tabletop.errors import printable

_SECONDS_BETWEEN_LINES = 10


class Display:
    def __init__(self, folder: Path, job: Job) -> None:
        self._name, self._last_line, self._writer = f"{job.combination} seed {job.seed}".lstrip(), -float("inf"), None
        if job.tensorboard:
            from torch.utils.tensorboard import SummaryWriter

            self._writer = SummaryWriter(str(folder / "tensorboard"))

    def show(self, row: Row, progress: float) -> None:
        if self._writer:
            for name, value in row.items():
                self._writer.add_scalar(name, value, int(row["steps"]))
        wins = [f"{name[9:]} {value:.0%}" for name, value in row.items() if name.startswith("win_rate/")]
        if not wins and time.monotonic() - self._last_line < _SECONDS_BETWEEN_LINES:
            return
        self._last_line = time.monotonic()
        minutes, seconds = divmod(round(row["seconds"]), 60)
        line = f"{self._name} {progress:4.0%} {minutes:3}:{seconds:02} {row['steps']:12,.0f} steps"
        line += f" {row['steps'] / max(row['seconds'], 1e-3):8,.0f}/s"
        line += f"  score {row['mean_score']:.1f}" if "mean_score" in row else ""
        print(printable(line + (f"  wins: {', '.join(wins)}" if wins else "")), file=sys.stderr)

    def close(self) -> None:
        if self._writer:
            self._writer.close()
