"""Collecting the learner's decisions, and dealing them into minibatches."""

from collections.abc import Iterator

import numpy as np
import torch

from agents.learning.advantages import seat_advantages
from agents.learning.ppo.critic import Critic
from agents.learning.ppo.games import Games
from agents.learning.ppo.policy import Policy
from agents.learning.ppo.shaping import Potentials, Shaping
from agents.learning.recipe import Recipe
from tabletop.compiled.jit import kernel
from tabletop.core.asking import ask
from tabletop.core.game import Game
from tabletop.core.players import Player
from tabletop.errors import InputError

_MAX_BYTES = 64 << 30
_BLOCK = 32  # rows. Torch prepares a product anew for each shape that it meets, so sizes are rounded to this.


def check_size(game: Game, recipe: Recipe) -> None:
    if 4 * (room := recipe.ppo.rollout_steps * recipe.ppo.games) * game.observation_size > _MAX_BYTES:
        raise InputError(f"ppo.games x ppo.rollout_steps is {room:,}, which needs over {_MAX_BYTES >> 30} GB")


class Rollout:
    """Decisions are kept in the order made. Forced moves and opponents' moves are not among them."""

    def __init__(
        self, games: Games, policy: Policy, recipe: Recipe, critic: Critic | None, rng: np.random.Generator
    ) -> None:
        self.games, self._policy, self._recipe, self._critic, self._rng = games, policy, recipe, critic, rng
        self._game = game = games.batch.game
        self._shaping = Shaping(game, recipe.reward)
        room = recipe.ppo.rollout_steps * recipe.ppo.games
        self._inputs = torch.zeros((room + _BLOCK, policy.num_inputs), device=policy.device)
        staged = 0 if self._inputs.is_cpu else recipe.ppo.games * game.num_players + _BLOCK
        self._staging = torch.zeros((staged, policy.num_inputs), pin_memory=self._inputs.is_cuda)
        self._masks = np.empty((room, game.num_actions), np.int8)
        self._actions, self._log_probs = np.empty(room, np.int64), np.empty(room, np.float32)
        self.decisions = 0
        self.scores = np.zeros(0)  # the learner's, in the games that ended

    @torch.no_grad()
    def collect(self, progress: float, teacher: Player | None = None) -> None:
        """With a `teacher`, the actions that are kept are the teacher's, whoever's were played."""
        games, step, ppo = self.games, self.games.step, self._recipe.ppo
        shape = ppo.rollout_steps, ppo.games
        seats, values, ended = np.full(shape, -1), np.zeros(shape, np.float32), np.zeros(shape, np.bool_)
        rewards, final_values = np.zeros((2, *shape, self._game.num_players), np.float32)
        shaped, tasted, judged = (Potentials(rewards.shape[1:]) for _ in range(3))
        strength, scores, self.decisions = self._shaping.strength(progress), [np.zeros(0)], 0
        for time in range(ppo.rollout_steps):
            actions, rows = games.others_move()
            seats[time, rows] = movers = step.to_move[rows]
            tastes = games.seat_tastes[rows, movers]
            if len(rows):
                actions[rows], values[time, rows] = self._decide(rows, tastes)
            if teacher and len(rows):
                actions[rows] = self._consult(teacher, rows, actions[rows], progress / self._recipe.imitation.until)
            if strength:
                now = strength * self._shaping.potential(step.observation)[rows]
                rewards[time - 1, rows, movers] += shaped.rise(rows, movers, now)
            if games.tastes.size:
                now = games.tastes.potential(step.observation, rows, tastes)
                rewards[time - 1, rows, movers] += tasted.rise(rows, movers, now)
            if self._critic:
                rewards[time - 1, rows, movers] += judged.rise(
                    rows, movers, self._critic.potential(games.batch, rows, movers)
                )
            were_to_move = step.to_move.copy()
            over = games.play(actions)
            ended[time, over] = True
            if self._critic:
                self._end_turns(self._critic, were_to_move, judged, rewards[time], ended[time])
            else:
                rewards[time] = self._recipe.reward.scale * games.tastes.reward_shares(games.seat_tastes) * step.rewards
                self._finish(over, tasted, rewards[time], final_values[time])
            if len(over):
                shaped.forget(over)
                tasted.forget(over)
                scores.append(games.reseat(over))
        advantages, usable = seat_advantages(
            seats, values, rewards, ended, gamma=ppo.gamma, gae_lambda=ppo.gae_lambda, final_values=final_values
        )
        self.usable = np.flatnonzero(usable[seats >= 0])
        self._advantages, self._values = advantages[seats >= 0], values[seats >= 0]
        self.scores = np.concatenate(scores)

    def warm_up(self) -> None:
        step, rows = self.games.step, np.zeros(1, np.int64)
        inputs = self._write_inputs(step.observation, rows, self.games.seat_tastes[rows, 0], self._inputs[:_BLOCK])
        with torch.no_grad():
            self._policy.draw(inputs, step.action_mask[rows], np.random.default_rng(0))
        if self._critic:
            self._critic.potential(self.games.batch, rows, rows)
        seat_advantages([[0]], [[0]], [[[0]]], [[True]])

    def _write_inputs(self, seen: np.ndarray, rows: np.ndarray, tastes: np.ndarray, out: torch.Tensor) -> torch.Tensor:
        """Inputs cross to the device once, and stay there for the update."""
        written = out if out.is_cpu else self._staging[: len(out)]
        _gather(seen, rows, self._policy.entries.view(np.uint64), tastes, written.numpy())
        return out.copy_(written)

    def _decide(self, rows: np.ndarray, tastes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        step, kept = self.games.step, slice(self.decisions, self.decisions + len(rows))
        self.decisions = kept.stop
        padded = self._inputs[kept.start : kept.stop + -len(rows) % _BLOCK]
        inputs = self._write_inputs(step.observation, rows, tastes, padded)
        masks = step.action_mask.take(rows, axis=0, out=self._masks[kept], mode="clip")
        self._actions[kept], self._log_probs[kept], values = self._policy.draw(inputs, masks, self._rng)
        return self._actions[kept], values

    def _consult(self, teacher: Player, rows: np.ndarray, own: np.ndarray, independence: float) -> np.ndarray:
        """Keep the teacher's actions for the latest decisions, and return those to play (DAgger: Ross et al., 2011)."""
        taught = ask(teacher, self.games.batch.view(rows, self._rng), "the teacher", strict=True)
        self._actions[self.decisions - len(rows) : self.decisions] = taught
        return np.where(self._rng.random(len(rows)) < independence, own, taught)

    def _end_turns(
        self, critic: Critic, movers: np.ndarray, judged: Potentials, rewards: np.ndarray, ended: np.ndarray
    ) -> None:
        """Pay what the critic still owes for each turn that is over, and end its episode."""
        rows = np.flatnonzero(ended | (self.games.step.to_move != movers))
        now = critic.last_potential(self.games.batch, rows, movers[rows], ended[rows])
        rewards[rows, movers[rows]] += judged.rise(rows, movers[rows], now)
        judged.forget(rows)
        ended[rows] = True

    def _finish(self, over: np.ndarray, tasted: Potentials, rewards: np.ndarray, final_values: np.ndarray) -> None:
        """Pay the win bonus and what the tastes still owe, and value the games that were cut short."""
        if not len(over):
            return
        games, step, sides = self.games, self.games.step, max(self._game.num_teams, 2)
        won = over[step.terminated[over]]
        rewards[won] += self._recipe.reward.win_bonus * (sides * step.win_shares[won] - 1) / (sides - 1)
        if not games.tastes.size and len(won) == len(over):
            return
        places, seats = np.divmod(np.arange(len(over) * self._game.num_players), self._game.num_players)
        rows, each = over[places], np.arange(len(seats))
        seen, tastes = games.batch.final_observation(seats, rows), games.seat_tastes[rows, seats]
        rewards[rows, seats] += tasted.rise(rows, seats, games.tastes.potential(seen, each, tastes))
        if len(cut := np.flatnonzero(step.truncated[rows])):
            inputs = self._write_inputs(
                seen, cut, tastes[cut], self._inputs.new_empty(len(cut), self._policy.num_inputs)
            )
            final_values[rows[cut], seats[cut]] = self._policy.outputs(inputs)[1].numpy(force=True)

    def explained_variance(self) -> float:
        advantages = self._advantages[self.usable]
        variance = (self._values[self.usable] + advantages).var()
        return float(1 - advantages.var() / variance) if variance else 0.0

    def minibatches(self, count: int) -> Iterator[list[torch.Tensor]]:
        """The usable decisions in random order, in parts of one size. A few may come twice, to fill the last.

        Each part is the first fields of a `Minibatch`.
        """
        size = -(-len(self.usable) // (count * _BLOCK)) * _BLOCK
        kept = self._masks.view(np.bool_), self._actions, self._log_probs, self._values, self._advantages
        device = self._policy.device
        columns = self._inputs, *(torch.as_tensor(column[: self.decisions], device=device) for column in kept)
        for part in torch.as_tensor(np.resize(self._rng.permutation(self.usable), (count, size)), device=device):
            yield [column.index_select(0, part) for column in columns]


@kernel
def _gather(seen: np.ndarray, rows: np.ndarray, entries: np.ndarray, tastes: np.ndarray, out: np.ndarray) -> None:
    """In one pass, where NumPy would take three."""
    for index in range(len(rows)):
        observation, inputs = seen[rows[index]], out[index]
        for place in range(len(entries)):
            inputs[place] = observation[entries[place]]
        for place in range(tastes.shape[1]):
            inputs[len(entries) + place] = tastes[index, place]
