"""All that one seed's run needs, in a form that can travel to a machine with none of the user's files."""

from dataclasses import dataclass

import msgspec

from agents.learning.recipe import Recipe
from agents.names import load, load_network, names_code
from agents.network import Network
from experiments.training.config import Config
from tabletop.core.game import Game
from tabletop.core.players import Player
from tabletop.errors import InputError


@dataclass(frozen=True)
class Job:
    game: Game
    config: Config  # with one seed
    players: dict[str, Player | None]  # None for a user's own, which is made where it plays
    start: Network | None
    tensorboard: bool = False

    @classmethod
    def prepare(cls, game: Game, config: Config, tensorboard: bool = False) -> "Job":
        if config.against and game.num_teams == 1:
            raise InputError("a co-operative game has no rival to train against")
        start = load_network(config.init, game, any_table=True) if config.init else None
        recipe = _recipe(config, start)
        players = {name: load(name, game) for name in recipe.player_names}
        return cls(
            game, config, {name: None if names_code(name) else p for name, p in players.items()}, start, tensorboard
        )

    @property
    def seed(self) -> int:
        return self.config.seeds[0]

    @property
    def recipe(self) -> Recipe:
        return _recipe(self.config, self.start)

    def make_players(self) -> dict[str, Player]:
        return {name: player or load(name, self.game) for name, player in self.players.items()}


def _recipe(config: Config, start: Network | None) -> Recipe:
    replace = msgspec.structs.replace
    if start:  # a trained network keeps its shape, and needs no teacher
        ppo, imitation = replace(config.ppo, hidden=tuple(start.sizes[1:-1])), replace(config.imitation, until=0.0)
        config = replace(config, ppo=ppo, imitation=imitation)
    if config.against:  # a best response plays alone against a table of one opponent, and is judged by that one too
        league = replace(config.league, opponents=(config.against,), self_play=0.0, past_selves=0, alone=1.0)
        config = replace(config, league=league, evaluation=replace(config.evaluation, opponents=(config.against,)))
    return config
