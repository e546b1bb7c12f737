"""`--input-value`: from what the user typed to an array of the input's type."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import ml_dtypes
import numpy as np

from ascend_dialect.errors import AscendError, no_such_input, punctuation_hint
from ascend_dialect.ir.input_shapes import resized_inputs
from ascend_dialect.ir.names import Port
from ascend_dialect.ir.tensors import Array, Tensor, pattern_of
from ascend_tools.surgery.edits import Edits

MAX_VALUE_BYTES = 1 << 30


def _number(given: object) -> Any:
    if not isinstance(given, str):
        return given
    if given.lower() in ("true", "false"):
        return given.lower() == "true"
    try:
        return int(given)
    except ValueError:
        return float(given)


def _element(given: object, dtype: np.dtype[Any]) -> Any:
    """Raises ValueError unless the dtype holds the number. A float may be rounded."""
    if dtype.hasobject:
        return str(given)
    number = _number(given)
    if dtype.kind == "b":
        fits = number in (0, 1)
    elif "int" in dtype.name:
        limits = ml_dtypes.iinfo(dtype)
        fits, number = limits.min <= number <= limits.max and number == int(number), int(number)
    else:
        with np.errstate(over="ignore"):
            rounded = np.array(number, np.float64).astype(dtype)
        fits = np.isfinite(rounded) if math.isfinite(number) else str(rounded) == str(number)
    if not fits:
        raise ValueError(given)
    return number


def _typed(name: str, given: Any, dtype: np.dtype[Any]) -> Array:
    if isinstance(given, np.ndarray) and given.dtype == dtype:
        return given
    items, elements = np.array(given, object), []
    for item in items.flat:
        try:
            elements.append(_element(item, dtype))
        except (ValueError, TypeError, OverflowError):
            message = f"the input '{name}' is {dtype}, and cannot be {item!r:.200}"
            raise AscendError(message + punctuation_hint(str(item))) from None
    return np.array(elements, dtype).reshape(items.shape)


def _filled(name: str, array: Array, tensor: Tensor) -> Array:
    if (shape := tensor.static_shape) is None:
        raise AscendError(f"the input '{name}' has a dynamic shape; fix it with --input-shape")
    size = math.prod(shape)
    if size * array.itemsize > MAX_VALUE_BYTES:
        raise AscendError(f"the input '{name}' is above the limit of {MAX_VALUE_BYTES >> 30} GiB")
    if array.size == size and (array.ndim <= 1 or array.shape == shape):
        return array.reshape(shape)
    if array.size != 1:
        given = f"{array.size} values" if array.ndim == 1 else f"the shape {list(array.shape)}"
        raise AscendError(f"the input '{name}' has the shape {list(shape)}, but is given {given}")
    return np.broadcast_to(array.reshape(()), shape).copy()


def constant_inputs(
    ports: Sequence[Port],
    tensors: Sequence[Tensor],
    dtypes: Sequence[np.dtype[Any] | None],
    edits: Edits,
) -> tuple[dict[str, Array], Mapping[str, Sequence[int | None]]]:
    """The values of the inputs that become constants, and the shapes that all inputs then have.

    A dtype is None for an input that can have no value.
    """
    index = {port.name: i for i, port in enumerate(ports)}
    tensors = resized_inputs(ports, tensors, edits.input_shapes)
    arrays: dict[str, Array] = {}
    for name, given in edits.input_values.items():
        if name not in index:
            raise no_such_input(name, index)
        if (dtype := dtypes[index[name]]) is None:
            raise AscendError(f"the input '{name}' is not a tensor of a type that has constants")
        arrays[name] = array = _typed(name, given, dtype)
        tensor = tensors[index[name]]
        # An array, or a list of several values, says its own shape. One value may fill any.
        is_shaped = array.size > 1 or isinstance(given, np.ndarray)
        if tensor.static_shape is None and is_shaped and tensor.rank in (None, array.ndim):
            tensors = resized_inputs(ports, tensors, {name: array.shape})
    shapes = {
        port.name: pattern_of(tensor.shape)
        for port, tensor in zip(ports, tensors)
        if tensor.shape is not None
    }
    return {name: _filled(name, x, tensors[index[name]]) for name, x in arrays.items()}, shapes
