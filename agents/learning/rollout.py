"""Collecting the learner's decisions, and serving them to SB3's PPO in place of its rollout buffer."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.type_aliases import RolloutBufferSamples

from agents.learning.advantages import seat_advantages
from agents.learning.policy import Policy
from agents.learning.recipe import Recipe
from agents.learning.shaping import Shaping
from agents.learning.tables import Tables
from agents.network import draw_actions
from tabletop.core.asking import ask
from tabletop.core.players import Player
from tabletop.errors import InputError

_MAX_BYTES = 64 << 30
_BLOCK = 32  # rows. Torch prepares a product anew for each shape that it meets, so sizes are rounded to this.


class Rollout:
    """Decisions are kept in the order made. Forced moves and opponents' moves are not among them."""

    def __init__(self, tables: Tables, policy: Policy, recipe: Recipe, rng: np.random.Generator) -> None:
        self._tables, self._policy, self._recipe, self._rng = tables, policy, recipe, rng
        self._game = game = tables.batch.game
        self._shaping = Shaping(game, recipe.reward)
        room = recipe.ppo.rollout_steps * recipe.ppo.games
        if 4 * room * game.observation_size > _MAX_BYTES:
            raise InputError(f"ppo.games x ppo.rollout_steps is {room:,}, which needs over {_MAX_BYTES >> 30} GB")
        self._observations = torch.zeros((room + _BLOCK, len(policy.inputs)), dtype=policy.dtype, device=policy.device)
        self._masks = np.empty((room, game.num_actions), np.int8)
        self._actions, self._log_probs = np.empty(room, np.int64), np.empty(room, np.float32)
        self.decisions = 0
        self.scores = np.zeros(0)  # the learner's, in the games that ended

    @torch.no_grad()
    def collect(self, progress: float, teacher: Player | None = None) -> None:
        """With a `teacher`, the actions that are kept are the teacher's, whoever's were played."""
        tables, step, ppo = self._tables, self._tables.step, self._recipe.ppo
        shape = ppo.rollout_steps, ppo.games
        seats, values, ended = np.full(shape, -1), np.zeros(shape, np.float32), np.zeros(shape, np.bool_)
        rewards, final_values = np.zeros((2, *shape, self._game.num_players), np.float32)
        worth = np.full(rewards.shape[1:], np.nan, np.float32)  # by game and seat, at its last decision
        layers, strength, scores = self._policy.layers(), self._shaping.strength(progress), []
        self.decisions = 0
        for time in range(ppo.rollout_steps):
            actions, rows = tables.others_move()
            seats[time, rows] = movers = step.to_move[rows]
            observations = step.observation[rows]
            actions[rows], values[time, rows] = self._decide(layers, observations, step.action_mask[rows])
            if teacher and len(rows):
                actions[rows] = self._consult(teacher, rows, actions[rows], progress / self._recipe.imitation.until)
            if strength:
                now = strength * self._shaping.worth(observations)
                rewards[time - 1, rows, movers] += np.where(np.isnan(before := worth[rows, movers]), 0, now - before)
                worth[rows, movers] = now
            scores.append(tables.play(actions))
            ended[time] = step.terminated | step.truncated
            rewards[time] = self._rewards()
            worth[ended[time]] = np.nan
            if step.truncated.any():
                final_values[time, step.truncated] = self._final_values(layers, np.flatnonzero(step.truncated))
        advantages, usable = seat_advantages(
            seats, values, rewards, ended, gamma=ppo.gamma, gae_lambda=ppo.gae_lambda, final_values=final_values
        )
        self.usable = np.flatnonzero(usable[seats >= 0])
        self._advantages, self._values = advantages[seats >= 0], values[seats >= 0]
        self.values, self.returns = values[usable], (values + advantages)[usable]  # SB3 logs how well these agree
        self.scores = np.concatenate(scores)

    def _decide(self, layers: Any, observations: np.ndarray, masks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        kept = slice(self.decisions, self.decisions + len(masks))
        self.decisions = kept.stop
        self._observations[kept] = torch.from_numpy(observations.take(self._policy.inputs, axis=1, mode="clip"))
        self._masks[kept] = masks
        padded = self._observations[kept.start : kept.stop + -len(masks) % _BLOCK]
        outputs = self._policy.run(layers, padded).numpy(force=True)[: len(masks)]
        self._actions[kept], self._log_probs[kept] = draw_actions(outputs, masks, self._rng)
        return self._actions[kept], outputs[:, -1]

    def _consult(self, teacher: Player, rows: np.ndarray, own: np.ndarray, independence: float) -> np.ndarray:
        """Keep the teacher's actions for the latest decisions, and return those to play (DAgger: Ross et al., 2011)."""
        taught = ask(teacher, self._tables.batch.view(rows, self._rng), "the teacher")
        self._actions[self.decisions - len(rows) : self.decisions] = taught
        return np.where(self._rng.random(len(rows)) < independence, own, taught)

    def _rewards(self) -> np.ndarray:
        step, reward, sides = self._tables.step, self._recipe.reward, max(self._game.num_teams, 2)
        rewards = reward.scale * step.rewards
        rewards[step.terminated] += reward.win_bonus * (sides * step.win_shares[step.terminated] - 1) / (sides - 1)
        return rewards

    def _final_values(self, layers: Any, rows: np.ndarray) -> np.ndarray:
        seen = [self._tables.batch.final_observation(seat, rows) for seat in range(self._game.num_players)]
        observations = torch.from_numpy(np.stack(seen, axis=1)[..., self._policy.inputs]).to(self._observations)
        return self._policy.run(layers, observations)[..., -1].numpy(force=True)

    def get(self, batch_size: int) -> Iterator[RolloutBufferSamples]:
        """The usable decisions in random order, in minibatches of one size. A few may come twice, to fill the last."""
        count = max(round(len(self.usable) / batch_size), 1)
        size = -(-len(self.usable) // (count * _BLOCK)) * _BLOCK
        for part in np.resize(self._rng.permutation(self.usable), (count, size)):
            columns = self._masks, self._actions, self._values, self._log_probs, self._advantages
            index, masks, actions, values, log_probs, advantages = (
                torch.from_numpy(array).to(self._policy.device) for array in (part, *(c.take(part, 0) for c in columns))
            )
            seen: Any = self._observations.index_select(0, index), masks
            yield RolloutBufferSamples(seen, actions, values, log_probs, advantages, values + advantages)
