"""A setting that changes through a run: a pair is a straight line from its first value to its second."""

from typing import Annotated

from msgspec import Meta, Struct, structs

Share = Annotated[float, Meta(ge=0, le=1)]
Weight = Annotated[float, Meta(ge=0, le=1000)]
Schedule = float | tuple[float, ...]

# Not `tuple[Share, Share]`: msgspec crashes in garbage collection on the union of that and a bounded number.
_PAIR = Meta(min_length=2, max_length=2)
ShareSchedule = Share | Annotated[tuple[Share, ...], _PAIR]
WeightSchedule = Weight | Annotated[tuple[Weight, ...], _PAIR]


def scheduled(schedule: Schedule, progress: float) -> float:
    first, last = as_pair(schedule)
    return first + progress * (last - first)


def make_pairs(settings: Struct, *names: str) -> None:
    """Turn each of these fields that is one number into a pair that stays level, so that both ways compare equal."""
    for name in names:
        structs.force_setattr(settings, name, as_pair(getattr(settings, name)))


def as_pair(schedule: Schedule) -> tuple[float, ...]:
    return schedule if isinstance(schedule, tuple) else (schedule, schedule)
