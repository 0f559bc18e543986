"""What a seat sees: everything but the island stack, with the seats counted on from its own.

This is half of a batch's step. An index is made unsigned where that spares a test for a negative one.
"""

import numpy as np

from noria_env.rules import words
from noria_env.rules.city import items_lacking, surcharge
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
# By disc. Adding these up counts all kinds at once, in four bits each.
_TALLIES = np.array([1 << 4 * kind_of(disc) for disc in range(_DISC_CODES)], np.uint32)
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
        out.stage[np.uint32(state.stage)] = 1
        observe_turn(state.turn, out.turn)
    for kind in range(words.NUM_KINDS):
        out.market[kind] = state.market[kind]
    for path in range(words.NUM_PATHS):
        out.surcharge[path] = surcharge(state, seat, path)
    for path in range(words.NUM_PATHS):
        if state.players[seat].levels[path] < words.TOP_LEVEL:
            out.shortfall[path] = items_lacking(state.players[seat], board, path, out.surcharge[path])
    observe_own_wheel(state.players[seat], out)
    observe_player(state, board, seat, out.players[0])
    for chamber in range(words.NUM_CHAMBERS):
        out.chambers[chamber].waiting = state.waiting[chamber]
        out.chambers[chamber].seated = state.seated[chamber]
        out.chambers[chamber].lead = multiplier(state.players[seat], chamber)
    for place in range(1, words.MAX_SEATS):
        if place < board.num_players:
            observe_rival(state, board, seat, place, out)
    best_score = max(out.players[1].score, out.players[2].score, out.players[3].score)
    out.score_lead = out.players[0].score - best_score
    observe_islands(state, board, seat, out)
    if board.shuffle_prices:  # the observation has one size for all components, so a price is its stock's fraction
        for kind in range(words.NUM_KINDS):
            out.market[kind] += state.prices[kind] / (state.prices[kind] + 1)


@inlined_rule
def observe_turn(turn: Record, out: Record) -> None:
    out.start_choices = turn.start_choices
    out.influences = turn.influences
    out.intrigues = turn.intrigues
    out.may_go_again = turn.may_go_again
    out.went_again = turn.went_again
    out.travelling = turn.travelling
    for index in range(words.NUM_ACTIVE):
        slot = words.ACTIVE_SLOTS[index]
        out.spent[index] = has(turn.spent, slot)
        out.used[index] = has(turn.used, slot)
        out.in_use[index] = turn.in_use == slot
    for choice in range(len(words.CHOICES)):
        out.owed[choice] = turn.owed[choice]
    for good in range(words.NUM_GOODS):
        out.produced[good] = turn.produced[good]
    for index in range(words.MAX_WAITING):
        out.waiting_codes[index] = (turn.waiting[index] + 1) * (index < turn.num_waiting)
    out.next_waiting[np.uint32(turn.waiting[0])] = turn.num_waiting > 0
    for chamber in range(words.NUM_CHAMBERS):
        out.just_seated[chamber] = turn.just_seated == chamber


@inlined_rule
def observe_own_wheel(player: Player, out: Record) -> None:
    now = next_turn = owned = 0
    for slot in range(words.NUM_SLOTS):
        disc = np.uint32(player.wheel[slot])
        owned += _TALLIES[disc]
        for flag in range(words.NUM_KINDS + 1):
            out.wheel[slot, flag] = _DISC_FLAGS[disc, flag]
    for index in range(words.NUM_ACTIVE):
        now += _TALLIES[np.uint32(player.wheel[words.ACTIVE_SLOTS[index]])]
        next_turn += _TALLIES[np.uint32(player.wheel[_ACTIVE_NEXT_TURN[index]])]
    for kind in range(words.NUM_KINDS):
        out.discs[_NOW, kind] = np.uint32(now) >> 4 * kind & 15
        out.discs[_NEXT_TURN, kind] = np.uint32(next_turn) >> 4 * kind & 15
        out.discs[_OWNED, kind] = np.uint32(owned) >> 4 * kind & 15


@inlined_rule
def observe_player(state: State, board: Board, seat: int, out: Record) -> None:
    player = state.players[seat]
    out.to_move = state.to_move == seat
    out.score = score(state, board, seat)
    out.knowledge = player.knowledge
    out.factories_built = player.factories_built
    out.island_code = player.island + 1
    for resource in range(words.NUM_RESOURCES):
        out.resources[resource] = player.resources[resource]
        out.ships[resource] = player.ships[resource]
    for good in range(words.NUM_GOODS):
        out.goods[good] = player.goods[good]
        out.empty_warehouses[good] = player.empty_warehouses[good]
    for path in range(words.NUM_PATHS):
        out.levels[path] = player.levels[path]


@inlined_rule
def observe_rival(state: State, board: Board, seat: int, place: int, out: Record) -> None:
    """The player who sits `place` seats after the observer."""
    other = seat + place
    if other >= board.num_players:
        other -= board.num_players
    rival = state.players[other]
    observe_player(state, board, other, out.players[place])
    for slot in range(words.NUM_SLOTS):
        out.wheel_codes[place - 1, slot] = (rival.wheel[slot] + 1) * (rival.wheel[slot] != words.EMPTY)
    for chamber in range(words.NUM_CHAMBERS):
        lead = INT(multiplier(state.players[seat], chamber) - multiplier(rival, chamber))
        out.chambers[chamber].lead = min(out.chambers[chamber].lead, lead)
    out.islands[max(rival.island, 0)].rivals += rival.island != words.NONE


@inlined_rule
def observe_islands(state: State, board: Board, seat: int, out: Record) -> None:
    out.islands_hidden = state.num_islands - state.num_revealed
    builder_codes = _BUILDER_CODES[np.uint32(board.num_players), seat]
    for index in range(words.MAX_ISLANDS):
        if index == state.num_revealed:  # as a limit of the loop, this would compile to slow gathers
            break
        island = state.islands[index]
        seen = out.islands[index]
        seen.tile_code = island.tile + 1
        for resource in range(words.NUM_RESOURCES):
            seen.ships[resource] = island.ships[resource]
        for space in range(words.MAX_SPACES):
            seen.builder_codes[space] = builder_codes[np.uint32(island.builders[space] - words.NONE)]
    if state.players[seat].island != words.NONE:
        island = state.islands[np.uint32(state.players[seat].island)]
        for space in range(words.MAX_SPACES):
            for good in range(words.NUM_GOODS):
                warehouses = board.tiles[np.uint32(island.tile)].warehouses[space, good]
                out.free_warehouses_here[space, good] = warehouses * (island.builders[space] == words.NONE)
