"""One seed's run: the loop that trains, evaluates and saves, and that carries on after any stop. It loads torch."""

import contextlib
import dataclasses
import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch
from threadpoolctl import threadpool_limits

from agents.learning.replicas import ReplicaLostError, Replicas
from agents.networks.dense import is_plain
from experiments.training import saves
from experiments.training.best import Best
from experiments.training.display import Display
from experiments.training.evaluation import Evaluator
from experiments.training.job import ALONE, Job
from experiments.training.learner import Learner
from experiments.training.run_folder import RESUME, Row
from experiments.training.saves import Checkpoint, Save
from experiments.training.watching import Watched, watching
from tabletop.core.asking import ask
from tabletop.core.batch import Batch
from tabletop.errors import InputError

_SECONDS_BETWEEN_SAVES = 5
_WORK_BETWEEN_SAVES = 40  # times as long as the last save took, where that is longer
_ROWS = 200  # of metrics, besides those with an evaluation
_EVALUATIONS = 10  # unless `evaluation.every` is set


class Run:
    """Every replica runs this same loop. Only the first has a folder, which its caller holds."""

    def __init__(
        self,
        job: Job,
        folder: Path | None,
        save: Save | None,
        replicas: Replicas = ALONE,
        on_metrics: Callable[[Row], object] | None = None,
    ) -> None:
        self._job = job
        self._spec = job.spec
        self._folder = folder
        self._replicas = replicas
        self._on_metrics = on_metrics
        setup = job.setup(replicas)
        self._watched = {name: Watched(name, player) for name, player in setup.players.items() if not is_plain(player)}
        self._players = {**setup.players, **self._watched}
        setup = dataclasses.replace(setup, players=self._players)
        self._learner = Learner(job.algorithm, setup)
        self._evaluator = Evaluator(job.spec, setup)
        self._best = Best(job.spec.evaluation, job.start, self._evaluator)
        self._seconds = 0.0
        self._rows: list[Row] = []
        self._display: Display | None = None
        if save:
            self._restore(save)
        self._saved_steps = self._learner.steps

    @property
    def progress(self) -> float:
        if self._spec.steps:
            return min(self._learner.steps / self._spec.steps, 1)
        return min(self._seconds / 60 / (self._spec.minutes or 1), 1)

    def carry_on(self, pause_after: float = math.inf) -> bool:
        """Train to the end, or for about `pause_after` seconds. Returns whether the run is finished."""
        with _limited_threads(self._spec.threads), watching(self._watched), contextlib.ExitStack() as stack:
            if self._folder:
                saves.tidy(self._folder, self._learner.steps)
                self._display = stack.enter_context(contextlib.closing(Display(self._folder, self._job)))
            try:
                self._warm_up()
                if not self._rows:
                    self._log(self._evaluate(is_first=True))
                self._train(stack.enter_context(_held_interrupt()), pause_after)
            except ReplicaLostError as error:
                raise ReplicaLostError(f"{error}: --resume carries on from step {self._saved_steps:,}") from error
        return self.progress == 1

    def _train(self, interrupted: threading.Event, pause_after: float) -> None:
        next_save = self._save()
        began = time.monotonic() - self._seconds
        pause_at = self._seconds + pause_after
        while self.progress < 1 and self._seconds < pause_at and not self._anywhere(interrupted.is_set()):
            self._iterate(began)
            if self._anywhere(time.monotonic() >= next_save):
                next_save = self._save()
        if self.progress == 1:
            self._finish()
        self._save()
        if self._anywhere(interrupted.is_set()):
            raise KeyboardInterrupt(f"interrupted and saved at step {self._learner.steps:,}: --resume carries on")

    def _anywhere(self, condition: bool) -> bool:
        """Whether it holds in any replica, so that all take the same turning."""
        return any(self._replicas.gather(condition))

    def _iterate(self, began: float) -> None:
        learner = self._learner
        progress_before = self.progress
        steps_before = learner.steps
        figures = learner.iterate(progress_before)
        self._seconds = self._replicas.broadcast(time.monotonic() - began)

        def has_passed_one_of(marks: int) -> bool:
            return int(self.progress * marks) > int(progress_before * marks)

        every = self._spec.evaluation.every
        is_due = learner.steps // every > steps_before // every if every else has_passed_one_of(_EVALUATIONS)
        if is_due or self.progress == 1:
            figures |= self._evaluate()
        if has_passed_one_of(self._spec.league.snapshots):
            self._take_snapshot()
        if is_due or has_passed_one_of(_ROWS):
            self._log(figures)

    def _take_snapshot(self) -> None:
        name = f"step-{self._learner.steps}"
        latest = self._latest()
        if self._folder:
            saves.write_checkpoint(self._folder, name, self._job, latest)
        self._learner.admit(name, latest.snapshot)

    def _latest(self) -> Checkpoint:
        return Checkpoint(self._learner.snapshot(), self._learner.steps, self._spec.evaluation.sample)

    def _evaluate(self, *, is_first: bool = False) -> Row:
        """The first evaluation of a run that must beat its start is of that start."""
        checkpoint = self._best.start if is_first and self._best.start else self._latest()
        row = self._evaluator.evaluate(checkpoint.snapshot, checkpoint.sample)
        self._best.consider(checkpoint, row)
        return row

    def _finish(self) -> None:
        """A run that was resumed with a length that it had passed has had no last evaluation."""
        is_logged = self._rows[-1]["steps"] == self._learner.steps
        if not (is_logged and "merit" in self._rows[-1]):
            figures = self._rows.pop() if is_logged else {}
            self._log(figures | self._evaluate())
        if self._display and self._best.is_the_start:
            self._display.say("nothing beat the start, so best is still the start: the trained network is last")

    def _log(self, figures: Row) -> None:
        row = {"steps": self._learner.steps, "seconds": round(self._seconds, 2), **figures}
        self._rows.append(row)
        if self._display:
            self._display.show(row, self.progress, self._best.in_words())
        if self._on_metrics:
            self._on_metrics(dict(row))

    def _warm_up(self) -> None:
        """Call each compiled function once, so that the clock does not count its compilation."""
        view = Batch(self._job.game, 1, seed=0).view(seed=0)
        for name, player in self._players.items():
            ask(player, view, f"the player {name!r}")
        self._learner.warm_up()

    def _save(self) -> float:
        """Returns when the next save is due."""
        started = time.monotonic()
        state = self._learner.state_dict()
        if self._folder:
            latest = self._latest()
            save = Save(latest.steps, self._seconds, state, self._best.tensors, self._best.row, self._rows)
            checkpoints = {"last": latest} | self._best.checkpoints(latest)
            saves.write_save(self._folder, self._job, save, checkpoints, is_finished=self.progress == 1)
        self._saved_steps = self._learner.steps
        now = time.monotonic()
        return now + max(_SECONDS_BETWEEN_SAVES, _WORK_BETWEEN_SAVES * (now - started))

    def _restore(self, save: Save) -> None:
        self._seconds = save.seconds
        self._rows = save.rows
        try:
            self._learner.load_state_dict(save.learner, save.steps)
            self._best.restore(save.best, save.best_row, like=self._learner.snapshot())
        except (KeyError, IndexError, TypeError, ValueError, RuntimeError) as error:
            path = Path(self._folder or "", RESUME)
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

    def note(number: int, _: Any) -> None:
        if interrupted.is_set() and number == signal.SIGINT:  # SIGTERM may come from the scheduler and the parent
            raise KeyboardInterrupt
        interrupted.set()

    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                stack.callback(signal.signal, number, signal.signal(number, note))
        yield interrupted
