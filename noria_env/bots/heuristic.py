"""The scripted player. It tries its turn on copies of the state, and keeps the line that it appraises highest.

For each chain it plays the discs in the order of their kinds, so that resources come before what spends them.
Each disc's choices are searched in full, and the best is kept before going on to the next disc.
"""

import numpy as np

from noria_env.bots.appraisal import MAX_DEPTH, Mind, appraise, prepare
from noria_env.rules import actions, words
from noria_env.rules.discs import can_act
from noria_env.rules.records import Board, State, mover
from noria_env.rules.turn import apply, legal_actions
from noria_env.rules.wheel import CHAINS, has, kind_of, open_slots
from tabletop.kit import rule

_WORST = -np.inf
_OPENING, _LINE, _BEST = range(3)  # the states in `mind.plan`
_ORDER_OF_PLAY = (0, 0, 0, 3, 1, 2, 4)  # by kind


@rule
def heuristic(state: State, board: Board, mind: Mind) -> int:
    if state.stage == words.PAYING:
        return cheapest_payment(state, board, mind)
    prepare(state, board, mind, state.to_move)
    if state.stage > words.ACTIONS or state.stage == words.SET_UP:
        return best_choice(state, board, mind)
    action = plan_turn(state, board, mind)
    return best_choice(state, board, mind) if action == words.NONE else action


@rule
def list_actions(state: State, board: Board) -> None:
    for action in range(actions.NUM_ACTIONS):
        state.legal[action] = False
    legal_actions(state, board, state.legal)


@rule
def cheapest_payment(state: State, board: Board, mind: Mind) -> int:
    """Pay with what is most plentiful, for its price."""
    best, most = words.NONE, _WORST
    for item in range(words.NUM_ITEMS):
        if item < words.NUM_RESOURCES:
            plenty = mover(state).resources[item] / mind.taste.resources[item]
        else:
            plenty = mover(state).goods[item - words.NUM_RESOURCES]
        if state.legal[actions.PAY + item] and plenty > most:
            best, most = actions.PAY + item, plenty
    return best


@rule
def is_half_done(state: State) -> bool:
    return words.IN_CITY <= state.stage <= words.DISMISSING


@rule
def complete(state: State, board: Board, mind: Mind, action: int, best: float) -> float:
    """Play an action, and every way of completing it. Returns the higher of `best` and the best outcome's value.

    An outcome that beats `best` is left in `mind.plan[_BEST]`.
    """
    trail, tried, depth = mind.trail, mind.tried, 0
    trail[0] = state
    while True:
        apply(trail[depth], board, action)
        while is_half_done(trail[depth]):
            list_actions(trail[depth], board)
            if trail[depth].stage != words.PAYING:
                break
            apply(trail[depth], board, cheapest_payment(trail[depth], board, mind))
        if is_half_done(trail[depth]) and depth < MAX_DEPTH:
            # Goods are tried in one order only, and one of each, since other orders end alike.
            tried[depth] = action if trail[depth].stage == words.PRODUCING else actions.INVEST - 1
            if trail[depth].stage == words.PRODUCING:
                trail[MAX_DEPTH] = trail[depth]
                apply(trail[MAX_DEPTH], board, actions.DONE)
                best = keep_if_better(trail[MAX_DEPTH], board, mind, best)
        else:
            best = keep_if_better(trail[depth], board, mind, best)
            depth -= 1
        action = words.NONE
        while action == words.NONE:
            if depth < 0:
                return best
            action = next_legal(trail[depth], tried[depth] + 1)
            depth -= int(action == words.NONE)
        tried[depth] = action
        trail[depth + 1] = trail[depth]
        depth += 1


@rule
def next_legal(state: State, first: int) -> int:
    for action in range(first, actions.END_TURN):
        if state.legal[action]:
            return action
    return words.NONE


@rule
def keep_if_better(state: State, board: Board, mind: Mind, best: float) -> float:
    value = appraise(state, board, mind)
    if value > best:
        mind.plan[_BEST] = state
    return max(value, best)


