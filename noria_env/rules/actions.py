"""The actions. Each constant is the first of a run of numbers, one for each word that may follow the verb."""

from collections.abc import Iterable
from itertools import combinations

import numpy as np

from noria_env.rules import words

ACTION_NAMES: list[str] = []


def _verb(verb: str, objects: Iterable[object] = ("",)) -> int:
    first = len(ACTION_NAMES)
    ACTION_NAMES.extend(f"{verb} {name}".strip() for name in objects)
    return first


_ACTIVE = [words.SLOTS[slot] for slot in words.ACTIVE_SLOTS]
SWAP_PAIRS = np.array(list(combinations(range(words.NUM_SLOTS), 2)), np.int64)

START_RESOURCE = _verb("start", words.RESOURCES)
START_PATH = _verb("start", words.PATHS)
ROTATE_MIDDLE = _verb("rotate middle")
ROTATE_LARGE = _verb("rotate large")
SWAP = _verb("swap", map(" ".join, combinations(words.SLOTS, 2)))
USE = _verb("use", _ACTIVE)
INSPECT = _verb("inspect", _ACTIVE)
AGAIN = _verb("again")
SELL = _verb("sell", words.GOODS)
TRADE = _verb("trade", words.RESOURCES)
INVEST = _verb("invest", words.PATHS)
BUY = _verb("buy", words.KINDS)
EXPLORE = _verb("explore")
TRAVEL = _verb("travel", range(words.MAX_ISLANDS))
TAKE = _verb("take", words.RESOURCES)
BUILD = _verb("build", range(words.MAX_SPACES))
DONE = _verb("done")
UPGRADE = _verb("upgrade", words.SLOTS)
PRODUCE = _verb("produce", words.GOODS)
REPEAT = _verb("repeat", words.KINDS[: words.BONUS])
PAY = _verb("pay", words.ITEMS)
SEAT = _verb("seat", words.CHAMBERS)
DISMISS = _verb("dismiss", words.CHAMBERS)
END_TURN = _verb("end turn")
PLACE = _verb("place", words.SLOTS)
NUM_ACTIONS = len(ACTION_NAMES)
