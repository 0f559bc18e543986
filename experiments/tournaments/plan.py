"""All that makes a tournament the one it is, as plain data. A report needs nothing else but the games."""

import enum
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from tabletop.compiled.records import MAX_PLAYERS
from tabletop.core.contracts import Chart

TOURNAMENT_FORMAT = 2
MAX_FIELD = 100
MAX_GAMES = 1_000_000
RANKINGS = ("rating", "return")
UNRECORDED = "?"  # for a part of an identity that an older folder did not store. It matches anything.
Number = Annotated[int, Meta(ge=0, lt=10 * MAX_FIELD)]
Games = Annotated[int, Meta(ge=1, le=4 * MAX_GAMES)]


class Kind(enum.IntEnum):
    """Of games. The numbers go into the seeds, and so are fixed."""

    RATED, CROSS_PLAY, ALONE = range(3)


class Entry(Struct, frozen=True):
    name: str  # as the user gave it
    label: str  # printable, and unlike any other
    number: Number = 0  # in the order of joining, which stays when the players are named in another
    identity: dict[str, str] = {}  # who it is, by part
    edition: int | None = None  # of a bare `champion`
    run: str = ""  # for a snapshot, with the next
    steps: int = 0
    runs: tuple[str, ...] = ()  # for a folder of seeds, those that take turns
    retired: bool = False  # its games count, and it plays no more
    failed: bool = False  # it stopped the tournament, so it may be mended
    mended: bool = False  # its earlier games were dropped


class Anchor(Struct, frozen=True):
    player: Number
    rating: float


class Stage(Struct, frozen=True, kw_only=True):
    """The games of one kind that one command added. With the seed, the stages give the whole schedule."""

    kind: Kind
    players: Annotated[tuple[Number, ...], Meta(min_length=1, max_length=MAX_FIELD)]
    originals: tuple[Number, ...]  # for each of those, the first that has the same identity
    drawn: Games  # how many were scheduled
    games: Games  # how many of those still are
    smallest_chunk: Games
    largest_chunk: Games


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
    stages: tuple[Stage, ...] = ()
    rank_by: Literal["rating", "return"] = "rating"
    anchor: Anchor | None = None
    records: bool = False
    retries: int | None = None  # of language players
    reader: dict[str, str] | None = None  # who places their clues, as an identity
    counts: tuple[str, ...] = ()  # this and the next three are from the game's `habits`
    charts: tuple[Chart, ...] = ()
    roles: tuple[str, str] | None = None
    cross_chart: Chart | None = None
    versions: dict[str, str] = {}

    def __post_init__(self) -> None:
        for chart in (*self.charts, *filter(None, [self.cross_chart])):
            if not chart.bars or not {*chart.bars.values(), chart.per} <= {*self.counts, ""}:
                raise ValueError("a chart shows what was not counted")
        if Kind.CROSS_PLAY in self.kinds and not (self.roles and self.cross_chart):
            raise ValueError("cross-play needs roles and a chart")
        if self.anchor and self.anchor.player not in self.numbers:
            raise ValueError("the anchor is none of the players")
        if not all(map(self._can_schedule, self.stages)):
            raise ValueError("a stage is damaged")

    def _can_schedule(self, stage: Stage) -> bool:
        needs_two = stage.kind == Kind.ALONE or (stage.kind == Kind.RATED and not self.is_coop)
        sizes = (stage.drawn, stage.games, stage.smallest_chunk, stage.largest_chunk)
        return (
            len(set(stage.players)) == len(stage.originals) == len(stage.players) > needs_two
            and stage.games <= stage.drawn
            and not any(size % self.rotations(stage.kind) for size in sizes)
        )

    @property
    def labels(self) -> list[str]:
        return [entry.label for entry in self.players]

    @property
    def numbers(self) -> list[int]:
        return [entry.number for entry in self.players]

    @property
    def active(self) -> list[Entry]:
        """The players that have not retired, in the order of joining."""
        return sorted((entry for entry in self.players if not entry.retired), key=lambda entry: entry.number)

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
        if self.is_coop:
            return "mean_score"
        return "mean_return" if self.rank_by == "return" else "win_rate"

    @property
    def kinds(self) -> list[Kind]:
        return sorted({Kind.RATED, *(stage.kind for stage in self.stages)})

    def stages_of(self, kind: Kind) -> list[Stage]:
        return [stage for stage in self.stages if stage.kind == kind]

    def places(self, kind: Kind) -> int:
        """In a line-up: roles, teams, or for a lone player in co-op seats."""
        if kind == Kind.CROSS_PLAY:
            return 2
        if kind == Kind.ALONE and self.is_coop:
            return self.num_players
        return self.num_teams

    def rotations(self, kind: Kind) -> int:
        """How many games one table of players makes of a deal."""
        return 1 if kind == Kind.CROSS_PLAY else self.places(kind)

    @property
    def place(self) -> str:
        """What a player takes at a table."""
        return "seat" if self.num_teams == self.num_players else "team"
