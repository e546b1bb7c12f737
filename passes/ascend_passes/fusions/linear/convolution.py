"""What folds into a convolution."""

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.ir.tensors import layout_of, tensor_of
from ascend_passes.engine.builder import Builder, require
from ascend_passes.engine.fusion import Fusion
from ascend_passes.fusions.linear.channels import either_order, fold_batch_norm, fold_binary
from ascend_passes.matching import (
    constant_ints,
    is_constant,
    known,
    producer,
    require_sole_use,
    scalar,
)

_MAX_PAD = 255


class ConvBatchNorm(Fusion):
    """bn_infer(conv2d(x)) -> conv2d(x) [constant filter, bias and statistics]"""

    name = "ConvBatchnormFusionPass"
    root = ops.BNInferOp

    def rewrite(self, op: ops.BNInferOp, build: Builder) -> SSAValue | None:
        conv = producer(op.x, ops.ConvolutionOp)
        return conv and fold_batch_norm(conv, op, build)


class _ConvBinary(Fusion):
    def rewrite(self, op: ops.BinaryOp, build: Builder) -> SSAValue | None:
        for conv, other in either_order(op, ops.ConvolutionOp):
            if is_constant(other):
                return fold_binary(op, conv, other, build)
        return None


class ConvBias(_ConvBinary):
    """conv2d(x) + c -> conv2d(x) with a bias [c is constant, and one for each channel]"""

    name = "AABiasaddConvFusion"
    root = (ops.AddOp, ops.SubOp)


class ConvScale(_ConvBinary):
    """conv2d(x) * c -> conv2d(x) [constant filter and bias; c is one for each channel]"""

    name = "AConv2dMulFusion"
    root = (ops.MulOp, ops.RealDivOp)


class PadConv(Fusion):
    """conv2d(pad(x)) -> conv2d(x) with pads [zeros, around height and width alone]"""

    name = "PadConv2dFusionPass"
    root = ops.ConvolutionOp

    def rewrite(self, op: ops.ConvolutionOp, build: Builder) -> SSAValue | None:
        if not (pad := producer(op.x, ops.PadV3Op)):
            return None
        fill = 0 if pad.constant_values is None else scalar(pad.constant_values)
        require(pad.mode == "constant" and fill == 0, "the padding is not zeros")
        require_sole_use(pad.y, "the padded image")
        amounts = known(constant_ints(pad.paddings), "the paddings are not constant")
        around = dict(zip(layout_of(op.x).axes(4), pad.pairs(amounts)))
        require(len(amounts) == 8 and min(amounts) >= 0, "the pad crops")
        require(around["N"] == around["C"] == (0, 0), "the batch or the channels are padded")
        pads = [a + b for a, b in zip(op.pads, around["H"] + around["W"])]
        require(max(pads) <= _MAX_PAD, f"a convolution pads by {_MAX_PAD} at most")
        values = op.properties | {"pads": pads}
        return build(type(op)(pad.x, op.filter, op.bias, to=tensor_of(op.y), **values))
