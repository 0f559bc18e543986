"""A row for each name, with its estimates as dots and bars."""

import itertools
import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from experiments.reports.figures import style

Series = Mapping[str, np.ndarray]  # by label, an estimate for each name
_WIDTH = 6.5  # inches, of the plots
_MARKS_IN_A_LINE = 3


def dots(
    names: Sequence[str], estimates: np.ndarray, unit: str, marks: Mapping[str, float], *, is_rate: bool = False
) -> Figure:
    """With lines across all the rows at the `marks`."""
    return grouped_dots(names, {"": {"": estimates}}, unit, marks, is_rate=is_rate)


@style.styled()
def grouped_dots(
    names: Sequence[str], panels: Mapping[str, Series], unit: str, marks: Mapping[str, float], *, is_rate: bool = False
) -> Figure:
    """Like `dots`, with up to `MOST_SERIES` dots in a row, and panels side by side under their titles."""
    labels = list(dict.fromkeys(label for series in panels.values() for label in series))
    keys, row_height = {}, (0.16 if len(names) < 20 else 0.05) + 0.14 * len(labels)
    in_a_line = int(_WIDTH / (style.room_for(labels) + 0.2))  # of the legend
    legends = math.ceil(len(marks) / _MARKS_IN_A_LINE) + any(labels) * math.ceil(len(labels) / in_a_line)
    figure = style.blank(style.room_for(names) + _WIDTH, 0.8 + 0.25 * (legends + any(panels)) + row_height * len(names))
    plots = figure.subplots(1, len(panels), sharex=True, sharey=True, squeeze=False)[0]
    for axes, (title, series) in zip(plots, panels.items(), strict=True):
        for label, estimates in series.items():
            index, (value, low, high) = labels.index(label), estimates.T
            rows = np.arange(len(names)) + 0.75 * (index - (len(labels) - 1) / 2) / len(labels)
            axes.hlines(rows, low, high, color=style.COLOURS[index], linewidth=2, alpha=0.6)
            (keys[label],) = axes.plot(value, rows, style.MARKERS[index], color=style.COLOURS[index], markersize=5)
        lines = [
            axes.axvline(place, color="#444444", linestyle=dashes, linewidth=1, zorder=1)
            for place, dashes in zip(marks.values(), itertools.cycle(style.DASHES[1:]))
        ]
        axes.set(title=title, xlabel=unit, ylim=(len(names) - 0.5, -0.5))
        axes.set_yticks(range(len(names)), style.shortened(names))
        axes.grid(axis="x" if labels[1:] else "both")
        for row in range(1, len(names), 2) if labels[1:] else ():
            axes.axhspan(row - 0.5, row + 0.5, color="#f3f4f6", zorder=0)
    if is_rate:
        plots[0].set_xlim(style.within_rates(*plots[0].get_xlim()))
        style.in_percent(plots[0].xaxis)
    if marks:
        figure.legend(lines, marks, loc="outside upper right", ncols=_MARKS_IN_A_LINE, fontsize=8)
    if any(labels):
        figure.legend(keys.values(), style.shortened(list(keys)), loc="outside lower center", ncols=in_a_line)
    return figure


@style.styled()
def bars(names: Sequence[str], shares: np.ndarray, unit: str) -> Figure:
    """Parts of a whole, which have no intervals."""
    figure = style.blank(style.room_for(names) + _WIDTH, 0.8 + (0.3 if len(names) < 20 else 0.19) * len(names))
    axes = figure.add_subplot()
    drawn = axes.barh(range(len(names)), shares, 0.6, color=style.COLOURS[0], tick_label=style.shortened(names))
    axes.bar_label(drawn, fmt="{:.0%}", padding=3)
    axes.set(xlabel=unit, ylim=(len(names) - 0.5, -0.5), xmargin=0.08)
    style.in_percent(axes.xaxis)
    return figure
