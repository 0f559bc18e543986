"""Rewards from a `master`'s value. Each turn is an episode, so neither rivals' moves nor later turns add noise."""

import numpy as np

from agents.learning.contract import Setup
from agents.search.master import WIN_POINTS, ValueNetwork
from agents.search.value import Planner
from tabletop.core.game import Game
from tabletop.errors import InputError, brief


class Critic:
    def __init__(self, setup: Setup) -> None:
        self._reward = setup.settings.reward
        name = self._reward.critic
        network = getattr(setup.players[name], "network", None)
        if not isinstance(network, ValueNetwork):
            raise InputError(f"reward.critic must be master or a run of --algorithm td, not {brief(name)}")
        self._planner = Planner(setup.game, network.tensors)

    def potential(self, game: Game, states: np.ndarray, seats: np.ndarray) -> np.ndarray:
        """What each state is worth to a seat, if its turn ends there. A seat is paid each change in this.

        The win bonus is paid on the chance of winning, of which the win reward is a straight line.
        """
        points = self._judge(game, states, seats, WIN_POINTS)
        worth = self._reward.scale * points
        if self._reward.win_bonus:
            chances = (points - self._judge(game, states, seats, 0)) / WIN_POINTS
            worth += self._reward.win_bonus * (game.num_teams * chances - 1) / (game.num_teams - 1)
        return worth

    def _judge(self, game: Game, states: np.ndarray, seats: np.ndarray, win_points: float) -> np.ndarray:
        return self._planner.judge(game, states, self._planner.aims(seats, 0, win_points))
