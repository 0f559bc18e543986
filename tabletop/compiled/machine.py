"""Instructions that numba has no word for, by its public extension API. The plain twins serve with the compiler off."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from tabletop.compiled.jit import rule

WORD = 64  # bits
CACHE_LINE = 64  # bytes
intrinsic: Any = extending.intrinsic  # its own types count the typing context as an argument


def compiled_as(plain: Callable[..., Any]) -> Any:
    """Decorates the function that picks, from the types of the arguments, what compiled code does for `plain`."""
    options: Any = {"_nrt": False, "forceinline": True}
    return extending.overload(plain, strict=False, jit_options=options)


def aligned_bytes(count: int) -> np.ndarray:
    """Zeros that begin at a cache line, so that no vector in them straddles more lines than it must."""
    room = np.zeros(count + CACHE_LINE, np.uint8)
    return room[-room.ctypes.data % CACHE_LINE :][:count]


def count_bits(word: np.uint64) -> int:
    return int(word).bit_count()


def pack_flags(flags: np.ndarray, first: int) -> np.uint64:
    """A bit for each of 64 adjacent bytes, from item `first` on, that is not zero."""
    return np.packbits(flags[first:].view(np.uint8)[:WORD] != 0, bitorder="little").view(np.uint64)[0]


def copy_bytes(source: np.ndarray, target: np.ndarray, count: int) -> None:
    """Between arrays that do not overlap, which a loop would have to check."""
    target[:count] = source[:count]


def prefetch(rows: np.ndarray, row: int, offset: int) -> None:
    """Have the processor fetch a byte of a row that will soon be needed. Past the end of the array, it does nothing."""


def sort_by(items: np.ndarray, count: int, key: Callable[[Any, Any], int], argument: Any) -> None:
    """Sort the first items of an array in a record. Equal items keep their order.

    Args:
        items: Up to 64.
        count: How many of them to sort.
        key: A rule. `key(item, argument)` is a whole number within a million of 0, and the lowest comes first.
        argument: Anything that `key` needs.
    """
    items[:count] = items[sorted(range(count), key=lambda place: key(items[place], argument))]


@rule
def nth_bit(word: np.uint64, skipped: int) -> int:
    """The place of the set bit that has `skipped` others below it, found by halving, with no branch."""
    place = 0
    for halving in range(1, 7):
        width = WORD >> halving
        below = count_bits(word & ((np.uint64(1) << np.uint64(place + width)) - np.uint64(1)))
        place += width * (below <= skipped)
    return place


def data_of(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    return context.make_array(kind)(context, builder, array).data


def _load(builder: Any, address: Any, vector: ir.VectorType) -> Any:
    return builder.load(builder.bitcast(address, vector.as_pointer()), align=1)


@intrinsic
def _count_bits(_: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@intrinsic
def _pack_flags(_: Any, flags: Any, first: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), WORD)
        loaded = _load(builder, builder.gep(data_of(context, builder, flags, arguments[0]), [arguments[1]]), vector)
        return builder.bitcast(builder.icmp_unsigned("!=", loaded, ir.Constant(vector, None)), ir.IntType(WORD))

    return types.uint64(flags, types.int64), build


@intrinsic
def _count_below(_: Any, numbers: Any, size: Any, limit: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(32), size.literal_value)
        loaded = _load(builder, data_of(context, builder, numbers, arguments[0]), vector)
        first = builder.insert_element(vector(None), arguments[2], vector.element(0))
        is_below = builder.icmp_signed("<", loaded, builder.shuffle_vector(first, first, vector(None)))
        return builder.zext(builder.ctpop(builder.bitcast(is_below, ir.IntType(vector.count))), ir.IntType(WORD))

    return (types.int64(numbers, size, types.int32), build) if isinstance(size, types.IntegerLiteral) else None


@intrinsic
def _copy_bytes(_: Any, source: Any, target: Any, count: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = data_of(context, builder, source, arguments[0])
        end = data_of(context, builder, target, arguments[1])
        cgutils.raw_memcpy(builder, end, start, arguments[2], 1)

    return types.void(source, target, types.int64), build


@intrinsic
def _prefetch(_: Any, rows: Any, offset: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.gep(data_of(context, builder, rows, arguments[0]), [arguments[1]])
        whole = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, whole, whole, whole])
        to_read = whole(0)
        to_keep = whole(3)
        as_data = whole(1)
        instruction = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(instruction, [address, to_read, to_keep, as_data])

    return types.void(rows, types.int64), build


def scratch(dtype: Any, length: int) -> Callable[[], np.ndarray]:
    """A function that gives compiled code an array of zeros, on the stack. It lasts until the caller returns."""
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return lambda: np.zeros(length, dtype)
    kind = types.Array(numba.from_dtype(np.dtype(dtype)), 1, "C")
    itemsize = np.dtype(dtype).itemsize

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        room = cgutils.alloca_once(builder, ir.IntType(8), size=itemsize * length)
        room.align = CACHE_LINE
        cgutils.memset(builder, room, cgutils.intp_t(itemsize * length), 0)
        array = context.make_array(kind)(context, builder)
        shape = [cgutils.intp_t(length)]
        strides = [cgutils.intp_t(itemsize)]
        data = builder.bitcast(room, array.data.type)
        context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=itemsize, meminfo=None)
        return array._getvalue()  # noqa: SLF001 (as numba's guide to extending it does)

    return intrinsic(lambda _: (kind(), build))


@compiled_as(sort_by)
def _sort_by(items: Any, count: Any, key: Any, argument: Any) -> Any:
    """Each item goes behind those with lower keys, which one vector comparison counts, so no branch is mispredicted."""
    size = items.nitems
    room_for_keys = scratch(np.int32, size)
    room_for_items = scratch(items.dtype.dtype, size)

    def sort(items: Any, count: Any, key: Any, argument: Any) -> None:
        keys = room_for_keys()
        unsorted = room_for_items()
        for place in range(size):
            unsorted[place] = items[place]
            keys[place] = key(items[place], argument) * size + place if place < count else 2**31 - 1
        for place in range(count):
            items[np.uint64(_count_below(keys, size, keys[place]))] = unsorted[place]

    return sort


compiled_as(prefetch)(lambda rows, row, offset: lambda rows, row, offset: _prefetch(rows, row * rows.shape[1] + offset))
compiled_as(copy_bytes)(lambda source, target, count: lambda source, target, count: _copy_bytes(source, target, count))
compiled_as(count_bits)(lambda word: lambda word: _count_bits(word))
compiled_as(pack_flags)(lambda flags, first: lambda flags, first: _pack_flags(flags, first))
