"""The compiled entry point of a game's scripted player. This is a template: see `jit.specialise`."""

from typing import Any

import numpy as np

from tabletop.compiled.jit import kernel_for

rules: Any = globals()["rules"]
bots: Any = globals()["bots"]

STATE = rules.STATE
BOARD = rules.BOARD
MIND = bots.MIND


@kernel_for("the scripted players")
def heuristic(states_bytes: np.ndarray, board_bytes: np.ndarray, mind_bytes: np.ndarray, actions: np.ndarray) -> None:
    states = states_bytes.view(STATE)[:, 0]
    board = board_bytes.view(BOARD)[0]
    for row in range(len(actions)):
        actions[row] = bots.heuristic(states[row], board, mind_bytes.view(MIND)[0])
