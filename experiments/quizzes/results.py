"""What `quiz` returns."""

import io
import itertools
import json
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from agents.language.transcript import Tally
from experiments.tournaments import intervals
from wavelength_env.items import Item

_HIGHEST = {"distance": 100, "points": 4}


class Answer(NamedTuple):
    said: str  # the guesser's number or the psychic's clue
    place: float  # of the dial
    fallback: str = ""


class QuizResults:
    """The result of a quiz. It prints as a table, nearest first.

    Attributes:
        players: A dictionary for each player, in the order given.
        differences: One for each pair: the `player`'s figures less those of the one it is `against`, item by item.
        answers: One for each player and item.
        asked: The replies that this call got.
        reused: Those that it took from the folder's log.
    """

    def __init__(
        self,
        role: str,
        items: Sequence[Item],
        answers: Mapping[str, Sequence[Answer]],
        tallies: Mapping[str, Tally],
        *,
        asked: int,
        reused: int,
    ) -> None:
        self._role = role
        self._size = len(items)
        self.asked = asked
        self.reused = reused
        # The clues of one spectrum are hard or easy together, so the spectrum is the unit wherever there are several.
        ends = dict.fromkeys(item[:2] for item in items)
        numbers = {pair: number for number, pair in enumerate(ends)}
        self._spectra = len(numbers)
        self._units = np.array([numbers[item[:2]] for item in items]) if self._spectra > 1 else np.arange(len(items))

        rows = {label: list(map(_row, itertools.repeat(label), items, given)) for label, given in answers.items()}
        self.answers = [row for own in rows.values() for row in own]
        self.players = [self._player(label, own, tallies.get(label, Tally())) for label, own in rows.items()]
        self.differences = [self._difference(rows[one], rows[other]) for one, other in itertools.combinations(rows, 2)]

    def _player(self, label: str, rows: list[dict[str, Any]], tally: Tally) -> dict[str, Any]:
        figures: dict[str, Any] = {"name": label, "items": len(rows)}
        for name, highest in _HIGHEST.items():
            figures |= self._estimate(name, _column(rows, name), 0, highest)
        return figures | tally.figures()

    def _difference(self, rows: list[dict[str, Any]], others: list[dict[str, Any]]) -> dict[str, Any]:
        figures = {"player": rows[0]["player"], "against": others[0]["player"]}
        for name, highest in _HIGHEST.items():
            figures |= self._estimate(name, _column(rows, name) - _column(others, name), -highest, highest)
        return figures

    def _estimate(self, name: str, values: np.ndarray, lowest: int, highest: int) -> dict[str, float | None]:
        estimate = np.clip(intervals.mean(values, self._units, fewest=2), lowest, highest).tolist()
        keys = (name, f"{name}_low", f"{name}_high")
        return {key: None if math.isnan(value) else value for key, value in zip(keys, estimate, strict=True)}

    def to_json(self) -> str:
        """What `--json` prints."""
        data = {
            "role": self._role,
            "items": self._size,
            "asked": self.asked,
            "reused": self.reused,
            "players": self.players,
            "differences": self.differences,
        }
        return json.dumps(data, indent=2, allow_nan=False)

    def __repr__(self) -> str:
        counts = ["random_moves"] if self._role == "guesser" else ["missing_clues", "default_places"]
        headings = ["distance (95%)", "points (95%)", "invalid", *(name.replace("_", " ") for name in counts)]
        table = Table("player", *(Column(name, justify="right") for name in headings), box=None, pad_edge=False)
        for row in sorted(self.players, key=lambda row: row["distance"]):
            cells = [row["name"], _spelt(row, "distance", ".1f"), _spelt(row, "points", ".2f")]
            cells += [f"{row['invalid_rate']:.1%}", *(f"{row[name]:,}" for name in counts)]
            table.add_row(*map(Text, cells))
        text = io.StringIO()
        Console(file=text, width=10_000, color_system=None, force_jupyter=False).print(table)
        lines = [
            f"Wavelength as {self._role}: {self._size:,} items on {self._spectra:,} spectra, nearest first.",
            f"Replies: {self.asked:,} asked for now, and {self.reused:,} reused.",
            "",
            text.getvalue(),
        ]
        for row in self.differences:
            figures = f"distance {_spelt(row, 'distance', '+.1f')}, points {_spelt(row, 'points', '+.2f')}"
            lines.append(f"{row['player']} less {row['against']}, item by item: {figures}.")
        return "\n".join(lines).rstrip()


def _row(label: str, item: Item, answer: Answer) -> dict[str, Any]:
    return {
        "player": label,
        **item._asdict(),
        "answer": answer.said,
        "dial": answer.place,
        "distance": abs(answer.place - item.target),
        "points": item.points(answer.place),
        "fallback": answer.fallback,
    }


def _column(rows: list[dict[str, Any]], name: str) -> np.ndarray:
    return np.array([row[name] for row in rows], np.float64)


def _spelt(row: Mapping[str, Any], name: str, form: str) -> str:
    value = format(row[name], form)
    if row[f"{name}_low"] is None:
        return value
    return f"{value} ({row[f'{name}_low']:{form}} to {row[f'{name}_high']:{form}})"
