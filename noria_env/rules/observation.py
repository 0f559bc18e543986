"""What a seat sees: everything but the island stack, with the seats counted on from its own."""

import numpy as np

from noria_env.rules import words
from noria_env.rules.city import shortfall, surcharge
from noria_env.rules.records import Board, Player, State
from noria_env.rules.scoring import multiplier, score
from noria_env.rules.wheel import RINGS, has, kind_of
from tabletop.kit import INT, NOBODY, Record, amount, bounded, group, inlined_rule, rule

_FLAG = bounded()
_SEATS = ("self", "next", "second", "third")
_ACTIVE = [words.SLOTS[slot] for slot in words.ACTIVE_SLOTS]
_SPACES = range(words.MAX_SPACES)
_DISC_CODES = words.UPGRADED + words.NUM_KINDS

_TURN = group(
    start_choices=amount(2),
    influences=amount(1),
    spent=_FLAG.each(_ACTIVE),
    used=_FLAG.each(_ACTIVE),
    in_use=_FLAG.each(_ACTIVE),
    may_go_again=_FLAG,
    went_again=_FLAG,
    owed=amount(1).each(words.CHOICES),
    travelling=_FLAG,
    produced=amount(1).each(words.GOODS),
    waiting_codes=bounded(words.NUM_KINDS).each(range(words.MAX_WAITING)),
    next_waiting=_FLAG.each(words.KINDS),
    intrigues=amount(1),
    just_seated=_FLAG.each(words.CHAMBERS),
)
_PLAYER = group(
    to_move=_FLAG,
    knowledge=amount(3),
    resources=amount(5).each(words.RESOURCES),
    goods=amount(1).each(words.GOODS),
    empty_warehouses=amount(1).each(words.GOODS),
    ships=amount(3).each(words.RESOURCES),
    factories_built=amount(2),
    island_code=bounded(words.MAX_ISLANDS),
    levels=bounded(words.TOP_LEVEL).each(words.PATHS),
    score=amount(100),
)
_ISLAND = group(
    tile_code=amount(16),
    ships=amount(2).each(words.RESOURCES),
    builder_codes=bounded(2 * words.MAX_SEATS).each(_SPACES),
    rivals=amount(1),
)
OBSERVATION = group(
    progress=_FLAG,
    turns_left=amount(2),
    is_late=_FLAG,
    seat=_FLAG.each(range(words.MAX_SEATS)),
    stage=_FLAG.each(words.STAGES[: words.OVER]),
    turn=_TURN,
    chambers=group(
        waiting=bounded(words.POLITICIANS),
        seated=bounded(words.POLITICIANS),
        lead=amount(2, signed=True),
    ).each(words.CHAMBERS),
    score_lead=amount(30, signed=True),
    market=amount(3).each(words.KINDS),
    shortfall=amount(1).each(words.PATHS),
    surcharge=bounded(words.MAX_SEATS - 1).each(words.PATHS),
    wheel=_FLAG.each(words.SLOTS, (*words.KINDS, "upgraded")),
    discs=amount(1).each(("active", "next_turn", "owned"), words.KINDS),
    players=_PLAYER.each(_SEATS),
    wheel_codes=bounded(_DISC_CODES).each(_SEATS[1:], words.SLOTS),
    islands_hidden=bounded(words.MAX_ISLANDS),
    islands=_ISLAND.each(range(words.MAX_ISLANDS)),
    free_warehouses_here=amount(1).each(_SPACES, words.GOODS),
).whole(but=["progress", "market"])
_DISC_FLAGS = np.array(  # by disc, a flag for each kind and one for upgraded
    [
        [*(kind_of(disc) == kind for kind in range(words.NUM_KINDS)), disc >= words.UPGRADED]
        for disc in range(_DISC_CODES)
    ],
    INT,
)
_NOW, _NEXT_TURN, _OWNED = range(3)
_ACTIVE_NEXT_TURN = tuple(
    first + (slot - first - 1) % size
    for first, size in RINGS
    for slot in words.ACTIVE_SLOTS
    if 0 <= slot - first < size
)


@rule
def places_after(seat: int, other: int, num_players: int) -> int:
    return other - seat if other >= seat else other - seat + num_players


# By number of players, observer and builder, after none. Whether a space is taken matters more than who took it.
_BUILDER_CODES = np.array(
    [
        [
            [0, *(5 + places_after(seat, builder, count) for builder in range(words.MAX_SEATS))]
            for seat in range(words.MAX_SEATS)
        ]
        for count in range(words.MAX_SEATS + 1)
    ],
    INT,
)


@inlined_rule
def observe(state: State, board: Board, seat: int, out: Record) -> None:
    out.progress = state.round_number / board.rounds
    out.turns_left = board.rounds - state.round_number
    out.is_late = state.round_number >= board.late_round
    out.seat[seat] = 1
    if state.to_move != NOBODY:
        out.stage[state.stage] = 1
        observe_turn(state.turn, out.turn)
    for kind in range(words.NUM_KINDS):
        out.market[kind] = state.market[kind]
    for path in range(words.NUM_PATHS):
        if state.players[seat].levels[path] < words.TOP_LEVEL:
            out.shortfall[path] = shortfall(state, board, seat, path)
            out.surcharge[path] = surcharge(state, seat, path)
    observe_own_wheel(state.players[seat], out)
    observe_players(state, board, seat, out)
    observe_chambers(state, board, seat, out)
    observe_islands(state, board, seat, out)
    if board.shuffle_prices:  # the observation has one size for all components, so a price is its stock's fraction
        for kind in range(words.NUM_KINDS):
            out.market[kind] += state.prices[kind] / (state.prices[kind] + 1)


