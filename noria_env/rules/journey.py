"""The journey disc: explore or travel to an island, then take a ship or build a factory."""

import numpy as np

from noria_env.rules.actions import BUILD, DONE, EXPLORE, TAKE, TRAVEL
from noria_env.rules.payment import finish_action, resources_held, settle
from noria_env.rules.records import Board, State, mover
from noria_env.rules.words import ANY_RESOURCE, MAX_SEATS, NONE, NUM_GOODS, NUM_RESOURCES, ON_ISLAND
from tabletop.kit import rule


@rule
def can_explore(state: State) -> bool:
    return state.num_revealed < state.num_islands


@rule
def ships_in_supply(state: State, board: Board, resource: int) -> int:
    left = board.ship_supply
    for seat in range(board.num_players):
        left -= state.players[seat].ships[resource]
    for index in range(state.num_revealed):
        left -= state.islands[index].ships[resource]
    return left


@rule
def explore(state: State, board: Board) -> None:
    island = state.islands[state.num_revealed]
    for resource in range(NUM_RESOURCES):
        due = board.num_players + board.tiles[island.tile].ships[resource]
        island.ships[resource] = max(min(due, ships_in_supply(state, board, resource)), 0)
    mover(state).island = state.num_revealed
    state.num_revealed += 1
    state.stage = ON_ISLAND


@rule
def ambassadors_on(state: State, board: Board, index: int) -> int:
    count = 0
    for seat in range(MAX_SEATS):
        count += int((seat < board.num_players) & (state.players[seat].island == index))
    return count


@rule
def can_travel(state: State, board: Board, index: int) -> bool:
    return index != mover(state).island and resources_held(mover(state)) >= ambassadors_on(state, board, index)


@rule
def travel(state: State, board: Board, index: int) -> None:
    state.turn.owed[ANY_RESOURCE] = ambassadors_on(state, board, index)
    state.turn.travelling = True
    mover(state).island = index
    settle(state)


@rule
def take_ship(state: State, resource: int) -> None:
    state.islands[mover(state).island].ships[resource] -= 1
    mover(state).ships[resource] += 1
    finish_action(state)


@rule
def build_factory(state: State, board: Board, space: int) -> None:
    player = mover(state)
    island = state.islands[player.island]
    island.builders[space] = state.to_move
    player.factories_built += 1
    for good in range(NUM_GOODS):
        player.empty_warehouses[good] += board.tiles[island.tile].warehouses[space, good]
    finish_action(state)


@rule
def can_journey(state: State, board: Board) -> bool:
    for index in range(state.num_revealed):
        if can_travel(state, board, index):
            return True
    return can_explore(state)


@rule
def offer_journey(state: State, board: Board, legal: np.ndarray) -> None:
    legal[EXPLORE] = can_explore(state)
    for index in range(state.num_revealed):
        legal[TRAVEL + index] = can_travel(state, board, index)


@rule
def offer_island(state: State, board: Board, legal: np.ndarray) -> None:
    player = mover(state)
    island = state.islands[player.island]
    for resource in range(NUM_RESOURCES):
        legal[TAKE + resource] = island.ships[resource] > 0
    for space in range(board.tiles[island.tile].num_spaces):
        legal[BUILD + space] = island.builders[space] == NONE and player.factories_built < board.factories
    legal[DONE] = True
