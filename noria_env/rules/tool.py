"""The tool disc: upgrade a disc, or produce goods."""

import numpy as np

from noria_env.rules.actions import PRODUCE, UPGRADE
from noria_env.rules.payment import finish_action
from noria_env.rules.records import Board, State, mover
from noria_env.rules.wheel import ACTIVE, has
from noria_env.rules.words import EMPTY, NUM_GOODS, NUM_RESOURCES, NUM_SLOTS, PRODUCING, UPGRADED
from tabletop.kit import rule


@rule
def upgradable_slots(state: State, in_use: int) -> int:
    """Plain discs in the inactive half or used earlier this turn, but for the disc in use."""
    plain = 0
    for slot in range(NUM_SLOTS):
        plain |= int(mover(state).wheel[slot] < EMPTY) << slot
    return plain & (~ACTIVE | state.turn.used) & ~(1 << in_use)


@rule
def upgrade(state: State, slot: int) -> None:
    mover(state).wheel[slot] += UPGRADED
    finish_action(state)


@rule
def is_within_limit(state: State, board: Board, good: int) -> bool:
    """Whether this action may make one more of a good."""
    produced = state.turn.produced
    if board.goods_per_kind == 0:
        return True
    if not board.several_of_one_good:
        return produced[good] < board.goods_per_kind
    most_of_another = 0
    for other in range(NUM_GOODS):
        most_of_another = max(most_of_another, produced[other] if other != good else 0)
    return most_of_another == 0 or max(most_of_another, produced[good] + 1) <= board.goods_per_kind


@rule
def can_produce(state: State, board: Board, good: int) -> bool:
    player = mover(state)
    can = player.empty_warehouses[good] > 0
    can &= is_within_limit(state, board, good)
    for resource in range(NUM_RESOURCES):
        can &= player.resources[resource] >= board.recipes[good, resource]
    return can


@rule
def produce(state: State, board: Board, good: int) -> None:
    player = mover(state)
    for resource in range(NUM_RESOURCES):
        player.resources[resource] -= board.recipes[good, resource]
    player.empty_warehouses[good] -= 1
    player.goods[good] += 1
    state.turn.produced[good] += 1
    state.stage = PRODUCING


@rule
def can_use_tool(state: State, board: Board, in_use: int) -> bool:
    if upgradable_slots(state, in_use):
        return True
    for good in range(NUM_GOODS):
        if can_produce(state, board, good):
            return True
    return False


@rule
def offer_upgrades(state: State, legal: np.ndarray) -> None:
    slots = upgradable_slots(state, state.turn.in_use)
    for slot in range(NUM_SLOTS):
        legal[UPGRADE + slot] = has(slots, slot)


@rule
def offer_goods(state: State, board: Board, legal: np.ndarray) -> None:
    for good in range(NUM_GOODS):
        legal[PRODUCE + good] = can_produce(state, board, good)
