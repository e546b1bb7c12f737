"""The newer targets' kernels in three dimensions, which also serve transposed 2-D convolutions."""

from collections.abc import Sequence
from typing import Any

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import BF16, F16, F32
from ascend_dialect.formats import ND, Layout
from ascend_passes import Builder, Fusion, Stage, require
from ascend_passes.matching import (
    known,
    producer,
    require_plain,
    stops_reading,
    transposed,
)


class _Lowering(Fusion):
    targets = ("950",)
    stage = Stage.LOWER
    lowers = True
    exact = True


def _is_node(op: object, type: str) -> bool:
    return isinstance(op, ops.OpaqueOp) and op.op_type == type


class Conv3DToV2(_Lowering):
    """conv3d -> conv3d_v2 [f16, bf16 or f32; before 950, static and not in a UB fusion]"""

    name = "Conv3dToConv3dV2FusionPass"
    root = ops.Conv3DOp
    targets = ("910b", "A3", "950")

    def rewrite(self, op: ops.Conv3DOp, build: Builder) -> SSAValue:
        dtype, is_950 = build.tensor(op.x).dtype, build.options.target.name == "950"
        require(op.requested.dtype is dtype, f"the result is not {dtype}")
        bias = F32 if dtype is BF16 and not is_950 else dtype
        require(op.bias is None or build.tensor(op.bias).dtype is bias, f"the bias is not {bias}")
        if is_950:
            require_plain(op)
        else:
            is_static = all(build.tensor(x).static_shape is not None for x in op.operands)
            require(is_static, "a shape is dynamic")
            self._require_no_ub_fusion(op, build)
        return build(ops.Conv3DV2Op(*op.operands, to=op.requested, **op.property_values()))

    def _require_no_ub_fusion(self, op: ops.Conv3DOp, build: Builder) -> None:
        """ATC joins the older kernel with these neighbours."""
        users = [use.operation for use in op.y.uses]
        require(not any(_is_node(user, "FixPipe") for user in users), "a FixPipe reads the result")
        if (x := build.tensor(op.x)).dtype is F16:
            is_calibrated = any(_is_node(y.owner, "IFMR") for user in users for y in user.operands)
            require(not is_calibrated, "an op reads the result together with an IFMR's")
            source = producer(op.x, ops.TransDataOp)
            if source and x.layout.is_blocked and build.tensor(source.x).layout.format == "NDHWC":
                require(known(x.static_shape, "x is dynamic")[-1] % 16, "x comes from NDHWC")


def _explicit(op: ops.TransposedConvolutionOp) -> dict[str, Any]:
    require_plain(op)
    return known(op.explicit_values(), "its padding depends on a dynamic size")


def _named(x: SSAValue, layout: Layout, build: Builder) -> SSAValue:
    """An ND value with its axes named."""
    if layout == ND:
        return x
    return build(ops.ReshapeOp(x, build.ints([0] * len(layout.format)), to=layout))


def _with_depth(x: SSAValue, axes: str, build: Builder) -> SSAValue:
    deep = build(ops.UnsqueezeOp(x, axes=[axes.index("H")]))
    format = axes.replace("H", "DH")
    return _named(deep, ND if format == "NCDHW" else Layout(format, format), build)


class TransposedConvTo3D(_Lowering):
    """conv2d_transpose -> squeeze(conv3d_transpose(unsqueeze(x), unsqueeze(w))) [floats]"""

    name = "Conv2DTransposeToV2FusionPass"
    root = ops.Conv2DTransposeOp

    def rewrite(self, op: ops.Conv2DTransposeOp, build: Builder) -> SSAValue:
        x, result, values = build.tensor(op.x), op.requested, _explicit(op)
        require(x.dtype in (F16, BF16, F32), f"950 has no kernel for {x.dtype}")
        stops_reading(build, [op.input_size])
        depth = op.axes_of(x).index("H")

        def deeper(entries: Sequence[int], neutral: int) -> list[int]:
            return [*entries[:depth], neutral, *entries[depth:]]

        for name, neutral in (("strides", 1), ("dilations", 1), ("output_padding", 0)):
            values[name] = deeper(values[name], neutral)
        values["pads"] = [0, 0, *values["pads"]]
        given = build.tensor(op.input_size).ints or ()
        size = build.ints(deeper(given, 1) if any(given) else [0] * 5)
        images = [_with_depth(y, op.axes_of(build.tensor(y)), build) for y in (op.x, op.filter)]
        y = build(ops.Conv3DTransposeOp(size, *images, op.bias, to=result.dtype, **values))
        return _named(build(ops.SqueezeOp(y, axis=[depth])), result.layout, build)


def _is_better_channel_last(op: ops.Conv3DTransposeOp, build: Builder) -> bool:
    """Upstream's rule for the filters that it gives the kernel as NDHWC."""
    filter = build.tensor(op.filter)
    if op.axes_of(filter) != "NCDHW" or op.groups > 1 or filter.dtype is BF16:
        return False
    n, c, depth, height, width = filter.static_shape or (0,) * 5
    is_wide = (c == 16 or c >= 32) and c > height * width
    return depth * height * width > 1 and is_wide and max(n, c) < 1.5 * min(n, c)


class TransposedConvToV2(_Lowering):
    """conv3d_transpose -> conv3d_transpose_v2, with some filters transposed [f16, bf16 or f32]"""

    name = "Conv3DTransposeToV2FusionPass"
    root = ops.Conv3DTransposeOp

    def rewrite(self, op: ops.Conv3DTransposeOp, build: Builder) -> SSAValue:
        filter, values = op.filter, _explicit(op)
        dtype = build.tensor(filter).dtype
        require(dtype in (F16, BF16, F32), f"950 has no kernel for {dtype}")
        if _is_better_channel_last(op, build):
            filter = transposed(build, filter, (0, 2, 3, 4, 1), Layout("NDHWC", "NDHWC"))
        operands = op.input_size, op.x, filter, op.bias
        return build(ops.Conv3DTransposeV2Op(*operands, to=op.requested, **values))
