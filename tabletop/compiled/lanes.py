"""A run of 32 floats, held in vector registers while a loop adds to it. LLVM would keep such a sum in memory.

Products are rounded before they are added, so every processor gives the same bits. So do the plain functions, which
serve with the compiler off.
"""

import functools
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types

from tabletop.compiled.jit import rule
from tabletop.compiled.machine import count_bits, data_of, intrinsic

LANES = 32
Lanes = Any
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_OPTIONS: Any = {"_nrt": False}


def load(numbers: np.ndarray, first: int) -> Lanes:
    """The float32s from item `first` on."""
    return numbers[first : first + LANES].copy()


def store(lanes: Lanes, numbers: np.ndarray, first: int) -> None:
    numbers[first : first + LANES] = lanes


def add_scaled(lanes: Lanes, factor: float, other: Lanes) -> Lanes:
    return lanes + np.float32(factor) * other


def positive(lanes: Lanes) -> np.uint64:
    """A bit for each lane that is above zero."""
    return np.uint64(np.packbits(lanes > 0, bitorder="little").view(np.uint32)[0])


@rule
def lowest_bit(bits: np.uint64) -> int:
    return count_bits(~bits & (bits - np.uint64(1)))


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@extending.register_model(_LanesType)
class _LanesModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_LANES = _LanesType()


def _address(context: Any, builder: Any, kind: Any, numbers: Any, first: Any) -> Any:
    item = builder.gep(data_of(context, builder, kind, numbers), [first])
    return builder.bitcast(item, _VECTOR.as_pointer())


@intrinsic
def _load(_: Any, numbers: Any, first: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, numbers, *arguments), align=4)

    return _LANES(numbers, types.int64), build


@intrinsic
def _store(_: Any, lanes: Any, numbers: Any, first: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[0], _address(context, builder, numbers, *arguments[1:]), align=4)

    return types.void(_LANES, numbers, types.int64), build


@intrinsic
def _add_scaled(_: Any, lanes: Any, factor: Any, other: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), arguments[1], ir.IntType(32)(0))
        factors = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))
        return builder.fadd(arguments[0], builder.fmul(factors, arguments[2]))

    return _LANES(_LANES, types.float32, _LANES), build


@intrinsic
def _positive(_: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags = builder.fcmp_ordered(">", arguments[0], _VECTOR(None))
        return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), ir.IntType(64))

    return types.uint64(_LANES), build


# Inlined by numba, since a call would pass the lanes through memory.
_compiled = functools.partial(extending.overload, strict=False, inline="always", jit_options=_OPTIONS)
_compiled(load)(lambda numbers, first: lambda numbers, first: _load(numbers, first))
_compiled(store)(lambda lanes, numbers, first: lambda lanes, numbers, first: _store(lanes, numbers, first))
_compiled(add_scaled)(lambda lanes, factor, other: lambda lanes, factor, other: _add_scaled(lanes, factor, other))
_compiled(positive)(lambda lanes: lambda lanes: _positive(lanes))
