"""Set-up, and the island stack, which is the game's only secret."""

import numpy as np

from noria_env.rules.actions import START_PATH, START_RESOURCE
from noria_env.rules.administration import begin_turn
from noria_env.rules.records import Board, Player, State, mover
from noria_env.rules.words import (
    MAX_SPACES,
    NONE,
    NUM_CHAMBERS,
    NUM_KINDS,
    NUM_PATHS,
    NUM_RESOURCES,
    NUM_SLOTS,
    POLITICIANS,
    SET_UP,
)
from tabletop.kit import below, rule

_RESOURCE_ORDERS = np.array([(0, 1, 2), (0, 2, 1), (1, 0, 2), (1, 2, 0), (2, 0, 1), (2, 1, 0)], np.int32)


@rule
def start(state: State, board: Board) -> None:
    state.round_number = 1
    for chamber in range(NUM_CHAMBERS):
        state.waiting[chamber] = POLITICIANS
    for kind in range(NUM_KINDS):
        state.market[kind], state.prices[kind] = board.stock, board.price[kind]
    orders_taken = 0
    for seat in range(board.num_players):
        order = below(state.stream, len(_RESOURCE_ORDERS))
        while orders_taken >> order & 1:
            order = below(state.stream, len(_RESOURCE_ORDERS))
        orders_taken |= 1 << order
        equip(state.players[seat], board, order)
    state.num_islands = board.islands_in_play
    deal_stack(state, board)
    if board.shuffle_prices:
        shuffle_prices(state)
    begin_turn(state, 0)
    if board.start_resources + board.start_steps > 0:
        state.stage = SET_UP


@rule
def equip(player: Player, board: Board, order: int) -> None:
    player.knowledge = board.start_knowledge
    player.island = NONE
    for resource in range(NUM_RESOURCES):
        player.ships[resource] = 1
    laid = 0
    for slot in range(NUM_SLOTS):
        player.wheel[slot] = board.start_wheel[slot]
        if board.start_wheel[slot] < NUM_RESOURCES:
            player.wheel[slot] = _RESOURCE_ORDERS[order, laid]
            laid += 1


@rule
def shuffle_prices(state: State) -> None:
    """The discs that are not free take their prices in a random order."""
    prices = state.prices
    for kind in range(NUM_KINDS):
        if prices[kind] > 0:
            other = below(state.stream, kind + 1)
            while prices[other] == 0:
                other = below(state.stream, kind + 1)
            prices[kind], prices[other] = prices[other], prices[kind]


@rule
def deal_stack(state: State, board: Board) -> None:
    """Draw the stack afresh from the tiles that have not been revealed."""
    for index in range(state.num_revealed, state.num_islands):
        is_taken = True
        while is_taken:
            tile, is_taken = below(state.stream, board.num_tiles), False
            for earlier in range(index):
                is_taken |= state.islands[earlier].tile == tile
        state.islands[index].tile = tile
        for space in range(MAX_SPACES):
            state.islands[index].builders[space] = NONE


@rule
def resample(state: State, board: Board, seat: int) -> None:
    deal_stack(state, board)


@rule
def offer_start(state: State, board: Board, legal: np.ndarray) -> None:
    if state.turn.start_choices < board.start_resources:
        for resource in range(NUM_RESOURCES):
            legal[START_RESOURCE + resource] = True
    else:
        for path in range(NUM_PATHS):
            legal[START_PATH + path] = True


@rule
def choose_start(state: State, board: Board, action: int) -> None:
    if action < START_PATH:
        mover(state).resources[action - START_RESOURCE] += 1
    else:
        mover(state).levels[action - START_PATH] += 1
    state.turn.start_choices += 1
    if state.turn.start_choices == board.start_resources + board.start_steps:
        begin_turn(state, (state.to_move + 1) % board.num_players)
        if state.to_move != 0:
            state.stage = SET_UP
