"""Playing games on by a policy network in every seat, a turn at a time."""

import numpy as np

from agents.networks.dense import PolicyNetwork
from tabletop.compiled.jit import specialise
from tabletop.compiled.records import NOBODY
from tabletop.core.game import Game

_POINTS_FOR_A_WIN = 100.0  # for a network whose value leaves out the score


class Playouts:
    """Row i is played on from `states[i]`, in that very array, at `temperatures[i]` and with `seeds[i]`."""

    def __init__(
        self, game: Game, policy: PolicyNetwork, states: np.ndarray, temperatures: np.ndarray, seeds: np.ndarray
    ) -> None:
        self._game = game
        self._policy = policy
        self._kernels = specialise("agents.search.playout_kernels", rules=game.engine.rules)
        self.states = states
        self.to_move = game.engine.records(states)["to_move"]
        self.lines = np.zeros(len(states), self._kernels.LINE)
        self.lines["temperature"] = temperatures
        self.lines["stream"]["counter"] = seeds
        self._seen = np.empty((len(states), game.observation_size), np.float32)
        self._masks = np.empty((len(states), game.num_actions), np.int8)

    def play_turn(self, rows: np.ndarray) -> None:
        """In those of these rows whose games are not over. `lines` then has the turn's actions."""
        rows = rows[self.to_move[rows] != NOBODY]
        self.lines["seat"][rows] = self.to_move[rows]
        self.lines["length"][rows] = 0
        lines = self.lines[:, None].view(np.uint8)
        board = self._game.engine.board_bytes
        outputs = np.empty((0, 0), np.float32)
        while True:
            count = self._kernels.play(rows, self.states, lines, board, outputs, self._seen, self._masks)
            if not count:
                return
            rows = rows[:count]
            outputs = self._policy(self._seen[:count], self._masks[:count])

    def play_until(self, rows: np.ndarray, seats: np.ndarray) -> None:
        """Until it is the turn of each row's seat, or its game is over."""
        while True:
            waiting = rows[(self.to_move[rows] != seats) & (self.to_move[rows] != NOBODY)]
            if not len(waiting):
                return
            self.play_turn(waiting)

    def values(self, rows: np.ndarray, seats: np.ndarray) -> np.ndarray:
        """The policy network's value for each seat with its reward so far, in points of lead. It must be to move."""
        game = self._game
        engine = game.engine
        states = self.states[rows]
        scores = np.empty((len(rows), game.num_players))
        shares = np.empty_like(scores)
        self._kernels.results(states, engine.board_bytes, scores, shares)
        each = np.arange(len(rows))
        rivals = game.num_players - 1
        lead = scores[each, seats] - (scores.sum(axis=1) - scores[each, seats]) / rivals
        win_reward = (game.num_players * shares[each, seats] - 1) / rivals

        score_weight, win_weight = self._policy.value_weights
        no_actions = np.zeros((len(rows), game.num_actions), np.int8)
        to_come = self._policy(engine.observe(states, each, seats), no_actions)[:, -1]
        to_come = np.where(self.to_move[rows] == NOBODY, win_weight * win_reward, to_come)
        per_point = max(score_weight, win_weight / _POINTS_FOR_A_WIN) or np.inf
        return (score_weight * lead + to_come) / per_point
