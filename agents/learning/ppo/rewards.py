"""What the learner is paid in a rollout: the game's reward or a critic's, and on top of it shaping and tastes."""

import numpy as np

from agents.learning.ppo.critic import Critic
from agents.learning.ppo.games import Games
from agents.learning.ppo.settings import Settings
from agents.learning.ppo.shaping import Potentials, Shaping


class Rewards:
    """Those of one rollout.

    Attributes:
        paid: [time, game, seat].
        ended: [time, game]: whether an episode ended. With a critic each turn is an episode, and otherwise each game.
    """

    def __init__(self, games: Games, settings: Settings, shaping: Shaping, critic: Critic | None, progress: float):
        self._games = games
        self._settings = settings.reward
        self._shaping = shaping
        self._strength = shaping.strength(progress)
        self._critic = critic
        self._has_tastes = bool(games.tastes.size and settings.tastes.share)
        seats = (settings.ppo.games, games.batch.game.num_players)
        self.paid = np.zeros((settings.ppo.rollout_steps, *seats), np.float32)
        self.ended = np.zeros(self.paid.shape[:2], np.bool_)
        self._shaped = Potentials(seats)
        self._tasted = Potentials(seats)
        self._judged = Potentials(seats)

    def before_deciding(self, time: int, rows: np.ndarray, seats: np.ndarray) -> None:
        """Pay each seat for what has changed since its last decision."""
        games = self._games
        paid = self.paid[time - 1]  # at time 0 nothing has changed yet
        if self._strength:
            now = self._strength * self._shaping.potential(games.step.observation)[rows]
            paid[rows, seats] += self._shaped.rise(rows, seats, now)
        if self._has_tastes:
            now = games.tastes.potential(games.step.observation, rows, games.seat_tastes[rows, seats])
            paid[rows, seats] += self._tasted.rise(rows, seats, now)
        if self._critic:
            now = self._critic.potential(games.batch.game, games.batch.states[rows], seats)
            paid[rows, seats] += self._judged.rise(rows, seats, now)

    def after_playing(self, time: int, movers: np.ndarray, over: np.ndarray) -> None:
        """`movers` have just played, one in each game, and the games `over` have ended."""
        self.ended[time, over] = True
        if self._critic:
            self._end_turns(self._critic, time, movers)
        else:
            self._pay_the_games_reward(time, over)
        self._shaped.forget(over)
        self._tasted.forget(over)

    def _pay_the_games_reward(self, time: int, over: np.ndarray) -> None:
        games = self._games
        paid = self.paid[time]
        paid[:] = self._settings.scale * games.tastes.reward_shares(games.seat_tastes) * games.step.rewards
        if not len(over):
            return
        won = over[games.step.terminated[over]]
        paid[won] += self._win_bonus(games.step.win_shares[won])
        if self._has_tastes:
            rows, seats = games.every_seat(over)
            paid[rows, seats] += self._taste_rise(rows, seats, games.batch.final_observation(seats, rows))

    def _end_turns(self, critic: Critic, time: int, movers: np.ndarray) -> None:
        """Pay all that is still owed for each turn that is over, and end its episode."""
        batch = self._games.batch
        rows = np.flatnonzero(self.ended[time] | (self._games.step.to_move != movers))
        seats = movers[rows]
        is_over = self.ended[time, rows, None]
        states = np.where(is_over, batch.final_states[rows], batch.states[rows])  # the batch has begun another game
        owed = self._judged.rise(rows, seats, critic.potential(batch.game, states, seats))
        if self._strength or self._has_tastes:
            seen = batch.game.engine.observe(states, np.arange(len(rows)), seats)
            owed += self._shaped.rise(rows, seats, self._strength * self._shaping.potential(seen))
            owed += self._taste_rise(rows, seats, seen)
        self.paid[time, rows, seats] += owed
        self.ended[time, rows] = True
        for potentials in (self._judged, self._shaped, self._tasted):
            potentials.forget(rows)

    def _taste_rise(self, rows: np.ndarray, seats: np.ndarray, seen: np.ndarray) -> np.ndarray:
        games = self._games
        now = games.tastes.potential(seen, np.arange(len(rows)), games.seat_tastes[rows, seats])
        return self._tasted.rise(rows, seats, now)

    def _win_bonus(self, win_shares: np.ndarray) -> np.ndarray:
        sides = max(self._games.batch.game.num_teams, 2)
        return self._settings.win_bonus * (sides * win_shares - 1) / (sides - 1)
