"""Sheets of figures, written as CSV that pandas and spreadsheets read alike."""

import csv
import io
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from tabletop.storage.files import write_atomically

SHEET_FORMAT = 1
Sheet = Sequence[Mapping[str, Any]]  # rows, with the same keys


def as_text(words: str) -> str:
    """A user's words, in a form that no spreadsheet takes for a formula."""
    return f"'{words}" if words.lstrip().startswith(("=", "+", "-", "@", "'")) else words


def csv_lines(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def write_sheet(path: Path, sheet: Sheet) -> None:
    rows: list[list[Any]] = [[*sheet[0], "format_version"], *([*row.values(), SHEET_FORMAT] for row in sheet)]
    write_atomically(path, csv_lines(map(_cell, row) for row in rows))


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.8g}"
    return as_text(value) if isinstance(value, str) else value
