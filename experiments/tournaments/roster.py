"""Whether a command carries on a stored tournament, and which of its players are the stored ones."""

import contextlib
import inspect
import itertools
import shlex
import warnings
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from agents.players.spec import parse
from experiments.tournaments import schedule
from experiments.tournaments.identity import WEIGHTS, changed_parts
from experiments.tournaments.plan import MAX_FIELD, Entry, Plan
from tabletop.core.game import Game
from tabletop.errors import InputError, InputWarning, brief, printable, suggestion


class Roster(NamedTuple):
    entries: tuple[Entry, ...]  # those of the command, in its order, and then the retired
    dropped: tuple[str, ...] = ()  # the labels whose stored games and replies no longer count


def check_same_tournament(stored: Plan, plan: Plan, game: Game, folder: Path) -> None:
    """It goes by content, and not by how a path was spelt."""
    for what, before, now in _settings(stored, plan, game):
        if before != now:
            difference = f"whose {what} is {brief(before)}, not {brief(now)}"
            raise InputError(f"{folder}: holds a different tournament, {difference}: choose another --out")


def _settings(stored: Plan, plan: Plan, game: Game) -> Iterator[tuple[str, Any, Any]]:
    yield "game", stored.env_id, plan.env_id
    defaults = {name: one.default for name, one in inspect.signature(type(game)).parameters.items()}
    for name in plan.options | stored.options:  # an option that a release adds is at its default in older folders
        if not (name in game.file_options and game.fingerprint):
            default = defaults.get(name)
            yield f"option {name}", stored.options.get(name, default), plan.options.get(name, default)
    for name in ("fingerprint", "seed", "records", "counts"):
        yield name, getattr(stored, name), getattr(plan, name)
    if stored.retries is not None and plan.retries is not None:
        yield "retries", stored.retries, plan.retries
    if stored.reader is not None and plan.reader is not None:
        for part in changed_parts(stored.reader, plan.reader):
            yield f"reader's {part}", stored.reader.get(part), plan.reader.get(part)


def first_roster(given: Sequence[Entry]) -> Roster:
    return Roster(tuple(_with_newcomers(given, {}, taken=set(), first_number=0)))


def later_roster(
    stored: Plan, given: Sequence[Entry], retire: Collection[str], have_played: Collection[str], folder: Path
) -> Roster:
    """`retire` and `have_played` are labels in the folder."""
    for label in retire:
        if label not in stored.labels:
            raise InputError(f"{folder}: has no player {brief(label)} to retire: {suggestion(label, stored.labels)}")
    free = sorted((entry for entry in stored.players if entry.label not in retire), key=lambda entry: entry.retired)
    known: dict[int, Entry] = {}  # by place in the command

    def match(is_match: Callable[[Entry, Entry], bool]) -> None:
        for (place, now), before in itertools.product(enumerate(given), free):
            if place not in known and before in free and is_match(before, now):
                known[place] = before
                free.remove(before)

    match(lambda before, now: before.name == now.name and not changed_parts(before.identity, now.identity))
    match(_is_renamed)
    match(lambda before, now: before.name == now.name and not before.retired)
    dropped = []
    for place, before in known.items():
        if changed_parts(before.identity, given[place].identity):
            _check_may_change(before, given[place], have_played, folder)
            known[place] = replace(before, failed=False, mended=True)
            dropped.append(before.label)
    for entry in free:
        if entry.label in have_played and not entry.retired:
            raise InputError(
                f"{folder}: holds games of {brief(entry.label)}, which the command leaves out: name it too, or add "
                f"{_retiring(entry)} to keep its games and play it no more, or choose another --out"
            )
    staying = {entry.number for entry in known.values()}
    retired = [entry for entry in stored.players if entry.number not in staying and entry.label in have_played]
    if retired and not stored.is_coop and not any(entry.label in have_played for entry in known.values()):
        raise InputError(f"{folder}: no stored player would be left to rate the new ones by: choose another --out")
    taken = {entry.label for entry in (*known.values(), *retired)}
    entries = _with_newcomers(given, known, taken, schedule.unused_number(stored))
    entries += [replace(entry, retired=True) for entry in retired]
    if len(entries) > MAX_FIELD:
        raise InputError(f"{folder}: would have {len(entries)} players with the retired, and the limit is {MAX_FIELD}")
    return Roster(tuple(entries), tuple(dropped))


def _is_renamed(before: Entry, now: Entry) -> bool:
    """Such as the same weights at another path."""
    if before.identity == now.identity:
        return True
    if WEIGHTS not in now.identity or changed_parts(before.identity, now.identity):
        return False
    with contextlib.suppress(InputError):  # a key of a dictionary need not be a player's name
        return parse(before.name).manner == parse(now.name).manner
    return False


def _check_may_change(before: Entry, now: Entry, have_played: Collection[str], folder: Path) -> None:
    if before.label not in have_played:
        return
    change = f"{brief(now.name)} has changed its {' and '.join(changed_parts(before.identity, now.identity))}"
    if not before.failed:
        raise InputError(
            f"{folder}: {change} since its games were played, so it is another player. To enter it beside the old "
            f"one, add {_retiring(before)}: the old one keeps its games, and plays no more. Or choose another --out"
        )
    message = f"{change} since it failed: its games are played again, and the others are kept"
    warnings.warn(message, InputWarning, stacklevel=1)


def _retiring(entry: Entry) -> str:
    return f"--retire {shlex.quote(entry.label)}"


def _with_newcomers(given: Sequence[Entry], known: dict[int, Entry], taken: set[str], first_number: int) -> list[Entry]:
    numbers = itertools.count(first_number)
    entries = []
    for place, now in enumerate(given):
        if place in known:
            before = known[place]
            entry = replace(now, label=before.label, number=before.number, failed=before.failed, mended=before.mended)
        else:
            entry = replace(now, label=_label(now.name, taken), number=next(numbers))
        taken.add(entry.label)
        entries.append(entry)
    return entries


def _label(name: str, taken: set[str]) -> str:
    stem = printable(name)
    choices = [stem, *(f"{stem} #{number}" for number in range(2, len(taken) + 2))]
    return next(label for label in choices if label not in taken)
