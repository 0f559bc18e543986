"""Writing a run to its folder, and reading it back. The other files follow from `resume.safetensors`, written first."""

import contextlib
from pathlib import Path
from typing import Any, NamedTuple

from agents.networks.checkpoints import Snapshot, save_checkpoint
from agents.networks.tensors import Tensors, read_tensors, write_tensors
from experiments.training import run_folder
from experiments.training.job import Job
from experiments.training.migrations import state_of_version_1
from experiments.training.run_folder import Row
from experiments.training.states import packed, unpacked
from experiments.versions import versions
from tabletop.errors import InputError
from tabletop.storage.files import write_json

RESUME_FORMAT = 2


class Save(NamedTuple):
    """All that a run needs to carry on.

    Attributes:
        learner: What its `state_dict` gave.
        best: The tensors of the best snapshot, unless that is the start or the latest.
        best_row: The best evaluation.
        rows: Of the log.
    """

    steps: int
    seconds: float
    learner: dict[str, Any]
    best: Tensors
    best_row: Row
    rows: list[Row]


class Checkpoint(NamedTuple):
    snapshot: Snapshot
    steps: int
    sample: bool | None


def read_save(folder: Path, job: Job) -> Save | None:
    """None for a run that has not begun. The file has no limit on its size, since a run may have written any."""
    path = folder / run_folder.RESUME
    if not path.exists():
        if any((folder / run_folder.CHECKPOINTS).glob("[!.]*")):
            raise InputError(f"{folder}: has checkpoints but no {path.name}: start a new run from it with --init")
        return None
    tensors, header = read_tensors(path, RESUME_FORMAT)
    if (header.get("env_id"), header.get("fingerprint")) != (job.game.env_id, job.game.fingerprint):
        raise InputError(f"{path}: the game, its components or its deck have changed since this run began")
    try:
        if header.get("format_version", 1) == 1:
            state = state_of_version_1(tensors, header)
        else:
            state = unpacked(header["state"], tensors)
        rows = [dict(row) for row in header["rows"]]
        return Save(
            int(header["steps"]), float(header["seconds"]), state["learner"], state["best"], dict(header["best"]), rows
        )
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{path}: damaged: {type(error).__name__}: {error}") from error


def tidy(folder: Path, steps: int) -> None:
    """Drop the snapshots that were taken after the last save, which was at `steps`."""
    (folder / run_folder.CHECKPOINTS).mkdir(exist_ok=True)
    for taken, path in run_folder.snapshots(folder).items():
        if taken > steps:
            path.unlink()


def write_checkpoint(folder: Path, name: str, job: Job, checkpoint: Checkpoint) -> None:
    snapshot, steps, sample = checkpoint
    path = run_folder.checkpoint(folder, name)
    save_checkpoint(path, snapshot, job.game, steps, job.spec.table_sizes, sample=sample)


def write_save(folder: Path, job: Job, save: Save, checkpoints: dict[str, Checkpoint], *, is_finished: bool) -> None:
    about = {
        "env_id": job.game.env_id,
        "seed": job.seed,
        "fingerprint": job.game.fingerprint,
        "steps": save.steps,
        "seconds": save.seconds,
        "best": save.best_row,
    }
    structure, tensors = packed({"best": save.best, "learner": save.learner})
    header = {"format_version": RESUME_FORMAT, **about, "state": structure, "rows": save.rows}
    write_tensors(folder / run_folder.RESUME, tensors, header)

    for name, checkpoint in checkpoints.items():
        view = run_folder.only_a_view(run_folder.checkpoint(folder, name))
        with contextlib.nullcontext() if is_finished else view:  # at the end it is the result
            write_checkpoint(folder, name, job, checkpoint)
    with run_folder.only_a_view(folder / run_folder.METRICS):
        run_folder.write_metrics(folder, save.rows)
    summary = {"format_version": run_folder.RUN_FORMAT, **about, "finished": is_finished, "versions": versions()}
    with run_folder.only_a_view(folder / run_folder.SUMMARY):
        write_json(folder / run_folder.SUMMARY, summary)
