"""All that one seed's run needs, in a form that can travel to a machine with none of the user's files."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from agents.checkpoints import Snapshot
from agents.learning.contract import Setup, find_algorithm
from agents.learning.recipe import Recipe, Tastes
from agents.names import is_factory, load, module_of, pinned
from agents.network import Network
from experiments.training.config import Config
from tabletop.core.game import Game
from tabletop.core.players import Player
from tabletop.errors import InputError, require

Code = dict[str, Callable[..., Any]]  # a user's `network` and `loss`, where given


@dataclass(frozen=True)
class Job:
    game: Game
    config: Config  # with one seed
    players: dict[str, Player | None]  # None for a user's own, which is made where it plays
    start: Snapshot | None
    tensorboard: bool = False
    code: Code = field(default_factory=dict)

    @classmethod
    def prepare(cls, game: Game, config: Config, tensorboard: bool = False, code: Code | None = None) -> "Job":
        if config.against and game.num_teams == 1:
            raise InputError("a co-operative game has no rival to train against")
        code, start = code or {}, None
        if config.init:
            init = pinned(config.init, config.champion)
            start = find_algorithm(config.algorithm).load_start(init, game, code.get("network"))
        players = {name: load(pinned(name, config.champion), game) for name in _recipe(config, start).player_names}
        travelling = {name: None if is_factory(name) else player for name, player in players.items()}
        return cls(game, config, travelling, start, tensorboard, code)

    @property
    def seed(self) -> int:
        return self.config.seeds[0]

    @property
    def recipe(self) -> Recipe:
        return _recipe(self.config, self.start)

    @property
    def modules(self) -> list[str]:
        """Where the user's network, loss and named players are defined, for a machine that does not have them."""
        homes = [require("agents.modules", "train").code_name(one).partition(":")[0] for one in self.code.values()]
        return homes + [module for name in self.players if (module := module_of(name))]

    def setup(self) -> Setup:
        players = {name: player or load(name, self.game) for name, player in self.players.items()}
        network, loss = self.code.get("network"), self.code.get("loss")
        return Setup(self.game, self.recipe, players, self.seed, self.config.device, self.start, network, loss)


def _recipe(config: Config, start: Snapshot | None) -> Recipe:
    if start:  # a trained network needs no teacher
        config = replace(config, imitation=replace(config.imitation, until=0.0))
    if isinstance(start, Network):  # and keeps its shape
        config = replace(config, ppo=replace(config.ppo, hidden=tuple(start.sizes[1:-1])))
    if config.against:  # a best response plays to win, alone at a table of one opponent, which is its only judge too
        league = replace(config.league, opponents=(config.against,), self_play=0.0, past_selves=0, alone=1.0)
        evaluation = replace(config.evaluation, opponents=(config.against,), held_out=())
        config = replace(config, league=league, evaluation=evaluation, tastes=Tastes())
    return config
