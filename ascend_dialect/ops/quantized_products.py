"""Matrix products that scale quantised operands themselves.

A scale of rank 2 or more lies as its operand does, so the operand's flag transposes both.
"""

from collections.abc import Sequence
from typing import ClassVar

from xdsl.ir import SSAValue
from xdsl.irdl import result_def, traits_def

from ascend_dialect.dtypes import BF16, F8E4M3FN, F8E5M2, F16, F32, I8, I32, DType
from ascend_dialect.errors import check
from ascend_dialect.ir.dims import Dim, Shape, broadcast, unify
from ascend_dialect.ir.tensors import Tensor, tensor_of
from ascend_dialect.ops.checks import check_broadcasts_to
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.fused import Body, FusedOp
from ascend_dialect.ops.operands import operand, optional_operand
from ascend_dialect.ops.products import TransposingOp
from ascend_dialect.ops.properties import flag, integer
from ascend_dialect.ops.quantization import rounded, saturated
from ascend_dialect.ops.scales import (
    FOUR_BITS,
    PACKED_SCALES,
    as_f32,
    check_groups,
    has_blocks,
    offset_in,
    spread,
    swapped,
    unpacked,
)
from ascend_dialect.ops.traits import KeepsPrecision, Kernel, Quantizes, Role

_F8 = (F8E4M3FN, F8E5M2)


def _dims(x: Tensor) -> Shape:
    return x.shape or ()


def _blocks_of(x: Tensor, scale: Tensor | None) -> Tensor:
    """`scale`, which must suit x but for its last two axes."""
    check(scale and scale.rank == x.rank and scale.dtype is F32, "blocks need two f32 scales")
    assert scale is not None
    check_broadcasts_to(scale.with_shape(_dims(scale)[:-2]), x.with_shape(_dims(x)[:-2]), "a scale")
    return scale


class QuantizedProductOp(FusedOp, TransposingOp):
    traits = traits_def(Quantizes(), KeepsPrecision())
    SCALES: ClassVar[tuple[Sequence[int], Sequence[int]]] = ((), ())
    """For each flag, the places of the scales that it transposes too."""

    def is_packed_along_k(self, x1: Tensor, x2: Tensor) -> bool:
        """GE's rule: x2's last axis is packed, unless the shapes show a transposed view of it."""
        own, other = _dims(x1), _dims(x2)
        return self.transposed[1] or (not self.transposed[0] and own[-1] == other[-2] * 8)

    def product(self, x1: Tensor, x2: Tensor, bias: Tensor | None) -> tuple[Tensor, Dim]:
        """The result's type, and the length of the sums."""
        check(min(x1.rank or 0, x2.rank or 0) >= 2, "both operands need a known rank of 2 or more")
        own, other = _dims(x1), _dims(x2)
        (m, k1), (k2, n) = self.matrices(own, other)
        if x2.dtype in FOUR_BITS:
            check(isinstance(k1, int) and isinstance(k2, int), "a packed weight needs a static k")
            k2, n = (k2 * 8, n) if self.is_packed_along_k(x1, x2) else (k2, n * 8)
        k = unify(k1, k2, "the inner dimensions")
        y = Tensor(self.requested.dtype, (*broadcast(own[:-2], other[:-2]), m, n))
        if bias is not None:
            check_broadcasts_to(bias, y, "the bias")
        return y, k

    def weights(self, b: Body, x1: SSAValue, x2: SSAValue) -> SSAValue:
        """x2 as [k, n], and in f32 if it is packed."""
        weight = swapped(b, x2, self.transposed[1])
        if tensor_of(x2).dtype not in FOUR_BITS:
            return weight
        return unpacked(b, weight, self.is_packed_along_k(b.tensor(x1), b.tensor(x2)))

    def finished(self, b: Body, y: SSAValue, bias: SSAValue | None) -> SSAValue:
        return b.cast(y if bias is None else b.add(y, b.cast(bias, F32)), self.requested.dtype)


