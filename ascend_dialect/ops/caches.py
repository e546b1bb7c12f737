"""The ops that write a step's keys or values into a cache, and quantise them on the way."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from xdsl.ir import SSAValue
from xdsl.irdl import result_def, traits_def

from ascend_dialect.dtypes import BF16, F8E4M3FN, F8E5M2, F16, F32, I4, I8, I32, I64
from ascend_dialect.errors import check
from ascend_dialect.ir.dims import Shape, normal_axis, unify
from ascend_dialect.ir.tensors import Array, Tensor, tensor_of
from ascend_dialect.ops.base import TypedOp
from ascend_dialect.ops.checks import check_index, check_same_dtype, known_rank, shape_of_rank
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.fused import COMPOSITE, Body, FusedOp
from ascend_dialect.ops.operands import operand, optional_operand
from ascend_dialect.ops.properties import flag, integer, text
from ascend_dialect.ops.quantization import along, check_per_axis, rounded
from ascend_dialect.ops.traits import InPlace, KeepsPrecision, Kernel, Quantizes, Role

_QUANTIZED = (I8, F8E4M3FN, F8E5M2)


def _check_scales(x: Tensor, axis: int, *scales: Tensor | None) -> None:
    """Each is a list along the axis, perhaps with other axes of 1."""
    check(x.dtype in (F16, BF16, F32), "x must hold f16, bf16 or f32")
    for each in filter(None, scales):
        at = normal_axis(axis, each.rank) if each.rank and each.rank > 1 else 0
        fits = each.rank in (1, x.rank) and each.shape and each.size == each.shape[at]
        check(fits, "a scale must have one axis that is not 1")
        check_per_axis(each.with_shape([each.size]), x, axis, "a scale")


def _listed(b: Body, values: SSAValue, x: SSAValue, axis: int) -> SSAValue:
    values = b.cast(values, F32)
    return along(b, values, x, axis) if tensor_of(values).rank == 1 else values


@ascend_op
class AscendQuantV2Op(FusedOp):
    """x * scale + offset along `axis`, saturated to i8 or f8. `sqrt_mode` squares the scale."""

    name = "ascend.ascend_quant_v2"
    x = operand()
    scale = operand(Role.PARAMETER)
    offset = optional_operand(Role.PARAMETER)
    y = result_def()
    sqrt_mode = flag(False)
    round_mode = text("round")
    axis = integer(-1)
    traits = traits_def(Quantizes(), KeepsPrecision(), Kernel(["310p", "910b", "A3", "950"]))

    def infer(self, x: Tensor, scale: Tensor, offset: Tensor | None) -> Tensor:
        dtype = self.requested.dtype if self.requested.dtype in _QUANTIZED else I8
        modes = ("round", "floor", "ceil", "trunc") if dtype is I8 else ("round",)
        check(self.round_mode in modes, f"round_mode must be {' or '.join(modes)}")
        _check_scales(x, self.axis, scale, offset)
        return x.with_dtype(dtype)

    def expand(self, b: Body, x: SSAValue, scale: SSAValue, offset: SSAValue | None) -> SSAValue:
        factor = _listed(b, scale, x, self.axis)
        y = b.mul(b.widen(x), b.mul(factor, factor) if self.sqrt_mode else factor)
        y = b.add(y, _listed(b, offset, x, self.axis)) if offset else y
        return rounded(b, y, self.requested.dtype, self.round_mode)


class CacheScatterOp(FusedOp):
    var = operand()
    indices = operand(Role.INDEX)
    updates = operand()
    y = result_def()
    reduce = text("update")
    axis = integer(-1)
    traits = traits_def(InPlace(), KeepsPrecision())

    def indexed_axes(self) -> Sequence[int]:
        return [self.axis] if tensor_of(self.indices).rank == 1 else [0, self.axis]

    def written_type(self, var: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
        check(self.reduce in ("update", "none"), "reduce must be update or none")
        check_index(indices, "indices")
        old, listed = list(var.shape or ()), list(indices.shape or ())
        check(len(old) > 1 and self.axis % len(old), "needs an axis of var but its first")
        check(listed and listed[1:] in ([], [2]), "indices must be a list, or a list of pairs")
        new, axis = shape_of_rank(updates, len(old), "updates"), normal_axis(self.axis, len(old))
        for at, pair in enumerate(zip(new, (listed[0], *old[1:]))):
            if at != axis:
                unify(*pair, "the updates and the places that they go to")
        return Tensor(var.dtype, var.shape)

    def written(self, b: Body, var: SSAValue, indices: SSAValue, updates: SSAValue) -> SSAValue:
        rank, indices = known_rank(var, "var"), b.cast(indices, I64)
        zero, one, axis = b.scalar(0, I64), b.scalar(1, I64), self.axis % rank
        if tensor_of(indices).rank == 1:
            rows = b.range(zero, b.extent(indices, 0), one)
            indices = b.concat_d(*(b.unsqueeze(x, axes=[1]) for x in (rows, indices)), concat_dim=1)
        steps = b.mul(b.unsqueeze(b.range(zero, b.extent(updates, axis), one), axes=[1]), [0, 1])
        places = b.add(b.unsqueeze(indices, axes=[1]), steps)
        order = [0, axis, *(other for other in range(1, rank) if other != axis)]
        y = b.tensor_scatter_update(b.permuted(var, order), places, b.permuted(updates, order))
        return b.permuted(y, np.argsort(order))


@ascend_op
class ScatterOp(CacheScatterOp):
    """Writes `updates[i]` into `var[i]` in place, from `indices[i]` on along `axis`.

    An index may instead be a pair: the row of var, and the start.
    """

    name = "ascend.scatter"
    traits = traits_def(COMPOSITE)

    def infer(self, var: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
        check_same_dtype(var, updates)
        return self.written_type(var, indices, updates)

    def expand(self, b: Body, var: SSAValue, indices: SSAValue, updates: SSAValue) -> SSAValue:
        return self.written(b, var, indices, updates)


@ascend_op
class QuantUpdateScatterOp(CacheScatterOp):
    """`scatter`, in place, of updates / scales + zero points along the last axis, rounded.

    With `reciprocal_scale` it multiplies by the scales.
    """

    name = "ascend.quant_update_scatter"
    var = operand()
    indices = operand(Role.INDEX)
    updates = operand()
    quant_scales = operand(Role.PARAMETER)
    quant_zero_points = optional_operand(Role.PARAMETER)
    axis = integer(-2)
    reciprocal_scale = flag(False)
    traits = traits_def(Quantizes(), Kernel(["950"], _QUANTIZED))

    def infer(self, var: Tensor, indices: Tensor, updates: Tensor, *scales: Tensor) -> Tensor:
        check(var.dtype in _QUANTIZED, "var must hold i8 or f8")
        _check_scales(updates, -1, *scales)
        return self.written_type(var, indices, updates)

    def check_limits(self, target: object, var: Tensor, _: Tensor, *given: Tensor) -> None:
        updates, *scales = filter(None, given)
        dtypes, shape = [each.dtype for each in (updates, *scales)], list(updates.shape or ())
        fits = dtypes in (each[: len(dtypes)] for each in ([BF16, BF16, BF16], [F16, F32, I32]))
        check(fits, "takes only bf16, or f16 with f32 scales and i32 zero points")
        check(all(each.size == shape[-1] for each in scales), "needs a scale for each element")
        check(self.axis % len(shape) < len(shape) - 1, "does not scatter along the last axis")

    def expand(self, b: Body, var: SSAValue, indices: SSAValue, *given: SSAValue) -> SSAValue:
        updates, scales, zero_points = given
        scale = b.mul if self.reciprocal_scale else b.real_div
        y = scale(b.widen(updates), _listed(b, scales, updates, -1))
        y = b.add(y, _listed(b, zero_points, updates, -1)) if zero_points else y
        return self.written(b, var, indices, rounded(b, y, tensor_of(var).dtype))


class Int4QuantOp(TypedOp):
    """The range of each row of x is mapped to that of i4."""

    traits = traits_def(Quantizes(), KeepsPrecision())
    TAKES_I4: ClassVar[bool] = True

    def row_shape(self, x: Tensor) -> Shape:
        check(x.dtype in (F16, BF16) and (x.rank or 0) > 1, "x must be rows of f16 or bf16")
        return x.shape or ()

    def quantized(self, x: Array) -> list[Array]:
        x = x.astype(np.float32)
        low, high = x.min(-1, keepdims=True), x.max(-1, keepdims=True)
        scale = np.maximum((high - low) / (I4.max - I4.min), np.float32(1e-12))
        offset = I4.max - high / scale
        y = np.nan_to_num(np.rint(x / scale + offset)).clip(I4.min, I4.max)
        return [y.astype(np.int8).astype(I4.numpy), scale[..., 0], offset[..., 0]]


@ascend_op
class DynamicQuantV2Op(Int4QuantOp):
    """round(x / scale + offset) as i4, with the scale and the offset that fit each row's range."""

    name = "ascend.dynamic_quant_v2"
    x = operand()
    y = result_def()
    scale = result_def()
    offset = result_def()

    def infer(self, x: Tensor) -> list[Tensor]:
        rows = Tensor(F32, self.row_shape(x)[:-1])
        return [Tensor(I4, x.shape), rows, rows]

    def compute(self, x: Array) -> list[Array]:
        return self.quantized(x)


