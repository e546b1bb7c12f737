"""Normalisations and softmax."""

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import F16, F32
from ascend_dialect.ir.dims import Dim, normal_axis
from ascend_dialect.ir.tensors import Tensor, tensor_of, unknown_shape
from ascend_dialect.ops.fused import Body
from ascend_tools.ge.ops.table import (
    Implied,
    Tolerated,
    Unread,
    image_format,
    lowers,
    named_axes,
    prototype,
    same_names,
)


def _is_image(op: ops.BNInferOp) -> bool:
    return tensor_of(op.x).rank in (4, 5)  # In lower ranks, GE's NCHW does not start with N.


_BATCH_NORM = "x scale offset mean variance"
same_names("BNInfer", _BATCH_NORM, when=_is_image, layouts=named_axes(0))
prototype(
    "BatchNorm",
    ops.BNInferOp,
    _BATCH_NORM,
    "y batch_mean! batch_variance! reserve_space_1! reserve_space_2! reserve_space_3!",
    {
        "is_training": Implied(lambda op: False, True),
        "data_format": Implied(image_format, "NHWC"),
        "exponential_avg_factor": Unread(lambda op: 1.0),
        "onnx": Tolerated(["onnx"]),  # ATC's ONNX parser marks its nodes so.
    },
    _is_image,
    {"epsilon": 1e-4},
    layouts=named_axes(0),
)


@lowers(ops.BNInferOp)
def _bn_infer(op: ops.BNInferOp, build: Body) -> SSAValue | None:
    """GE's op needs an image, and parameters in f32."""
    rank = tensor_of(op.x).rank
    extra = range(rank or 4, 4)
    if not extra and all(tensor_of(each).dtype is F32 for each in op.operands[1:]):
        return None
    x = build(ops.UnsqueezeOp(op.x, axes=extra)) if extra else op.x
    parameters = [
        each if tensor_of(each).dtype is F32 else build(ops.CastOp(each, to=F32))
        for each in op.operands[1:]
    ]
    y = build(ops.BNInferOp(x, *parameters, epsilon=op.epsilon))
    return build(ops.SqueezeOp(y, axis=extra)) if extra else y


def _statistic(x: Tensor, axis: int) -> Tensor:
    """A mean, variance or rstd: x's shape, with 1 for each axis from `axis` on."""
    if x.shape is None:
        return Tensor(x.dtype, None)
    first = normal_axis(axis, len(x.shape))
    return x.with_shape(x.shape[:first] + (1,) * (len(x.shape) - first))


def _over_gamma(op: ops.RmsNormOp | ops.AddRmsNormOp | ops.AddLayerNormOp) -> Tensor:
    return _statistic(tensor_of(op.y).with_dtype(F32), -(tensor_of(op.gamma).rank or 1))


same_names(
    "LayerNorm",
    "x gamma beta",
    "y mean! variance!",
    unused_output=lambda op: _statistic(tensor_of(op.y), op.begin_norm_axis),
)
prototype(
    "LayerNormV3", ops.LayerNormOp, "x gamma beta", "y mean! rstd!", defaults={"epsilon": 1e-5}
)
same_names("RmsNorm", "x gamma", "y rstd!", unused_output=_over_gamma)
same_names("AddRmsNorm", "x1 x2 gamma", "y rstd! x", unused_output=_over_gamma)
same_names(
    "AddLayerNorm",
    "x1 x2 gamma beta bias!",
    "y mean! rstd! x",
    {"additional_output": Implied(lambda op: True, False)},
    unused_output=_over_gamma,
)


def _over_last_axis(op: ops.SoftmaxV2Op) -> bool:
    return op.axes in ((-1,), ((tensor_of(op.x).rank or 0) - 1,))


# ATC's parser so marks a Softmax from before opset 13, which spans all axes from its own on.
_FLATTENS = Tolerated([1], when=_over_last_axis)
same_names("SoftmaxV2", "x", "y", {"half_to_float": False, "need_fusion": _FLATTENS})
same_names("LogSoftmaxV2", "logits", "logsoftmax")

_CHANNELS_FIRST = "NCHW"
"""What ATC's ONNX plugin calls it, in every rank."""

same_names(
    "InstanceNorm",
    "x gamma beta",
    "y mean! variance!",
    {"data_format": Implied(lambda op: _CHANNELS_FIRST, "NDHWC")},
    unused_output=lambda op: _statistic(tensor_of(op.y), 2).with_dtype(tensor_of(op.gamma).dtype),
)


def _channels(op: ops.GroupNormOp) -> Dim | None:
    return (tensor_of(op.x).shape or (None, None))[1]


def _for_each_group(op: ops.GroupNormOp | ops.GroupNormSiluOp) -> Tensor:
    x = tensor_of(op.x)
    return Tensor(x.dtype, ((x.shape or unknown_shape(1))[0], op.num_groups))


def _takes_group_norm(op: ops.GroupNormOp) -> bool:
    is_per_channel = not op.is_per_group or _channels(op) == op.num_groups
    return is_per_channel and op.requested.dtype in (F16, F32)


same_names(
    "GroupNorm",
    "x gamma beta",
    "y mean! variance!",
    {"data_format": _CHANNELS_FIRST, "is_training": Unread(lambda op: True)},
    _takes_group_norm,
    unused_output=_for_each_group,
)
same_names(
    "GroupNormSilu",
    "x gamma beta",
    "y mean! rstd!",
    {"activate_silu": True},
    unused_output=_for_each_group,
)
