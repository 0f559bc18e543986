"""The built-in network's last layer and its softmax, for the legal actions alone.

Few actions are legal at once, so on a CPU this is many times as fast as torch on whole rows, with the same results.
"""

import math
from typing import Any

import numpy as np
import torch
from numba.extending import register_jitable

from tabletop.compiled.jit import kernel_for, rule

Array = np.ndarray


def draw(
    hidden: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor, masks: Array, rng: np.random.Generator
) -> tuple[Array, Array, Array]:
    """For each row of `masks`: an action drawn from the policy, its log-probability, and the value."""
    actions = np.empty(len(masks), np.int64)
    log_probs = np.empty(len(masks), np.float32)
    values = np.empty(len(masks), np.float32)
    scratch = (np.empty(len(bias), np.int32), np.empty(len(bias), np.float32))
    _draw(*_arrays(hidden, weight, bias), masks, rng.random(len(masks)), *scratch, actions, log_probs, values)
    return actions, log_probs, values


class Judge(torch.autograd.Function):
    """From the last hidden layer to the actions' log-probabilities, the entropies and the values."""

    @staticmethod
    def forward(context: Any, *inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
        hidden, weight, bias, masks, actions = _arrays(*inputs)
        room = np.count_nonzero(masks) + len(bias)
        legal = np.zeros(len(masks) + 1, np.int64), np.empty(room, np.int32), np.empty(room, np.float32)
        outputs = np.empty((3, len(masks)), np.float32)
        _forward(hidden, weight, bias, masks.view(np.int8), actions, *legal, outputs)
        context.kept = hidden, weight, actions, *legal, outputs[1].copy()
        return tuple(map(torch.from_numpy, outputs))

    @staticmethod
    def backward(context: Any, *output_gradients: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        hidden, weight = context.kept[:2]
        gradients = np.empty_like(hidden), np.zeros_like(weight), np.zeros(len(weight), np.float32)
        _backward(*context.kept, torch.stack(output_gradients).numpy(), *gradients)
        return *map(torch.from_numpy, gradients), None, None


def _arrays(*tensors: torch.Tensor) -> list[Array]:
    return [tensor.detach().numpy() for tensor in tensors]


@register_jitable(fastmath={"reassoc", "contract"}, _nrt=False)  # so that the sum is taken several terms at a time
def _output(hidden: Array, row: int, weight: Array, bias: Array, column: int) -> float:
    total = bias[column]
    for unit in range(hidden.shape[1]):
        total += hidden[row, unit] * weight[column, unit]
    return total


@rule
def _policy(hidden: Array, row: int, weight: Array, bias: Array, mask: Array, legal: Array, log_probs: Array) -> int:
    """List a row's legal actions with their log-probabilities, and return how many there are."""
    count = 0
    top = np.float32(-np.inf)
    total = np.float32(0)
    for action in range(len(mask)):
        legal[np.uint64(count)] = action
        count += int(mask[action])
    for index in range(count):
        log_probs[index] = _output(hidden, row, weight, bias, legal[index])
        top = max(top, log_probs[index])
    for index in range(count):
        total += math.exp(log_probs[index] - top)
    log_total = top + math.log(total)
    for index in range(count):
        log_probs[index] -= log_total
    return count


@kernel_for("PPO's policy")
def _draw(
    hidden: Array,
    weight: Array,
    bias: Array,
    masks: Array,
    draws: Array,
    legal: Array,
    legal_log_probs: Array,
    actions: Array,
    log_probs: Array,
    values: Array,
) -> None:
    for row in range(len(masks)):
        left = draws[row]
        for index in range(_policy(hidden, row, weight, bias, masks[row], legal, legal_log_probs)):
            actions[row] = legal[index]
            log_probs[row] = legal_log_probs[index]
            left -= math.exp(legal_log_probs[index])
            if left < 0:
                break
        values[row] = _output(hidden, row, weight, bias, len(bias) - 1)


@kernel_for("PPO's policy")
def _forward(
    hidden: Array,
    weight: Array,
    bias: Array,
    masks: Array,
    actions: Array,
    starts: Array,
    legal: Array,
    log_probs: Array,
    outputs: Array,
) -> None:
    """Row r's legal actions are left in `legal[starts[r] : starts[r + 1]]`."""
    for row in range(len(masks)):
        start = starts[row]
        chosen = -np.inf
        entropy = 0.0
        starts[row + 1] = start + _policy(hidden, row, weight, bias, masks[row], legal[start:], log_probs[start:])
        for index in range(start, starts[row + 1]):
            entropy -= math.exp(log_probs[index]) * log_probs[index]
            if legal[index] == actions[row]:
                chosen = log_probs[index]
        outputs[0, row] = chosen
        outputs[1, row] = entropy
        outputs[2, row] = _output(hidden, row, weight, bias, len(bias) - 1)


@kernel_for("PPO's policy")
def _backward(
    hidden: Array,
    weight: Array,
    actions: Array,
    starts: Array,
    legal: Array,
    log_probs: Array,
    entropies: Array,
    output_gradients: Array,
    hidden_gradient: Array,
    weight_gradient: Array,
    bias_gradient: Array,
) -> None:
    for row in range(len(actions)):
        by_log_prob, by_entropy, by_value = output_gradients[:, row]
        hidden_gradient[row] = 0
        for index in range(starts[row], starts[row + 1] + 1):  # one more, for the value
            column = len(weight) - 1
            gradient = by_value
            if index < starts[row + 1]:
                column = legal[index]
                probability = math.exp(log_probs[index])
                gradient = by_log_prob * (np.float32(column == actions[row]) - probability)
                gradient -= by_entropy * probability * (log_probs[index] + entropies[row])
            if abs(gradient) < 1e-20:  # a product with it could be subnormal, which is very slow
                continue
            bias_gradient[column] += gradient
            for unit in range(hidden.shape[1]):
                hidden_gradient[row, unit] += gradient * weight[column, unit]
            for unit in range(hidden.shape[1]):
                weight_gradient[column, unit] += gradient * hidden[row, unit]
