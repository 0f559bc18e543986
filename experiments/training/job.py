"""All that one seed's run needs, in a form that can travel to a machine with none of the user's files."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from agents.learning.contract import Setup, find_algorithm
from agents.learning.recipe import Recipe
from agents.learning.replicas import Replicas
from agents.networks.checkpoints import Snapshot
from agents.networks.dense import Network
from agents.players.build import load, module_of, pinned
from experiments.training.config import Config
from tabletop.core.game import Game
from tabletop.core.players import Player
from tabletop.errors import InputError, require

Code = dict[str, Callable[..., Any]]  # a user's `network` and `loss`, where given
ALONE = Replicas()


@dataclass(frozen=True)
class Job:
    game: Game
    config: Config  # with one seed
    start: Snapshot | None
    code: Code
    device: str  # the config's, or the one of that kind that this process has been given
    players: dict[str, Player | None] = field(default_factory=dict)  # None for a user's own, made where it plays
    combination: str = ""  # of a sweep
    tensorboard: bool = False

    @classmethod
    def prepare(cls, game: Game, config: Config, code: Code, init: str) -> "Job":
        """A job that has no players yet, and starts from the weights that `init` names, if any."""
        if config.against and game.num_teams == 1:
            raise InputError("a co-operative game has no rival to train against")
        start = None
        if init:
            algorithm = find_algorithm(config.algorithm)
            start = algorithm.load_start(pinned(init, config.champion), game, code.get("network"))
        return cls(game, config, start, code, config.device)

    @property
    def seed(self) -> int:
        return self.config.seeds[0]

    @property
    def recipe(self) -> Recipe:
        config = self.config
        if self.start:  # a trained network needs no teacher
            config = replace(config, imitation=replace(config.imitation, until=0.0))
        if isinstance(self.start, Network):  # and keeps its shape
            config = replace(config, ppo=replace(config.ppo, hidden=tuple(self.start.sizes[1:-1])))
        if config.against:  # a best response plays to win, alone at a table of one opponent, which is its only judge
            league = replace(config.league, opponents=(config.against,), self_play=0.0, past_selves=0, alone=1.0)
            evaluation = replace(config.evaluation, opponents=(config.against,), held_out=())
            config = replace(config, league=league, evaluation=evaluation, tastes=replace(config.tastes, share=0.0))
        return config

    @property
    def modules(self) -> list[str]:
        """Where the user's network, loss and named players are defined, for a machine that does not have them."""
        homes = [
            require("agents.networks.modules", "train").code_name(one).partition(":")[0] for one in self.code.values()
        ]
        return homes + [module for name in (*self.players, self.config.init) if (module := module_of(name))]

    def setup(self, replicas: Replicas = ALONE) -> Setup:
        players = {name: player or load(name, self.game) for name, player in self.players.items()}
        network, loss = self.code.get("network"), self.code.get("loss")
        return Setup(self.game, self.recipe, players, self.seed, self.device, self.start, network, loss, replicas)


def load_players(job: Job, find: Callable[[str], str]) -> dict[str, Player]:
    """By their names in the config. `find` gives the name under which each can be loaded now."""
    return {name: load(pinned(find(name), job.config.champion), job.game) for name in job.recipe.player_names}
