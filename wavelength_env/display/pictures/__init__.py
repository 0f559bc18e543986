"""A Wavelength position as a picture of our own design. It draws all that it is given, so give it no secret."""

from collections.abc import Sequence

from tabletop.kit import drawing as svg
from wavelength_env.display.pictures import cards, teams
from wavelength_env.display.pictures.dial import around_the_rim, dial
from wavelength_env.display.text import _TASKS, Position
from wavelength_env.rules import words

WIDTH, HEIGHT = 1200, 820
_HUB = WIDTH / 2, 400
_CARD, _CLUE = svg.Box(270, 446, 660, 70), svg.Box(270, 526, 660, 82)
_COLUMN, _BELOW = svg.Box(svg.MARGIN, 46, 232, 562), svg.Box(svg.MARGIN, 618, 880, 192)


def draw(position: Position, said: cards.Talk, names: Sequence[str]) -> str:
    """Between turns the dial shows the last one, with its wedges revealed."""
    to_move, reveal = position["to_move"], position["last_turn"]
    centre_points = words.CENTRE_POINTS if len(position["scores"]) == 2 else words.COOP_CENTRE_POINTS
    is_between = reveal is not None and (to_move is None or position["stage"] == "side")
    status = "The game is over" if to_move is None else f"{names[to_move]}: {_TASKS[position['stage']]}"
    return svg.document(
        WIDTH,
        HEIGHT,
        f"Wavelength, turn {position['turn']}",
        svg.banner(WIDTH, "Wavelength", status),
        svg.text(270, 24, f"Turn {position['turn']}" + ", tie-break" * bool(position["tie_break"]), 15, svg.MUTED),
        teams.column(_COLUMN, position, 0, names),
        teams.column(_COLUMN._replace(x=WIDTH - svg.MARGIN - _COLUMN.width), position, 1, names),
        _revealed(reveal, centre_points) if is_between else _in_play(position, centre_points),
        _below(position, said, names),
        cards.last_turn(svg.Box(900, _BELOW.y, 288, _BELOW.height), reveal, centre_points),
    )


def _in_play(position: Position, centre_points: int) -> str:
    dials = {seat: place for seat, place in enumerate(position["dials"]) if place is not None}
    places = zip(dials, around_the_rim(dials.values()), strict=True)
    markers = (teams.seat_badge(position, seat, x, y) for seat, (x, y) in places)
    target = position["target"]
    caption = "" if target is None else f"Target {target:g}, known to the psychic alone"
    face = svg.at(*_HUB, dial(target, position["dial"], centre_points), *markers)
    return face + _words(position["spectrum"], position["clue"], caption)


def _revealed(reveal: Position, centre_points: int) -> str:
    face = svg.at(*_HUB, dial(reveal["target"], reveal["dial"], centre_points))
    return face + _words(
        reveal["spectrum"], reveal["clue"], f"The target was {reveal['target']:g}. {cards.gains(reveal)}"
    )


def _words(spectrum: Sequence[str] | None, clue: str | None, caption: str) -> str:
    card = (
        cards.card(_CARD, spectrum)
        if spectrum
        else svg.rect(_CARD, svg.WELL, 12, stroke=svg.EDGE, stroke_dasharray="5 5")
    )
    inside = svg.Box(_CLUE.x + 16, _CLUE.y + 4, _CLUE.width - 32, _CLUE.height - 8 - 22 * bool(caption))
    if clue:
        said = svg.paragraph(inside, f"“{clue}”", 34 if len(clue) < 40 else 20, svg.CREAM, bold=True)
    else:
        said = svg.paragraph(inside, "Waiting for the clue", 20, svg.MUTED)
    note = (
        svg.text(WIDTH / 2, _CLUE.y + _CLUE.height - 17, caption, 16, svg.BRASS, "middle", bold=True) if caption else ""
    )
    return card + svg.panel(_CLUE, "") + said + note


def _below(position: Position, said: cards.Talk, names: Sequence[str]) -> str:
    if position["stage"] == "side" and position["card"]:
        return cards.sides(_BELOW, position["card"])
    if position["stage"] == "clue" and position["hand"]:
        return cards.hand(_BELOW, position["hand"])
    return cards.talk(_BELOW, position, said, names)
