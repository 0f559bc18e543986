"""Phase 1, influence: paying knowledge to rotate a ring or to swap two discs."""

import numpy as np

from noria_env.rules.actions import ROTATE_LARGE, ROTATE_MIDDLE, SWAP, SWAP_PAIRS
from noria_env.rules.records import Board, State, mover
from noria_env.rules.wheel import turn_ring
from tabletop.kit import rule

ROTATE_BASE, SWAP_BASE = 1, 2


@rule
def influence_cost(state: State, board: Board, base: int) -> int:
    return (base + int(state.round_number >= board.late_round)) << state.turn.influences


@rule
def offer_influence(state: State, board: Board, legal: np.ndarray) -> None:
    player = mover(state)
    legal[ROTATE_MIDDLE] = legal[ROTATE_LARGE] = player.knowledge >= influence_cost(state, board, ROTATE_BASE)
    if player.knowledge >= influence_cost(state, board, SWAP_BASE):
        for pair in range(len(SWAP_PAIRS)):
            legal[SWAP + pair] = player.wheel[SWAP_PAIRS[pair, 0]] != player.wheel[SWAP_PAIRS[pair, 1]]


@rule
def rotate(state: State, board: Board, ring: tuple[int, int]) -> None:
    mover(state).knowledge -= influence_cost(state, board, ROTATE_BASE)
    state.turn.influences += 1
    turn_ring(mover(state), ring)


@rule
def swap(state: State, board: Board, first: int, second: int) -> None:
    player = mover(state)
    player.knowledge -= influence_cost(state, board, SWAP_BASE)
    state.turn.influences += 1
    player.wheel[first], player.wheel[second] = player.wheel[second], player.wheel[first]
