"""A player's panel: name and score, the wheel, and the stocks."""

from noria_env.display.pictures.icons import disc, icon
from noria_env.display.pictures.wheel import RADIUS, influence_buttons, wheel
from noria_env.rules import words
from noria_env.rules.records import Board, State
from noria_env.rules.scoring import score
from tabletop.kit import drawing as svg

STOCKS = svg.Box(0, 0, 272, 97)


def player_panel(box: svg.Box, state: State, board: Board, seat: int, name: str) -> str:
    """A wide box has the stocks beside the wheel, and a narrow one below it."""
    if box.width > 2 * STOCKS.width:
        scale, centre, left, top = 1.16, (152.0, 208.0), box.width - STOCKS.width - 12, 166.0
    else:
        scale, centre, left, top = 1, (box.width / 2, 38.0 + RADIUS), (box.width - STOCKS.width) / 2, box.height - 104
    parts = (
        labelled_wheel(state, seat, *centre, scale),
        svg.at(left, top, stocks(state, board, seat)),
        svg.at(left, top - 26, in_hand(state, board, seat, STOCKS.width, 22)),
    )
    return framed(box, state, board, seat, name, *parts)


def framed(box: svg.Box, state: State, board: Board, seat: int, name: str, *parts: str) -> str:
    """Under the player's name and score."""
    colour = svg.SEAT_COLOURS[seat]
    top = (
        svg.badge(22, 20, seat, colour, 12),
        svg.text(40, 20, name, 15, colour, bold=True, room=box.width - 130),
        svg.text(box.width - 36, 20, score(state, board, seat), 20, svg.CREAM, "end", bold=True),
        svg.text(box.width - 12, 22, "pts", 12, svg.MUTED, "end"),
        svg.mark(f"points {seat}", svg.Box(box.width - 78, 6, 71, 28)),
    )
    return svg.panel(box, "", *top, *parts, outline=colour if seat == state.to_move else svg.EDGE)


def labelled_wheel(state: State, seat: int, x: float, y: float, scale: float) -> str:
    reach = scale * RADIUS
    left = max(x - reach - 20, 12)
    halves = svg.text(left, y - reach + 10, "active", 12, svg.BRASS) + svg.text(
        left, y + reach - 10, "inactive", 12, svg.MUTED
    )
    return svg.at(x, y, wheel(state, seat), scale=scale) + halves


def in_hand(state: State, board: Board, seat: int, width: float, height: float) -> str:
    """For the seat to move: the ways to change its wheel or, later in the turn, the discs that it has bought."""
    if seat != state.to_move:
        return ""
    if state.stage == words.INFLUENCE:
        return influence_buttons(state, board, width, height)
    bought = state.turn.waiting[: state.turn.num_waiting].tolist()
    discs = "".join(disc(kind, 66 + 25 * place, height / 2, 11) for place, kind in enumerate(bought))
    return discs and svg.text(4, height / 2, "to place", 12, svg.MUTED) + discs


def stocks(state: State, board: Board, seat: int) -> str:
    player = state.players[seat]

    def cell(box: svg.Box, name: str, explanation: str, content: str) -> str:
        inner = svg.Box(1.5, 0, box.width - 3, box.height)
        spot = svg.spot(f"stock {name}", inner, 6) if seat == state.to_move and name in words.ITEMS else ""
        drawn = svg.tip(explanation, svg.rect(inner, svg.WELL, 6), content)
        return svg.at(box.x, box.y, drawn, svg.mark(f"{name} {seat}", inner, 6), spot)

    pitch = STOCKS.width / 4
    income = svg.text(pitch / 2, 36, f"+{board.income[player.factories_built]} a turn", 11, svg.MUTED, "middle")
    knowledge = _count("knowledge", player.knowledge, pitch) + income
    parts = [cell(svg.Box(0, 0, pitch, 47), "knowledge", f"{player.knowledge} knowledge", knowledge)]
    for resource, name in enumerate(words.RESOURCES):
        held, ships = player.resources[resource], player.ships[resource]
        fleet = svg.text(pitch / 2, 36, f"{ships} ship{'s' * int(ships != 1)}", 11, svg.MUTED, "middle")
        box = svg.Box(pitch * (resource + 1), 0, pitch, 47)
        parts.append(cell(box, name, f"{held} {name}", _count(name, held, pitch) + fleet))
    pitch = STOCKS.width / (words.NUM_GOODS + 1)
    built = _fraction("factory", player.factories_built, board.factories, pitch)
    parts.append(cell(svg.Box(0, 50, pitch, 47), "factories", f"{player.factories_built} factories built", built))
    for good, name in enumerate(words.GOODS):
        full, empty = player.goods[good], player.empty_warehouses[good]
        box, content = svg.Box(pitch * (good + 1), 50, pitch, 47), _fraction(name, full, full + empty, pitch)
        parts.append(cell(box, name, f"{name} warehouses: {full} full, {empty} empty", content))
    return "".join(parts)


def _count(name: str, count: int, width: float) -> str:
    return icon(name, width / 2 - 13, 16, 19) + svg.text(width / 2 + 1, 16, count, 18, bold=True, room=width / 2 - 4)


def _fraction(name: str, count: int, most: int, width: float) -> str:
    if not most:
        return icon(name, width / 2, 23, 19, svg.EDGE)
    amount = svg.text(width / 2, 36, f"{count} / {most}", 12, svg.CREAM, "middle", bold=count > 0, room=width - 6)
    return icon(name, width / 2, 15, 19) + amount
