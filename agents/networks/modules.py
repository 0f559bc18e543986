"""A user's own torch module as a network. Its code comes from its factory, and a checkpoint holds only weights."""

import functools
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
import torch
from msgspec import Meta, Struct

from agents.networks.checkpoints import StoredNetwork, ValueWeight
from agents.networks.dense import NeuralPlayer
from agents.networks.devices import seeded
from agents.networks.tensors import Tensors
from tabletop.core.code import code_name
from tabletop.core.game import Game
from tabletop.errors import InputError, brief
from tabletop.storage.schema import check

Factory = Callable[..., torch.nn.Module]
_COMPILED = "_orig_mod"  # the name under which `torch.compile` keeps the module that it wraps
_TRIAL_ROWS = 3


class _Description(Struct):
    extra_inputs: Annotated[int, Meta(ge=0, le=1 << 20)]
    value_weights: tuple[ValueWeight, ValueWeight]


@dataclass(eq=False)
class ModuleNetwork:
    """It plays on the CPU, and its extra inputs are zero."""

    factory: Factory
    game: Game
    tensors: Tensors
    extra_inputs: int = 0
    value_weights: tuple[float, float] = (0.0, 1.0)
    sample: bool = False

    @functools.cached_property
    def module(self) -> torch.nn.Module:
        module = make_module(self.factory, self.game, self.extra_inputs, seed=0)
        set_tensors(module, self.tensors)
        return module

    @property
    def sizes(self) -> list[int]:
        return [self.game.observation_size, self.game.num_actions + 1]

    @property
    def description(self) -> dict[str, Any]:
        return {
            "kind": "module",
            "factory": code_name(self.factory),
            "extra_inputs": self.extra_inputs,
            "value_weights": self.value_weights,
        }

    def with_tensors(self, tensors: Tensors) -> "ModuleNetwork":
        return replace(self, tensors=tensors)

    def player(self, *, sample: bool | None = None) -> NeuralPlayer:
        return NeuralPlayer(self, sample=sample)

    @torch.no_grad()
    def __call__(self, observations: np.ndarray, masks: np.ndarray | None = None) -> np.ndarray:
        if not len(observations):
            return np.zeros((0, self.game.num_actions + 1), np.float32)
        inputs = torch.tensor(observations, dtype=torch.float32)
        inputs = torch.nn.functional.pad(inputs, (0, self.extra_inputs))
        outputs = torch.column_stack(self.module(inputs)).float().numpy()
        if masks is not None:
            outputs[:, :-1][masks == 0] = -np.inf
        return outputs

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "module"}


def load_module(stored: StoredNetwork, game: Game, factory: Factory) -> ModuleNetwork:
    stored.check_kind("module")
    described = check(stored.description, _Description, stored.path, "network")
    extra_inputs = described.extra_inputs
    network = ModuleNetwork(factory, game, stored.tensors, extra_inputs, described.value_weights, stored.sample)
    try:
        network.module  # noqa: B018 (so that a misfit is reported now, with its file)
    except InputError as error:
        raise InputError(f"{stored.path}: {error}") from error
    return network


def takes_extra_inputs(factory: Factory) -> bool:
    return "extra_inputs" in inspect.signature(factory).parameters


def make_module(factory: Factory, game: Game, extra_inputs: int, seed: int) -> torch.nn.Module:
    """The factory's module, on the CPU and in evaluation mode, once it has answered a trial batch as it should."""
    name = f"the network {brief(code_name(factory))}"
    try:
        with seeded(seed), torch.no_grad():
            if extra_inputs or takes_extra_inputs(factory):
                module = factory(game, extra_inputs=extra_inputs)
            else:
                module = factory(game)
            if not isinstance(module, torch.nn.Module):
                raise TypeError(f"its factory must return a torch.nn.Module, not {brief(module)}")
            outputs = module.cpu().eval()(torch.zeros(_TRIAL_ROWS, game.observation_size + extra_inputs))
    except Exception as error:
        raise InputError(f"{name} could not be made and run: {type(error).__name__}: {error}") from error
    parts = outputs if isinstance(outputs, tuple | list) else [outputs]
    shapes = [list(part.shape) if isinstance(part, torch.Tensor) else type(part).__name__ for part in parts]
    logits = [_TRIAL_ROWS, game.num_actions]
    if shapes not in ([logits, [_TRIAL_ROWS]], [logits, [_TRIAL_ROWS, 1]]):
        wanted = f"logits [rows, {game.num_actions}] and values [rows]"
        raise InputError(f"{name} must return {wanted}, but for {_TRIAL_ROWS} rows it gave {brief(shapes)}")
    return module


def get_tensors(module: torch.nn.Module) -> Tensors:
    """A copy of the weights, named alike whether or not any part of the module is compiled."""
    tensors = {_plain_name(name): to_array(tensor) for name, tensor in module.state_dict().items()}
    return dict(sorted(tensors.items()))


def set_tensors(module: torch.nn.Module, tensors: Mapping[str, np.ndarray]) -> None:
    own_names = {_plain_name(name): name for name in module.state_dict()}
    state = {own_names.get(_plain_name(name), name): torch.tensor(tensor) for name, tensor in tensors.items()}
    try:
        module.load_state_dict(state)
    except RuntimeError as error:
        cause = " ".join(str(error).partition("\n")[2].split())[:300]
        raise InputError(f"the weights do not fit the network: {cause}") from error


def to_array(tensor: torch.Tensor) -> np.ndarray:
    """A copy on the CPU. NumPy has no bfloat16, and float32 holds it exactly."""
    if tensor.dtype == torch.bfloat16:
        tensor = tensor.float()
    return tensor.numpy(force=True).copy()


def _plain_name(name: str) -> str:
    return ".".join(part for part in name.split(".") if part != _COMPILED)
