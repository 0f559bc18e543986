"""A list of cards with no header, as people type one: two ends on each line, perhaps after a number."""

import csv
import itertools
import re
from typing import NamedTuple

DELIMITERS = ",;\t|"

# Between two ends in one cell. A hyphen with no spaces comes last, since it may be part of a word.
_SEPARATORS = (r"\s(?:[-/]+|vs\.?|versus)\s|<?-+>|[\u2013\u2014\u2192\u2194]", "/", "-")
_NUMBER = re.compile(r"#?\d+(?:(?:[.)]|\.0)?$|[.):] )")
_BULLET = re.compile(r"[-*\u2022] ")


def split(line: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


class Layout(NamedTuple):
    """How each line of a list holds its two ends."""

    delimiter: str
    separator: str = ""  # a pattern, where both ends are in one cell
    is_numbered: bool = False

    def ends(self, cells: list[str]) -> list[str]:
        """What a line holds, which for a card is two ends."""
        filled = [cell.strip() for cell in cells if cell.strip()]
        if self.is_numbered:
            number = _NUMBER.match(filled[0]) if filled else None
            if not number:
                return []
            first = filled.pop(0)[number.end() :]
            filled = [first, *filled] if first else filled
        if not self.separator or len(filled) != 1:
            return filled
        pair = _BULLET.sub("", filled[0][:2]) + filled[0][2:]
        return [end.strip(" ,;") for end in re.split(self.separator, pair, flags=re.IGNORECASE)]

    def fits(self, line: str) -> bool:
        cells = split(line, self.delimiter)
        is_split = not self.separator or len(self._replace(separator="").ends(cells)) == 1
        return is_split and len(self.ends(cells)) == 2


def best_layout(lines: list[str]) -> Layout:
    """The one that fits most lines. On a tie, a number is no end, and a comma or a dash is part of an end."""
    in_two_cells = [(delimiter, "") for delimiter in reversed(DELIMITERS)]
    in_one_cell = [(delimiter, separator) for separator in _SEPARATORS for delimiter in DELIMITERS]
    ways = itertools.product((True, False), in_two_cells + in_one_cell)
    layouts = [Layout(*way, is_numbered) for is_numbered, way in ways]

    def fit(layout: Layout) -> int:
        count = sum(map(layout.fits, lines))
        # A header has no number, and must not make a layout win that takes it for a card.
        return count + (layout.is_numbered and count > 1)

    return max(layouts, key=fit)


def holds_a_pair(end: str) -> bool:
    return bool(re.search(r"\s[-/\u2013\u2014]\s", end))
