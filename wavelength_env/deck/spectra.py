"""A deck of spectra and their clues, and the checks that a deck file must pass."""

import functools
import hashlib
import json
import re
import statistics
import unicodedata
import warnings
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path
from typing import NamedTuple

from tabletop.kit import MEGABYTE, InputError, InputWarning, PathLike, brief, read_text
from wavelength_env.clues.rules import MAX_LENGTH, check_clue
from wavelength_env.deck.rows import line_error, read_rows
from wavelength_env.rules.words import MAX_CLUES, MAX_SPECTRA

FORMAT_VERSION = 1
MAX_BYTES = 32 * MEGABYTE
DEFAULT_SPREAD = 220  # tenths of a dial unit
SHIPPED_DECK = Path(__file__).parents[1] / "deck.csv"

_NUMBER = re.compile(r"([+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d{1,3})?)\s*%?", re.IGNORECASE)
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")  # they come along with text pasted from the web
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_LINES_IN_A_WARNING = 20


@dataclass(frozen=True)
class Clue:
    text: str
    position: int  # tenths of a dial unit: 0 is the left end, 1000 the right
    spread: int  # tenths of a dial unit


@dataclass(frozen=True)
class Spectrum:
    left: str
    right: str
    clues: tuple[Clue, ...]


@dataclass(frozen=True)
class Deck:
    spectra: tuple[Spectrum, ...]

    @functools.cached_property
    def fingerprint(self) -> str:
        """The SHA-256 of the content in its order, however the file was saved."""
        content = [
            [spectrum.left, spectrum.right, [[clue.text, clue.position, clue.spread] for clue in spectrum.clues]]
            for spectrum in self.spectra
        ]
        return hashlib.sha256(json.dumps(content, separators=(",", ":")).encode()).hexdigest()


class _Entry(NamedTuple):
    line: int
    left: str
    right: str
    clue: Clue


def load_deck(path: PathLike | None = None) -> Deck:
    """The deck in a CSV file, or the shipped one. A file whose clues break binding rules loads with a warning."""
    if path is None:
        return _shipped_deck()
    entries = _read_entries(path)
    deck = _assemble(path, entries)
    _warn_of_breaches(path, entries)
    return deck


@functools.cache
def _shipped_deck() -> Deck:
    return _assemble(SHIPPED_DECK, _read_entries(SHIPPED_DECK))


def _read_entries(path: PathLike) -> list[_Entry]:
    entries: list[_Entry] = []
    for line, cells in read_rows(path, read_text(path, MAX_BYTES)):
        if len(entries) == MAX_CLUES:
            raise line_error(path, line, f"more than the limit of {MAX_CLUES:,} clues")
        try:
            entries.append(_entry(line, cells))
        except InputError as error:
            raise line_error(path, line, str(error)) from None
    if not entries:
        raise InputError(f"{path}: the deck is empty: there is no clue under the header")
    positions = {entry.clue.position for entry in entries}
    if len(positions) > 1 and max(positions) <= 10:  # a spreadsheet saves 35% as 0.35 once the cell loses its format
        raise line_error(path, entries[0].line, "no position is above 1: write them from 0 to 100, not as fractions")
    return entries


def _entry(line: int, cells: dict[str, str]) -> _Entry:
    if not re.fullmatch(rf"({FORMAT_VERSION}([.,]0*)?)?", version := cells["format_version"].strip()):
        raise InputError(f"format version {brief(version)} is unknown: this release reads up to {FORMAT_VERSION}")
    left, right, text = (_words(column, cells[column]) for column in ("left", "right", "clue"))
    if left.casefold() == right.casefold():
        raise InputError(f"both ends of the spectrum are {brief(left)}")
    position = _tenths("position", cells["position"])
    spread = _tenths("spread", cells["spread"]) if cells["spread"].strip() else DEFAULT_SPREAD
    return _Entry(line, left, right, Clue(text, position, spread))


def _words(column: str, cell: str) -> str:
    visible = cell if cell.isascii() else unicodedata.normalize("NFC", _INVISIBLE.sub("", cell))
    text = " ".join(visible.split())
    if not text:
        raise InputError(f"{column} is blank: every row needs one")
    if len(text) > MAX_LENGTH:
        raise InputError(f"{column} is longer than the limit of {MAX_LENGTH} characters")
    if not text.isprintable() and _CONTROL.search(text):
        raise InputError(f"{column} holds a control character: {brief(text)}")
    return text


def _tenths(column: str, cell: str) -> int:
    match = _NUMBER.fullmatch(cell.strip())
    if match and 0 <= (value := Decimal(match[1].replace(",", "."))) <= 100:
        return int((10 * value).to_integral_value(ROUND_HALF_UP))
    raise InputError(f"{column} must be a number from 0 to 100, not {brief(cell)}")


def _assemble(path: PathLike, entries: list[_Entry]) -> Deck:
    """Group the rows by spectrum, in order of first appearance however their labels are typed."""
    groups: dict[tuple[str, str], dict[str, _Entry]] = {}
    for entry in entries:
        group = groups.setdefault((_key(entry.left), _key(entry.right)), {})
        if len(groups) > MAX_SPECTRA:
            raise line_error(path, entry.line, f"more than the limit of {MAX_SPECTRA:,} spectra")
        earlier = group.setdefault(_key(entry.clue.text), entry)
        if earlier is not entry:
            cause = f"the clue {brief(entry.clue.text)} is repeated: line {earlier.line} has it on the same spectrum"
            raise line_error(path, entry.line, cause)
    return Deck(tuple(_spectrum(list(group.values())) for group in groups.values()))


def _key(text: str) -> str:
    """Case, letter width and a closing full stop do not make a different label or clue."""
    return unicodedata.normalize("NFKC", text).casefold().rstrip(".")


def _spectrum(entries: list[_Entry]) -> Spectrum:
    """Its labels are spelt as most of its rows spell them."""
    left, right = statistics.mode((entry.left, entry.right) for entry in entries)
    return Spectrum(left, right, tuple(entry.clue for entry in entries))


def _warn_of_breaches(path: PathLike, entries: list[_Entry]) -> None:
    breaches = []
    for line, left, right, clue in entries:
        if rules := [str(breach.rule) for breach in check_clue(clue.text, left, right) if breach.binding]:
            breaches.append(f"line {line} ({brief(clue.text)}, rule {' and '.join(rules)})")
    if breaches:
        more = len(breaches) - _LINES_IN_A_WARNING
        lines = ", ".join(breaches[:_LINES_IN_A_WARNING]) + (f" and {more:,} more" if more > 0 else "")
        warnings.warn(f"{path}: clues that break a binding rule: {lines}", InputWarning, stacklevel=3)
