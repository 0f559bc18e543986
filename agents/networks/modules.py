"""A user's own torch module as a network. Its code comes from its factory, and a checkpoint holds only weights."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import torch
from msgspec import Meta, Struct

from agents.networks.checkpoints import Tensors, ValueWeight, read_checkpoint
from agents.networks.dense import NeuralPlayer
from tabletop.core.game import Game
from tabletop.errors import InputError, brief
from tabletop.storage.files import PathLike
from tabletop.storage.schema import check

Factory = Callable[..., torch.nn.Module]


class _Description(Struct):
    extra_inputs: Annotated[int, Meta(ge=0, le=1 << 20)]
    value_weights: tuple[ValueWeight, ValueWeight]


@dataclass(eq=False)
class ModuleNetwork:
    """It plays on the CPU, and its extra inputs are zero."""

    factory: Factory
    game: Game
    tensors: Tensors
    extra_inputs: int
    value_weights: tuple[float, float]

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
        described = {"kind": "module", "factory": code_name(self.factory), "extra_inputs": self.extra_inputs}
        return described | {"value_weights": self.value_weights}

    def player(self, *, sample: bool = False) -> NeuralPlayer:
        return NeuralPlayer(self, sample=sample)

    @torch.no_grad()
    def __call__(self, observations: np.ndarray) -> np.ndarray:
        if not len(observations):
            return np.zeros((0, self.game.num_actions + 1), np.float32)
        inputs = torch.tensor(observations, dtype=torch.float32)
        return torch.column_stack(self.module(torch.nn.functional.pad(inputs, (0, self.extra_inputs)))).float().numpy()

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "module"}


def load_module(path: PathLike, game: Game, factory: Factory, *, any_table: bool = False) -> ModuleNetwork:
    path, tensors, description = read_checkpoint(path, game, "module", any_table=any_table)
    described = check(description, _Description, path, "network")
    network = ModuleNetwork(factory, game, tensors, described.extra_inputs, described.value_weights)
    try:
        network.module  # noqa: B018 (so that a misfit is reported now, with its file)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return network


def code_name(function: Callable[..., Any]) -> str:
    """`module:function`, for people to read. It is never imported."""
    while isinstance(function, functools.partial):
        function = function.func
    named = function if hasattr(function, "__qualname__") else type(function)
    return f"{named.__module__}:{named.__name__}"


def takes_extra_inputs(factory: Factory) -> bool:
    return "extra_inputs" in inspect.signature(factory).parameters


@contextlib.contextmanager
def seeded(seed: int, device: torch.device | None = None) -> Iterator[None]:
    """Fix torch's random numbers, which a module draws for its weights or for dropout, and then put them back."""
    gpus = [device] if device and device.type == "cuda" else []
    with torch.random.fork_rng(gpus, device_type="cuda"):
        torch.default_generator.manual_seed(seed)
        for gpu in gpus:
            with torch.cuda.device(gpu):
                torch.cuda.manual_seed(seed)
        yield


def make_module(factory: Factory, game: Game, extra_inputs: int, seed: int) -> torch.nn.Module:
    """The factory's module, on the CPU and in evaluation mode, once it has answered a trial batch as it should."""
    name, rows = f"the network {brief(code_name(factory))}", 3
    try:
        with seeded(seed), torch.no_grad():
            takes_extra = extra_inputs or takes_extra_inputs(factory)
            module = factory(game, extra_inputs=extra_inputs) if takes_extra else factory(game)
            if not isinstance(module, torch.nn.Module):
                raise TypeError(f"its factory must return a torch.nn.Module, not {brief(module)}")
            outputs = module.cpu().eval()(torch.zeros(rows, game.observation_size + extra_inputs))
    except Exception as error:
        raise InputError(f"{name} could not be made and run: {type(error).__name__}: {error}") from error
    parts = outputs if isinstance(outputs, tuple | list) else [outputs]
    shapes = [list(part.shape) if isinstance(part, torch.Tensor) else type(part).__name__ for part in parts]
    if shapes[:1] != [[rows, game.num_actions]] or shapes[1:] not in ([[rows]], [[rows, 1]]):
        wanted = f"logits [rows, {game.num_actions}] and values [rows]"
        raise InputError(f"{name} must return {wanted}, but for {rows} rows it gave {brief(shapes)}")
    return module


def get_tensors(module: torch.nn.Module) -> Tensors:
    state = sorted(module.state_dict().items())
    return {name: (one.float() if one.dtype == torch.bfloat16 else one).numpy(force=True).copy() for name, one in state}


def set_tensors(module: torch.nn.Module, tensors: Mapping[str, np.ndarray]) -> None:
    try:
        module.load_state_dict({name: torch.tensor(tensor) for name, tensor in tensors.items()})
    except RuntimeError as error:
        cause = " ".join(str(error).partition("\n")[2].split())[:300]
        raise InputError(f"the weights do not fit the network: {cause}") from error
