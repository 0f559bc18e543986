"""The part of a report that sets several tournaments of one game side by side."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from experiments.reports import figures
from experiments.reports.page import INTERVALS, Exhibit, Section
from experiments.tournaments.analysis import Analysis
from experiments.tournaments.intervals import UNKNOWN
from experiments.tournaments.sheets import with_interval
from tabletop.errors import printable

_Found = dict[str, dict[str, np.ndarray]]  # by tournament and by row of the figure, an estimate
_ON_RATINGS = "Ratings are compared only where all the tournaments have the same --anchor."


def comparison_sections(tournaments: Mapping[str, Analysis]) -> list[Section]:
    """One for each game that has several."""
    by_game: dict[str, dict[str, Analysis]] = defaultdict(dict)
    for label, analysis in tournaments.items():
        if len(analysis.games.numbers):
            by_game[printable(analysis.plan.env_id)][label] = analysis
    return [
        Section(f"Tournaments compared: {env_id}", _ON_RATINGS, _differences(own), list(_exhibits(own)), [])
        for env_id, own in by_game.items()
        if len(own) > 1
    ]


def _differences(tournaments: Mapping[str, Analysis]) -> list[list[str]]:
    options = [analysis.plan.options for analysis in tournaments.values()]
    names = dict.fromkeys(name for own in options for name in own)
    differing = [name for name in names if any(own.get(name) != options[0].get(name) for own in options)]
    rows = [["", "tournament", "games", *differing]]
    for number, (label, analysis) in enumerate(tournaments.items(), 1):
        values = [_in_words(analysis.plan.options.get(name)) for name in differing]
        rows.append([str(number), label, f"{len(analysis.games.numbers):,}", *values])
    return rows


def _in_words(option: object) -> str:
    return "default" if option is None else str(option)


def _share_a_scale(tournaments: Mapping[str, Analysis]) -> bool:
    anchors = []
    for analysis in tournaments.values():
        if analysis.anchor is None:
            return False
        player, rating = analysis.anchor
        anchors.append((analysis.plan.players[player].identity, rating))
    return all(anchor == anchors[0] for anchor in anchors)


def _exhibits(tournaments: Mapping[str, Analysis]) -> Iterator[Exhibit]:
    found: dict[tuple[str, str, str, bool], _Found] = defaultdict(dict)  # by the arguments of `_exhibit`
    for label, analysis in tournaments.items():
        plan = analysis.plan
        by_player = [("Win rates", "share of its games won", True, analysis.win_rates)]
        by_player += [("Mean score", "points", False, analysis.scores)]
        if plan.has_returns:
            by_player += [("Mean return", "return of a game", False, analysis.returns)]
        if _share_a_scale(tournaments):
            by_player += [("Ratings", "Elo scale", False, analysis.ratings)]
        for title, unit, is_rate, estimates in by_player:
            found[title, "player", unit, is_rate][label] = {
                plan.labels[one]: estimates[one] for one in analysis.ranking
            }
        if not plan.is_coop:
            seats = {f"{plan.place} {seat}": estimate for seat, estimate in enumerate(analysis.seats[-1])}
            found[f"Win rate by {plan.place}", plan.place, "wins", True][label] = seats
        for chart in plan.charts:
            if chart.of_winners:
                shares = dict(zip(chart.bars, analysis.winners(chart)[-1], strict=True))
                found[chart.title, "measure", chart.unit, True][label] = shares
    return (_exhibit(*arguments, own) for arguments, own in found.items())


def _exhibit(title: str, heading: str, unit: str, is_rate: bool, found: _Found) -> Exhibit:
    names = list(dict.fromkeys(name for own in found.values() for name in own))
    series = {label: np.array([own.get(name, UNKNOWN) for name in names]) for label, own in found.items()}
    if len(series) <= figures.MOST_SERIES:
        picture = figures.grouped_dots(names, {"": series}, unit, {}, is_rate=is_rate)
    else:
        estimates = np.array(list(series.values()))
        picture = figures.matrix(estimates, (list(series), names), ("", ""), unit, ".0%" if is_rate else ".1f")
    sheet = [
        {"tournament": label, heading: name} | with_interval("mean", estimate)
        for label, own in found.items()
        for name, estimate in own.items()
    ]
    return Exhibit(f"compared {title}", title, INTERVALS, picture, sheet)
