"""All that makes a tournament the one it is, as plain data. A report needs nothing else but the games."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from tabletop.compiled.records import MAX_PLAYERS
from tabletop.core.contracts import Chart

TOURNAMENT_FORMAT = 1
MAX_FIELD = 100
MAX_GAMES = 1_000_000


class Entry(Struct, frozen=True):
    name: str  # as the user gave it
    label: str  # printable, and unlike any other
    weights: str = ""  # a hash, for a network
    run: str = ""  # for a snapshot, with the next
    steps: int = 0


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
    records: bool = False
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
    def place(self) -> str:
        """What a player takes at a table."""
        return "seat" if self.num_teams == self.num_players else "team"
