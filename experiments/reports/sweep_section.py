"""The part of a report on a sweep: its combinations in order, each with an interval over its seeds."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from experiments.reports import figures
from experiments.reports.page import Exhibit, Section
from experiments.reports.sources import Experiment
from experiments.tournaments import intervals
from experiments.tournaments.intervals import Estimate
from experiments.training import run_folder
from experiments.training.config import flattened
from tabletop.errors import InputError, printable
from tabletop.storage.files import read_toml

_METHOD = (
    "A run counts its last evaluation, as a mean over the opponents, since its best would flatter it. "
    "An interval is Student's, at 95%, over the seeds: where two overlap widely, their order is luck."
)


class _Combination(NamedTuple):
    experiment: Experiment
    settings: dict[str, Any]
    evaluations: list[run_folder.Row]  # the last of each seed
    finished: int  # seeds

    def mean(self, kind: str) -> Estimate:
        values = [np.mean([row[name] for name in row if name.startswith(kind)]) for row in self.evaluations]
        return intervals.mean_over_runs(np.array(values))

    @property
    def wins(self) -> Estimate:
        return Estimate(*np.clip(self.mean("win_rate/"), 0, 1).tolist())


def sweep_sections(experiments: Sequence[Experiment]) -> tuple[list[Section], list[Experiment]]:
    """A section for each sweep; and all the experiments again, with each sweep's in their order."""
    sweeps: dict[Path, list[_Combination]] = defaultdict(list)
    sections = []
    ordered = []
    for experiment in experiments:
        home = experiment.runs[0].resolve().parent  # a combination's, if this is a sweep
        if "sweep" in _config(home.parent) and _config(home):
            sweeps[home.parent].append(_read(experiment, home))
        else:
            ordered.append(experiment)
    for folder, combinations in sweeps.items():
        combinations.sort(key=lambda one: np.nan_to_num([-one.wins.value, -one.mean("score/").value], nan=1).tolist())
        ordered += [one.experiment for one in combinations]
        sections.append(_section(folder, combinations))
    return sections, ordered


def _config(folder: Path) -> dict[str, Any]:
    """Nothing, for a file of that name that is not ours: any folder above a run may have one."""
    try:
        return read_toml(folder / run_folder.CONFIG)
    except InputError:
        return {}


def _read(experiment: Experiment, home: Path) -> _Combination:
    evaluated = ([row for row in run_folder.read_metrics(run) if "merit" in row] for run in experiment.runs)
    finished = sum(run_folder.read_summary(run).finished for run in experiment.runs)
    return _Combination(experiment, flattened(_config(home)), [rows[-1] for rows in evaluated if rows], finished)


def _differing(combinations: list[_Combination]) -> list[str]:
    """Keys that one algorithm has and another lacks are left out: that the algorithm differs says it."""
    settings = [one.settings for one in combinations]
    keys = [key for key in dict.fromkeys(key for one in settings for key in one) if key != "seeds"]
    if len({str(one.get("algorithm")) for one in settings}) > 1:
        keys = [key for key in keys if all(key in one for one in settings)]
    return [key for key in keys if any(one.get(key) != settings[0].get(key) for one in settings)]


def _section(folder: Path, combinations: list[_Combination]) -> Section:
    keys = _differing(combinations)
    sheet = []
    rows = [["", *map(printable, keys), "seeds", "wins", "95% over seeds", "score", "95% over seeds"]]
    for rank, one in enumerate(combinations, 1):
        values = [_written(one.settings.get(key, "")) for key in keys]
        score = one.mean("score/")
        planned = len(seeds) if isinstance(seeds := one.settings.get("seeds"), list) else len(one.experiment.runs)
        count = str(planned) if one.finished == planned else f"{one.finished} of {planned} finished"
        rows.append([str(rank), *values, count, *_cells(one.wins, ".1%"), *_cells(score, ".2f")])
        sheet.append(
            {"rank": rank, "run": one.experiment.label, **dict(zip(keys, values, strict=True))}
            | {"seeds": len(one.evaluations), "finished": one.finished}
            | dict(zip(("win_rate", "win_rate_low", "win_rate_high"), one.wins, strict=True))
            | dict(zip(("score", "score_low", "score_high"), score, strict=True))
        )
    names = [one.experiment.label for one in combinations]
    wins = np.array([one.wins for one in combinations])
    picture = figures.dots(names, wins, "wins", {}, is_rate=True)
    exhibit = Exhibit("sweep", "The combinations, best first", "A bar is the 95% interval over seeds.", picture, sheet)
    return Section(f"Sweep: {printable(folder.name)}", _METHOD, rows, [exhibit], _cautions(combinations, keys))


def _cautions(combinations: list[_Combination], keys: list[str]) -> list[str]:
    evaluations = (row for one in combinations for row in one.evaluations)
    fields = {frozenset(name for name in row if name.startswith("win_rate/")) for row in evaluations}
    notes = []
    if any(len(one.evaluations) < 2 for one in combinations):
        notes.append("One seed gives no interval: list three or more in the config's seeds.")
    if len(fields) > 1 or any(key.startswith("options.") and key != "options.reward" for key in keys):
        notes.append("These runs met different opponents or options, so their figures are not of the same test.")
    return notes


def _written(value: Any) -> str:
    """A schedule that stays level is written as the one number that stands for it."""
    is_level = isinstance(value, list) and len(value) == 2 and isinstance(value[0], float) and value[0] == value[1]
    value = value[0] if is_level else value
    return printable(value if isinstance(value, str) else json.dumps(value, default=str, ensure_ascii=False))


def _cells(estimate: Estimate, form: str) -> list[str]:
    value, low, high = estimate
    return ["-" if np.isnan(value) else format(value, form), "-" if np.isnan(low) else f"{low:{form}} to {high:{form}}"]
