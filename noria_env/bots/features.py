"""What `master`'s value network is told of a position, just after a seat's turn. Counts above a bound are cut to it."""

import numpy as np

from noria_env.rules import words
from noria_env.rules.city import shortfall, surcharge
from noria_env.rules.payment import complex_goods_held, grade_of, simple_goods_held
from noria_env.rules.records import Board, Player, State
from noria_env.rules.scoring import chamber_value, multiplier
from noria_env.rules.wheel import ACTIVE, RINGS, has, kind_of
from noria_env.rules.words import CHAMBERS, GOODS, KINDS, PATHS, RESOURCES
from tabletop.kit import NOBODY, Record, bounded, group, rule

SEATS = words.MAX_SEATS
_GRADES, _RIVALS = ("simple", "complex"), ("next", "second", "third")

# A disc counts as 1, and as 2 when it is upgraded.
FEATURES = group(
    turns_left=bounded(16),
    wheel=bounded(2).each(words.SLOTS, KINDS),
    discs=bounded(4).each(KINDS),
    upgraded=bounded(3).each(KINDS),
    active_next_turn=bounded(3).each(KINDS),
    active_turn_after=bounded(3).each(KINDS),
    knowledge=bounded(14),
    resources=bounded(18).each(RESOURCES),
    resources_next_turn=bounded(18).each(RESOURCES),  # if the active discs gather
    gathering=bounded(16).each(RESOURCES),  # ships times discs
    ships=bounded(7).each(RESOURCES),
    goods=bounded(2).each(GOODS),
    empty_warehouses=bounded(2).each(GOODS),
    goods_held=bounded(6).each(_GRADES),
    warehouses=bounded(6).each(_GRADES),
    factories=bounded(7),
    levels=bounded(words.TOP_LEVEL).each(CHAMBERS),
    shortfall=bounded(8).each(PATHS),
    surcharge=bounded(3).each(PATHS),
    values=bounded(8).each(CHAMBERS),  # in twos of points
    attainable_values=bounded(8).each(CHAMBERS),
    intrigues_left=bounded(12),
    upside=bounded(14).each(("self", *_RIVALS)),  # in eights of points: what waiting politicians could add to a score
    unexplored=bounded(7),
)

BACKGROUND = group(
    rivals=bounded(3),
    seats_before=bounded(3),
    seats_after=bounded(3),
    market=bounded(3).each(KINDS),
    island_ships=bounded(6).each(RESOURCES),
    island_warehouses=bounded(6).each(_GRADES),
    best_levels=bounded(words.TOP_LEVEL).each(CHAMBERS),  # among the rivals
    mean_levels=bounded(words.TOP_LEVEL).each(PATHS),
    rival=group(
        levels=bounded(words.TOP_LEVEL).each(PATHS),
        knowledge=bounded(7),
        resources=bounded(5).each(RESOURCES),  # in threes
        gathering=bounded(6).each(RESOURCES),  # in twos
        goods_held=bounded(4).each(_GRADES),
        warehouses=bounded(4).each(_GRADES),
        factories=bounded(7),
        discs=bounded(4).each(KINDS[words.CITY :]),
        active_cities=bounded(2),
    ).each(_RIVALS),
)

TASTES = (
    {f"levels.{path}": points for path, points in zip(PATHS, (14, 14, 22, 22), strict=True)},
    {f"values.{chamber}": points for chamber, points in zip(CHAMBERS, (16, 16, 11, 8, 11, 11), strict=True)},
)

# Indices are unsigned, which spares compiled code a test for a negative one.
_SLOT_BEFORE = np.array([first + (index - 1) % size for first, size in RINGS for index in range(size)], np.uint64)
_ACTIVE_TURN_AFTER = sum(1 << int(_SLOT_BEFORE[slot]) for slot in words.ACTIVE_SLOTS)
_PLACING_ORDER = np.array([0, 2, 6, 1, 5, 11, 3, 7, 4, 10, 8, 9], np.uint64)  # soonest active first


@rule
def features(state: State, board: Board, seat: int, phase: int, out: Record) -> None:
    """During influence the whole turn is still to come, so the position is told as the end of the turn before."""
    player, is_to_move = state.players[seat], state.to_move == seat
    is_ending = is_to_move and phase > 0 and state.stage != words.SET_UP and state.stage != words.PLACING
    is_to_come = state.stage == words.SET_UP or (is_to_move and phase == 0) or seat > state.to_move != NOBODY
    out.turns_left = board.rounds - state.round_number + is_to_come
    out.knowledge = player.knowledge + is_ending * board.income[player.factories_built]
    tell_wheel(state, seat, is_ending, out)
    for resource in range(words.NUM_RESOURCES):
        out.resources[resource], out.ships[resource] = player.resources[resource], player.ships[resource]
        out.resources_next_turn[resource] = (
            out.resources[resource] + out.ships[resource] * out.active_next_turn[resource]
        )
        out.gathering[resource] = out.ships[resource] * (out.discs[resource] + out.upgraded[resource])
    for good in range(words.NUM_GOODS):
        out.goods[good], out.empty_warehouses[good] = player.goods[good], player.empty_warehouses[good]
    tell_industry(player, out)
    for path in range(words.NUM_PATHS):
        out.surcharge[path] = surcharge(state, seat, path)
        out.shortfall[path] = shortfall(state, board, seat, path) if player.levels[path] < words.TOP_LEVEL else 0
    tell_chambers(state, board, seat, out)
    out.unexplored = state.num_islands - state.num_revealed


