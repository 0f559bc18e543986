"""A matrix, as coloured cells."""

from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure

from experiments.reports.figures import style

_MOST_WRITTEN_CELLS, _MOST_FULL_CELLS = 16, 10  # in a row: with their values, and with their intervals too
_LEAST_REACH = 0.15  # of the colours on either side of par, so that noise stays pale


@style.styled()
def matrix(
    estimates: np.ndarray,
    names: tuple[Sequence[str], Sequence[str]],
    titles: tuple[str, str],
    unit: str,
    form: str,
    *,
    par: float | None = None,
) -> Figure:
    """`names` and `titles` are those of the rows, then of the columns. Colours show each cell's side of `par`."""
    (rows, columns), values = names, estimates[..., 0]
    is_written, is_full = len(columns) <= _MOST_WRITTEN_CELLS, len(columns) <= _MOST_FULL_CELLS and len(rows) < 20
    width, height = (0.8, 0.42) if is_full else (0.55, 0.32 if len(rows) < 20 else 0.2) if is_written else (0.15, 0.15)
    is_slanted = max(map(len, columns)) * 0.068 > width
    above = 0.5 + is_slanted * style.room_for(columns) * (0.7 if is_written else 0.85)
    beside = style.room_for(rows) + 1.6 + is_slanted * is_written * 0.3 * style.room_for(columns)
    figure = style.blank(beside + width * len(columns), above + max(height * len(rows), 1.6))
    axes, norm = figure.add_subplot(), _scale(values, par, is_rate=form.endswith("%"))
    colours = mpl.colormaps["viridis" if par is None else "RdBu"].with_extremes(bad="#d9dce1")
    edges = (np.arange(len(side) + 1) - 0.5 for side in (columns, rows))
    cells = axes.pcolormesh(*edges, values, cmap=colours, norm=norm)  # not an image, which a PDF's viewer would blur
    for row, column in np.argwhere(~np.isnan(values)) if is_written else ():
        red, green, blue, _ = colours(norm(values[row, column]))
        ink = "black" if 0.3 * red + 0.6 * green + 0.1 * blue > 0.5 else "white"
        look: Any = {"ha": "center", "va": "center", "color": ink, "in_layout": False}
        value, low, high = (format(number, form) for number in estimates[row, column])
        axes.text(column, row - 0.14 * is_full, value, **look)
        if is_full and not np.isnan(estimates[row, column, 1]):
            axes.text(column, row + 0.25, f"{low.rstrip('%')} to {high.rstrip('%')}", size=6.5, **look)
    slant: Any = {"rotation": 45 if is_written else 90, "ha": "left", "va": "center", "rotation_mode": "anchor"}
    axes.tick_params(length=0, labeltop=True, labelbottom=False, labelsize=9 if is_written else 7)
    axes.set_yticks(range(len(rows)), style.shortened(rows))
    axes.set_xticks(range(len(columns)), style.shortened(columns), **slant if is_slanted else {})
    axes.set(ylabel=titles[0], xlabel=titles[1], frame_on=False, ylim=(len(rows) - 0.5, -0.5))
    axes.xaxis.set_label_position("top")
    key = figure.colorbar(cells, label=unit, aspect=max(6 * height * len(rows), 10), pad=0.03)
    if form.endswith("%"):
        bottom, top = key.ax.get_ylim()
        key.ax.set_ylim(max(bottom, 0), min(top, 1))
        style.in_percent(key.ax.yaxis)
    return figure


def _scale(values: np.ndarray, par: float | None, *, is_rate: bool) -> mpl.colors.Normalize:
    if par is None:
        return mpl.colors.Normalize()
    reach = np.nanmax(np.abs(values - par), initial=_LEAST_REACH)
    low, high = par - reach, par + reach
    return mpl.colors.TwoSlopeNorm(par, max(low, 0), min(high, 1)) if is_rate else mpl.colors.Normalize(low, high)
