"""Finding a deck's columns: by the names in its header, or as bare pairs of ends with none."""

import csv
import difflib
import itertools
import re
from typing import NamedTuple

from tabletop.kit import InputError, PathLike, brief

ENDS = ("left", "right")
REQUIRED = (*ENDS, "clue", "position")
COLUMNS = (*REQUIRED, "spread", "format_version")
MAX_HEADER_LINE = 100

_DELIMITERS = ",;\t|"
_UNIT = re.compile(r"[(\[][^()\[\]]*[)\]]|%")
_FILLER = re.compile(r"end|side|pole|label|word|concept|extreme|anchor|text|value|column|dial|unit|percent|pct|to|a|b")
_ITALIAN = {"sinistra": "left", "destra": "right"}
_SPELLING_CUTOFF = 0.75  # "sprd" is taken for "spread", and "speed" is not


class Header(NamedTuple):
    line: int  # the rows come after it
    delimiter: str
    names: list[str]  # one of COLUMNS for each that is known
    titles: list[str]  # as they were typed; none for bare pairs


def line_error(path: PathLike, line: int, cause: str) -> InputError:
    return InputError(f"{path}: line {line}: {cause}")


def find_header(path: PathLike, text: str) -> Header:
    """The first line that names the most columns. It also settles the delimiter, so `sep=;` is just a title."""
    lines = text.split("\n", MAX_HEADER_LINE)[:MAX_HEADER_LINE]
    places = itertools.product(enumerate(lines, 1), _DELIMITERS)
    header = max((_header(number, line, delimiter) for (number, line), delimiter in places), key=_fit)
    above = [_split(line, header.delimiter) for line in lines[: header.line - 1]]
    known = set(REQUIRED).intersection(header.names)
    # "Left, Right" is a card too, where it stands among others.
    if len(known) < 2 or (known == set(ENDS) and _is_pair(header.titles) and above and _is_pair(above[-1])):
        return _bare_pairs(path, lines)
    # Sorting a whole sheet moves its header down, and the rows above it must not be dropped as a title.
    for number, row in enumerate(above, 1):
        cells = dict(zip(header.names, row, strict=False))
        if all(cells.get(name) for name in REQUIRED) and re.fullmatch(r"[\d.,% ]+", cells["position"]):
            raise line_error(path, number, f"a clue stands above the header on line {header.line}")
    if known == set(ENDS) and len(pairs := [number for number, row in enumerate(above, 1) if _is_pair(row)]) > 1:
        raise line_error(path, pairs[0], f"cards stand above the header on line {header.line}")
    _check_names(path, header)
    return header


def words_in(title: str) -> list[str]:
    """In the singular and without numbers or units: "ClueSpreads 0-100" has "clue" and "spread"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _UNIT.sub("", title))
    return [word.removesuffix("s") for word in re.findall(r"[^\W\d_]+", spaced.casefold())]


def _split(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]


def _exact_name(title: str) -> str:
    """Without case, punctuation or unit: "Position (%)" is "position"."""
    return "_".join(re.findall(r"[^\W_]+", _UNIT.sub("", title).casefold()))


def _loose_name(title: str) -> str:
    """Without what tells no column from another: "Left end" is "left", and "Position 0-100" is "position"."""
    return "_".join(_ITALIAN.get(word, word) for word in words_in(title) if not _FILLER.fullmatch(word))


def _header(number: int, line: str, delimiter: str) -> Header:
    titles = _split(line, delimiter)
    names, loose = list(map(_exact_name, titles)), list(map(_loose_name, titles))
    for name in REQUIRED:
        if name not in names and loose.count(name) == 1:
            names[loose.index(name)] = name
    return Header(number, delimiter, names, titles)


def _fit(header: Header) -> tuple[bool, int]:
    return set(REQUIRED) <= set(map(_exact_name, header.titles)), len(set(REQUIRED).intersection(header.names))


def _is_pair(cells: list[str]) -> bool:
    return sum(map(bool, cells)) == 2


def _bare_pairs(path: PathLike, lines: list[str]) -> Header:
    # An end may hold a comma, so on a tie any other delimiter wins.
    delimiter = max(reversed(_DELIMITERS), key=lambda one: sum(_is_pair(_split(line, one)) for line in lines))
    if "".join(lines).lstrip().lower().startswith(("<?xml", "<html", "<!doctype", "<table")):
        raise InputError(f"{path}: not CSV, but a workbook or a web page: save it as CSV UTF-8")
    if not "".join(lines).strip():
        raise InputError(f"{path}: the deck is empty: start it with the line left,right,clue,position,spread")
    rows = [_split(line, delimiter) for line in lines]
    filled = [sum(map(bool, cells)) for cells in rows]
    if filled.count(2) <= sum(count > 2 for count in filled):
        advice = "start it with the line left,right,clue,position,spread, or give only the two ends on each line"
        raise InputError(f"{path}: no header in the first {MAX_HEADER_LINE} lines: {advice}")
    titles = next(index for index, count in enumerate(filled) if count > 1)
    cells, ends = rows[titles], iter(ENDS)
    names = [next(ends, "") if cell else "" for cell in cells]
    is_header = not any(map(_loose_name, cells)) and any(map(words_in, cells))  # such as "End 1,End 2"
    return Header(titles + is_header, delimiter, names[: names.index("right") + 1], [])


def _check_names(path: PathLike, header: Header) -> None:
    needed = REQUIRED if {"clue", "position", "spread"}.intersection(header.names) else ENDS
    columns = zip(header.names, header.titles, strict=True)
    extras = [name for name, title in columns if name not in COLUMNS and "spread" not in words_in(title)]
    for name in COLUMNS:
        if header.names.count(name) > 1:
            raise line_error(path, header.line, f"the column {name!r} appears more than once")
        if name in header.names:
            continue
        if close := difflib.get_close_matches(name, extras, n=1, cutoff=0.6 if name in needed else _SPELLING_CUTOFF):
            raise line_error(path, header.line, f"unknown column {brief(close[0])}: did you mean {name!r}?")
        if name in needed:
            raise line_error(path, header.line, f"the column {name!r} is missing: a deck needs {', '.join(needed)}")
