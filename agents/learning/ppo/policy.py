"""The network that is being trained, ours or a user's. Its inputs are some of the observation, and then a taste."""

import contextlib
import copy
from typing import Any, Self

import numpy as np
import torch
from torch.nn import functional

from agents.learning.contract import Setup
from agents.learning.devices import find_device, find_dtype
from agents.learning.ppo import head
from agents.learning.ppo.tastes import matching
from agents.networks.checkpoints import Snapshot, Tensors, checked_tensors
from agents.networks.dense import Network, draw_actions
from agents.networks.modules import ModuleNetwork, get_tensors, make_module, set_tensors
from tabletop.errors import InputError

ILLEGAL_LOGIT = -1e9  # finite, so that a probability times its logarithm is 0


class Policy:
    """A user's module. Weights are float32, and products are taken in `dtype`."""

    def __init__(self, setup: Setup, extra_inputs: int, rng: np.random.Generator) -> None:
        self._setup, self._extra_inputs = setup, extra_inputs
        reward = setup.recipe.reward
        score_weight = reward.scale if setup.game.rewards_score else 0.0
        self._value_weights = score_weight, reward.win_bonus + (reward.scale - score_weight)
        self.device = find_device(setup.device)
        self.entries = np.arange(setup.game.observation_size)
        precision = setup.recipe.ppo.precision  # a user's module may not bear bfloat16, unless it is asked for
        self.dtype = torch.float32 if setup.network and precision == "auto" else find_dtype(precision, self.device)
        self.module: Any = self._make_module(rng).to(self.device).eval()
        self.num_inputs = len(self.entries) + extra_inputs

    def _make_module(self, rng: np.random.Generator) -> torch.nn.Module:
        setup = self._setup
        assert setup.network
        module = make_module(setup.network, setup.game, self._extra_inputs, int(rng.integers(1 << 63)))
        if not any(parameter.requires_grad for parameter in module.parameters()):
            raise InputError("the network has no parameters to train")
        if setup.start:
            set_tensors(module, setup.start.tensors)
        return module

    def hidden_matrices(self) -> list[torch.Tensor]:
        """The weights that Muon suits: those of the linear layers that are not the size of an output."""
        outputs = 1, self._setup.game.num_actions, self._setup.game.num_actions + 1
        layers = (layer for layer in self.module.modules() if isinstance(layer, torch.nn.Linear))
        return [layer.weight for layer in layers if layer.out_features not in outputs]

    def tensors(self) -> Tensors:
        return get_tensors(self.module)

    def restore(self, tensors: Tensors) -> None:
        set_tensors(self.module, tensors)

    def snapshot(self) -> Snapshot:
        return self.snapshot_from(self.tensors())

    def snapshot_from(self, tensors: Tensors) -> Snapshot:
        assert self._setup.network
        return ModuleNetwork(self._setup.network, self._setup.game, tensors, self._extra_inputs, self._value_weights)

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.module = copy.deepcopy(self.module)
        return twin

    @torch.no_grad()
    def follow(self, other: "Policy", rate: float) -> None:
        """Move the weights this share of the way to the other's."""
        for own, target in zip(self.module.parameters(), other.module.parameters(), strict=True):
            own.lerp_(target, rate)
        for own, target in zip(self.module.buffers(), other.module.buffers(), strict=True):
            own.copy_(target)

    def outputs(self, inputs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        with self._precision():
            logits, values = self.module(inputs)
        return logits.float(), values.float().reshape(-1)

    def logits(self, inputs: torch.Tensor, masks: torch.Tensor) -> torch.Tensor:
        """The log-probability of every action."""
        return _normalised(self.outputs(inputs)[0], masks)

    def draw(self, inputs: torch.Tensor, masks: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        """For each row of `masks`: an action, its log-probability, and the value. `inputs` may have more rows."""
        logits, values = (output[: len(masks)].contiguous().numpy(force=True) for output in self.outputs(inputs))
        return *draw_actions(logits, masks, rng), values

    def judge(self, inputs: torch.Tensor, masks: torch.Tensor, actions: torch.Tensor) -> tuple[Any, ...]:
        """The actions' log-probabilities, the entropies, the values, and `logits` if they were made on the way."""
        logits, values = self.outputs(inputs)
        logits = _normalised(logits, masks)
        entropies = -(logits.softmax(dim=1) * logits).sum(dim=1)  # `exp` is slow where it underflows
        return logits.gather(1, actions[:, None])[:, 0], entropies, values, logits

    def _precision(self) -> contextlib.AbstractContextManager[Any]:
        return contextlib.nullcontext() if self.dtype == torch.float32 else torch.autocast(self.device.type, self.dtype)


def _normalised(logits: torch.Tensor, masks: torch.Tensor) -> torch.Tensor:
    return torch.where(masks, logits, ILLEGAL_LOGIT).log_softmax(dim=1)


class Dense(torch.nn.Module):
    """`agents.networks.dense.Network` in torch."""

    def __init__(self, layers: list[tuple[np.ndarray, np.ndarray]]) -> None:
        super().__init__()
        self.weights = torch.nn.ParameterList(torch.tensor(weight) for weight, _ in layers)
        self.biases = torch.nn.ParameterList(torch.tensor(bias) for _, bias in layers)

    @property
    def layers(self) -> list[tuple[torch.Tensor, torch.Tensor]]:
        return list(zip(self.weights, self.biases, strict=True))

    def hidden(self, activations: torch.Tensor) -> torch.Tensor:
        for weight, bias in self.layers[:-1]:
            activations = functional.linear(activations, weight, bias).relu_()
        return activations

    def forward(self, inputs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        outputs = functional.linear(self.hidden(inputs), *self.layers[-1])
        return outputs[:, :-1], outputs[:, -1]


class DensePolicy(Policy):
    """The built-in network. In its tensors an ignored entry has zeros, and a snapshot has no weights for a taste."""

    def _make_module(self, rng: np.random.Generator) -> torch.nn.Module:
        game, ppo, start = self._setup.game, self._setup.recipe.ppo, self._setup.start
        ignored = [entry for pattern in ppo.ignore for entry in matching(game, "ppo.ignore", pattern)]
        self.entries = np.setdiff1d(self.entries, np.array(ignored, np.int64))
        if not len(self.entries):
            raise InputError("ppo.ignore matches every entry of the observation")
        self._columns = np.append(self.entries, game.observation_size + np.arange(self._extra_inputs))
        self._sizes = [game.observation_size + self._extra_inputs, *ppo.hidden, game.num_actions + 1]
        if start is None:
            return self._module_of(Network.untrained(self._sizes, rng).tensors)
        first = np.pad(start.tensors["0.weight"], ((0, 0), (0, self._extra_inputs)))
        return self._module_of(start.tensors | {"0.weight": first})

    def _module_of(self, tensors: Tensors) -> Dense:
        (weight, bias), *rest = Network(checked_tensors("the network", tensors, self._sizes)).layers
        return Dense([(weight.take(self._columns, axis=1), bias), *rest])

    def hidden_matrices(self) -> list[torch.Tensor]:
        return list(self.module.weights)[:-1]

    def tensors(self) -> Tensors:
        tensors: Tensors = {}
        for index, (weight, bias) in enumerate(self.module.layers):
            tensors |= {f"{index}.weight": weight.numpy(force=True), f"{index}.bias": bias.numpy(force=True)}
        first = np.zeros((self._sizes[1], self._sizes[0]))
        first[:, self._columns] = tensors["0.weight"]
        return Network(tensors | {"0.weight": first}).tensors

    def restore(self, tensors: Tensors) -> None:
        self.module.load_state_dict(self._module_of(tensors).state_dict())

    def snapshot_from(self, tensors: Tensors) -> Snapshot:
        size = self._setup.game.observation_size
        tensors = tensors | {"0.weight": tensors["0.weight"][:, :size]}
        return Network(checked_tensors("a snapshot", tensors, [size, *self._sizes[1:]]), self._value_weights)

    def draw(self, inputs: torch.Tensor, masks: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        if self.device.type != "cpu":
            return super().draw(inputs, masks, rng)
        weight, bias = self.module.layers[-1]
        return head.draw(self._hidden(inputs), weight, bias, masks, rng)

    def judge(self, inputs: torch.Tensor, masks: torch.Tensor, actions: torch.Tensor) -> tuple[Any, ...]:
        if self.device.type != "cpu":
            return super().judge(inputs, masks, actions)
        return *head.Judge.apply(self._hidden(inputs), *self.module.layers[-1], masks, actions), None

    def _hidden(self, inputs: torch.Tensor) -> torch.Tensor:
        with self._precision():
            return self.module.hidden(inputs).float()
