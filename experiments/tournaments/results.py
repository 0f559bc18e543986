"""Finished games, as arrays and as lines of CSV."""

import csv
import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from experiments.tournaments.plan import Kind, Plan
from tabletop.errors import InputError, brief
from tabletop.storage.files import MEGABYTE, read_text
from tabletop.storage.schema import check_version
from tabletop.storage.sheets import as_text, csv_lines

GAMES_FORMAT = 1


class Results(NamedTuple):
    """By game; the last three are then by team."""

    numbers: np.ndarray
    deals: np.ndarray
    seeds: np.ndarray
    truncated: np.ndarray
    line_ups: np.ndarray
    scores: np.ndarray
    win_shares: np.ndarray
    counts: np.ndarray  # of the game's habits

    def only(self, rows: np.ndarray | slice) -> "Results":
        return Results(*(column[rows] for column in self))


def joined(parts: Sequence[Results]) -> Results:
    return Results(*map(np.concatenate, zip(*parts, strict=True)))


def grouped(keys: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Each key, and the rows that have it."""
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, starts)[1:], strict=True)


def columns(plan: Plan, kind: Kind) -> list[str]:
    teams = range(plan.num_teams)
    places = [f"player_{place}" for place in range(plan.places(kind))]
    if kind == Kind.CROSS_PLAY and plan.roles:
        places = list(plan.roles)
    figures = [f"{name}_{team}" for name in ("score", "win_share", *plan.counts) for team in teams]
    return ["game", "deal", "seed", "truncated", *places, *figures, "format_version"]


def to_lines(results: Results, plan: Plan) -> list[str]:
    labels = np.array([as_text(label) for label in plan.labels], object)
    counts = results.counts.transpose(0, 2, 1).reshape(len(results.numbers), plan.num_teams * len(plan.counts))
    parts = np.column_stack(results[:4]), labels[results.line_ups], results.scores, results.win_shares, counts
    text = csv_lines([*row, GAMES_FORMAT] for row in np.hstack(parts, dtype=object).tolist())
    return list(io.StringIO(text))


def no_results(plan: Plan, kind: Kind) -> Results:
    return _from_cells(np.empty((0, len(columns(plan, kind)))), plan, kind)


def read_results(path: Path, plan: Plan, kind: Kind) -> Results:
    """The games in a file, in the order of their numbers. A missing file has none."""
    if not path.exists():
        return no_results(plan, kind)
    names = columns(plan, kind)
    rows = _read_rows(path, names, slice(4, 4 + plan.places(kind)), plan.labels)
    cells = np.array(rows).reshape(-1, len(names))
    cells = cells[np.argsort(cells[:, 0])]
    if not (np.abs(cells) < 2**53).all() or (np.diff(cells[:, 0]) == 0).any():
        raise InputError(f"{path}: damaged: a game is there twice, or a number is out of range")
    for version in np.unique(cells[:, -1]):
        check_version(path, {"format_version": int(version)}, GAMES_FORMAT)
    return _from_cells(cells, plan, kind)


def _from_cells(cells: np.ndarray, plan: Plan, kind: Kind) -> Results:
    teams = plan.num_teams
    widths = [4, plan.places(kind), teams, teams]
    heads, line_ups, scores, shares, counts = np.split(cells[:, :-1], np.cumsum(widths), axis=1)
    numbers, deals, seeds, truncated = heads.T.astype(np.int64)
    return Results(
        numbers=numbers,
        deals=deals,
        seeds=seeds,
        truncated=truncated != 0,
        line_ups=line_ups.astype(np.int64),
        scores=scores.astype(np.int64),
        win_shares=shares,
        counts=counts.astype(np.int64).reshape(len(cells), len(plan.counts), teams).transpose(0, 2, 1),
    )


def _read_rows(path: Path, names: list[str], places: slice, labels: list[str]) -> list[np.ndarray]:
    indices = {as_text(label): str(index) for index, label in enumerate(labels)}
    reader = csv.reader(io.StringIO(read_text(path, 4096 * MEGABYTE)))
    rows = []
    try:
        if next(reader, None) != names:
            raise ValueError("these are not the columns of this tournament")
        for cells in filter(None, reader):
            if len(cells) != len(names):
                raise ValueError(f"it has {len(cells)} cells, not {len(names)}")
            cells[places] = [indices[cell] for cell in cells[places]]
            rows.append(np.array(cells, float))
    except KeyError as error:
        raise InputError(f"{path}: line {reader.line_num}: there is no player {brief(error.args[0])}") from error
    except (ValueError, csv.Error) as error:
        raise InputError(f"{path}: line {reader.line_num} is damaged: {error}") from error
    return rows
