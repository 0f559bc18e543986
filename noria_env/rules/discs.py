"""Phase 2, actions: using and inspecting discs, an upgraded disc's second action, and the bonus disc."""

import numpy as np

from noria_env.rules.actions import AGAIN, INSPECT, REPEAT, USE
from noria_env.rules.city import can_visit_city
from noria_env.rules.journey import can_journey
from noria_env.rules.payment import finish_action
from noria_env.rules.records import Board, State, mover
from noria_env.rules.tool import can_use_tool
from noria_env.rules.wheel import has, kind_of, open_slots
from noria_env.rules.words import (
    ACTIVE_SLOTS,
    BONUS,
    CITY,
    IN_CITY,
    JOURNEY,
    NUM_ACTIVE,
    NUM_RESOURCES,
    ON_JOURNEY,
    TOOL,
    UPGRADED,
    WITH_BONUS,
    WITH_TOOL,
)
from tabletop.kit import rule

_FIRST_STAGES = (IN_CITY, ON_JOURNEY, WITH_TOOL, WITH_BONUS)  # of the kinds from CITY on


@rule
def slot_in_use(state: State) -> int:
    return int(np.int64(state.turn.in_use))  # as wide as other slots, or each rule that takes it compiles twice


@rule
def can_complete(state: State, board: Board, kind: int, in_use: int) -> bool:
    """Whether an action of a kind other than bonus could be completed now."""
    if kind == CITY:
        return can_visit_city(state, board)
    if kind == JOURNEY:
        return can_journey(state, board)
    return kind != TOOL or can_use_tool(state, board, in_use)


@rule
def repeatable_kinds(state: State, board: Board, in_use: int) -> int:
    """The set of kinds that a bonus disc could repeat."""
    kinds = 0
    for slot in ACTIVE_SLOTS:
        kind = kind_of(mover(state).wheel[slot])
        if has(state.turn.used, slot) and kind != BONUS and can_complete(state, board, kind, in_use):
            kinds |= 1 << kind
    return kinds


@rule
def can_act(state: State, board: Board, slot: int) -> bool:
    kind = kind_of(mover(state).wheel[slot])
    if kind == BONUS:
        return repeatable_kinds(state, board, slot) != 0
    return can_complete(state, board, kind, slot)


@rule
def act(state: State, kind: int) -> None:
    """Begin one action of a kind. That of a resource disc needs no choice."""
    if kind < NUM_RESOURCES:
        mover(state).resources[kind] += mover(state).ships[kind]
        finish_action(state)
    else:
        state.stage = _FIRST_STAGES[kind - CITY]


@rule
def use(state: State, slot: int) -> None:
    turn = state.turn
    disc = mover(state).wheel[slot]
    turn.spent |= 1 << slot
    turn.used |= 1 << slot
    turn.in_use = slot
    turn.may_go_again = disc >= UPGRADED and not turn.went_again
    act(state, kind_of(disc))


@rule
def inspect(state: State, slot: int) -> None:
    state.turn.spent |= 1 << slot
    state.turn.may_go_again = False
    mover(state).knowledge += 1
    finish_action(state)


@rule
def go_again(state: State) -> None:
    state.turn.may_go_again = False
    state.turn.went_again = True
    act(state, kind_of(mover(state).wheel[state.turn.in_use]))


@rule
def offer_discs(state: State, board: Board, legal: np.ndarray) -> None:
    slots = open_slots(mover(state), state.turn.spent)
    for index in range(NUM_ACTIVE):
        if has(slots, ACTIVE_SLOTS[index]):
            legal[INSPECT + index] = True
            legal[USE + index] = can_act(state, board, ACTIVE_SLOTS[index])
    legal[AGAIN] = state.turn.may_go_again != 0 and can_act(state, board, slot_in_use(state))


@rule
def offer_repeats(state: State, board: Board, legal: np.ndarray) -> None:
    kinds = repeatable_kinds(state, board, slot_in_use(state))
    for kind in range(BONUS):
        legal[REPEAT + kind] = has(kinds, kind)
