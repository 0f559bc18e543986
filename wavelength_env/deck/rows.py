"""The rows of a deck file, by the names of their columns."""

import csv
import difflib
import io
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from tabletop.kit import InputError, PathLike, brief

REQUIRED = ("left", "right", "clue", "position")
COLUMNS = (*REQUIRED, "spread", "format_version")
MAX_LINE = 20_000  # characters
MAX_HEADER_LINE = 100

_UNIT = re.compile(r"[(\[][^()\[\]]*[)\]]|%")
_SPELLING_CUTOFF = 0.75  # "sprd" is taken for "spread", and "speed" is not


class _Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]


def line_error(path: PathLike, line: int, cause: str) -> InputError:
    return InputError(f"{path}: line {line}: {cause}")


def read_rows(path: PathLike, text: str) -> Iterator[tuple[int, dict[str, str]]]:
    """The line and the cells of each row under the header that is not empty. `path` names the file in messages."""
    if long := re.search(rf"(?m)^.{{{MAX_LINE + 1}}}", text):
        raise line_error(path, text.count("\n", 0, long.start()) + 1, f"longer than {MAX_LINE:,} characters")
    header = _find_header(path, text.split("\n", MAX_HEADER_LINE)[:MAX_HEADER_LINE])
    _check_names(path, header)
    width, first = len(header.names), None
    for line, cells in _records(path, text, header):
        first = first or (line, cells)
        # Blank cells past the header's are harmless only if every row has them: `61,5,` may be 61.5 and no spread.
        for number, row in ((line, cells), first):
            if len(row) > width and (len(cells) != len(first[1]) or "".join(row[width:]).strip()):
                advice = f"put quotes round a cell that holds {header.delimiter!r}"
                raise line_error(path, number, f"{len(row)} cells under a header of {width}: {advice}")
        yield line, dict.fromkeys(COLUMNS, "") | dict(zip(header.names, cells, strict=False))


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _column_name(cell: str) -> str:
    """The name in a header cell, without its case, punctuation or unit: "Position (%)" is "position"."""
    return "_".join(re.findall(r"[^\W_]+", _UNIT.sub("", cell).casefold()))


def _known_names(header: _Header) -> int:
    return len(set(REQUIRED).intersection(header.names))


def _find_header(path: PathLike, lines: list[str]) -> _Header:
    """The first line that names the most columns. It also settles the delimiter, so `sep=;` is just a title."""
    candidates = (
        _Header(number, delimiter, [_column_name(cell) for cell in _split(line, delimiter)])
        for (number, line), delimiter in itertools.product(enumerate(lines, 1), ",;\t|")
    )
    header = max(candidates, key=_known_names)
    if _known_names(header) < 2:
        cause = f"no header in the first {MAX_HEADER_LINE} lines" if "".join(lines).strip() else "the deck is empty"
        raise InputError(f"{path}: {cause}: start it with the line left,right,clue,position,spread")
    # Sorting a whole sheet moves its header down, and the clues above it must not be dropped as a title.
    for number, line in enumerate(lines[: header.line - 1], 1):
        cells = dict(zip(header.names, map(str.strip, _split(line, header.delimiter)), strict=False))
        if all(cells.get(name) for name in REQUIRED) and re.fullmatch(r"[\d.,% ]+", cells["position"]):
            raise line_error(path, number, f"a clue stands above the header on line {header.line}")
    return header


def _check_names(path: PathLike, header: _Header) -> None:
    extras = [name for name in header.names if name not in COLUMNS]
    for name in COLUMNS:
        if header.names.count(name) > 1:
            raise line_error(path, header.line, f"the column {name!r} appears more than once")
        if name in header.names:
            continue
        if close := difflib.get_close_matches(name, extras, n=1, cutoff=0.6 if name in REQUIRED else _SPELLING_CUTOFF):
            raise line_error(path, header.line, f"unknown column {brief(close[0])}: did you mean {name!r}?")
        if name in REQUIRED:
            raise line_error(path, header.line, f"the column {name!r} is missing: a deck needs {', '.join(REQUIRED)}")


def _records(path: PathLike, text: str, header: _Header) -> Iterator[tuple[int, list[str]]]:
    # A strict reader refuses an unclosed quote, but would also refuse a space after a closing one.
    text = re.sub(rf'(?<!")" +(?=[{re.escape(header.delimiter)}\n]|\Z)', '"', text)
    lines = itertools.islice(io.StringIO(text), header.line, None)
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    line = header.line + 1
    try:
        for cells in reader:
            # Two stray quotes on different lines are valid CSV, which hides the rows between them in one cell.
            if any("\n" in cell and cell.count(header.delimiter) >= len(header.names) - 1 for cell in cells):
                raise csv.Error
            if "".join(cells).strip():
                yield line, cells
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        cause = 'a quote is not closed at the end of its cell: quote the whole cell, and write "" for a quote in it'
        raise line_error(path, line, cause) from error
