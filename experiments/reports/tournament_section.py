"""The part of a report on one tournament."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from experiments.reports import figures
from experiments.reports.figures import Curve, Panel
from experiments.reports.page import Exhibit, Section
from experiments.tournaments import sheets, wording
from experiments.tournaments.analysis import Analysis
from experiments.tournaments.folder import read_games, read_plan
from tabletop.core.contracts import Chart
from tabletop.errors import printable
from tabletop.storage.sheets import Sheet

_INTERVALS = "Bars are 95% intervals over deals."


def tournament_section(label: str, folder: Path) -> Section:
    plan, title = read_plan(folder), f"Tournament: {label}"
    games = read_games(folder, plan, False)
    if not len(games.numbers):
        return Section(title, "No game has finished yet.", [[]], [], [])
    analysis = Analysis(plan, games, read_games(folder, plan, True) if plan.cross_play else None)
    options = ", ".join(f"{name}={value}" for name, value in plan.options.items() if value is not None)
    versions = ", ".join(f"{name} {version}" for name, version in plan.versions.items())
    notes = [f"Options: {options}. Played with {versions}."]
    exhibits = list(_Exhibits(analysis).all())
    return Section(title, wording.summary(analysis), wording.ranking(analysis), exhibits, notes)


class _Exhibits:
    """Players are shown best first, and sheets keep them in the order given."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._plan, self._sheets = analysis, analysis.plan, sheets.all_sheets(analysis)
        self._order = analysis.ranking
        self._names = [self._plan.labels[player] for player in self._order]

    def all(self) -> Iterator[Exhibit]:
        analysis, plan = self._analysis, self._plan
        if plan.is_coop:
            yield self._standing("scores", "Mean score", analysis.scores, "points")
        else:
            yield self._standing("ratings", "Ratings", analysis.ratings, "Elo scale")
        yield self._standing("win-rates", "Win rates", analysis.win_rates, "share of its games won", is_rate=True)
        if any(entry.run for entry in plan.players):
            yield self._progress()
        if not plan.is_coop:
            yield self._head_to_head()
            yield self._seats()
        if analysis.cross_play is not None and plan.roles and plan.cross_chart:
            yield self._cross_play(analysis.cross_play, plan.roles, plan.cross_chart)
        yield from map(self._habit, plan.charts)

    def _standing(self, name: str, title: str, estimates: np.ndarray, unit: str, is_rate: bool = False) -> Exhibit:
        marks = {"among equals": self._analysis.par} if is_rate and not self._plan.is_coop else {}
        picture = figures.dots(self._names, estimates[self._order], unit, marks, is_rate=is_rate)
        return Exhibit(name, title, _INTERVALS, picture, self._sheets["standings"])

    def _progress(self) -> Exhibit:
        entries, analysis = self._plan.players, self._analysis
        measure, estimates = ("mean_score", analysis.scores) if self._plan.is_coop else ("rating", analysis.ratings)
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
        shares = self._analysis.head_to_head[np.ix_(self._order, self._order)]
        picture = figures.matrix(shares, (self._names, self._names), ("", "against"), "ahead", ".0%", par=0.5)
        caption = "How often the row finished ahead of the column. A tie counts half. Grey pairs never met."
        return Exhibit("head-to-head", "Head to head", caption, picture, self._sheets["head_to_head"])

    def _seats(self) -> Exhibit:
        teams, place = self._plan.num_teams, self._plan.place
        rates = self._analysis.seats[[-1, *self._order], :, 0]
        names = [sheets.WHOLE_FIELD, *self._names], [f"{place} {seat}" for seat in range(teams)]
        picture = figures.matrix(rates, names, ("", ""), "wins", ".0%", par=1 / teams)
        caption = f"The first {place} is numbered 0. The intervals are in the CSV file."
        return Exhibit("seats", f"Win rate by {place}", caption, picture, self._sheets["seats"])

    def _cross_play(self, estimates: np.ndarray, roles: tuple[str, str], chart: Chart) -> Exhibit:
        means = estimates[np.ix_(self._order, self._order)][..., 0]
        picture = figures.matrix(means, (self._names, self._names), roles, chart.unit, ".2f")
        caption = (
            f"{wording.cross_play_summary(self._analysis)} "
            f"A diagonal that stands out means players who understand only themselves. {chart.note}"
        )
        return Exhibit("cross-play", chart.title, caption, picture, self._sheets["cross_play_intervals"])

    def _habit(self, chart: Chart) -> Exhibit:
        estimates, bars = self._analysis.habits(chart), list(chart.bars)
        if len(bars) == 1:
            marks = {f"{label}: {value:g}": value for label, value in chart.marks.items()}
            picture = figures.dots(self._names, estimates[self._order, 0], chart.unit, marks)
        else:
            picture = figures.matrix(estimates[self._order, :, 0], (self._names, bars), ("", ""), chart.unit, ".1f")
        rows = [
            (label, bar, estimate)
            for label, own in zip(self._plan.labels, estimates, strict=True)
            for bar, estimate in zip(bars, own, strict=True)
        ]
        rows += [(f"({label})", bars[0], np.array([value, np.nan, np.nan])) for label, value in chart.marks.items()]
        sheet: Sheet = [{"player": who, "measure": bar} | sheets.with_interval("mean", mean) for who, bar, mean in rows]
        caption = f"{_INTERVALS if len(bars) == 1 else 'Means. The intervals are in the CSV file.'} {chart.note}"
        return Exhibit(chart.title, chart.title, caption, picture, sheet)
