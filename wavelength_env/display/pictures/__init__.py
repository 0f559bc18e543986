"""A Wavelength position as a picture of our own design. It draws all that it is given, so give it no secret."""

from collections.abc import Sequence

from tabletop.kit import drawing as svg
from wavelength_env.display.pictures import cards, teams
from wavelength_env.display.pictures.stage import centre_points, stage_of
from wavelength_env.display.text import _TASKS, Position

WIDTH, HEIGHT = 1200, 820
_HUB = WIDTH / 2, 400
_CARD, _CLUE = svg.Box(270, 446, 660, 70), svg.Box(270, 526, 660, 82)
_COLUMN, _BELOW = svg.Box(svg.MARGIN, 46, 232, 562), svg.Box(svg.MARGIN, 618, 880, 192)


def draw(position: Position, said: cards.Talk, names: Sequence[str], hand_order: Sequence[int]) -> str:
    to_move, stage = position["to_move"], stage_of(position)
    status = "The game is over" if to_move is None else f"{names[to_move]}: {_TASKS[position['stage']]}"
    return svg.document(
        WIDTH,
        HEIGHT,
        f"Wavelength, turn {position['turn']}",
        svg.banner(WIDTH, "Wavelength", status),
        svg.text(270, 24, f"Turn {position['turn']}" + ", tie-break" * bool(position["tie_break"]), 15, svg.MUTED),
        teams.column(_COLUMN, position, 0, names),
        teams.column(_COLUMN._replace(x=WIDTH - svg.MARGIN - _COLUMN.width), position, 1, names),
        svg.at(*_HUB, stage.dial()),
        stage.card(_CARD, 24),
        stage.words(_CLUE, 34),
        _below(position, said, names, hand_order),
        cards.last_turn(svg.Box(900, _BELOW.y, 288, _BELOW.height), position["last_turn"], centre_points(position)),
    )


def _below(position: Position, said: cards.Talk, names: Sequence[str], hand_order: Sequence[int]) -> str:
    if position["stage"] == "side" and position["card"]:
        return cards.sides(_BELOW, position["card"])
    if position["stage"] == "clue" and position["hand"]:
        return cards.hand(_BELOW, position["hand"], hand_order)
    return cards.talk(_BELOW, position, said, names)
