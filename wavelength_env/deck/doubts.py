"""What a deck that loads may have wrong. Each doubt is one line of a warning."""

import re
from collections.abc import Iterator

from tabletop.kit import brief
from wavelength_env.clues.rules import check_clue
from wavelength_env.deck.cards import holds_a_pair
from wavelength_env.deck.header import COLUMNS, Header
from wavelength_env.deck.rows import Row, tenths
from wavelength_env.rules.words import TENTHS

_LINES_IN_A_WARNING = 20
_LIKE_SPREAD = re.compile(
    r"spr[ea]{0,2}d(?!sheet)|sigma|\u03c3|\xb1|\+/?-|(?<![a-z])s\.?t?\.?d|devia|desvia|dispers|varian|uncert|incert"
    r"|disagree|noise|scatter|error|toleran|streuung|abweich|[e\xe9]cart|scarto"
)
_STATED_SCALE = re.compile(r"(?<![\d.])[01] ?(?:-|\u2013|_|\.\.+|to) ?(\d+)|(?:out of|/) ?(\d+)")
# The tops of the usual scales, and how many different positions under one are too many for chance.
_SCALES = {1: 2, 5: 2, 7: 2, 10: 2, 20: 5}


def spread_columns(header: Header, rows: list[Row]) -> list[int]:
    """The columns of numbers that may hold the spreads under another name, or none, in a deck that gives none."""
    if not rows[0].clue or any(row.spread is not None for row in rows):
        return []
    return [
        index
        for index, (name, title) in enumerate(zip(header.names, header.titles, strict=True))
        if name not in COLUMNS
        and (_LIKE_SPREAD.search(title.casefold()) or (not title and index == header.names.index("position") + 1))
        and any(re.search(r"\d", row.cells[index]) for row in rows)
    ]


def doubts(header: Header, spectra: list[list[Row]]) -> Iterator[str]:
    rows = sorted(row for spectrum in spectra for row in spectrum)
    if not rows[0].clue:
        yield from _doubts_of_cards(header, rows)
        return
    for index in spread_columns(header, rows):
        column = brief(header.titles[index]) if header.titles[index] else index + 1
        yield f"column {column} is ignored, so every spread is 22: if it holds the spreads, name it 'spread'"
    yield from _other_scales(header, spectra)
    yield from _breaches(rows)


def _doubts_of_cards(header: Header, rows: list[Row]) -> Iterator[str]:
    if header.layout and not header.titles and not header.layout.is_numbered:
        first = f"line {rows[0].line} is read as the card {brief(rows[0].left)} / {brief(rows[0].right)}"
        advice = "if it is a header, replace it with the words left and right, and if not, put such a line above it"
        yield f"{first}: {advice}"
    if left_out := _columns_left_out(header, rows):
        advice = "a deck reads only left and right, and with them clue, position and spread"
        yield f"read as a list of cards, without the columns {', '.join(left_out)}: {advice}"
    paired = [row for row in rows if holds_a_pair(row.left) or holds_a_pair(row.right)]
    if 2 * len(paired) >= len(rows):
        read = f"line {paired[0].line} is read as the ends {brief(paired[0].left)} and {brief(paired[0].right)}"
        yield f"{read}, but its ends look like pairs: if so, put one pair on each line, and nothing else"
    for row in rows:
        if (row.left.casefold(), row.right.casefold()) == ("left", "right"):
            yield f"line {row.line} is read as a card: if it is the header, remove the lines above it"
    if all(tenths(row.right) is not None for row in rows):
        yield "read as pairs of ends, but every right end is a number: clues need the header left,right,clue,position"


def _columns_left_out(header: Header, rows: list[Row]) -> list[str]:
    """Those that hold anything but the cards' numbers."""
    titles = []
    for index, name in enumerate(header.names):
        cells = "".join(row.cells[index].strip() for row in rows)
        is_numbering = index == 0 and cells.isdecimal()
        if cells and name not in COLUMNS and not is_numbering:
            titles.append(brief(header.titles[index] or index + 1))
    return titles[:_LINES_IN_A_WARNING]


def _other_scales(header: Header, spectra: list[list[Row]]) -> Iterator[str]:
    for column, scale_of in (("position", _scale_of_positions), ("spread", _scale_of_spreads)):
        title = header.titles[header.names.index(column)] if column in header.names else ""
        stated = _STATED_SCALE.search(title.casefold())
        top = int((stated[1] or stated[2])[:9]) if stated else 100
        where = ""
        if top in (0, 100):
            top = scale_of([row for spectrum in spectra for row in spectrum])
        for spectrum in spectra:  # a deck may be pasted together from several
            if top == 100 and len(spectrum) > 2 and (top := scale_of(spectrum)) != 100:
                where = f" of {brief(spectrum[0].left)} / {brief(spectrum[0].right)}"
        if top != 100:
            scale = "fractions, on a scale of 0 to 1" if top == 1 else f"on a scale of 0 to {top}"
            advice = f"if so, multiply them by {100 / top:.3g}"
            yield f"the {column}s{where} seem to be {scale}, but are read as dial units from 0 to 100: {advice}"


def _scale_of_positions(rows: list[Row]) -> int:
    positions = {row.position for row in rows}
    if 0 < max(positions) < TENTHS:
        return 1
    tops = [top for top, enough in _SCALES.items() if max(positions) <= top * TENTHS and len(positions) >= enough]
    return min(tops, default=100)


def _scale_of_spreads(rows: list[Row]) -> int:
    spreads = {row.spread for row in rows if row.spread}
    return 1 if spreads and min(spreads) < TENTHS and max(spreads) <= TENTHS else 100


def _breaches(rows: list[Row]) -> Iterator[str]:
    breaches = []
    for row in rows:
        if rules := [str(breach.rule) for breach in check_clue(row.clue, row.left, row.right) if breach.binding]:
            breaches.append(f"line {row.line} ({brief(row.clue)}, rule {' and '.join(rules)})")
    if breaches:
        more = len(breaches) - _LINES_IN_A_WARNING
        lines = ", ".join(breaches[:_LINES_IN_A_WARNING]) + (f" and {more:,} more" if more > 0 else "")
        yield f"clues that break a binding rule: {lines}"
