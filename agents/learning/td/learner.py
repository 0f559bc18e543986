"""Learning `master`'s value by temporal differences in self-play, as TD-Gammon did (Tesauro, 1995). It loads torch."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from agents.learning.contract import Setup
from agents.learning.optimiser import Optimiser
from agents.learning.schedules import scheduled
from agents.learning.td import settings
from agents.learning.td.games import Positions, self_play
from agents.learning.td.loss import outputs_of, td_loss
from agents.learning.td.memory import Memory
from agents.networks.tensors import Tensors, under, within
from agents.search.hooks import check_hooks, value_kernels
from agents.search.master import ValueNetwork
from agents.search.value import Planner, shapes
from tabletop.core.game import Game
from tabletop.errors import InputError


class Td:
    """An `Algorithm`. Each iteration plays whole games with the averaged weights, and then learns from its memory."""

    Settings = settings.Settings
    takes = ("init", "replicas", "table_sizes")

    @staticmethod
    def defaults(setup: Setup) -> dict[str, Any]:
        """A trained network has learnt from millions of positions, and must not be refitted to the first thousands."""
        if setup.start is None:
            return {}
        return {"learning_rate": (1e-4, 2e-5), "reuse": 2.0, "weight_decay": 0.1, "averaging": 150}

    def __init__(self, setup: Setup) -> None:
        check_hooks(setup.game)
        if setup.start and not isinstance(setup.start, ValueNetwork):
            raise InputError("td cannot train on from a policy network, such as champion: name master or a td run")
        self._game = setup.game
        self._settings: settings.Settings = setup.settings
        self._replicas = setup.replicas
        self._seed = setup.seed
        self._tables = setup.tables()
        self._kernels = value_kernels(setup.game)
        start = setup.start.tensors if setup.start else _untrained(setup.game, np.random.default_rng(setup.seed))
        self._averaged = {name: torch.tensor(start[name], dtype=torch.float32) for name in shapes(setup.game)}
        self._weights = {name: torch.nn.Parameter(tensor.clone()) for name, tensor in self._averaged.items()}
        self._matrices: list[torch.Tensor] = [self._weights["0.weight"], self._weights["1.weight"]]
        self._optimiser = Optimiser(list(self._weights.values()), self._matrices, torch.float32)
        self._memory = Memory(self._settings.memory)
        self.steps = 0
        self._iterations = 0
        self._updates = 0

    def warm_up(self) -> None:
        positions, _ = self_play(self._game, self._planner(), settings.Settings(games=1), np.random.default_rng(0))
        loss, _ = self._loss(self._weights, positions)
        loss.backward()
        self._optimiser.zero_grad()

    def iterate(self, progress: float) -> dict[str, float]:
        td = self._settings
        replicas = self._replicas
        rng = np.random.default_rng([self._seed, replicas.rank, self._iterations])
        game = self._tables[(self._iterations + replicas.rank) % len(self._tables)]
        positions, mean_score = self_play(game, self._planner(), td, rng)
        self._memory.add(positions)
        steps, total_score = replicas.total(len(positions.codes), mean_score)
        self.steps += steps
        self._iterations += 1
        _, figures = self._loss(self._averaged, positions)  # on positions that it has not yet learnt from
        share = math.ceil(td.minibatch / replicas.size)
        for _ in range(math.ceil(steps * td.reuse / td.minibatch)):
            minibatch = self._memory.sample(share, len(self._tables) * len(positions.codes), rng)
            loss = self._update(minibatch, scheduled(td.learning_rate, progress))
        if not all(weight.isfinite().all() for weight in self._weights.values()):
            raise InputError("training diverged: lower td.learning_rate")
        return {"mean_score": total_score / replicas.size, "memory_loss": loss, **figures}

    def _loss(self, weights: Mapping[str, torch.Tensor], positions: Positions) -> tuple[torch.Tensor, dict[str, float]]:
        return td_loss(outputs_of(weights, positions.codes, self._kernels), positions, self._kernels)

    def _update(self, positions: Positions, learning_rate: float) -> float:
        loss, _ = self._loss(self._weights, positions)
        self._optimiser.zero_grad()
        loss.backward()
        self._replicas.average_gradients(self._weights.values())
        self._optimiser.step(learning_rate)
        self._updates += 1
        with torch.no_grad():
            for matrix in self._matrices:
                matrix.mul_(1 - learning_rate * self._settings.weight_decay)
            for name, weight in self._weights.items():
                self._averaged[name].lerp_(weight, 1 / min(self._settings.averaging, 1 + self._updates / 4))
        return loss.item()

    def _planner(self) -> Planner:
        return Planner(self._game, _arrays(self._averaged))

    def snapshot(self) -> ValueNetwork:
        return ValueNetwork(_arrays(self._averaged))

    def state_dict(self) -> dict[str, Any]:
        state = under("weights", _arrays(self._weights))
        state |= under("averaged", _arrays(self._averaged))
        state |= under("optimiser", self._optimiser.to_tensors())
        for rank, memory in enumerate(self._replicas.gather(self._memory.to_tensors())):
            state |= under(f"memory-{rank}", memory)
        return state | {"steps": self.steps, "iterations": self._iterations, "updates": self._updates}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for prefix, held in (("weights", self._weights), ("averaged", self._averaged)):
            for name, tensor in held.items():
                tensor.detach().copy_(torch.tensor(state[f"{prefix}/{name}"]).reshape(tensor.shape))
        self._optimiser.restore(within("optimiser", state))
        self._memory.restore(within(f"memory-{self._replicas.rank}", state))
        self.steps = int(state["steps"])
        self._iterations = int(state["iterations"])
        self._updates = int(state["updates"])


def _untrained(game: Game, rng: np.random.Generator) -> Tensors:
    """The last layer starts small, so that play starts out greedy for points."""
    deviations = {"0.weight": 0.02, "1.weight": 0.1, "2.weight": 0.01}
    return {name: rng.normal(0, deviations.get(name, 0), shape) for name, shape in shapes(game).items()}


def _arrays(tensors: Mapping[str, torch.Tensor]) -> Tensors:
    return {name: tensor.numpy(force=True) for name, tensor in tensors.items()}
