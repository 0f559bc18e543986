"""Writing a run to its folder, and reading it back. The other files follow from `resume.safetensors`, written first."""

import contextlib
from pathlib import Path
from typing import Any, NamedTuple

from agents.networks.checkpoints import Snapshot, Tensors, read_tensors, save_checkpoint, write_tensors
from experiments.training import run_folder as files
from experiments.training.job import Job
from experiments.versions import versions
from tabletop.errors import InputError
from tabletop.storage.files import write_json


class Save(NamedTuple):
    path: str
    tensors: Tensors
    header: dict[str, Any]


def read_save(folder: Path, job: Job) -> Save | None:
    """None for a run that has not begun."""
    path = folder / files.RESUME
    if not path.exists():
        if any((folder / files.CHECKPOINTS).glob("[!.]*")):
            raise InputError(f"{folder}: has checkpoints but no {files.RESUME}: start a new run from it with --init")
        return None
    tensors, header = read_tensors(path, files.RUN_FORMAT)
    if (header.get("env_id"), header.get("fingerprint")) != (job.game.env_id, job.game.fingerprint):
        raise InputError(f"{path}: the game, its components or its deck have changed since this run began")
    return Save(str(path), tensors, header)


def tidy(folder: Path, steps: int) -> None:
    """Drop the snapshots that were taken after the last save, which was at `steps`."""
    (folder / files.CHECKPOINTS).mkdir(exist_ok=True)
    for taken, path in files.snapshots(folder).items():
        if taken > steps:
            path.unlink()


def write_save(
    folder: Path,
    job: Job,
    tensors: Tensors,
    state: dict[str, Any],
    checkpoints: dict[str, tuple[Snapshot, int]],
    *,
    is_finished: bool,
) -> None:
    """`state` has `steps`, `seconds`, `best`, `learner` and `rows`. `checkpoints` are by name, each with its steps."""
    game = job.game
    about = {
        "format_version": files.RUN_FORMAT,
        "env_id": game.env_id,
        "seed": job.seed,
        "fingerprint": game.fingerprint,
    }
    write_tensors(folder / files.RESUME, tensors, about | state)
    for name, (snapshot, steps) in checkpoints.items():
        path = files.checkpoint(folder, name)
        with contextlib.nullcontext() if is_finished else files.only_a_view(path):  # at the end it is the result
            save_checkpoint(path, snapshot, game, steps, job.config.table_sizes)
    with files.only_a_view(folder / files.METRICS):
        files.write_metrics(folder, state["rows"])
    with files.only_a_view(folder / files.SUMMARY):
        figures = {key: state[key] for key in ("steps", "seconds", "best")}
        write_json(folder / files.SUMMARY, about | figures | {"finished": is_finished, "versions": versions()})
