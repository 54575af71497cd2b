"""A SIMD vector type for Numba: one row of a panel, held in registers.

Numba does not vectorise a short loop over a panel's columns inside a sparse row. With this
type a row is one value, and LLVM maps it to the widest instructions that the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 8
"""Columns in a panel: a cache line of doubles for each gene."""

# An intrinsic is called without its first argument, which type checkers cannot know.
_intrinsic: Callable[[Any], Any] = intrinsic
_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name=f"Lanes{WIDTH}")


_LANES = _Lanes()
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _row_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    start = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    row = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.gep(builder.bitcast(start, _VECTOR.as_pointer()), [row])


@_intrinsic
def load(typing: Any, panel: Any, row: Any) -> Any:
    """Read a row of a C-contiguous float64 array with `WIDTH` columns."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_row_address(context, builder, signature, arguments), align=8)

    return _LANES(panel, row), generate


@_intrinsic
def store(typing: Any, panel: Any, row: Any, lanes: Any) -> Any:
    """Write a row of a C-contiguous float64 array with `WIDTH` columns."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _row_address(context, builder, signature, arguments), align=8)
        return context.get_dummy_value()

    return types.none(panel, row, _LANES), generate


@_intrinsic
def splat(typing: Any, value: Any) -> Any:
    """Put one number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        empty = ir.Constant(_VECTOR, None)
        first = builder.insert_element(empty, arguments[0], ir.IntType(32)(0))
        everywhere = ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), None)
        return builder.shuffle_vector(first, empty, everywhere)

    return _LANES(types.float64), generate


def _define(operation: Callable[..., Any], instruction: str) -> None:
    @type_callable(operation)
    def _type(context: Any) -> Any:
        return lambda left, right: _LANES if left == right == _LANES else None

    @lower_builtin(operation, _Lanes, _Lanes)
    def _lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments, flags=["contract"])


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
