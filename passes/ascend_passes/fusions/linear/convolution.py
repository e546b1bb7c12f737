"""What folds into a convolution."""

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.ir.tensors import tensor_of
from ascend_passes.engine.builder import Builder, require
from ascend_passes.fusions.linear.channels import fold_batch_norm, fold_binary
from ascend_passes.matching import constant_ints, known, scalar
from ascend_passes.patterns import Constant, Match, Op, Value
from ascend_passes.patterns.rule import Rule

_MAX_PAD = 255

x, c = Value(), Constant()
conv = Op(ops.FilterOp, ...).called("the result of {}")


class ConvBatchNorm(Rule):
    """bn_infer(conv(x)) -> conv(x) [constant filter, bias and statistics]"""

    name = "ConvBatchnormFusionPass"
    pattern = Op(ops.BNInferOp, conv, ...)

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        return fold_batch_norm(match.op(conv), match.root, build)


class _ConvBinary(Rule):
    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        return fold_binary(match.root, match.op(conv), match[c], build)


class ConvBias(_ConvBinary):
    """conv(x) + c -> conv(x) with a bias [c is constant, and one for each channel]"""

    name = "AABiasaddConvFusion"
    pattern = Op((ops.AddOp, ops.SubOp), conv, c)


class ConvScale(_ConvBinary):
    """conv(x) * c -> conv(x) [constant filter and bias; c is one for each channel]"""

    name = "AConv2dMulFusion"
    pattern = Op((ops.MulOp, ops.RealDivOp), conv, c)


class PadConv(Rule):
    """conv(pad(x)) -> conv(x) with pads [zeros, around the spatial axes alone; not transposed]"""

    name = "PadConv2dFusionPass"
    pad = Op(ops.PadV3Op, x, ...).called("the padded image")
    pattern = Op(ops.ConvolutionOp, pad, ...)
    takes_blocked = True  # The filter may be.

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        op, pad = match.root, match.op(self.pad)
        fill = 0 if pad.constant_values is None else scalar(pad.constant_values)
        require(pad.mode == "constant" and fill == 0, "the padding is not zeros")
        require(not op.zero_point, "the convolution pads with its zero point")
        amounts = known(constant_ints(pad.paddings), "the paddings are not constant")
        axes, image = op.axes_of(tensor_of(op.x)), build.tensor(op.x)
        around = dict(zip(axes, pad.pairs(amounts)))
        require(len(amounts) == 2 * len(axes) and min(amounts) >= 0, "the pad crops")
        require(around["N"] == around["C"] == (0, 0), "the batch or the channels are padded")
        own = op.explicit_pads(op.sizes(image), op.window(build.tensor(op.filter)))
        added = (amount for axis in op.SPATIAL for amount in around[axis])
        pads = [a + b for a, b in zip(known(own, "its auto_pad depends on a dynamic size"), added)]
        require(max(pads) <= _MAX_PAD, f"a convolution pads by {_MAX_PAD} at most")
        values = op.properties | {"pads": pads, "auto_pad": "NOTSET"}
        return build(type(op)(match[x], op.filter, op.bias, to=tensor_of(op.y), **values))
