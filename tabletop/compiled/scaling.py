"""The pass that turns a rule's counts into an observation, and leaves zeros in their place."""

import itertools
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types

from tabletop.compiled.jit import rule
from tabletop.compiled.layout import Layout
from tabletop.compiled.machine import data_of, intrinsic

Scaler = Callable[[np.ndarray, np.ndarray], None]
_LANES = 8
_MOST_UNROLLED = 4096  # entries
_ALL_BUT_SIGN = 2**31 - 1


def scalers(layout: Layout, parts: int) -> list[Scaler]:
    """Functions that each do a part of the pass.

    Each takes `counts`, which is the layout's record seen as int32, and `out`, which is float32.
    """
    size = len(layout.names)
    runs = -(-size // _LANES)
    limits = [min(part * runs // parts * _LANES, size) for part in range(parts + 1)]
    return [_scaler(layout, start, stop) for start, stop in itertools.pairwise(limits)]


def _scaler(layout: Layout, start: int, stop: int) -> Scaler:
    slope = np.array(layout.slope, np.float32)
    offset = np.array(layout.offset, np.float32)
    is_whole = np.ones(1, layout.dtype).view(np.int32) == 1

    def scale_and_clear(counts: np.ndarray, out: np.ndarray) -> None:
        for entry in range(start, stop):
            count = np.float32(counts[entry])
            if not is_whole[entry]:
                count = np.int32(counts[entry]).view(np.float32)
            out[entry] = count / (slope[entry] * abs(count) + offset[entry])
            counts[entry] = 0

    if numba.config.DISABLE_JIT or len(slope) > _MOST_UNROLLED:  # type: ignore[attr-defined]
        return rule(scale_and_clear)

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        """The same, written out for each run of entries, so that flags skip the division, which is slow."""
        counts = data_of(context, builder, signature.args[0], arguments[0])
        out = data_of(context, builder, signature.args[1], arguments[1])
        for first in range(start, stop, _LANES):
            run = slice(first, first + _LANES)
            source = builder.gep(counts, [ir.IntType(32)(first)])
            target = builder.gep(out, [ir.IntType(32)(first)])
            _scale_run(builder, source, target, is_whole[run], slope[run], offset[run])

    return intrinsic(lambda _, counts, out: (types.void(counts, out), build))


def _scale_run(
    builder: Any, counts: Any, out: Any, is_whole: np.ndarray, slope: np.ndarray, offset: np.ndarray
) -> None:
    flags = ir.VectorType(ir.IntType(1), len(slope))
    wholes = ir.VectorType(ir.IntType(32), len(slope))
    floats = ir.VectorType(ir.FloatType(), len(slope))
    counts = builder.bitcast(counts, wholes.as_pointer())
    bits = builder.load(counts, align=4)
    values = builder.select(flags(is_whole.tolist()), builder.sitofp(bits, floats), builder.bitcast(bits, floats))
    divisors = floats(offset.tolist())
    if slope.any():  # a slope is 0 or 1, so one mask both drops the sign and multiplies by the slope
        mask = wholes([_ALL_BUT_SIGN * int(one) for one in slope])
        sizes = builder.and_(builder.bitcast(values, wholes), mask)
        divisors = builder.fadd(builder.bitcast(sizes, floats), divisors)
    builder.store(builder.fdiv(values, divisors), builder.bitcast(out, floats.as_pointer()), align=4)
    builder.store(wholes(None), counts, align=4)
