"""The figures that a game asks for, on how it was played."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from experiments.reports import figures
from experiments.reports.page import INTERVALS, Exhibit
from experiments.tournaments.analysis import Analysis
from experiments.tournaments.sheets import WHOLE_FIELD, with_interval
from tabletop.core.contracts import Chart


def habit_exhibits(analysis: Analysis) -> Iterator[Exhibit]:
    for chart in analysis.plan.charts:
        yield (_winners if chart.of_winners else _habit)(analysis, chart)
        if chart.marks and analysis.plan.roles and analysis.cross_play is not None:
            yield _by_role(analysis, chart, analysis.plan.roles)


def _habit(analysis: Analysis, chart: Chart) -> Exhibit:
    estimates, bars, order = analysis.habits(chart), list(chart.bars), analysis.ranking
    if len(bars) == 1:
        picture = figures.dots(_ranked(analysis), estimates[order, 0], chart.unit, _marks(chart))
    else:
        picture = figures.matrix(estimates[order], (_ranked(analysis), bars), ("", ""), chart.unit, ".1f")
    sheet = _sheet(analysis.plan.labels, "measure", bars, estimates) + _marked(chart, measure=bars[0])
    return Exhibit(chart.title, chart.title, f"{INTERVALS} {chart.note}", picture, sheet)


def _winners(analysis: Analysis, chart: Chart) -> Exhibit:
    estimates, bars = analysis.winners(chart), list(chart.bars)
    names = [WHOLE_FIELD, *_ranked(analysis)], bars
    picture = figures.matrix(estimates[[-1, *analysis.ranking]], names, ("", ""), chart.unit, ".0%")
    sheet = _sheet([*analysis.plan.labels, WHOLE_FIELD], "measure", bars, estimates)
    return Exhibit(chart.title, chart.title, f"{chart.note} A player in grey never won.", picture, sheet)


def _by_role(analysis: Analysis, chart: Chart, roles: tuple[str, str]) -> Exhibit:
    """A partner matters as much as the player, so in a small field each partner has its own dot."""
    labels, order, panels, sheet = analysis.plan.labels, analysis.ranking, {}, []
    is_small = analysis.field <= figures.MOST_SERIES
    for index, role in enumerate(roles):
        paired, overall = analysis.by_roles(chart, (index, 1 - index)), analysis.by_roles(chart, (index,))
        each = {f"with {labels[partner]}": paired[order, partner] for partner in order}
        panels[f"as {role}"] = each if is_small else {"": overall[order]}
        estimates = np.concatenate([overall[:, None], paired], axis=1)
        sheet += [{"role": role} | row for row in _sheet(labels, "partner", [WHOLE_FIELD, *labels], estimates)]
    picture = figures.grouped_dots(_ranked(analysis), panels, chart.unit, _marks(chart))
    sheet += [{"role": ""} | row for row in _marked(chart, partner="")]
    partners = "each partner" if is_small else "all the players in turn"
    caption = f"In cross-play, with {partners} in the other role. {INTERVALS} {chart.note}"
    return Exhibit(f"{chart.title} by role", f"{chart.title}, as {' and as '.join(roles)}", caption, picture, sheet)


def _ranked(analysis: Analysis) -> list[str]:
    return [analysis.plan.labels[player] for player in analysis.ranking]


def _marks(chart: Chart) -> dict[str, float]:
    return {f"{label}: {value:g}": value for label, value in chart.marks.items()}


def _marked(chart: Chart, **cells: str) -> list[dict[str, Any]]:
    """The rows of a sheet for the marks, which have no interval."""
    estimates = {label: np.array([value, np.nan, np.nan]) for label, value in chart.marks.items()}
    return [{"player": f"({label})"} | cells | with_interval("mean", mean) for label, mean in estimates.items()]


def _sheet(players: Sequence[str], heading: str, columns: Sequence[str], estimates: np.ndarray) -> list[dict[str, Any]]:
    return [
        {"player": player, heading: column} | with_interval("mean", estimate)
        for player, row in zip(players, estimates, strict=True)
        for column, estimate in zip(columns, row, strict=True)
    ]
