"""Shape arithmetic: running ops on small integer tensors that are only partly known.

tf2onnx keeps sizes in f32, so casts and moves of f32 are followed too. Float arithmetic is not.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.ir import SSAValue
from xdsl.utils.exceptions import VerifyException

from ascend_dialect.dtypes import BOOL, F32, I32, I64
from ascend_dialect.errors import AscendError
from ascend_dialect.ir.constants import MAX_INLINE_ELEMENTS
from ascend_dialect.ir.dims import Dim, Sym, is_simple, is_symbol
from ascend_dialect.ir.tensors import Array, Tensor
from ascend_dialect.ops.base import AscendOp
from ascend_dialect.ops.structure import ConstOp
from ascend_dialect.ops.traits import ConvertsDType, Elementwise, MovesData, has
from ascend_dialect.reference.execute import run_op

_EXACT_IN_F32 = 2**24


def _is_small(tensor: Tensor) -> bool:
    shape = tensor.static_shape
    return shape is not None and math.prod(shape) <= MAX_INLINE_ELEMENTS


def may_have_elements(op: object, tensor: Tensor) -> bool:
    """Whether `op`'s result is of a kind whose elements are followed."""
    if tensor.dtype is F32:
        is_followed = isinstance(op, AscendOp) and (has(op, MovesData) or has(op, ConvertsDType))
    else:
        is_followed = tensor.dtype.kind in ("int", "bool")
    if not is_followed or tensor.layout.is_blocked:
        return False
    return 0 in (tensor.shape or ()) or _is_small(tensor)


def _with_whole_numbers(value: SSAValue, tensor: Tensor) -> Tensor:
    """An f32 constant with those of its elements that an integer can stand for."""
    if tensor.dtype is not F32 or not isinstance(value.owner, ConstOp):
        return tensor
    numbers = value.owner.inline_values() or ()
    whole = (x.is_integer() and (x != 0 or not np.signbit(x)) for x in numbers)
    elements = tuple(int(x) if is_whole else None for x, is_whole in zip(numbers, whole))
    return tensor._replace(elements=elements or None)


def _array(tensor: Tensor, dtype: Any) -> Array:
    shape = tensor.static_shape
    assert shape is not None
    if tensor.elements is None:
        return np.full(shape, None, object)
    return np.array(tensor.elements, dtype).reshape(shape)


def _evaluate(op: AscendOp, inputs: Sequence[Tensor], result: Tensor) -> Any:
    has_floats = any(x.dtype.is_float for x in (*inputs, result))
    if not has_floats and all(tensor.ints is not None for tensor in inputs):
        return run_op(op, [_array(tensor, tensor.dtype.numpy) for tensor in inputs])[0]
    if has(op, MovesData):
        pairs = list(zip(inputs, op.roles))
        if any(x.ints is None for x, role in pairs if not role.is_data):
            return None
        arrays = [_array(x, object if role.is_data else np.int64) for x, role in pairs]
        return op.compute(*op.in_place(arrays))
    dtypes = (I32, I64, F32 if has(op, ConvertsDType) else BOOL)
    if not has(op, Elementwise) or any(x.dtype not in dtypes for x in (*inputs, result)):
        return None
    apply = np.frompyfunc(lambda *xs: None if None in xs else op.compute_size(*xs), len(inputs), 1)
    return apply(*(_array(tensor, object) for tensor in inputs))


def _checked(element: Any, result: Tensor) -> Dim | None:
    """An element, unless it may have wrapped around or been rounded."""
    if result.dtype is F32 and element is not None:
        # One dimension is taken to be small enough. A product of them may well not be.
        if isinstance(element, Sym):
            return element if is_symbol(element) else None
        return element if isinstance(element, int) and abs(element) <= _EXACT_IN_F32 else None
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
    if not all(map(_is_small, inputs)):
        return None
    inputs = list(map(_with_whole_numbers, op.operands, inputs))
    try:
        array = _evaluate(op, inputs, result)
    except (AscendError, VerifyException, IndexError, ValueError):
        # The graph fails here when it runs, or else the op cannot compute on symbols.
        return None
    if array is None:
        return None
    elements = tuple(_checked(each, result) for each in np.asarray(array).reshape(-1).tolist())
    return elements if len(elements) == result.size else None
