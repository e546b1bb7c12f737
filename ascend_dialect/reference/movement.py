"""Kernels of the conversions, and of the ops that only move or make elements."""

import math

import numpy as np

from ascend_dialect import ops
from ascend_dialect.ir.dims import normal_axis
from ascend_dialect.ir.tensors import Array, layout_of
from ascend_dialect.ops.conversions import origin_permutation
from ascend_dialect.ops.movement import python_slice
from ascend_dialect.reference.kernel import cast, indices, kernel, wide


@kernel(ops.IdentityOp)
def _identity(op: ops.IdentityOp, x: Array) -> Array:
    return x


@kernel(ops.CastOp, ops.CastLikeOp)
def _cast(op: ops.TypedOp, x: Array, *target: Array) -> Array:
    return cast(x, op.requested.dtype)


@kernel(ops.TransDataOp)
def _trans_data(op: ops.TransDataOp, x: Array) -> Array:
    perm = origin_permutation(layout_of(op.x), op.requested.layout)
    return x if perm is None else x.transpose(perm)


@kernel(ops.PermuteOp)
def _permute(op: ops.PermuteOp, x: Array) -> Array:
    return x.transpose(op.permutation)


@kernel(ops.TransposeDOp)
def _transpose_d(op: ops.TransposeDOp, x: Array) -> Array:
    return x.transpose(op.perm)


@kernel(ops.TransposeOp)
def _transpose(op: ops.TransposeOp, x: Array, perm: Array) -> Array:
    return x.transpose(indices(perm))


@kernel(ops.ShapeOp)
def _shape(op: ops.ShapeOp, x: Array) -> Array:
    return np.array(x.shape[op.start : op.end], op.requested.dtype.numpy)


@kernel(ops.ReshapeOp)
def _reshape(op: ops.ReshapeOp, x: Array, shape: Array) -> Array:
    copies = not op.allowzero
    return x.reshape([x.shape[i] if n == 0 and copies else n for i, n in enumerate(indices(shape))])


@kernel(ops.SqueezeOp)
def _squeeze(op: ops.SqueezeOp, x: Array) -> Array:
    return x.squeeze(op.axis or None)


@kernel(ops.UnsqueezeOp)
def _unsqueeze(op: ops.UnsqueezeOp, x: Array) -> Array:
    return np.expand_dims(x, op.axes)


@kernel(ops.FlattenOp)
def _flatten(op: ops.FlattenOp, x: Array) -> Array:
    return x.reshape(math.prod(x.shape[: op.axis]), math.prod(x.shape[op.axis :]))


@kernel(ops.ExpandOp)
def _expand(op: ops.ExpandOp, x: Array, shape: Array) -> Array:
    return np.broadcast_to(x, np.broadcast_shapes(x.shape, tuple(indices(shape))))


@kernel(ops.FillOp)
def _fill(op: ops.FillOp, dims: Array, value: Array) -> Array:
    return np.broadcast_to(value.reshape(()), indices(dims))


@kernel(ops.RangeOp)
def _range(op: ops.RangeOp, *bounds: Array) -> Array:
    start, limit, delta = (wide(bound).item() for bound in bounds)
    if isinstance(start, int):
        return np.arange(len(range(start, limit, delta))) * delta + start
    return start + np.arange(max(math.ceil((limit - start) / delta), 0)) * delta


@kernel(ops.ConcatDOp)
def _concat(op: ops.ConcatDOp, *xs: Array) -> Array:
    return np.concatenate(xs, op.concat_dim)


@kernel(ops.SplitVDOp)
def _split(op: ops.SplitVDOp, x: Array) -> list[Array]:
    return np.split(x, np.cumsum(op.size_splits[:-1], dtype=np.int64), op.split_dim)


@kernel(ops.StridedSliceV2Op)
def _slice(op: ops.StridedSliceV2Op, x: Array, *lists: Array) -> Array:
    slices = [slice(None)] * x.ndim
    for begin, end, axis, stride in zip(*map(indices, lists)):
        slices[axis] = python_slice(x.shape[axis], begin, end, stride)
    return x[(*slices, ...)]


@kernel(ops.PadV3Op)
def _pad(op: ops.PadV3Op, x: Array, paddings: Array, value: Array | None = None) -> Array:
    pairs = op.pairs(indices(paddings))
    if not pairs:
        return x
    grow = [(max(before, 0), max(after, 0)) for before, after in pairs]

    def crop(y: Array) -> Array:
        return y[tuple(slice(max(-a, 0), n + min(b, 0)) for n, (a, b) in zip(y.shape, pairs))]

    if op.mode != "constant":
        return np.pad(crop(x), grow, "edge" if op.mode == "edge" else "reflect")
    padded = np.zeros([n + a + b for n, (a, b) in zip(x.shape, grow)], x.dtype)
    if value is not None:
        padded[...] = value.reshape(())
    padded[tuple(slice(a, a + n) for n, (a, _) in zip(x.shape, grow))] = x
    return crop(padded)


@kernel(ops.GatherV2Op)
def _gather(op: ops.GatherV2Op, x: Array, index: Array, axis: Array) -> Array:
    return np.take(x, index, normal_axis(axis.item(), x.ndim))


@kernel(ops.GatherElementsOp)
def _gather_elements(op: ops.GatherElementsOp, x: Array, index: Array) -> Array:
    places: list[Array] = list(np.indices(index.shape, sparse=True))
    places[op.dim] = index
    return x[tuple(places)]


@kernel(ops.GatherNdOp)
def _gather_nd(op: ops.GatherNdOp, x: Array, index: Array) -> Array:
    return x[tuple(np.moveaxis(index, -1, 0))]
