"""Adding to a schedule the games that a command asks for, and that it lacks."""

import enum
import warnings
from collections.abc import Mapping

import numpy as np
from msgspec.structs import replace

from experiments.tournaments import schedule
from experiments.tournaments.plan import Kind, Plan, Stage
from tabletop.errors import InputError, InputWarning, brief

_CHUNKS = 16  # in a stage, where that keeps them between the next two sizes
_SMALLEST_CHUNK = 64
_LARGEST_CHUNK = 2048
_LARGE_FIELDS_CHUNK = 120  # with more than four players, smaller batches would spend their time on calls
_FEW_GAMES = 16


class Pace(enum.Enum):
    """How large a chunk should be. It never depends on a clock, or the seed would not fix the games."""

    STEADY = enum.auto()  # the players are ours and can be paused at any move, or they play each game at its own pace
    GRADUAL = enum.auto()  # they may be slow
    WATCHFUL = enum.auto()  # a test looks at the result after each chunk


def round_up(number: int, unit: int) -> int:
    return -(-number // unit) * unit


def grown(plan: Plan, stored: Plan | None, begun: Mapping[Kind, np.ndarray], pace: Pace) -> Plan:
    """`plan`, with the stored stages and whichever it needs besides.

    `begun` has the numbers of the games that are finished or under way. Those that are only scheduled after them
    give way if the command has changed.
    """
    plan = replace(plan, stages=stored.stages if stored else ())
    players = tuple(entry.number for entry in plan.active)
    is_same_field = stored is not None and players == tuple(entry.number for entry in stored.active)
    for kind in Kind:
        if stored and is_same_field and _wanted(stored, kind) == _wanted(plan, kind):
            continue
        plan = cut_short(plan, kind, int(begun[kind].max(initial=-1)) + 1)
        if kind == Kind.RATED:
            games = plan.games - len(_line_ups(plan, begun[kind]))
        else:
            games = schedule.games_short(plan, kind, players, _wanted(plan, kind))
        if games > 0:
            plan = replace(plan, stages=(*plan.stages, _stage(plan, kind, games, pace)))
    line_ups = _line_ups(plan, begun[Kind.RATED])
    _check_everyone_plays(plan, line_ups, len(begun[Kind.RATED]))
    if len(begun[Kind.RATED]) > plan.games:
        message = f"--games is the total, and the folder has more than {plan.games:,} already: all of them count"
        warnings.warn(message, InputWarning, stacklevel=1)
    return replace(plan, games=len(line_ups))


def cut_short(plan: Plan, kind: Kind, games: int) -> Plan:
    """The plan with only the first games of this kind, as far as the end of a deal."""
    left = round_up(games, plan.rotations(kind))
    stages = []
    for stage in plan.stages:
        if stage.kind != kind:
            stages.append(stage)
        elif left > 0:
            stages.append(replace(stage, games=min(stage.games, left)))
            left -= stage.games
    return replace(plan, stages=tuple(stages))


def playable(plan: Plan, line_ups: np.ndarray) -> np.ndarray:
    """Which of these games have no player that has left or retired."""
    active = [index for index, entry in enumerate(plan.players) if not entry.retired]
    return np.asarray(np.isin(line_ups, active).all(axis=1))


def _wanted(plan: Plan, kind: Kind) -> int:
    return (plan.games, plan.cross_play, plan.alone)[kind]


def _line_ups(plan: Plan, begun: np.ndarray) -> np.ndarray:
    """Of the rated games that the tournament will end with."""
    parts = [np.empty((0, plan.num_teams), np.int64)]
    parts += [chunk.line_ups for chunk in schedule.chunks(plan, Kind.RATED)]
    line_ups = np.concatenate(parts)
    counts = playable(plan, line_ups)
    counts[begun] = True
    return line_ups[counts]


def _stage(plan: Plan, kind: Kind, games: int, pace: Pace) -> Stage:
    entries = plan.active
    identities = [entry.identity for entry in entries]
    unit = plan.rotations(kind)
    games = round_up(games, unit)
    largest = round_up(_chunk_size(plan, kind, games), unit)
    few = min(round_up(_FEW_GAMES, unit), largest)
    smallest, largest = {
        Pace.STEADY: (largest, largest),
        Pace.GRADUAL: (unit, largest),
        Pace.WATCHFUL: (few, largest),
    }[pace]
    return Stage(
        kind=kind,
        players=tuple(entry.number for entry in entries),
        originals=tuple(entries[identities.index(identity)].number for identity in identities),
        drawn=games,
        games=games,
        smallest_chunk=smallest,
        largest_chunk=largest,
    )


def games_in_a_deal(plan: Plan, kind: Kind, field: int) -> int:
    if kind == Kind.CROSS_PLAY:
        return field**2
    if kind == Kind.ALONE:
        return field * (field - 1) * plan.rotations(kind)
    return field if plan.is_coop else plan.num_teams


def _chunk_size(plan: Plan, kind: Kind, games: int) -> int:
    """Whole deals, unless one deal has too many games."""
    field = len(plan.active)
    smallest = _LARGE_FIELDS_CHUNK if field > 4 else _SMALLEST_CHUNK
    size = min(max(games // _CHUNKS, smallest), _LARGEST_CHUNK)
    deal = games_in_a_deal(plan, kind, field)
    return round_up(size, deal) if deal <= size else size


def _check_everyone_plays(plan: Plan, line_ups: np.ndarray, begun: int) -> None:
    games = [int((line_ups == index).any(axis=1).sum()) for index in range(len(plan.players))]
    idle = [entry.label for entry, count in zip(plan.players, games, strict=True) if not (count or entry.retired)]
    if not idle:
        return
    deal = games_in_a_deal(plan, Kind.RATED, len(plan.active))
    if not begun:
        enough = round_up(len(plan.active), deal)
        raise InputError(f"{len(plan.active)} players need at least {enough} games, so that each has a deal")
    enough = round_up(len(line_ups) + len(idle) * max(games), deal)
    raise InputError(
        f"--games is the total, and the {begun:,} stored games leave none for {brief(idle[0])}: "
        f"--games {enough} lets it catch up with the others"
    )
