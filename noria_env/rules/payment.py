"""Costs of the payer's choice, which are paid a unit at a time, and the end of a disc's action."""

import numpy as np

from noria_env.rules.actions import PAY
from noria_env.rules.records import Player, State, mover
from noria_env.rules.words import (
    ACTIONS,
    ANY_COMPLEX,
    ANY_RESOURCE,
    ANY_SIMPLE,
    FIRST_COMPLEX,
    NONE,
    NUM_GOODS,
    NUM_RESOURCES,
    ON_ISLAND,
    PAYING,
)
from tabletop.kit import rule


@rule
def resources_held(player: Player) -> int:
    return player.resources[0] + player.resources[1] + player.resources[2]


@rule
def simple_goods_held(player: Player) -> int:
    return player.goods[0] + player.goods[1] + player.goods[2]


@rule
def complex_goods_held(player: Player) -> int:
    return player.goods[3] + player.goods[4]


@rule
def grade_of(good: int) -> int:
    return ANY_SIMPLE if good < FIRST_COMPLEX else ANY_COMPLEX


@rule
def give_up_good(player: Player, good: int) -> None:
    player.goods[good] -= 1
    player.empty_warehouses[good] += 1


@rule
def offer_payment(state: State, legal: np.ndarray) -> None:
    player, owed = mover(state), state.turn.owed
    if owed[ANY_SIMPLE] + owed[ANY_COMPLEX] > 0:  # goods come first
        for good in range(NUM_GOODS):
            legal[PAY + NUM_RESOURCES + good] = owed[grade_of(good)] > 0 and player.goods[good] > 0
    else:
        for resource in range(NUM_RESOURCES):
            legal[PAY + resource] = player.resources[resource] > 0


@rule
def pay(state: State, item: int) -> None:
    if item < NUM_RESOURCES:
        mover(state).resources[item] -= 1
        state.turn.owed[ANY_RESOURCE] -= 1
    else:
        give_up_good(mover(state), item - NUM_RESOURCES)
        state.turn.owed[grade_of(item - NUM_RESOURCES)] -= 1
    settle(state)


@rule
def settle(state: State) -> None:
    """Ask for what is still owed, or else go on."""
    turn = state.turn
    if turn.owed[ANY_RESOURCE] + turn.owed[ANY_SIMPLE] + turn.owed[ANY_COMPLEX] > 0:
        state.stage = PAYING
    elif turn.travelling:
        state.stage, turn.travelling = ON_ISLAND, False
    else:
        finish_action(state)


@rule
def finish_action(state: State) -> None:
    state.stage = ACTIONS
    for good in range(NUM_GOODS):
        state.turn.produced[good] = 0
    if not state.turn.may_go_again:
        state.turn.in_use = NONE
