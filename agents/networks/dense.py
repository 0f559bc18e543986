"""A trained network, run with NumPy alone, and the player that follows it."""

import functools
import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Annotated, Any, Literal, Protocol, TypeGuard, runtime_checkable

import numpy as np
from msgspec import Meta, Struct

from agents.networks.actions import FREE, draw_actions, forced_actions, likeliest_actions, masked_softmax
from agents.networks.checkpoints import Snapshot, StoredNetwork, ValueWeight
from agents.networks.forward import Forward
from agents.networks.tensors import Tensors
from tabletop.core.batch import Step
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
    def compiled(self) -> Forward:
        return Forward(self.layers)

    def __call__(self, observations: np.ndarray, masks: np.ndarray | None = None) -> np.ndarray:
        """For each row, a logit for each action, and then the value. An action that a mask leaves out gets -inf."""
        if masks is None:
            masks = np.ones((len(observations), self.sizes[-1] - 1), np.int8)
        return self.compiled(observations, masks, np.arange(len(observations)))

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "compiled"}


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
        _check_fits(self.network, view.game)
        masks = view.action_mask
        if self.sample:
            return _choose(self, view.observation, masks, np.arange(len(view)), view.rng)
        actions = forced_actions(masks)  # which need no network
        rows = np.flatnonzero(actions == FREE)
        actions[rows] = _choose(self, view.observation, masks, rows, view.rng)
        return actions

    def analyse(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        """For each row, the probability of each action, and the value in the units of the training reward."""
        _check_fits(self.network, view.game)
        outputs = self.network(view.observation, view.action_mask)
        return masked_softmax(outputs[:, :-1], view.action_mask), outputs[:, -1]


def is_plain(player: Player) -> TypeGuard[NeuralPlayer]:
    """Whether it is the built-in network's own player, which runs none of a user's code."""
    return type(player) is NeuralPlayer and type(player.network) is Network


def act_without_view(
    player: NeuralPlayer, game: Game, step: Step, rows: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Like `player.act` on a view of these rows of a batch. A network never reads the states that a view copies."""
    _check_fits(player.network, game)
    rng.bit_generator.random_raw(len(rows))  # as a view does, so that a seed gives the same games either way
    return _choose(player, step.observation, step.action_mask, rows, rng)


def _choose(
    player: NeuralPlayer, observations: np.ndarray, masks: np.ndarray, rows: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    network = player.network
    if type(network) is Network:
        outputs = network.compiled(observations, masks, rows)  # which reads them in place
    else:
        outputs = network(observations[rows], masks[rows])
    return draw_actions(outputs, masks[rows], rng)[0] if player.sample else likeliest_actions(outputs)


def _check_fits(network: PolicyNetwork, game: Game) -> None:
    sizes = network.sizes
    if (sizes[0], sizes[-1] - 1) != (game.observation_size, game.num_actions):
        raise InputError(f"this network was not trained on {game.env_id}")
