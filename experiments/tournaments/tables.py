"""An analysis as sheets of figures, for files, and as rows of words, for people."""

from typing import Any

import numpy as np

from experiments.tournaments.analysis import Analysis
from tabletop.errors import printable
from tabletop.storage.sheets import Sheet

WHOLE_FIELD = "(all players)"
NO_RATINGS = "Co-op has no rivals, so there are no ratings. Every player plays the same deals."
Words = list[list[str]]  # the first row is the heading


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


def sheets(analysis: Analysis) -> dict[str, Sheet]:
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


def figure(value: float, form: str) -> str:
    return "-" if np.isnan(value) else format(value, form)


def spelt(estimate: np.ndarray, form: str) -> list[str]:
    value, low, high = (figure(number, form) for number in estimate)
    return [value, "-" if low == "-" else f"{low} to {high}"]


def standings_in_words(analysis: Analysis) -> Words:
    """Best first."""
    shown = {"wins": (analysis.win_rates, ".1%"), "score": (analysis.scores, ".1f")}
    shown |= {} if analysis.plan.is_coop else {"rating": (analysis.ratings, ".0f")}
    rows = [["", "player", "games", *(word for name in shown for word in (name, "95%"))]]
    for rank, player in enumerate(analysis.ranking, 1):
        figures = (word for estimates, form in shown.values() for word in spelt(estimates[player], form))
        rows.append([str(rank), analysis.plan.labels[player], f"{analysis.played[player]:,}", *figures])
    return rows


def summary(analysis: Analysis) -> str:
    plan, games = analysis.plan, analysis.games
    played = f"{len(games.numbers):,}" + (f" of {plan.games:,}" if len(games.numbers) < plan.games else "")
    text = f"{plan.env_id}, {plan.num_players} seats, seed {plan.seed}: {played} games"
    deals = len(np.unique(games.deals))
    text += f" on {deals:,} deal{'s' * (deals > 1)}"
    text += f", {games.truncated.sum():,} of them truncated." if games.truncated.any() else "."
    return f"{text} {NO_RATINGS}" if plan.is_coop else f"{text} Equal players would each win {analysis.par:.0%}."


def cross_play_summary(analysis: Analysis) -> str:
    plan = analysis.plan
    assert analysis.cross_play is not None and plan.roles and plan.cross_chart
    text = f"{plan.cross_chart.unit.capitalize()}, with the row as {plan.roles[0]} and the column as {plan.roles[1]}"
    margins = np.ptp(analysis.cross_play, axis=2) / 2
    margin = "" if np.isnan(margins).all() else f", good to about {np.nanmedian(margins):.2f} at 95%"
    return f"{text} ({plan.cross_play:,} games a pair{margin})."
