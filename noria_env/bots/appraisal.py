"""What a position is worth to a seat, in points. The heuristic and the tree search both go by it.

`prepare` fixes prices once for a decision, so that `appraise` is cheap enough to call hundreds of times.
"""

import numpy as np

from noria_env.rules import words
from noria_env.rules.payment import complex_goods_held, grade_of, simple_goods_held
from noria_env.rules.records import STATE, Board, Player, State
from noria_env.rules.scoring import multiplier
from noria_env.rules.wheel import kind_of
from tabletop.kit import INT, Record, record, rule

Mind = Record
REAL = np.float64
MAX_DEPTH = 12  # of the choices within one action

# A style of play. Values are in points, and those of an engine are for each turn that remains.
TASTE = record(
    chambers=(REAL, words.NUM_CHAMBERS),  # factors on the value of a level
    resources=(REAL, words.NUM_RESOURCES),
    hoard=REAL,  # how many of a resource are worth their full price
    goods=REAL,  # the share of a level's value that one good has
    knowledge=REAL,
    income=REAL,
    ship=REAL,
    warehouses=(REAL, 2),  # for the first kind of simple and of complex goods
    discs=(REAL, 4),  # one action of a city, journey, tool and bonus disc
    upgrade=REAL,  # the share that an upgrade adds
    engine=REAL,  # a factor on the wheel
    duplicate=REAL,  # a factor on a new disc, for each of its kind already owned
    hope=REAL,  # the share of waiting politicians expected to be seated
    ambition=REAL,  # levels a turn expected on the favourite path
    rivalry=REAL,  # how much a rival's point counts against one's own
)

MIND = record(
    taste=TASTE,
    seat=INT,
    turns_left=REAL,
    hope=REAL,
    knowledge_price=REAL,
    resource_prices=(REAL, words.NUM_RESOURCES),
    useful_resources=REAL,
    goods_prices=(REAL, len(words.CHOICES)),
    level_prices=(REAL, words.NUM_CHAMBERS),
    interests=(REAL, words.NUM_CHAMBERS),  # levels by which the seat expects to lead in each chamber
    disc_values=(REAL, 2 * words.UPGRADED),
    new_disc_gains=(REAL, words.NUM_KINDS),
    wheel=(INT, words.NUM_SLOTS),  # the wheel when prices were fixed, and its value
    wheel_value=REAL,
    plan=(STATE, 3),  # working room for the heuristic
    trail=(STATE, MAX_DEPTH + 1),
    tried=(INT, MAX_DEPTH + 1),
)


@rule
def expected_value(state: State, board: Board, mind: Mind, chamber: int) -> float:
    now = board.tracks[chamber, state.seated[chamber]]
    return now + mind.hope * (board.tracks[chamber, state.seated[chamber] + state.waiting[chamber]] - now)


@rule
def prepare(state: State, board: Board, mind: Mind, seat: int) -> None:
    taste, player = mind.taste, state.players[seat]
    mind.seat = seat
    mind.turns_left = turns = board.rounds - state.round_number
    mind.hope = taste.hope * min((turns + 0.5) / 4, 1)
    nearness_of_end = min(0.2 + 0.4 * turns, 1)
    mind.knowledge_price = taste.knowledge * min(0.05 + 0.25 * turns, 1)
    mind.useful_resources = min(taste.hoard, 2 + 3 * turns)
    for resource in range(words.NUM_RESOURCES):
        mind.resource_prices[resource] = taste.resources[resource] * nearness_of_end
    for chamber in range(words.NUM_CHAMBERS):
        liking = taste.chambers[chamber] if turns > 0 else 1.0
        mind.level_prices[chamber] = expected_value(state, board, mind, chamber) * liking
    for grade in (words.ANY_SIMPLE, words.ANY_COMPLEX):
        path = grade + 1  # exploration and research
        level = mind.level_prices[path] + 0.3 * mind.level_prices[words.SPECIALIZATION]
        mind.goods_prices[grade] = taste.goods * level * nearness_of_end * (player.levels[path] < words.TOP_LEVEL)
    weigh_chambers(state, board, mind)
    weigh_discs(player, mind)


