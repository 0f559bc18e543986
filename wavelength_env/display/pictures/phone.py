"""The same position for a phone. The sides, the hand and the talk are left to the page's buttons and its log."""

import math
from collections.abc import Sequence

from tabletop.kit import drawing as svg
from wavelength_env.display.pictures import cards, teams
from wavelength_env.display.pictures.stage import centre_points, stage_of
from wavelength_env.display.text import Position
from wavelength_env.rules import words

_WIDTH = svg.PHONE_WIDTH
_HUB, _CARD = (_WIDTH / 2, 188), svg.Box(0, 206, _WIDTH, 50)
_CLUE_SIZE, _SEAT = 20, svg.Box(0, 0, (_WIDTH - 6) / 2, 62)


def panels(position: Position, names: Sequence[str]) -> list[str]:
    last = cards.last_turn(svg.Box(0, 0, _WIDTH, 192), position["last_turn"], centre_points(position))
    return [_stage(position), _seats(position, names), svg.document(_WIDTH, 192, "Last turn", last)]


def _stage(position: Position) -> str:
    """It grows with a long clue."""
    stage = stage_of(position)
    size = _CLUE_SIZE if len(stage.clue) < 60 else 14
    lines = len(svg.wrapped(stage.clue, size, _WIDTH - 24))
    clue = svg.Box(0, _CARD.y + _CARD.height + 6, _WIDTH, 20 + 1.2 * size * lines + 36 * bool(stage.caption))
    dial = svg.at(*_HUB, stage.dial(type_scale=1.7), scale=0.455)
    parts = _scores(position), dial, stage.card(_CARD, 16), stage.words(clue, size)
    return svg.document(_WIDTH, clue.y + clue.height + 1, f"Wavelength, turn {position['turn']}", *parts)


def _scores(position: Position) -> str:
    scores, colours = position["scores"], svg.SEAT_COLOURS
    if len(scores) == 2:
        corners = [(f"Team {team}", f"{scores[team]} / {words.POINTS_TO_WIN}", colours[team]) for team in range(2)]
    else:
        corners = [
            ("Score", f"{scores[0]} / {words.COOP_POINTS_TO_WIN}", colours[0]),
            ("Cards left", position["cards_left"], svg.CREAM),
        ]
    turn = f"Turn {position['turn']}" + ", tie-break" * bool(position["tie_break"])
    parts = [svg.text(_WIDTH / 2, 10, turn, 13, svg.MUTED, "middle")]
    for (label, number, colour), (x, anchor) in zip(corners, ((2, "start"), (_WIDTH - 2, "end")), strict=True):
        parts += [svg.text(x, 10, label, 13, svg.MUTED, anchor), svg.text(x, 32, number, 22, colour, anchor, bold=True)]
    return "".join(parts)


def _seats(position: Position, names: Sequence[str]) -> str:
    """Two abreast, so that each team has a column."""
    across, down = _SEAT.width + 4, _SEAT.height + 6
    seats = (
        svg.at(1 + across * (seat % 2), 2 + down * (seat // 2), teams.seat_card(_SEAT, position, seat, name))
        for seat, name in enumerate(names)
    )
    return svg.document(_WIDTH, down * math.ceil(len(names) / 2), "Seats", *seats)
