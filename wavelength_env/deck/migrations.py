"""The decks that earlier releases made of a file, so that what they stored keeps the deck it was played with."""

import contextlib
from collections.abc import Iterator

from tabletop.kit import InputError
from wavelength_env.deck.cards import DELIMITERS, Layout, split
from wavelength_env.deck.header import ENDS, MAX_HEADER_LINE, Header
from wavelength_env.deck.rows import read_header, read_rows
from wavelength_env.deck.spectra import Deck, deck_of


def former_decks(deck: Deck) -> Iterator[Deck]:
    """The other ways in which this deck's file may have been read. A stored fingerprint says which it was."""
    if not deck.text:
        return
    for header in _former_headers(deck.text):
        with contextlib.suppress(InputError):
            yield deck_of(read_rows("the deck", deck.text, header))


def _former_headers(text: str) -> Iterator[Header]:
    header = read_header("the deck", text)
    if not header.layout:
        # A column such as "Spread 0-100" was ignored: the header alone does not name it.
        yield header
        # So were the columns "hint" and "target", which left a list of cards.
        yield header._replace(names=[name if name in ENDS else "" for name in header.names])
        return
    # A number counted as an end, and a pair in one cell was not split. The first such line may have been a header.
    lines = text.split("\n", MAX_HEADER_LINE)[:MAX_HEADER_LINE]
    for delimiter in DELIMITERS:
        layout = Layout(delimiter)
        starts = [index for index, line in enumerate(lines) if len(layout.ends(split(line, delimiter))) == 2]
        for start in starts[:2]:
            yield Header(start, delimiter, list(ENDS), [], layout)
