"""What a browser may send."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from tabletop.compiled.records import MAX_PLAYERS
from tabletop.storage.schema import Stored


class Seating(Struct):
    mode: str
    seats: int


class Seat(Stored, frozen=True):
    player: str
    name: str = ""


Seats = Annotated[list[Seat], Meta(min_length=1, max_length=MAX_PLAYERS)]


class NewTable(Stored, frozen=True):
    mode: str
    seats: Seats
    seed: str = ""  # text, since JavaScript's numbers would round 64 bits
    language: str = ""


class PlayOn(Stored, frozen=True):
    seats: Seats
    move: int
    language: str = ""


class Page(Struct, kw_only=True):
    screen: str = ""  # the token of a page that has been handed over


class Change(Page):
    version: Any  # of the position that the page was showing


class Play(Change):
    move: str
    waive: bool = False


class Advance(Change):
    hurry: bool = False


class Position(Struct):
    move: int
    seat: int | None = None


class Analysis(Struct):
    move: int
    agent: str
