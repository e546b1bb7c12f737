"""Shape arithmetic: running ops on small integer tensors that are only partly known."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ascend_dialect.dtypes import BOOL, I32, I64
from ascend_dialect.ir.constants import MAX_INLINE_ELEMENTS
from ascend_dialect.ir.dims import Dim, Sym, is_simple
from ascend_dialect.ir.tensors import Array, Tensor
from ascend_dialect.ops.base import AscendOp
from ascend_dialect.ops.traits import Elementwise, MovesData, has
from ascend_dialect.reference.execute import ExecutionError, run_op


def _array(tensor: Tensor, dtype: Any) -> Array:
    shape = tensor.static_shape
    assert shape is not None
    if tensor.elements is None:
        return np.full(shape, None, object)
    return np.array(tensor.elements, dtype).reshape(shape)


def _evaluate(op: AscendOp, inputs: Sequence[Tensor], result: Tensor) -> Any:
    if all(tensor.ints is not None for tensor in inputs):
        return run_op(op, [_array(tensor, tensor.dtype.numpy) for tensor in inputs])[0]
    if has(op, MovesData):
        pairs = list(zip(inputs, op.roles))
        if any(x.ints is None for x, role in pairs if not role.is_data):
            return None
        arrays = [_array(x, object if role.is_data else np.int64) for x, role in pairs]
        return op.compute(*op.in_place(arrays))
    if not has(op, Elementwise) or any(x.dtype not in (I32, I64, BOOL) for x in (*inputs, result)):
        return None
    apply = np.frompyfunc(lambda *xs: None if None in xs else op.compute_size(*xs), len(inputs), 1)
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
    op: AscendOp, inputs: Sequence[Tensor], result: Tensor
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
