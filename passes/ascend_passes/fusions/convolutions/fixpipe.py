"""What 950 does to a convolution's sums as it stores them: scaling, and a ReLU."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import F16, F32, I8, I32, UI64
from ascend_dialect.ops.quantization import unpack_offsets
from ascend_passes import Builder, Fusion, Rule, Stage, require
from ascend_passes.matching import constant, is_constant, known, require_plain, sole_user
from ascend_passes.patterns import Match, Op, Value

_Scaling = ops.AscendDequantOp | ops.AscendRequantOp


def _convolution(conv: ops.ConvolutionOp, build: Builder) -> tuple[SSAValue | None, dict[str, Any]]:
    """The bias and the properties of the op that takes the place of `conv`."""
    require_plain(conv)
    axes = [conv.axes_of(build.tensor(each)) for each in (conv.x, conv.filter)]
    first, spatial = conv.channels_first, conv.SPATIAL
    is_paired = axes in ([first, first], [f"N{spatial}C", f"{spatial}CN"])
    require(is_paired, f"the kernel takes no {axes[1]} filter for an {axes[0]} image")
    sums = I32 if build.tensor(conv.x).dtype is I8 else build.tensor(conv.x).dtype
    fits = all(build.tensor(each).dtype is sums for each in (conv.bias, conv.y) if each)
    require(fits, f"the bias or the result is not {sums}")
    values, bias = conv.property_values(), conv.bias
    values["offset_x"] = zero_point = values.pop("zero_point")
    if zero_point:  # The new op only pads with it, so the bias takes it from x.
        others = tuple(i for i, axis in enumerate(axes[1]) if axis != "N")
        total = constant(conv.filter, "the filter").sum(others, dtype=np.int64) * -zero_point
        bias = build.const((total + (constant(bias, "the bias") if bias else 0)).astype(np.int32))
    return bias, values


def _scale(op: _Scaling, conv: ops.ConvolutionOp, build: Builder) -> SSAValue:
    """The op's scales, which the kernel must be able to apply."""
    scale, axes = build.tensor(op.operands[1]), conv.axes_of(build.tensor(conv.x))
    require(scale.dtype is UI64 and scale.rank == 1, "the scale is not a list of ui64")
    require(scale.size == 1 or axes[op.axis] == "C", "the scales do not run along the channels")
    if isinstance(op, ops.AscendDequantOp):
        require(not op.sqrt_mode, "the scale is applied twice")
        require(op.requested.dtype is F16, "the sums are not dequantised to f16")
    return op.operands[1]


class _Tail(NamedTuple):
    """What is done to the sums for one result."""

    y: SSAValue
    scale: SSAValue | None = None
    relu: bool = False


def _tail(user: Operation, conv: ops.ConvolutionOp, build: Builder) -> _Tail | None:
    if user.parent is not conv.parent:
        return None
    if isinstance(user, ops.ReluOp):
        return _Tail(user.y, None, True)
    if not isinstance(user, _Scaling):
        return None
    scale, relu = _scale(user, conv, build), sole_user(user.y)
    # The kernel's ReLU comes before the offset.
    has_no_offset = isinstance(user, ops.AscendDequantOp) or (
        is_constant(scale) and not unpack_offsets(constant(scale, "the scale")).any()
    )
    if isinstance(relu, ops.ReluOp) and has_no_offset:
        return _Tail(relu.y, scale, True)
    return _Tail(user.y, scale, user.relu_flag)


