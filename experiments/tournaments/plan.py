"""All that makes a tournament the one it is, as plain data. A report needs nothing else but the games."""

import enum
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from tabletop.compiled.records import MAX_PLAYERS
from tabletop.core.contracts import Chart

TOURNAMENT_FORMAT = 1
MAX_FIELD = 100
MAX_GAMES = 1_000_000
RANKINGS = ("rating", "return")


class Kind(enum.IntEnum):
    """Of games. The numbers go into the seeds, and so are fixed."""

    RATED, CROSS_PLAY, ALONE = range(3)


class Entry(Struct, frozen=True):
    name: str  # as the user gave it
    label: str  # printable, and unlike any other
    weights: str = ""  # a hash, for a network
    run: str = ""  # for a snapshot, with the next
    steps: int = 0
    runs: tuple[str, ...] = ()  # for a folder of seeds, those that take turns


class Plan(Struct, frozen=True, kw_only=True):
    format_version: int = TOURNAMENT_FORMAT
    env_id: str
    options: dict[str, Any]
    fingerprint: str
    num_players: int
    num_teams: Annotated[int, Meta(ge=1, le=MAX_PLAYERS)]
    players: Annotated[tuple[Entry, ...], Meta(min_length=1, max_length=MAX_FIELD)]
    seed: Annotated[int, Meta(ge=0)]
    games: int
    cross_play: int = 0  # games for each pair
    alone: Annotated[int, Meta(ge=0)] = 0  # deals for each pair
    rank_by: Literal["rating", "return"] = "rating"
    records: bool = False
    retries: int | None = None  # of language players
    counts: tuple[str, ...] = ()  # this and the next three are from the game's `habits`
    charts: tuple[Chart, ...] = ()
    roles: tuple[str, str] | None = None
    cross_chart: Chart | None = None
    versions: dict[str, str] = {}

    def __post_init__(self) -> None:
        for chart in (*self.charts, *filter(None, [self.cross_chart])):
            if not chart.bars or not {*chart.bars.values(), chart.per} <= {*self.counts, ""}:
                raise ValueError("a chart shows what was not counted")
        if self.cross_play and not (self.roles and self.cross_chart):
            raise ValueError("cross-play needs roles and a chart")

    @property
    def labels(self) -> list[str]:
        return [entry.label for entry in self.players]

    @property
    def is_coop(self) -> bool:
        return self.num_teams == 1

    @property
    def has_returns(self) -> bool:
        """Whether returns say more than win rates and scores do."""
        return self.options.get("reward") == "score" and not self.is_coop

    @property
    def measure(self) -> str:
        """The one figure for how well a player did at a table."""
        return "mean_score" if self.is_coop else "mean_return" if self.rank_by == "return" else "win_rate"

    @property
    def kinds(self) -> list[Kind]:
        return [kind for kind, games in zip(Kind, (True, self.cross_play, self.alone), strict=True) if games]

    def places(self, kind: Kind) -> int:
        """In a line-up: roles, teams, or for a lone player in co-op seats."""
        if kind == Kind.CROSS_PLAY:
            return 2
        return self.num_players if kind == Kind.ALONE and self.is_coop else self.num_teams

    @property
    def place(self) -> str:
        """What a player takes at a table."""
        return "seat" if self.num_teams == self.num_players else "team"
