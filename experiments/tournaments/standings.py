"""What `tournament` returns."""

import io
import json
import math
from typing import Any

import numpy as np
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from experiments.tournaments import sheets, wording
from experiments.tournaments.analysis import Analysis

_LARGEST_PRINTED_MATRIX = 12


class Standings:
    """The result of a tournament. It prints as a ranking, with what the ranking hides.

    Attributes:
        players: A dictionary for each player, in the order given.
        cycles: Lists of labels, in which each player beats the next and the last beats the first.
    """

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self.cycles = [[analysis.plan.labels[player] for player in ring] for ring in analysis.cycles]
        self.players: list[dict[str, Any]] = [
            {key: _or_null(value) for key, value in (row | self._lists(player)).items()}
            for player, row in enumerate(sheets.standings(analysis))
        ]

    def to_json(self) -> str:
        """What `--json` prints."""
        return json.dumps({"players": self.players, "cycles": self.cycles}, indent=2, allow_nan=False)

    def _lists(self, player: int) -> dict[str, list[Any]]:
        analysis, plan, lists = self._analysis, self._analysis.plan, {}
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
        analysis, plan = self._analysis, self._analysis.plan
        parts = [wording.summary(analysis), _aligned(wording.ranking(analysis)), "\n".join(wording.findings(analysis))]
        if not plan.is_coop:
            rates = (wording.in_a_sentence(estimate, ".1%") for estimate in analysis.seats[-1])
            parts.append(f"Wins by {plan.place}, from the first: {', '.join(rates)}")
            title = "Head to head. How often the row finished ahead, with 95% intervals."
            parts.append(self._matrix(title, analysis.pairings.ahead, ".0%"))
        if analysis.alone is not None:
            title = f"Alone. {wording.alone_summary(analysis)}"
            parts.append(self._matrix(title, analysis.alone, wording.MEASURES[plan.measure][1]))
            parts.append("\n".join(wording.worst_tables(analysis)))
        if analysis.cross_play is not None:
            parts.append(
                self._matrix(f"Cross-play. {wording.cross_play_summary(analysis)}", analysis.cross_play, ".2f")
            )
        return "\n\n".join(filter(None, parts))

    def _matrix(self, title: str, estimates: np.ndarray, form: str) -> str:
        ranking, labels = self._analysis.ranking, self._analysis.plan.labels
        if len(ranking) > _LARGEST_PRINTED_MATRIX:
            return f"{title} It is too large to print: see --json, or the files of --out."
        rows = [["", "", *(str(rank + 1) for rank in range(len(ranking)))]]
        for rank, player in enumerate(ranking, 1):
            rows.append([str(rank), labels[player], *(_cell(one, form) for one in estimates[player, ranking])])
        return f"{title}\n{_aligned(rows)}"


def _cell(estimate: np.ndarray, form: str) -> str:
    """A rate has its interval, in short."""
    value, low, high = (wording.figure(number, form) for number in estimate)
    return f"{value} ({low[:-1]}-{high[:-1]})" if low.endswith("%") else value


def _or_null(value: Any) -> Any:
    if isinstance(value, list):
        return [_or_null(item) for item in value]
    return None if isinstance(value, float) and math.isnan(value) else value


def _aligned(rows: wording.Rows) -> str:
    """The second column holds names, and the others figures."""
    columns = (Column(name, justify="left" if index == 1 else "right") for index, name in enumerate(rows[0]))
    grid, text = Table(*columns, box=None, pad_edge=False), io.StringIO()
    for row in rows[1:]:
        grid.add_row(*map(Text, row))
    Console(file=text, width=10_000, color_system=None, force_jupyter=False).print(grid)
    return text.getvalue().rstrip("\n")
