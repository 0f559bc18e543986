"""A deck of spectra and their clues, and how the rows of a file make one."""

import functools
import hashlib
import json
import statistics
import unicodedata
import warnings
from dataclasses import dataclass, field
from pathlib import Path

from tabletop.kit import MEGABYTE, InputError, InputWarning, PathLike, brief, read_text
from wavelength_env.deck.doubts import doubts, spread_columns
from wavelength_env.deck.header import Header, line_error, words_in
from wavelength_env.deck.rows import Row, read_header, read_rows, tenths
from wavelength_env.rules.words import MAX_SPECTRA, TENTHS

MAX_BYTES = 32 * MEGABYTE
DEFAULT_SPREAD = 220  # tenths of a dial unit
SHIPPED_DECK = Path(__file__).parents[1] / "deck.csv"

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers")


@dataclass(frozen=True)
class Clue:
    text: str
    position: int  # tenths of a dial unit: 0 is the left end, 1000 the right
    spread: int  # tenths of a dial unit
    line: int = field(default=0, compare=False)  # of its file


@dataclass(frozen=True)
class Spectrum:
    left: str
    right: str
    clues: tuple[Clue, ...]  # none, in a deck of bare cards


@dataclass(frozen=True)
class Deck:
    spectra: tuple[Spectrum, ...]
    text: str = field(default="", compare=False, repr=False)  # of a user's file, for `migrations`

    @property
    def has_clues(self) -> bool:
        return bool(self.spectra[0].clues)

    @functools.cached_property
    def fingerprint(self) -> str:
        """The SHA-256 of the content in its order, however the file was saved."""
        content = [
            [spectrum.left, spectrum.right, [[clue.text, clue.position, clue.spread] for clue in spectrum.clues]]
            for spectrum in self.spectra
        ]
        return hashlib.sha256(json.dumps(content, separators=(",", ":")).encode()).hexdigest()


def load_deck(path: PathLike | None = None) -> Deck:
    """The deck in a CSV file, or the shipped one. A file that may be misread, or breaks rules, loads with warnings."""
    if path is None:
        return _shipped_deck()
    try:
        text = read_text(path, MAX_BYTES, save_as="CSV UTF-8")
    except InputError:
        if (file := Path(str(path))).suffix.lower() in _WORKBOOKS and file.exists():  # Numbers may save a folder
            raise InputError(f"{path}: not a text file, but a workbook: save it as CSV UTF-8") from None
        raise
    deck, messages = _read_deck(str(path), text)
    for message in messages:
        warnings.warn(f"{path}: {message}", InputWarning, stacklevel=3)
    return deck


@functools.cache
def _shipped_deck() -> Deck:
    text = read_text(SHIPPED_DECK, MAX_BYTES)
    return deck_of(read_rows(SHIPPED_DECK, text, read_header(SHIPPED_DECK, text)))


@functools.lru_cache(maxsize=2)  # a server makes a game of each size from one deck
def _read_deck(path: str, text: str) -> tuple[Deck, list[str]]:
    header = read_header(path, text)
    rows = read_rows(path, text, header)
    positions = {row.position for row in rows}
    if len(positions) > 1 and max(positions) <= TENTHS:  # a spreadsheet saves 35% as 0.35 once it loses its format
        raise line_error(path, rows[0].line, "no position is above 1: write them from 0 to 100, not as fractions")
    column = _loosely_named_spreads(header, rows)
    if column is not None:
        header.names[column] = "spread"
        rows = [row._replace(spread=tenths(row.cells[column])) for row in rows]
    spectra = _by_spectrum(path, rows)
    return Deck(tuple(map(_spectrum, spectra)), text), list(doubts(header, spectra))


def deck_of(rows: list[Row]) -> Deck:
    return Deck(tuple(map(_spectrum, _by_spectrum("the deck", rows))))


def _loosely_named_spreads(header: Header, rows: list[Row]) -> int | None:
    """The one column with "spread" in its title that holds nothing but spreads. It might have been one of notes."""
    columns = [index for index in spread_columns(header, rows) if "spread" in words_in(header.titles[index])]
    cells = (row.cells[index] for index in columns for row in rows)
    return columns[0] if len(columns) == 1 and all(tenths(cell) is not None for cell in cells if cell.strip()) else None


def _by_spectrum(path: PathLike, rows: list[Row]) -> list[list[Row]]:
    """In order of first appearance, however their ends are typed."""
    spectra: dict[tuple[str, str], dict[str, Row]] = {}
    for row in rows:
        spectrum = spectra.setdefault((_key(row.left), _key(row.right)), {})
        if len(spectra) > MAX_SPECTRA:
            raise line_error(path, row.line, f"more than the limit of {MAX_SPECTRA:,} spectra")
        earlier = spectrum.setdefault(_key(row.clue), row)
        if earlier is not row and row.clue:
            cause = f"the clue {brief(row.clue)} is repeated: line {earlier.line} has it on the same spectrum"
            raise line_error(path, row.line, cause)
        if earlier is not row:
            advice = "remove one or, if the rows hold clues, name their columns 'clue' and 'position'"
            raise line_error(path, row.line, f"the ends are repeated from line {earlier.line}: {advice}")
    return [list(spectrum.values()) for spectrum in spectra.values()]


def _key(text: str) -> str:
    """Case, letter width and a closing full stop do not make a different end or clue."""
    return unicodedata.normalize("NFKC", text).casefold().rstrip(".")


def _spectrum(rows: list[Row]) -> Spectrum:
    """Its ends are spelt as most of its rows spell them."""
    left, right = statistics.mode((row.left, row.right) for row in rows)
    return Spectrum(left, right, tuple(_clue(row) for row in rows if row.clue))


def _clue(row: Row) -> Clue:
    spread = DEFAULT_SPREAD if row.spread is None else row.spread
    return Clue(row.clue, row.position, spread, row.line)
