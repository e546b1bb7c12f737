"""A model of a device, whose kernels cannot tell padding from data.

The reference executor drops the padding, so it could never show a leak. Here a blocked value keeps
it: it is an array with its origin's axes, each grown to whole tiles.
"""

import numpy as np

from ascend_dialect import ops
from ascend_dialect.ir.graph import main_function
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.reference.execute import body_of, run_op


class DirtyPadding(Exception):
    """A cube op would sum over padding that is not zero."""


def grown_shape(value):
    _, shape, layout, _ = tensor_of(value)
    tiles = [1] * len(shape)
    if layout.format == "NC1HWC0":
        tiles[layout.origin.index("C")] = layout.c0
    elif layout.format == "FRACTAL_NZ":
        tiles[-2:] = 16, layout.c0
    return tuple(-(-size // tile) * tile for size, tile in zip(shape, tiles))


def resized(array, shape):
    """Cut, or filled with zeros."""
    result = np.zeros(shape, array.dtype)
    common = tuple(map(slice, map(min, shape, array.shape)))
    result[common] = array[common]
    return result


def _assert_zeros_beyond(array, value, axis):
    """A cube op sums over this axis, padding and all."""
    shape = tensor_of(value).shape
    beyond = [slice(size) for size in shape]
    beyond[axis] = slice(shape[axis], None)
    if array[tuple(beyond)].any():
        raise DirtyPadding(value.type)


def _run(op, arrays):
    y = op.results[0]
    if isinstance(op, ops.DependOp):
        return arrays[0]
    if isinstance(op, ops.ConvolutionOp):
        _assert_zeros_beyond(arrays[0], op.x, tensor_of(op.x).layout.axes(4).index("C"))
    if isinstance(op, ops.ConstOp | ops.TransDataOp | ops.ConvolutionOp):
        exact = [resized(array, tensor_of(x).shape) for array, x in zip(arrays, op.operands)]
        return resized(run_op(op, exact)[0], grown_shape(y))
    if isinstance(op, ops.ProductOp):
        _assert_zeros_beyond(arrays[0], op.x1, -2 if op.transposed[0] else -1)
        _assert_zeros_beyond(arrays[1], op.x2, -1 if op.transposed[1] else -2)
        side = max(max(array.shape[-2:]) for array in arrays) + 16
        square = [resized(x, (*x.shape[:-2], *[side] * min(x.ndim, 2))) for x in arrays]
        return resized(op.compute(*op.in_place(square)), grown_shape(y))
    if isinstance(op, ops.BNInferOp):
        channels = arrays[0].shape[tensor_of(op.x).layout.axes(4).index("C")]
        arrays = [arrays[0], *(resized(vector, (channels,)) for vector in arrays[1:])]
    result = np.asarray(op.compute(*op.in_place(arrays)))
    assert result.shape == grown_shape(y), f"the storage of {op.name} has the wrong shape"
    return result


def run_on_storage(module, inputs):
    func = main_function(module)
    body, returned = body_of(func)
    values = {x: resized(array, grown_shape(x)) for x, array in zip(func.args, inputs)}
    for op in body:
        with np.errstate(all="ignore"):
            result = _run(op, [values[x] for x in op.operands])
            values[op.results[0]] = result.astype(tensor_of(op.results[0]).dtype.numpy)
    return [resized(values[y], tensor_of(y).shape) for y in returned]