@ascend_op
class DynamicQuantUpdateScatterV2Op(Int4QuantOp):
    """Writes `dynamic_quant_v2` of x into three caches at `indices`, in place. Offsets are negated.

    x is [B, 1, H]. The caches come as [B, S, 1, H] and [B, S], and go as [B, S, H] and [1, B, S].
    """

    name = "ascend.dynamic_quant_update_scatter_v2"
    x = operand()
    indices = operand(Role.INDEX)
    var = operand()
    var_scale = operand()
    var_offset = operand()
    y = result_def()
    scales = result_def()
    offsets = result_def()
    traits = traits_def(InPlace((2, 3, 4)), Kernel(["910b", "A3", "950"], (F16, BF16)))

    def infer(self, x: Tensor, indices: Tensor, var: Tensor, *lists: Tensor) -> list[Tensor]:
        self.row_shape(x)
        b, s, _, h = shape_of_rank(var, 4, "var")
        wanted = [(x.dtype, (b, 1, h)), (I32, (b,)), (I4, (b, s, 1, h)), *[(F32, (b, s))] * 2]
        for each, (dtype, shape) in zip((x, indices, var, *lists), wanted):
            check(each.may_be(Tensor(dtype, shape)), f"an operand must be {Tensor(dtype, shape)}")
        return [Tensor(I4, (b, s, h)), *[Tensor(F32, (1, b, s))] * 2]

    def compute(self, x: Array, indices: Array, var: Array, *lists: Array) -> list[Array]:
        y, scale, offset = self.quantized(x[:, 0])
        caches = [var[:, :, 0].copy(), *(each.copy() for each in lists)]
        for cache, new in zip(caches, (y, scale, -offset)):
            cache[np.arange(len(indices)), indices] = new
        return [caches[0], caches[1][None], caches[2][None]]