@inlined_rule
def observe_turn(turn: Record, out: Record) -> None:
    out.start_choices, out.influences, out.intrigues = turn.start_choices, turn.influences, turn.intrigues
    out.may_go_again, out.went_again, out.travelling = turn.may_go_again, turn.went_again, turn.travelling
    for index in range(words.NUM_ACTIVE):
        slot = words.ACTIVE_SLOTS[index]
        out.spent[index], out.used[index] = has(turn.spent, slot), has(turn.used, slot)
        out.in_use[index] = turn.in_use == slot
    for choice in range(len(words.CHOICES)):
        out.owed[choice] = turn.owed[choice]
    for good in range(words.NUM_GOODS):
        out.produced[good] = turn.produced[good]
    for index in range(words.MAX_WAITING):
        out.waiting_codes[index] = (turn.waiting[index] + 1) * (index < turn.num_waiting)
    out.next_waiting[turn.waiting[0]] = turn.num_waiting > 0
    for chamber in range(words.NUM_CHAMBERS):
        out.just_seated[chamber] = turn.just_seated == chamber


@inlined_rule
def observe_own_wheel(player: Player, out: Record) -> None:
    for slot in range(words.NUM_SLOTS):
        flags = _DISC_FLAGS[np.uint32(player.wheel[slot])]
        for flag in range(words.NUM_KINDS + 1):
            out.wheel[slot, flag] = flags[flag]
        for kind in range(words.NUM_KINDS):
            out.discs[_OWNED, kind] += flags[kind]
    for index in range(words.NUM_ACTIVE):
        now = _DISC_FLAGS[np.uint32(player.wheel[words.ACTIVE_SLOTS[index]])]
        next_turn = _DISC_FLAGS[np.uint32(player.wheel[_ACTIVE_NEXT_TURN[index]])]
        for kind in range(words.NUM_KINDS):
            out.discs[_NOW, kind] += now[kind]
            out.discs[_NEXT_TURN, kind] += next_turn[kind]


@inlined_rule
def observe_players(state: State, board: Board, seat: int, out: Record) -> None:
    for other in range(board.num_players):
        place = places_after(seat, other, board.num_players)
        player, seen = state.players[other], out.players[place]
        seen.to_move, seen.score = state.to_move == other, score(state, board, other)
        seen.knowledge, seen.factories_built = player.knowledge, player.factories_built
        seen.island_code = player.island + 1
        for resource in range(words.NUM_RESOURCES):
            seen.resources[resource], seen.ships[resource] = player.resources[resource], player.ships[resource]
        for good in range(words.NUM_GOODS):
            seen.goods[good], seen.empty_warehouses[good] = player.goods[good], player.empty_warehouses[good]
        for path in range(words.NUM_PATHS):
            seen.levels[path] = player.levels[path]
    for place in range(1, board.num_players):
        wheel = state.players[seat + place - (board.num_players if seat + place >= board.num_players else 0)].wheel
        for slot in range(words.NUM_SLOTS):
            out.wheel_codes[place - 1, slot] = (wheel[slot] + 1) * (wheel[slot] != words.EMPTY)
    out.score_lead = out.players[0].score - max(out.players[1].score, out.players[2].score, out.players[3].score)


@inlined_rule
def observe_chambers(state: State, board: Board, seat: int, out: Record) -> None:
    for chamber in range(words.NUM_CHAMBERS):
        best_rival = 0
        for place in range(1, words.MAX_SEATS):  # an empty seat has no levels
            best_rival = max(best_rival, multiplier(state.players[(seat + place) % words.MAX_SEATS], chamber))
        seen = out.chambers[chamber]
        seen.waiting, seen.seated = state.waiting[chamber], state.seated[chamber]
        seen.lead = multiplier(state.players[seat], chamber) - best_rival


@inlined_rule
def observe_islands(state: State, board: Board, seat: int, out: Record) -> None:
    out.islands_hidden = state.num_islands - state.num_revealed
    builder_codes = _BUILDER_CODES[board.num_players, seat]
    for index in range(words.MAX_ISLANDS):
        if index == state.num_revealed:  # as a limit of the loop, this would compile to slow gathers
            break
        island, seen = state.islands[index], out.islands[index]
        seen.tile_code = island.tile + 1
        for resource in range(words.NUM_RESOURCES):
            seen.ships[resource] = island.ships[resource]
        for space in range(words.MAX_SPACES):
            seen.builder_codes[space] = builder_codes[np.uint32(island.builders[space] - words.NONE)]
    for other in range(board.num_players):
        index = state.players[other].island
        out.islands[max(index, 0)].rivals += other != seat and index != words.NONE
    if state.players[seat].island != words.NONE:
        island = state.islands[state.players[seat].island]
        for space in range(words.MAX_SPACES):
            for good in range(words.NUM_GOODS):
                warehouses = board.tiles[island.tile].warehouses[space, good]
                out.free_warehouses_here[space, good] = warehouses * (island.builders[space] == words.NONE)
