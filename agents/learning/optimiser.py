"""Adam, with Muon (Jordan et al., 2024) for chosen matrices.

`torch.optim.Muon` always multiplies in bfloat16, which is very slow on a CPU without it. Adam is torch's
function, since its class imports torch's compiler, which adds two seconds to every start.
"""

import math
from typing import Any

import numpy as np
import torch
from torch.optim.adam import adam

_MOMENTUM = 0.9
_ADAM: Any = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-5, "weight_decay": 0.0, "amsgrad": False, "maximize": False}
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
_NEGLIGIBLE = 1e-8  # the momentum of a rare input fades until its products are subnormal, which is very slow
_ADAM_STEP_SIZE = 0.2  # the usual root mean square of Adam's update, so that one learning rate serves both


def orthogonalise(matrix: torch.Tensor) -> torch.Tensor:
    """The matrix with the same singular vectors, and all its singular values near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalise(matrix.T).T
    first, second, third = _NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-12)
    matrix.masked_fill_(matrix.abs() <= _NEGLIGIBLE, 0)  # `hardshrink` has no kernel on Apple's GPU before torch 2.8
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=second, alpha=third), matrix, beta=first)
    return matrix


class Optimiser:
    def __init__(self, parameters: list[torch.Tensor], matrices: list[torch.Tensor], dtype: torch.dtype):
        self._parameters = parameters
        self._dtype = dtype
        self._momenta = {matrix: torch.zeros_like(matrix) for matrix in matrices if matrix.requires_grad}
        self._adam = {
            parameter: {key: torch.zeros_like(parameter) for key in ("exp_avg", "exp_avg_sq")}
            | {"step": torch.zeros((), device=parameter.device)}
            for parameter in parameters
            if parameter not in self._momenta
        }

    def zero_grad(self) -> None:
        for parameter in self._parameters:
            parameter.grad = None

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        used: Any = [parameter for parameter in self._adam if parameter.grad is not None]
        gradients = [one.grad for one in used]
        means = [self._adam[one]["exp_avg"] for one in used]
        squares = [self._adam[one]["exp_avg_sq"] for one in used]
        steps = [self._adam[one]["step"] for one in used]
        adam(used, gradients, means, squares, [], steps, fused=True, lr=learning_rate, **_ADAM)
        for matrix, momentum in self._momenta.items():
            if matrix.grad is None:
                continue
            momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
            update = orthogonalise(matrix.grad.lerp(momentum, _MOMENTUM).to(self._dtype))
            matrix.sub_(update, alpha=learning_rate * _ADAM_STEP_SIZE * math.sqrt(max(matrix.shape)))

    def _memory(self) -> dict[str, torch.Tensor]:
        memory: dict[str, torch.Tensor] = {}
        for index, parameter in enumerate(self._parameters):
            kept = {"momentum": self._momenta[parameter]} if parameter in self._momenta else self._adam[parameter]
            memory |= {f"{index}.{key}": tensor for key, tensor in kept.items()}
        return memory

    def to_tensors(self) -> dict[str, np.ndarray]:
        return {name: tensor.numpy(force=True) for name, tensor in self._memory().items()}

    def restore(self, tensors: dict[str, np.ndarray]) -> None:
        for name, tensor in self._memory().items():
            tensor.copy_(torch.tensor(tensors[name]).reshape(tensor.shape))
