"""Phase 3, politics: an intrigue seats one politician and dismisses another."""

import numpy as np

from noria_env.rules.actions import DISMISS, SEAT
from noria_env.rules.records import Board, State, mover
from noria_env.rules.words import DISMISSING, NONE, NUM_CHAMBERS, POLITICS
from tabletop.kit import rule


@rule
def intrigue_cost(state: State, board: Board) -> int:
    return board.intrigue_base[state.round_number - 1] << state.turn.intrigues


@rule
def seat_politician(state: State, board: Board, chamber: int) -> None:
    mover(state).knowledge -= intrigue_cost(state, board)
    state.turn.intrigues += 1
    state.turn.may_go_again, state.turn.in_use = False, NONE
    state.waiting[chamber] -= 1
    state.seated[chamber] += 1
    state.stage = POLITICS
    for other in range(NUM_CHAMBERS):
        if can_dismiss(state, board, other, chamber):
            state.stage, state.turn.just_seated = DISMISSING, chamber


@rule
def can_dismiss(state: State, board: Board, chamber: int, just_seated: int) -> bool:
    return state.waiting[chamber] > 0 and (chamber != just_seated or board.dismiss_any_chamber != 0)


@rule
def dismiss_politician(state: State, chamber: int) -> None:
    state.waiting[chamber] -= 1
    state.stage, state.turn.just_seated = POLITICS, NONE


@rule
def offer_seats(state: State, board: Board, legal: np.ndarray) -> None:
    if mover(state).knowledge >= intrigue_cost(state, board):
        for chamber in range(NUM_CHAMBERS):
            legal[SEAT + chamber] = state.waiting[chamber] > 0


@rule
def offer_dismissals(state: State, board: Board, legal: np.ndarray) -> None:
    for chamber in range(NUM_CHAMBERS):
        legal[DISMISS + chamber] = can_dismiss(state, board, chamber, state.turn.just_seated)
