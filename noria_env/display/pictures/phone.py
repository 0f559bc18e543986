"""The same position for a phone: narrow panels, whose text can be read and whose places a finger can hit."""

import math
from collections.abc import Sequence

from noria_env.display.pictures import city, players
from noria_env.display.pictures.islands import CARD, island_card
from noria_env.rules import words
from noria_env.rules.records import Board, State
from noria_env.rules.scoring import multiplier, score
from tabletop.kit import drawing as svg

_WIDTH = svg.PHONE_WIDTH
_ROW, _STANDINGS, _OWN, _RIVAL = 46, 36, 474, 430  # heights


def panels(state: State, board: Board, seat: int | None, names: Sequence[str]) -> list[str]:
    """The viewer's own wheel comes first, and the rivals' last."""
    own = city.shopper(state, seat)
    first = _standings(state, board), svg.at(0, _STANDINGS, _player(state, board, own, names[own], _OWN))
    rivals = (other for other in range(len(names)) if other != own)
    return [
        svg.document(_WIDTH, _STANDINGS + _OWN, names[own], *first),
        _paths(state, board, own),
        _chambers(state, board),
        svg.document(
            _WIDTH,
            290,
            "Market and goods",
            city.market(svg.Box(0, 0, _WIDTH, 132), state, board),
            city.workshop(svg.Box(0, 140, _WIDTH, 150), board),
        ),
        _islands(state, board, show_stack=seat is None),
        *(
            svg.document(_WIDTH, _RIVAL, names[other], _player(state, board, other, names[other], _RIVAL))
            for other in rivals
        ),
    ]


def _standings(state: State, board: Board) -> str:
    parts = [svg.text(2, 16, f"Round {state.round_number} of {board.rounds}", 14, svg.BRASS, bold=True, room=104)]
    for seat in range(board.num_players):
        x = _WIDTH - 57 * (board.num_players - seat)
        parts.append(svg.badge(x + 11, 16, seat, svg.SEAT_COLOURS[seat]))
        parts.append(svg.text(x + 24, 16, score(state, board, seat), 16, bold=True, room=32))
    return "".join(parts)


def _player(state: State, board: Board, seat: int, name: str, height: int) -> str:
    parts = (
        svg.at(8, 38, players.stocks(state, board, seat), scale=(_WIDTH - 16) / players.STOCKS.width),
        players.labelled_wheel(state, seat, _WIDTH / 2, 292, 1.13),
        svg.at(8, _OWN - 48, players.in_hand(state, board, seat, _WIDTH - 16, 42)) * (height == _OWN),
    )
    return players.framed(svg.Box(0, 0, _WIDTH, height), state, board, seat, name, *parts)


def _listing(title: str, heading: str, rows: Sequence[str]) -> str:
    box = svg.Box(0, 0, _WIDTH, 38 + _ROW * len(rows))
    placed = (svg.at(0, 36 + _ROW * index, row) for index, row in enumerate(rows))
    return svg.document(box.width, box.height, title, svg.panel(box, title, heading, *placed))


def _paths(state: State, board: Board, shopper: int) -> str:
    """Each seat has a column, with its levels as numbers."""
    columns = [_WIDTH - 8 - 36 * (board.num_players - seat) for seat in range(board.num_players)]
    badges = (svg.badge(x + 16, 17, seat, svg.SEAT_COLOURS[seat]) for seat, x in enumerate(columns))
    rows = []
    for row, name in enumerate(words.CHAMBERS):
        parts = [city.row_title(state, board, shopper, row)]
        for seat, x in enumerate(columns):
            cell, level = svg.Box(x, 2, 32, 34), multiplier(state.players[seat], row)
            number = svg.text(x + 16, 19, level, 18, svg.SEAT_COLOURS[seat], "middle", bold=True)
            parts += [svg.rect(cell, svg.WELL, 6), number, svg.mark(f"level {seat} {row}", cell, 6)]
        spot = svg.spot(f"path {name}", svg.Box(5, -2, _WIDTH - 10, _ROW - 3)) if row < words.NUM_PATHS else ""
        rows.append("".join(parts) + spot)
    return _listing("Paths", svg.text(70, 17, f"prices for seat {shopper}", 12, svg.MUTED) + "".join(badges), rows)


def _chambers(state: State, board: Board) -> str:
    rows = [
        svg.text(12, 20, name.capitalize(), 14, bold=True, room=104)
        + city.bench(svg.Box(119, 0, 215, 41), state, board, row)
        for row, name in enumerate(words.CHAMBERS)
    ]
    return _listing("Chambers", city.intrigue_price(state, board, _WIDTH), rows)


def _islands(state: State, board: Board, *, show_stack: bool) -> str:
    """Two abreast. Of the stack, only its top and its size are shown."""
    count, hidden = min(state.num_revealed + 1, state.num_islands), state.num_islands - state.num_revealed
    scale, pitch = (_WIDTH - 8) / (2 * CARD.width), 152
    cards = (
        svg.at(
            (_WIDTH + 8) / 2 * (index % 2),
            28 + pitch * (index // 2),
            island_card(state, board, index, show_stack),
            scale=scale,
        )
        for index in range(count)
    )
    heading = svg.heading(14, 12, "Islands") + svg.text(_WIDTH - 14, 12, f"{hidden} unexplored", 12, svg.MUTED, "end")
    return svg.document(_WIDTH, 24 + pitch * math.ceil(count / 2), "Islands", heading, *cards)