class ExtendConv(Fusion):
    """conv2d, then relu, (de/re)quant or both -> extend_conv2d [f16 or i8; up to two results]"""

    name = "Conv2DPostCubeToExtendConv2DFusionPass"
    root = (ops.Conv2DOp, ops.Conv2DV2Op)
    targets = ("950",)
    stage = Stage.LOWER
    lowers = True
    exact = True

    def rewrite(self, op: ops.ConvolutionOp, build: Builder) -> Sequence[SSAValue] | None:
        found = [_tail(use.operation, op, build) for use in op.y.uses]
        if not (tails := [tail for tail in found if tail]):
            return None
        dtype = build.tensor(op.x).dtype
        require(dtype is not F32, "extend_conv2d has no kernel for f32: try --precision-mode=fp16")
        if len(found) > min(len(tails), 2):
            tails = [tails[0], _Tail(op.y)]
        is_scaled = dtype is not I8 or all(tail.scale for tail in tails)
        require(is_scaled, "the i32 sums are also used as they are, or in more than two ways")
        bias, values = _convolution(op, build)
        for index, tail in enumerate(tails):
            values[f"enable_relu{index}"] = tail.relu
            values[f"dtype{index}"] = build.tensor(tail.y).dtype if tail.scale else None
        operands = op.x, op.filter, bias, *(tail.scale for tail in tails)
        values |= {"dual_output": len(tails) > 1, "result_count": len(tails)}
        build(new := ops.ExtendConv2DOp(*operands, **values))
        for tail, y in zip(tails, new.results):
            build.replace(tail.y, y)
        return ()


class QuantConv3D(Rule):
    """ascend_dequant(conv3d(x)) -> quant_conv3d(x) [i8 to f16, with no sqrt_mode or relu_flag]"""

    name = "Conv3DDequantToQuantConv3DFusionPass"
    conv = Op(ops.Conv3DOp, ...).called("the convolution's result")
    pattern = Op(ops.AscendDequantOp, conv, ...)
    targets = ("950",)
    stage = Stage.LOWER
    lowers = True
    exact = True

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        conv = match.op(self.conv)
        require(not match.root.relu_flag, "the kernel has no ReLU")
        scale, (bias, values) = _scale(match.root, conv, build), _convolution(conv, build)
        channels: Any = conv.filter_dims(build.tensor(conv.filter))["N"]
        if build.tensor(scale).size != channels:
            require(isinstance(channels, int), "the number of channels is dynamic")
            scale = build.const(constant(scale, "the only scale").repeat(channels))
        return build(ops.QuantConv3DOp(conv.x, conv.filter, scale, bias, **values))


class QuantBesideConv(Rule):
    """dequant(squeeze(conv2d(unsqueeze(quant(x))))) -> the same with the views outside [3-D x]"""

    name = "QuantUnsqueezeConv2DFusionPass"
    quant = Op(ops.AscendQuantOp, Value())
    unsqueeze = Op(ops.UnsqueezeOp, quant)
    conv = Op(ops.Conv2DOp, unsqueeze, ...)
    squeeze = Op(ops.SqueezeOp, conv)
    dequant = Op(ops.AscendDequantOp, squeeze, ...)
    _ACTIVATIONS = ops.EluOp, ops.LeakyReluOp, ops.PReluOp, ops.ReluOp, ops.SigmoidOp, ops.TanhOp
    pattern = Op(_ACTIVATIONS, dequant, ...).skippable()
    targets = ("950",)
    stage = Stage.LOWER
    lowers = True
    exact = True

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        def on(x: SSAValue, op: Any, **changes: object) -> SSAValue:
            values = op.property_values() | changes
            to = build.tensor(op.y).dtype
            return build(type(op)(x, *op.in_place(op.operands)[1:], to=to, **values))

        quant, squeeze = match.op(self.quant), match.op(self.squeeze)
        dequant = match.op(self.dequant)
        require(build.tensor(quant.x).rank == 3, "x is not 3-dimensional")
        sums = known(build.tensor(squeeze.x).shape, "the rank of the sums is unknown")
        gone = [a % 4 for a in squeeze.axis] or [a for a in range(4) if sums[a] == 1]
        require(len(gone) == 1, "the squeeze does not take away one axis")
        y = on(on(on(quant.x, match.op(self.unsqueeze)), quant), match.op(self.conv))
        y = on(y, dequant, axis=[a for a in range(4) if a not in gone][dequant.axis])
        if match.root is not dequant:
            is_one = all(build.tensor(x).shape in ((), (1,)) for x in match.root.operands[1:])
            require(is_one, "the activation has more than one slope")
            y = on(y, match.root)
        return build(ops.SqueezeOp(y, axis=gone))
