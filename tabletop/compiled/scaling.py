"""The pass that turns a rule's counts into an observation, and leaves zeros in their place."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types

from tabletop.compiled.jit import rule
from tabletop.compiled.layout import Layout
from tabletop.compiled.machine import data_of, intrinsic

_LANES = 8
_MOST_UNROLLED = 4096  # entries


def scaler(layout: Layout) -> Callable[[np.ndarray, np.ndarray], None]:
    """A function of `counts`, which is the layout's record seen as int32, and of `out`, which is float32."""
    slope, offset = np.array(layout.slope, np.float32), np.array(layout.offset, np.float32)
    is_whole = np.ones(1, layout.dtype).view(np.int32) == 1

    def scale_and_clear(counts: np.ndarray, out: np.ndarray) -> None:
        for entry in range(len(slope)):
            count = np.float32(counts[entry]) if is_whole[entry] else np.int32(counts[entry]).view(np.float32)
            out[entry], counts[entry] = count / (slope[entry] * abs(count) + offset[entry]), 0

    if numba.config.DISABLE_JIT or len(slope) > _MOST_UNROLLED:  # type: ignore[attr-defined]
        return rule(scale_and_clear)

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        """The same, written out for each run of entries, so that flags skip the division, which is slow."""
        counts, out = (data_of(context, builder, *pair) for pair in zip(signature.args, arguments, strict=True))
        for first in range(0, len(slope), _LANES):
            run = slice(first, first + _LANES)
            source, target = (builder.gep(array, [ir.IntType(32)(first)]) for array in (counts, out))
            _scale_run(builder, source, target, is_whole[run], slope[run], offset[run])

    return intrinsic(lambda _, counts, out: (types.void(counts, out), build))


def _scale_run(
    builder: Any, counts: Any, out: Any, is_whole: np.ndarray, slope: np.ndarray, offset: np.ndarray
) -> None:
    flags, wholes, floats = (
        ir.VectorType(kind, len(slope)) for kind in (ir.IntType(1), ir.IntType(32), ir.FloatType())
    )
    counts = builder.bitcast(counts, wholes.as_pointer())
    bits = builder.load(counts, align=4)
    values = builder.select(flags(is_whole.tolist()), builder.sitofp(bits, floats), builder.bitcast(bits, floats))
    divisors = floats(offset.tolist())
    if slope.any():
        sizes = builder.bitcast(builder.and_(builder.bitcast(values, wholes), wholes([2**31 - 1] * len(slope))), floats)
        divisors = builder.fadd(builder.fmul(floats(slope.tolist()), sizes), divisors)
    builder.store(builder.fdiv(values, divisors), builder.bitcast(out, floats.as_pointer()), align=4)
    builder.store(wholes(None), counts, align=4)