@rule
def best_choice(state: State, board: Board, mind: Mind) -> int:
    """The best single action, once it is completed. In the phases, that is an intrigue or the end of the turn."""
    choice, best, first = words.NONE, _WORST, 0
    if words.INFLUENCE <= state.stage <= words.POLITICS:
        choice, best, first = actions.END_TURN, appraise(state, board, mind), actions.SEAT
    for action in range(first, actions.NUM_ACTIONS):
        if state.legal[action] and action != actions.END_TURN:
            value = complete(state, board, mind, action, best)
            if value > best:
                choice, best = action, value
    return choice


@rule
def plan_turn(state: State, board: Board, mind: Mind) -> int:
    """The first action of the best line through the discs, perhaps after a rotation or a deal on the black market."""
    choice, best = best_chain(state, board, mind)
    for action in range(actions.ROTATE_MIDDLE, actions.INVEST):
        if state.legal[action] and is_worth_trying(state, mind, action):
            mind.plan[_OPENING] = state
            apply(mind.plan[_OPENING], board, action)
            _, value = best_chain(mind.plan[_OPENING], board, mind)
            if value > best + 1e-6:
                choice, best = action, value
    return choice


@rule
def is_worth_trying(state: State, mind: Mind, action: int) -> bool:
    if actions.SELL <= action < actions.TRADE:  # once the discs have had their chance to spend the good
        return open_slots(mover(state), state.turn.spent) == 0
    if action >= actions.TRADE:
        return state.turn.spent == 0 and (mind.turns_left < 2 or mover(state).knowledge > 6)
    return action < actions.SWAP


@rule
def best_chain(state: State, board: Board, mind: Mind) -> tuple[int, float]:
    choice, best, previous = words.NONE, _WORST, words.NONE
    slots = open_slots(mover(state), state.turn.spent)
    for chain in CHAINS:
        if state.turn.spent & ~chain == 0 and chain & slots != previous:
            previous = chain & slots
            action, value = play_chain(state, board, mind, chain)
            if value > best:
                choice, best = action, value
    return choice, best


@rule
def next_disc(state: State, chain: int) -> int:
    """The index, among the active slots, of the chain's open disc that should be played first."""
    slots = chain & open_slots(mover(state), state.turn.spent)
    found, earliest = words.NONE, words.NUM_KINDS
    for index in range(words.NUM_ACTIVE):
        if has(slots, words.ACTIVE_SLOTS[index]):
            order = _ORDER_OF_PLAY[kind_of(mover(state).wheel[words.ACTIVE_SLOTS[index]])]
            if order < earliest:
                found, earliest = index, order
    return found


@rule
def play_chain(state: State, board: Board, mind: Mind, chain: int) -> tuple[int, float]:
    """The first action, and the value, of playing out one chain."""
    mind.plan[_LINE] = state
    line, first, value = mind.plan[_LINE], words.NONE, appraise(state, board, mind)
    while True:
        action, best = words.NONE, value
        if line.turn.may_go_again and can_act(line, board, line.turn.in_use):
            best = complete(line, board, mind, actions.AGAIN, value)
            action = actions.AGAIN if best > value else words.NONE
        if action == words.NONE:
            index = next_disc(line, chain)
            if index == words.NONE:
                return first, value
            action, best = actions.INSPECT + index, complete(line, board, mind, actions.INSPECT + index, _WORST)
            if can_act(line, board, words.ACTIVE_SLOTS[index]):
                by_using = complete(line, board, mind, actions.USE + index, best)
                action, best = actions.USE + index if by_using > best else action, by_using
        mind.plan[_LINE] = mind.plan[_BEST]
        first, value = action if first == words.NONE else first, best


@rule
def evaluate(state: State, board: Board, mind: Mind) -> float:
    """For the tree search: a position's value once the action in hand, and the best chain, have been played out."""
    if state.to_move != mind.seat or state.stage == words.PLACING or state.stage == words.SET_UP:
        return appraise(state, board, mind)
    if is_half_done(state):
        best_choice(state, board, mind)
        mind.plan[_OPENING] = mind.plan[_BEST]
        state = mind.plan[_OPENING]
    value = best_chain(state, board, mind)[1] if state.stage <= words.ACTIONS else appraise(state, board, mind)
    return value + mind.knowledge_price * board.income[mover(state).factories_built]
