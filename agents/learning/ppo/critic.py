"""Rewards from a `master`'s value. Each turn is an episode, so neither rivals' moves nor later turns add noise."""

import numpy as np

from agents.learning.contract import Setup
from agents.search.master import WIN_POINTS, ValueNetwork
from agents.search.value import Planner
from tabletop.core.batch import Batch
from tabletop.errors import InputError, brief


class Critic:
    def __init__(self, setup: Setup) -> None:
        reward = setup.recipe.reward
        network = getattr(setup.players[reward.critic], "network", None)
        if not isinstance(network, ValueNetwork):
            raise InputError(f"reward.critic must be master or a run of --algorithm td, not {brief(reward.critic)}")
        self._planner, self._scale = Planner(setup.game, network.tensors), reward.scale

    def potential(self, batch: Batch, rows: np.ndarray, seats: np.ndarray) -> np.ndarray:
        """What each of these games is worth to a seat, if its turn ends here. A seat is paid each change in this."""
        return self._judge(batch, batch.states[rows], seats)

    def last_potential(self, batch: Batch, rows: np.ndarray, seats: np.ndarray, is_over: np.ndarray) -> np.ndarray:
        """The same, once the turn has ended. Where the game has too, the batch has begun another."""
        return self._judge(batch, np.where(is_over[:, None], batch.final_states[rows], batch.states[rows]), seats)

    def _judge(self, batch: Batch, states: np.ndarray, seats: np.ndarray) -> np.ndarray:
        return self._scale * self._planner.judge(batch.game, states, self._planner.aims(seats, 0, WIN_POINTS))
