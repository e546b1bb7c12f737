"""What folds into a batch norm that has no convolution to fold into, as in models from Caffe."""

import numpy as np
from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.ir.tensors import tensor_of
from ascend_passes.engine.builder import Builder
from ascend_passes.fusions.linear.channels import rounded, scale_or_offset
from ascend_passes.matching import constant
from ascend_passes.patterns import Constant, Match, Op
from ascend_passes.patterns.rule import Rule


class BatchNormScale(Rule):
    """bn_infer(x) * c, or + c -> bn_infer(x) [c is constant, and one for each channel]"""

    name = "BatchNormScaleFusionPass"
    norm, c = Op(ops.BNInferOp, ...).called("the batch norm's result"), Constant()
    pattern = Op((ops.MulOp, ops.RealDivOp, ops.AddOp, ops.SubOp), norm, c)

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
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
        parameters = scale, build.const(rounded(offset, tensor_of(norm.offset).dtype, None))
        return build(
            ops.BNInferOp(norm.x, *parameters, norm.mean, norm.variance, epsilon=norm.epsilon)
        )
