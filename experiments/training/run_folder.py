"""The files of a run."""

import contextlib
import csv
import errno
import functools
import io
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct, field

from agents.networks.tensors import SUFFIX
from experiments.training.config import Config, read_config
from tabletop.errors import InputError, printable
from tabletop.storage import folders
from tabletop.storage.files import MEGABYTE, read_json, read_text, write_atomically
from tabletop.storage.schema import check_version, load

RUN_FORMAT = 1
CONFIG = "config.toml"
SUMMARY = "run.json"
METRICS = "metrics.csv"
RESUME = f"resume{SUFFIX}"
CHECKPOINTS = "checkpoints"
_MAX_METRICS_BYTES = 1024 * MEGABYTE  # more than a save can hold of them
Row = dict[str, float]


class Summary(Struct):
    """What is read back of `run.json`."""

    env_id: str
    seed: Annotated[int, Meta(ge=0)]
    steps: Annotated[int, Meta(ge=0)]
    seconds: Annotated[float, Meta(ge=0, le=1e12)]
    fingerprint: str = ""
    finished: bool = False
    versions: dict[str, Any] = field(default_factory=dict)


def stored_config(folder: Path | None, resume: bool) -> Config | None:
    """That of the run or the sweep that a folder holds, if any."""
    if folder is None or folders.is_empty(folder):
        return None
    if not (folder / CONFIG).exists():
        raise InputError(f"{folder}: not empty, and not a run folder: choose another --out")
    if not resume:
        raise InputError(f"{folder}: already holds a run: add --resume to carry on with it, or choose another --out")
    return replace(read_config(folder / CONFIG), is_anchored=True)


def read_summary(folder: Path) -> Summary:
    return load(read_json(folder / SUMMARY), Summary, folder / SUMMARY, RUN_FORMAT)


def runs_in(folder: Path) -> list[Path]:
    """A config's runs: those of its seeds, or else the folder itself."""
    return sorted(path for path in folder.glob("seed-[0-9]*") if path.is_dir()) or [folder]


def fingerprint_of(runs: Sequence[Path]) -> str:
    """That of their game's files, or nothing if no summary tells."""
    for run in runs:
        with contextlib.suppress(InputError):
            return read_summary(run).fingerprint
    return ""


@contextlib.contextmanager
def only_a_view(path: Path) -> Iterator[None]:
    """Writing a file that the next save writes again may fail: on Windows, whenever another program has it open."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT) or not path.exists():
            raise
        _say_once(f"{path} cannot be updated ({error.strerror}): close it, and the next save or --resume will")


@functools.cache
def _say_once(message: str) -> None:
    print(f"tabletop: warning: {printable(message)}", file=sys.stderr)


def checkpoint(folder: Path, name: str) -> Path:
    return folder / CHECKPOINTS / f"{name}{SUFFIX}"


def snapshots(folder: Path) -> dict[int, Path]:
    """The checkpoints taken evenly through a run, by step, oldest first."""
    found = {}
    for path in (folder / CHECKPOINTS).glob(f"step-*{SUFFIX}"):
        match = re.fullmatch(r"step-(\d+)", path.stem)
        if match:
            found[int(match[1])] = path
    return dict(sorted(found.items()))


def write_metrics(folder: Path, rows: list[Row]) -> None:
    text = io.StringIO()
    columns = dict.fromkeys(["format_version", "steps", "seconds", *(name for row in rows for name in row)])
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows({"format_version": RUN_FORMAT} | row for row in rows)
    write_atomically(folder / METRICS, text.getvalue())


def read_metrics(folder: Path) -> list[Row]:
    """A row has the columns `win_rate/OPPONENT` and `score/OPPONENT` only where an evaluation was made."""
    path = folder / METRICS
    rows = []
    reader = csv.DictReader(io.StringIO(read_text(path, _MAX_METRICS_BYTES)))
    try:
        for cells in reader:
            row = {name: float(cell) for name, cell in cells.items() if cell != ""}
            check_version(path, {"format_version": int(row.pop("format_version", 1))}, RUN_FORMAT)
            rows.append({"steps": row["steps"], "seconds": row["seconds"]} | row)
    except InputError:
        raise
    except (ValueError, TypeError, KeyError, OverflowError, csv.Error) as error:
        raise InputError(f"{path}: line {reader.line_num} is damaged: {error}") from error
    return rows
