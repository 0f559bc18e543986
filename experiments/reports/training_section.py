"""The part of a report on training: learning curves, with a band over seeds."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from experiments.reports import figures
from experiments.reports.figures import Curve, Panel
from experiments.reports.page import Exhibit, Section
from experiments.reports.sources import Experiment
from experiments.reports.sweep_section import sweep_sections
from experiments.training import run_folder
from tabletop.errors import printable

_BAND = "A line is the mean over seeds, with a band from the lowest to the highest, as far as all have come."
_OPPONENTS = {"win_rate/": ("win-rate", "Win rate in evaluation"), "score/": ("score", "Score in evaluation")}
_NOT_FIGURES = ("steps", "seconds", "merit", "mean_score")
_MOST_PANELS = 12  # of one figure. Its sheet has them all


class _Plot(NamedTuple):
    """One panel, of one column of the log."""

    column: str
    title: str
    unit: str
    sign: int = 1


_RENAMED = {  # the log has SB3's names, in which the entropy is a loss
    "entropy_loss": _Plot("entropy_loss", "entropy", "nats", sign=-1),
    "approx_kl": _Plot("approx_kl", "KL divergence of an update", "nats"),
}


class _Run(NamedTuple):
    env_id: str
    words: list[str]  # for the table
    versions: str
    rows: list[run_folder.Row]


def training_sections(experiments: Sequence[Experiment]) -> list[Section]:
    """One for each sweep, and then one for each game. A sweep's curves come best first."""
    rankings, experiments = sweep_sections(experiments)
    by_game: dict[str, dict[str, list[_Run]]] = defaultdict(dict)
    for label, folders in experiments:
        runs = [_read(folder) for folder in folders]
        by_game[runs[0].env_id][label] = runs
    return rankings + [_section(env_id, runs) for env_id, runs in by_game.items()]


def _read(folder: Path) -> _Run:
    summary = run_folder.read_summary(folder)
    finished = "yes" if summary.finished else "no"
    words = [str(summary.seed), f"{summary.steps:,}", f"{summary.seconds / 60:.1f}", finished]
    versions = ", ".join(f"{name} {version}" for name, version in summary.versions.items())
    rows = [
        {name: value for name, value in row.items() if np.isfinite(value)} for row in run_folder.read_metrics(folder)
    ]
    return _Run(printable(summary.env_id), words, versions, rows)


def _section(env_id: str, experiments: dict[str, list[_Run]]) -> Section:
    everything = [(label, run) for label, runs in experiments.items() for run in runs]
    table = [["", "run", "seed", "steps", "minutes", "finished"]]
    table += [[str(number), label, *run.words] for number, (label, run) in enumerate(everything, 1)]
    columns = dict.fromkeys(name for _, run in everything for row in run.rows for name in row)
    exhibits = [_exhibit(name, title, plots, experiments) for (name, title), plots in _figures(columns).items()]
    summary = "Each run's settings are in its config.toml." if exhibits else "No run has recorded a score yet."
    notes = [f"Trained with {versions}." for versions in dict.fromkeys(run.versions for _, run in everything)]
    return Section(f"Training: {env_id}", summary, table, exhibits, notes)


def _figures(columns: Iterable[str]) -> dict[tuple[str, str], list[_Plot]]:
    """By the name and the title of a figure, its panels: first results, then the algorithm's figures, then habits."""
    results: dict[tuple[str, str], list[_Plot]] = defaultdict(list)
    learning = []
    habits: dict[tuple[str, str], list[_Plot]] = defaultdict(list)
    for column in columns:
        kind, _, rest = column.partition("/")
        if f"{kind}/" in _OPPONENTS:
            title = "co-op" if rest == "co-op" else f"against {rest}"
            unit = "wins" if kind == "win_rate" else "mean score"
            results[_OPPONENTS[f"{kind}/"]].append(_Plot(column, title, unit))
        elif column == "mean_score":
            results["training-score", "Score in training games"].append(_Plot(column, "training games", "mean score"))
        elif kind == "habit":
            chart, _, bar = rest.rpartition("/")
            name = "habit-" + re.sub("[^a-z0-9]+", "-", chart.lower())[:40]
            habits[name, f"Habits in evaluation: {printable(chart)}"].append(_Plot(column, bar, "mean"))
        elif column not in _NOT_FIGURES:
            learning.append(_RENAMED.get(column) or _Plot(column, column.replace("_", " "), ""))
    if learning:
        results["losses", "Losses and the algorithm's other figures"] = learning
    return results | habits


def _exhibit(name: str, title: str, plots: list[_Plot], experiments: dict[str, list[_Run]]) -> Exhibit:
    panels = []
    sheet = []
    for plot in plots:
        curves = []
        for label, runs in experiments.items():
            steps, estimates, seeds = over_seeds([run.rows for run in runs], plot.column)
            if len(steps):
                legend = f"{label} ({len(runs)} seeds)" if len(runs) > 1 else label
                curves.append(Curve(legend, steps, plot.sign * estimates))
            for step, (mean, lowest, highest) in zip(steps, estimates.tolist(), strict=True):
                row = {"run": label, "metric": printable(plot.column), "steps": int(step), "seeds": seeds}
                sheet.append(row | {"mean": mean, "lowest": lowest, "highest": highest})
        panels.append(Panel(printable(plot.title), plot.unit, curves, is_rate=plot.unit == "wins"))
    return Exhibit(name, title, _BAND, figures.curves(panels[:_MOST_PANELS]), sheet)


def over_seeds(runs: Sequence[list[run_folder.Row]], column: str) -> tuple[np.ndarray, np.ndarray, int]:
    """Steps; at each the mean, lowest and highest; and how many seeds these are of.

    Seeds log at different steps, so they are interpolated, over the span that they all cover.
    """
    points = [[(row["steps"], row[column]) for row in rows if column in row] for rows in runs]
    series = [np.array(own).T for own in points if own]
    if not series:
        return np.empty(0), np.empty((0, 3)), 0
    logged = [steps for steps, _ in series]
    steps = np.unique(max(logged, key=len).clip(max(own[0] for own in logged), min(own[-1] for own in logged)))
    values = np.array([np.interp(steps, *own) for own in series])
    return steps, np.column_stack([values.mean(axis=0), values.min(axis=0), values.max(axis=0)]), len(series)
