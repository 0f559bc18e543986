"""An analysis in words, for the terminal and the report."""

import numpy as np

from experiments.tournaments.analysis import Analysis

_NO_RATINGS = "Co-op has no rivals, so there are no ratings. Every player plays the same deals."
Rows = list[list[str]]  # the first is the heading


def figure(value: float, form: str) -> str:
    return "-" if np.isnan(value) else format(value, form)


def spelt(estimate: np.ndarray, form: str) -> list[str]:
    value, low, high = (figure(number, form) for number in estimate)
    return [value, "-" if low == "-" else f"{low} to {high}"]


def ranking(analysis: Analysis) -> Rows:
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
    return f"{text} {_NO_RATINGS}" if plan.is_coop else f"{text} Equal players would each win {analysis.par:.0%}."


def cross_play_summary(analysis: Analysis) -> str:
    plan = analysis.plan
    assert analysis.cross_play is not None and plan.roles and plan.cross_chart
    text = f"{plan.cross_chart.unit.capitalize()}, with the row as {plan.roles[0]} and the column as {plan.roles[1]}"
    margins = np.ptp(analysis.cross_play, axis=2) / 2
    margin = "" if np.isnan(margins).all() else f", good to about {np.nanmedian(margins):.2f} at 95%"
    return f"{text} ({plan.cross_play:,} games a pair{margin})."
