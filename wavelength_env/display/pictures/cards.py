"""The words on the table: the card, the psychic's hand, the talk, and the last turn."""

import math
from collections.abc import Sequence

from tabletop.kit import drawing as svg
from wavelength_env.display import news
from wavelength_env.display.pictures.dial import dial
from wavelength_env.display.pictures.teams import seat_badge
from wavelength_env.display.text import Position

Talk = Sequence[tuple[int, str]]  # a seat, and what it did or said


def card(box: svg.Box, ends: Sequence[str], size: float = 24) -> str:
    half = box.width / 2
    middle = box.height / 2
    parts = []
    for side, (end, colour) in enumerate(zip(ends, ("#bfe3f5", "#ffd9a8"), strict=True)):
        tip, back = (box.width - 14, box.width - 26) if side else (14, 26)
        parts += [
            svg.rect(svg.Box(side * (half + 2), 0, half - 2, box.height), colour, 12),
            svg.stroke(f"M{back} {middle - 12}L{tip} {middle}L{back} {middle + 12}", svg.INK, 4),
            svg.paragraph(
                svg.Box(half + 10 if side else 36, 2, half - 46, box.height - 4), end, size, svg.INK, bold=True
            ),
        ]
    return svg.at(box.x, box.y, *parts)


def sides(box: svg.Box, faces: Sequence[Sequence[str]]) -> str:
    places = [svg.Box(14, 36 + 74 * side, box.width - 28, 64) for side in range(2)]
    parts = (card(place, faces[side]) + svg.spot(f"side {side}", place, 12) for side, place in enumerate(places))
    return svg.panel(box, "The two sides of the card, for the psychic alone", *parts)


def hand(box: svg.Box, held: Sequence[Position], order: Sequence[int]) -> str:
    """In an `order` of places in the hand. A reading is shown where the position has one."""
    columns = 4 if len(held) <= 20 else 5
    width = (box.width - 20) / columns
    height = min((box.height - 40) / math.ceil(len(held) / columns), 48)
    parts = []
    for index, place in enumerate(order):
        clue = held[place]
        cell = svg.Box(12 + width * (index % columns), 33 + height * (index // columns), width - 4, height - 4)
        middle = cell.y + cell.height / 2
        reading = clue["reading"]
        inside = cell._replace(x=cell.x + 6, width=cell.width - (12 if reading is None else 44))
        parts.append(svg.tip(clue["clue"], svg.rect(cell, svg.WELL), svg.paragraph(inside, clue["clue"], 15)))
        if reading is not None:
            parts.append(svg.text(cell.x + cell.width - 8, middle, f"{reading:.1f}", 12, svg.MUTED, "end"))
        parts.append(svg.spot(f"clue {place}", cell))
    return svg.panel(box, "Clues that come to mind, for the psychic alone", *parts)


def talk(box: svg.Box, position: Position, said: Talk, names: Sequence[str]) -> str:
    """The latest lines, in two columns once one is full."""
    rows = 6
    said = said[-12:]
    width = (box.width - 20) / (1 + (len(said) > rows))
    parts = (
        []
        if said
        else [svg.text(box.width / 2, box.height / 2, "Nobody has spoken in this turn.", 15, svg.MUTED, "middle")]
    )
    for index, (seat, line) in enumerate(said):
        x = 24 + width * (index // rows)
        y = 45 + 25 * (index % rows)
        parts += [
            seat_badge(position, seat, x, y, 10),
            svg.text(x + 18, y, f"{names[seat]}: {line}", 15, room=width - 40),
        ]
    return svg.panel(box, "Talk", *parts)


def last_turn(box: svg.Box, reveal: Position | None, centre_points: int) -> str:
    middle = box.width / 2
    if reveal is None:
        return svg.panel(box, "Last turn", svg.text(middle, box.height / 2, "None yet.", 15, svg.MUTED, "middle"))
    parts = [svg.at(middle, 112, dial(reveal["target"], reveal["dial"], centre_points, small=True), scale=0.26)]
    if reveal["spectrum"]:
        left, right = reveal["spectrum"]
        parts += [svg.text(12, 132, left, 13, svg.MUTED, room=middle - 18)]
        parts += [svg.text(box.width - 12, 132, right, 13, svg.MUTED, "end", room=middle - 18)]
    if reveal["clue"]:
        parts.append(svg.paragraph(svg.Box(12, 140, box.width - 24, 29), f"“{reveal['clue']}”", 16, bold=True))
    return svg.panel(box, "Last turn", *parts, svg.text(middle, 176, gains(reveal), 13, svg.BRASS, "middle"))


def gains(reveal: Position) -> str:
    if not reveal["call"]:
        return news.points(reveal["points"]) + " and a bonus card" * news.hit_the_centre(reveal)
    team = reveal["team"]
    return f"{news.points(reveal['points'])} for team {team}, {news.points(reveal['rival_points'])} for team {1 - team}"
