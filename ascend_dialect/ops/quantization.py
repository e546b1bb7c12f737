"""Huawei's quantisation ops, which stand around integer convolutions and products."""

from typing import Any

import numpy as np
from xdsl.ir import SSAValue
from xdsl.irdl import result_def, traits_def

from ascend_dialect.dtypes import F16, F32, I8, I32, UI64, DType
from ascend_dialect.errors import check
from ascend_dialect.ir.dims import differ, normal_axis
from ascend_dialect.ir.tensors import Array, Tensor, tensor_of
from ascend_dialect.ops.checks import known_rank
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.fused import Body, FusedOp
from ascend_dialect.ops.operands import operand
from ascend_dialect.ops.properties import flag, integer, number, text
from ascend_dialect.ops.structure import const_of
from ascend_dialect.ops.traits import KeepsPrecision, Kernel, Quantizes, Role

_ROUND_MODES = ("Round", "Floor", "Ceil", "Trunc")

SCALE_BITS = 2**32 - 1 | 1 << 46
"""The bits of a u64 scale that are modelled: an f32, and a flag that changes no result."""
OFFSET_BITS = 0x1FF << 37
"""The bits of a u64 scale that hold a signed offset for a result of i8."""


def pack_scales(scales: Array) -> Array:
    """A `deq_scale` as AMCT writes it: the bits of an f32 in the low half of each u64."""
    return np.ascontiguousarray(scales, np.float32).view(np.uint32).astype(np.uint64)


def unpack_scales(deq_scale: Array) -> Array:
    """A `deq_scale` of either dtype, as f32."""
    if deq_scale.dtype != np.uint64:
        return deq_scale.astype(np.float32)
    return deq_scale.astype(np.uint32).view(np.float32)


def unpack_offsets(req_scale: Array) -> Array:
    """The offsets in a `req_scale`, as f32."""
    unsigned = ((req_scale & np.uint64(OFFSET_BITS)) >> np.uint64(37)).astype(np.int32)
    return ((unsigned ^ 256) - 256).astype(np.float32)


def saturated(b: Body, x: SSAValue, dtype: DType) -> SSAValue:
    """x clipped to the range of `dtype`, and cast to it."""
    return b.cast(b.clip_by_value(x, dtype.min, dtype.max), dtype)


def rounded(b: Body, x: SSAValue, dtype: DType, mode: str = "round") -> SSAValue:
    """x saturated to `dtype`. For an integer, it is rounded by round, floor, ceil or trunc."""
    return saturated(b, x if dtype.is_float or mode == "trunc" else getattr(b, mode)(x), dtype)


def _array_along(values: Array, x: Array, axis: int) -> Array:
    """`along`, for arrays."""
    return values.reshape([-1, *[1] * (x.ndim - 1 - axis % x.ndim)] if values.size != 1 else [])


def along(b: Body, values: SSAValue, x: SSAValue, axis: int) -> SSAValue:
    """One number, or a list of them, shaped to broadcast along this axis of x."""
    tensor = b.tensor(values)
    if tensor.rank == 0:
        return values
    shape = [] if tensor.size == 1 else [-1]
    if shape:
        shape += [1] * (-1 - axis if axis < 0 else known_rank(x, "x") - 1 - axis)
    if const := const_of(values):
        return b.const(const.array().reshape(shape))
    return values if shape == [-1] else b.reshape(values, b.ints(shape))


def check_per_axis(values: Tensor, x: Tensor, axis: int, name: str) -> None:
    check(values.rank in (0, 1), f"{name} must be a scalar or a list")
    if values.size != 1 and values.shape and x.shape is not None:
        size = x.shape[normal_axis(axis, len(x.shape))]
        check(not differ(values.shape[0], size), f"{name} does not fit the axis")


class _ScalingOp(FusedOp):
    """With `sqrt_mode`, the scale is applied twice."""

    x = operand()
    y = result_def()
    sqrt_mode = flag(False)
    traits = traits_def(Quantizes())

    def scaled(self, b: Body, x: SSAValue, scale: Any) -> SSAValue:
        return b.mul(b.mul(x, scale) if self.sqrt_mode else x, scale)

    @property
    def float_dtype(self) -> DType:
        return F16 if self.requested.dtype is F16 else F32


