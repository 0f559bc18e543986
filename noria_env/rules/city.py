"""The city disc: invest in a path, or buy a disc."""

import numpy as np

from noria_env.rules.actions import BUY, INVEST
from noria_env.rules.payment import complex_goods_held, fewest_lacking, resources_held, settle, simple_goods_held
from noria_env.rules.records import Board, Player, State, mover
from noria_env.rules.wheel import empty_slots
from noria_env.rules.words import (
    ANY_COMPLEX,
    ANY_RESOURCE,
    ANY_SIMPLE,
    MAX_SEATS,
    NUM_KINDS,
    NUM_PATHS,
    NUM_RESOURCES,
    TOP_LEVEL,
)
from tabletop.kit import Record, rule


@rule
def surcharge(state: State, seat: int, path: int) -> int:
    """One resource for each rival on a higher level. Empty seats are on level 0."""
    rivals_ahead = 0
    for rival in range(MAX_SEATS):
        rivals_ahead += int(state.players[rival].levels[path] > state.players[seat].levels[path])
    return rivals_ahead


@rule
def spare_resources(player: Player, cost: Record) -> tuple[int, int, int]:
    """What is left of each resource, once the fixed part of a cost is paid."""
    held = player.resources
    return max(held[0] - cost.fixed[0], 0), max(held[1] - cost.fixed[1], 0), max(held[2] - cost.fixed[2], 0)


@rule
def shortfall(state: State, board: Board, seat: int, path: int) -> int:
    """How many items a seat lacks for the next level of a path."""
    return items_lacking(state.players[seat], board, path, surcharge(state, seat, path))


@rule
def items_lacking(player: Player, board: Board, path: int, extra_resources: int) -> int:
    level = np.uint32(player.levels[path])
    cost = board.level_costs[path, level]
    fixed = 0
    spare = resources_held(player)
    for resource in range(NUM_RESOURCES):
        covered = min(player.resources[resource], cost.fixed[resource])
        fixed += cost.fixed[resource] - covered
        spare -= covered
    resources = max(cost.chosen[ANY_RESOURCE] + extra_resources - spare, 0)
    simple = max(cost.chosen[ANY_SIMPLE] - simple_goods_held(player), 0)
    complex_ = max(cost.chosen[ANY_COMPLEX] - complex_goods_held(player), 0)
    if board.has_terms:
        terms = board.level_terms[path, level]
        goods = player.goods
        resources = max(resources, fewest_lacking(spare_resources(player, cost), terms))
        simple = max(simple, terms.same[ANY_SIMPLE] - max(goods[0], goods[1], goods[2]))
        complex_ = max(complex_, terms.same[ANY_COMPLEX] - max(goods[3], goods[4]))
    return fixed + resources + simple + complex_


@rule
def can_invest(state: State, board: Board, path: int) -> bool:
    return mover(state).levels[path] < TOP_LEVEL and shortfall(state, board, state.to_move, path) == 0


@rule
def invest(state: State, board: Board, path: int) -> None:
    player = mover(state)
    cost = board.level_costs[path, player.levels[path]]
    for resource in range(NUM_RESOURCES):
        player.resources[resource] -= cost.fixed[resource]
    state.turn.owed[ANY_RESOURCE] = cost.chosen[ANY_RESOURCE] + surcharge(state, state.to_move, path)
    state.turn.owed[ANY_SIMPLE] = cost.chosen[ANY_SIMPLE]
    state.turn.owed[ANY_COMPLEX] = cost.chosen[ANY_COMPLEX]
    state.turn.terms = board.level_terms[path, player.levels[path]]
    player.levels[path] += 1
    settle(state)


@rule
def can_buy(state: State, board: Board, kind: int) -> bool:
    has_room = board.replace_discs != 0 or empty_slots(mover(state)) > state.turn.num_waiting
    return has_room and state.market[kind] > 0 and resources_held(mover(state)) >= state.prices[kind]


@rule
def buy(state: State, kind: int) -> None:
    state.market[kind] -= 1
    state.turn.waiting[state.turn.num_waiting] = kind
    state.turn.num_waiting += 1
    state.turn.owed[ANY_RESOURCE] = state.prices[kind]
    settle(state)


@rule
def can_visit_city(state: State, board: Board) -> bool:
    for kind in range(NUM_KINDS):
        if can_buy(state, board, kind):
            return True
    for path in range(NUM_PATHS):
        if can_invest(state, board, path):
            return True
    return False


@rule
def offer_city(state: State, board: Board, legal: np.ndarray) -> None:
    for path in range(NUM_PATHS):
        legal[INVEST + path] = can_invest(state, board, path)
    for kind in range(NUM_KINDS):
        legal[BUY + kind] = can_buy(state, board, kind)
