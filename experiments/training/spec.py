"""`RunSpec`: every setting of a run, checked and frozen. It is what runs, and it is the run's `config.toml`."""

from typing import Annotated, Any

from msgspec import Meta, field

from agents.learning.contract import PlayerName
from tabletop.storage.schema import Stored

Names = Annotated[tuple[PlayerName, ...], Meta(max_length=100)]
Seed = Annotated[int, Meta(ge=0, le=(1 << 63) - 1)]


class Evaluation(Stored, frozen=True):
    opponents: Names = ("heuristic",)  # who pick the best checkpoint; with none, it is the latest
    held_out: Names = ()  # who are played and logged, but pick nothing
    start: bool = False  # the network of `init` is an opponent too, and is the best until it is beaten
    sample: bool | None = None  # whether checkpoints draw from their policy; by default, as the snapshot says
    games: Annotated[int, Meta(ge=1, le=1 << 18)] = 256  # against each opponent
    every: Annotated[int, Meta(ge=1)] | None = None  # steps; by default, a tenth of the run


class League(Stored, frozen=True):
    """The one key of this section that is the run's own. The others are PPO's."""

    snapshots: Annotated[int, Meta(ge=1, le=1000)] = 10  # taken evenly through the run


class RunSpec(Stored, frozen=True, kw_only=True):
    game: str = ""
    algorithm: str = "ppo"
    seeds: Annotated[tuple[Seed, ...], Meta(min_length=1, max_length=1000)] = (0,)
    minutes: Annotated[float, Meta(gt=0, le=1e7)] | None = None
    steps: Annotated[int, Meta(ge=1, le=1 << 53)] | None = None
    init: PlayerName = ""  # the network to start from
    against: PlayerName = ""  # the one opponent of a best response
    network: str = ""  # these two only record a user's code: a flag or an argument must give it each time
    loss: str = ""
    champion: Annotated[int, Meta(ge=1, le=1000)] | None = None  # the edition that this name means
    device: str = "auto"
    threads: Annotated[int, Meta(ge=1, le=1024)] = 1
    replicas: Annotated[int, Meta(ge=1, le=1024)] = 1
    table_sizes: Annotated[tuple[int, ...], Meta(max_length=100)] = ()  # taken in turn; by default the game's own
    options: dict[str, bool | int | float | str] = field(default_factory=dict)
    evaluation: Evaluation = field(default_factory=Evaluation)
    league: League = field(default_factory=League)

    # These two are not keys of a config.
    settings: Any = None  # the algorithm's own, as its class `Settings`
    unread: frozenset[str] = frozenset()  # keys that have no effect in this run, and so are at their defaults
