"""An analysis in words, for the terminal and the report."""

import numpy as np

from agents.language import Tally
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
    shown = {}
    if plan.has_returns:
        shown["return"] = (analysis.returns, ".3f")
    shown["wins"] = (analysis.win_rates, ".1%")
    shown["score"] = (analysis.scores, ".1f")
    if not plan.is_coop:
        shown["rating"] = (analysis.ratings, ".0f")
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
    plan = analysis.plan
    games = analysis.games
    count = len(games.numbers)
    deals = len(np.unique(games.deals))
    text = f"{plan.env_id}, {plan.num_players} seats, seed {plan.seed}: {count:,}"
    if count < plan.games:
        text += f" of {plan.games:,}"
    text += f" games on {deals:,} deal{'s' * (deals > 1)}"
    if analysis.distinct_games < count:
        text += f", {analysis.distinct_games:,} of them distinct"
    if games.truncated.any():
        text += f", {games.truncated.sum():,} of them truncated"
    text += "."
    if plan.is_coop:
        return f"{text} {_NO_RATINGS}"
    if plan.measure == "mean_return":
        return f"{text} Ranked by mean return: a seat's score, less the mean of its rivals'."
    return f"{text} Equal players would each win {analysis.par:.0%}."


def findings(analysis: Analysis) -> list[str]:
    """What the ranking hides, a sentence for each."""
    return [*_fallbacks(analysis), *_field(analysis), *_cycles(analysis), *_misfits(analysis), *_seeds(analysis)]


def _fallbacks(analysis: Analysis) -> list[str]:
    lines = []
    for label in analysis.plan.labels:
        tally = analysis.tallies.get(label, Tally())
        counts = {
            "Random moves": tally.random_moves,
            "Missing clues among those": tally.missing_clues,
            "Clues that the reader could not place, and so put at 50": tally.default_places,
        }
        told = " ".join(f"{name}: {count:,}." for name, count in counts.items() if count)
        if told:
            lines.append(f"The result of {label} is not all its own. {told}")
    return lines


def _field(analysis: Analysis) -> list[str]:
    plan = analysis.plan
    lines = []
    if analysis.anchor:
        player, rating = analysis.anchor
        lines.append(f"The scale is anchored at {plan.labels[player]} = {rating:g}.")
    if analysis.has_grown:
        lines.append("The players have not all met the same rivals. Ratings allow for that, and other figures do not.")
    retired = [entry.label for entry in plan.players if entry.retired]
    if retired:
        lines.append(f"Retired: {', '.join(retired)}.")
    return lines


def _cycles(analysis: Analysis) -> list[str]:
    if analysis.plan.is_coop or analysis.field < 3:
        return []
    labels = analysis.plan.labels
    shares = analysis.pairings.ahead[..., 0]
    lines = []
    for ring in analysis.cycles:
        wins = (f"{labels[one]} beats {labels[other]} ({shares[one, other]:.0%})" for one, other in links(ring))
        lines.append(f"Cycle: {', '.join(wins)}.")
    return _first(lines) or ["These games support no cycle."]


def _misfits(analysis: Analysis) -> list[str]:
    labels = analysis.plan.labels
    lines = []
    for one, other in analysis.misfits:
        given = f"they give {labels[one]} {analysis.expected[one, other]:.0%} against {labels[other]}"
        made = in_a_sentence(analysis.pairings.ahead[one, other], ".0%")
        lines.append(f"The ratings fit a pairing badly: {given}, and it made {made}.")
    return _first(lines)


def _first(lines: list[str]) -> list[str]:
    more = len(lines) - _MOST_NAMED
    return lines[:_MOST_NAMED] + [f"And {more:,} more, which --json lists."] * (more > 0)


def _seeds(analysis: Analysis) -> list[str]:
    unit, form = MEASURES[analysis.plan.measure]
    lines = []
    for player in analysis.ranking:
        entry = analysis.plan.players[player]
        if len(entry.runs) > 1:
            each = ", ".join(figure(value, form) for value in analysis.by_seed(player))
            mean = in_a_sentence(sheets.over_seeds(analysis, player), form)
            lines.append(f"{entry.label} pools {len(entry.runs)} seeds. Their {unit}: {each}. Over seeds: {mean}.")
    return lines


def worst_tables(analysis: Analysis) -> list[str]:
    assert analysis.alone is not None
    labels = analysis.plan.labels
    _, form = MEASURES[analysis.plan.measure]
    worst = analysis.worst_tables
    return [
        f"The worst table of {labels[one]} is {labels[worst[one]]}: "
        f"{in_a_sentence(analysis.alone[one, worst[one]], form)}."
        for one in analysis.ranking
        if one in worst
    ]


def alone_summary(analysis: Analysis) -> str:
    plan = analysis.plan
    unit, _ = MEASURES[plan.measure]
    place = "seat" if plan.is_coop else plan.place
    games = _games_a_pair(analysis, Kind.ALONE)
    par = f"; equals would win {1 / plan.num_teams:.0%}" if plan.measure == "win_rate" else ""
    return f"The row's {unit} as the one {place} among copies of the column ({games}{par})."


def cross_play_summary(analysis: Analysis) -> str:
    plan = analysis.plan
    assert analysis.cross_play is not None and plan.roles and plan.cross_chart
    text = f"{plan.cross_chart.unit.capitalize()}, with the row as {plan.roles[0]} and the column as {plan.roles[1]}"
    margins = np.ptp(analysis.cross_play, axis=2) / 2
    margin = "" if np.isnan(margins).all() else f", good to about {np.nanmedian(margins):.2f} at 95%"
    return f"{text} ({_games_a_pair(analysis, Kind.CROSS_PLAY)}{margin})."


def _games_a_pair(analysis: Analysis, kind: Kind) -> str:
    fewest, most = analysis.games_a_pair(kind)
    if fewest == most:
        return f"{most:,} games a pair"
    return f"{fewest:,} to {most:,} games a pair"
