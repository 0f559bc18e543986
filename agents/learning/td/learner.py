"""Learning `master`'s value by temporal differences in self-play, as TD-Gammon did (Tesauro, 1995). It loads torch."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch

from agents.learning.contract import Setup
from agents.learning.optimiser import Optimiser
from agents.learning.recipe import scheduled
from agents.learning.td.games import Positions, self_play
from agents.learning.td.loss import outputs_of, td_loss
from agents.learning.td.settings import Td
from agents.networks.checkpoints import Snapshot, Tensors, under, within
from agents.search.hooks import check_hooks, value_kernels
from agents.search.master import ValueNetwork
from agents.search.names import load_value
from agents.search.value import Planner, shapes
from tabletop.core.game import Game
from tabletop.errors import InputError

_RECENT = 0.4  # of a run's positions, the latest share is learnt from: early play is soon out of date


def check(setup: Setup) -> None:
    check_hooks(setup.game)
    if setup.network or setup.loss:
        raise InputError("--network and --loss are for ppo: td trains the network that master's compiled search runs")
    if setup.recipe.league.opponents or setup.recipe.reward.critic:
        raise InputError("td learns in self-play alone, so it takes no --against, league.opponents or reward.critic")
    if setup.device not in ("auto", "cpu"):
        raise InputError("td spends its time in the search, so its device must be cpu")
    setup.tables()


def load_start(name: str, game: Game, network: Callable[..., Any] | None) -> Snapshot:
    return load_value(name, game, any_table=True)


def _untrained(game: Game, rng: np.random.Generator) -> Tensors:
    """The last layer starts small, so that play starts out greedy for points."""
    deviations = {"0.weight": 0.02, "1.weight": 0.1, "2.weight": 0.01}
    return {name: rng.normal(0, deviations.get(name, 0), shape) for name, shape in shapes(game).items()}


class Memory:
    """The latest positions, in a ring."""

    def __init__(self, size: int) -> None:
        self._size, self._written = size, 0
        self._columns: list[np.ndarray] = []

    def add(self, positions: Positions) -> None:
        self._columns = self._columns or [np.zeros((self._size, *one.shape[1:]), one.dtype) for one in positions]
        count = min(len(positions.codes), self._size)
        for column, new in zip(self._columns, positions, strict=True):
            column[(self._written + np.arange(count)) % self._size] = new[:count]
        self._written += count

    def sample(self, count: int, fewest: int, rng: np.random.Generator) -> Positions:
        """From the latest positions, of which there are at least `fewest` to choose from, if there is room."""
        window = min(max(int(_RECENT * self._written), fewest), self._written, self._size)
        rows = (self._written - 1 - rng.integers(window, size=count)) % self._size
        return Positions(*(column.take(rows, axis=0) for column in self._columns))

    def to_tensors(self) -> Tensors:
        columns = {name: column[: self._written] for name, column in zip(Positions._fields, self._columns)}  # noqa: B905
        return columns | {"written": np.array([self._written])}

    def restore(self, tensors: Tensors) -> None:
        if written := int(tensors["written"][0]):
            self.add(Positions(*(tensors[name] for name in Positions._fields)))
        self._written = written


class Learner:
    """Each iteration plays whole games with the averaged weights, and then learns from its memory."""

    def __init__(self, setup: Setup) -> None:
        self._game, self._recipe, self._replicas = setup.game, setup.recipe.td, setup.replicas
        self._tables, self._kernels, self._seed = setup.tables(), value_kernels(setup.game), setup.seed
        start = setup.start.tensors if setup.start else _untrained(setup.game, np.random.default_rng(setup.seed))
        self._averaged = {name: torch.tensor(start[name], dtype=torch.float32) for name in shapes(setup.game)}
        self._weights = {name: torch.nn.Parameter(tensor.clone()) for name, tensor in self._averaged.items()}
        self._matrices: list[torch.Tensor] = [self._weights["0.weight"], self._weights["1.weight"]]
        self._optimiser = Optimiser(list(self._weights.values()), self._matrices, torch.float32)
        self._memory = Memory(self._recipe.memory)
        self.steps = self._iterations = self._updates = 0

    def warm_up(self) -> None:
        positions, _ = self_play(self._game, self._planner(), Td(games=1), np.random.default_rng(0))
        self._loss(self._weights, positions)[0].backward()
        self._optimiser.zero_grad()

    def iterate(self, progress: float) -> dict[str, float]:
        recipe, replicas = self._recipe, self._replicas
        rng = np.random.default_rng([self._seed, replicas.rank, self._iterations])
        game = self._tables[(self._iterations + replicas.rank) % len(self._tables)]
        positions, mean_score = self_play(game, self._planner(), recipe, rng)
        self._memory.add(positions)
        steps, total_score = replicas.total(len(positions.codes), mean_score)
        self.steps += steps
        self._iterations += 1
        figures = self._loss(self._averaged, positions)[1]  # on positions that it has not yet learnt from
        share = math.ceil(recipe.minibatch / replicas.size)
        for _ in range(math.ceil(steps * recipe.reuse / recipe.minibatch)):
            minibatch = self._memory.sample(share, len(self._tables) * len(positions.codes), rng)
            loss = self._update(minibatch, scheduled(recipe.learning_rate, progress))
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
                matrix.mul_(1 - learning_rate * self._recipe.weight_decay)
            for name, weight in self._weights.items():
                self._averaged[name].lerp_(weight, 1 / min(self._recipe.averaging, 1 + self._updates / 4))
        return loss.item()

    def _planner(self) -> Planner:
        return Planner(self._game, _arrays(self._averaged))

    def snapshot(self) -> Snapshot:
        return ValueNetwork(_arrays(self._averaged))

    def snapshot_from(self, tensors: Tensors) -> Snapshot:
        return ValueNetwork({name: tensors[name].reshape(shape) for name, shape in shapes(self._game).items()})

    def admit(self, name: str, snapshot: Snapshot) -> None:
        """Tastes and a long memory do the work of a league."""

    def save(self) -> tuple[Tensors, dict[str, Any]]:
        tensors = under("weights", _arrays(self._weights)) | under("averaged", _arrays(self._averaged))
        tensors |= under("optimiser", self._optimiser.to_tensors())
        for rank, memory in enumerate(self._replicas.gather(self._memory.to_tensors())):
            tensors |= under(f"memory-{rank}", memory)
        return tensors, {"steps": self.steps, "iterations": self._iterations, "updates": self._updates}

    def restore(self, tensors: Tensors, data: dict[str, Any]) -> None:
        for prefix, held in (("weights", self._weights), ("averaged", self._averaged)):
            for name, tensor in held.items():
                tensor.detach().copy_(torch.tensor(tensors[f"{prefix}/{name}"]).reshape(tensor.shape))
        self._optimiser.restore(within("optimiser", tensors))
        self._memory.restore(within(f"memory-{self._replicas.rank}", tensors))
        self.steps, self._iterations, self._updates = (int(data[key]) for key in ("steps", "iterations", "updates"))


def _arrays(tensors: dict[str, Any]) -> Tensors:
    return {name: tensor.numpy(force=True) for name, tensor in tensors.items()}
