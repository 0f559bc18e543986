"""The shared board: paths beside their chambers, the market and the workshop."""

from noria_env.display import prices
from noria_env.display.pictures.icons import disc, icon, price_tag
from noria_env.rules import black_market, words
from noria_env.rules.politics import intrigue_cost
from noria_env.rules.records import Board, State
from noria_env.rules.scoring import chamber_value, multiplier
from tabletop.kit import drawing as svg

_ROW = 42  # its height
_CELL = 40  # its width
_TRACK = 168  # where it begins
_CHAMBER = 580  # where it begins
_SCORED = {words.SPECIALIZATION: "your highest level", words.DIVISION: "your lowest level"}


def shopper(state: State, seat: int | None) -> int:
    """Whose prices to show: the viewer's or, for someone with no seat, the mover's."""
    return seat if seat is not None and seat >= 0 else max(int(state.to_move), 0)


def paths(box: svg.Box, state: State, board: Board, seat: int) -> str:
    """Each row reads as its score: a level, times the chamber's value. The prices are those for `seat`."""
    levels = (svg.text(_TRACK + _CELL * (level + 0.5), 18, level, 12, svg.MUTED, "middle") for level in range(10))
    headings = svg.heading(_CHAMBER + 4, 17, "Chambers") + intrigue_price(state, board, box.width)
    rows = (svg.at(0, 32 + _ROW * row, _row(state, board, seat, row, box.width)) for row in range(words.NUM_CHAMBERS))
    whose = svg.text(70, 17, f"prices for seat {seat}", 12, svg.MUTED)
    return svg.panel(box, "Paths", whose, *levels, headings, *rows)


def intrigue_price(state: State, board: Board, right: float) -> str:
    price = price_tag({"knowledge": int(intrigue_cost(state, board))}, right - 44, 17, 13)
    explanation = "An intrigue seats a politician in one chamber, and dismisses one who waits at another"
    return svg.tip(explanation, svg.text(right - 50, 17, "to seat one", 12, svg.MUTED, "end")) + price


def row_title(state: State, board: Board, seat: int, row: int) -> str:
    """A path's name over its next price, or another chamber's over what it pays for."""
    name = svg.text(14, 10, words.CHAMBERS[row].capitalize(), 15, bold=True)
    if row >= words.NUM_PATHS:
        return name + svg.text(14, 28, _SCORED[row], 12, svg.MUTED)
    if state.players[seat].levels[row] == words.TOP_LEVEL:
        return name
    price = price_tag(prices.level_price(state, board, seat, row), 44, 28, 13)
    return name + svg.text(14, 28, "next", 12, svg.MUTED) + price


def _row(state: State, board: Board, seat: int, row: int, width: float) -> str:
    parts = [row_title(state, board, seat, row)]
    is_path = row < words.NUM_PATHS
    standing = [multiplier(state.players[other], row) for other in range(board.num_players)]
    for level in range(words.TOP_LEVEL + 1):
        cell = svg.Box(_TRACK + _CELL * level + 1, 0, _CELL - 2, _ROW - 4)
        here = [other for other, reached in enumerate(standing) if reached == level]
        parts.append(svg.rect(cell, "#2c3b60" if is_path and level else svg.WELL, 6))
        parts += [*_markers(cell, here), *(svg.mark(f"level {other} {row}", cell, 6) for other in here)]
    parts.append(bench(svg.Box(_CHAMBER, 0, width - _CHAMBER - 10, _ROW - 4), state, board, row))
    path = svg.spot(f"path {words.CHAMBERS[row]}", svg.Box(7, -1, _TRACK + 10 * _CELL - 6, _ROW - 2))
    return "".join(parts) + path * is_path


def _markers(cell: svg.Box, seats: list[int]) -> list[str]:
    places = {1: [(0, 0)], 2: [(-9, 0), (9, 0)]}.get(len(seats), [(-9, -9), (9, -9), (-9, 9), (9, 9)])
    x = cell.x + cell.width / 2
    y = cell.y + cell.height / 2
    radius = 12 if len(seats) == 1 else 9
    return [
        svg.badge(x + across, y + down, seat, svg.SEAT_COLOURS[seat], radius)
        for seat, (across, down) in zip(seats, places, strict=False)
    ]


