"""What `tournament` returns."""

import html
import io
import json
import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from experiments.tournaments import sheets, wording
from experiments.tournaments.analysis import Analysis
from tabletop.errors import require

if TYPE_CHECKING:
    import pandas

_LARGEST_PRINTED_MATRIX = 12


class Call(NamedTuple):
    """What one call did, which its games do not show."""

    played: int = 0  # rated games
    further: int = 0  # in cross-play and alone
    until_decided: bool = False
    winner: int | None = None


class Standings:
    """The result of a tournament. It prints as a ranking, with what the ranking hides, and is a table in a notebook.

    Attributes:
        players: A dictionary for each player, in the order given. Retired players come last.
        cycles: Lists of labels, in which each player beats the next and the last beats the first.
        played: How many of the games were played in this call. Like `games`, it leaves out cross-play and `alone`.
        reused: How many were stored already.
        distinct_games: How many are no repeat of another.
        winner: With `until_decided`, the label of the better player. It is None if the games could not tell.
    """

    def __init__(self, analysis: Analysis, call: Call) -> None:
        labels = analysis.plan.labels
        self._analysis = analysis
        self._call = call
        self.cycles = [[labels[player] for player in ring] for ring in analysis.cycles]
        self.players: list[dict[str, Any]] = [
            {key: _or_null(value) for key, value in (row | self._lists(player)).items()}
            for player, row in enumerate(sheets.standings(analysis))
        ]
        self.played = call.played
        self.reused = len(analysis.games.numbers) - call.played
        self.distinct_games = analysis.distinct_games
        self.winner = None if call.winner is None else labels[call.winner]

    def to_json(self) -> str:
        """What `--json` prints."""
        names = ["players", "cycles", "played", "reused", "distinct_games"]
        if self._call.until_decided:
            names.append("winner")
        return json.dumps({name: getattr(self, name) for name in names}, indent=2, allow_nan=False)

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each player, in the order of `players`, with the columns of `standings.csv`. It needs pandas."""
        return require("pandas", "report").DataFrame(sheets.standings(self._analysis))

    def _lists(self, player: int) -> dict[str, list[Any]]:
        analysis = self._analysis
        plan = analysis.plan
        lists = {}
        if not plan.is_coop:
            lists["win_rate_by_seat"] = analysis.seats[player, :, 0].tolist()
            lists |= sheets.with_interval("head_to_head", analysis.pairings.ahead[player])
            lists["head_to_head_expected"] = analysis.expected[player].tolist()
            rivals = (other for pair in analysis.misfits if player in pair for other in pair if other != player)
            lists["misfits"] = [plan.labels[rival] for rival in rivals]
        if analysis.alone is not None:
            lists |= sheets.with_interval("alone", analysis.alone[player])
        if analysis.cross_play is not None:
            lists["cross_play"] = analysis.cross_play[player, :, 0].tolist()
        if plan.players[player].runs:
            lists["by_seed"] = analysis.by_seed(player).tolist()
        return lists

    def __repr__(self) -> str:
        parts = [part if isinstance(part, str) else _aligned(part) for part in self._parts()]
        return "\n\n".join(parts)

    def _repr_html_(self) -> str:
        return "\n".join(map(_as_html, self._parts()))

    def _parts(self) -> list[str | wording.Rows]:
        """Paragraphs and tables."""
        analysis = self._analysis
        plan = analysis.plan
        parts: list[str | wording.Rows] = [
            "\n".join([wording.summary(analysis), *self._about_the_call()]),
            wording.ranking(analysis),
            "\n".join(wording.findings(analysis)),
        ]
        if not plan.is_coop:
            rates = (wording.in_a_sentence(estimate, ".1%") for estimate in analysis.seats[-1])
            parts.append(f"Wins by {plan.place}, from the first: {', '.join(rates)}")
            title = "Head to head. How often the row finished ahead, with 95% intervals."
            parts += self._matrix(title, analysis.pairings.ahead, ".0%")
        if analysis.alone is not None:
            title = f"Alone. {wording.alone_summary(analysis)}"
            parts += self._matrix(title, analysis.alone, wording.MEASURES[plan.measure][1])
            parts.append("\n".join(wording.worst_tables(analysis)))
        if analysis.cross_play is not None:
            title = f"Cross-play. {wording.cross_play_summary(analysis)}"
            parts += self._matrix(title, analysis.cross_play, ".2f")
        return list(filter(None, parts))

    def _about_the_call(self) -> list[str]:
        lines = [f"{self.played:,} games were played now, and {self.reused:,} were reused."]
        if self._call.further:
            lines[0] += f" {self._call.further:,} more were played for the tables further down."
        if self.winner is not None:
            lines.append(
                f"Decided at the 5% level: {self.winner} is better. An early stop tends to overstate by how much."
            )
        elif self._call.until_decided:
            lines.append("Not decided: these games do not show either player to be better. More --games would go on.")
        return lines

    def _matrix(self, title: str, estimates: np.ndarray, form: str) -> list[str | wording.Rows]:
        ranking = self._analysis.ranking
        labels = self._analysis.plan.labels
        if len(ranking) > _LARGEST_PRINTED_MATRIX:
            return [f"{title} It is too large to print: see --json, or the files of --out."]
        rows = [["", "", *(str(rank + 1) for rank in range(len(ranking)))]]
        for rank, player in enumerate(ranking, 1):
            cells = [_cell(estimate, form) for estimate in estimates[player, ranking]]
            rows.append([str(rank), labels[player], *cells])
        return [title, rows]


def _cell(estimate: np.ndarray, form: str) -> str:
    """A rate has its interval, in short."""
    value, low, high = (wording.figure(number, form) for number in estimate)
    if low.endswith("%"):
        return f"{value} ({low[:-1]}-{high[:-1]})"
    return value


def _or_null(value: Any) -> Any:
    if isinstance(value, list):
        return [_or_null(item) for item in value]
    if isinstance(value, float) and math.isnan(value):
        return None
    return value


def _aligned(rows: wording.Rows) -> str:
    """The second column holds names, and the others figures."""
    columns = [Column(name, justify="right") for name in rows[0]]
    columns[1].justify = "left"
    grid = Table(*columns, box=None, pad_edge=False)
    for row in rows[1:]:
        grid.add_row(*map(Text, row))
    text = io.StringIO()
    Console(file=text, width=10_000, color_system=None, force_jupyter=False).print(grid)
    return text.getvalue().rstrip("\n")


def _as_html(part: str | wording.Rows) -> str:
    if isinstance(part, str):
        return "<p>" + html.escape(part).replace("\n", "<br>") + "</p>"
    heading, *rows = part
    lines = [_html_row("th", heading), *(_html_row("td", row) for row in rows)]
    return f"<table>{''.join(lines)}</table>"


def _html_row(tag: str, cells: list[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"
