"""The columns beside the dial: a score, and what each seat is and has done this turn."""

from collections.abc import Sequence

from tabletop.kit import drawing as svg
from wavelength_env.display import text as wording
from wavelength_env.display.pictures.dial import SCREEN
from wavelength_env.display.text import Position
from wavelength_env.rules import words

_SEATS_TOP = 112
_ROLES = {"psychic": "psychic", "teammate": "guessing", "rival": "rival"}


def seat_badge(position: Position, seat: int, x: float, y: float, radius: float = 11) -> str:
    team = seat % len(position["scores"])
    return svg.badge(x, y, seat, svg.SEAT_COLOURS[team], radius, square=team == 1)


def column(box: svg.Box, position: Position, side: int, names: Sequence[str]) -> str:
    """One team or, in co-op, half of the table."""
    scores, half = position["scores"], (len(names) + 1) // 2
    if len(scores) == 2:
        seats, title = range(side, len(names), 2), f"Team {side}"
        top = _score(box.width, scores[side], words.POINTS_TO_WIN, svg.SEAT_COLOURS[side])
    elif side == 0:
        seats, title = range(half), "Score"
        top = _score(box.width, scores[0], words.COOP_POINTS_TO_WIN, svg.SEAT_COLOURS[0])
    else:
        seats, title, top = range(half, len(names)), "Cards left", _cards(position["cards_left"])
    pitch = min((box.height - _SEATS_TOP - 4) / half, 92)
    rows = (
        svg.at(
            8,
            _SEATS_TOP + pitch * row,
            seat_card(svg.Box(0, 0, box.width - 16, pitch - 6), position, seat, names[seat]),
        )
        for row, seat in enumerate(seats)
    )
    is_playing = len(scores) == 2 and position["psychic"] % 2 == side and position["to_move"] is not None
    label = svg.text(box.width - 14, 17, "playing", 13, svg.SEAT_COLOURS[side], "end", bold=True) * is_playing
    return svg.panel(box, title, label, top, *rows, outline=svg.SEAT_COLOURS[side] if is_playing else svg.EDGE)


def _score(width: float, score: int, goal: int, colour: str) -> str:
    pitch = (width - 24) / goal
    pips = (
        svg.rect(svg.Box(14 + pitch * pip, 88, pitch - 4, 12), colour if pip < score else svg.WELL, 3, stroke=svg.EDGE)
        for pip in range(goal)
    )
    aim = svg.text(width - 14, 66, f"{goal} to win", 14, svg.MUTED, "end")
    return svg.text(14, 56, score, 46, colour, bold=True, room=width - 100) + aim + "".join(pips)


def _cards(count: int) -> str:
    cards = (
        svg.rect(svg.Box(84 + 12 * card, 38, 30, 44), SCREEN, 5, stroke=svg.CREAM) for card in range(min(count, 9))
    )
    return svg.text(14, 56, count, 46, svg.CREAM, bold=True, room=64) + "".join(cards)


def seat_card(box: svg.Box, position: Position, seat: int, name: str) -> str:
    is_moving, role, middle = seat == position["to_move"], wording.role(position, seat), box.height / 2
    facts = [_ROLES[role]] + ["to move"] * is_moving
    done = [
        f"{label} {position[key][seat]}"
        for key, label in (("readings", "reads"), ("dials", "dial"), ("heckles", "says"), ("votes", "votes"))
        if position[key] and position[key][seat] is not None
    ]
    top = middle - (17 if done else 9)
    return "".join(
        (
            svg.rect(box, svg.WELL, 10, stroke=svg.CREAM if is_moving else "none", stroke_width=2),
            seat_badge(position, seat, 22, middle, 14),
            svg.text(44, top, name, 15, bold=True, room=box.width - 50),
            svg.text(
                44,
                top + 18,
                ", ".join(facts),
                13,
                svg.BRASS if role == "psychic" else svg.MUTED,
                bold=role == "psychic",
            ),
            svg.text(44, top + 35, ", ".join(done), 13, room=box.width - 48) if done else "",
        )
    )