class QuantBatchMatmulOp(QuantizedProductOp):
    transpose_x1 = flag(False)
    transpose_x2 = flag(False)
    group_size = integer(0)

    def groups(self, dtype: DType) -> tuple[int, int, int]:
        """The group's sizes along m, n and k."""
        size = max(self.group_size, 0)
        return size >> 32 & 0xFFFF, size >> 16 & 0xFFFF, size & 0xFFFF

    def scaled_type(
        self,
        x1: Tensor,
        x2: Tensor,
        scale: Tensor,
        offset: Tensor | None,
        bias: Tensor | None,
        rows: Tensor | None,
    ) -> Tensor:
        is_f8, is_blockwise = x1.dtype in _F8, has_blocks(scale)
        are_alike = x2.dtype in _F8 if is_f8 else x1.dtype is x2.dtype is I8
        check(are_alike, "the operands must both hold i8, or both f8")
        y, k = self.product(x1, x2, bias)
        m, n = _dims(y)[-2:]
        has_float_bias = bias is not None and bias.dtype.is_float
        is_plain = not (is_f8 or is_blockwise or has_float_bias or rows)
        fits = y.dtype in (F16, BF16, F32) or (is_plain and y.dtype in (I8, I32))
        check(fits, f"the result cannot hold {y.dtype} here")
        if bias is not None and (is_blockwise or not has_float_bias or is_f8):
            fits = has_float_bias if is_blockwise else bias.dtype is I32 and not is_f8
            check(fits, "such a bias is not modelled")
        is_separate = y.dtype is I8 and scale.dtype is F32
        check(offset is None or is_separate, "an offset needs an i8 result and an f32 scale")
        if is_blockwise:
            along_m, along_n, along_k = self.groups(x1.dtype)
            check_groups(_blocks_of(x1, rows), (m, k), (along_m, along_k), self.transpose_x1)
            check_groups(_blocks_of(x2, scale), (k, n), (along_k, along_n), self.transpose_x2)
            return y
        check(scale.dtype in (*PACKED_SCALES, F32, BF16), "scale must hold 64 bits, f32 or bf16")
        for each, size in ((scale, n), (offset, n), (rows, m)):
            if each is not None:
                check(
                    each.rank == 1 and (each is scale or each.dtype is F32), "needs lists of scales"
                )
                check_broadcasts_to(each, each.with_shape([size]), "a scale")
        return y

    def scaled(
        self,
        b: Body,
        x1: SSAValue,
        x2: SSAValue,
        scale: SSAValue,
        offset: SSAValue | None,
        bias: SSAValue | None,
        rows: SSAValue | None,
    ) -> SSAValue:
        dtype, flags = tensor_of(x1).dtype, dict(zip(("adj_x1", "adj_x2"), self.transposed))
        if rows and has_blocks(b.tensor(scale)):
            m, n, k = self.groups(dtype)
            factors: list[SSAValue] = []
            for x, each, groups, swap in zip(
                (x1, x2), (rows, scale), ((m, k), (k, n)), self.transposed
            ):
                x, each = swapped(b, x, swap), swapped(b, each, swap)
                each = spread(b, spread(b, each, x, -2, groups[0]), x, -1, groups[1])
                factors.append(b.mul(b.cast(x, F32), each))
            return self.finished(b, b.batch_mat_mul_v2(*factors), bias)
        if dtype in _F8:
            y = b.batch_mat_mul_v2(b.cast(x1, F32), b.cast(x2, F32), **flags)
        else:
            y = b.batch_mat_mul_v2(x1, x2, to=I32, **flags)
        if bias and tensor_of(bias).dtype is I32:
            y, bias = b.add(y, bias), None
        if self.requested.dtype is I32:
            return y
        y = b.mul(b.cast(y, F32), as_f32(b, scale))
        if self.requested.dtype is not I8:
            return self.finished(b, b.mul(y, b.unsqueeze(rows, axes=[-1])) if rows else y, bias)
        offset = offset_in(b, scale) if tensor_of(scale).dtype in PACKED_SCALES else offset
        y = _nine_bits(b, y) if offset is None else b.add(_nine_bits(b, y), _nine_bits(b, offset))
        return saturated(b, y, I8)


def _nine_bits(b: Body, x: SSAValue) -> SSAValue:
    return b.clip_by_value(b.round(x), -256, 255)


