"""Kernels of the reductions and normalisations. Their sums are taken in 64 bits."""

import math
from collections.abc import Iterable

import numpy as np

from ascend_dialect import ops
from ascend_dialect.ir.constants import dtype_of_array
from ascend_dialect.ir.tensors import Array, layout_of, tensor_of
from ascend_dialect.ops.reductions import spatial_axes
from ascend_dialect.reference.kernel import cast, indices, kernel, truncating_divide, wide


def _widest(x: Array) -> Array:
    return x.astype({"i": np.int64, "u": np.uint64}.get(x.dtype.kind, np.float64))


def _mean(x: Array, axes: Iterable[int], keep_dims: bool = True) -> Array:
    axes = tuple(axes)
    if not axes:
        return x
    total = _widest(x).sum(axes, keepdims=keep_dims)
    count = np.array(math.prod(x.shape[axis] for axis in axes), total.dtype)
    return total / count if total.dtype.kind == "f" else truncating_divide(total, count)


def _axes(op: ops.ReductionOp, x: Array, axes: Array) -> tuple[int, ...]:
    return op.reduced_axes(indices(axes), x.ndim)


@kernel(ops.ReduceMeanOp, ops.ReduceMeanWithCastOp)
def _reduce_mean(op: ops.ReductionOp, x: Array, axes: Array) -> Array:
    return _mean(cast(x, op.requested.dtype), _axes(op, x, axes), op.keep_dims)


@kernel(ops.ReduceSumOp, ops.ReduceProdOp)
def _accumulate(op: ops.ReductionOp, x: Array, axes: Array) -> Array:
    reduce, over = np.sum if isinstance(op, ops.ReduceSumOp) else np.prod, _axes(op, x, axes)
    return reduce(_widest(x), over, keepdims=op.keep_dims) if over else x


@kernel(ops.ReduceMaxOp, ops.ReduceMinOp)
def _extreme(op: ops.ReductionOp, x: Array, axes: Array) -> Array:
    dtype = dtype_of_array(x)
    low, high = (-np.inf, np.inf) if dtype.is_float else (dtype.min, dtype.max)
    reduce, initial = (np.max, low) if isinstance(op, ops.ReduceMaxOp) else (np.min, high)
    return reduce(wide(x), _axes(op, x, axes), keepdims=op.keep_dims, initial=initial)


@kernel(ops.ReduceAllOp)
def _reduce_all(op: ops.ReduceAllOp, x: Array, axes: Array) -> Array:
    return np.all(wide(x) != 0, _axes(op, x, axes), keepdims=op.keep_dims)


@kernel(ops.GlobalAveragePoolOp)
def _global_average_pool(op: ops.GlobalAveragePoolOp, x: Array) -> Array:
    return _mean(x, spatial_axes(tensor_of(op.x).with_shape(x.shape)))


@kernel(ops.FloatStatusOp)
def _float_status(op: ops.FloatStatusOp, x: Array) -> Array:
    rank = op.requested.rank
    return np.full((1,) * (1 if rank is None else rank), not np.isfinite(wide(x)).all(), np.float32)


def _count(op: ops.HistogramOp | ops.HistogramV2Op, x: Array, low: float, high: float) -> Array:
    values = x.astype(np.float64).reshape(-1)
    if low == high and (finite := values[np.isfinite(values)]).size:
        low, high = finite.min(), finite.max()
    if low == high:
        low, high = low - 1, high + 1
    values = values[(values >= low) & (values <= high)]
    bins = np.nan_to_num((values - low) * op.bins / (high - low)).astype(np.int64)
    return np.bincount(np.clip(bins, 0, op.bins - 1), minlength=op.bins)


@kernel(ops.HistogramOp)
def _histogram(op: ops.HistogramOp, x: Array) -> Array:
    return _count(op, x, op.min, op.max)


@kernel(ops.HistogramV2Op)
def _histogram_v2(op: ops.HistogramV2Op, x: Array, low: Array, high: Array) -> Array:
    return _count(op, x, float(wide(low).item()), float(wide(high).item()))


@kernel(ops.BNInferOp)
def _bn_infer(op: ops.BNInferOp, x: Array, *parameters: Array) -> Array:
    along = [-1 if axis == "C" else 1 for axis in layout_of(op.x).axes(x.ndim)]
    scale, offset, mean, variance = (wide(each).reshape(along) for each in parameters)
    return (wide(x) - mean) * (scale / np.sqrt(variance + op.epsilon)) + offset


def _rms(x: Array, rank: int, gamma: Array, epsilon: float) -> Array:
    x = _widest(x)
    return x / np.sqrt(_mean(x * x, range(-rank, 0)) + epsilon) * wide(gamma)


def _standardise(x: Array, rank: int, gamma: Array, beta: Array, epsilon: float) -> Array:
    return _rms(_widest(x) - _mean(x, range(-rank, 0)), rank, gamma, epsilon) + wide(beta)


@kernel(ops.LayerNormOp)
def _layer_norm(op: ops.LayerNormOp, x: Array, gamma: Array, beta: Array) -> Array:
    return _standardise(x, x.ndim - op.begin_norm_axis % x.ndim, gamma, beta, op.epsilon)


@kernel(ops.RmsNormOp)
def _rms_norm(op: ops.RmsNormOp, x: Array, gamma: Array) -> Array:
    return _rms(x, gamma.ndim, gamma, op.epsilon)


def _rounded_sum(x1: Array, x2: Array) -> Array:
    return (wide(x1) + wide(x2)).astype(x1.dtype)


@kernel(ops.AddLayerNormOp)
def _add_layer_norm(
    op: ops.AddLayerNormOp, x1: Array, x2: Array, g: Array, b: Array
) -> list[Array]:
    x = _rounded_sum(x1, x2)
    return [_standardise(x, 1, g, b, op.epsilon), x]


@kernel(ops.AddRmsNormOp)
def _add_rms_norm(op: ops.AddRmsNormOp, x1: Array, x2: Array, gamma: Array) -> list[Array]:
    x = _rounded_sum(x1, x2)
    return [_rms(x, gamma.ndim, gamma, op.epsilon), x]


@kernel(ops.SoftmaxV2Op)
def _softmax(op: ops.SoftmaxV2Op, x: Array) -> Array:
    x = wide(x)
    powers = np.exp(x - x.max(op.axes, keepdims=True, initial=-np.inf))
    return powers / powers.sum(op.axes, keepdims=True, dtype=np.float64)
