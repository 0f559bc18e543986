"""A block of rows times a strip of a matrix, with every sum held in vector registers."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from tabletop.compiled.cache import processor
from tabletop.compiled.machine import compiled_as, intrinsic

# Half of the vector registers hold sums. Fewer leave the multipliers idle, and with more, LLVM spills them to memory.
_WIDTH, _REGISTERS = (16, 32) if "+avx512f" in processor() else (8, 16)
ROWS = 4
COLUMNS = _REGISTERS // 2 // ROWS * _WIDTH
END = -1  # of a list. LLVM cannot count its items beforehand, and so does not unroll the loop, which would be slower
_VECTOR = ir.VectorType(ir.FloatType(), _WIDTH)


def multiply_block(inputs: np.ndarray, used: np.ndarray, strip: np.ndarray, out: np.ndarray, first: int) -> None:
    """Write `COLUMNS` outputs of a dense layer with ReLU, for each of `ROWS` rows. All arrays are contiguous.

    Each sum takes its terms in the order of `used`. A zero adds nothing, so a row's outputs are the same to the
    last bit whichever inputs the other rows bring into that list.

    Args:
        inputs: Float32, [ROWS, any].
        used: The inputs to read, up to `END`.
        strip: Float32, in lines of `COLUMNS`: the bias, and then the weights of each input.
        out: Like `inputs`.
        first: The first column of `out` to write.
    """
    lines = strip.reshape(-1, COLUMNS)
    listed = used[: np.argmax(used == END)]
    sums = np.add.reduce(inputs[:, listed, None] * lines[1 + listed], axis=1) + lines[0]
    out[:, first : first + COLUMNS] = np.maximum(sums, 0)


@intrinsic
def _multiply_block(_: Any, inputs: Any, used: Any, strip: Any, out: Any, first: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def array(place: int) -> Any:
            return context.make_array(signature.args[place])(context, builder, arguments[place])

        def row_starts(rows: Any) -> list[Any]:
            width = builder.extract_value(rows.shape, 1)
            return [builder.gep(rows.data, [builder.mul(width, width.type(row))]) for row in range(ROWS)]

        def vector_at(start: Any, offset: Any) -> Any:
            return builder.bitcast(builder.gep(start, [offset]), _VECTOR.as_pointer())

        number = ir.IntType(64)
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        multiply_add = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{_WIDTH}f32")
        weights = array(2).data
        sources = row_starts(array(0))
        parts = [number(first) for first in range(0, COLUMNS, _WIDTH)]
        biases = [builder.load(vector_at(weights, part), align=4) for part in parts]
        sums = [[cgutils.alloca_once_value(builder, bias) for bias in biases] for _ in range(ROWS)]
        cursor = cgutils.alloca_once_value(builder, array(1).data)
        test = builder.append_basic_block()
        body = builder.append_basic_block()
        done = builder.append_basic_block()

        builder.branch(test)
        builder.position_at_end(test)
        index = builder.load(builder.load(cursor))
        builder.cbranch(builder.icmp_signed("==", index, number(END)), done, body)

        builder.position_at_end(body)
        start = builder.gep(weights, [builder.mul(builder.add(index, number(1)), number(COLUMNS))])
        line = [builder.load(vector_at(start, part), align=4) for part in parts]
        for source, totals in zip(sources, sums, strict=True):
            factor = builder.insert_element(_VECTOR(None), builder.load(builder.gep(source, [index])), number(0))
            factors = builder.shuffle_vector(factor, factor, ir.VectorType(ir.IntType(32), _WIDTH)(None))
            for weight, total in zip(line, totals, strict=True):
                builder.store(builder.call(multiply_add, [factors, weight, builder.load(total)]), total)
        builder.store(builder.gep(builder.load(cursor), [number(1)]), cursor)
        builder.branch(test)

        builder.position_at_end(done)
        for target, totals in zip(row_starts(array(3)), sums, strict=True):
            for part, total in zip(parts, totals, strict=True):
                value = builder.load(total)
                rectified = builder.select(builder.fcmp_ordered("<", value, _VECTOR(None)), _VECTOR(None), value)
                builder.store(rectified, vector_at(target, builder.add(arguments[4], part)), align=4)

    return types.void(inputs, used, strip, out, types.int64), build


@compiled_as(multiply_block)
def _compiled(inputs: Any, used: Any, strip: Any, out: Any, first: Any) -> Any:
    return lambda inputs, used, strip, out, first: _multiply_block(inputs, used, strip, out, first)
