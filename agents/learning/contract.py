"""What a run asks of a learning algorithm. Importing this loads no torch."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, cast

from agents.learning.recipe import Recipe
from agents.learning.replicas import Replicas
from agents.networks.checkpoints import Snapshot, Tensors
from tabletop.core.game import Game, with_options
from tabletop.core.players import Player
from tabletop.errors import InputError, require

ALGORITHMS = {"ppo": "agents.learning.ppo.learner", "td": "agents.learning.td.learner"}
OWN_SECTIONS = {"ppo": ("ppo", "tastes", "imitation"), "td": ("td",)}  # of a recipe, which only that algorithm reads


@dataclass(frozen=True)
class Setup:
    game: Game
    recipe: Recipe
    players: Mapping[str, Player]  # for each name in the recipe
    seed: int = 0
    device: str = "cpu"
    start: Snapshot | None = None
    network: Callable[..., Any] | None = None  # a user's factory
    loss: Callable[..., Any] | None = None
    replicas: Replicas = field(default_factory=Replicas)

    def tables(self) -> list[Game]:
        """The game at each of the recipe's `table_sizes`."""
        try:
            sizes = self.recipe.table_sizes or [self.game.num_players]
            return [with_options(self.game, {"num_players": size}) for size in sizes]
        except InputError as error:
            raise InputError(f"table_sizes: {error}") from None


class Learner(Protocol):
    """Every replica makes the same calls, in the same order. `steps` counts those of them all."""

    steps: int

    def warm_up(self) -> None:
        """Call each compiled function once, so that the clock does not count its compilation. Nothing changes."""

    def iterate(self, progress: float) -> dict[str, float]:
        """Play and learn a little, `progress` of the way through the run. Returns figures for the log."""

    def snapshot(self) -> Snapshot:
        """The player as it is now."""

    def snapshot_from(self, tensors: Tensors) -> Snapshot:
        """An earlier snapshot, from its tensors."""

    def admit(self, name: str, snapshot: Snapshot) -> None:
        """Offer a past self as an opponent."""

    def save(self) -> tuple[Tensors, dict[str, Any]]:
        """Arrays and plain data, from which `restore` carries on exactly."""

    def restore(self, tensors: Tensors, data: dict[str, Any]) -> None:
        """Take up what `save` gave, in a new learner of the same recipe."""


class Algorithm(Protocol):
    """A module in `ALGORITHMS`."""

    Learner: Callable[[Setup], Learner]

    def check(self, setup: Setup) -> None:
        """Refuse what a learner would refuse, before any folder is made."""

    def load_start(self, name: str, game: Game, network: Callable[..., Any] | None) -> Snapshot:
        """The weights that `--init` names."""


def find_algorithm(name: str) -> Algorithm:
    return cast("Algorithm", require(ALGORITHMS[name], "train"))
