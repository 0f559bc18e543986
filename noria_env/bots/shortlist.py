"""How `master` searches a turn: the phases, and which legal actions are worth trying in each.

Most of what is left out ends in the same position as something that is tried, or in a plainly worse one.
"""

import numpy as np

from noria_env.rules import actions, words
from noria_env.rules.black_market import RESOURCE_PRICE
from noria_env.rules.city import shortfall
from noria_env.rules.records import Board, State, mover
from noria_env.rules.wheel import ACTIVE, has, has_gap, kind_of
from tabletop.kit import rule

PHASES = 4
_INFLUENCE, _ACTIONS, _POLITICS, _ADMINISTRATION = range(PHASES)
_WIDE = 4  # the width from which rarer options are tried too
_MOST_MIXED, _MOST_TRADES, _MOST_GOODS = 4, 3, 3  # the units, trades and goods whose every combination is tried

_PHASE_OF = np.full(actions.NUM_ACTIONS, _ADMINISTRATION, np.int8)
_PHASE_OF[actions.ROTATE_MIDDLE : actions.USE] = _INFLUENCE
_PHASE_OF[actions.USE : actions.SEAT] = _ACTIONS
_PHASE_OF[actions.SEAT : actions.END_TURN] = _POLITICS
_PHASE_OF[actions.SELL : actions.TRADE] = _POLITICS  # goods are sold last, once the discs have had their chance


@rule
def is_trade(action: int) -> bool:
    return actions.TRADE <= action < actions.INVEST


@rule
def is_in_action(state: State) -> bool:
    return words.IN_CITY <= state.stage <= words.PAYING


@rule
def is_settled(state: State, action: int) -> bool:
    """A trade is judged together with the action that it pays for."""
    if state.stage == words.PRODUCING:
        made = state.turn.produced
        return made[0] + made[1] + made[2] + made[3] + made[4] >= _MOST_GOODS
    return not is_in_action(state) and not is_trade(action)


@rule
def may_leave(state: State, phase: int) -> bool:
    if phase == _ACTIONS:
        return not is_in_action(state) and not has_gap(state.turn.spent)
    return phase != _POLITICS or state.stage != words.DISMISSING


@rule
def niche(state: State) -> int:
    """Lines that have spent different slots have different discs still to use."""
    turn = state.turn
    steps = turn.start_choices + turn.influences + turn.intrigues + turn.num_waiting * (state.stage == words.PLACING)
    return steps << 18 | turn.spent << 6 | state.stage << 2 | turn.may_go_again << 1 | turn.went_again


@rule
def reveals(action: int) -> bool:
    return action == actions.EXPLORE


@rule
def strike(state: State, first: int, last: int) -> None:
    """Leave out the actions from `first` to just before `last`."""
    for action in range(first, last):
        state.legal[np.uint64(action)] = 0


@rule
def count_played(played: np.ndarray, first: int, last: int) -> int:
    count = 0
    for action in played:
        count += first <= action < last
    return count


@rule
def shortlist(state: State, board: Board, phase: int, played: np.ndarray, width: int) -> None:
    for action in range(actions.NUM_ACTIONS):
        state.legal[action] &= _PHASE_OF[action] == phase
    last = played[-1] if len(played) else words.NONE
    if phase == _INFLUENCE:
        shortlist_swaps(state, last, width)
    elif phase == _POLITICS:
        if count_played(played, actions.SELL, actions.TRADE) > width // 2:
            strike(state, actions.SELL, actions.TRADE)
    elif phase == _ACTIONS and is_in_action(state):
        shortlist_choices(state, played, last, width)
    elif phase == _ACTIONS:
        shortlist_discs(state, played, last)
        shortlist_trades(state, board, played, last)


