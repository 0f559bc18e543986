"""What a run asks of a learning algorithm, and what it gives one. Importing this loads no torch."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Protocol

from msgspec import Meta

from agents.learning.replicas import Replicas
from agents.networks.checkpoints import Snapshot
from tabletop.core.game import Game, with_options
from tabletop.core.players import Player
from tabletop.errors import InputError

NAMES_A_PLAYER = Meta(description="a player's name")
PlayerName = Annotated[str, NAMES_A_PLAYER]
"""The type of a setting that names a player. The run loads that player into `Setup.players`."""

# The run's settings that only the algorithm can put into effect. It lists those that it does in `takes`.
OPTIONAL_KEYS = ("init", "against", "network", "loss", "device", "replicas", "table_sizes", "evaluation.sample")
USUALLY_TAKEN = ("init", "against", "network", "device", "evaluation.sample")


@dataclass(frozen=True)
class Setup:
    """What an algorithm is made from.

    Attributes:
        game: What to learn, with the run's options.
        settings: An instance of the algorithm's `Settings`, or None if it has no such class.
        seed: Of this run.
        device: A torch device that exists, such as `"cpu"` or `"cuda"`.
        players: By name, the players of `--against`, of `[evaluation]`, and of each `agents.PlayerName` in `settings`.
        start: The network that `--init` names, if any. Its weights are in `start.tensors`.
        against: The name that `--against` gives, if any.
        network: The factory that `--network` names, if any.
        loss: The function that `--loss` names, if any.
        table_sizes: The numbers of players to train at, where the config lists them.
        sample: Whether its checkpoints draw from their policy, where `evaluation.sample` says.
        recipe: Like `settings`, before the user's changes: the defaults for this game.
        replicas: This process's `rank` among the `size` that train together.
    """

    game: Game
    settings: Any = None
    seed: int = 0
    device: str = "cpu"
    players: Mapping[str, Player] = field(default_factory=dict)
    start: Snapshot | None = None
    against: str = ""
    network: Callable[..., Any] | None = None
    loss: Callable[..., Any] | None = None
    table_sizes: tuple[int, ...] = ()
    sample: bool | None = None
    recipe: Any = None
    replicas: Replicas = field(default_factory=Replicas)

    def tables(self) -> list[Game]:
        """The game at each of the `table_sizes`, or else at its own."""
        sizes = self.table_sizes or [self.game.num_players]
        try:
            return [with_options(self.game, {"num_players": size}) for size in sizes]
        except InputError as error:
            raise InputError(f"table_sizes: {error}") from None


class Algorithm(Protocol):
    """A class that `--algorithm` names. It need not inherit from this one.

    It may also define any of these:

    - `Settings`: a dataclass or a msgspec Struct. Its config section is the class's name in lower case. If it has
      a field of that very name, each of its fields is a section instead.
    - `takes`: which of `init`, `against`, `network`, `loss`, `device`, `replicas`, `table_sizes` and
      `evaluation.sample` it puts into effect. A run refuses the others. By default it takes all but `loss`,
      `replicas` and `table_sizes`.
    - `defaults(setup)`, a static method: by dotted key within `Settings`, the defaults that follow from the rest of
      the run, such as a lower rate after `--init`.
    - `unread(setup)`, a static method: by dotted key, why a setting would have no effect. A run refuses those.
    - `warm_up()`: call compiled functions once, before the clock starts.
    - `admit(name, snapshot)`: take a past self as an opponent. It is called `league.snapshots` times.

    Attributes:
        steps: How much it has trained, in its own unit. `--steps` is compared with this.
    """

    steps: int

    def __init__(self, setup: Setup) -> None: ...

    def iterate(self, progress: float) -> Mapping[str, float] | None:
        """Play and learn a little, `progress` of the way through the run. Returns figures for the log."""

    def snapshot(self) -> Any:
        """The player as it is now: an `agents.Network`, or the torch module that `--network` makes."""

    def state_dict(self) -> dict[str, Any]:
        """All that it takes to carry on exactly: arrays, tensors, numbers and text, in dictionaries and lists."""

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Take up what `state_dict` gave, in a new instance with the same setup."""
