"""The rows of a deck file, in whichever dialect of CSV a spreadsheet or a person saved it."""

import csv
import difflib
import io
import itertools
import operator
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tabletop.kit import InputError, PathLike, brief
from wavelength_env.clues.rules import MAX_LENGTH

REQUIRED = ("left", "right", "clue", "position")
COLUMNS = (*REQUIRED, "spread", "format_version")
MAX_LINE = 20_000  # characters
MAX_HEADER_LINE = 100

_DELIMITERS = ",;\t|"
_UNIT = re.compile(r"[(\[][^()\[\]]*[)\]]|%")
_SPELLING_CUTOFF = 0.75  # "sprd" is taken for "spread", and "speed" is not


class Row(NamedTuple):
    line: int
    cells: Sequence[str]  # in the order of COLUMNS; an absent one is blank


class _Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]


def line_error(path: PathLike, line: int, cause: str) -> InputError:
    return InputError(f"{path}: line {line}: {cause}")


def read_rows(path: PathLike, text: str) -> Iterator[Row]:
    """The rows under the header that are not empty. `path` only names the file in messages."""
    header = _find_header(path, text)
    _check_names(path, header)
    # Rows are padded with blanks, so a short row still has every cell, and an absent column reads the last blank.
    places = [header.names.index(name) if name in header.names else -1 for name in COLUMNS]
    pick, padding = operator.itemgetter(*places), [""] * (max(places) + 1)
    first = None
    for row in _records(path, text, header):
        first = first or row
        if max(len(row.cells), len(first.cells)) > len(header.names):
            _check_width(path, header, row, first)
        _check_cells(path, header, row)
        yield Row(row.line, pick([*row.cells, *padding]))


def _lines(path: PathLike, text: str) -> Iterator[str]:
    for number, line in enumerate(io.StringIO(text), 1):
        if len(line) > MAX_LINE:
            raise line_error(path, number, f"longer than the limit of {MAX_LINE:,} characters")
        yield line


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _column_name(cell: str) -> str:
    """The name in a header cell, without its case, punctuation or unit: "Position (%)" is "position"."""
    return "_".join(re.findall(r"[^\W_]+", _UNIT.sub("", cell).casefold()))


def _known_names(header: _Header) -> int:
    return len(set(REQUIRED).intersection(header.names))


def _find_header(path: PathLike, text: str) -> _Header:
    """The first line that names the most columns. It also settles the delimiter, so `sep=;` is just a title."""
    lines = list(itertools.islice(_lines(path, text), MAX_HEADER_LINE))
    best = _Header(0, ",", [])
    for (number, line), delimiter in itertools.product(enumerate(lines, 1), _DELIMITERS):
        candidate = _Header(number, delimiter, [_column_name(cell) for cell in _split(line, delimiter)])
        best = max(best, candidate, key=_known_names)
        if _known_names(best) == len(REQUIRED):
            _check_title(path, lines[: number - 1], best)
            break
    if _known_names(best) < 2:
        cause = f"no header in the first {MAX_HEADER_LINE} lines" if text.strip() else "the deck is empty"
        raise InputError(f"{path}: {cause}: start it with the line left,right,clue,position,spread")
    return best


def _check_title(path: PathLike, lines: list[str], header: _Header) -> None:
    """Sorting a whole sheet moves its header down, and the clues above it must not be dropped as a title."""
    for number, line in enumerate(lines, 1):
        cells = dict(zip(header.names, map(str.strip, _split(line, header.delimiter)), strict=False))
        if all(cells.get(name) for name in REQUIRED) and re.fullmatch(r"[\d.,% ]+", cells["position"]):
            raise line_error(path, number, f"a clue stands above the header on line {header.line}")


def _check_names(path: PathLike, header: _Header) -> None:
    extras = [name for name in header.names if name and name not in COLUMNS and len(name) <= MAX_LENGTH]
    for name in COLUMNS:
        if header.names.count(name) > 1:
            raise line_error(path, header.line, f"the column {name!r} appears more than once")
        if name in header.names:
            continue
        if close := difflib.get_close_matches(name, extras, n=1, cutoff=0.6 if name in REQUIRED else _SPELLING_CUTOFF):
            raise line_error(path, header.line, f"unknown column {brief(close[0])}: did you mean {name!r}?")
        if name in REQUIRED:
            raise line_error(path, header.line, f"the column {name!r} is missing: a deck needs {', '.join(REQUIRED)}")


def _records(path: PathLike, text: str, header: _Header) -> Iterator[Row]:
    # A strict reader refuses an unclosed quote, but would also refuse a space after a closing one.
    text = re.sub(rf'(?<!")" +(?=[{re.escape(header.delimiter)}\n]|\Z)', '"', text)
    lines = itertools.islice(_lines(path, text), header.line, None)
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    line = header.line + 1
    try:
        for cells in reader:
            if "".join(cells).strip():
                yield Row(line, cells)
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        cause = 'a quote is not closed at the end of its cell: quote the whole cell, and write "" for a quote in it'
        raise line_error(path, line, cause) from error


def _check_width(path: PathLike, header: _Header, row: Row, first: Row) -> None:
    """Blank cells past the header's are harmless only if every row has them: `61,5,` may be 61.5 and no spread."""
    width = len(header.names)
    uneven = len(row.cells) != len(first.cells)
    for suspect in (row, first):
        if len(suspect.cells) > width and (uneven or "".join(suspect.cells[width:]).strip()):
            cause = f"{len(suspect.cells)} cells under a header of {width}"
            raise line_error(path, suspect.line, f"{cause}: put quotes round a cell that holds {header.delimiter!r}")


def _check_cells(path: PathLike, header: _Header, row: Row) -> None:
    for cell in row.cells:
        # Two stray quotes on different lines are valid CSV, which hides the rows between them in one cell.
        if "\n" in cell and cell.count(header.delimiter) >= len(header.names) - 1:
            raise line_error(path, row.line, "a quote is not closed on this line, and its cell takes in the next row")
        if len(cell) > MAX_LENGTH:
            raise line_error(path, row.line, f"a cell is longer than the limit of {MAX_LENGTH} characters")
