"""A value network's weights, and the call that searches turns with them."""

import threading
from collections.abc import Mapping
from typing import Any

import numpy as np

from agents.search.hooks import value_kernels, with_value
from tabletop.compiled.jit import kernel_for
from tabletop.compiled.lanes import LANES, add_scaled, load, store
from tabletop.compiled.machine import aligned_bytes
from tabletop.core.game import Game
from tabletop.errors import InputError


def shapes(game: Game) -> dict[str, tuple[int, ...]]:
    """Of a network's tensors. A weight is [inputs, outputs], and a feature has an input for each count above 0."""
    kernels = value_kernels(game)
    sizes = int(kernels.TOP_CODES.sum()), kernels.HIDDEN, LANES, kernels.NUM_OUTPUTS
    weights = {f"{index}.weight": sizes[index : index + 2] for index in range(3)}
    return weights | {f"{index}.bias": (sizes[index + 1],) for index in range(3)}


@kernel_for("master's table of weights")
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
        value = value_kernels(game)
        self._kernels = with_value(game, "agents.search.turn_kernels")
        self._network = aligned_bytes(value.NETWORK.itemsize)
        self._search = aligned_bytes(self._kernels.SEARCH.itemsize)
        self._judge = self._search[: value.JUDGE.itemsize]
        self._lock = threading.Lock()
        network = self._network.view(value.NETWORK)[0]
        fill_table(tensors["0.weight"], value.TOP_CODES, network.table)
        network.first_bias = tensors["0.bias"]
        network.second = tensors["1.weight"]
        network.second_bias = tensors["1.bias"]
        network.last[:, : value.NUM_OUTPUTS] = tensors["2.weight"]
        network.last_bias[: value.NUM_OUTPUTS] = tensors["2.bias"]

    def aims(self, seats: np.ndarray, seeds: Any, win_points: float) -> np.ndarray:
        """Records of seats that have no taste, and take care."""
        aims = np.zeros(np.shape(seats), self._kernels.AIM)
        aims["seat"] = seats
        aims["seed"] = seeds
        aims["win_points"] = win_points
        return aims

    def plan(self, game: Game, states: np.ndarray, aims: np.ndarray, width: int, count: int = 1) -> np.ndarray:
        """Turn records, [rows, count]. Those that were not found have the value -inf."""
        turns = np.zeros((len(states), count), self._kernels.TURN)
        turns["value"] = -np.inf
        board = game.engine.board_bytes
        wanted = aims[:, None].view(np.uint8)
        with self._lock:
            self._judge.fill(0)  # a larger table may have left its forecast there
            self._kernels.plan(states, wanted, board, self._network, self._search, width, turns.view(np.uint8))
        if np.isneginf(turns["value"][:, 0]).any():
            raise InputError(f"the search of {game.name} found no way to end a turn: see its shortlist and may_leave")
        return turns

    def judge(self, game: Game, states: np.ndarray, aims: np.ndarray) -> np.ndarray:
        """The value of each row with no search, as if the seat's turn ended there."""
        return self.forecast(game, states, aims)[0]

    def forecast(self, game: Game, states: np.ndarray, aims: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Those values, and every seat's chance of winning."""
        values = np.empty(len(states), np.float32)
        chances = np.empty((len(states), game.num_players))
        wanted = aims[:, None].view(np.uint8)
        kernels = with_value(game, "agents.search.critic_kernels")
        with self._lock:
            kernels.judge(states, wanted, game.engine.board_bytes, self._network, self._judge, values, chances)
        return values, chances