@rule
def tell_wheel(state: State, seat: int, is_turning: bool, out: Record) -> None:
    """Discs that wait to be placed are told as if they lay in the first empty slots."""
    wheel, placed = state.players[seat].wheel, 0
    for slot in _PLACING_ORDER:
        disc = wheel[_SLOT_BEFORE[slot] if is_turning else slot]
        if disc == words.EMPTY and placed < state.turn.num_waiting:
            disc = state.turn.waiting[placed]
            placed += 1
        if disc != words.EMPTY:
            kind, is_upgraded = np.uint64(kind_of(disc)), disc >= words.UPGRADED
            out.wheel[slot, kind] = count = 1 + is_upgraded
            out.discs[kind] += 1
            out.upgraded[kind] += is_upgraded
            out.active_next_turn[kind] += count * has(ACTIVE, np.int64(slot))  # type: ignore[arg-type]
            out.active_turn_after[kind] += count * has(_ACTIVE_TURN_AFTER, np.int64(slot))  # type: ignore[arg-type]


@rule
def tell_industry(player: Player, out: Record) -> None:
    out.factories = player.factories_built
    out.goods_held[0], out.goods_held[1] = simple_goods_held(player), complex_goods_held(player)
    for good in range(words.NUM_GOODS):
        out.warehouses[grade_of(good) - words.ANY_SIMPLE] += player.goods[good] + player.empty_warehouses[good]


@rule
def tell_chambers(state: State, board: Board, seat: int, out: Record) -> None:
    waiting = 0
    for chamber in range(words.NUM_CHAMBERS):
        out.levels[chamber] = multiplier(state.players[seat], chamber)
        value = chamber_value(state, board, chamber)
        attainable = board.tracks[chamber, state.seated[chamber] + state.waiting[chamber]]
        out.values[chamber], out.attainable_values[chamber] = (value + 1) >> 1, (attainable + 1) >> 1
        waiting += state.waiting[chamber]
        if attainable > value:
            for other in range(board.num_players):
                place = other - seat + board.num_players * (other < seat)
                out.upside[place] += multiplier(state.players[other], chamber) * (attainable - value)
    for place in range(SEATS):
        out.upside[place] >>= 3
    out.intrigues_left = (waiting + 1) >> 1


@rule
def background(state: State, board: Board, seat: int, out: Record) -> None:
    rivals = board.num_players - 1
    out.rivals, out.seats_before, out.seats_after = rivals, seat, rivals - seat
    for kind in range(words.NUM_KINDS):
        out.market[kind] = state.market[kind]
    for index in range(state.num_revealed):
        tell_island(state.islands[index], board, out)
    for place in range(rivals):
        rival = state.players[(seat + 1 + place) % board.num_players]
        tell_rival(rival, out.rival[place])
        for chamber in range(words.NUM_CHAMBERS):
            out.best_levels[chamber] = max(out.best_levels[chamber], multiplier(rival, chamber))
        for path in range(words.NUM_PATHS):
            out.mean_levels[path] += rival.levels[path]
    for path in range(words.NUM_PATHS):
        out.mean_levels[path] = (out.mean_levels[path] + rivals // 2) // rivals


@rule
def tell_island(island: Record, board: Board, out: Record) -> None:
    tile = board.tiles[island.tile]
    for resource in range(words.NUM_RESOURCES):
        out.island_ships[resource] += island.ships[resource]
    for space in range(tile.num_spaces):
        if island.builders[space] == words.NONE:
            for good in range(words.NUM_GOODS):
                out.island_warehouses[grade_of(good) - words.ANY_SIMPLE] += tile.warehouses[space, good]


@rule
def tell_rival(rival: Player, out: Record) -> None:
    out.knowledge = rival.knowledge
    tell_industry(rival, out)
    for path in range(words.NUM_PATHS):
        out.levels[path] = rival.levels[path]
    for slot in range(words.NUM_SLOTS):
        kind, count = kind_of(rival.wheel[slot]), 1 + (rival.wheel[slot] >= words.UPGRADED)
        if kind < words.NUM_RESOURCES:
            out.gathering[kind] += count * rival.ships[kind]
        elif kind != words.EMPTY:
            out.discs[kind - words.CITY] += count
            out.active_cities += count * (kind == words.CITY and has(ACTIVE, slot))
    for resource in range(words.NUM_RESOURCES):
        out.resources[resource] = (rival.resources[resource] + 1) // 3
        out.gathering[resource] //= 2
