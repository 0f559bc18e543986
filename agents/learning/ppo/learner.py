"""Proximal policy optimisation in a league, with all that it takes to stop and carry on exactly."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from agents.learning.contract import OPTIONAL_KEYS, Setup
from agents.learning.optimiser import Optimiser
from agents.learning.ppo import adapting, settings
from agents.learning.ppo.critic import Critic
from agents.learning.ppo.games import Games
from agents.learning.ppo.growth import Growth
from agents.learning.ppo.league import League
from agents.learning.ppo.losses import Minibatch, diagnostics, imitation_loss, ppo_loss, split_loss, try_loss
from agents.learning.ppo.policy import make_policy
from agents.learning.ppo.rollout import Rollout, check_size
from agents.learning.ppo.tastes import Tastes
from agents.learning.schedules import scheduled
from agents.networks.checkpoints import Snapshot
from agents.networks.devices import seeded
from agents.networks.tensors import under, within
from tabletop.errors import InputError, brief


class Ppo:
    """An `Algorithm`. A step is one decision by the learner that had more than one legal action."""

    Settings = settings.Settings
    takes = OPTIONAL_KEYS
    defaults = staticmethod(adapting.defaults)
    unread = staticmethod(adapting.unread)

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._settings: settings.Settings = setup.settings
        self._replicas = setup.replicas
        self.steps = 0
        self._updates = 0
        ppo = self._settings.ppo
        check_size(setup.game, ppo)

        taste_size = Tastes(setup.game, self._settings).size
        self._policy = make_policy(setup, taste_size, np.random.default_rng(setup.seed))
        self._old = self._policy.copy()  # it stays as it played the rollout
        self._average = self._policy.copy() if ppo.averaging else self._policy
        self._parameters = [one for one in self._policy.module.parameters() if one.requires_grad]
        matrices = self._policy.hidden_matrices() if ppo.optimiser == "muon" else []
        self._optimiser = Optimiser(self._parameters, matrices, self._policy.dtype)
        if setup.loss:
            try_loss(setup.loss, self._policy, ppo)

        self._rng = np.random.default_rng([setup.seed, 1 + setup.replicas.rank])
        self._league = self._make_league()
        critic = Critic(setup) if self._settings.reward.critic else None
        self._rollouts: list[Rollout] = []  # one for each size of table
        for game in setup.tables():
            games = Games(game, ppo.games, self._league, Tastes(game, self._settings), self._rng)
            games.stagger()
            self._rollouts.append(Rollout(games, self._policy, self._settings, critic, self._rng))
        self._growth = Growth(setup, self._league, Ppo, self.snapshot) if self._settings.league.grows else None

    def _make_league(self) -> League:
        league = self._settings.league
        against = self._setup.against
        if against and against not in league.opponents:
            raise InputError(f"--against is {brief(against)}, but league.opponents leaves it out: remove that key")
        return League(league, {name: self._setup.players[name] for name in league.opponents})

    @property
    def _rollout(self) -> Rollout:
        return self._rollouts[self._updates % len(self._rollouts)]

    def warm_up(self) -> None:
        with seeded(0, self._policy.device):
            self._rollout.warm_up()
        try_loss(ppo_loss, self._policy, self._settings.ppo)

    def iterate(self, progress: float) -> dict[str, float]:
        """One rollout and one update, of the learner or of a newcomer to its league."""
        steps = self._growth.iterate(progress) if self._growth else None
        if steps is not None:
            self.steps += sum(self._replicas.gather(steps))
            return {}
        with seeded(int(self._rng.integers(1 << 63)), self._policy.device):
            return self._iterate(progress)

    def _iterate(self, progress: float) -> dict[str, float]:
        ppo = self._settings.ppo
        imitation = self._settings.imitation
        is_imitating = progress < imitation.until
        rollout = self._rollout
        rollout.collect(progress, self._setup.players[imitation.teacher] if is_imitating else None)
        self.steps += sum(self._replicas.gather(rollout.decisions))

        figures = {}
        if len(rollout.scores):
            figures["mean_score"] = float(rollout.scores.mean())
        usable = self._replicas.gather(len(rollout.usable))
        if min(usable) < 2:
            return figures
        minibatches = max(round(np.mean(usable) / ppo.minibatch), 1)

        if is_imitating:
            loss = functools.partial(imitation_loss, entropy_weight=imitation.entropy)
            rate = scheduled(ppo.learning_rate, 0.0)
            batch, _ = self._update(loss, progress, rate, imitation.epochs, minibatches)
            return figures | {"imitation_loss": -batch.log_probs.mean().item()}
        rate = scheduled(ppo.learning_rate, progress)
        batch, own_figures = self._update(self._setup.loss or ppo_loss, progress, rate, ppo.epochs, minibatches)
        return figures | diagnostics(batch) | {"explained_variance": rollout.explained_variance()} | own_figures

    def _update(
        self, loss: Callable[[Minibatch], Any], progress: float, rate: float, epochs: int, minibatches: int
    ) -> tuple[Minibatch, dict[str, float]]:
        """Take a step of the optimiser for each minibatch. Returns the last of those, and the loss's own figures."""
        ppo = self._settings.ppo
        policy = self._policy
        self._old.follow(policy, 1.0)
        policy.module.train()
        for _ in range(epochs):
            for columns in self._rollout.minibatches(minibatches):
                batch = Minibatch(*columns, ppo, progress, policy, self._old, self._average)
                value, figures = split_loss(loss(batch))
                self._optimiser.zero_grad()
                value.backward()
                self._replicas.average_gradients(self._parameters)
                torch.nn.utils.clip_grad_norm_(self._parameters, ppo.max_gradient)
                self._optimiser.step(rate)
        policy.module.eval()
        if not all(parameter.isfinite().all() for parameter in self._parameters):
            raise InputError("training diverged: lower ppo.learning_rate or reward.scale, or check your own loss")
        self._replicas.average(buffer for buffer in policy.module.buffers() if buffer.is_floating_point())
        if ppo.averaging:
            self._average.follow(policy, 1 / (1 + ppo.averaging * self._updates))
        self._updates += 1
        return batch, figures

    def snapshot(self) -> Snapshot:
        return self._average.snapshot()

    def admit(self, name: str, snapshot: Snapshot) -> None:
        self._league.admit(name, snapshot)

    def state_dict(self) -> dict[str, Any]:
        """The first replica's games, league and random stream are stored at the top, and the others' under a rank."""
        state, *others = self._replicas.gather(self._own_state())
        for rank, other in enumerate(others, 1):
            state |= under(f"replica-{rank}", other)
        state |= under("policy", self._policy.tensors())
        state |= under("optimiser", self._optimiser.to_tensors())
        if self._settings.ppo.averaging:
            state |= under("average", self._average.tensors())
        return state | {"steps": self.steps, "updates": self._updates}

    def _own_state(self) -> dict[str, Any]:
        state = self._league.state_dict() | {"random": self._rng.bit_generator.state}
        for prefix, games in self._games_by_prefix().items():
            state |= under(prefix, games.to_tensors(self._setup.players))
        if self._growth:
            state |= self._growth.state_dict()
        return state

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._policy.restore(within("policy", state))
        self._optimiser.restore(within("optimiser", state))
        if self._settings.ppo.averaging:
            self._average.restore(within("average", state))
        self.steps = int(state["steps"])
        self._updates = int(state["updates"])
        if self._replicas.rank:
            state = within(f"replica-{self._replicas.rank}", state)
        self._league.load_state_dict(state, self.snapshot())
        for prefix, games in self._games_by_prefix().items():
            games.restore(within(prefix, state), self._setup.players)
        if self._growth:
            self._growth.load_state_dict(state)
        self._rng.bit_generator.state = state["random"]

    def _games_by_prefix(self) -> dict[str, Games]:
        return {f"tables-{index}" if index else "tables": one.games for index, one in enumerate(self._rollouts)}
