"""A player's panel: name and score, the wheel, and the stocks."""

from noria_env.display.pictures.icons import disc, icon
from noria_env.display.pictures.wheel import RADIUS, influence_buttons, wheel
from noria_env.rules import words
from noria_env.rules.records import Board, Player, State
from noria_env.rules.scoring import score
from tabletop.kit import drawing as svg

_STOCKS = 272  # the width of the stocks


def player_panel(box: svg.Box, state: State, board: Board, seat: int, name: str) -> str:
    """A wide box has the stocks beside the wheel, and a narrow one below it."""
    player, is_moving = state.players[seat], seat == int(state.to_move)
    if box.width > 2 * _STOCKS:
        scale, centre, left, top = 1.16, (152.0, 208.0), box.width - _STOCKS - 12, 166.0
    else:
        scale, centre, left, top = 1, (box.width / 2, 38.0 + RADIUS), (box.width - _STOCKS) / 2, box.height - 104
    reach = scale * RADIUS
    parts = [
        svg.badge(22, 20, seat, svg.SEAT_COLOURS[seat], 12),
        svg.text(40, 20, name, 15, svg.SEAT_COLOURS[seat], bold=True, room=box.width - 130),
        svg.text(box.width - 36, 20, score(state, board, seat), 20, svg.CREAM, "end", bold=True),
        svg.text(box.width - 12, 22, "pts", 12, svg.MUTED, "end"),
        svg.at(*centre, wheel(state, seat), scale=scale),
        svg.text(max(centre[0] - reach - 20, 12), centre[1] - reach + 10, "active", 12, svg.BRASS),
        svg.text(max(centre[0] - reach - 20, 12), centre[1] + reach - 10, "inactive", 12, svg.MUTED),
        svg.at(left, top, _stocks(player, board, is_moving)),
    ]
    if is_moving and state.stage == words.INFLUENCE:
        parts.append(svg.at(left, top - 26, influence_buttons(state, board, _STOCKS)))
    elif is_moving and state.turn.num_waiting:
        bought = state.turn.waiting[: state.turn.num_waiting].tolist()
        discs = (disc(kind, 66 + 25 * place, 0, 11) for place, kind in enumerate(bought))
        parts.append(svg.at(left, top - 15, svg.text(4, 0, "to place", 12, svg.MUTED), *discs))
    return svg.panel(box, "", *parts, outline=svg.SEAT_COLOURS[seat] if is_moving else svg.EDGE)


def _stocks(player: Player, board: Board, is_moving: bool) -> str:
    parts, pitch = [], _STOCKS / 4
    income = board.income[player.factories_built]
    knowledge = _count("knowledge", player.knowledge, pitch) + svg.text(
        pitch / 2, 36, f"+{income} a turn", 11, svg.MUTED, "middle"
    )
    parts.append(_cell(svg.Box(0, 0, pitch, 47), f"{player.knowledge} knowledge", knowledge, ""))
    for resource, name in enumerate(words.RESOURCES):
        held, ships = player.resources[resource], player.ships[resource]
        fleet = svg.text(pitch / 2, 36, f"{ships} ship{'s' * int(ships != 1)}", 11, svg.MUTED, "middle")
        box = svg.Box(pitch * (resource + 1), 0, pitch, 47)
        parts.append(_cell(box, f"{held} {name}", _count(name, held, pitch) + fleet, name * is_moving))
    pitch = _STOCKS / (words.NUM_GOODS + 1)
    built = _fraction("factory", player.factories_built, board.factories, pitch)
    parts.append(_cell(svg.Box(0, 50, pitch, 47), f"{player.factories_built} factories built", built, ""))
    for good, name in enumerate(words.GOODS):
        full, empty = player.goods[good], player.empty_warehouses[good]
        box, content = svg.Box(pitch * (good + 1), 50, pitch, 47), _fraction(name, full, full + empty, pitch)
        parts.append(_cell(box, f"{name} warehouses: {full} full, {empty} empty", content, name * is_moving))
    return "".join(parts)


def _cell(box: svg.Box, explanation: str, content: str, item: str) -> str:
    inner = svg.Box(1.5, 0, box.width - 3, box.height)
    return svg.at(
        box.x,
        box.y,
        svg.tip(explanation, svg.rect(inner, svg.WELL, 6), content),
        item and svg.spot(f"stock {item}", inner, 6),
    )


def _count(name: str, count: int, width: float) -> str:
    return icon(name, width / 2 - 13, 16, 19) + svg.text(width / 2 + 1, 16, count, 18, bold=True, room=width / 2 - 4)


def _fraction(name: str, count: int, most: int, width: float) -> str:
    if not most:
        return icon(name, width / 2, 23, 19, svg.EDGE)
    amount = svg.text(width / 2, 36, f"{count} / {most}", 12, svg.CREAM, "middle", bold=count > 0, room=width - 6)
    return icon(name, width / 2, 15, 19) + amount
