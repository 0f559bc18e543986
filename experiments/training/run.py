"""One seed's run: the loop that trains, evaluates and saves, and that carries on after any stop. It loads torch."""

import contextlib
import dataclasses
import math
import signal
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from threadpoolctl import threadpool_limits

from agents.checkpoints import Snapshot, read_tensors, save_checkpoint, under, within, write_tensors
from agents.learning.contract import find_algorithm
from agents.learning.devices import find_device
from experiments.training import run_folder as files
from experiments.training.config import to_toml
from experiments.training.display import Display
from experiments.training.evaluation import evaluate
from experiments.training.job import Job
from experiments.versions import versions
from tabletop.core.asking import ask
from tabletop.core.batch import Batch
from tabletop.errors import InputError, require
from tabletop.storage.files import write_atomically, write_json

_SECONDS_BETWEEN_SAVES = 5
_WORK_BETWEEN_SAVES = 40  # times as long as the last save took, where that is longer
_ROWS = 200  # of metrics, besides those with an evaluation


def check(job: Job) -> None:
    """Refuse what a run would refuse, before any folder is made."""
    find_device(job.config.device)
    find_algorithm(job.config.algorithm).check(job.setup())
    if job.tensorboard:
        require("tensorboard", "tensorboard")


class Run:
    """The caller holds the folder. A run that is stored there is taken up where it was last saved."""

    def __init__(self, job: Job, folder: Path) -> None:
        self._job, self._folder, self._recipe, self._setup = job, folder, job.recipe, job.setup()
        self._seconds = 0.0
        self._rows: list[files.Row] = []
        self._best: Snapshot | None = None  # stays None where no opponent picks it: the latest is then the best
        self._best_row: files.Row = {}
        is_stored = (folder / files.RESUME).exists()
        if not is_stored and any((folder / files.CHECKPOINTS).glob("[!.]*")):
            raise InputError(f"{folder}: has checkpoints but no {files.RESUME}: start a new run from it with --init")
        setup = dataclasses.replace(self._setup, start=None) if is_stored else self._setup
        self._learner = find_algorithm(job.config.algorithm).Learner(setup)
        if is_stored:
            self._restore(folder / files.RESUME)

    @property
    def progress(self) -> float:
        config = self._job.config
        return min(
            self._learner.steps / config.steps if config.steps else self._seconds / 60 / (config.minutes or 1), 1
        )

    def carry_on(self, pause_after: float = math.inf) -> bool:
        """Train to the end, or for about `pause_after` seconds. Returns whether the run is finished."""
        (self._folder / files.CHECKPOINTS).mkdir(exist_ok=True)
        write_atomically(self._folder / files.CONFIG, to_toml(self._job.config))
        for steps, path in files.snapshots(self._folder).items():
            if steps > self._learner.steps:  # taken after the last save
                path.unlink()
        display = Display(self._folder, self._job.seed, tensorboard=self._job.tensorboard)
        with _limited_threads(self._job.config.threads), contextlib.closing(display):
            self._warm_up()
            if not self._rows and not self._learner.steps:
                self._log(self._evaluate(), display)
            with _held_interrupt() as interrupted:
                next_save, started = self._save(), time.monotonic()
                self._clock = started - self._seconds
                while self.progress < 1 and not interrupted.is_set() and time.monotonic() - started < pause_after:
                    self._iterate(display)
                    if time.monotonic() >= next_save:
                        next_save = self._save()
                self._save()
        if interrupted.is_set():
            raise KeyboardInterrupt(f"interrupted and saved at step {self._learner.steps:,}: --resume carries on")
        return self.progress == 1

    def _iterate(self, display: Display) -> None:
        learner, evaluation = self._learner, self._recipe.evaluation
        was, steps_were = self.progress, learner.steps
        figures = learner.iterate(was)
        self._seconds = time.monotonic() - self._clock
        if self.progress == 1 or learner.steps // evaluation.every > steps_were // evaluation.every:
            figures |= self._evaluate()
        if int(self.progress * self._recipe.league.snapshots) > int(was * self._recipe.league.snapshots):
            name, snapshot = f"step-{learner.steps}", learner.snapshot()
            save_checkpoint(files.checkpoint(self._folder, name), snapshot, self._job.game, learner.steps)
            learner.admit(name, snapshot)
        if "merit" in figures or int(self.progress * _ROWS) > int(was * _ROWS):
            self._log(figures, display)

    def _log(self, figures: files.Row, display: Display) -> None:
        self._rows.append({"steps": self._learner.steps, "seconds": round(self._seconds, 2), **figures})
        display.show(self._rows[-1], self.progress)

    def _evaluate(self) -> files.Row:
        snapshot, steps = self._learner.snapshot(), self._learner.steps
        row = evaluate(self._setup, snapshot)
        if not self._recipe.evaluation.opponents:
            self._best_row = {"steps": steps, **row}
        elif (steps or self._job.start) and row["merit"] >= self._best_row.get("merit", -math.inf):
            self._best, self._best_row = snapshot, {"steps": steps, **row}
        return row

    def _warm_up(self) -> None:
        """Call each compiled function once, so that the clock does not count its compilation."""
        view = Batch(self._job.game, 1, seed=0).view(seed=0)
        for name, player in self._setup.players.items():
            ask(player, view, f"the player {name!r}")
        self._learner.warm_up()

    def _save(self) -> float:
        """Returns when the next save is due."""
        game, folder, steps, started = self._job.game, self._folder, self._learner.steps, time.monotonic()
        tensors, learner = self._learner.save()
        summary: dict[str, Any] = {"format_version": files.RUN_FORMAT, "env_id": game.env_id, "seed": self._job.seed}
        summary |= {"fingerprint": game.fingerprint, "steps": steps, "seconds": self._seconds, "best": self._best_row}
        tensors |= under("best", self._best.tensors if self._best else {})
        write_tensors(folder / files.RESUME, tensors, summary | {"learner": learner, "rows": self._rows})
        save_checkpoint(files.checkpoint(folder, "last"), last := self._learner.snapshot(), game, steps)
        if self._best:
            save_checkpoint(files.checkpoint(folder, "best"), self._best, game, int(self._best_row["steps"]))
        elif not self._recipe.evaluation.opponents:
            save_checkpoint(files.checkpoint(folder, "best"), last, game, steps)
        files.write_metrics(folder, self._rows)
        write_json(folder / files.SUMMARY, summary | {"finished": self.progress == 1, "versions": versions()})
        pause = max(_SECONDS_BETWEEN_SAVES, _WORK_BETWEEN_SAVES * (time.monotonic() - started))
        return time.monotonic() + pause

    def _restore(self, path: Path) -> None:
        game = self._job.game
        tensors, stored = read_tensors(path, files.RUN_FORMAT)
        if (stored.get("env_id"), stored.get("fingerprint")) != (game.env_id, game.fingerprint):
            raise InputError(f"{path}: the game, its components or its deck have changed since this run began")
        try:
            self._learner.restore(tensors, stored["learner"])
            self._seconds, self._best_row = float(stored["seconds"]), dict(stored["best"])
            self._rows = [dict(row) for row in stored["rows"]]
            self._best = self._learner.snapshot_from(best) if (best := within("best", tensors)) else None
        except (KeyError, IndexError, TypeError, ValueError, RuntimeError) as error:
            raise InputError(f"{path}: damaged, or not of this config: {error}") from error


@contextlib.contextmanager
def _limited_threads(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    with threadpool_limits(threads):
        torch.set_num_threads(threads)
        try:
            yield
        finally:
            torch.set_num_threads(before)


@contextlib.contextmanager
def _held_interrupt() -> Iterator[threading.Event]:
    """Ctrl-C, or a scheduler's SIGTERM, only sets a flag, so that the update in hand can end. A second one acts."""
    interrupted = threading.Event()
    signals = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()

    def note(*_: Any) -> None:
        if interrupted.is_set():
            raise KeyboardInterrupt
        interrupted.set()

    before = {number: signal.signal(number, note) for number in signals}
    try:
        yield interrupted
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