@ascend_op
class AscendQuantOp(_ScalingOp):
    """round(x * scale + offset), saturated to i8. Round takes a half to the even number."""

    name = "ascend.ascend_quant"
    scale = number()
    offset = number(0.0)
    round_mode = text("Round")
    traits = traits_def(Kernel(dtypes=(F16, F32)))

    def infer(self, x: Tensor) -> Tensor:
        check(x.dtype in (F16, F32), "x must hold f16 or f32")
        check(self.round_mode in _ROUND_MODES, "round_mode must be Round, Floor, Ceil or Trunc")
        return x.with_dtype(I8)

    def expand(self, b: Body, x: SSAValue) -> SSAValue:
        y = self.scaled(b, b.widen(x), self.scale)
        y = b.add(y, self.offset) if self.offset else y
        return rounded(b, y, I8, self.round_mode.lower())


@ascend_op
class AscendAntiQuantOp(_ScalingOp):
    """(x + offset) * scale, from i8 to f16 or f32."""

    name = "ascend.ascend_anti_quant"
    scale = number()
    offset = number(0.0)
    traits = traits_def(Kernel(dtypes=(I8,)))

    def infer(self, x: Tensor) -> Tensor:
        check(x.dtype is I8, "x must hold i8")
        return x.with_dtype(self.float_dtype)

    def expand(self, b: Body, x: SSAValue) -> SSAValue:
        y = b.cast(x, F32)
        y = b.add(y, self.offset) if self.offset else y
        return b.cast(self.scaled(b, y, self.scale), self.float_dtype)


@ascend_op
class AscendDequantOp(_ScalingOp):
    """The i32 sums x times `deq_scale` along `axis`, in f16 or f32, and a ReLU with `relu_flag`.

    A scale is an f16, or an f32 in the low half of a u64.
    """

    name = "ascend.ascend_dequant"
    x = operand()
    deq_scale = operand(Role.PARAMETER)
    axis = integer(-1)
    relu_flag = flag(False)
    traits = traits_def(Kernel(dtypes=(I32,)))

    def infer(self, x: Tensor, deq_scale: Tensor) -> Tensor:
        check(x.dtype is I32, "x must hold i32")
        check(deq_scale.dtype in (F16, UI64), "deq_scale must hold f16 or ui64")
        check_per_axis(deq_scale, x, self.axis, "deq_scale")
        return x.with_dtype(self.float_dtype)

    def compute(self, x: Array, deq_scale: Array) -> Array:
        scales = _array_along(unpack_scales(deq_scale), x, self.axis)
        y = x.astype(np.float32) * scales
        y = y * scales if self.sqrt_mode else y
        return np.maximum(y, 0) if self.relu_flag else y

    def expand(self, b: Body, x: SSAValue, deq_scale: SSAValue) -> SSAValue:
        const = const_of(deq_scale)
        check(const or tensor_of(deq_scale).dtype is F16, "needs a ui64 deq_scale to be constant")
        scales = b.const(unpack_scales(const.array())) if const else b.widen(deq_scale)
        y = self.scaled(b, b.cast(x, F32), along(b, scales, x, self.axis))
        return b.cast(b.relu(y) if self.relu_flag else y, self.float_dtype)


@ascend_op
class AscendRequantOp(FusedOp):
    """round(x * scale) + offset along `axis`, from i32 sums to i8. `relu_flag` clips the product.

    A u64 of `req_scale` has the scale as an f32 in its low half, and the offset in bits 37 to 45.
    """

    name = "ascend.ascend_requant"
    x = operand()
    req_scale = operand(Role.PARAMETER)
    y = result_def()
    axis = integer(-1)
    relu_flag = flag(False)
    traits = traits_def(Quantizes(), KeepsPrecision(), Kernel(dtypes=(I32,)))

    def infer(self, x: Tensor, req_scale: Tensor) -> Tensor:
        check((x.dtype, req_scale.dtype) == (I32, UI64), "needs an x of i32 and a scale of ui64")
        check_per_axis(req_scale, x, self.axis, "req_scale")
        return x.with_dtype(I8)

    def compute(self, x: Array, req_scale: Array) -> Array:
        packed = _array_along(req_scale, x, self.axis)
        y = x.astype(np.float32) * unpack_scales(packed)
        y = np.rint(np.maximum(y, 0) if self.relu_flag else y) + unpack_offsets(packed)
        return np.clip(y, I8.min, I8.max).astype(np.int8)

    def expand(self, b: Body, x: SSAValue, req_scale: SSAValue) -> SSAValue:
        const: Any = const_of(req_scale)
        check(const, "needs req_scale to be constant")
        scales, offsets = (
            along(b, b.const(unpack(const.array())), x, self.axis)
            for unpack in (unpack_scales, unpack_offsets)
        )
        y = b.mul(b.cast(x, F32), scales)
        return saturated(b, b.add(b.round(b.relu(y) if self.relu_flag else y), offsets), I8)
