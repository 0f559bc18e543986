"""The black market, open between the actions of phase 2."""

import numpy as np

from noria_env.rules.actions import SELL, TRADE
from noria_env.rules.payment import give_up_goods
from noria_env.rules.records import State, mover
from noria_env.rules.words import ACTIONS, FIRST_COMPLEX, NUM_GOODS, NUM_RESOURCES
from tabletop.kit import rule

# In knowledge.
SIMPLE_PRICE = 2
COMPLEX_PRICE = 3
RESOURCE_PRICE = 3


@rule
def sell(state: State, good: int) -> None:
    give_up_goods(mover(state), good, 1)
    mover(state).knowledge += SIMPLE_PRICE if good < FIRST_COMPLEX else COMPLEX_PRICE
    state.stage = ACTIONS


@rule
def trade(state: State, resource: int) -> None:
    mover(state).knowledge -= RESOURCE_PRICE
    mover(state).resources[resource] += 1
    state.stage = ACTIONS


@rule
def offer_black_market(state: State, legal: np.ndarray) -> None:
    player = mover(state)
    for good in range(NUM_GOODS):
        legal[SELL + good] = player.goods[good] > 0
    for resource in range(NUM_RESOURCES):
        legal[TRADE + resource] = player.knowledge >= RESOURCE_PRICE
