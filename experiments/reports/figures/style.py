"""What every figure shares: its look, its words and its files."""

import contextlib
import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import matplotlib as mpl
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.text import Text

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")  # Okabe and Ito's
MARKERS = "osD^vP"
DASHES = ("-", "--", ":", "-.")
MOST_SERIES = len(COLOURS)  # in one plot, so that no colour is used twice
_LONGEST_NAME = 48
_UNDATED: dict[str, Any] = {"png": {"Software": None}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}
_STYLE: Any = {
    "text.parse_math": False,  # a name may hold dollar signs
    "text.usetex": False,
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "figure.labelsize": 9,
    "figure.titlesize": 9,
    "grid.color": "#e4e7eb",
    "legend.frameon": False,
    "figure.constrained_layout.use": False,  # so that a figure can give up its own layout
    "figure.autolayout": False,
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "svg.fonttype": "none",  # so that text can be edited
    "svg.hashsalt": "tabletop",  # so that the same data gives the same file
}


@contextlib.contextmanager
def styled() -> Iterator[None]:
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the page has the name in full
        yield


def blank(width: float, height: float) -> Figure:
    """In inches."""
    return Figure((width, height), layout="constrained")


@styled()
def saved(figure: Figure) -> dict[str, bytes]:
    """The figure's files, by kind."""
    files = {}
    for kind, metadata in _UNDATED.items():
        picture = io.BytesIO()
        figure.savefig(picture, format=kind, dpi=150, metadata=metadata)
        files[kind] = picture.getvalue()
        figure.set_layout_engine(None)  # laying it out is the slow part, and once is enough
    return files


@styled()
def relabel(figure: Figure, labels: Mapping[str, str]) -> set[str]:
    """Replace titles, units and entries of legends. Returns all those that the figure had."""
    found = {text: text.get_text() for text in figure.findobj(Text)}
    for text, words in found.items():
        text.set_text(labels.get(words, words))
    return set(found.values())


def shortened(names: Sequence[str]) -> list[str]:
    """Paths differ mostly at their ends. Names that would come out alike are numbered."""
    short = [name if len(name) <= _LONGEST_NAME else f"{name[:10]}…{name[11 - _LONGEST_NAME :]}" for name in names]
    return short if len(set(short)) == len(short) else [f"{number}. {name}" for number, name in enumerate(short, 1)]


def room_for(names: Sequence[str]) -> float:
    """In inches."""
    return 0.3 + 0.075 * max(map(len, shortened(names)))


def in_percent(axis: Axis) -> None:
    axis.set_major_formatter(lambda share, _: f"{round(100 * share, 6):g}%")


def within_rates(low: float, high: float) -> tuple[float, float]:
    """Limits that fit the data, less any part that lies far outside 0% to 100%."""
    margin = 0.02 * (high - low)
    return max(low, -margin), min(high, 1 + margin)
