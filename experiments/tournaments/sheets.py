"""An analysis as sheets of figures, for CSV files."""

from typing import Any

import numpy as np

from experiments.tournaments.analysis import Analysis
from tabletop.errors import printable
from tabletop.storage.sheets import Sheet

WHOLE_FIELD = "(all players)"


def with_interval(name: str, estimate: np.ndarray) -> dict[str, float]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate.tolist(), strict=True))


def standings(analysis: Analysis) -> list[dict[str, Any]]:
    return [
        {"name": entry.name, "label": entry.label, "games": analysis.played[player]}
        | with_interval("win_rate", analysis.win_rates[player])
        | with_interval("mean_score", analysis.scores[player])
        | with_interval("rating", analysis.ratings[player])
        for player, entry in enumerate(analysis.plan.players)
    ]


def all_sheets(analysis: Analysis) -> dict[str, Sheet]:
    plan, labels = analysis.plan, analysis.plan.labels
    found: dict[str, Sheet] = {"standings": [row | {"name": printable(row["name"])} for row in standings(analysis)]}
    if not plan.is_coop:
        found["head_to_head"] = _square("player", labels, analysis.head_to_head)
        found["seats"] = [
            {"player": label, plan.place: seat} | with_interval("win_rate", estimate)
            for label, row in zip([*labels, WHOLE_FIELD], analysis.seats, strict=True)
            for seat, estimate in enumerate(row)
        ]
    if analysis.cross_play is not None and plan.roles:
        found["cross_play"] = _square(plan.roles[0], labels, analysis.cross_play[..., 0])
        found["cross_play_intervals"] = [
            dict(zip(plan.roles, (labels[one], labels[other]), strict=True))
            | with_interval("mean", analysis.cross_play[one, other])
            for one, other in np.ndindex(analysis.field, analysis.field)
        ]
    return found


def _square(corner: str, labels: list[str], matrix: np.ndarray) -> Sheet:
    while corner in labels:
        corner += "_"
    rows = zip(labels, matrix.tolist(), strict=True)
    return [{corner: label} | dict(zip(labels, row, strict=True)) for label, row in rows]
