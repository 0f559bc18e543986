"""Printing a game. Names, clues and remarks come from users, so nothing printed can steer the terminal."""

import sys
from collections.abc import Iterable, Sequence

from experiments.playing.history import Played, fallback_counts, in_words
from tabletop.display.scene import Scene
from tabletop.errors import echo, printable


def say(*paragraphs: str) -> None:
    for paragraph in paragraphs:
        echo("\n".join(map(printable, paragraph.split("\n"))))
    sys.stdout.flush()


def tell(played: Played, names: Sequence[str], prefix: str = "") -> None:
    amounts = f" ({in_words(played.amounts)})" if played.amounts else ""
    fallback = f" [{played.fallback}]" if played.fallback else ""
    say(printable(f"{prefix}{names[played.seat]} (seat {played.seat}): {played.told}{amounts}{fallback}"))
    if played.news:
        say(played.news)


def columns(rows: Iterable[Sequence[str]]) -> str:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def count_fallbacks(history: Sequence[Played], names: Sequence[str]) -> None:
    say(*map(printable, fallback_counts(history, names)))


def show_result(scene: Scene) -> None:
    say("", columns(scene.breakdown()), "", printable(scene.result()))