def bench(box: svg.Box, state: State, board: Board, chamber: int) -> str:
    """Seated politicians are on the bench, whose free seats show the values to come. Those waiting are beside it."""
    seated = state.seated[chamber]
    waiting = state.waiting[chamber]
    value = chamber_value(state, board, chamber)
    parts = [
        svg.rect(box, svg.WELL),
        svg.text(box.x + 26, 19, f"\xd7{value}", 20, svg.BRASS, "middle", bold=True, room=46),
    ]
    parts += [_bench_seat(box.x + 65 + 25 * place, state, board, chamber, place) for place in range(words.POLITICIANS)]
    parts += [icon("politician", box.x + 166 + 12 * place, 19, 15) for place in range(waiting)]
    drawn = svg.tip(f"{value} points a level; {seated} politicians seated and {waiting} waiting", *parts)
    return drawn + svg.mark(f"chamber {chamber}", box) + svg.spot(f"chamber {words.CHAMBERS[chamber]}", box)


def _bench_seat(x: float, state: State, board: Board, chamber: int, place: int) -> str:
    """One that no waiting politician is left to take is struck out."""
    box = svg.Box(x - 11, 7, 22, 24)
    if place < state.seated[chamber]:
        return svg.rect(box, svg.BRASS, 5, stroke=svg.EDGE) + icon("politician", x, 19, 17, svg.INK)
    value = board.tracks[chamber, place + 1]
    if place < state.seated[chamber] + state.waiting[chamber]:
        return svg.rect(box, "none", 5, stroke=svg.EDGE) + svg.text(x, 19, value, 12, svg.CREAM, "middle", room=20)
    number = svg.text(x, 19, value, 12, svg.MUTED, "middle", room=20)
    strike = svg.stroke(f"M{x - 8} 27L{x + 8} 11", svg.MUTED, 1.5)
    return svg.tag("g", number, strike, opacity=0.45, data_lost=words.CHAMBERS[chamber])


def market(box: svg.Box, state: State, board: Board) -> str:
    pitch = (box.width - 12) / words.NUM_KINDS
    parts = []
    for kind, name in enumerate(words.KINDS):
        x = 6 + pitch * (kind + 0.5)
        stock = int(state.market[kind])
        parts += [
            svg.tag("g", disc(kind, x, 50, 17), opacity=1 if stock else 0.3),
            svg.text(x, 78, name, 11, svg.CREAM, "middle", room=pitch + 1),
            svg.text(x, 93, f"{stock} left", 11, svg.MUTED, "middle"),
            price_tag({"resources": int(state.prices[kind])}, x, 112, 13, centred=True),
            svg.mark(f"market {kind}", svg.Box(x - 21, 85, 42, 16), 5),
            svg.spot(f"market {name}", svg.Box(x - pitch / 2 + 1, 29, pitch - 2, 96)),
        ]
    legend = icon("resources", box.width - 96, 17, 14) + svg.text(
        box.width - 14, 17, "any resource", 12, svg.MUTED, "end"
    )
    return svg.panel(box, "Market", legend, *parts)


def workshop(box: svg.Box, board: Board) -> str:
    pitch = (box.width - 12) / words.NUM_GOODS
    parts = []
    for good, name in enumerate(words.GOODS):
        x = 6 + pitch * (good + 0.5)
        parts += [
            icon(name, x, 48, 26),
            svg.text(x, 73, name, 12, svg.CREAM, "middle"),
            price_tag(prices.recipe(board, good), x, 93, 12, centred=True),
            svg.spot(f"recipe {name}", svg.Box(x - pitch / 2 + 1, 29, pitch - 2, 78)),
        ]
    for name, x in (("simple", box.width - 132), ("complex", box.width - 70)):
        parts += [icon(name, x, 17, 14), svg.text(x + 11, 17, name, 12, svg.MUTED)]
    return svg.panel(box, "Goods", *parts, _black_market(box.width, box.height - 36))


def _black_market(width: float, top: float) -> str:
    deals = (
        ({"simple": 1}, {"knowledge": black_market.SIMPLE_PRICE}),
        ({"complex": 1}, {"knowledge": black_market.COMPLEX_PRICE}),
        ({"knowledge": black_market.RESOURCE_PRICE}, {"resources": 1}),
    )
    parts = [svg.rect(svg.Box(8, 0, width - 16, 28), svg.WELL), svg.text(16, 14, "Black market", 12, svg.MUTED)]
    for index, (given, taken) in enumerate(deals):
        arrow = svg.stroke("M28 14H39M35 10L39 14L35 18", svg.MUTED, 1.5)
        parts.append(
            svg.at(100 + (width - 106) / 3 * index, 0, price_tag(given, 0, 14, 12), arrow, price_tag(taken, 44, 14, 12))
        )
    return svg.at(0, top, *parts)
