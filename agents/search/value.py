"""A value network's weights, and the call that searches turns with them."""

import threading
from collections.abc import Mapping
from typing import Any

import numpy as np

from agents.search.hooks import value_kernels, with_value
from tabletop.compiled.jit import kernel
from tabletop.compiled.lanes import LANES, add_scaled, load, store
from tabletop.compiled.machine import CACHE_LINE
from tabletop.core.game import Game
from tabletop.errors import InputError


def shapes(game: Game) -> dict[str, tuple[int, ...]]:
    """Of a network's tensors. A weight is [inputs, outputs], and a feature has an input for each count above 0."""
    kernels = value_kernels(game)
    sizes = int(kernels.TOP_CODES.sum()), kernels.HIDDEN, LANES, kernels.NUM_OUTPUTS
    weights = {f"{index}.weight": sizes[index : index + 2] for index in range(3)}
    return weights | {f"{index}.bias": (sizes[index + 1],) for index in range(3)}


@kernel
def fill_table(weights: np.ndarray, top_codes: np.ndarray, table: np.ndarray) -> None:
    """A count of k turns on a feature's first k inputs, so its row in the table is the sum of their weights."""
    for first in range(0, table.shape[1], LANES):
        row = 0
        for code in range(len(top_codes)):
            for _ in range(top_codes[code]):
                store(add_scaled(load(table[row], first), 1.0, load(weights[row - code], first)), table[row + 1], first)
                row += 1
            row += 1


class Planner:
    """Searches turns, and judges them by the network of these `tensors`."""

    def __init__(self, game: Game, tensors: Mapping[str, np.ndarray]) -> None:
        self._kernels, value = with_value(game, "agents.search.turn_kernels"), value_kernels(game)
        self._network, self._search = _aligned_blank(value.NETWORK), _aligned_blank(self._kernels.SEARCH)
        self._judge, self._lock = self._search[: value.JUDGE.itemsize], threading.Lock()
        network = self._network.view(value.NETWORK)[0]
        fill_table(tensors["0.weight"], value.TOP_CODES, network.table)
        network.first_bias, network.second, network.second_bias = map(tensors.get, ("0.bias", "1.weight", "1.bias"))
        network.last[:, : value.NUM_OUTPUTS] = tensors["2.weight"]
        network.last_bias[: value.NUM_OUTPUTS] = tensors["2.bias"]

    def aims(self, seats: np.ndarray, seeds: Any, win_points: float) -> np.ndarray:
        """Records of seats that have no taste, and take care."""
        aims = np.zeros(np.shape(seats), self._kernels.AIM)
        aims["seat"], aims["seed"], aims["win_points"] = seats, seeds, win_points
        return aims

    def plan(self, game: Game, states: np.ndarray, aims: np.ndarray, width: int, count: int = 1) -> np.ndarray:
        """Turn records, [rows, count]. Those that were not found have the value -inf."""
        turns = np.zeros((len(states), count), self._kernels.TURN)
        turns["value"] = -np.inf
        board, wanted, found = game.engine.board_bytes, aims[:, None].view(np.uint8), turns.view(np.uint8)
        with self._lock:
            self._judge.fill(0)  # a larger table may have left its forecast there
            self._kernels.plan(states, wanted, board, self._network, self._search, width, found)
        if np.isneginf(turns["value"][:, 0]).any():
            raise InputError(f"the search of {game.name} found no way to end a turn: see its shortlist and may_leave")
        return turns

    def judge(self, game: Game, states: np.ndarray, aims: np.ndarray) -> np.ndarray:
        """The value of each row with no search, as if the seat's turn ended there."""
        values, wanted = np.empty(len(states), np.float32), aims[:, None].view(np.uint8)
        kernels = with_value(game, "agents.search.critic_kernels")
        with self._lock:
            kernels.judge(states, wanted, game.engine.board_bytes, self._network, self._judge, values)
        return values


def _aligned_blank(dtype: np.dtype) -> np.ndarray:
    """The bytes of a record of zeros, in which no run of lanes straddles more cache lines than it must."""
    room = np.zeros(dtype.itemsize + CACHE_LINE, np.uint8)
    return room[-room.ctypes.data % CACHE_LINE :][: dtype.itemsize]
