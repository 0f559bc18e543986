"""One seed's run: the loop that trains, evaluates and saves, and that carries on after any stop. It loads torch."""

import contextlib
import math
import signal
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from agents.checkpoints import checked_tensors, read_tensors, save_checkpoint, write_tensors
from agents.learning.advantages import seat_advantages
from agents.learning.learner import Learner, under, within
from agents.learning.policy import find_device, find_inputs
from agents.learning.shaping import Shaping
from agents.network import Network, draw_actions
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
_ROWS = 200  # of metrics, besides those with an evaluation


def check(job: Job) -> None:
    """Refuse what a run would refuse, before any folder is made."""
    find_device(job.config.device)
    find_inputs(job.game, job.config.ppo.ignore)
    Shaping(job.game, job.config.reward)
    if job.tensorboard:
        require("tensorboard", "tensorboard")


class Run:
    """The caller holds the folder. A run that is stored there is taken up where it was last saved."""

    def __init__(self, job: Job, folder: Path) -> None:
        self._job, self._folder, self._recipe = job, folder, job.recipe
        self._players = job.make_players()
        self._field = {name: self._players[name] for name in self._recipe.evaluation.opponents}
        self._seconds = 0.0
        self._rows: list[files.Row] = []
        self._best: Network | None = None
        self._best_row: files.Row = {}
        if (folder / files.RESUME).exists():
            self._restore(folder / files.RESUME)
        elif any((folder / files.CHECKPOINTS).glob("[!.]*")):
            raise InputError(f"{folder}: has checkpoints but no {files.RESUME}: start a new run from it with --init")
        else:
            self._learner = self._new_learner(job.start)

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
        self._save()
        display = Display(self._folder, self._job.seed, tensorboard=self._job.tensorboard)
        with _limited_threads(self._job.config.threads), contextlib.closing(display):
            self._compile()
            with _held_interrupt() as interrupted:
                saved = started = time.monotonic()
                self._clock = started - self._seconds
                while self.progress < 1 and not interrupted.is_set() and time.monotonic() - started < pause_after:
                    self._iterate(display)
                    if time.monotonic() - saved >= _SECONDS_BETWEEN_SAVES:
                        self._save()
                        saved = time.monotonic()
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
            name = f"step-{learner.steps}"
            save_checkpoint(files.checkpoint(self._folder, name), learner.network(), self._job.game, learner.steps)
            learner.league.admit(name, learner.network())
        if "merit" in figures or int(self.progress * _ROWS) > int(was * _ROWS):
            self._rows.append({"steps": learner.steps, "seconds": round(self._seconds, 2), **figures})
            display.show(self._rows[-1], self.progress)

    def _evaluate(self) -> files.Row:
        network = self._learner.network()
        deals = int(np.random.SeedSequence(self._job.seed, spawn_key=[1]).generate_state(1, np.uint64)[0])
        row = evaluate(self._job.game, network, self._field, self._recipe.evaluation.games, deals)
        if row["merit"] >= self._best_row.get("merit", -math.inf):
            self._best, self._best_row = network, {"steps": self._learner.steps, **row}
        return row

    def _compile(self) -> None:
        """Call each compiled function once, so that the clock does not count its compilation."""
        view = Batch(self._job.game, 1, seed=0).view(seed=0)
        for player in self._players.values():
            ask(player, view)
        draw_actions(np.zeros(view.action_mask.shape, np.float32), view.action_mask, view.rng)
        seat_advantages([[0]], [[0]], [[[0]]], [[True]])

    def _new_learner(self, start: Network | None) -> Learner:
        job = self._job
        return Learner(job.game, self._recipe, self._players, seed=job.seed, device=job.config.device, start=start)

    def _save(self) -> None:
        game, folder, steps = self._job.game, self._folder, self._learner.steps
        tensors, learner = self._learner.save()
        summary: dict[str, Any] = {"format_version": files.RUN_FORMAT, "env_id": game.env_id, "seed": self._job.seed}
        summary |= {"fingerprint": game.fingerprint, "steps": steps, "seconds": self._seconds, "best": self._best_row}
        tensors |= under("best", self._best.tensors if self._best else {})
        write_tensors(folder / files.RESUME, tensors, summary | {"learner": learner, "rows": self._rows})
        save_checkpoint(files.checkpoint(folder, "last"), self._learner.network(), game, steps)
        if self._best:
            save_checkpoint(files.checkpoint(folder, "best"), self._best, game, int(self._best_row["steps"]))
        files.write_metrics(folder, self._rows)
        write_json(folder / files.SUMMARY, summary | {"finished": self.progress == 1, "versions": versions()})

    def _restore(self, path: Path) -> None:
        game = self._job.game
        tensors, stored = read_tensors(path, files.RUN_FORMAT)
        if (stored.get("env_id"), stored.get("fingerprint")) != (game.env_id, game.fingerprint):
            raise InputError(f"{path}: the game, its components or its deck have changed since this run began")
        sizes = [game.observation_size, *self._recipe.ppo.hidden, game.num_actions + 1]
        self._learner = self._new_learner(Network(checked_tensors(path, within("policy", tensors), sizes)))
        try:
            self._learner.restore(tensors, stored["learner"])
            self._seconds, self._best_row = float(stored["seconds"]), dict(stored["best"])
            self._rows = [dict(row) for row in stored["rows"]]
            self._best = self._learner.stored_network("best", tensors) if self._best_row else None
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
