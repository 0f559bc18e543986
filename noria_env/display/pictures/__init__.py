"""A Noria position as a picture of our own design."""

from collections.abc import Sequence

from noria_env.display.pictures import city
from noria_env.display.pictures.islands import islands
from noria_env.display.pictures.players import player_panel
from noria_env.rules.records import Board, State
from tabletop.kit import NOBODY
from tabletop.kit import drawing as svg

WIDTH, HEIGHT = 1200, 896
_INNER, _GAP = WIDTH - 2 * svg.MARGIN, 8


def draw(state: State, board: Board, seat: int | None, names: Sequence[str]) -> str:
    """Only with no `seat` are the tiles in the stack named."""
    status = "The game is over" if state.to_move == NOBODY else f"To move: {names[state.to_move]}"
    pitch = (_INNER + _GAP) / int(board.num_players)
    panels = (
        player_panel(svg.Box(svg.MARGIN + pitch * other, 490, pitch - _GAP, 396), state, board, other, name)
        for other, name in enumerate(names)
    )
    return svg.document(
        WIDTH,
        HEIGHT,
        f"Noria, round {state.round_number}",
        svg.banner(WIDTH, "Noria", status),
        _rounds(state, board),
        city.paths(svg.Box(svg.MARGIN, 46, 804, 290), state, board, city.shopper(state, seat)),
        city.market(svg.Box(824, 46, 364, 132), state, board),
        city.workshop(svg.Box(824, 186, 364, 150), board),
        islands(svg.Box(svg.MARGIN, 344, _INNER, 138), state, board, show_stack=seat is None),
        *panels,
    )


def _rounds(state: State, board: Board) -> str:
    """From the late round on, when influence costs more, the marks are taller."""
    pitch = 320 / int(board.rounds)
    parts = [svg.text(180, 24, f"Round {state.round_number} of {board.rounds}", 15, svg.MUTED)]
    for number in range(1, board.rounds + 1):
        height = 16 if number >= board.late_round else 8
        box = svg.Box(300 + pitch * (number - 1), 24 - height / 2, 0.8 * pitch, height)
        is_past = number <= state.round_number
        parts.append(svg.rect(box, svg.BRASS if is_past else "none", 3, stroke=svg.BRASS if is_past else svg.EDGE))
    return svg.tip(f"From round {board.late_round} on, influence costs more", *parts)
