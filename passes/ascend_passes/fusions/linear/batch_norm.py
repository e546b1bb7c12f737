"""What folds into a batch norm that has no convolution to fold into, as in models from Caffe."""

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.ir.tensors import tensor_of
from ascend_passes.engine.builder import Builder
from ascend_passes.engine.fusion import Fusion
from ascend_passes.fusions.linear.channels import either_order, rounded, scale_or_offset
from ascend_passes.matching import constant, is_constant, require_sole_use


class BatchNormScale(Fusion):
    """bn_infer(x) * c, or + c -> bn_infer(x) [c is constant, and one for each channel]"""

    name = "BatchNormScaleFusionPass"
    root = (ops.MulOp, ops.RealDivOp, ops.AddOp, ops.SubOp)

    def rewrite(self, op: ops.BinaryOp, build: Builder) -> SSAValue | None:
        for norm, other in either_order(op, ops.BNInferOp):
            if is_constant(other):
                return self._fold(op, norm, other, build)
        return None

    def _fold(
        self, op: ops.BinaryOp, norm: ops.BNInferOp, other: SSAValue, build: Builder
    ) -> SSAValue:
        import numpy as np

        require_sole_use(norm.y, "the batch norm's result")
        factor, addend = scale_or_offset(op, norm, other)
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
