"""What folds into a batch norm that has no convolution to fold into, as in models from Caffe."""

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.ir.tensors import tensor_of
from ascend_passes.engine.builder import Builder
from ascend_passes.fusions.linear.channels import rounded, scale_or_offset
from ascend_passes.matching import constant
from ascend_passes.patterns import (
    Constant,
    Match,
    Op,
)
from ascend_passes.patterns.rule import Rule


class BatchNormScale(Rule):
    """bn_infer(x) * c, or + c -> bn_infer(x) [c is constant, and one for each channel]"""

    name = "BatchNormScaleFusionPass"
    norm, c = Op(ops.BNInferOp, ...).called("the batch norm's result"), Constant()
    pattern = Op((ops.MulOp, ops.RealDivOp, ops.AddOp, ops.SubOp), norm, c)

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        import numpy as np

        norm = match.op(self.norm)
        factor, addend = scale_or_offset(match.root, norm, match[self.c])
        scale, offset = norm.scale, constant(norm.offset, "the offset").astype(np.float64)
        with np.errstate(all="ignore"):
            if factor is not None:
                scaled = constant(scale, "the scale").astype(np.float64) * factor
                scale = build.const(rounded(scaled, tensor_of(scale).dtype))
                offset *= factor
            if addend is not None:
                offset += addend
        # As one channel: an offset does no harm by being small beside the others.
        parameters = scale, build.const(rounded(offset[None], tensor_of(norm.offset).dtype)[0])
        return build(
            ops.BNInferOp(norm.x, *parameters, norm.mean, norm.variance, epsilon=norm.epsilon)
        )
