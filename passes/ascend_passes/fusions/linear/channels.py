"""What folds into a convolution or a matmul: a scale and an offset for each output channel."""

from __future__ import annotations

import numpy as np
from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import DType
from ascend_dialect.ir.tensors import Array, Tensor, layout_of, stored_size, tensor_of
from ascend_passes.engine.builder import Builder, require
from ascend_passes.matching import constant, known, require_no_growth

Linear = ops.FilterOp | ops.ProductOp


def _channel_axis(op: Linear | ops.BNInferOp) -> int:
    """The result's axis of output channels, counted from the end."""
    if isinstance(op, ops.ProductOp):
        return -1
    result = tensor_of(op.y)
    is_window = isinstance(op, ops.FilterOp)
    axes = op.axes_of(result) if is_window else result.layout.axes(result.rank or 4)
    return axes.index("C") - len(axes)


def _is_per_channel(op: Linear | ops.BNInferOp, other: Tensor) -> bool:
    """Whether `other` varies along the channels alone, and does not widen the result."""
    result, axis = tensor_of(op.y).shape, _channel_axis(op)
    if result is None or other.shape is None or len(other.shape) > len(result):
        return False
    return all(
        dim == 1 or (i == axis and isinstance(dim, int) and dim == result[axis])
        for i, dim in enumerate(other.shape, -len(other.shape))
    )


def per_channel(op: Linear | ops.BNInferOp, value: SSAValue, what: str) -> Array:
    """The constant `value` as a list of one entry, or of one for each channel."""
    require(_is_per_channel(op, tensor_of(value)), f"{what} is not one value for each channel")
    return constant(value, what).astype("float64").reshape(-1)


def rounded(exact: Array, dtype: DType, axis: int | None = 0) -> Array:
    """New weights in `dtype`, which must be able to hold those of each channel along `axis`.

    With None, all count as one channel. That suits offsets, where a tiny one may become 0.
    """
    others = tuple(other for other in range(exact.ndim) if axis not in (other, other - exact.ndim))
    by_channel = np.maximum(exact.max(others, initial=0), -exact.min(others, initial=0))
    largest, normal = float(by_channel.max(initial=0)), dtype.tiniest * 2 ** (dtype.digits - 1)
    require(largest <= dtype.max, f"the folded weights would not be finite in {dtype}")
    # Trained f32 networks have dead channels near 1e-38, which no other value can notice.
    is_lost = normal > 1e-30 and ((by_channel > 0) & (by_channel < normal)).any()
    is_precise = largest == 0 or (largest >= normal * 32 and not is_lost)
    require(is_precise, f"the folded weights would lose their precision in {dtype}")
    return exact.astype(dtype.numpy, copy=False)


def _scaled(op: Linear, weights: Array, scale: Array, dtype: DType) -> Array:
    """The weights of each output channel times its scale, in `dtype`."""
    if isinstance(op, ops.ProductOp):
        axis = -2 if op.transposed[1] else -1
        return rounded(weights * scale.reshape(-1, *[1] * (-1 - axis)), dtype, axis)
    order = op.to_channels_first(op.filter)
    filter = weights.transpose(order)
    # A transposed filter is [groups, inputs, outputs, ...]. Its output channels go first.
    groups = op.groups if isinstance(op, ops.TransposedConvolutionOp) else 0
    blocks = np.stack(np.split(filter, groups)).swapaxes(1, 2) if groups else filter[None]
    rows = blocks.reshape(blocks.shape[0] * blocks.shape[1], *blocks.shape[2:])
    rows = rounded(rows * scale.reshape(-1, *[1] * (rows.ndim - 1)), dtype)
    filter = rows.reshape(blocks.shape).swapaxes(1, 2).reshape(filter.shape) if groups else rows
    return filter.transpose(np.argsort(order))


def fold(op: Linear, scale: Array | None, offset: Array | None, build: Builder) -> SSAValue:
    """`op * scale + offset`, as one op with new constants. The old ones may have other readers."""
    *others, weights, bias = op.in_place(op.operands)
    assert weights is not None
    result, tensor = tensor_of(op.y), tensor_of(weights)
    require(
        tensor.dtype.is_float and tensor.dtype is result.dtype,
        "it does not compute in one float type",
    )
    channels = known(result.shape, "the rank is unknown")[_channel_axis(op)]
    require(isinstance(channels, int), "the number of channels is dynamic")
    if isinstance(op, ops.DepthwiseConv2DOp):
        require(scale is None or not op.filter_reshape(tensor), "the filter's C is not 1 yet")
    total = None if bias is None else constant(bias, "the bias").astype(np.float64)
    with np.errstate(all="ignore"):
        if scale is not None:
            array = constant(weights, "the weight")
            require_no_growth(stored_size(tensor), [weights], op)
            wide = np.float64 if tensor.dtype.size == 8 else np.float32
            scaled = _scaled(op, array.astype(wide, copy=False), scale.astype(wide), tensor.dtype)
            weights = build.const(scaled, tensor.layout)
            total = None if total is None else total * scale
        if offset is not None:
            total = offset + (np.zeros(int(channels)) if total is None else total)  # pyright: ignore
        if total is not None:
            dtype = result.dtype if bias is None else tensor_of(bias).dtype
            require(
                np.abs(total).max(initial=0) <= dtype.max,
                f"the bias would not be finite in {dtype}",
            )
            bias = build.const(total.astype(dtype.numpy))
    return build(type(op)(*others, weights, bias, to=result, **op.properties))


def fold_batch_norm(linear: Linear, norm: ops.BNInferOp, build: Builder) -> SSAValue:
    scale, offset, mean, variance = (
        constant(value, "a statistic").astype(np.float64) for value in norm.operands[1:]
    )
    with np.errstate(all="ignore"):
        scale = scale / np.sqrt(variance + norm.epsilon)
        offset = offset - mean * scale
    return fold(linear, scale, offset, build)


def scale_or_offset(
    op: ops.BinaryOp, source: Linear | ops.BNInferOp, other: SSAValue
) -> tuple[Array, None] | tuple[None, Array]:
    """An add, sub, mul or div of `source` and the constant `other`, for each channel."""
    require(layout_of(op.y) == layout_of(source.y), "the format would change")
    if isinstance(op, ops.AddOp | ops.SubOp):
        offset = per_channel(source, other, "the addend")
        return None, offset if isinstance(op, ops.AddOp) else -offset
    scale = per_channel(source, other, "the factor")
    require(isinstance(op, ops.MulOp) or (abs(scale) > 1e-300).all(), "the divisor holds a zero")
    return scale if isinstance(op, ops.MulOp) else 1 / scale, None


def fold_binary(op: ops.BinaryOp, linear: Linear, other: SSAValue, build: Builder) -> SSAValue:
    scale, offset = scale_or_offset(op, linear, other)
    return fold(linear, scale, offset, build)
