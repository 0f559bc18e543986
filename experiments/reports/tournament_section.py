"""The part of a report on one tournament."""

from collections.abc import Iterator

import numpy as np

from experiments.reports import figures
from experiments.reports.figures import Curve, Panel
from experiments.reports.habits import habit_exhibits
from experiments.reports.page import INTERVALS, Exhibit, Section
from experiments.tournaments import sheets, wording
from experiments.tournaments.analysis import Analysis
from tabletop.core.contracts import Chart
from tabletop.errors import printable


def tournament_section(label: str, analysis: Analysis) -> Section:
    plan, title = analysis.plan, f"Tournament: {label}"
    if not len(analysis.games.numbers):
        return Section(title, "No game has finished yet.", [[]], [], [])
    options = ", ".join(f"{name}={value}" for name, value in plan.options.items() if value is not None)
    versions = ", ".join(f"{name} {version}" for name, version in plan.versions.items())
    notes = [*wording.findings(analysis), f"Options: {options}. Played with {versions}."]
    exhibits = [*_Exhibits(analysis).all(), *habit_exhibits(analysis)]
    return Section(title, wording.summary(analysis), wording.ranking(analysis), exhibits, notes)


class _Exhibits:
    """Players are shown best first, and sheets keep them in the order given."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._plan, self._sheets = analysis, analysis.plan, sheets.all_sheets(analysis)
        self._order = analysis.ranking
        self._names = [self._plan.labels[player] for player in self._order]

    def all(self) -> Iterator[Exhibit]:
        analysis, plan = self._analysis, self._plan
        if plan.has_returns:
            yield self._standing("returns", "Mean return", analysis.returns, "return of a game", {"even": 0})
        if plan.is_coop:
            yield self._standing("scores", "Mean score", analysis.scores, "points", {})
        else:
            yield self._standing("ratings", "Ratings", analysis.ratings, "Elo scale", {})
        par = {} if plan.is_coop else {"among equals": analysis.par}
        yield self._standing("win-rates", "Win rates", analysis.win_rates, "share of its games won", par)
        if any(entry.run for entry in plan.players):
            yield self._progress()
        if not plan.is_coop:
            yield self._head_to_head()
            if analysis.field > 2:
                yield self._equilibrium()
            yield self._seats()
        if analysis.alone is not None:
            yield self._alone(analysis.alone)
        if analysis.cross_play is not None and plan.roles and plan.cross_chart:
            yield self._cross_play(analysis.cross_play, plan.roles, plan.cross_chart)

    def _standing(self, name: str, title: str, estimates: np.ndarray, unit: str, marks: dict[str, float]) -> Exhibit:
        picture = figures.dots(self._names, estimates[self._order], unit, marks, is_rate=name == "win-rates")
        return Exhibit(name, title, INTERVALS, picture, self._sheets["standings"])

    def _progress(self) -> Exhibit:
        entries, (measure, estimates) = self._plan.players, self._analysis.ranked_by
        curves, steps = [], np.array([entry.steps for entry in entries])
        for run in dict.fromkeys(entry.run for entry in entries if entry.run):
            own = sorted((player for player, entry in enumerate(entries) if entry.run == run), key=steps.__getitem__)
            curves.append(Curve(printable(run), steps[own], estimates[own]))
        sheet = [
            {"run": printable(entry.run), "steps": entry.steps} | sheets.with_interval(measure, estimate)
            for entry, estimate in zip(entries, estimates, strict=True)
            if entry.run
        ]
        picture = figures.curves([Panel("", measure.replace("_", " "), curves)])
        return Exhibit("progress", "Progress in training", "Each snapshot, with its 95% interval.", picture, sheet)

    def _head_to_head(self) -> Exhibit:
        shares = self._ranked(self._analysis.pairings.ahead)
        picture = figures.matrix(shares, (self._names, self._names), ("", "against"), "ahead", ".0%", par=0.5)
        caption = "How often the row finished ahead of the column. A tie counts half. Grey pairs never met."
        return Exhibit("head-to-head", "Head to head", caption, picture, self._sheets["head_to_head_intervals"])

    def _equilibrium(self) -> Exhibit:
        weights = self._analysis.equilibrium[self._order]
        picture = figures.bars(self._names, weights, "weight in the maximal lottery")
        caption = "The mixture of players that no one player beats, going by the head-to-head results."
        return Exhibit("equilibrium", "Equilibrium", caption, picture, self._sheets["standings"])

    def _seats(self) -> Exhibit:
        teams, place = self._plan.num_teams, self._plan.place
        rates = self._analysis.seats[[-1, *self._order]]
        names = [sheets.WHOLE_FIELD, *self._names], [f"{place} {seat}" for seat in range(teams)]
        picture = figures.matrix(rates, names, ("", ""), "wins", ".0%", par=1 / teams)
        return Exhibit("seats", f"Win rate by {place}", f"The first is {place} 0.", picture, self._sheets["seats"])

    def _alone(self, estimates: np.ndarray) -> Exhibit:
        analysis, measure = self._analysis, self._plan.measure
        par = {"win_rate": 1 / self._plan.num_teams, "mean_return": 0}.get(measure)
        names, titles = (self._names, self._names), ("alone", "among copies of")
        picture = figures.matrix(self._ranked(estimates), names, titles, *wording.MEASURES[measure], par=par)
        caption = " ".join([wording.alone_summary(analysis), *wording.worst_tables(analysis)])
        return Exhibit("alone", "Alone at a table", caption, picture, self._sheets["alone_intervals"])

    def _cross_play(self, estimates: np.ndarray, roles: tuple[str, str], chart: Chart) -> Exhibit:
        picture = figures.matrix(self._ranked(estimates), (self._names, self._names), roles, chart.unit, ".2f")
        caption = (
            f"{wording.cross_play_summary(self._analysis)} "
            f"A diagonal that stands out means players who understand only themselves. {chart.note}"
        )
        return Exhibit("cross-play", chart.title, caption, picture, self._sheets["cross_play_intervals"])

    def _ranked(self, square: np.ndarray) -> np.ndarray:
        return square[np.ix_(self._order, self._order)]
