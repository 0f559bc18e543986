"""The three kinds of figure, each drawn as a PNG. An estimate is a value and the two ends of its interval."""

import contextlib
import io
import itertools
import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333")  # Okabe and Ito's
_DASHES = ("-", "--", ":", "-.")
_LONGEST_NAME = 34
_MOST_WRITTEN_CELLS = 16  # along one side of a matrix
_STYLE: Any = {
    "text.parse_math": False,  # a name may hold dollar signs
    "text.usetex": False,
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#e4e7eb",
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
}


class Curve(NamedTuple):
    label: str
    steps: np.ndarray
    estimates: np.ndarray


class Panel(NamedTuple):
    title: str
    unit: str
    curves: list[Curve]
    is_rate: bool = False


def shortened(names: Sequence[str]) -> list[str]:
    """Paths differ mostly at their ends. Names that would come out alike are numbered."""
    short = [name if len(name) <= _LONGEST_NAME else f"{name[:10]}…{name[11 - _LONGEST_NAME :]}" for name in names]
    return short if len(set(short)) == len(short) else [f"{number}. {name}" for number, name in enumerate(short, 1)]


@contextlib.contextmanager
def _styled() -> Iterator[None]:
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the page's table has the name in full
        yield


def _png(figure: Figure) -> bytes:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=150, metadata={"Software": None})
    return picture.getvalue()


def _room_for(names: Sequence[str]) -> float:
    """In inches."""
    return 0.3 + 0.075 * max(map(len, shortened(names)))


@_styled()
def curves(panels: Sequence[Panel]) -> bytes:
    """A label has the same colour, dashes and marker in every panel."""
    labels = list(dict.fromkeys(curve.label for panel in panels for curve in panel.curves))
    across = min(len(panels), 2 if len(panels) == 4 else 3)
    down, keys = math.ceil(len(panels) / across), {}
    width = min(3.2 + 3.2 * across, 9.6)
    in_a_line = int(width / (_room_for(labels) + 0.7))  # of the legend
    figure = Figure((width, 2.9 * down + 0.3 + 0.2 * math.ceil(len(labels) / in_a_line)))
    for place, panel in enumerate(panels, 1):
        axes = figure.add_subplot(down, across, place)
        for label, steps, estimates in panel.curves:
            index, (value, low, high) = labels.index(label), estimates.T
            colour, marker = _COLOURS[index % len(_COLOURS)], "osD^v"[index % 5]
            axes.fill_between(steps, low, high, color=colour, alpha=0.18, linewidth=0 if len(steps) > 1 else 4)
            look: Any = {"color": colour, "linestyle": _DASHES[index % len(_DASHES)], "marker": marker, "ms": 3.5}
            (keys[label],) = axes.plot(steps, value, markevery=len(steps) // 20 + 1, clip_on=False, **look)
        axes.set(title=shortened([panel.title])[0], ylabel=panel.unit, xlabel="training steps", xlim=(0, None))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.locator_params(axis="x", nbins=5)
        axes.grid()
        if panel.is_rate:
            axes.set_ylim(0, 1)
            axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(keys.values(), shortened(list(keys)), loc="outside lower center", ncols=in_a_line, handlelength=3)
    return _png(figure)


@_styled()
def dots(
    names: Sequence[str], estimates: np.ndarray, unit: str, marks: Mapping[str, float], *, is_rate: bool = False
) -> bytes:
    """A row for each name, with lines across them all at the `marks`."""
    figure = Figure((_room_for(names) + 6, 0.8 + 0.3 * bool(marks) + len(names) * (0.3 if len(names) < 20 else 0.19)))
    axes, rows, (value, low, high) = figure.add_subplot(), np.arange(len(names)), estimates.T
    axes.hlines(rows, low, high, color=_COLOURS[0], linewidth=2, alpha=0.6)
    axes.plot(value, rows, "o", color=_COLOURS[0], markersize=5)
    for (label, place), dashes in zip(marks.items(), itertools.cycle(_DASHES[1:])):
        axes.axvline(place, color=_COLOURS[1], linestyle=dashes, linewidth=1.2, label=label)
    axes.set_yticks(rows, shortened(names))
    axes.set(xlabel=unit, ylim=(len(names) - 0.4, -0.6), axisbelow=True)
    axes.grid()
    if is_rate:
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    if marks:
        figure.legend(loc="outside upper right", ncols=len(marks), fontsize=8)
    return _png(figure)


@_styled()
def matrix(
    values: np.ndarray,
    names: tuple[Sequence[str], Sequence[str]],
    titles: tuple[str, str],
    unit: str,
    form: str,
    *,
    par: float | None = None,
) -> bytes:
    """`names` and `titles` are those of the rows, then of the columns. Rates are coloured by their side of `par`."""
    (rows, columns), is_written = names, len(names[1]) <= _MOST_WRITTEN_CELLS
    width, height = (0.55 if len(columns) > 4 else 0.8, 0.32 if len(rows) < 20 else 0.2) if is_written else (0.15, 0.15)
    is_slanted = max(map(len, columns)) * 0.075 > width
    above = 0.5 + is_slanted * _room_for(columns) * (0.7 if is_written else 0.85)
    beside = _room_for(rows) + 1.6 + is_slanted * is_written * 0.3 * _room_for(columns)
    figure = Figure((beside + width * len(columns), above + max(height * len(rows), 1.6)))
    axes = figure.add_subplot()
    norm = mpl.colors.Normalize() if par is None else mpl.colors.TwoSlopeNorm(par, 0, 1)
    colours = mpl.colormaps["viridis" if par is None else "RdBu"].with_extremes(bad="#d9dce1")
    image = axes.imshow(values, cmap=colours, norm=norm, aspect="auto", interpolation="nearest")
    for row, column in np.argwhere(~np.isnan(values)) if is_written else ():
        red, green, blue, _ = colours(norm(values[row, column]))
        ink = "black" if 0.3 * red + 0.6 * green + 0.1 * blue > 0.5 else "white"
        axes.text(column, row, format(values[row, column], form), ha="center", va="center", color=ink, in_layout=False)
    slant: Any = {"rotation": 45 if is_written else 90, "ha": "left", "va": "center", "rotation_mode": "anchor"}
    axes.tick_params(length=0, labeltop=True, labelbottom=False, labelsize=9 if is_written else 7)
    axes.set_yticks(range(len(rows)), shortened(rows))
    axes.set_xticks(range(len(columns)), shortened(columns), **slant if is_slanted else {})
    axes.set(ylabel=titles[0], xlabel=titles[1], frame_on=False)
    axes.xaxis.set_label_position("top")
    ticks = None if par is None else PercentFormatter(1)
    figure.colorbar(image, label=unit, format=ticks, aspect=max(6 * height * len(rows), 10), pad=0.03)
    return _png(figure)
