"""A trained network, run with NumPy alone, and the player that follows it."""

import functools
import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Annotated, Any, Literal, Protocol, runtime_checkable

import numpy as np
from msgspec import Meta, Struct

from agents.networks.checkpoints import Snapshot, StoredNetwork, ValueWeight
from agents.networks.forward import Forward
from agents.networks.tensors import Tensors
from tabletop.compiled.jit import kernel_for
from tabletop.core.game import Game
from tabletop.core.players import Player
from tabletop.core.state import View
from tabletop.errors import InputError, brief
from tabletop.storage.schema import check

_MAX_LAYERS = 65


@runtime_checkable
class PolicyNetwork(Snapshot, Protocol):
    """The built-in `Network`, or a user's module."""

    value_weights: tuple[float, float]
    sample: bool

    @property
    def sizes(self) -> list[int]:
        """From that of the observation to that of the outputs."""

    def __call__(self, observations: np.ndarray, masks: np.ndarray | None = None) -> np.ndarray:
        """For each row, a logit for each action, and then the value. An action that a mask leaves out gets -inf."""


class _Description(Struct):
    sizes: Annotated[list[Annotated[int, Meta(ge=1)]], Meta(min_length=2, max_length=_MAX_LAYERS + 1)]
    activation: Literal["relu"]
    value_weights: tuple[ValueWeight, ValueWeight]


class Network:
    """Dense layers with ReLU between them. The last gives a logit for each action, and then the value.

    Args:
        tensors: Arrays or torch tensors named `0.weight`, `0.bias`, `1.weight` and so on. A weight is
            [outputs, inputs], as in `torch.nn.Linear`. They are copied.
        value_weights: What the value measures: the score reward still to come times the first, plus the win reward
            times the second. Search needs to know.
        sample: Whether it is meant to draw from its policy, in place of playing its likeliest action.

    Raises:
        InputError: The tensors are not such layers.
    """

    def __init__(
        self, tensors: Mapping[str, Any], value_weights: tuple[float, float] = (0.0, 1.0), *, sample: bool = False
    ) -> None:
        self.value_weights = check(value_weights, tuple[ValueWeight, ValueWeight], "value_weights")
        self.sample = sample
        count = len(tensors) // 2
        names = [f"{index}.{part}" for index in range(count) for part in ("weight", "bias")]
        if not 1 <= count <= _MAX_LAYERS or set(names) != set(tensors):
            wanted = f"0.weight, 0.bias, 1.weight and so on, for up to {_MAX_LAYERS} layers"
            raise InputError(f"a network's tensors must be named {wanted}, not {brief(list(tensors))}")
        self.tensors = {name: _copy(tensors[name]) for name in names}
        self.layers = [(self.tensors[f"{index}.weight"], self.tensors[f"{index}.bias"]) for index in range(count)]
        self._check_shapes()

    def _check_shapes(self) -> None:
        inputs = self.layers[0][0].shape[-1:]
        for index, (weight, bias) in enumerate(self.layers):
            if bias.ndim != 1 or weight.shape != bias.shape + inputs or not weight.size:
                shapes = f"a weight of {list(weight.shape)} and a bias of {list(bias.shape)}"
                raise InputError(f"its weights are not those of a network: layer {index} has {shapes}")
            inputs = bias.shape

    @classmethod
    def untrained(cls, sizes: Sequence[int], rng: np.random.Generator) -> "Network":
        """Random weights, for layers of these sizes: from the observation's to the number of actions plus one."""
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

    def with_tensors(self, tensors: Tensors) -> "Network":
        return Network(tensors, self.value_weights, sample=self.sample)

    def player(self, *, sample: bool | None = None) -> "NeuralPlayer":
        """A player that follows it. By default it samples if the network is meant to."""
        return NeuralPlayer(self, sample=sample)

    @functools.cached_property
    def _forward(self) -> Forward:
        return Forward(self.layers)

    def __call__(self, observations: np.ndarray, masks: np.ndarray | None = None) -> np.ndarray:
        """For each row, a logit for each action, and then the value. An action that a mask leaves out gets -inf."""
        if masks is None:
            masks = np.ones((len(observations), self.sizes[-1] - 1), np.int8)
        return self._forward(observations, masks)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_forward"}


def _copy(tensor: Any) -> np.ndarray:
    if hasattr(tensor, "detach"):  # torch's, which may have a gradient or be on a GPU
        tensor = tensor.detach().float().cpu().numpy()
    return np.array(tensor, np.float32, order="C")


def load_dense(stored: StoredNetwork, game: Game) -> Network:
    stored.check_kind("dense")
    described = check(stored.description, _Description, stored.path, "network")
    try:
        network = Network(stored.tensors, described.value_weights, sample=stored.sample)
    except InputError as error:
        raise InputError(f"{stored.path}: damaged: {error}") from None
    if network.sizes != described.sizes:
        raise InputError(f"{stored.path}: damaged: its weights are not those of a network of sizes {described.sizes}")
    if (network.sizes[0], network.sizes[-1]) != (game.observation_size, game.num_actions + 1):
        raise InputError(f"{stored.path}: its network does not fit the observation and actions of {game.env_id}")
    return network


class NeuralPlayer(Player):
    """Plays a network's likeliest legal action or, with `sample`, draws one."""

    def __init__(self, network: PolicyNetwork, *, sample: bool | None = None) -> None:
        self.network = network
        self.sample = network.sample if sample is None else sample

    def act(self, view: View) -> np.ndarray:
        self._check_fits(view.game)
        masks = view.action_mask
        if self.sample:
            return draw_actions(self.network(view.observation, masks), masks, view.rng)[0]
        actions = masks.argmax(axis=1)
        rows = np.flatnonzero(masks.sum(axis=1, dtype=np.int32) > 1)  # a forced move needs no network
        actions[rows] = self.network(view.observation[rows], masks[rows])[:, :-1].argmax(axis=1)
        return actions

    def analyse(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        """For each row, the probability of each action, and the value in the units of the training reward."""
        self._check_fits(view.game)
        outputs = self.network(view.observation, view.action_mask)
        return masked_softmax(outputs[:, :-1], view.action_mask), outputs[:, -1]

    def _check_fits(self, game: Game) -> None:
        sizes = self.network.sizes
        if (sizes[0], sizes[-1] - 1) != (game.observation_size, game.num_actions):
            raise InputError(f"this network was not trained on {game.env_id}")


def masked_softmax(logits: np.ndarray, masks: np.ndarray) -> np.ndarray:
    logits = np.where(masks, logits, -np.inf)
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def draw_actions(outputs: np.ndarray, masks: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A legal action for each row of a network's outputs, and its log-probability."""
    actions = np.empty(len(outputs), np.int64)
    log_probs = np.empty(len(outputs), np.float32)
    _draw(outputs, masks, rng.random(len(outputs)), actions, log_probs)
    return actions, log_probs


@kernel_for("a network's draw of an action")
def _draw(logits: np.ndarray, masks: np.ndarray, draws: np.ndarray, actions: np.ndarray, log_probs: np.ndarray) -> None:
    """Few actions are legal, so this takes far fewer exponentials than a softmax of whole rows."""
    for row in range(len(actions)):
        top = -np.inf
        total = 0.0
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