@rule
def weigh_chambers(state: State, board: Board, mind: Mind) -> None:
    taste = mind.taste
    favourite = max(taste.chambers[0], taste.chambers[1], taste.chambers[2], taste.chambers[3])
    growth = 1 + 0.5 * mind.turns_left / (board.rounds - mind.turns_left + 1)
    for chamber in range(words.NUM_CHAMBERS):
        interest = 0.0
        for seat in range(board.num_players):
            expected = min(multiplier(state.players[seat], chamber) * growth, words.TOP_LEVEL)
            interest += expected if seat == mind.seat else -taste.rivalry * expected / (board.num_players - 1)
        if chamber < words.NUM_PATHS:
            interest += taste.ambition * mind.turns_left * (taste.chambers[chamber] / favourite) ** 4
        mind.interests[chamber] = interest


@rule
def weigh_discs(player: Player, mind: Mind) -> None:
    taste = mind.taste
    for kind in range(words.NUM_KINDS):
        is_resource = kind < words.NUM_RESOURCES
        value = (player.ships[kind] + 0.5) * taste.resources[kind] if is_resource else taste.discs[kind - words.CITY]
        mind.disc_values[kind] = value
        mind.disc_values[kind + words.UPGRADED] = value * (1 + taste.upgrade)
    for slot in range(words.NUM_SLOTS):
        mind.wheel[slot] = player.wheel[slot]
    mind.wheel_value = wheel_value(mind.wheel, mind)
    for kind in range(words.NUM_KINDS):
        best, discount = 0.0, 1.0
        for slot in range(words.NUM_SLOTS):
            if player.wheel[slot] == words.EMPTY:
                mind.wheel[slot] = kind
                best = max(best, wheel_value(mind.wheel, mind) - mind.wheel_value)
                mind.wheel[slot] = words.EMPTY
            elif kind_of(player.wheel[slot]) == kind:
                discount *= taste.duplicate
        mind.new_disc_gains[kind] = best * discount


@rule
def wheel_value(wheel: np.ndarray, mind: Mind) -> float:
    """The mean, over a ring's positions, of the better of two neighbouring discs, added up over the rings."""
    values = mind.disc_values
    total = (values[wheel[0]] + values[wheel[1]]) / 2
    for index in range(4):
        total += max(values[wheel[2 + index]], values[wheel[2 + (index + 1) % 4]]) / 4
    for index in range(6):
        total += max(values[wheel[6 + index]], values[wheel[6 + (index + 1) % 6]]) / 6
    return total


@rule
def appraise(state: State, board: Board, mind: Mind) -> float:
    player = state.players[mind.seat]
    points = stock_value(player, mind) + mind.turns_left * engine_value(state, board, mind)
    for chamber in range(words.NUM_CHAMBERS):
        points += multiplier(player, chamber) * mind.level_prices[chamber]
        points += expected_value(state, board, mind, chamber) * mind.interests[chamber]
    return points


@rule
def tapering(count: float, useful: float) -> float:
    return min(count, useful) + 0.2 * max(count - useful, 0)


@rule
def stock_value(player: Player, mind: Mind) -> float:
    points = mind.knowledge_price * tapering(player.knowledge, 8.0)
    for resource in range(words.NUM_RESOURCES):
        points += mind.resource_prices[resource] * tapering(player.resources[resource], mind.useful_resources)
    useful_goods = min(1 + mind.turns_left, 5)
    points += mind.goods_prices[words.ANY_SIMPLE] * tapering(simple_goods_held(player), useful_goods)
    return points + mind.goods_prices[words.ANY_COMPLEX] * tapering(complex_goods_held(player), useful_goods)


@rule
def engine_value(state: State, board: Board, mind: Mind) -> float:
    """What ships, factories and discs should bring in a turn."""
    taste, player = mind.taste, state.players[mind.seat]
    next_income = board.income[min(player.factories_built + 1, board.factories)]
    points = taste.income * (board.income[player.factories_built] + next_income) / 2
    for resource in range(words.NUM_RESOURCES):
        points += taste.ship * taste.resources[resource] * tapering(player.ships[resource], 4.0)
    for good in range(words.NUM_GOODS):
        warehouses = player.goods[good] + player.empty_warehouses[good]
        points += taste.warehouses[grade_of(good) - 1] * tapering(warehouses, 1.0)
    discs = wheel_value(player.wheel, mind)
    for index in range(state.turn.num_waiting):
        discs += mind.new_disc_gains[state.turn.waiting[index]] / (1 + index)
    return points + taste.engine * discs
