"""All that one seed's run needs, in a form that can travel to a machine with none of the user's files."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from agents.learning.contract import Setup
from agents.learning.replicas import Replicas
from agents.networks.checkpoints import Snapshot
from agents.players.build import load
from agents.players.spec import parse
from experiments.training.spec import RunSpec
from tabletop.core.game import Game
from tabletop.core.players import Player

ALONE = Replicas()


@dataclass(frozen=True)
class Job:
    game: Game
    spec: RunSpec
    algorithm: type
    network: Callable[..., Any] | None = None
    loss: Callable[..., Any] | None = None
    start: Snapshot | None = None
    players: dict[str, Player | None] = field(default_factory=dict)  # None for a user's own, made where it plays
    device: str = "cpu"  # the spec's, or the one of that kind that this process has been given
    recipe: Any = None  # the algorithm's settings as the game's recipe has them
    combination: str = ""  # of a sweep
    tensorboard: bool = False

    @property
    def seed(self) -> int:
        return self.spec.seeds[0]

    @property
    def modules(self) -> list[str]:
        """Where the user's code is defined, for a machine that does not have it."""
        functions = [getattr(one, "func", one) for one in (self.algorithm, self.network, self.loss) if one]
        factories = [parse(name).factory for name in (*self.players, self.spec.init)]
        return [one.__module__ for one in functions] + [factory.module for factory in factories if factory]

    def setup(self, replicas: Replicas = ALONE) -> Setup:
        """The algorithm gets a copy of its settings, so that nothing changes the spec."""
        return Setup(
            game=self.game,
            settings=copy.deepcopy(self.spec.settings),
            seed=self.seed,
            device=self.device,
            players={name: player or load(name, self.game) for name, player in self.players.items()},
            start=self.start,
            against=self.spec.against,
            network=self.network,
            loss=self.loss,
            table_sizes=self.spec.table_sizes,
            sample=self.spec.evaluation.sample,
            recipe=copy.deepcopy(self.recipe),
            replicas=replicas,
        )
