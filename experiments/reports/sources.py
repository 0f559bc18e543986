"""Finding the runs and tournaments in the folders that a user names."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from experiments.reports.labels import Labels
from experiments.tournaments.folder import PLAN
from experiments.training import run_folder
from tabletop.errors import InputError, brief, printable
from tabletop.storage.files import PathLike

_DEPTH = 2  # of the folders searched within one that is neither


class Experiment(NamedTuple):
    label: str
    runs: list[Path]  # one for each seed


class Sources(NamedTuple):
    experiments: list[Experiment]
    tournaments: dict[str, Path]  # by label


def find_sources(folders: Sequence[PathLike], labels: Labels) -> Sources:
    found: dict[Path, Path] = {}
    for given in folders:
        if not isinstance(given, str | os.PathLike) or not Path(given).expanduser().is_dir():
            raise InputError(f"there is no folder {brief(str(given))}")
        if not (inside := list(_search(Path(given).expanduser(), _DEPTH))):
            raise InputError(f"{given}: holds no run and no tournament (a tournament keeps one only with --out)")
        found |= {folder.resolve(): folder for folder in inside}
    if not found:
        raise InputError("a report needs at least one folder")
    sources, base = Sources([], {}), os.path.commonpath([folder.parent for folder in found])
    names = labels.of_folders({printable(str(folder.relative_to(base))): folder for folder in found})
    for label, folder in zip(names, found, strict=True):
        if (folder / PLAN).exists():
            sources.tournaments[label] = found[folder]
        else:
            sources.experiments.append(Experiment(label, _runs(found[folder])))
    return sources


def _search(folder: Path, depth: int) -> Iterator[Path]:
    is_source = (folder / PLAN).exists() or _runs(folder)
    if is_source:
        yield folder
    for child in sorted(folder.iterdir()) if depth else ():
        if child.is_dir() and not (is_source and child.match("seed-*")):
            yield from _search(child, depth - 1)


def _runs(folder: Path) -> list[Path]:
    return [run for run in (folder, *sorted(folder.glob("seed-*"))) if (run / run_folder.METRICS).exists()]
