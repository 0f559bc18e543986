"""An analysis in words, for the terminal and the report."""

import numpy as np

from experiments.tournaments import sheets
from experiments.tournaments.analysis import Analysis
from experiments.tournaments.pairings import links
from experiments.tournaments.plan import Kind

MEASURES = {"win_rate": ("wins", ".0%"), "mean_score": ("mean score", ".1f"), "mean_return": ("mean return", ".2f")}
Rows = list[list[str]]  # the first is the heading
_NO_RATINGS = "Co-op has no rivals, so there are no ratings. Every player plays the same deals."
_MOST_NAMED = 5  # of the cycles, and of the pairings that fit badly


def figure(value: float, form: str) -> str:
    return "-" if np.isnan(value) else format(value, form)


def spelt(estimate: np.ndarray, form: str) -> list[str]:
    value, low, high = (figure(number, form) for number in estimate)
    return [value, "-" if low == "-" else f"{low} to {high}"]


def in_a_sentence(estimate: np.ndarray, form: str) -> str:
    return "{} ({})".format(*spelt(estimate, form)).removesuffix(" (-)")


def ranking(analysis: Analysis) -> Rows:
    """Best first."""
    plan = analysis.plan
    columns: list[tuple[str, ...]] = []  # each a heading, and then a figure for each player
    shown = {"return": (analysis.returns, ".3f")} if plan.has_returns else {}
    shown |= {"wins": (analysis.win_rates, ".1%"), "score": (analysis.scores, ".1f")}
    shown |= {} if plan.is_coop else {"rating": (analysis.ratings, ".0f")}
    for name, (estimates, form) in shown.items():
        columns += zip([name, "95%"], *(spelt(estimate, form) for estimate in estimates), strict=True)
    if not plan.is_coop:
        columns.append(("equilibrium", *(figure(weight, ".0%") for weight in analysis.equilibrium)))
    if analysis.tallies:
        rates = (getattr(analysis.tallies.get(label), "invalid_rate", np.nan) for label in plan.labels)
        columns.append(("invalid", *(figure(rate, ".1%") for rate in rates)))
    heading, *figures = zip(*columns, strict=True)
    return [["", "player", "games", *heading]] + [
        [str(rank), plan.labels[player], f"{analysis.played[player]:,}", *figures[player]]
        for rank, player in enumerate(analysis.ranking, 1)
    ]


def summary(analysis: Analysis) -> str:
    plan, games = analysis.plan, analysis.games
    played = f"{len(games.numbers):,}" + (f" of {plan.games:,}" if len(games.numbers) < plan.games else "")
    text = f"{plan.env_id}, {plan.num_players} seats, seed {plan.seed}: {played} games"
    deals = len(np.unique(games.deals))
    text += f" on {deals:,} deal{'s' * (deals > 1)}"
    text += f", {games.truncated.sum():,} of them truncated." if games.truncated.any() else "."
    if plan.is_coop:
        return f"{text} {_NO_RATINGS}"
    if plan.measure == "mean_return":
        return f"{text} Ranked by mean return: a seat's score, less the mean of its rivals'."
    return f"{text} Equal players would each win {analysis.par:.0%}."


def findings(analysis: Analysis) -> list[str]:
    """What the ranking hides, a sentence for each."""
    return [*_cycles(analysis), *_misfits(analysis), *_seeds(analysis)]


def _cycles(analysis: Analysis) -> list[str]:
    if analysis.plan.is_coop or analysis.field < 3:
        return []
    labels, shares, lines = analysis.plan.labels, analysis.pairings.ahead[..., 0], []
    for ring in analysis.cycles:
        wins = (f"{labels[one]} beats {labels[other]} ({shares[one, other]:.0%})" for one, other in links(ring))
        lines.append(f"Cycle: {', '.join(wins)}.")
    return _first(lines) or ["These games support no cycle."]


def _misfits(analysis: Analysis) -> list[str]:
    labels, lines = analysis.plan.labels, []
    for one, other in analysis.misfits:
        given = f"they give {labels[one]} {analysis.expected[one, other]:.0%} against {labels[other]}"
        made = in_a_sentence(analysis.pairings.ahead[one, other], ".0%")
        lines.append(f"The ratings fit a pairing badly: {given}, and it made {made}.")
    return _first(lines)


def _first(lines: list[str]) -> list[str]:
    more = len(lines) - _MOST_NAMED
    return lines[:_MOST_NAMED] + [f"And {more:,} more, which --json lists."] * (more > 0)


def _seeds(analysis: Analysis) -> list[str]:
    (unit, form), lines = MEASURES[analysis.plan.measure], []
    for player in analysis.ranking:
        if len((entry := analysis.plan.players[player]).runs) > 1:
            each = ", ".join(figure(value, form) for value in analysis.by_seed(player))
            mean = in_a_sentence(sheets.over_seeds(analysis, player), form)
            lines.append(f"{entry.label} pools {len(entry.runs)} seeds. Their {unit}: {each}. Over seeds: {mean}.")
    return lines


def worst_tables(analysis: Analysis) -> list[str]:
    assert analysis.alone is not None
    labels, (_, form), worst = analysis.plan.labels, MEASURES[analysis.plan.measure], analysis.worst_tables
    return [
        f"The worst table of {labels[one]} is {labels[worst[one]]}: "
        f"{in_a_sentence(analysis.alone[one, worst[one]], form)}."
        for one in analysis.ranking
        if one in worst
    ]


def alone_summary(analysis: Analysis) -> str:
    plan, (unit, _) = analysis.plan, MEASURES[analysis.plan.measure]
    place = "seat" if plan.is_coop else plan.place
    games = plan.alone * plan.places(Kind.ALONE)
    par = f"; equals would win {1 / plan.num_teams:.0%}" if plan.measure == "win_rate" else ""
    return f"The row's {unit} as the one {place} among copies of the column ({games:,} games a pair{par})."


def cross_play_summary(analysis: Analysis) -> str:
    plan = analysis.plan
    assert analysis.cross_play is not None and plan.roles and plan.cross_chart
    text = f"{plan.cross_chart.unit.capitalize()}, with the row as {plan.roles[0]} and the column as {plan.roles[1]}"
    margins = np.ptp(analysis.cross_play, axis=2) / 2
    margin = "" if np.isnan(margins).all() else f", good to about {np.nanmedian(margins):.2f} at 95%"
    return f"{text} ({plan.cross_play:,} games a pair{margin})."
