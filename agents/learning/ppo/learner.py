"""Proximal policy optimisation in a league, with all that it takes to stop and carry on exactly."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from msgspec.structs import replace

from agents.learning.contract import Setup
from agents.learning.optimiser import Optimiser
from agents.learning.ppo.critic import Critic
from agents.learning.ppo.games import Games
from agents.learning.ppo.league import League
from agents.learning.ppo.losses import Minibatch, imitation_loss, ppo_loss
from agents.learning.ppo.policy import DensePolicy, Policy
from agents.learning.ppo.rollout import Rollout, check_size
from agents.learning.ppo.shaping import Shaping
from agents.learning.ppo.tastes import Tastes
from agents.learning.recipe import scheduled
from agents.networks.checkpoints import Snapshot, Tensors, under, within
from agents.networks.modules import ModuleNetwork, code_name, seeded, takes_extra_inputs
from agents.players.build import load_network
from tabletop.core.game import Game
from tabletop.errors import InputError, brief

Loss = Callable[[Minibatch], Any]  # gives a tensor, or one and a dictionary of figures for the log


def load_start(name: str, game: Game, network: Callable[..., Any] | None) -> Snapshot:
    start = load_network(name, game, network, any_table=True)
    if isinstance(start, ModuleNetwork) and not network:
        raise InputError(f"to train on from {brief(name)}, give its factory with --network too")
    return start


def check(setup: Setup) -> None:
    check_size(setup.game, setup.recipe)
    Shaping(setup.game, setup.recipe.reward)
    setup.tables()
    if setup.recipe.reward.critic:
        Critic(setup)
    policy = _make_policy(setup, np.random.default_rng(0))
    if setup.loss:
        with seeded(0, policy.device):
            _try_loss(setup, policy, setup.loss)


def _tastes(setup: Setup, game: Game) -> Tastes:
    recipe = setup.recipe
    if setup.network and not takes_extra_inputs(setup.network):
        recipe = replace(recipe, tastes=replace(recipe.tastes, terms=(), own_score=""))
    return Tastes(game, recipe)


def _make_policy(setup: Setup, rng: np.random.Generator) -> Policy:
    return (Policy if setup.network else DensePolicy)(setup, _tastes(setup, setup.game).size, rng)


def _try_loss(setup: Setup, policy: Policy, loss: Loss) -> None:
    """Take the gradient of a loss on a made-up minibatch."""
    rows, device = 32, policy.device
    observations, masks = torch.zeros(rows, policy.num_inputs), torch.ones(rows, setup.game.num_actions).bool()
    columns = observations, masks, torch.zeros(rows).long(), *torch.linspace(-1, 0, rows).repeat(3, 1)
    fields: list[Any] = [*(column.to(device) for column in columns), setup.recipe.ppo, 0.0, policy, policy, policy]
    try:
        _split(loss(Minibatch(*fields)))[0].backward()
    except Exception as error:
        raise InputError(f"the loss {brief(code_name(loss))} failed: {type(error).__name__}: {error}") from error


def _split(result: Any) -> tuple[torch.Tensor, dict[str, float]]:
    loss, figures = result if isinstance(result, tuple) else (result, {})
    if not isinstance(loss, torch.Tensor) or loss.numel() != 1:
        raise TypeError(f"it must return a tensor of one number, not {brief(loss)}")
    return loss, {f"loss/{name}": torch.as_tensor(value).item() for name, value in figures.items()}


class Learner:
    """A step is one decision by the learner that had more than one legal action."""

    def __init__(self, setup: Setup) -> None:
        recipe, players = setup.recipe, setup.players
        self._setup, self._recipe, self._replicas = setup, recipe, setup.replicas
        policy = _make_policy(setup, np.random.default_rng(setup.seed))
        self._policy, self._old = policy, policy.copy()  # the second stays as it played the rollout
        self._average = policy.copy() if recipe.ppo.averaging else policy
        self._parameters = [parameter for parameter in policy.module.parameters() if parameter.requires_grad]
        matrices = policy.hidden_matrices() if recipe.ppo.optimiser == "muon" else []
        self._optimiser = Optimiser(self._parameters, matrices, policy.dtype)
        self._rng = np.random.default_rng([setup.seed, 1 + setup.replicas.rank])
        self._league = League(recipe.league, {name: players[name] for name in recipe.league.opponents})
        critic = Critic(setup) if recipe.reward.critic else None
        self._rollouts: list[Rollout] = []  # one for each size of table
        for game in setup.tables():
            games = Games(game, recipe.ppo.games, self._league, _tastes(setup, game), self._rng)
            games.stagger()
            self._rollouts.append(Rollout(games, policy, recipe, critic, self._rng))
        self.steps = self._updates = 0

    @property
    def _rollout(self) -> Rollout:
        return self._rollouts[self._updates % len(self._rollouts)]

    def warm_up(self) -> None:
        with seeded(0, self._policy.device):
            self._rollout.warm_up()
            _try_loss(self._setup, self._policy.copy(), ppo_loss)

    def iterate(self, progress: float) -> dict[str, float]:
        """One rollout and one update, `progress` of the way through the run. Returns figures for the log."""
        ppo, imitation, rollout = self._recipe.ppo, self._recipe.imitation, self._rollout
        teacher = self._setup.players[imitation.teacher] if progress < imitation.until else None
        with seeded(int(self._rng.integers(1 << 63)), self._policy.device):
            rollout.collect(progress, teacher)
            decisions, usable = zip(*self._replicas.gather((rollout.decisions, len(rollout.usable))), strict=True)
            self.steps += sum(decisions)
            figures = {"mean_score": float(rollout.scores.mean())} if len(rollout.scores) else {}
            if min(usable) < 2:
                return figures
            count = max(round(np.mean(usable) / ppo.minibatch), 1)
            if teacher:
                loss = functools.partial(imitation_loss, entropy_weight=imitation.entropy)
                batch, _ = self._update(loss, progress, ppo.learning_rate[0], imitation.epochs, count)
                return figures | {"imitation_loss": -batch.log_probs.mean().item()}
            rate = scheduled(ppo.learning_rate, progress)
            batch, own_figures = self._update(self._setup.loss or ppo_loss, progress, rate, ppo.epochs, count)
        return figures | _diagnostics(batch) | {"explained_variance": rollout.explained_variance()} | own_figures

    def _update(
        self, loss: Loss, progress: float, learning_rate: float, epochs: int, count: int
    ) -> tuple[Minibatch, dict[str, float]]:
        """Take a step of the optimiser for each minibatch. Returns the last of those, and the loss's own figures."""
        ppo, policy = self._recipe.ppo, self._policy
        self._old.follow(policy, 1.0)
        policy.module.train()
        for _ in range(epochs):
            for columns in self._rollout.minibatches(count):
                fields: list[Any] = [*columns, ppo, progress, policy, self._old, self._average]
                value, figures = _split(loss(batch := Minibatch(*fields)))
                self._optimiser.zero_grad()
                value.backward()
                self._replicas.average_gradients(self._parameters)
                torch.nn.utils.clip_grad_norm_(self._parameters, ppo.max_gradient)
                self._optimiser.step(learning_rate)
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

    def snapshot_from(self, tensors: Tensors) -> Snapshot:
        return self._policy.snapshot_from(tensors)

    def admit(self, name: str, snapshot: Snapshot) -> None:
        self._league.admit(name, snapshot)

    def save(self) -> tuple[Tensors, dict[str, Any]]:
        """The first replica's games, league and random stream are stored at the top, and the others' under a rank."""
        own: Tensors = {}
        for prefix, games in self._stored_games():
            own |= under(prefix, games.to_tensors())
        for opponent in self._league.opponents:
            if opponent.past_self:
                own |= under(f"league/{opponent.name}", opponent.past_self.tensors)
        league = [{"name": opponent.name, "record": opponent.record} for opponent in self._league.opponents]
        own_data = {"random": self._rng.bit_generator.state, "league": league}
        (tensors, data), *others = self._replicas.gather((own, own_data))
        for rank, (other, _) in enumerate(others, 1):
            tensors |= under(f"replica-{rank}", other)
        tensors |= under("policy", self._policy.tensors()) | under("optimiser", self._optimiser.to_tensors())
        if self._recipe.ppo.averaging:
            tensors |= under("average", self._average.tensors())
        return tensors, data | {"steps": self.steps, "updates": self._updates, "replicas": [one for _, one in others]}

    def restore(self, tensors: Tensors, data: dict[str, Any]) -> None:
        self._policy.restore(within("policy", tensors))
        if self._recipe.ppo.averaging:
            self._average.restore(within("average", tensors))
        self._optimiser.restore(within("optimiser", tensors))
        self.steps, self._updates = int(data["steps"]), int(data.get("updates", 0))
        rank, others = self._replicas.rank, data.get("replicas", [])
        if rank > len(others):  # a replica that has just joined keeps its new games
            self._rng.bit_generator.state = np.random.PCG64([self._setup.seed, 1 + rank, self.steps]).state
            return
        if rank:
            tensors, data = within(f"replica-{rank}", tensors), others[rank - 1]
        for stored in data["league"][len(self._league.opponents) :]:
            self.admit(stored["name"], self.snapshot_from(within(f"league/{stored['name']}", tensors)))
        for opponent, stored in zip(self._league.opponents, data["league"], strict=True):
            opponent.record = float(stored["record"])
        for prefix, games in self._stored_games():
            games.restore(within(prefix, tensors))
        self._rng.bit_generator.state = data["random"]

    def _stored_games(self) -> list[tuple[str, Games]]:
        return [(f"tables-{index}" if index else "tables", one.games) for index, one in enumerate(self._rollouts)]


@torch.no_grad()
def _diagnostics(batch: Minibatch) -> dict[str, float]:
    """SB3's figures, whatever the loss. They are of an update's last minibatch, where the policy has moved most."""
    log_ratios = batch.log_probs - batch.old_log_probs
    figures = {
        "entropy_loss": -batch.entropies,
        "value_loss": (batch.values - batch.returns).square(),
        "approx_kl": log_ratios.exp() - 1 - log_ratios,
        "clip_fraction": ((log_ratios.exp() - 1).abs() > batch.settings.clip).float(),
    }
    return {name: values.mean().item() for name, values in figures.items()}
