"""Curves over training steps."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator

from experiments.reports.figures import style

_STEPS = "training steps"
_MOST_PLOTS = 48


class Curve(NamedTuple):
    label: str
    steps: np.ndarray
    estimates: np.ndarray


class Panel(NamedTuple):
    title: str
    unit: str
    curves: list[Curve]
    is_rate: bool = False


@style.styled()
def curves(panels: Sequence[Panel]) -> Figure:
    """A few curves share a plot. Of many, each has its own, in the order given, with the others in grey."""
    labels = list(dict.fromkeys(curve.label for panel in panels for curve in panel.curves))
    return _together(panels, labels) if len(labels) <= style.MOST_SERIES else _apart(panels, labels)


def _together(panels: Sequence[Panel], labels: list[str]) -> Figure:
    """A label has the same colour, dashes and marker in every panel."""
    across = min(len(panels), 2 if len(panels) == 4 else 3)
    down, keys = math.ceil(len(panels) / across), {}
    width = min(3.2 + 3.2 * across, 9.6)
    in_a_line = int(width / (style.room_for(labels) + 0.7))  # of the legend
    figure = style.blank(width, 2.9 * down + 0.3 + 0.2 * math.ceil(len(labels) / in_a_line))
    for place, panel in enumerate(panels, 1):
        axes = figure.add_subplot(down, across, place)
        for curve in panel.curves:
            keys[curve.label] = _draw(axes, curve, labels.index(curve.label))
        axes.set(title=style.shortened([panel.title])[0], ylabel=panel.unit, xlabel=_STEPS)
        _fit(axes, panel)
    names = style.shortened(list(keys))
    figure.legend(keys.values(), names, loc="outside lower center", ncols=in_a_line, handlelength=3)
    return figure


def _apart(panels: Sequence[Panel], labels: list[str]) -> Figure:
    """A block of small plots for each panel. A label has the same place in every block."""
    shown = labels[: max(_MOST_PLOTS // len(panels), 9)]
    across = 3 if len(shown) == 9 else 4
    down = math.ceil(len(shown) / across)
    figure = style.blank(9.6, len(panels) * (1.5 * down + 0.5))
    for panel, block in zip(panels, figure.subfigures(len(panels), squeeze=False).flat, strict=True):
        plots = block.subplots(down, across, sharex=True, sharey=True, squeeze=False).ravel()
        backdrop = [np.column_stack([curve.steps, curve.estimates[:, 0]]) for curve in panel.curves]
        for axes, label in zip(plots, shown, strict=False):
            axes.add_collection(LineCollection(backdrop, colors="#c3c8d0", linewidths=0.7))
            for curve in (curve for curve in panel.curves if curve.label == label):
                _draw(axes, curve, 0)
            axes.set_title(textwrap.fill(label, 126 // across, max_lines=3, placeholder="…"), size=8, loc="left")
        for axes in plots[: len(shown)]:
            _fit(axes, panel)
        for axes in plots[len(shown) :]:
            axes.set_visible(False)
        for axes in plots[len(shown) - across : len(shown)]:
            axes.tick_params(labelbottom=True)
        part = f" (the first {len(shown)} of {len(labels)}; the rest are in grey)" if shown != labels else ""
        block.suptitle(panel.title + part, size=10, weight="bold")
        block.supxlabel(_STEPS)
        block.supylabel(panel.unit)
    return figure


def _draw(axes: Axes, curve: Curve, index: int) -> Line2D:
    steps, (value, low, high), colour = curve.steps, curve.estimates.T, style.COLOURS[index]
    axes.fill_between(steps, low, high, color=colour, alpha=0.18, linewidth=0 if len(steps) > 1 else 4)
    look: Any = {"color": colour, "linestyle": style.DASHES[index % len(style.DASHES)], "marker": style.MARKERS[index]}
    return axes.plot(steps, value, markevery=len(steps) // 20 + 1, markersize=3.5, clip_on=False, **look)[0]


def _fit(axes: Axes, panel: Panel) -> None:
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.locator_params(axis="x", nbins=5, steps=[1, 2, 5, 10])
    axes.yaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], min_n_ticks=3))
    axes.grid(True)
    if panel.is_rate:
        axes.set_ylim(style.within_rates(*axes.get_ylim()))
        style.in_percent(axes.yaxis)