@rule
def shortlist_swaps(state: State, last: int, width: int) -> None:
    """A narrow search tries only a first swap, and one that brings a disc into the active half."""
    if last != words.NONE and (width < _WIDE or last < actions.SWAP):  # a swap costs less before a rotation than after
        strike(state, actions.SWAP, actions.USE)
    elif last != words.NONE or width < _WIDE:
        for pair in range(len(actions.SWAP_PAIRS)):
            first, second = actions.SWAP_PAIRS[pair, 0], actions.SWAP_PAIRS[pair, 1]
            incoming = mover(state).wheel[second if has(ACTIVE, first) else first]
            state.legal[actions.SWAP + pair] &= has(ACTIVE, first) != has(ACTIVE, second) and incoming != words.EMPTY


@rule
def shortlist_choices(state: State, played: np.ndarray, last: int, width: int) -> None:
    if state.stage == words.PAYING:
        if last >= actions.PAY and state.legal[last]:  # units are paid in one order, and mostly of one kind
            strike(state, actions.PAY, last)
            if width < _WIDE or state.turn.owed[0] + state.turn.owed[1] + state.turn.owed[2] > _MOST_MIXED:
                strike(state, last + 1, actions.SEAT)
    elif state.stage == words.PRODUCING:
        strike(state, actions.PRODUCE, last)
    elif state.stage == words.ON_ISLAND:
        for action in range(actions.TAKE, actions.DONE):
            state.legal[actions.DONE] &= not state.legal[action]
    elif count_played(played[-2 - (last >= actions.REPEAT) :], actions.TRADE, actions.INVEST):
        strike(state, actions.BUY, actions.PRODUCE)  # a trade is for a level or a good
        strike(state, actions.REPEAT, actions.REPEAT + words.CITY)


@rule
def shortlist_discs(state: State, played: np.ndarray, last: int) -> None:
    """Discs that bring things in come before those that spend them, and inspections come last."""
    if actions.INSPECT <= last < actions.AGAIN:
        strike(state, actions.USE, last)
        strike(state, actions.TRADE, actions.INVEST)
    if is_trade(last):
        strike(state, actions.INSPECT, actions.AGAIN)
    spendings = count_played(played, actions.TRADE, actions.EXPLORE) + count_played(
        played, actions.UPGRADE, actions.REPEAT
    )
    for index in range(words.NUM_ACTIVE):
        kind = kind_of(mover(state).wheel[words.ACTIVE_SLOTS[index]])
        if spendings and (kind < words.NUM_RESOURCES or kind == words.JOURNEY):
            state.legal[actions.USE + index] = 0


@rule
def shortlist_trades(state: State, board: Board, played: np.ndarray, last: int) -> None:
    """Only for what a level or a good lacks, when the knowledge can buy all of that."""
    affordable = min(
        mover(state).knowledge // RESOURCE_PRICE, _MOST_TRADES - count_played(played, actions.TRADE, actions.INVEST)
    )
    if is_trade(last):
        strike(state, actions.TRADE, last)
    for resource in range(words.NUM_RESOURCES):
        if state.legal[actions.TRADE + resource]:
            state.legal[actions.TRADE + resource] = is_lacking(state, board, resource, affordable)


@rule
def is_lacking(state: State, board: Board, resource: int, affordable: int) -> bool:
    player = mover(state)
    for good in range(words.NUM_GOODS):
        lacking = 0
        for other in range(words.NUM_RESOURCES):
            lacking += max(board.recipes[good, other] - player.resources[other], 0)
        is_needed = player.resources[resource] < board.recipes[good, resource]
        if is_needed and player.empty_warehouses[good] > 0 and lacking <= affordable:
            return True
    for path in range(words.NUM_PATHS):
        if player.levels[path] < words.TOP_LEVEL:
            lacking = shortfall(state, board, state.to_move, path)
            player.resources[resource] += 1
            is_needed = shortfall(state, board, state.to_move, path) < lacking
            player.resources[resource] -= 1
            if is_needed and lacking <= affordable:
                return True
    return False
