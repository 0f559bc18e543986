"""Costs of the payer's choice, which are paid a unit at a time, and the end of a disc's action."""

import numpy as np

from noria_env.rules.actions import PAY
from noria_env.rules.records import Player, State, Terms, mover
from noria_env.rules.wheel import has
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
def give_up_goods(player: Player, good: int, count: int) -> None:
    player.goods[good] -= count
    player.empty_warehouses[good] += count


@rule
def lacking_for_terms(spare: tuple[int, int, int], terms: Terms, kind: int) -> int:
    """How many resources are lacking, beyond those `spare`, if the ones that must be the same are of this kind."""
    same, for_mix = terms.same[ANY_RESOURCE], 0
    for resource in range(NUM_RESOURCES):
        if has(terms.mix_of, resource):
            for_mix += max(spare[resource] - (same if resource == kind else 0), 0)
    return max(same - spare[kind], 0) + max(terms.mix - for_mix, 0)


@rule
def fewest_lacking(spare: tuple[int, int, int], terms: Terms) -> int:
    fewest = lacking_for_terms(spare, terms, 0)
    for kind in range(1, NUM_RESOURCES):
        fewest = min(fewest, lacking_for_terms(spare, terms, kind))
    return fewest


@rule
def can_pay_with(player: Player, terms: Terms, resource: int) -> bool:
    """Resources of one kind come first, then those of a mix, and then any."""
    held = player.resources
    if terms.same[ANY_RESOURCE] > 0:
        return lacking_for_terms((held[0], held[1], held[2]), terms, resource) == 0
    return held[resource] > 0 and (terms.mix == 0 or has(terms.mix_of, resource))


@rule
def choice_of(item: int) -> int:
    return ANY_RESOURCE if item < NUM_RESOURCES else grade_of(item - NUM_RESOURCES)


@rule
def units_due(state: State, item: int) -> int:
    """How many of an item one `pay` takes: all that must be of one kind, or else one."""
    return max(state.turn.terms.same[choice_of(item)], 1)


@rule
def offer_payment(state: State, legal: np.ndarray) -> None:
    player, owed = mover(state), state.turn.owed
    if owed[ANY_SIMPLE] + owed[ANY_COMPLEX] > 0:  # goods come first
        for good in range(NUM_GOODS):
            item = NUM_RESOURCES + good
            legal[PAY + item] = owed[grade_of(good)] > 0 and player.goods[good] >= units_due(state, item)
    else:
        for resource in range(NUM_RESOURCES):
            legal[PAY + resource] = can_pay_with(player, state.turn.terms, resource)


@rule
def pay(state: State, item: int) -> None:
    terms, choice, units = state.turn.terms, choice_of(item), units_due(state, item)
    if choice == ANY_RESOURCE:
        mover(state).resources[item] -= units
    else:
        give_up_goods(mover(state), item - NUM_RESOURCES, units)
    state.turn.owed[choice] -= units
    if terms.same[choice] > 0:
        terms.same[choice] = 0
    elif choice == ANY_RESOURCE and terms.mix > 0:
        terms.mix -= 1
        terms.mix_of = terms.mix_of if terms.mix > 0 else 0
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
