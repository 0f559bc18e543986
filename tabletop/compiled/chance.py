"""Random numbers from a stream that lives inside a record: SplitMix64 (Steele, Lea and Flood, 2014)."""

from typing import Any

import numpy as np

from tabletop.compiled.jit import rule

STREAM = np.dtype((np.record, [("counter", np.uint64)]), align=True)
Stream = Any

_STRIDE = np.uint64(0x9E3779B97F4A7C15)
_FIRST = np.uint64(0xBF58476D1CE4E5B9)
_SECOND = np.uint64(0x94D049BB133111EB)


@rule
def scramble(bits: np.uint64) -> np.uint64:
    # With the compiler off, `np.multiply` wraps round silently where `*` warns.
    bits = np.multiply(bits ^ (bits >> np.uint64(30)), _FIRST)
    bits = np.multiply(bits ^ (bits >> np.uint64(27)), _SECOND)
    return bits ^ (bits >> np.uint64(31))


@rule
def derive(seed: np.uint64, number: int) -> np.uint64:
    """The seed of the `number`-th child of `seed`. Neighbouring seeds have unrelated children."""
    return scramble(np.add(scramble(seed), np.multiply(np.uint64(number + 1), _STRIDE)))


@rule
def next_bits(stream: Stream) -> np.uint64:
    stream.counter = np.add(stream.counter, _STRIDE)
    return scramble(stream.counter)


@rule
def uniform(stream: Stream) -> float:
    """A random number strictly between 0 and 1, drawn from `state.stream`."""
    return (np.int64(next_bits(stream) >> np.uint64(12)) + 0.5) * 2.0**-52


@rule
def below(stream: Stream, limit: int) -> int:
    """A random whole number from 0 to `limit - 1`, drawn from `state.stream`."""
    return int(uniform(stream) * limit)
