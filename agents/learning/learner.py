"""SB3's PPO update, with our policy and our rollouts, and all that it takes to stop and carry on exactly."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3 import PPO
from stable_baselines3.common.logger import Logger
from torch.nn.utils import clip_grad_norm_

from agents.checkpoints import checked_tensors
from agents.learning.league import League
from agents.learning.policy import Policy
from agents.learning.recipe import Recipe
from agents.learning.rollout import Rollout
from agents.learning.tables import Tables
from agents.network import Network
from tabletop.core.game import Game
from tabletop.core.players import Player
from tabletop.errors import InputError

_LOGGED = ("entropy_loss", "value_loss", "approx_kl", "clip_fraction", "explained_variance")


def under(prefix: str, tensors: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {f"{prefix}/{name}": tensor for name, tensor in tensors.items()}


def within(prefix: str, tensors: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {
        name.removeprefix(f"{prefix}/"): tensor for name, tensor in tensors.items() if name.startswith(f"{prefix}/")
    }


class Learner:
    """A step is one decision by the learner that had more than one legal action.

    `players` has a player for each name in the recipe.
    """

    def __init__(
        self,
        game: Game,
        recipe: Recipe,
        players: Mapping[str, Player],
        *,
        seed: int,
        device: str = "cpu",
        start: Network | None = None,
    ) -> None:
        self._recipe, self._rng, ppo = recipe, np.random.default_rng(seed), recipe.ppo
        self.sizes = [game.observation_size, *ppo.hidden, game.num_actions + 1]
        if start and start.sizes != self.sizes:
            raise InputError(f"the network to start from has the hidden layers {start.sizes[1:-1]}, not {ppo.hidden}")
        network = start or Network.untrained(self.sizes, self._rng)
        self._policy = Policy(network, game, ppo, device)
        self.league = League(game, recipe.league, {name: players[name] for name in recipe.league.opponents})
        self._teacher = players[recipe.imitation.teacher] if recipe.imitation.until else None
        self._tables = Tables(game, ppo.games, self.league, self._rng)
        self._rollout = Rollout(self._tables, self._policy, recipe, self._rng)
        self._tables.stagger()
        self._ppo = self._make_ppo(game)
        scale, bonus = recipe.reward.scale, recipe.reward.win_bonus
        self._value_weights = (scale, bonus) if game.options["reward"] == "score" else (0.0, scale + bonus)
        self.steps = 0

    def _make_ppo(self, game: Game) -> Any:
        """SB3's own set-up is skipped: it would build another policy and buffer, and seed the global generators."""
        ppo = self._recipe.ppo
        model: Any = PPO(
            "MlpPolicy",
            None,  # type: ignore[arg-type]
            batch_size=ppo.minibatch,
            n_epochs=ppo.epochs,
            vf_coef=ppo.value_weight,
            max_grad_norm=ppo.max_gradient,
            device=self._policy.device,
            _init_setup_model=False,
        )
        model.policy, model.rollout_buffer = self._policy, self._rollout
        model.action_space = spaces.Discrete(game.num_actions)
        model.clip_range = lambda _: ppo.clip
        model.set_logger(Logger(None, []))
        return model

    def iterate(self, progress: float) -> dict[str, float]:
        """One rollout and one update, `progress` of the way through the run. Returns figures for the log."""
        ppo, model, rollout = self._recipe.ppo, self._ppo, self._rollout
        teacher = self._teacher if progress < self._recipe.imitation.until else None
        rollout.collect(progress, teacher)
        self.steps += rollout.decisions
        figures = {"mean_score": float(rollout.scores.mean())} if len(rollout.scores) else {}
        if teacher and len(rollout.usable):
            figures["imitation_loss"] = self._imitate()
        elif len(rollout.usable) > 1:
            model.lr_schedule = lambda _: float(np.interp(progress, (0, 1), ppo.learning_rate))
            model.ent_coef = float(np.interp(progress, (0, 1), ppo.entropy))
            model.train()
            figures |= {name: float(model.logger.name_to_value[f"train/{name}"]) for name in _LOGGED}
            if not np.isfinite(figures["value_loss"]):
                raise InputError("training diverged: lower ppo.learning_rate or reward.scale")
        return figures

    def _imitate(self) -> float:
        """Learn the teacher's actions, and the values of the games as they were played. Returns the cross-entropy."""
        ppo, policy, losses = self._recipe.ppo, self._policy, []
        policy.optimizer.param_groups[0]["lr"] = ppo.learning_rate[0]
        for sample in self._rollout.get(ppo.minibatch):
            values, log_probs, entropies = policy.evaluate_actions(sample.observations, sample.actions)  # type: ignore[arg-type]
            policy.optimizer.zero_grad()
            gains = log_probs + self._recipe.imitation.entropy * entropies
            (ppo.value_weight * (values.flatten() - sample.returns).square() - gains).mean().backward()
            clip_grad_norm_(policy.parameters(), ppo.max_gradient)
            policy.optimizer.step()
            losses.append(-log_probs.mean().item())
        return float(np.mean(losses))

    def network(self) -> Network:
        return Network(self._policy.tensors(), self._value_weights)

    def stored_network(self, prefix: str, tensors: Mapping[str, np.ndarray]) -> Network:
        """An earlier network of this learner, from among the arrays that it was stored with."""
        return Network(checked_tensors(prefix, within(prefix, tensors), self.sizes), self._value_weights)

    def save(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        """Arrays and plain data. To carry on, start a learner from the network under `policy`, and `restore` it."""
        tensors = under("policy", self.network().tensors) | under("optimiser", self._policy.optimizer.to_tensors())
        tensors |= under("tables", self._tables.to_tensors())
        for opponent in self.league.opponents:
            if opponent.past_self:
                tensors |= under(f"league/{opponent.name}", opponent.past_self.tensors)
        league = [{"name": opponent.name, "record": opponent.record} for opponent in self.league.opponents]
        return tensors, {"steps": self.steps, "random": self._rng.bit_generator.state, "league": league}

    def restore(self, tensors: dict[str, np.ndarray], data: dict[str, Any]) -> None:
        for stored in data["league"][len(self.league.opponents) :]:
            name = stored["name"]
            self.league.admit(name, self.stored_network(f"league/{name}", tensors))
        for opponent, stored in zip(self.league.opponents, data["league"], strict=True):
            opponent.record = float(stored["record"])
        self._policy.optimizer.restore(within("optimiser", tensors))
        self._tables.restore(within("tables", tensors))
        self._rng.bit_generator.state = data["random"]
        self.steps = int(data["steps"])
