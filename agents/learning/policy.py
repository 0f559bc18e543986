"""The network of `agents.network` in torch, with what SB3's PPO asks of a policy."""

import fnmatch
from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional

from agents.learning.optimiser import Optimiser
from agents.learning.recipe import Ppo
from agents.network import Network
from tabletop.core.game import Game
from tabletop.errors import InputError, brief

_ILLEGAL_LOGIT = -1e4


def find_device(name: str) -> torch.device:
    """`auto` is a GPU where there is one."""
    try:
        device = torch.device(("cuda" if torch.cuda.is_available() else "cpu") if name == "auto" else name)
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"the device {brief(name)} is not available: {str(error).splitlines()[0]}") from error
    return device


def find_dtype(precision: str, device: torch.device) -> torch.dtype:
    """`auto` is bfloat16 on a CPU that multiplies it natively, which is several times as fast."""
    if precision != "auto":
        return getattr(torch, precision)
    is_native = device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    return torch.bfloat16 if is_native else torch.float32


def find_inputs(game: Game, ignore: Sequence[str]) -> np.ndarray:
    """The entries of the observation that match none of the patterns."""
    ignored: set[str] = set()
    for pattern in ignore:
        if not (names := fnmatch.filter(game.observation_names, pattern)):
            raise InputError(f"ppo.ignore: {brief(pattern)} matches no entry of the observation")
        ignored.update(names)
    if len(ignored) == game.observation_size:
        raise InputError("ppo.ignore matches every entry of the observation")
    return np.flatnonzero([name not in ignored for name in game.observation_names])


class Policy(torch.nn.Module):
    """One trunk for the logits and the value. Weights are float32, and products are taken in `dtype`."""

    def __init__(self, network: Network, game: Game, settings: Ppo, device: str) -> None:
        super().__init__()
        self.device = place = find_device(device)
        self.dtype = find_dtype(settings.precision, place)
        self.inputs, self._observation_size = find_inputs(game, settings.ignore), game.observation_size
        weights, biases = map(list, zip(*network.layers, strict=True))
        weights[0] = weights[0].take(self.inputs, axis=1)
        self.weights = torch.nn.ParameterList(torch.tensor(weight, device=place) for weight in weights)
        self.biases = torch.nn.ParameterList(torch.tensor(bias, device=place) for bias in biases)
        matrices = list(self.weights)[:-1] if settings.optimiser == "muon" else []
        self.optimizer = Optimiser(list(self.parameters()), matrices, self.dtype)

    def layers(self) -> list[tuple[torch.Tensor, torch.Tensor]]:
        return [(w.to(self.dtype), b.to(self.dtype)) for w, b in zip(self.weights, self.biases, strict=True)]

    @staticmethod
    def run(layers: list[tuple[torch.Tensor, torch.Tensor]], flowing: torch.Tensor) -> torch.Tensor:
        for weight, bias in layers[:-1]:
            flowing = functional.linear(flowing, weight, bias).relu_()
        return functional.linear(flowing, *layers[-1]).float()

    def evaluate_actions(
        self, seen: tuple[torch.Tensor, torch.Tensor], actions: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """The values, the actions' log-probabilities and the entropies, for observations with their masks."""
        observations, masks = seen
        logits, values = self.run(self.layers(), observations).split([masks.shape[1], 1], dim=1)
        logits = logits + (1 - masks.float()) * _ILLEGAL_LOGIT
        log_probs = logits.log_softmax(dim=1)
        entropies = -(logits.softmax(dim=1) * log_probs).sum(dim=1)  # `exp` is slow where it underflows
        return values, log_probs.gather(1, actions[:, None])[:, 0], entropies

    def set_training_mode(self, mode: bool) -> None:
        self.train(mode)

    def tensors(self) -> dict[str, np.ndarray]:
        tensors: dict[str, np.ndarray] = {}
        for index, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            tensors |= {f"{index}.weight": weight.numpy(force=True), f"{index}.bias": bias.numpy(force=True)}
        first = np.zeros((len(self.biases[0]), self._observation_size))  # an ignored entry has no weight
        first[:, self.inputs] = tensors["0.weight"]
        return tensors | {"0.weight": first}
