"""An analysis as sheets of figures, for CSV files."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from agents.language.transcript import FIGURES
from experiments.tournaments import intervals
from experiments.tournaments.analysis import Analysis
from tabletop.errors import printable
from tabletop.storage.sheets import Sheet

WHOLE_FIELD = "(all players)"


def with_interval(name: str, estimate: np.ndarray) -> dict[str, Any]:
    """Given a row of estimates, the values are lists."""
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate.T.tolist(), strict=True))


def standings(analysis: Analysis) -> list[dict[str, Any]]:
    plan = analysis.plan
    rows = []
    for player, entry in enumerate(plan.players):
        row: dict[str, Any] = {"name": entry.name, "label": entry.label, "games": analysis.played[player]}
        row |= with_interval("win_rate", analysis.win_rates[player])
        row |= with_interval("mean_score", analysis.scores[player])
        row |= with_interval("rating", analysis.ratings[player])
        row["equilibrium"] = float(analysis.equilibrium[player])
        if any(other.retired for other in plan.players):
            row["retired"] = entry.retired
        if plan.has_returns:
            row |= with_interval("mean_return", analysis.returns[player])
        if any(other.runs for other in plan.players):
            row |= with_interval("over_seeds", over_seeds(analysis, player))
        if analysis.alone is not None:
            worst = analysis.worst_tables.get(player)
            row["worst_table"] = None if worst is None else plan.labels[worst]
        if analysis.tallies:
            row |= {name: getattr(analysis.tallies.get(entry.label), name, None) for name in FIGURES}
        rows.append(row)
    return rows


def over_seeds(analysis: Analysis, player: int) -> np.ndarray:
    """The mean of a pooled player's runs, with an interval in which the run is the unit."""
    values = analysis.by_seed(player)
    values = values[~np.isnan(values)]
    estimate = np.array(intervals.mean_over_runs(values))
    if analysis.plan.measure == "win_rate":
        return estimate.clip(0, 1)
    return estimate


def all_sheets(analysis: Analysis) -> dict[str, Sheet]:
    plan = analysis.plan
    labels = plan.labels
    found: dict[str, Sheet] = {"standings": [row | {"name": printable(row["name"])} for row in standings(analysis)]}
    if not plan.is_coop:
        found["head_to_head"] = _square("player", labels, analysis.pairings.ahead)
        pairs = by_pair(("player", "against"), labels, "ahead", analysis.pairings.ahead)
        expected = analysis.expected.ravel().tolist()
        found["head_to_head_intervals"] = [
            row | {"expected": share}
            for row, share in zip(pairs, expected, strict=True)
            if row["player"] != row["against"]
        ]
        found["seats"] = [
            {"player": label, plan.place: seat} | with_interval("win_rate", estimate)
            for label, row in zip([*labels, WHOLE_FIELD], analysis.seats, strict=True)
            for seat, estimate in enumerate(row)
        ]
    if analysis.alone is not None:
        found["alone"] = _square("player", labels, analysis.alone)
        pairs = by_pair(("player", "among"), labels, plan.measure, analysis.alone)
        found["alone_intervals"] = [row for row in pairs if row["player"] != row["among"]]
    if analysis.cross_play is not None and plan.roles:
        found["cross_play"] = _square(plan.roles[0], labels, analysis.cross_play)
        found["cross_play_intervals"] = by_pair(plan.roles, labels, "mean", analysis.cross_play)
    return found


def by_pair(headings: Sequence[str], labels: list[str], name: str, estimates: np.ndarray) -> list[dict[str, Any]]:
    return [
        {headings[0]: labels[one], headings[1]: labels[other]} | with_interval(name, estimates[one, other])
        for one, other in np.ndindex(len(labels), len(labels))
    ]


def _square(corner: str, labels: list[str], estimates: np.ndarray) -> Sheet:
    while corner in labels:
        corner += "_"
    rows = zip(labels, estimates[..., 0].tolist(), strict=True)
    return [{corner: label} | dict(zip(labels, row, strict=True)) for label, row in rows]
