"""The quantisation ops around and between integer convolutions and products."""

import math
from collections.abc import Sequence

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import I8
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops.fused import FusedOp
from ascend_dialect.ops.traits import Cube, has
from ascend_passes.engine.builder import Builder, require
from ascend_passes.engine.fusion import Stage
from ascend_passes.fusions.quantization.codes import Grid, NpuQuantFusion, weight_codes
from ascend_passes.matching import producer, scalar


class SplitQLinear(NpuQuantFusion):
    """q_linear_conv or q_linear_mat_mul -> the float op between QDQ ops [for an NPU]"""

    name = "QLinearToQdqPass"
    root = (ops.QLinearConvOp, ops.QLinearMatMulOp)
    stage = Stage.CLEAN

    def rewrite(self, op: FusedOp, build: Builder) -> Sequence[SSAValue]:
        body, results = op.expansion(build.tensor)
        for part in body.ops:
            build.insert(part)
        build.may_add_nodes = True
        return results


def _quantizer_of(op: ops.DequantizeLinearOp) -> ops.QuantizeLinearOp | None:
    """The op that made the codes, if it took them from floats of the same dtype."""
    first = producer(op.x, ops.QuantizeLinearOp)
    return first if first and tensor_of(first.x).dtype is tensor_of(op.y).dtype else None


class QuantizeOnce(NpuQuantFusion):
    """ascend_quant of a QDQ pair with the same grid -> ascend_quant alone [for an NPU]"""

    name = "QdqBeforeQuantRemovePass"
    root = ops.AscendQuantOp
    stage = Stage.LATE

    def rewrite(self, op: ops.AscendQuantOp, build: Builder) -> SSAValue | None:
        add = producer(op.x, ops.AddOp)
        shift, x = (scalar(add.x2), add.x1) if add else (0, op.x)
        pad = producer(x, ops.PadV3Op)
        second = producer(pad.x if pad else x, ops.DequantizeLinearOp)
        if shift is None or second is None or (first := _quantizer_of(second)) is None:
            return None
        require(not pad or pad.constant_values is None, "the padding is not zeros")
        scale, zero_point = Grid.of(second).per_tensor()
        precision = 2.0 ** (2 - tensor_of(x).dtype.digits)
        is_same = (
            Grid.of(first).per_tensor() == (scale, zero_point)
            and math.isclose(op.scale * scale, 1, rel_tol=2**-22)
            and math.isclose(op.offset + shift / scale, zero_point, rel_tol=precision)
        )
        require(is_same and op.round_mode == "Round" and not op.sqrt_mode, "the grids differ")
        x = build(ops.PadV3Op(first.x, pad.paddings, **pad.property_values())) if pad else first.x
        x = build(ops.AddOp(x, add.x2)) if add else x
        return build(ops.AscendQuantOp(x, **op.property_values()))


def _ascend_quant(op: ops.QuantizeLinearOp, build: Builder) -> SSAValue:
    scale, zero_point = Grid.of(op).per_tensor()
    return build(ops.AscendQuantOp(op.x, scale=1 / scale, offset=zero_point))


class QdqToAscend(NpuQuantFusion):
    """quantize_linear, dequantize_linear -> ascend_quant, ascend_anti_quant [for an NPU]"""

    name = "QdqToAscendQuantPass"
    root = (ops.QuantizeLinearOp, ops.DequantizeLinearOp)
    stage = Stage.LOWER

    def rewrite(
        self, op: ops.QuantizeLinearOp | ops.DequantizeLinearOp, build: Builder
    ) -> SSAValue | None:
        require(tensor_of(op.x).rank != 0, "Huawei's ops take no scalar")
        users = [use.operation for use in op.y.uses]
        # ATC would read AscendQuant's offset as the zero point of an integer Cube op. A float one
        # was not fused, and the note that says so finds it by the QDQ ops in front of it.
        if any(has(user, Cube) for user in users):
            return None
        if isinstance(op, ops.QuantizeLinearOp):
            if all(isinstance(user, ops.DequantizeLinearOp) for user in users):
                return None  # Each of those takes it along.
            require(tensor_of(op.y).dtype is I8, "ascend_quant gives only i8")
            return _ascend_quant(op, build)
        scale, zero_point = Grid.of(op).per_tensor()
        if (weight := weight_codes(op)) is not None:
            codes = build.const(weight, tensor_of(op.x).layout)
        elif first := producer(op.x, ops.QuantizeLinearOp):
            codes = _ascend_quant(first, build)
        else:
            require(tensor_of(codes := op.x).dtype is I8, "ascend_anti_quant takes only i8")
        dtype = tensor_of(op.y).dtype
        return build(ops.AscendAntiQuantOp(codes, scale=scale, offset=-zero_point, to=dtype))
