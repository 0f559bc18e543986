"""Instructions that numba has no word for. The plain functions serve with the compiler off."""

import functools
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types

from tabletop.compiled.jit import rule

WORD = 64  # bits
intrinsic: Any = extending.intrinsic  # its own types count the typing context as an argument
_OPTIONS: Any = {"_nrt": False}


def count_bits(word: np.uint64) -> int:
    return int(word).bit_count()


def pack_flags(flags: np.ndarray, first: int) -> np.uint64:
    """A bit for each of 64 adjacent bytes, from item `first` on, that is not zero."""
    return np.packbits(flags[first:].view(np.uint8)[:WORD] != 0, bitorder="little").view(np.uint64)[0]


def count_below(numbers: np.ndarray, limit: int) -> int:
    """How many in a record's array of `INT` are below a limit, by one comparison of them all."""
    return int((numbers < limit).sum())


def prefetch(rows: np.ndarray, row: int, offset: int) -> None:
    """Have the processor fetch a byte of a row that will soon be needed. Past the end of the array, it does nothing."""


@rule
def nth_bit(word: np.uint64, skipped: int) -> int:
    """The place of the set bit that has `skipped` others below it, found by halving, with no branch."""
    place = 0
    for halving in range(1, 7):
        width = WORD >> halving
        below = count_bits(word & ((np.uint64(1) << np.uint64(place + width)) - np.uint64(1)))
        place += width * (below <= skipped)
    return place


def _load(builder: Any, address: Any, vector: ir.VectorType) -> Any:
    return builder.load(builder.bitcast(address, vector.as_pointer()), align=1)


@intrinsic
def _count_bits(_: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@intrinsic
def _pack_flags(_: Any, flags: Any, first: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), WORD)
        start = builder.gep(context.make_array(flags)(context, builder, arguments[0]).data, [arguments[1]])
        loaded = _load(builder, start, vector)
        return builder.bitcast(builder.icmp_unsigned("!=", loaded, ir.Constant(vector, None)), ir.IntType(WORD))

    return types.uint64(flags, types.int64), build


@intrinsic
def _count_below(_: Any, numbers: Any, limit: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(32), numbers.nitems)
        loaded = _load(builder, context.make_array(numbers)(context, builder, arguments[0]).data, vector)
        first = builder.insert_element(vector(None), arguments[1], vector.element(0))
        is_below = builder.icmp_signed("<", loaded, builder.shuffle_vector(first, first, vector(None)))
        return builder.zext(builder.ctpop(builder.bitcast(is_below, ir.IntType(vector.count))), ir.IntType(WORD))

    return types.int64(numbers, types.int32), build


@intrinsic
def _prefetch(_: Any, rows: Any, offset: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.gep(context.make_array(rows)(context, builder, arguments[0]).data, [arguments[1]])
        whole = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, whole, whole, whole])
        to_read, to_keep, as_data = whole(0), whole(3), whole(1)
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind),
            [address, to_read, to_keep, as_data],
        )

    return types.void(rows, types.int64), build


_compiled = functools.partial(extending.overload, strict=False, jit_options=_OPTIONS)
_compiled(prefetch)(lambda rows, row, offset: lambda rows, row, offset: _prefetch(rows, row * rows.shape[1] + offset))
_compiled(count_below)(lambda numbers, limit: lambda numbers, limit: _count_below(numbers, limit))
_compiled(count_bits)(lambda word: lambda word: _count_bits(word))
_compiled(pack_flags)(lambda flags, first: lambda flags, first: _pack_flags(flags, first))
