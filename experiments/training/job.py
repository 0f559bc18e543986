"""All that one seed's run needs, in a form that can travel to a machine with none of the user's files."""

from dataclasses import dataclass

import msgspec

from agents.learning.recipe import Recipe
from agents.names import load, load_network, names_code
from agents.network import Network
from experiments.training.config import Config
from tabletop.errors import InputError
from tabletop.game import Game
from tabletop.players import Player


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
        recipe = _recipe(config)
        players = {name: load(name, game) for name in recipe.player_names}
        start = load_network(config.init, game, any_table=True) if config.init else None
        return cls(
            game, config, {name: None if names_code(name) else p for name, p in players.items()}, start, tensorboard
        )

    @property
    def seed(self) -> int:
        return self.config.seeds[0]

    @property
    def recipe(self) -> Recipe:
        return _recipe(self.config)

    def make_players(self) -> dict[str, Player]:
        return {name: player or load(name, self.game) for name, player in self.players.items()}


def _recipe(config: Config) -> Recipe:
    """A best response meets one opponent, alone against a table of it, and is judged by that one too."""
    if not config.against:
        return config
    replace, only = msgspec.structs.replace, (config.against,)
    league = replace(config.league, opponents=only, self_play=0.0, past_selves=0, alone=1.0)
    return replace(config, league=league, evaluation=replace(config.evaluation, opponents=only))
