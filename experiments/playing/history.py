"""The moves so far, as the table saw them, and the turns that they make up."""

import collections
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tabletop.display.scene import Scene
from tabletop.language.conversation import Said

_FALLBACK_NOTES = {
    "": "",
    "random_move": "played at random, since the player gave no legal move",
    "missing_clue": "the player gave no usable clue",
    "default_place": "the reader could not place this clue, so it counts as lying at 50",
}


class Played(NamedTuple):
    """What was `said` may be secret. All the rest is public."""

    seat: int
    said: Said
    told: str
    news: str  # what came to light after it
    period: str
    gist: str
    amounts: Mapping[str, int]  # gained by the seat, or spent
    changed: frozenset[str]  # of the scene's parts
    has_remark: bool = False

    @property
    def fallback(self) -> str:
        """A note for the log, if something stood in for a model's answer."""
        return _FALLBACK_NOTES[self.said.fallback]


class Turn(NamedTuple):
    """A run of one seat's moves. `start` and `end` count the moves before it and after it."""

    seat: int
    period: str
    start: int
    end: int
    summary: str


def play_and_note(scene: Scene, said: Said) -> Played:
    seat = scene.state.seat
    period = scene.period()
    had = scene.holdings(seat)
    parts = scene.parts()
    has_remark = bool(said.words) and scene.typing() == "remark"
    told = scene.narrate(*said)
    amounts = {name: count - had.get(name, 0) for name, count in scene.holdings(seat).items()}
    amounts = {name: amount for name, amount in amounts.items() if amount}
    changed = frozenset(name for name, shown in scene.parts().items() if parts.get(name) != shown)
    gist = scene.gist(said.action, seat)
    return Played(seat, said, told, scene.news(), period, gist, amounts, changed, has_remark)


def in_words(amounts: Mapping[str, int]) -> str:
    return ", ".join(f"{amount:+} {name}" for name, amount in amounts.items() if amount)


def fallback_counts(history: Sequence[Played], names: Sequence[str]) -> list[str]:
    """A result is not a model's own where something stood in for its answers."""
    counts = collections.Counter((played.seat, played.said.fallback) for played in history if played.said.fallback)
    lines = []
    for (seat, fallback), count in sorted(counts.items()):
        what = fallback.replace("_", " ") + ("s" if count > 1 else "")
        lines.append(f"{names[seat]} (seat {seat}) had {count} {what}.")
    return lines


def turns(history: Sequence[Played]) -> list[Turn]:
    found = []
    start = 0
    for end, played in enumerate(history, 1):
        goes_on = end < len(history) and (history[end].seat, history[end].period) == (played.seat, played.period)
        if played.news or not goes_on:
            found.append(Turn(played.seat, played.period, start, end, summary(history[start:end])))
            start = end
    return found


def summary(moves: Sequence[Played]) -> str:
    """What was done and what it came to in all, or nothing for moves that are best read as they are."""
    total: collections.Counter[str] = collections.Counter()
    for played in moves:
        total.update(played.amounts)
    gists = collections.Counter(played.gist for played in moves if played.gist)
    deeds = ", ".join(gist + f" \xd7{times}" * (times > 1) for gist, times in gists.items())
    return ". ".join(filter(None, (deeds[:1].upper() + deeds[1:], in_words(total))))


def changed_since(history: Sequence[Played], seat: int | None) -> list[str]:
    """The parts that others have changed since a seat last moved. With no seat, those that the latest turn did."""
    changed: set[str] = set()
    for played in reversed(history):
        if played.seat == seat or (seat is None and played.seat != history[-1].seat):
            break
        changed |= played.changed
    return sorted(changed)
