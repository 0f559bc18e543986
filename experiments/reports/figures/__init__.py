"""The kinds of figure. An estimate is a value and the two ends of its interval."""

from experiments.reports.figures.grids import matrix
from experiments.reports.figures.lines import Curve, Panel, curves
from experiments.reports.figures.points import bars, dots, grouped_dots
from experiments.reports.figures.style import MOST_SERIES, relabel, saved, shortened

__all__ = [
    "MOST_SERIES",
    "Curve",
    "Panel",
    "bars",
    "curves",
    "dots",
    "grouped_dots",
    "matrix",
    "relabel",
    "saved",
    "shortened",
]
