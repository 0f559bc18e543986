"""Phase 4, administration: the wheel turns, factories pay, new discs are placed, and the turn passes."""

import numpy as np

from noria_env.rules.actions import PLACE
from noria_env.rules.records import Board, State, mover
from noria_env.rules.wheel import RINGS, turn_ring
from noria_env.rules.words import EMPTY, INFLUENCE, MAX_WAITING, NONE, NUM_SLOTS, OVER, PLACING
from tabletop.kit import NOBODY, rule


@rule
def forget_turn(state: State) -> None:
    turn = state.turn
    turn.start_choices = turn.influences = turn.spent = turn.used = turn.intrigues = 0
    turn.may_go_again = turn.went_again = False
    turn.in_use = turn.just_seated = NONE


@rule
def begin_turn(state: State, seat: int) -> None:
    forget_turn(state)
    state.to_move, state.stage = seat, INFLUENCE


@rule
def end_turn(state: State, board: Board) -> None:
    player = mover(state)
    for ring in RINGS:
        turn_ring(player, ring)
    player.knowledge += board.income[player.factories_built]
    forget_turn(state)
    pass_turn(state, board)


@rule
def place(state: State, board: Board, slot: int) -> None:
    turn = state.turn
    mover(state).wheel[slot] = turn.waiting[0]
    for index in range(1, MAX_WAITING):
        turn.waiting[index - 1] = turn.waiting[index]
    turn.waiting[MAX_WAITING - 1] = 0
    turn.num_waiting -= 1
    pass_turn(state, board)


@rule
def pass_turn(state: State, board: Board) -> None:
    if state.turn.num_waiting > 0:
        state.stage = PLACING
    elif state.to_move + 1 < board.num_players:
        begin_turn(state, state.to_move + 1)
    elif state.round_number < board.rounds:
        state.round_number += 1
        begin_turn(state, 0)
    else:
        state.to_move, state.stage = NOBODY, OVER


@rule
def offer_places(state: State, board: Board, legal: np.ndarray) -> None:
    for slot in range(NUM_SLOTS):
        legal[PLACE + slot] = board.replace_discs != 0 or mover(state).wheel[slot] == EMPTY
