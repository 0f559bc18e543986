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
    """Prints as a ranking. `players` has a dictionary for each player, in the order given."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self.players: list[dict[str, Any]] = []
        for player, row in enumerate(sheets.standings(analysis)):
            if not analysis.plan.is_coop:
                row["win_rate_by_seat"] = analysis.seats[player, :, 0].tolist()
                row["head_to_head"] = analysis.head_to_head[player].tolist()
            if analysis.cross_play is not None:
                row["cross_play"] = analysis.cross_play[player, :, 0].tolist()
            self.players.append({key: _or_null(value) for key, value in row.items()})

    def to_json(self) -> str:
        return json.dumps({"players": self.players}, indent=2, allow_nan=False)

    def __repr__(self) -> str:
        analysis, plan = self._analysis, self._analysis.plan
        parts = [wording.summary(analysis), _aligned(wording.ranking(analysis))]
        if not plan.is_coop:
            rates = (" (".join(wording.spelt(estimate, ".1%")) + ")" for estimate in analysis.seats[-1])
            parts.append(f"Wins by {plan.place}, from the first: {', '.join(rates)}")
            parts.append(self._matrix("Head to head. How often the row finished ahead.", analysis.head_to_head, ".0%"))
        if analysis.cross_play is not None:
            title = f"Cross-play. {wording.cross_play_summary(analysis)}"
            parts.append(self._matrix(title, analysis.cross_play[..., 0], ".2f"))
        return "\n\n".join(parts)

    def _matrix(self, title: str, matrix: np.ndarray, form: str) -> str:
        ranking, labels = self._analysis.ranking, self._analysis.plan.labels
        if len(ranking) > _LARGEST_PRINTED_MATRIX:
            return f"{title} It is too large to print: see --json, or the files of --out."
        rows = [["", "", *(str(rank + 1) for rank in range(len(ranking)))]]
        for rank, player in enumerate(ranking, 1):
            rows.append(
                [str(rank), labels[player], *(wording.figure(value, form) for value in matrix[player, ranking])]
            )
        return f"{title}\n{_aligned(rows)}"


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
