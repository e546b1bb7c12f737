"""Which ONNX nodes become which typed ops. A rule refuses any form that it cannot model exactly."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import F32, F64, I32, I64, OPAQUE, DType
from ascend_dialect.errors import check
from ascend_dialect.ir.constants import array_source
from ascend_dialect.ir.dims import Dim, normal_axes, normal_axis
from ascend_dialect.ir.tensors import Tensor
from ascend_tools.onnx.mappings import ATTRIBUTES, REDUCTIONS, SAME_OPERANDS
from ascend_tools.onnx.node import Node
from ascend_tools.onnx.value_types import dtype_for

Rule: TypeAlias = Callable[[Node], ops.TypedOp]

RULES: dict[str, Rule] = {}

MODELLED_OPSETS = range(7, 30)
"""Before these, broadcasting was different. After them, an op may have changed its meaning."""


_ENDLESS = "runtimes disagree on going backwards to the largest integer"


def rule(*op_types: str) -> Callable[[Rule], Rule]:
    def register(function: Rule) -> Rule:
        RULES.update(dict.fromkeys(op_types, function))
        return function

    return register


def _same_operands(op_type: str, kind: type[ops.TypedOp]) -> Rule:
    def convert(node: Node) -> ops.TypedOp:
        check(len(node.inputs) == 2 or not issubclass(kind, ops.BinaryOp), "needs two inputs")
        renamed = ATTRIBUTES.get(op_type, {}).items()
        return kind(*node.inputs, **{ours: node.attribute(*theirs) for ours, theirs in renamed})

    return convert


def _reduction(kind: type[ops.TypedOp]) -> Rule:
    def convert(node: Node) -> ops.TypedOp:
        return kind(
            node[0],
            node.optional(1) or node.build.ints(node.attribute("axes", ())),
            keep_dims=node.attribute("keepdims", 1),
            noop_with_empty_axes=node.attribute("noop_with_empty_axes", 0),
        )

    return convert


RULES.update({name: _same_operands(name, kind) for name, kind in SAME_OPERANDS.items()})
RULES.update({name: _reduction(kind) for name, kind in REDUCTIONS.items()})
RULES["Sum"] = _same_operands("Sum", ops.AddOp)


def _constant(value: SSAValue) -> Any:
    """The array of a constant input."""
    owner = value.owner
    check(isinstance(owner, ops.ConstOp), "an input is not constant")
    assert isinstance(owner, ops.ConstOp)
    return owner.array()


def _cast_target(node: Node, dtype: DType) -> DType:
    node.ignore("saturate", "round_mode")  # They bear on 8-bit floats alone.
    check(dtype is not OPAQUE and not (dtype.is_float and dtype.size == 1), "it may saturate")
    return dtype


@rule("Cast")
def _cast(node: Node) -> ops.TypedOp:
    return ops.CastOp(node[0], to=_cast_target(node, dtype_for(node.attribute("to"))))


@rule("CastLike")
def _cast_like(node: Node) -> ops.TypedOp:
    _cast_target(node, node.tensor(1).dtype)
    return ops.CastLikeOp(node[0], node[1])


@rule("Pow")
def _pow(node: Node) -> ops.TypedOp:
    dtype, exponent = node.tensor(0).dtype, node[1]
    if node.tensor(1).dtype is not dtype:
        array = _constant(exponent)
        with np.errstate(all="ignore"):
            converted = array.astype(dtype.numpy)
        check(converted.tolist() == array.tolist(), "the exponent does not convert exactly")
        exponent = node.build.const(converted)
    return ops.PowOp(node[0], exponent)


@rule("Mod")
def _mod(node: Node) -> ops.TypedOp:
    node.expect(fmod=0)
    check(node.tensor().dtype.is_int, "the inputs are floats")
    return ops.FloorModOp(node[0], node[1])


def _attribute_scalar(node: Node, value: float) -> SSAValue:
    """A float attribute in the dtype of the first input."""
    dtype = node.tensor().dtype
    check(dtype.is_float, "the input does not hold floats")
    with np.errstate(all="ignore"):
        return node.build.const(np.array(value).astype(dtype.numpy))


@rule("Clip")
def _clip(node: Node) -> ops.TypedOp:
    if node.opset < 11:
        limits = node.attribute("min", F32.min), node.attribute("max", F32.max)
        return ops.ClipByValueOp(node[0], *(_attribute_scalar(node, each) for each in limits))
    dtype = node.tensor().dtype
    low = node.optional(1) or node.build.scalar(dtype.min, dtype)
    high = node.optional(2) or node.build.scalar(dtype.max, dtype)
    check(node.build.tensor(low).rank == node.build.tensor(high).rank == 0, "a bound is no scalar")
    return ops.ClipByValueOp(node[0], low, high)


@rule("Dropout")
def _dropout(node: Node) -> ops.TypedOp:
    node.ignore("ratio", "seed")
    check(node.optional(2) is None or node.tensor(2).ints == (0,), "it may be training")
    return ops.IdentityOp(node[0])


@rule("Transpose")
def _transpose(node: Node) -> ops.TypedOp:
    perm = node.attribute("perm", None) or range(len(node.shape()))[::-1]
    return ops.TransposeOp(node[0], node.build.ints(perm))


@rule("Shape")
def _shape(node: Node) -> ops.TypedOp:
    start, end = node.attribute("start", 0), node.attribute("end", None)
    return ops.ShapeOp(node[0], to=I64, start=start, end=end)


@rule("Reshape")
def _reshape(node: Node) -> ops.TypedOp:
    return ops.ReshapeOp(node[0], node[1], allowzero=node.attribute("allowzero", 0))


@rule("Squeeze")
def _squeeze(node: Node) -> ops.TypedOp:
    axes = node.ints(1, "axes")
    check(axes is None or axes, "runtimes disagree on an empty list")
    return ops.SqueezeOp(node[0], axis=axes)


@rule("Unsqueeze")
def _unsqueeze(node: Node) -> ops.TypedOp:
    axes = node.ints(1, "axes")
    check(axes, "there are no axes")
    return ops.UnsqueezeOp(node[0], axes=axes)


@rule("Expand")
def _expand(node: Node) -> ops.TypedOp:
    return ops.ExpandOp(node[0], node[1])


@rule("ConstantOfShape")
def _constant_of_shape(node: Node) -> ops.TypedOp:
    proto = node.attribute("value", None)
    return ops.FillOp(node[0], node.build.scalar(0, F32) if proto is None else node.constant(proto))


@rule("Range")
def _range(node: Node) -> ops.TypedOp:
    dtype = node.tensor().dtype
    check(dtype.is_int or dtype in (F32, F64), "narrow floats are summed in another type")
    return ops.RangeOp(*node.inputs)


@rule("Concat")
def _concat(node: Node) -> ops.TypedOp:
    return ops.ConcatDOp(*node.inputs, concat_dim=node.attribute("axis"))


@rule("Split")
def _split(node: Node) -> ops.TypedOp:
    axis, count, sizes = node.attribute("axis", 0), node.output_count, node.ints(1, "split")
    if not sizes:
        size = node.shape()[normal_axis(axis, len(node.shape()))]
        check(isinstance(size, int), "the dimension is dynamic")
        assert isinstance(size, int)
        check(node.attribute("num_outputs", size % count or count) == count, "it is uneven")
        check(node.opset >= 18 or size % count == 0, "it is uneven")
        piece = -(-size // count)
        sizes = [piece] * (count - 1) + [size - piece * (count - 1)]
    check(len(sizes) == count, "there is not one size for each output")
    return ops.SplitVDOp(node[0], size_splits=sizes, split_dim=axis)


@rule("Slice")
def _slice(node: Node) -> ops.TypedOp:
    build = node.build
    if node.opset < 10:
        starts, ends = build.ints(node.attribute("starts")), build.ints(node.attribute("ends"))
        listed = node.attribute("axes", None)
        axes = build.ints(listed) if listed else None
    else:
        starts, ends, axes = node[1], node[2], node.optional(3)
    steps, first = node.optional(4), build.tensor(starts)
    if axes is None or steps is None:
        count = first.size
        check(isinstance(count, int) and count <= 64, "the number of axes is unknown")
        assert isinstance(count, int)
        axes = axes or build.ints(range(count), first.dtype)
        steps = steps or build.ints([1] * count, first.dtype)
    for end, step in zip(build.tensor(ends).elements or (), build.tensor(steps).elements or ()):
        # onnxruntime goes back to the first element here, where the standard takes nothing.
        check(end not in (I32.max, I64.max) or not isinstance(step, int) or step > 0, _ENDLESS)
    return ops.StridedSliceV2Op(node[0], starts, ends, axes, steps)


@rule("Pad")
def _pad(node: Node) -> ops.TypedOp:
    if node.opset < 11:
        pads = node.build.ints(node.attribute("pads"))
        value = _attribute_scalar(node, node.attribute("value", 0.0))
    else:
        pads, value = node[1], node.optional(2)
    if (axes := node.ints(3)) is not None:
        rank, listed = len(node.shape()), node.ints(1) or ()
        check(len(listed) == 2 * len(axes), "there are not two pads for each axis")
        places = [axis + side for side in (0, rank) for axis in normal_axes(axes, rank)]
        amounts = dict(zip(places, listed))
        pads = node.build.ints(amounts.get(place, 0) for place in range(2 * rank))
    mode = node.attribute("mode", "constant")
    return ops.PadV3Op(node[0], pads, value, mode=mode, paddings_contiguous=False)


@rule("Gather")
def _gather(node: Node) -> ops.TypedOp:
    return ops.GatherV2Op(node[0], node[1], node.build.scalar(node.attribute("axis", 0), I64))


@rule("GatherND")
def _gather_nd(node: Node) -> ops.TypedOp:
    node.expect(batch_dims=0)
    return ops.GatherNdOp(node[0], node[1])


def _pair(node: Node, name: str, default: Any = (1, 1)) -> list[int]:
    """A list for height and width, as one for NCHW."""
    values = node.attribute(name, default)
    check(len(values) == 2 and min(values) > 0, "the op is not two-dimensional")
    return [1, 1, *values]


def _window(node: Node, extents: list[Dim]) -> dict[str, Any]:
    """The strides and pads of a window whose height and width are `extents`."""
    strides, mode = _pair(node, "strides"), node.attribute("auto_pad", "NOTSET")
    pads = node.attribute("pads", [0] * 4)
    check(len(pads) == 4 and (mode == "NOTSET" or not any(pads)), "the pads are ambiguous")
    if mode in ("NOTSET", "VALID"):
        return {"strides": strides, "pads": [*pads[::2], *pads[1::2]]}
    check(mode in ("SAME_UPPER", "SAME_LOWER"), "its auto_pad is unknown")
    check(len(node.shape()) == 4, "the op is not two-dimensional")
    pads = []
    for size, extent, stride in zip(node.shape()[2:], extents, strides[2:]):
        check(stride == 1 or isinstance(size, int), "the pads depend on a dynamic dimension")
        total = extent - 1 - ((size - 1) % stride if isinstance(size, int) else 0)
        check(isinstance(total, int) and total >= 0, "runtimes disagree on negative pads")
        assert isinstance(total, int)
        before = (total + (mode == "SAME_LOWER")) // 2
        pads += [before, total - before]
    return {"strides": strides, "pads": pads}


@rule("Conv")
def _conv(node: Node) -> ops.TypedOp:
    kernel, dilations = list(node.shape(1)[2:]), _pair(node, "dilations")
    check(len(kernel) == 2, "the op is not two-dimensional")
    node.expect(kernel_shape=kernel)
    window = _window(node, [(size - 1) * step + 1 for size, step in zip(kernel, dilations[2:])])
    groups = node.attribute("group", 1)
    return ops.Conv2DOp(*node.inputs, dilations=dilations, groups=groups, **window)


def _pool(node: Node) -> dict[str, Any]:
    ksize, ceil_mode = _pair(node, "kernel_shape", ()), node.attribute("ceil_mode", 0)
    node.expect(dilations=[1, 1])
    if ceil_mode:
        node.expect(auto_pad="NOTSET")
    return {"ksize": ksize, "ceil_mode": ceil_mode, **_window(node, [*ksize[2:]])}


@rule("MaxPool")
def _max_pool(node: Node) -> ops.TypedOp:
    node.ignore("storage_order")  # It bears on the indices alone.
    return ops.MaxPoolV3Op(node[0], **_pool(node))


@rule("AveragePool")
def _average_pool(node: Node) -> ops.TypedOp:
    values, counts_pads = _pool(node), node.attribute("count_include_pad", 0)
    is_clear = not (counts_pads and values["ceil_mode"]) or node.opset >= 19
    check(is_clear, "runtimes disagree on the divisor of the last window")
    return ops.AvgPoolV2Op(node[0], exclusive=not counts_pads, **values)


@rule("MatMul")
def _mat_mul(node: Node) -> ops.TypedOp:
    are_matrices = (len(node.shape(0)), len(node.shape(1))) == (2, 2)
    return (ops.MatMulV2Op if are_matrices else ops.BatchMatMulV2Op)(node[0], node[1])


@rule("Gemm")
def _gemm(node: Node) -> ops.TypedOp:
    flags, bias = (node.attribute("transA", 0), node.attribute("transB", 0)), node.optional(2)
    if bias is None:
        node.ignore("beta")
    else:
        check(len(node.shape(1)) == 2, "B is no matrix")
        columns = node.shape(1)[0 if flags[1] else 1]
        check(node.shape(2) in ((columns,), (1, columns)), "C is no bias")
        if len(node.shape(2)) == 2:
            bias = node.build.const(_constant(bias)[0])
    node.expect(alpha=1.0, beta=1.0)
    return ops.MatMulV2Op(node[0], node[1], bias, transpose_x1=flags[0], transpose_x2=flags[1])


@rule("BatchNormalization")
def _batch_norm(node: Node) -> ops.TypedOp:
    node.expect(training_mode=0, spatial=1)
    node.ignore("momentum")
    check(node.output_count == 1, "it is training")
    return ops.BNInferOp(*node.inputs, epsilon=node.attribute("epsilon", 1e-5))


def _normalised_axis(node: Node) -> int:
    """The first normalised axis. The parameters must span those axes, without broadcasting."""
    node.expect(stash_type=1)
    axis, shape = node.attribute("axis", -1), node.shape()
    span = shape[normal_axis(axis, len(shape)) :]
    for index in range(1, len(node.inputs)):
        check(len(node.shape(index)) == len(span), "a parameter is broadcast")
        for own, other in zip(node.shape(index), span):
            check(own == other or (isinstance(own, int) and own > 1), "a parameter is broadcast")
    return axis


@rule("LayerNormalization")
def _layer_norm(node: Node) -> ops.TypedOp:
    axis, beta, gamma = _normalised_axis(node), node.optional(2), node.tensor(1)
    if beta is None:
        shape = gamma.static_shape
        check(shape is not None and np.prod(shape, dtype=float) < 2**24, "the scale is too large")
        assert shape is not None
        zeros = array_source(np.zeros(shape, gamma.dtype.numpy))
        beta = node.build(ops.ConstOp(zeros, Tensor(gamma.dtype, shape), "zeros"))
    epsilon = node.attribute("epsilon", 1e-5)
    return ops.LayerNormOp(
        node[0], node[1], beta, begin_norm_axis=axis, begin_params_axis=axis, epsilon=epsilon
    )


@rule("RMSNormalization")
def _rms_norm(node: Node) -> ops.TypedOp:
    _normalised_axis(node)
    check(node.tensor(0).dtype is node.tensor(1).dtype, "the result has the scale's dtype")
    return ops.RmsNormOp(node[0], node[1], epsilon=node.attribute("epsilon", 1e-5))


@rule("Softmax")
def _softmax(node: Node) -> ops.TypedOp:
    axis = node.attribute("axis", -1 if node.opset >= 13 else 1)
    if node.opset >= 13 or axis == -1:
        return ops.SoftmaxV2Op(node[0], axes=[axis])
    rank = len(node.shape())  # The older op flattens all axes from `axis` on.
    return ops.SoftmaxV2Op(node[0], axes=range(normal_axis(axis, rank), rank))
