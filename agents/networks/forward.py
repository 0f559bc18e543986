"""The built-in network's forward pass, compiled. Play, league opponents and search all use it.

It skips the inputs and the hidden units that are zero in a whole block of rows, and works out only the legal
actions' logits. A row's outputs do not depend on the other rows, to the last bit.
"""

from collections.abc import Sequence

import numpy as np
from numba.extending import register_jitable

from tabletop.compiled.jit import kernel_for, rule
from tabletop.compiled.lanes import lowest_bit
from tabletop.compiled.machine import WORD, aligned_bytes, pack_flags
from tabletop.compiled.products import COLUMNS, END, ROWS, multiply_block
from tabletop.errors import InputError

Array = np.ndarray
_BLOCKS = 8  # that go through a layer together


class Forward:
    """The `layers` are pairs of a weight, [outputs, inputs], and a bias."""

    def __init__(self, layers: Sequence[tuple[Array, Array]]) -> None:
        *hidden, (last_weight, last_bias) = layers
        self._sizes = np.array([weight.shape[1] for weight, _ in layers], np.int64)
        self._strips = _aligned(np.concatenate([np.zeros(0, np.float32), *(_strips(*layer) for layer in hidden)]))
        self._last_weight = _aligned(last_weight)
        self._last_bias = last_bias
        self._width = (
            _rounded_up(_rounded_up(max(self._sizes), COLUMNS), WORD) + 16
        )  # off a power of two, for the cache
        self._is_read = np.zeros((len(layers), self._width), np.uint8)
        for flags, (weight, _) in zip(self._is_read, layers, strict=True):
            flags[: weight.shape[1]] = weight.any(axis=0)

    def __call__(self, observations: Array, masks: Array, rows: Array) -> Array:
        """For each of these rows, a logit for each action, which is -inf for an illegal one, and then the value."""
        observations = np.ascontiguousarray(observations, np.float32)
        masks = np.ascontiguousarray(masks, np.int8)
        count = len(observations)
        if observations.shape != (count, self._sizes[0]) or masks.shape != (count, len(self._last_bias) - 1):
            raise InputError(
                f"this network cannot take observations of {observations.shape} and masks of {masks.shape}"
            )
        outputs = np.full((len(rows), len(self._last_bias)), -np.inf, np.float32)
        activations = np.empty((2, _BLOCKS, ROWS, self._width), np.float32)
        flags = np.zeros(max(self._width, masks.shape[1]) + WORD, np.uint8)
        used = np.empty((_BLOCKS, len(flags) + 1), np.int64)
        weights = (self._is_read, self._sizes, self._strips, self._last_weight, self._last_bias)
        _forward(observations, masks, rows, *weights, activations, flags, used, outputs)
        return outputs


def _strips(weight: Array, bias: Array) -> Array:
    """A layer as `multiply_block` reads it, one strip after another."""
    columns = np.zeros((_rounded_up(len(bias), COLUMNS), 1 + weight.shape[1]), np.float32)
    columns[: len(bias), 0] = bias
    columns[: len(bias), 1:] = weight
    return columns.reshape(-1, COLUMNS, columns.shape[1]).transpose(0, 2, 1).ravel()


def _rounded_up(number: int, step: int) -> int:
    return -(-number // step) * step


def _aligned(numbers: Array) -> Array:
    copy = aligned_bytes(numbers.nbytes).view(np.float32).reshape(numbers.shape)
    copy[:] = numbers
    return copy


@rule
def _list_flagged(flags: Array, size: int, listed: Array) -> int:
    """List the places of those of the first `size` flags that are set, and return how many there are."""
    count = 0
    for first in range(0, size, WORD):
        bits = pack_flags(flags, first)
        if size - first < WORD:
            bits &= (np.uint64(1) << np.uint64(size - first)) - np.uint64(1)
        while bits:
            listed[np.uint64(count)] = first + lowest_bit(bits)
            count += 1
            bits &= bits - np.uint64(1)
    return count


@register_jitable(fastmath={"reassoc", "contract"}, _nrt=False)  # so that the sum is taken several terms at a time
def _dot(weights: Array, inputs: Array) -> np.float32:
    total = np.float32(0)
    for unit in range(len(weights)):
        total += weights[unit] * inputs[unit]
    return total


@rule
def _list_used(block: Array, size: int, is_read: Array, flags: Array, used: Array) -> None:
    """List the inputs that are read, and are not zero in some row of a block."""
    for unit in range(size):
        is_set = np.uint8(0)
        for row in range(ROWS):
            is_set |= np.uint8(block[row, unit] != 0)
        flags[unit] = is_set & is_read[unit]
    used[_list_flagged(flags, size, used)] = END


@rule
def _hidden_layers(
    blocks: int, is_read: Array, sizes: Array, strips: Array, activations: Array, flags: Array, used: Array
) -> None:
    """Layer k reads `activations[k % 2]`, and writes the other. A strip stays in the cache while the blocks pass."""
    start = 0
    for layer in range(len(sizes) - 1):
        inputs = activations[layer % 2]
        outputs = activations[1 - layer % 2]
        for block in range(blocks):
            _list_used(inputs[block], sizes[layer], is_read[layer], flags, used[block])
        for first in range(0, sizes[layer + 1], COLUMNS):
            end = start + (1 + sizes[layer]) * COLUMNS
            for block in range(blocks):
                multiply_block(inputs[block], used[block], strips[start:end], outputs[block], first)
            start = end


@kernel_for("a network's forward pass")
def _forward(
    observations: Array,
    masks: Array,
    rows: Array,
    is_read: Array,
    sizes: Array,
    strips: Array,
    last_weight: Array,
    last_bias: Array,
    activations: Array,
    flags: Array,
    used: Array,
    outputs: Array,
) -> None:
    num_actions = masks.shape[1]
    for first in range(0, len(rows), ROWS * _BLOCKS):
        count = min(ROWS * _BLOCKS, len(rows) - first)
        blocks = (count + ROWS - 1) // ROWS
        for row in range(blocks * ROWS):
            seen = observations[rows[first + min(row, count - 1)]]  # a short block repeats its last row
            inputs = activations[0, row // ROWS, row % ROWS]
            for entry in range(len(seen)):
                inputs[entry] = seen[entry]
        _hidden_layers(blocks, is_read, sizes, strips, activations, flags, used)
        for row in range(count):
            hidden = activations[(len(sizes) - 1) % 2, row // ROWS, row % ROWS]
            mask = masks[rows[first + row]]
            out = outputs[first + row]
            for action in range(num_actions):
                flags[action] = mask[action]
            for action in used[0, : _list_flagged(flags, num_actions, used[0])]:
                out[action] = last_bias[action] + _dot(last_weight[action], hidden)
            out[num_actions] = last_bias[num_actions] + _dot(last_weight[num_actions], hidden)
