"""A trained network, run with NumPy alone, and the player that follows it."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, Protocol

import numpy as np

from tabletop.compiled.jit import kernel
from tabletop.core.players import Player
from tabletop.core.state import View
from tabletop.errors import InputError


class PolicyNetwork(Protocol):
    """The built-in `Network`, or a user's module. Either is also a `Snapshot`."""

    tensors: dict[str, np.ndarray]
    value_weights: tuple[float, float]

    @property
    def sizes(self) -> list[int]:
        """From that of the observation to that of the outputs."""

    @property
    def description(self) -> dict[str, Any]: ...

    def player(self, *, sample: bool = False) -> Player: ...

    def __call__(self, observations: np.ndarray) -> np.ndarray:
        """For each row, a logit for each action, and then the value."""


class Network:
    """Dense layers with ReLU between them. The last gives a logit for each action, and then the value.

    The value is of the rewards still to come: the score reward and the win reward, times `value_weights`.
    """

    def __init__(self, tensors: Mapping[str, np.ndarray], value_weights: tuple[float, float] = (0.0, 1.0)) -> None:
        self.value_weights = value_weights
        names = (f"{index}.{part}" for index in range(len(tensors) // 2) for part in ("weight", "bias"))
        self.tensors = {name: np.array(tensors[name], np.float32, order="C") for name in names}
        self.layers = [(self.tensors[f"{i}.weight"], self.tensors[f"{i}.bias"]) for i in range(len(tensors) // 2)]

    @classmethod
    def untrained(cls, sizes: Sequence[int], rng: np.random.Generator) -> "Network":
        tensors = {}
        for index, (inputs, outputs) in enumerate(pairwise(sizes)):
            gain = 0.01 if index == len(sizes) - 2 else math.sqrt(2)  # so that play starts out nearly uniform
            tensors[f"{index}.weight"] = rng.normal(0, gain / math.sqrt(inputs), (outputs, inputs))
            tensors[f"{index}.bias"] = np.zeros(outputs)
        return cls(tensors)

    @property
    def sizes(self) -> list[int]:
        return [self.layers[0][0].shape[1], *(len(bias) for _, bias in self.layers)]

    @property
    def description(self) -> dict[str, Any]:
        return {"sizes": self.sizes, "activation": "relu", "value_weights": self.value_weights}

    def player(self, *, sample: bool = False) -> "NeuralPlayer":
        return NeuralPlayer(self, sample=sample)

    def __call__(self, observations: np.ndarray) -> np.ndarray:
        activations = observations
        for index, (weight, bias) in enumerate(self.layers):
            activations = (np.maximum(activations, 0, out=activations) if index else activations) @ weight.T
            activations += bias
        return activations


class NeuralPlayer(Player):
    """Plays a network's likeliest legal action or, with `sample`, draws one."""

    def __init__(self, network: PolicyNetwork, *, sample: bool = False) -> None:
        self.network, self.sample = network, sample

    def act(self, view: View) -> np.ndarray:
        outputs = self._outputs(view)
        if self.sample:
            return draw_actions(outputs, view.action_mask, view.rng)[0]
        return np.where(view.action_mask, outputs[:, :-1], -np.inf).argmax(axis=1)

    def analyse(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        """For each row, the probability of each action, and the value in the units of the training reward."""
        outputs = self._outputs(view)
        return masked_softmax(outputs[:, :-1], view.action_mask), outputs[:, -1]

    def _outputs(self, view: View) -> np.ndarray:
        sizes = self.network.sizes
        if (sizes[0], sizes[-1] - 1) != (view.game.observation_size, view.game.num_actions):
            raise InputError(f"this network was not trained on {view.game.env_id}")
        return self.network(view.observation)


def masked_softmax(logits: np.ndarray, masks: np.ndarray) -> np.ndarray:
    logits = np.where(masks, logits, -np.inf)
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def draw_actions(outputs: np.ndarray, masks: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A legal action for each row of a network's outputs, and its log-probability."""
    actions, log_probs = np.empty(len(outputs), np.int64), np.empty(len(outputs), np.float32)
    _draw(outputs, masks, rng.random(len(outputs)), actions, log_probs)
    return actions, log_probs


@kernel
def _draw(logits: np.ndarray, masks: np.ndarray, draws: np.ndarray, actions: np.ndarray, log_probs: np.ndarray) -> None:
    """Few actions are legal, so this takes far fewer exponentials than a softmax of whole rows."""
    for row in range(len(actions)):
        top, total = -np.inf, 0.0
        for action in range(masks.shape[1]):
            if masks[row, action]:
                top = max(top, logits[row, action])
        for action in range(masks.shape[1]):
            if masks[row, action]:
                total += math.exp(logits[row, action] - top)
        left = draws[row] * total
        for action in range(masks.shape[1]):
            if masks[row, action]:
                actions[row] = action
                left -= math.exp(logits[row, action] - top)
                if left < 0:
                    break
        log_probs[row] = logits[row, actions[row]] - top - math.log(total)
