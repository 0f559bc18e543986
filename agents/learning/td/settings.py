"""The `[td]` section of a config. A step is one seat's turn."""

from typing import Annotated

from msgspec import Meta

from agents.learning.schedules import Share, ShareSchedule, make_pairs
from tabletop.storage.schema import Stored

_Points = Annotated[float, Meta(ge=0, le=1e4)]


class Settings(Stored, frozen=True):
    games: Annotated[int, Meta(ge=1, le=1 << 14)] = 64  # played to their ends between updates
    width: Annotated[int, Meta(ge=1, le=1000)] = 2  # of the search
    win_points: _Points = 60.0  # what a win is worth, beside the lead in points
    td_lambda: Share = 0.7
    memory: Annotated[int, Meta(ge=1, le=1 << 22)] = 200_000  # the most positions that are kept to learn from
    reuse: Annotated[float, Meta(gt=0, le=1000)] = 8.0  # how often a position is learnt from, on average
    minibatch: Annotated[int, Meta(ge=1, le=1 << 20)] = 2048
    learning_rate: ShareSchedule = (3e-3, 2e-4)
    weight_decay: Share = 0.15
    averaging: Annotated[int, Meta(ge=1)] = 20  # the network that plays is a mean over about this many updates
    tastes: Share = 0.3  # a seat's chance of a taste, in each of the game's groups of them
    common_tastes: Share = 0.35  # the share of games in which all seats but one have the same
    careless: Share = 0.15  # the share of seats that misjudge positions more than the others do
    noise: tuple[_Points, _Points] = (1.0, 12.0)  # the largest error of a careful seat, and of the most careless

    def __post_init__(self) -> None:
        make_pairs(self, "learning_rate")
