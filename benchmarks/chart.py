"""A benchmark's results as a chart. It loads matplotlib."""

import io

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from benchmarks.results import Results

_OURS, _PEER = {"color": "#1f5f8b"}, {"color": "#d9d9d9", "edgecolor": "#777777", "hatch": "//"}


def to_png(results: Results) -> bytes:
    rows = sorted(results["results"], key=lambda row: row["steps_per_second"])
    figure = Figure(figsize=(9, 1.4 + 0.3 * len(rows)), dpi=110, layout="constrained")
    axes = figure.subplots()
    for place, row in enumerate(rows):
        speed, style = row["steps_per_second"], _PEER if row["name"] in results["peers"] else _OURS
        axes.barh(place, speed, xerr=[[speed - row["low"]], [row["high"] - speed]], **style)  # type: ignore[arg-type]
        axes.annotate(f"  {speed:,.0f}", (row["high"], place), va="center", fontsize=9)
    axes.set_yticks(range(len(rows)), [row["name"] for row in rows])
    axes.set(xscale="log", xlim=(rows[0]["low"] / 3, rows[-1]["high"] * 5), ylim=(-0.7, len(rows) - 0.3))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set_xlabel(f"Steps per second (log scale): median and range of {results['rounds']} rounds")
    peers = " Peers are hatched; their games differ from ours." * bool(results["peers"])
    figure.suptitle(f"One core of {results['hardware']['processor']}.{peers}", fontsize=11)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(image := io.BytesIO(), format="png")
    return image.getvalue()
