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

from agents.learning.contract import find_algorithm
from agents.learning.devices import find_device
from agents.learning.replicas import ReplicaLostError, Replicas
from agents.networks.checkpoints import Snapshot, save_checkpoint, under, within
from experiments.training import run_folder as files
from experiments.training import saves
from experiments.training.display import Display
from experiments.training.evaluation import evaluate
from experiments.training.job import ALONE, Job
from experiments.training.watching import Watched, watching
from tabletop.core.asking import ask
from tabletop.core.batch import Batch
from tabletop.errors import InputError, require

_SECONDS_BETWEEN_SAVES = 5
_WORK_BETWEEN_SAVES = 40  # times as long as the last save took, where that is longer
_ROWS = 200  # of metrics, besides those with an evaluation


def check(job: Job) -> None:
    """Refuse what a run would refuse, before any folder is made."""
    find_device(job.device)
    find_algorithm(job.config.algorithm).check(job.setup())
    if job.tensorboard:
        require("tensorboard", "tensorboard")


class Run:
    """Every replica runs this same loop. Only the first has a folder, which its caller holds."""

    def __init__(self, job: Job, folder: Path | None, save: saves.Save | None, replicas: Replicas = ALONE) -> None:
        self._job, self._folder, self._replicas = job, folder, replicas
        self._recipe, setup = job.recipe, job.setup(replicas)
        self._players = {name: Watched(name, player) for name, player in setup.players.items()}
        self._setup = dataclasses.replace(setup, players=self._players)
        self._seconds = 0.0
        self._rows: list[files.Row] = []
        self._best: Snapshot | None = None  # stays None where no opponent picks it: the latest is then the best
        self._best_row: files.Row = {}
        self._display: Display | None = None
        setup = dataclasses.replace(self._setup, start=None) if save else self._setup
        self._learner = find_algorithm(job.config.algorithm).Learner(setup)
        if save:
            self._restore(save)
        self._saved_steps = self._learner.steps

    @property
    def progress(self) -> float:
        config = self._job.config
        return min(
            self._learner.steps / config.steps if config.steps else self._seconds / 60 / (config.minutes or 1), 1
        )

    def carry_on(self, pause_after: float = math.inf) -> bool:
        """Train to the end, or for about `pause_after` seconds. Returns whether the run is finished."""
        with _limited_threads(self._job.config.threads), watching(self._players), contextlib.ExitStack() as stack:
            if self._folder:
                saves.tidy(self._folder, self._learner.steps)
                self._display = stack.enter_context(contextlib.closing(Display(self._folder, self._job)))
            try:
                self._warm_up()
                if not self._rows and not self._learner.steps:
                    self._log(self._evaluate())
                self._train(stack.enter_context(_held_interrupt()), pause_after)
            except ReplicaLostError as error:
                advice = f"--resume carries on from step {self._saved_steps:,}"
                raise ReplicaLostError(f"{error}: {advice}") from error
        return self.progress == 1

    def _train(self, interrupted: threading.Event, pause_after: float) -> None:
        next_save = self._save()
        self._clock, pause_at = time.monotonic() - self._seconds, self._seconds + pause_after
        while self.progress < 1 and self._seconds < pause_at and not self._anywhere(interrupted.is_set()):
            self._iterate()
            if self._anywhere(time.monotonic() >= next_save):
                next_save = self._save()
        if self.progress == 1 and not self._is_evaluated():  # it was resumed with a length that it had passed
            is_logged = self._rows and self._rows[-1]["steps"] == self._learner.steps
            self._log((self._rows.pop() if is_logged else {}) | self._evaluate())
        self._save()
        if self._anywhere(interrupted.is_set()):
            raise KeyboardInterrupt(f"interrupted and saved at step {self._learner.steps:,}: --resume carries on")

    def _anywhere(self, condition: bool) -> bool:
        """Whether it holds in any replica, so that all take the same turning."""
        return any(self._replicas.gather(condition))

    def _iterate(self) -> None:
        learner, evaluation = self._learner, self._recipe.evaluation
        was, steps_were = self.progress, learner.steps
        figures = learner.iterate(was)
        self._seconds = self._replicas.broadcast(time.monotonic() - self._clock)
        if self.progress == 1 or learner.steps // evaluation.every > steps_were // evaluation.every:
            figures |= self._evaluate()
        if int(self.progress * self._recipe.league.snapshots) > int(was * self._recipe.league.snapshots):
            name, snapshot = f"step-{learner.steps}", learner.snapshot()
            if self._folder:
                path = files.checkpoint(self._folder, name)
                save_checkpoint(path, snapshot, self._job.game, learner.steps, self._recipe.table_sizes)
            learner.admit(name, snapshot)
        if "merit" in figures or int(self.progress * _ROWS) > int(was * _ROWS):
            self._log(figures)

    def _log(self, figures: files.Row) -> None:
        self._rows.append({"steps": self._learner.steps, "seconds": round(self._seconds, 2), **figures})
        if self._display:
            self._display.show(self._rows[-1], self.progress)

    def _is_evaluated(self) -> bool:
        return any("merit" in row and row["steps"] == self._learner.steps for row in self._rows)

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
        for name, player in self._players.items():
            ask(player, view, f"the player {name!r}")
        self._learner.warm_up()

    def _save(self) -> float:
        """Returns when the next save is due."""
        steps, started = self._learner.steps, time.monotonic()
        tensors, learner = self._learner.save()
        if self._folder:
            checkpoints = {"last": (self._learner.snapshot(), steps)}
            if self._best:
                tensors |= under("best", self._best.tensors)
                checkpoints["best"] = self._best, int(self._best_row["steps"])
            elif not self._recipe.evaluation.opponents:
                checkpoints["best"] = checkpoints["last"]
            state = {"steps": steps, "seconds": self._seconds, "best": self._best_row, "learner": learner}
            state["rows"] = self._rows
            saves.write_save(self._folder, self._job, tensors, state, checkpoints, is_finished=self.progress == 1)
        self._saved_steps = steps
        pause = max(_SECONDS_BETWEEN_SAVES, _WORK_BETWEEN_SAVES * (time.monotonic() - started))
        return time.monotonic() + pause

    def _restore(self, save: saves.Save) -> None:
        path, tensors, stored = save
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
    """Ctrl-C, or a scheduler's SIGTERM, only sets a flag, so that the update in hand can end. Ctrl-C again acts."""
    interrupted = threading.Event()
    signals = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()

    def note(number: int, _: Any) -> None:
        if interrupted.is_set() and number == signal.SIGINT:  # SIGTERM may come from the scheduler and the parent
            raise KeyboardInterrupt
        interrupted.set()

    before = {number: signal.signal(number, note) for number in signals}
    try:
        yield interrupted
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
