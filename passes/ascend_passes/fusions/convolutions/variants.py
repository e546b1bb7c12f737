"""Depthwise and deformable convolutions, as ordinary ones."""

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_passes import Builder, Fusion, Stage, require


class _Respelling(Fusion):
    stage = Stage.CLEAN
    lowers = True
    exact = True


class DepthwiseFilter(_Respelling):
    """depthwise_conv2d(x, w) -> depthwise_conv2d(x, reshape(w)), with a C of 1 [NCHW or HWCN]"""

    name = "ADepthwiseFusionPass"
    root = ops.DepthwiseConv2DOp

    def rewrite(self, op: ops.DepthwiseConv2DOp, build: Builder) -> SSAValue | None:
        filter = build.tensor(op.filter)
        if (shape := op.filter_reshape(filter)) is None:
            return None
        reshaped = build(ops.ReshapeOp(op.filter, build.ints(shape), to=filter.layout))
        values = op.property_values()
        return build(ops.DepthwiseConv2DOp(op.x, reshaped, op.bias, to=op.requested, **values))


class DepthwiseToConv(_Respelling):
    """depthwise_conv2d -> conv2d with a group for each channel [before 950, x is dynamic]"""

    name = "DepthwiseToConv2dFusionPass"
    root = ops.DepthwiseConv2DOp

    def rewrite(self, op: ops.DepthwiseConv2DOp, build: Builder) -> SSAValue:
        target, is_static = build.options.target, build.tensor(op.x).static_shape is not None
        require(target.name == "950" or not is_static, f"{target} has a kernel for a static x")
        require(not op.filter_reshape(build.tensor(op.filter)), "the filter's C is not 1 yet")
        return build(ops.Conv2DOp(*op.operands, to=op.requested, **op.property_values()))


class SplitDeformable(_Respelling):
    """deformable_conv2d -> conv2d(deformable_offsets(x, offsets)) [an NCHW or HWCN filter]"""

    name = "ADeformableConv2dPass"
    root = ops.DeformableConv2DOp

    def rewrite(self, op: ops.DeformableConv2DOp, build: Builder) -> SSAValue:
        x, filter = build.tensor(op.x), build.tensor(op.filter)
        require(op.axes_of(filter) in ("NCHW", "HWCN"), "the filter is not NCHW or HWCN")
        samples = build(ops.DeformableOffsetsOp(op.x, op.offsets, **op.sampling(filter)))
        return build(ops.Conv2DOp(samples, op.filter, op.bias, **op.weighing(x, filter)))
