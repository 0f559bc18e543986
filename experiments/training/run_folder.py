"""The files of a run. `resume.safetensors` is written first and holds everything: the others follow from it."""

import csv
import io
import re
from pathlib import Path

from agents.checkpoints import SUFFIX
from tabletop.errors import InputError
from tabletop.storage.files import MEGABYTE, read_text, write_atomically
from tabletop.storage.schema import check_version

RUN_FORMAT = 1
CONFIG, SUMMARY, METRICS, RESUME, CHECKPOINTS = (
    "config.toml",
    "run.json",
    "metrics.csv",
    f"resume{SUFFIX}",
    "checkpoints",
)
Row = dict[str, float]


def checkpoint(folder: Path, name: str) -> Path:
    return folder / CHECKPOINTS / f"{name}{SUFFIX}"


def snapshots(folder: Path) -> dict[int, Path]:
    """The checkpoints taken evenly through a run, by step, oldest first."""
    paths = (folder / CHECKPOINTS).glob(f"step-*{SUFFIX}")
    return dict(sorted((int(match[1]), path) for path in paths if (match := re.fullmatch(r"step-(\d+)", path.stem))))


def write_metrics(folder: Path, rows: list[Row]) -> None:
    text = io.StringIO()
    columns = dict.fromkeys(["format_version", "steps", "seconds", *(name for row in rows for name in row)])
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows({"format_version": RUN_FORMAT} | row for row in rows)
    write_atomically(folder / METRICS, text.getvalue())


def read_metrics(folder: Path) -> list[Row]:
    """A row has the columns `win_rate/OPPONENT` and `score/OPPONENT` only where an evaluation was made."""
    path, rows = folder / METRICS, []
    reader = csv.DictReader(io.StringIO(read_text(path, 64 * MEGABYTE)))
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
