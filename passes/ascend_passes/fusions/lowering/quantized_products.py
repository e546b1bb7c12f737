"""CANN's passes on the products of quantised operands."""

from typing import ClassVar

import numpy as np
from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import F32, I8, I32
from ascend_dialect.formats import ND
from ascend_dialect.ir.tensors import Tensor, tensor_of
from ascend_dialect.ops.quantization import pack_scales
from ascend_passes import Builder, GeVersion, Rule, Stage, require
from ascend_passes.matching import (
    known,
    producer,
    stops_reading,
    swapping_last,
    transposed,
    without_swap,
)
from ascend_passes.patterns import Match, Op, Value

x1, x2 = Value(), Value()

_LONGEST_ROW = 65535
"""Before 950, the kernel of quant_batch_matmul_v3 takes no longer last axis."""


class IntegerProduct(Rule):
    """matmul(x1, x2) -> quant_batch_matmul_v3(x1, x2) with the scale 1 [from i8 to i32]"""

    name = "ZZMatMulTOQBMMV3FusionPass"
    pattern = Op(ops.ProductOp, x1, x2, ...)
    targets = ("950",)
    since = GeVersion(9)
    stage = Stage.LOWER
    lowers = exact = True

    def rewrite(self, match: Match, build: Builder) -> SSAValue | None:
        op = match.root
        if build.tensor(op.x1).dtype is not I8:
            return None
        require(match.dtype is I32, "the result does not hold i32")
        require(not op.zero_point, "quant_batch_matmul_v3 has no zero point")
        require(build.tensor(op.y).layout == ND, "the result has a named format")
        flags = dict(zip(ops.QuantBatchMatmulV3Op.FLAGS, op.transposed))
        one = build.const(pack_scales(np.ones(1)))
        return build(ops.QuantBatchMatmulV3Op(op.x1, op.x2, one, None, op.bias, to=I32, **flags))


class V4ToV3(Rule):
    """quant_batch_matmul_v4 -> quant_batch_matmul_v3 [not 4-bit floats, nor i8 in blocks]"""

    name = "QuantBatchMatmulV4ToV3FusionPass"
    pattern = Op(ops.QuantBatchMatmulV4Op, x1, x2, ...)
    stage = Stage.CLEAN
    lowers = exact = True

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        op, weight = match.root, build.tensor(match[x2])
        has_blocks = weight.dtype is I8 and build.tensor(op.x2_scale).rank != 1
        require(weight.dtype is not F32 and not has_blocks, "only version 4 has this form")
        operands = op.x1, op.x2, op.x2_scale, op.x2_offset, op.bias, op.x1_scale
        values = op.property_values() | {"group_size": max(op.group_size, 0)}
        return build(ops.QuantBatchMatmulV3Op(*operands, to=match.dtype, **values))


class _FoldTransposes(Rule):
    """Flips the flag of an operand whose last two axes are swapped, and unswaps its scales."""

    since = GeVersion(9, 1)
    exact = True
    IS_STRICT: ClassVar[bool] = True
    """Whether the operands must be matrices, and a reshaped scale a single row or column."""

    def why_not(self, side: int, operand: Tensor, build: Builder) -> str | None:
        """Why the transpose of the first or second operand stays, given its result."""

    def rewrite(self, match: Match, build: Builder) -> SSAValue | None:
        op = match.root
        swapped = [side for side in (0, 1) if _is_swapped(op.operands[side])]
        if not swapped:
            return None
        reasons = {at: self.why_not(at, build.tensor(op.operands[at]), build) for at in swapped}
        sides = [side for side in swapped if not reasons[side]]
        require(sides, reasons[swapped[0]] or "")
        operands, values = list(op.in_place(op.operands)), op.property_values()
        scales = [place for side in sides for place in op.SCALES[side] if operands[place]]
        if self.IS_STRICT:
            ranks = {build.tensor(each).rank for each in op.operands[:2]}
            require(ranks == {2}, "an operand is not a matrix")
            for reshape in filter(None, (producer(operands[at], ops.ReshapeOp) for at in scales)):
                shape = build.tensor(reshape.x).shape or ()
                require(len(shape) == 2 and 1 in shape, "a scale's reshape is no transpose")
        for place in (*sides, *scales):
            operands[place] = _unswapped(operands[place], build)
        values |= {op.FLAGS[side]: not op.transposed[side] for side in sides}
        return build(type(op)(*operands, to=match.dtype, **values))