@ascend_op
class QuantBatchMatmulV3Op(QuantBatchMatmulOp):
    """(x1 x2 + an i32 bias) * `scale` * `pertoken_scale` + a float bias. An i32 result is unscaled.

    `scale` is for each column, and `pertoken_scale` for each row. For f8, both may instead be for
    each block, whose sizes along m, n and k are the 16-bit fields of `group_size`. A 64-bit scale
    holds an f32, and an i8 result's offset.
    """

    name = "ascend.quant_batch_matmul_v3"
    x1 = operand()
    x2 = operand()
    scale = operand(Role.PARAMETER)
    offset = optional_operand(Role.PARAMETER)
    bias = optional_operand(Role.PARAMETER)
    pertoken_scale = optional_operand(Role.PARAMETER)
    y = result_def()
    traits = traits_def(Kernel(["310p", "910b", "A3", "950"], [I8]), Kernel(["950"], _F8))
    SCALES: ClassVar[tuple[Sequence[int], Sequence[int]]] = ((5,), (2,))

    def infer(self, x1: Tensor, x2: Tensor, scale: Tensor, *others: Tensor | None) -> Tensor:
        check(x1.dtype in _F8 or not has_blocks(scale), "only f8 has a scale for each block")
        return self.scaled_type(x1, x2, scale, *others)

    def expand(self, b: Body, *operands: SSAValue) -> SSAValue:
        return self.scaled(b, *operands)


@ascend_op
class QuantBatchMatmulV4Op(QuantBatchMatmulOp):
    """`quant_batch_matmul_v3` with its operands in another order, and two more forms.

    i8 may have a scale for each block too. And an f32 x2 holds eight 4-bit floats in each element:
    these are multiplied by `x2_scale` in groups along k and rounded to f8. `y_scale` then scales
    the sums.
    """

    name = "ascend.quant_batch_matmul_v4"
    x1 = operand()
    x2 = operand()
    bias = optional_operand(Role.PARAMETER)
    x1_scale = optional_operand(Role.PARAMETER)
    x2_scale = optional_operand(Role.PARAMETER)
    y_scale = optional_operand(Role.PARAMETER)
    x1_offset = optional_operand(Role.PARAMETER)
    x2_offset = optional_operand(Role.PARAMETER)
    y = result_def()
    group_size = integer(-1)
    traits = traits_def(Kernel(["910b", "A3", "950"], [I8]), Kernel(["950"], _F8))
    SCALES: ClassVar[tuple[Sequence[int], Sequence[int]]] = ((3,), (4,))

    def groups(self, dtype: DType) -> tuple[int, int, int]:
        return (1, 128, 128) if dtype is I8 and self.group_size < 0 else super().groups(dtype)

    @property
    def four_bit_group(self) -> int:
        return self.groups(F32)[2] or 32

    def infer(self, x1: Tensor, x2: Tensor, *others: Tensor | None) -> Tensor:
        bias, rows, scale, y_scale, x1_offset, offset = others
        check(scale and not x1_offset, "needs x2_scale, and no x1_offset")
        assert scale is not None
        if x2.dtype is not F32:
            check(y_scale is None, "y_scale is only for 4-bit floats")
            return self.scaled_type(x1, x2, scale, offset, bias, rows)
        y, k = self.product(x1, x2, bias)
        fits = x1.dtype is F8E4M3FN and y.dtype in (F16, BF16) and y.rank == 2
        fits = fits and scale.dtype in (F16, BF16) and scale.rank == 2 and not (rows or offset)
        check(fits, "4-bit floats need an f8E4M3FN matrix, and a scale and a result of 16 bits")
        check_groups(scale, (k, _dims(y)[-1]), (self.four_bit_group, 1), self.transpose_x2)
        if y_scale is not None:
            check_broadcasts_to(y_scale, y, "y_scale")
        return y

    def expand(self, b: Body, x1: SSAValue, x2: SSAValue, *others: SSAValue) -> SSAValue:
        bias, rows, scale, y_scale, _, offset = others
        if tensor_of(x2).dtype is not F32:
            return self.scaled(b, x1, x2, scale, offset, bias, rows)
        weight = b.cast(self.weights(b, x1, x2), tensor_of(scale).dtype)
        scale = spread(b, swapped(b, scale, self.transpose_x2), weight, 0, self.four_bit_group)
        weight = b.cast(b.cast(b.mul(weight, scale), F8E4M3FN), F32)
        y = b.mat_mul_v2(b.cast(x1, F32), weight, transpose_x1=self.transpose_x1)
        return self.finished(b, b.mul(y, as_f32(b, y_scale)) if y_scale else y, bias)


