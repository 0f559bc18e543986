"""What an update minimises. To change it, copy `ppo_loss`, and give yours as `loss=` or `--loss`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from agents.learning.ppo.policy import Policy
from agents.learning.ppo.settings import PpoSection
from agents.learning.schedules import scheduled
from agents.networks.devices import seeded
from tabletop.core.code import code_name
from tabletop.errors import InputError, brief


def ppo_loss(batch: "Minibatch") -> Tensor:
    """The clipped objective of Schulman et al. (2017), with a value loss and an entropy bonus."""
    settings = batch.settings
    advantages = (batch.advantages - batch.advantages.mean()) / (batch.advantages.std() + 1e-8)
    ratios = (batch.log_probs - batch.old_log_probs).exp()
    clipped = ratios.clamp(1 - settings.clip, 1 + settings.clip)
    policy_loss = -torch.min(ratios * advantages, clipped * advantages).mean()
    value_loss = (batch.values - batch.returns).square().mean()
    if settings.normalise_value:
        value_loss = value_loss / batch.returns.var().clamp(min=1)
    loss = policy_loss + settings.value_weight * value_loss - batch.entropy_weight * batch.entropies.mean()
    if settings.magnet:
        divergences = (batch.logits.softmax(dim=1) * (batch.logits - batch.average_logits)).sum(dim=1)
        loss = loss + settings.magnet * divergences.mean()
    return loss


def imitation_loss(batch: "Minibatch", entropy_weight: float) -> Tensor:
    """Learn the teacher's actions, and the values of the games as they were played."""
    value_loss = (batch.values - batch.returns).square().mean()
    return batch.settings.value_weight * value_loss - (batch.log_probs + entropy_weight * batch.entropies).mean()


@dataclass
class Minibatch:
    """Decisions, one to a row, with what the network now makes of them.

    Attributes:
        observations: [rows, inputs], as the network gets them.
        masks: [rows, actions], true where legal.
        actions: Those that were played.
        old_log_probs: Of those actions, when they were played.
        old_values: Likewise.
        advantages: Not normalised.
        settings: The config's `[ppo]`.
        progress: The share of the run that has passed.
        log_probs: Of the actions, now. This, `entropies`, `values` and `logits` carry gradients.
        entropies: Of the policy, in nats.
        values: The network's estimates of `returns`.
    """

    observations: Tensor
    masks: Tensor
    actions: Tensor
    old_log_probs: Tensor
    old_values: Tensor
    advantages: Tensor
    settings: PpoSection
    progress: float
    _policy: Policy
    _old_policy: Policy
    _average_policy: Policy

    def __post_init__(self) -> None:
        judged = self._policy.judge(self.observations, self.masks, self.actions)
        self.log_probs, self.entropies, self.values, self._logits = judged

    @property
    def returns(self) -> Tensor:
        """The targets for `values`."""
        return self.old_values + self.advantages

    @property
    def entropy_weight(self) -> float:
        """`settings.entropy`, at this point of its schedule."""
        return scheduled(self.settings.entropy, self.progress)

    @property
    def module(self) -> torch.nn.Module:
        """The network itself, for a penalty on its weights or for a head of your own."""
        return self._policy.module

    @cached_property
    def logits(self) -> Tensor:
        """[rows, actions]: the log-probability of every action, which is about -1e9 for an illegal one."""
        if self._logits is not None:
            return self._logits
        return self._policy.logits(self.observations, self.masks)

    @cached_property
    def old_logits(self) -> Tensor:
        """Like `logits`, for the policy that played."""
        with torch.no_grad():
            return self._old_policy.logits(self.observations, self.masks)

    @cached_property
    def average_logits(self) -> Tensor:
        """Like `logits`, for the averaged weights of `ppo.averaging`."""
        with torch.no_grad():
            return self._average_policy.logits(self.observations, self.masks)


def split_loss(result: Any) -> tuple[Tensor, dict[str, float]]:
    """A loss returns a tensor, or one and a dictionary of figures for the log."""
    loss, figures = result if isinstance(result, tuple) else (result, {})
    if not isinstance(loss, Tensor) or loss.numel() != 1:
        raise TypeError(f"it must return a tensor of one number, not {brief(loss)}")
    return loss, {f"loss/{name}": torch.as_tensor(value).item() for name, value in figures.items()}


def try_loss(loss: Callable[[Minibatch], Any], policy: Policy, settings: PpoSection) -> None:
    """Take the gradient of a loss on a made-up minibatch, as an update would. The policy does not change."""
    rows = 32
    device = policy.device
    trained = policy.copy()
    trained.module.train()  # cuDNN takes no gradient of a recurrent layer in evaluation mode
    observations = torch.zeros(rows, policy.num_inputs, device=device)
    masks = torch.ones(rows, policy.num_actions, dtype=torch.bool, device=device)
    actions = torch.zeros(rows, dtype=torch.int64, device=device)
    numbers = torch.linspace(-1, 0, rows, device=device)
    try:
        with seeded(0, device):
            batch = Minibatch(
                observations, masks, actions, numbers, numbers, numbers, settings, 0.0, trained, policy, policy
            )
            split_loss(loss(batch))[0].backward()
    except Exception as error:
        raise InputError(f"the loss {brief(code_name(loss))} failed: {type(error).__name__}: {error}") from error


@torch.no_grad()
def diagnostics(batch: Minibatch) -> dict[str, float]:
    """SB3's figures, whatever the loss. They are of an update's last minibatch, where the policy has moved most."""
    log_ratios = batch.log_probs - batch.old_log_probs
    figures = {
        "entropy_loss": -batch.entropies,
        "value_loss": (batch.values - batch.returns).square(),
        "approx_kl": log_ratios.exp() - 1 - log_ratios,
        "clip_fraction": ((log_ratios.exp() - 1).abs() > batch.settings.clip).float(),
    }
    return {name: values.mean().item() for name, values in figures.items()}
