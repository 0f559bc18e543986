"""An algorithm at work. This is the only place that calls one, and it checks all that comes back."""

import contextlib
import random
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from agents.learning.contract import Setup
from agents.networks.checkpoints import Snapshot, check_snapshot
from agents.networks.devices import find_device, seeded
from agents.networks.modules import ModuleNetwork, get_tensors
from experiments.training.job import Job
from experiments.training.run_folder import Row
from experiments.training.states import packed, unpacked
from tabletop.errors import InputError, brief, require

_MOST_IDLE_ITERATIONS = 10_000
_OUR_COLUMNS = ("format_version", "steps", "seconds", "merit")


class Learner:
    """The global random streams are seeded around each call, so an algorithm that uses them still repeats exactly."""

    def __init__(self, algorithm: type, setup: Setup) -> None:
        self._name = f"the algorithm {algorithm.__name__}"
        self._device = find_device(setup.device)
        self._setup = replace(setup, device=str(self._device))
        self._idle_iterations = 0
        with self._seeded():  # alike in every replica, so that they begin with the same weights
            self._algorithm = algorithm(self._setup)
        if not isinstance(getattr(self._algorithm, "steps", None), int | np.integer):
            raise InputError(f"{self._name} has no whole number `steps`: set self.steps = 0 in its __init__")

    @property
    def steps(self) -> int:
        return int(self._algorithm.steps)

    def warm_up(self) -> None:
        if hasattr(self._algorithm, "warm_up"):
            with self._seeded():
                self._algorithm.warm_up()

    def iterate(self, progress: float) -> Row:
        before = self.steps
        with self._seeded(self._setup.replicas.rank, before, self._idle_iterations):
            figures = self._algorithm.iterate(progress) or {}
        self._idle_iterations = 0 if self.steps > before else self._idle_iterations + 1
        if self._idle_iterations == _MOST_IDLE_ITERATIONS:
            raise InputError(f"{self._name} has not raised its `steps` in {_MOST_IDLE_ITERATIONS:,} iterations")
        return self._checked_figures(figures)

    def _checked_figures(self, figures: Any) -> Row:
        try:
            row = {
                str(name): float(torch.as_tensor(value, dtype=torch.float64, device="cpu").detach())
                for name, value in figures.items()
            }
        except (AttributeError, TypeError, ValueError, RuntimeError) as error:
            raise InputError(f"{self._name}: iterate must return numbers by name, not {brief(figures)}") from error
        return {f"algorithm/{name}" if name in _OUR_COLUMNS else name: value for name, value in row.items()}

    def snapshot(self) -> Snapshot:
        """Weights of its own, which further training cannot change."""
        setup = self._setup
        with self._seeded():
            snapshot = self._algorithm.snapshot()
        if isinstance(snapshot, torch.nn.Module):
            if not setup.network:
                raise InputError(f"{self._name}: its snapshot is a torch module, so name its factory with --network")
            snapshot = ModuleNetwork(setup.network, setup.game, get_tensors(snapshot))
        elif setup.network and not isinstance(snapshot, ModuleNetwork):
            raise InputError(f"{self._name}: its snapshot is not the module of --network, which it does not train")
        try:
            check_snapshot(snapshot, setup.game)
        except InputError as error:
            raise InputError(f"{self._name}: snapshot: {error}") from None
        return snapshot.with_tensors(snapshot.tensors)

    def admit(self, name: str, snapshot: Snapshot) -> None:
        if hasattr(self._algorithm, "admit"):
            self._algorithm.admit(name, snapshot)

    def state_dict(self) -> dict[str, Any]:
        state = self._algorithm.state_dict()
        if not isinstance(state, Mapping):
            raise InputError(f"{self._name}: state_dict must return a dictionary, not {brief(state)}")
        return dict(state)

    def load_state_dict(self, state: dict[str, Any], steps: int) -> None:
        self._algorithm.load_state_dict(state)
        if self.steps != steps:
            self._algorithm.steps = steps

    @contextlib.contextmanager
    def _seeded(self, *keys: int) -> Iterator[None]:
        seed = int(np.random.SeedSequence(self._setup.seed, spawn_key=[2, *keys]).generate_state(1)[0])
        with contextlib.ExitStack() as stack:
            stack.enter_context(seeded(seed, self._device))
            stack.callback(random.setstate, random.getstate())
            stack.callback(np.random.set_state, np.random.get_state())
            random.seed(seed)
            np.random.seed(seed)
            yield


def try_out(job: Job) -> None:
    """Refuse what a run would refuse, before any folder is made."""
    if job.tensorboard:
        require("tensorboard", "tensorboard")
    step = "__init__"
    try:
        learner = Learner(job.algorithm, job.setup())
        step = "snapshot"
        snapshot = learner.snapshot()
        if isinstance(snapshot, ModuleNetwork):
            snapshot.module  # noqa: B018 (which shows that the factory's module takes these weights)
        step = "state_dict"
        state = unpacked(*packed(learner.state_dict()))
        step = "load_state_dict"
        learner.load_state_dict(state, learner.steps)
    except InputError:
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise InputError(f"the algorithm {job.algorithm.__name__} failed in {step}: {cause}") from error