@ascend_op
class WeightQuantBatchMatmulV2Op(QuantizedProductOp):
    """x ((weight + `antiquant_offset`) * `antiquant_scale`) + bias, in x's dtype or else as i8.

    The scale is one number, one for each column, or one for each `antiquant_group_size` rows of it.
    An i32 weight holds eight 4-bit integers in each element, and an f32 one eight 4-bit floats.
    An i8 result is first multiplied by `quant_scale`, and `quant_offset` is added.
    """

    name = "ascend.weight_quant_batch_matmul_v2"
    x = operand()
    weight = operand()
    antiquant_scale = operand(Role.PARAMETER)
    antiquant_offset = optional_operand(Role.PARAMETER)
    quant_scale = optional_operand(Role.PARAMETER)
    quant_offset = optional_operand(Role.PARAMETER)
    bias = optional_operand(Role.PARAMETER)
    y = result_def()
    transpose_x = flag(False)
    transpose_weight = flag(False)
    antiquant_group_size = integer(0)
    traits = traits_def(Kernel(["310p", "910b", "A3", "950"], (F16, BF16)))
    FLAGS: ClassVar[tuple[str, str]] = ("transpose_x", "transpose_weight")
    SCALES: ClassVar[tuple[Sequence[int], Sequence[int]]] = ((), (2, 3))

    def is_grouped(self, scale: Tensor) -> bool:
        return self.antiquant_group_size > 0 and scale.size != 1

    def infer(self, x: Tensor, weight: Tensor, scale: Tensor, *others: Tensor | None) -> Tensor:
        offset, quant_scale, quant_offset, bias = others
        check(x.dtype in (F16, BF16), "x must hold f16 or bf16")
        check(
            weight.dtype in (I8, F8E4M3FN, *FOUR_BITS), "weight must hold i8, f8E4M3FN, i32 or f32"
        )
        check(quant_scale or not quant_offset, "quant_offset needs quant_scale")
        y, k = self.product(x, weight, bias)
        n = _dims(y)[-1]
        for each in filter(None, (scale, offset)):
            ranks = (2,) if self.is_grouped(scale) else (1, 2)
            check(
                each.dtype is x.dtype and each.rank in ranks,
                "a scale needs x's dtype and rank 1 or 2",
            )
            if self.is_grouped(scale):
                check_groups(each, (k, n), (self.antiquant_group_size, 1), self.transpose_weight)
            else:
                check(each.size in _dims(each), "a scale must be a single row or column")
                check_broadcasts_to(each.with_shape([each.size]), y.with_shape([n]), "a scale")
        for each in filter(None, (quant_scale, quant_offset)):
            check(each.dtype is F32, "quant_scale and quant_offset must hold f32")
            check_broadcasts_to(each, y, "a scale")
        return y.with_dtype(I8 if quant_scale else x.dtype)

    def expand(self, b: Body, x: SSAValue, weight: SSAValue, *others: SSAValue) -> SSAValue:
        scale, offset, quant_scale, quant_offset, bias = others
        values = b.cast(self.weights(b, x, weight), tensor_of(x).dtype)

        def per_element(each: SSAValue) -> SSAValue:
            if not self.is_grouped(b.tensor(scale)):
                return each if tensor_of(each).rank == 1 else b.reshape(each, [-1])
            each = swapped(b, each, self.transpose_weight)
            return spread(b, each, values, -2, self.antiquant_group_size)

        values = b.mul(b.add(values, per_element(offset)) if offset else values, per_element(scale))
        y = b.batch_mat_mul_v2(b.widen(x), b.widen(values), adj_x1=self.transpose_x)
        if not quant_scale:
            return self.finished(b, y, bias)
        y = b.mul(b.add(y, b.cast(bias, F32)) if bias else y, quant_scale)
        return rounded(b, b.add(y, quant_offset) if quant_offset else y, I8)
