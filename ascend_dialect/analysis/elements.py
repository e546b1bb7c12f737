"""Shape arithmetic: the kernels, run on small integer tensors that are only partly known."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ascend_dialect import ops
from ascend_dialect.dtypes import BOOL, I32, I64
from ascend_dialect.ir.constants import MAX_INLINE_ELEMENTS
from ascend_dialect.ir.dims import Dim, Sym, exact_quotient, is_simple, is_size
from ascend_dialect.ir.tensors import Array, Tensor
from ascend_dialect.reference.execute import ExecutionError, run_op
from ascend_dialect.reference.kernel import KERNELS

_MOVES = (
    ops.ViewOp,
    ops.IdentityOp,
    ops.Transposition,
    ops.ExpandOp,
    ops.ConcatDOp,
    ops.GatherV2Op,
    ops.StridedSliceV2Op,
)


def _equal(a: Dim, b: Dim) -> int | None:
    if a == b:
        return 1
    return 0 if is_size(a - b - 1) or is_size(b - a - 1) else None


def _divide(a: Dim, b: Dim) -> Dim | None:
    if isinstance(a, int) and isinstance(b, int) and a >= 0 and b > 0:
        return a // b
    return exact_quotient(a, b)


_ARITHMETIC: dict[type[ops.TypedOp], Callable[..., Dim | None]] = {
    ops.CastOp: lambda x: x,  # Between i32 and i64, which both hold any size.
    ops.AddOp: operator.add,
    ops.SubOp: operator.sub,
    ops.MulOp: operator.mul,
    ops.RealDivOp: _divide,
    ops.EqualOp: _equal,
    ops.SelectV2Op: lambda condition, a, b: a if condition else b,
}


def _array(tensor: Tensor, dtype: Any) -> Array:
    shape = tensor.static_shape
    assert shape is not None
    if tensor.elements is None:
        return np.full(shape, None, object)
    return np.array(tensor.elements, dtype).reshape(shape)


def _evaluate(op: ops.TypedOp, inputs: Sequence[Tensor], result: Tensor) -> Any:
    if all(tensor.ints is not None for tensor in inputs):
        return run_op(op, [_array(tensor, tensor.dtype.numpy) for tensor in inputs])[0]
    if isinstance(op, _MOVES):
        count = len(inputs) if isinstance(op, ops.ConcatDOp) else 1
        if any(tensor.ints is None for tensor in inputs[count:]):
            return None
        arrays = [_array(x, object if i < count else np.int64) for i, x in enumerate(inputs)]
        return KERNELS[type(op)](op, *arrays)
    formula = _ARITHMETIC.get(type(op))
    allowed = (I32, I64) if isinstance(op, ops.CastOp) else (I32, I64, BOOL)
    if formula is None or any(tensor.dtype not in allowed for tensor in (*inputs, result)):
        return None
    apply = np.frompyfunc(lambda *xs: None if None in xs else formula(*xs), len(inputs), 1)
    return apply(*(_array(tensor, object) for tensor in inputs))


def _checked(element: Any, result: Tensor) -> Dim | None:
    """An element, unless it may have wrapped around."""
    if isinstance(element, Sym):
        fits = all(abs(factor) < 2**31 for factor in element.terms.values())
        return element if fits and is_simple(element) else None
    if element is None or not result.dtype.min <= element <= result.dtype.max:
        return None
    return int(element)


def elements_of(
    op: ops.TypedOp, inputs: Sequence[Tensor], result: Tensor
) -> tuple[Dim | None, ...] | None:
    """The elements of `op`'s only result, as far as those of its inputs tell."""
    for tensor in inputs:
        size = tensor.size
        if tensor.static_shape is None or not isinstance(size, int) or size > MAX_INLINE_ELEMENTS:
            return None
    try:
        array = _evaluate(op, inputs, result)
    except (ExecutionError, IndexError, ValueError):  # The graph fails here when it runs.
        return None
    if array is None:
        return None
    elements = tuple(_checked(each, result) for each in np.asarray(array).reshape(-1).tolist())
    return elements if len(elements) == result.size else None
