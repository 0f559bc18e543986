"""The rows of a deck file, and the words and numbers in their cells."""

import csv
import io
import itertools
import re
import unicodedata
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from tabletop.kit import InputError, PathLike, brief
from wavelength_env.clues.rules import MAX_LENGTH
from wavelength_env.deck.cards import Layout
from wavelength_env.deck.header import Header, find_header, line_error
from wavelength_env.rules.words import MAX_CLUES

FORMAT_VERSION = 1
MAX_LINE = 20_000  # characters

_NUMBER = re.compile(r"([+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d{1,3})?)\s*%?", re.IGNORECASE)
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")  # pasted with the text
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")


class Row(NamedTuple):
    line: int
    left: str
    right: str
    clue: str  # blank in a deck without clues
    position: int  # in tenths of a dial unit
    spread: int | None
    cells: list[str]


def read_header(path: PathLike, text: str) -> Header:
    if long := re.search(rf"(?m)^.{{{MAX_LINE + 1}}}", text):
        raise line_error(path, text.count("\n", 0, long.start()) + 1, f"longer than {MAX_LINE:,} characters")
    return find_header(path, text)


def read_rows(path: PathLike, text: str, header: Header) -> list[Row]:
    """A deck's rows that are not empty. `path` names the file in messages."""
    records = list(itertools.islice(_records(path, text, header), MAX_CLUES + 1))
    if not records:
        raise InputError(f"{path}: the deck is empty: there is nothing under the header")
    if len(records) > MAX_CLUES:
        raise line_error(path, records[-1][0], f"more than the limit of {MAX_CLUES:,} clues")
    of_clues = [index for index, name in enumerate(header.names) if name in ("clue", "position")]
    has_clues = any(cells[index].strip() for _, cells in records for index in of_clues)
    rows = []
    for line, cells in records:
        try:
            rows.append(_row(line, header, cells, has_clues))
        except InputError as error:
            raise line_error(path, line, str(error)) from None
    return rows


def tenths(cell: str) -> int | None:
    """A number from 0 to 100, in tenths. Anything else is None."""
    match = _NUMBER.fullmatch(cell.strip())
    if match and 0 <= (value := Decimal(match[1].replace(",", "."))) <= 100:
        return int((10 * value).to_integral_value(ROUND_HALF_UP))
    return None


def _records(path: PathLike, text: str, header: Header) -> Iterator[tuple[int, list[str]]]:
    """The line of each row, and a cell for each column."""
    width = len(header.names)
    first = None
    for line, cells in _split(path, text, header):
        if header.layout:
            cells = _ends(path, line, cells, header.layout)
        first = first or (line, cells)
        # Blank cells past the header's are harmless only if every row has them: `61,5,` may be 61.5 and no spread.
        is_uneven = len(cells) != len(first[1]) and "position" in header.names
        for number, row in ((line, cells), first):
            if len(row) > width and (is_uneven or "".join(row[width:]).strip()):
                advice = f"put quotes round a cell that holds {header.delimiter!r}"
                raise line_error(path, number, f"{len(row)} cells under a header of {width}: {advice}")
        yield line, (cells + [""] * width)[:width]


def _ends(path: PathLike, line: int, cells: list[str], layout: Layout) -> list[str]:
    ends = layout.ends(cells)
    if len(ends) == 2:
        return ends
    shown = brief(layout.delimiter.join(cells))
    advice = "write it as the other lines are, or use two columns, with quotes round any end that holds a comma"
    raise line_error(path, line, f"{shown} is not two ends: {advice}")


def _split(path: PathLike, text: str, header: Header) -> Iterator[tuple[int, list[str]]]:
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


def _row(line: int, header: Header, cells: list[str], has_clues: bool) -> Row:
    named = dict(zip(header.names, cells, strict=True))
    version = named.get("format_version", "").strip()
    if not re.fullmatch(rf"({FORMAT_VERSION}([.,]0*)?)?", version):
        raise InputError(f"format version {brief(version)} is unknown: this release reads up to {FORMAT_VERSION}")
    left = _words("left", named["left"])
    right = _words("right", named["right"])
    if left.casefold() == right.casefold():
        raise InputError(f"both ends of the spectrum are {brief(left)}")
    if not has_clues:
        return Row(line, left, right, "", 0, None, cells)
    clue = _words("clue", named["clue"])
    position = _number("position", named["position"])
    spread = _number("spread", named["spread"]) if named.get("spread", "").strip() else None
    return Row(line, left, right, clue, position, spread, cells)


def _words(column: str, cell: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).split())
    if not text:
        raise InputError(f"{column} is blank: every row needs one")
    if len(text) > MAX_LENGTH:
        raise InputError(f"{column} is longer than the limit of {MAX_LENGTH} characters")
    if _CONTROL.search(text):
        raise InputError(f"{column} holds a control character: {brief(text)}")
    return text


def _number(column: str, cell: str) -> int:
    if (number := tenths(cell)) is None:
        raise InputError(f"{column} must be a number from 0 to 100, not {brief(cell)}")
    return number
