"""The order of a turn: what each stage offers, and which rule plays each action."""

import numpy as np

from noria_env.rules import (
    actions,
    administration,
    black_market,
    city,
    discs,
    influence,
    journey,
    payment,
    politics,
    set_up,
    tool,
    wheel,
    words,
)
from noria_env.rules.records import Board, State
from tabletop.kit import rule


@rule
def legal_actions(state: State, board: Board, legal: np.ndarray) -> None:
    stage = state.stage
    if words.INFLUENCE <= stage <= words.POLITICS:
        offer_phases(state, board, legal)
    elif stage == words.PAYING:
        payment.offer_payment(state, legal)
    elif stage == words.IN_CITY:
        city.offer_city(state, board, legal)
    elif stage == words.ON_JOURNEY:
        journey.offer_journey(state, board, legal)
    elif stage == words.ON_ISLAND:
        journey.offer_island(state, board, legal)
    elif stage == words.WITH_TOOL:
        tool.offer_upgrades(state, legal)
        tool.offer_goods(state, board, legal)
    elif stage == words.PRODUCING:
        tool.offer_goods(state, board, legal)
        legal[actions.DONE] = True
    elif stage == words.WITH_BONUS:
        discs.offer_repeats(state, board, legal)
    elif stage == words.DISMISSING:
        politics.offer_dismissals(state, board, legal)
    elif stage == words.PLACING:
        administration.offer_places(state, board, legal)
    elif stage == words.SET_UP:
        set_up.offer_start(state, board, legal)


@rule
def offer_phases(state: State, board: Board, legal: np.ndarray) -> None:
    """Phases need no pass, so the current one and every later one are open."""
    if state.stage <= words.INFLUENCE:
        influence.offer_influence(state, board, legal)
    if state.stage <= words.ACTIONS:
        discs.offer_discs(state, board, legal)
        black_market.offer_black_market(state, legal)
    if not wheel.has_gap(state.turn.spent):
        politics.offer_seats(state, board, legal)
        legal[actions.END_TURN] = True


@rule
def apply(state: State, board: Board, action: int) -> None:
    """Each branch takes the run of actions that ends where the next verb's begins."""
    if action < actions.ROTATE_MIDDLE:
        set_up.choose_start(state, board, action)
    elif action < actions.SWAP:
        influence.rotate(state, board, wheel.MIDDLE_RING if action == actions.ROTATE_MIDDLE else wheel.LARGE_RING)
    elif action < actions.USE:
        pair = action - actions.SWAP
        influence.swap(state, board, actions.SWAP_PAIRS[pair, 0], actions.SWAP_PAIRS[pair, 1])
    elif action < actions.INSPECT:
        discs.use(state, words.ACTIVE_SLOTS[action - actions.USE])
    elif action < actions.AGAIN:
        discs.inspect(state, words.ACTIVE_SLOTS[action - actions.INSPECT])
    elif action < actions.SELL:
        discs.go_again(state)
    elif action < actions.TRADE:
        black_market.sell(state, action - actions.SELL)
    elif action < actions.INVEST:
        black_market.trade(state, action - actions.TRADE)
    elif action < actions.SEAT:
        carry_on_action(state, board, action)
    elif action < actions.DISMISS:
        politics.seat_politician(state, board, action - actions.SEAT)
    elif action < actions.END_TURN:
        politics.dismiss_politician(state, action - actions.DISMISS)
    elif action < actions.PLACE:
        administration.end_turn(state, board)
    else:
        administration.place(state, board, action - actions.PLACE)


@rule
def carry_on_action(state: State, board: Board, action: int) -> None:
    """The choices that a disc opens."""
    if action < actions.BUY:
        city.invest(state, board, action - actions.INVEST)
    elif action < actions.EXPLORE:
        city.buy(state, action - actions.BUY)
    elif action < actions.TRAVEL:
        journey.explore(state, board)
    elif action < actions.TAKE:
        journey.travel(state, board, action - actions.TRAVEL)
    elif action < actions.BUILD:
        journey.take_ship(state, action - actions.TAKE)
    elif action < actions.DONE:
        journey.build_factory(state, board, action - actions.BUILD)
    elif action < actions.UPGRADE:
        payment.finish_action(state)
    elif action < actions.PRODUCE:
        tool.upgrade(state, action - actions.UPGRADE)
    elif action < actions.REPEAT:
        tool.produce(state, board, action - actions.PRODUCE)
    elif action < actions.PAY:
        discs.act(state, action - actions.REPEAT)
    else:
        payment.pay(state, action - actions.PAY)
