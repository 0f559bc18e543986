"""Finding a deck's columns: by the names in its header, or as bare pairs of ends with none."""

import difflib
import itertools
import re
from typing import NamedTuple

from tabletop.kit import InputError, PathLike, brief
from wavelength_env.deck.cards import DELIMITERS, Layout, best_layout, split

ENDS = ("left", "right")
REQUIRED = (*ENDS, "clue", "position")
COLUMNS = (*REQUIRED, "spread", "format_version")
MAX_HEADER_LINE = 100

_SYNONYMS = {"hint": "clue", "target": "position"}
_JSON = re.compile(r'\s*(?:\[\s*["\[{]|\{\s*")')
_UNIT = re.compile(r"[(\[][^()\[\]]*[)\]]|%")
_FILLER = re.compile(r"end|side|pole|label|word|concept|extreme|anchor|text|value|column|dial|unit|percent|pct|to|a|b")
_ITALIAN = {"sinistra": "left", "destra": "right"}
_SPELLING_CUTOFF = 0.75  # "sprd" is taken for "spread", and "speed" is not


class Header(NamedTuple):
    line: int  # the rows come after it
    delimiter: str
    names: list[str]  # one of COLUMNS for each that is known
    titles: list[str]  # as they were typed; none for a list with no header
    layout: Layout | None = None  # of a list with no header


def line_error(path: PathLike, line: int, cause: str) -> InputError:
    return InputError(f"{path}: line {line}: {cause}")


def find_header(path: PathLike, text: str) -> Header:
    """The first line that names the most columns. It also settles the delimiter, so `sep=;` is just a title."""
    _check_is_csv(path, text)
    lines = text.split("\n", MAX_HEADER_LINE)[:MAX_HEADER_LINE]
    places = itertools.product(enumerate(lines, 1), DELIMITERS)
    header = max((_header(number, line, delimiter) for (number, line), delimiter in places), key=_fit)
    above = [split(line, header.delimiter) for line in lines[: header.line - 1]]
    known = set(REQUIRED).intersection(header.names)
    # "Left, Right" is a card too, where it stands among others.
    if len(known) < 2 or (known == set(ENDS) and _is_pair(header.titles) and above and _is_pair(above[-1])):
        return _without_header(path, lines)
    # Sorting a whole sheet moves its header down, and the rows above it must not be dropped as a title.
    for number, row in enumerate(above, 1):
        cells = dict(zip(header.names, row, strict=False))
        if all(cells.get(name) for name in REQUIRED) and re.fullmatch(r"[\d.,% ]+", cells["position"]):
            raise line_error(path, number, f"a clue stands above the header on line {header.line}")
    if known == set(ENDS) and len(pairs := [number for number, row in enumerate(above, 1) if _is_pair(row)]) > 1:
        raise line_error(path, pairs[0], f"cards stand above the header on line {header.line}")
    _check_names(path, header)
    return header


def _check_is_csv(path: PathLike, text: str) -> None:
    if not text.strip():
        raise InputError(f"{path}: the deck is empty: start it with the line left,right,clue,position,spread")
    if text.lstrip()[:20].lower().startswith(("<?xml", "<html", "<!doctype", "<table")):
        raise InputError(f"{path}: not CSV, but a workbook or a web page: save it as CSV UTF-8")
    if _JSON.match(text):
        raise InputError(f"{path}: not CSV, but JSON: write one card on each line, under the header left,right")


def words_in(title: str) -> list[str]:
    """In the singular and without numbers or units: "ClueSpreads 0-100" has "clue" and "spread"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _UNIT.sub("", title))
    return [word.removesuffix("s") for word in re.findall(r"[^\W\d_]+", spaced.casefold())]


def _exact_name(title: str) -> str:
    """Without case, punctuation or unit: "Position (%)" is "position"."""
    return "_".join(re.findall(r"[^\W_]+", _UNIT.sub("", title).casefold()))


def _loose_name(title: str) -> str:
    """Without what tells no column from another: "Left end" is "left", and "Position 0-100" is "position"."""
    return "_".join(_ITALIAN.get(word, word) for word in words_in(title) if not _FILLER.fullmatch(word))


def _header(number: int, line: str, delimiter: str) -> Header:
    titles = split(line, delimiter)
    names = list(map(_exact_name, titles))
    loose = list(map(_loose_name, titles))
    for name in REQUIRED:
        if name not in names and loose.count(name) == 1:
            names[loose.index(name)] = name
    with_synonyms = names.copy()
    for synonym, name in _SYNONYMS.items():
        if name not in names and loose.count(synonym) == 1:
            with_synonyms[loose.index(synonym)] = name
    if set(REQUIRED) <= set(with_synonyms):
        names = with_synonyms
    return Header(number, delimiter, names, titles)


def _fit(header: Header) -> tuple[bool, int]:
    return set(REQUIRED) <= set(map(_exact_name, header.titles)), len(set(REQUIRED).intersection(header.names))


def _is_pair(cells: list[str]) -> bool:
    return sum(map(bool, cells)) == 2


def _without_header(path: PathLike, lines: list[str]) -> Header:
    layout = best_layout(lines)
    rows = [layout.ends(split(line, layout.delimiter)) for line in lines]
    if sum(map(layout.fits, lines)) <= sum(len(row) > 2 for row in rows):
        advice = "start it with the line left,right,clue,position,spread, or give only the two ends on each line"
        raise InputError(f"{path}: no header in the first {MAX_HEADER_LINE} lines: {advice}")
    first = next(index for index, row in enumerate(rows) if len(row) > 1)
    names = list(map(_loose_name, rows[first]))
    is_unnamed = not any(names) and any(map(words_in, rows[first]))  # such as "End 1,End 2"
    if is_unnamed or names == list(ENDS):
        return Header(first + 1, layout.delimiter, list(ENDS), rows[first], layout)
    return Header(first, layout.delimiter, list(ENDS), [], layout)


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
