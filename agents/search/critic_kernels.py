"""Judging positions with no search, for any game with `TurnHooks`. This is a template: see `jit.specialise`."""

from typing import Any

import numpy as np

from tabletop.compiled.jit import kernel_for

Array = np.ndarray
rules: Any = globals()["rules"]
bots: Any = globals()["bots"]
value: Any = globals()["value"]

STATE = rules.STATE
BOARD = rules.BOARD
NETWORK = value.NETWORK
AIM = value.AIM
JUDGE = value.JUDGE
LAST_PHASE = bots.PHASES - 1


@kernel_for("master's judgement of a position")
def judge(
    states_bytes: Array,
    aims_bytes: Array,
    board_bytes: Array,
    network_bytes: Array,
    judge_bytes: Array,
    values: Array,
    chances: Array,
) -> None:
    """Write what each row is worth to its aim's seat, and every seat's chance, as if that seat's turn ended there."""
    states = states_bytes.view(STATE)[:, 0]
    aims = aims_bytes.view(AIM)[:, 0]
    board = board_bytes.view(BOARD)[0]
    network = network_bytes.view(NETWORK)[0]
    judge = judge_bytes.view(JUDGE)[0]
    for row in range(len(states)):
        state = states[row]
        aim = aims[row]
        value.read_background(judge, network, state, board, aim)
        value.read_features(judge, state, board, aim.seat, LAST_PHASE)
        value.make_forecast(judge, network, state, board, aim.seat)
        values[row] = value.value_of(judge.forecast, board, aim)
        for place in range(board.num_players):
            chances[row, (aim.seat + place) % board.num_players] = judge.forecast.chances[place]
