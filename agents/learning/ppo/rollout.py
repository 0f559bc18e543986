"""Collecting the learner's decisions, and dealing them into minibatches."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch

from agents.learning.advantages import seat_advantages
from agents.learning.ppo.critic import Critic
from agents.learning.ppo.games import Games
from agents.learning.ppo.policy import Policy
from agents.learning.ppo.rewards import Rewards
from agents.learning.ppo.settings import PpoSection, Settings
from agents.learning.ppo.shaping import Shaping
from agents.networks.actions import forced_actions
from tabletop.compiled.jit import kernel_for
from tabletop.core.asking import ask
from tabletop.core.game import Game
from tabletop.core.players import Player
from tabletop.errors import InputError

_MAX_BYTES = 64 << 30
_BLOCK = 32  # rows. Torch prepares a product anew for each shape that it meets, so sizes are rounded to this.


class Columns(NamedTuple):
    """The first fields of a `Minibatch`."""

    observations: torch.Tensor
    masks: torch.Tensor
    actions: torch.Tensor
    old_log_probs: torch.Tensor
    old_values: torch.Tensor
    advantages: torch.Tensor


def check_size(game: Game, ppo: PpoSection) -> None:
    room = ppo.rollout_steps * ppo.games
    if 4 * room * game.observation_size > _MAX_BYTES:
        raise InputError(f"ppo.games x ppo.rollout_steps is {room:,}, which needs over {_MAX_BYTES >> 30} GB")


class Rollout:
    """Decisions are kept in the order made. Forced moves and opponents' moves are not among them."""

    def __init__(
        self, games: Games, policy: Policy, settings: Settings, critic: Critic | None, rng: np.random.Generator
    ) -> None:
        self.games = games
        self._policy = policy
        self._settings = settings
        self._critic = critic
        self._rng = rng
        game = games.batch.game
        self._shaping = Shaping(game, settings.reward)
        room = settings.ppo.rollout_steps * settings.ppo.games
        self._inputs = torch.zeros((room + _BLOCK, policy.num_inputs), device=policy.device)
        staged = 0 if self._inputs.is_cpu else settings.ppo.games * game.num_players + _BLOCK
        self._staging = torch.zeros((staged, policy.num_inputs), pin_memory=self._inputs.is_cuda)
        self._masks = np.empty((room, game.num_actions), np.int8)
        self._actions = np.empty(room, np.int64)
        self._log_probs = np.empty(room, np.float32)
        self.decisions = 0
        self.scores = np.zeros(0)  # the learner's, in the games that ended

    @torch.no_grad()
    def collect(self, progress: float, teacher: Player | None = None) -> None:
        """With a `teacher`, the actions that are kept are the teacher's, whoever's were played."""
        games = self.games
        ppo = self._settings.ppo
        rewards = Rewards(games, self._settings, self._shaping, self._critic, progress)
        seats = np.full(rewards.ended.shape, -1)
        values = np.zeros(rewards.ended.shape, np.float32)
        final_values = np.zeros_like(rewards.paid)
        scores = [np.zeros(0)]
        self.decisions = 0
        for time in range(ppo.rollout_steps):
            actions, rows = games.others_move()
            movers = games.step.to_move.copy()
            if len(rows):
                seats[time, rows] = movers[rows]
                actions[rows], values[time, rows] = self._decide(rows, movers[rows])
                if teacher:
                    actions[rows] = self._consult(teacher, rows, actions[rows], progress)
                rewards.before_deciding(time, rows, movers[rows])
            over = games.play(actions)
            rewards.after_playing(time, movers, over)
            if len(over):
                if not self._critic:
                    self._value_truncated(over, final_values[time])
                scores.append(games.reseat(over))
        advantages, usable = seat_advantages(
            seats,
            values,
            rewards.paid,
            rewards.ended,
            gamma=ppo.gamma,
            gae_lambda=ppo.gae_lambda,
            final_values=final_values,
        )
        is_decision = seats >= 0
        self.usable = np.flatnonzero(usable[is_decision])
        self._advantages = advantages[is_decision]
        self._values = values[is_decision]
        self.scores = np.concatenate(scores)

    def warm_up(self) -> None:
        games = self.games
        rows = np.zeros(1, np.int64)
        forced_actions(games.step.action_mask)
        inputs = self._write_inputs(games.step.observation, rows, games.seat_tastes[rows, 0], self._inputs[:_BLOCK])
        with torch.no_grad():
            self._policy.draw(inputs, games.step.action_mask[rows], np.random.default_rng(0))
        if self._critic:
            self._critic.potential(games.batch.game, games.batch.states[rows], rows)
        seat_advantages([[0]], [[0]], [[[0]]], [[True]])

    def _write_inputs(self, seen: np.ndarray, rows: np.ndarray, tastes: np.ndarray, out: torch.Tensor) -> torch.Tensor:
        """Inputs cross to the device once, and stay there for the update."""
        written = out if out.is_cpu else self._staging[: len(out)]
        _gather(seen, rows, self._policy.entries.view(np.uint64), tastes, written.numpy())
        return out.copy_(written)

    def _decide(self, rows: np.ndarray, seats: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The learner's actions in these games, and its values."""
        step = self.games.step
        kept = slice(self.decisions, self.decisions + len(rows))
        self.decisions = kept.stop
        padded = self._inputs[kept.start : kept.stop + -len(rows) % _BLOCK]
        inputs = self._write_inputs(step.observation, rows, self.games.seat_tastes[rows, seats], padded)
        masks = step.action_mask.take(rows, axis=0, out=self._masks[kept], mode="clip")
        self._actions[kept], self._log_probs[kept], values = self._policy.draw(inputs, masks, self._rng)
        return self._actions[kept], values

    def _consult(self, teacher: Player, rows: np.ndarray, own: np.ndarray, progress: float) -> np.ndarray:
        """Keep the teacher's actions for the latest decisions, and return those to play (DAgger: Ross et al., 2011)."""
        taught = ask(teacher, self.games.batch.view(rows, self._rng), "the teacher", strict=True)
        self._actions[self.decisions - len(rows) : self.decisions] = taught
        independence = progress / self._settings.imitation.until
        return np.where(self._rng.random(len(rows)) < independence, own, taught)

    def _value_truncated(self, over: np.ndarray, final_values: np.ndarray) -> None:
        """Write every seat's value at the end of each game that was cut short."""
        games = self.games
        rows, seats = games.every_seat(over[games.step.truncated[over]])
        if len(rows):
            seen = games.batch.final_observation(seats, rows)
            inputs = self._inputs.new_empty(len(rows), self._policy.num_inputs)
            self._write_inputs(seen, np.arange(len(rows)), games.seat_tastes[rows, seats], inputs)
            final_values[rows, seats] = self._policy.outputs(inputs)[1].numpy(force=True)

    def explained_variance(self) -> float:
        advantages = self._advantages[self.usable]
        variance = (self._values[self.usable] + advantages).var()
        return float(1 - advantages.var() / variance) if variance else 0.0

    def minibatches(self, count: int) -> Iterator[Columns]:
        """The usable decisions in random order, in parts of one size. A few may come twice, to fill the last."""
        device = self._policy.device
        kept = (self._masks.view(np.bool_), self._actions, self._log_probs, self._values, self._advantages)
        columns = [self._inputs, *(torch.as_tensor(column[: self.decisions], device=device) for column in kept)]
        size = math.ceil(len(self.usable) / (count * _BLOCK)) * _BLOCK
        parts = np.resize(self._rng.permutation(self.usable), (count, size))
        for part in torch.as_tensor(parts, device=device):
            yield Columns(*(column.index_select(0, part) for column in columns))


@kernel_for("PPO's inputs")
def _gather(seen: np.ndarray, rows: np.ndarray, entries: np.ndarray, tastes: np.ndarray, out: np.ndarray) -> None:
    """In one pass, where NumPy would take three."""
    for index in range(len(rows)):
        observation = seen[rows[index]]
        inputs = out[index]
        for place in range(len(entries)):
            inputs[place] = observation[entries[place]]
        for place in range(tastes.shape[1]):
            inputs[len(entries) + place] = tastes[index, place]
