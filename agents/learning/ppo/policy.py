"""The network that is being trained, ours or a user's. Its inputs are some of the observation, and then a taste."""

import contextlib
import copy
from typing import Any, Self

import numpy as np
import torch
from torch.nn import functional

from agents.learning.contract import Setup
from agents.learning.ppo import head
from agents.learning.ppo.settings import Settings
from agents.learning.ppo.tastes import matching
from agents.networks.actions import draw_actions
from agents.networks.checkpoints import Snapshot
from agents.networks.dense import Network, PolicyNetwork
from agents.networks.devices import find_dtype
from agents.networks.modules import ModuleNetwork, get_tensors, make_module, set_tensors
from agents.networks.tensors import Tensors
from tabletop.errors import InputError

ILLEGAL_LOGIT = -1e9  # finite, so that a probability times its logarithm is 0


def make_policy(setup: Setup, extra_inputs: int, rng: np.random.Generator) -> "Policy":
    if setup.start and not isinstance(setup.start, PolicyNetwork):
        raise InputError("--init names a value for `master`, which only --algorithm td trains on")
    if isinstance(setup.start, ModuleNetwork) and not setup.network:
        raise InputError("to train on from a network of your own, give its factory with --network too")
    if setup.network:
        return Policy(setup, extra_inputs, rng)
    return DensePolicy(setup, extra_inputs, rng)


class Policy:
    """A user's module. Weights are float32, and products are taken in `dtype`."""

    def __init__(self, setup: Setup, extra_inputs: int, rng: np.random.Generator) -> None:
        self._setup = setup
        self._settings: Settings = setup.settings
        self._extra_inputs = extra_inputs
        reward = self._settings.reward
        score_weight = reward.scale if setup.game.rewards_score else 0.0
        self._value_weights = (score_weight, reward.win_bonus + (reward.scale - score_weight))
        self.device = torch.device(setup.device)
        precision = self._settings.ppo.precision
        if setup.network and precision == "auto":  # a user's module may not bear bfloat16
            precision = "float32"
        self.dtype = find_dtype(precision, self.device)
        self.entries = np.arange(setup.game.observation_size)
        self.module: Any = self._make_module(rng).to(self.device).eval()
        self.num_inputs = len(self.entries) + extra_inputs
        self.num_actions = setup.game.num_actions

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
        outputs = (1, self.num_actions, self.num_actions + 1)
        layers = (layer for layer in self.module.modules() if isinstance(layer, torch.nn.Linear))
        return [layer.weight for layer in layers if layer.out_features not in outputs]

    def tensors(self) -> Tensors:
        return get_tensors(self.module)

    def restore(self, tensors: Tensors) -> None:
        set_tensors(self.module, tensors)

    def snapshot(self) -> Snapshot:
        setup = self._setup
        assert setup.network
        return ModuleNetwork(setup.network, setup.game, self.tensors(), self._extra_inputs, self._value_weights)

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
        if self.dtype == torch.float32:
            return contextlib.nullcontext()
        return torch.autocast(self.device.type, self.dtype)


def _normalised(logits: torch.Tensor, masks: torch.Tensor) -> torch.Tensor:
    return torch.where(masks, logits, ILLEGAL_LOGIT).log_softmax(dim=1)


class Dense(torch.nn.Module):
    """`agents.Network` in torch."""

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
        game = self._setup.game
        start = self._setup.start
        ppo = self._settings.ppo
        ignored = [entry for pattern in ppo.ignore for entry in matching(game, "ppo.ignore", pattern)]
        self.entries = np.setdiff1d(self.entries, np.array(ignored, np.int64))
        if not len(self.entries):
            raise InputError("ppo.ignore matches every entry of the observation")
        self._columns = np.append(self.entries, game.observation_size + np.arange(self._extra_inputs))
        self._sizes = [game.observation_size + self._extra_inputs, *ppo.hidden, game.num_actions + 1]
        if start is None:
            return self._module_of(Network.untrained(self._sizes, rng).tensors)
        hidden = Network(start.tensors).sizes[1:-1]
        if hidden != list(ppo.hidden):
            raise InputError(
                f"ppo.hidden is {list(ppo.hidden)}, but --init keeps its layers, {hidden}: remove that key"
            )
        first = np.pad(start.tensors["0.weight"], ((0, 0), (0, self._extra_inputs)))
        return self._module_of(start.tensors | {"0.weight": first})

    def _module_of(self, tensors: Tensors) -> Dense:
        network = Network(tensors)
        if network.sizes != self._sizes:
            raise InputError(f"its weights are not those of a network of sizes {self._sizes}")
        (weight, bias), *rest = network.layers
        return Dense([(weight.take(self._columns, axis=1), bias), *rest])

    def hidden_matrices(self) -> list[torch.Tensor]:
        return list(self.module.weights)[:-1]

    def tensors(self) -> Tensors:
        tensors: Tensors = {}
        for index, (weight, bias) in enumerate(self.module.layers):
            tensors[f"{index}.weight"] = weight.numpy(force=True)
            tensors[f"{index}.bias"] = bias.numpy(force=True)
        first = np.zeros((self._sizes[1], self._sizes[0]))
        first[:, self._columns] = tensors["0.weight"]
        return Network(tensors | {"0.weight": first}).tensors

    def restore(self, tensors: Tensors) -> None:
        self.module.load_state_dict(self._module_of(tensors).state_dict())

    def snapshot(self) -> Snapshot:
        tensors = self.tensors()
        without_taste = tensors["0.weight"][:, : self._setup.game.observation_size]
        return Network(tensors | {"0.weight": without_taste}, self._value_weights)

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
