"""Extra reward for the steps towards a long plan, which the game itself pays for only much later."""

import numpy as np

from agents.learning.ppo.settings import Reward
from agents.learning.ppo.tastes import matching
from tabletop.core.game import Game


class Shaping:
    def __init__(self, game: Game, reward: Reward) -> None:
        key = "reward.shaping.observation"
        terms = [(entry, term) for term in reward.shaping for entry in matching(game, key, term.observation)]
        self._entries = np.array([entry for entry, _ in terms], np.int64)
        self._weights = np.array([term.weight for _, term in terms], np.float32)
        self._powers = {place: term.power for place, (_, term) in enumerate(terms) if term.power != 1}
        self._until = reward.shaping_until

    def strength(self, progress: float) -> float:
        if not (len(self._entries) and self._until):
            return 0
        return max(1 - progress / self._until, 0)

    def potential(self, observations: np.ndarray) -> np.ndarray:
        """A seat is paid the change in this from each of its decisions to its next."""
        entries = observations.take(self._entries, axis=1)
        for place, power in self._powers.items():
            entries[:, place] = np.copysign(np.abs(entries[:, place]) ** power, entries[:, place])
        return entries @ self._weights


class Potentials:
    """By game and seat, a potential as it stood at that seat's last decision."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._last = np.full(shape, np.nan, np.float32)

    def rise(self, rows: np.ndarray, seats: np.ndarray, now: np.ndarray) -> np.ndarray:
        """How far each has risen since, which is 0 at a seat's first decision."""
        rises = now - self._last[rows, seats]
        self._last[rows, seats] = now
        return np.where(np.isnan(rises), 0, rises)

    def forget(self, rows: np.ndarray) -> None:
        self._last[rows] = np.nan
