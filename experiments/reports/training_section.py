"""The part of a report on training: learning curves, with a band over seeds."""

from collections import defaultdict
from collections.abc import Sequence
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
_GROUPS = {  # by the start of a column's name
    "win_rate/": ("win-rate", "Win rate in evaluation"),
    "score/": ("score", "Score in evaluation"),
    "mean_score": ("training-score", "Score in training games"),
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
    return _Run(printable(summary.env_id), words, versions, run_folder.read_metrics(folder))


def _section(env_id: str, experiments: dict[str, list[_Run]]) -> Section:
    everything = [(label, run) for label, runs in experiments.items() for run in runs]
    table = [["", "run", "seed", "steps", "minutes", "finished"]]
    table += [[str(number), label, *run.words] for number, (label, run) in enumerate(everything, 1)]
    columns = dict.fromkeys(name for _, run in everything for row in run.rows for name in row)
    groups = {start: [name for name in columns if name.startswith(start)] for start in _GROUPS}
    exhibits = [_exhibit(start, names, experiments) for start, names in groups.items() if names]
    summary = "Each run's settings are in its config.toml." if exhibits else "No run has recorded a score yet."
    notes = [f"Trained with {versions}." for versions in dict.fromkeys(run.versions for _, run in everything)]
    return Section(f"Training: {env_id}", summary, table, exhibits, notes)


def _exhibit(start: str, columns: list[str], experiments: dict[str, list[_Run]]) -> Exhibit:
    panels, sheet = [], []
    for column in columns:
        opponent, curves = printable(column.removeprefix(start)), []
        for label, runs in experiments.items():
            steps, estimates, seeds = over_seeds([run.rows for run in runs], column)
            if len(steps):
                curves.append(Curve(label + (f" ({len(runs)} seeds)" if len(runs) > 1 else ""), steps, estimates))
            sheet += [
                {"run": label, "metric": printable(column), "steps": int(step), "seeds": seeds}
                | dict(zip(("mean", "lowest", "highest"), estimate, strict=True))
                for step, estimate in zip(steps, estimates.tolist(), strict=True)
            ]
        title = {"": "training games", "co-op": "co-op"}.get(opponent, f"against {opponent}")
        is_rate = start == "win_rate/"
        panels.append(Panel(title, "wins" if is_rate else "mean score", curves, is_rate))
    return Exhibit(*_GROUPS[start], _BAND, figures.curves(panels), sheet)


def over_seeds(runs: Sequence[list[run_folder.Row]], column: str) -> tuple[np.ndarray, np.ndarray, int]:
    """Steps; at each the mean, lowest and highest; and how many seeds these are of.

    Seeds log at different steps, so they are interpolated, over the span that they all cover.
    """
    series = [np.array(points).T for rows in runs if (points := [(r["steps"], r[column]) for r in rows if column in r])]
    if not series:
        return np.empty(0), np.empty((0, 3)), 0
    logged = [steps for steps, _ in series]
    steps = np.unique(max(logged, key=len).clip(max(own[0] for own in logged), min(own[-1] for own in logged)))
    values = np.array([np.interp(steps, *own) for own in series])
    return steps, np.column_stack([values.mean(axis=0), values.min(axis=0), values.max(axis=0)]), len(series)