def _plain_bitcast(value: SSAValue) -> ops.BitcastOp | None:
    op = producer(value, ops.BitcastOp)
    return op if op and tensor_of(op.x).dtype.bits == tensor_of(op.y).dtype.bits else None


def _is_swapped(value: SSAValue) -> bool:
    return without_swap(op.x if (op := _plain_bitcast(value)) else value) is not None


def _unswapped(value: SSAValue, build: Builder) -> SSAValue:
    """`value` with its last two axes swapped, from before the op that swapped them if any did."""
    tensor, shape = build.tensor(value), build.tensor(value).shape or ()
    if len(shape) < 2:
        return value
    if source := without_swap(value):
        return source
    if (bitcast := _plain_bitcast(value)) and _is_swapped(value):
        return build(ops.BitcastOp(_unswapped(bitcast.x, build), to=tensor.dtype))
    view, wanted = producer(value, ops.ViewOp), (*shape[:-2], shape[-1], shape[-2])
    if view and 1 in shape[-2:] and build.tensor(view.x).shape == wanted:
        stops_reading(build, view.operands[1:])
        return view.x
    return transposed(build, value, swapping_last(len(shape)))


class V3Transposes(_FoldTransposes):
    """quant_batch_matmul_v3(transpose(x)) -> a flag [before 950, x's last axis <= 65535]"""

    name = "QuantBatchMatmulV3TransposeFusionPass"
    pattern = Op(ops.QuantBatchMatmulV3Op, x1, x2, ...)
    IS_STRICT = False

    def why_not(self, side: int, operand: Tensor, build: Builder) -> str | None:
        row = known(operand.shape, "an operand has no rank")[-2]
        is_too_long = isinstance(row, int) and row > _LONGEST_ROW
        if is_too_long and build.options.target.name != "950":
            return f"the operand's last axis would exceed {_LONGEST_ROW}"


class V3LongTransposes(V3Transposes):
    """quant_batch_matmul_v3(transpose(x)) -> a flag [x's last axis <= 65535 < the other]"""

    name = "QuantBatchMatmulV3TransposeLimitFusionPass"
    targets = ("310b", "310p", "910", "910b", "A3")

    def why_not(self, side: int, operand: Tensor, build: Builder) -> str | None:
        new, old = (dim if isinstance(dim, int) else 0 for dim in (operand.shape or ())[-2:])
        if not 0 < new <= _LONGEST_ROW < old:
            return f"it would not bring the operand's last axis within {_LONGEST_ROW}"


class V4Transposes(_FoldTransposes):
    """quant_batch_matmul_v4(x1, transpose(x2)) -> a flag [x2 holds 4-bit floats]"""

    name = "QuantBatchMatmulV4TransposeFusionPass"
    pattern = Op(ops.QuantBatchMatmulV4Op, x1, x2, ...)

    def why_not(self, side: int, operand: Tensor, build: Builder) -> str | None:
        if operand.dtype is not F32:
            return "the transposed operand does not hold 4-bit floats"


class WeightTransposes(_FoldTransposes):
    """weight_quant_batch_matmul_v2(transpose(x), transpose(weight)) -> flags [matrices]"""

    name = "WeightQuantBatchMatmulV2TransposeFusionPass"
    pattern = Op(ops.WeightQuantBatchMatmulV2Op, x1, x2, ...)
    targets = ("310b", "910b", "A3", "950")


class WeightTransposesWithoutFixPipe(WeightTransposes):
    """weight_quant_batch_matmul_v2(transpose(x), transpose(weight)) -> flags [matrices]"""

    name = "WeightQuantBatchMatmulV2TransposeNZFusionPass"
    targets = ("310p", "910")
