"""The row of islands: those revealed, and then the stack."""

from noria_env.display import prices
from noria_env.display.pictures.icons import icon, price_tag
from noria_env.rules import words
from noria_env.rules.journey import ambassadors_on
from noria_env.rules.records import Board, State
from tabletop.kit import drawing as svg

CARD = svg.Box(0, 0, 160, 138)
_ROCK = "M6 62H154L148 100L130 112L120 126L98 124L82 136L62 123L42 125L30 110L12 102z"
_GRASS = "M4 62C4 50 156 50 156 62C156 72 4 72 4 62z"
_CLOUD = "M48 84a15 15 0 0 1 3-30a23 23 0 0 1 44-7a19 19 0 0 1 18 37z"


def islands(box: svg.Box, state: State, board: Board, *, show_stack: bool) -> str:
    count = int(state.num_islands)
    pitch = min((box.width + 8) / max(count, 1), 1.5 * CARD.width)
    scale = min((pitch - 8) / CARD.width, 1)
    left = box.x + (box.width - pitch * count + pitch - scale * CARD.width) / 2
    cards = [island_card(state, board, index, show_stack) for index in range(count)]
    return "".join(svg.at(left + pitch * index, box.y, card, scale=scale) for index, card in enumerate(cards))


def island_card(state: State, board: Board, index: int, show_stack: bool) -> str:
    return _island(state, board, index) if index < state.num_revealed else _unexplored(state, index, show_stack)


def _unexplored(state: State, index: int, show_stack: bool) -> str:
    is_top = index == int(state.num_revealed)
    label = ("Next to explore" if is_top else "Unexplored") + (f": tile {state.islands[index].tile}" * show_stack)
    frame = svg.rect(CARD, svg.WELL, 12, stroke=svg.EDGE, stroke_dasharray="5 5")
    cloud = svg.shape(_CLOUD, "#2c3b60") + svg.text(80, 63, "?", 26, svg.MUTED, "middle", bold=True)
    return frame + cloud + svg.text(80, 106, label, 13, svg.MUTED, "middle") + svg.spot("stack", CARD, 12) * is_top


def _island(state: State, board: Board, index: int) -> str:
    visitors = [seat for seat in range(board.num_players) if state.players[seat].island == index]
    is_here = state.to_move in visitors
    parts = [svg.rect(CARD, "#27456e", 12), svg.shape(_ROCK, "#5b4d55"), svg.shape(_GRASS, "#5fa87c")]
    parts.append(svg.text(10, 15, f"Island {index}", 13, bold=True))
    parts += [svg.badge(146 - 19 * n, 15, seat, svg.SEAT_COLOURS[seat], 9) for n, seat in enumerate(visitors)]
    parts += [_ships(state, index, resource, is_here) for resource in range(words.NUM_RESOURCES)]
    spaces = int(board.tiles[state.islands[index].tile].num_spaces)
    for space in range(spaces):
        width = 144 / max(spaces, 3)
        box = svg.Box(80 + width * (space - spaces / 2) + 2, 72, width - 4, 36)
        parts += [
            _space(box, state, board, index, space),
            svg.spot(f"space {space}", box._replace(y=70, height=40), 6) * is_here,
        ]
    if state.stage == words.ON_JOURNEY and not is_here:
        fare = price_tag({"resources": ambassadors_on(state, board, index)}, 86, 123, 12)
        parts += [svg.rect(svg.Box(44, 113, 72, 20), svg.WELL, 10), svg.text(54, 123, "fare", 12, svg.MUTED), fare]
    return "".join(parts) + svg.mark(f"island {index}", CARD, 12) + svg.spot(f"island {index}", CARD, 12)


def _ships(state: State, index: int, resource: int, is_here: bool) -> str:
    name, count = words.RESOURCES[resource], int(state.islands[index].ships[resource])
    hull = svg.shape("M3 19H45L39 26H9z", svg.CREAM)
    cargo = svg.text(22, 9, count, 15, svg.CREAM, "end", bold=True, room=20) + icon(name, 32, 9, 16)
    ship = svg.tag("g", svg.tip(f"{count} {name} ships", hull, cargo), opacity=1 if count else 0.35)
    return svg.at(8 + 48 * resource, 29, ship, svg.spot(f"ship {name}", svg.Box(1, -5, 46, 40), 6) * is_here)


def _space(box: svg.Box, state: State, board: Board, index: int, space: int) -> str:
    island, x, y = state.islands[index], box.x + box.width / 2, box.y + box.height / 2
    if (builder := int(island.builders[space])) != words.NONE:
        factory = icon("factory", x, y, 32, svg.SEAT_COLOURS[builder])
        return svg.tip(
            f"seat {builder}'s factory", factory, svg.text(x, y + 5, builder, 14, svg.INK, "middle", bold=True)
        )
    goods = prices.warehouses(board, island.tile, space)
    shown = goods[:4]
    pitch = (box.width - 4) / max(len(shown), 2)
    symbols = (icon(good, x + pitch * (n - (len(shown) - 1) / 2), y, pitch - 2) for n, good in enumerate(shown))
    return svg.tip(f"a factory here has warehouses for: {', '.join(goods)}", svg.rect(box, svg.WELL, 6), *symbols)
