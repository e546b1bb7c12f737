"""Normalisations and softmax."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import F32
from ascend_dialect.errors import check
from ascend_dialect.formats import permutation
from ascend_dialect.ir.constants import array_source
from ascend_dialect.ir.dims import normal_axes, normal_axis
from ascend_dialect.ir.tensors import Tensor, tensor_of
from ascend_tools.onnx.emitter import Emitter, Value
from ascend_tools.onnx.node import Node
from ascend_tools.onnx.ops.npu_nodes import npu_node, reads_npu, writes_npu
from ascend_tools.onnx.ops.table import reads, twin, writes


@reads("BatchNormalization")
def _read_batch_norm(node: Node) -> ops.TypedOp:
    node.expect(training_mode=0, spatial=1)
    node.ignore("momentum")
    check(node.output_count == 1, "it is training")
    return ops.BNInferOp(*node.inputs, epsilon=node.attribute("epsilon", 1e-5))


@writes(ops.BNInferOp)
def _write_batch_norm(e: Emitter, op: ops.BNInferOp, x: Value, *parameters: Value) -> Value:
    tensor, dtypes = tensor_of(op.x), [each.dtype for each in (x, *parameters)]
    if len(set(dtypes)) > 1 and (e.opset < 15 or dtypes[1::2] != dtypes[2::2]):
        wide = max(dtypes, key=lambda dtype: dtype.size)
        x, parameters = e.cast(x, wide), tuple(e.cast(each, wide) for each in parameters)
    axes = "" if tensor.layout.origin == "ND" else tensor.layout.origin
    first = "".join(sorted(axes, key="NCDHW".index))
    x = e.transpose(x, permutation(axes, first))
    y = e("BatchNormalization", x, *parameters, epsilon=op.epsilon)
    return e.cast(e.transpose(y, permutation(first, axes)), tensor.dtype)


@reads("InstanceNormalization")
def _read_instance_norm(node: Node) -> ops.TypedOp:
    return ops.InstanceNormOp(*node.inputs, epsilon=node.attribute("epsilon", 1e-5))


@writes(ops.InstanceNormOp)
def _write_instance_norm(e: Emitter, op: ops.InstanceNormOp, *operands: Value) -> Value | None:
    if not e.has("InstanceNormalization", operands[0].dtype):
        return None
    return _in_one_dtype(e, "InstanceNormalization", operands, epsilon=op.epsilon)


@reads("GroupNormalization")
def _read_group_norm(node: Node) -> ops.TypedOp:
    """The parameters are per group before opset 21, and per channel from it on."""
    node.expect(stash_type=1)
    groups, count, shape = node.attribute("num_groups"), node.shape(1), node.shape()
    if node.opset < 21:
        check(count == (groups,), "the scale may not be one for each group")
    else:
        is_per_channel = count != (groups,) or count == shape[1:2]
        check(is_per_channel, "the scale may not be one for each channel")
    return ops.GroupNormOp(*node.inputs, num_groups=groups, eps=node.attribute("epsilon", 1e-5))


@writes(ops.GroupNormOp)
def _write_group_norm(e: Emitter, op: ops.GroupNormOp, *operands: Value) -> Value | None:
    is_per_channel = not op.is_per_group or (tensor_of(op.x).shape or ())[1:2] == (op.num_groups,)
    fits = op.is_per_group if e.opset < 21 else is_per_channel
    if not (fits and e.has("GroupNormalization", operands[0].dtype)):
        return None
    return e("GroupNormalization", *operands, num_groups=op.num_groups, epsilon=op.eps)


@reads_npu("NPUGroupNormSilu", inputs=3, group=int, num_groups=int, eps=float)
def _read_npu_group_norm_silu(node: Node) -> ops.TypedOp:
    check(not (node.is_used(1) or node.is_used(2)), "its statistics are not modelled")
    counts = {node.attribute(name, None) for name in ("group", "num_groups")} - {None}
    check(len(counts) == 1, "it does not give one number of groups")
    eps = node.attribute("eps", 1e-5)
    return ops.GroupNormSiluOp(node[0], node[1], node[2], num_groups=counts.pop(), eps=eps)


@writes_npu(ops.GroupNormSiluOp, "NPUGroupNormSilu", worth=4)
def _write_npu_group_norm_silu(e: Emitter, op: ops.GroupNormSiluOp, *operands: Value) -> Value:
    x = tensor_of(op.x)
    statistic = Tensor(x.dtype, x.shape and (x.shape[0], op.num_groups))
    results = [op.y, statistic, statistic]
    return npu_node(e, "NPUGroupNormSilu", operands, results, group=op.num_groups, eps=op.eps)[0]


twin("LpNormalization", ops.LpNormalizationOp, axis=("axis", -1), p=("p", 2))


def _spans(node: Node, axis: int) -> bool:
    """Whether the parameters span the normalised axes, without broadcasting."""
    shape = node.shape()
    span = shape[normal_axis(axis, len(shape)) :]
    return all(
        len(own) == len(span)
        and all(a == b or (isinstance(a, int) and a > 1) for a, b in zip(own, span))
        for own in map(node.shape, range(1, len(node.inputs)))
    )


@reads("LayerNormalization")
def _read_layer_norm(node: Node) -> ops.TypedOp:
    node.expect(stash_type=1)
    axis, epsilon = node.attribute("axis", -1), node.attribute("epsilon", 1e-5)
    beta, gamma = node.optional(2), node.tensor(1)
    shape = gamma.static_shape
    has_offset = beta is not None or (shape is not None and np.prod(shape, dtype=float) < 2**24)
    if node.used_count > 1 or not (has_offset and _spans(node, axis)):
        return ops.LayerNormalizationOp(
            node[0], node[1], beta, axis=axis, epsilon=epsilon, result_count=node.used_count
        )
    if beta is None:
        assert shape is not None
        zeros = array_source(np.zeros(shape, gamma.dtype.numpy))
        beta = node.build(ops.ConstOp(zeros, Tensor(gamma.dtype, shape), "zeros"))
    return ops.LayerNormOp(
        node[0], node[1], beta, begin_norm_axis=axis, begin_params_axis=axis, epsilon=epsilon
    )


@reads("RMSNormalization")
def _read_rms_norm(node: Node) -> ops.TypedOp:
    node.expect(stash_type=1)
    check(_spans(node, node.attribute("axis", -1)), "a parameter is broadcast")
    check(node.tensor(0).dtype is node.tensor(1).dtype, "the result has the scale's dtype")
    return ops.RmsNormOp(node[0], node[1], epsilon=node.attribute("epsilon", 1e-5))


def _norm_node(
    e: Emitter, op_type: str, op: ops.LayerNormOp | ops.RmsNormOp, *operands: Value
) -> Value | None:
    """ONNX's op, if the opset has it and the parameters span just the normalised axes."""
    if not e.has(op_type) or tensor_of(op.gamma).rank != op.axis_count:
        return None
    return _in_one_dtype(e, op_type, operands, axis=-op.axis_count, epsilon=op.epsilon)


def _in_one_dtype(e: Emitter, op_type: str, operands: Sequence[Value], **attributes: Any) -> Value:
    dtype = operands[0].dtype
    wide = dtype if dtype.size >= 4 or all(x.dtype is dtype for x in operands) else F32
    return e.cast(e(op_type, *(e.cast(x, wide) for x in operands), **attributes), dtype)


@writes(ops.LayerNormalizationOp)
def _write_layer_normalization(
    e: Emitter, op: ops.LayerNormalizationOp, *operands: Value | None
) -> list[Value] | None:
    if not e.has("LayerNormalization"):
        return None
    count = len(op.results)
    results = e.several(count, "LayerNormalization", *operands, axis=op.axis, epsilon=op.epsilon)
    for statistic in results[1:]:
        statistic.dtype = F32
    return results


@writes(ops.LayerNormOp)
def _write_layer_norm(e: Emitter, op: ops.LayerNormOp, *operands: Value) -> Value | None:
    return _norm_node(e, "LayerNormalization", op, *operands)


@writes(ops.RmsNormOp)
def _write_rms_norm(e: Emitter, op: ops.RmsNormOp, *operands: Value) -> Value | None:
    return _norm_node(e, "RMSNormalization", op, *operands)


_NPU_EPSILON = 1e-6
"""The plugins of Huawei's RMS norms use this, whatever the node says."""


def _has_npu_epsilon(op: ops.RmsNormOp | ops.AddRmsNormOp) -> bool:
    return bool(np.float32(op.epsilon) == np.float32(_NPU_EPSILON))


def _rstd(op: ops.RmsNormOp | ops.AddRmsNormOp) -> Tensor:
    shape, count = tensor_of(op.y).shape, tensor_of(op.gamma).rank
    return Tensor(F32, (*shape[:-count], *(1,) * count) if shape and count else None)


@reads_npu("NPURmsNorm", inputs=2, epsilon=float)
def _read_npu_rms_norm(node: Node) -> ops.TypedOp:
    return ops.RmsNormOp(node[0], node[1], epsilon=node.attribute("epsilon", _NPU_EPSILON))


@writes_npu(ops.RmsNormOp, "NPURmsNorm", worth=2)
def _write_npu_rms_norm(e: Emitter, op: ops.RmsNormOp, x: Value, gamma: Value) -> Value | None:
    if not _has_npu_epsilon(op):
        return None
    return npu_node(e, "NPURmsNorm", [x, gamma], [op.y, _rstd(op)], epsilon=_NPU_EPSILON)[0]


@reads_npu("NPUAddRmsNorm", inputs=3, epsilon=float)
def _read_npu_add_rms_norm(node: Node) -> Sequence[SSAValue]:
    """Its outputs are y, rstd and the sum. The sum holds the place of rstd, which nothing reads."""
    check(not node.is_used(1), "its rstd is not modelled")
    epsilon = node.attribute("epsilon", _NPU_EPSILON)
    node.build(op := ops.AddRmsNormOp(node[0], node[1], node[2], epsilon=epsilon))
    return [op.y, op.x, op.x][: node.output_count]


@writes_npu(ops.AddRmsNormOp, "NPUAddRmsNorm", worth=3)
def _write_npu_add_rms_norm(
    e: Emitter, op: ops.AddRmsNormOp, *operands: Value
) -> list[Value] | None:
    if not _has_npu_epsilon(op):
        return None
    results = [op.y, _rstd(op), op.x]
    return npu_node(e, "NPUAddRmsNorm", operands, results, epsilon=_NPU_EPSILON)[::2]


def _softmax(op_type: str, kind: type[ops.SoftmaxV2Op | ops.LogSoftmaxV2Op]) -> None:
    @reads(op_type)
    def read(node: Node) -> ops.TypedOp:
        axis = node.attribute("axis", -1 if node.opset >= 13 else 1)
        if node.opset >= 13 or axis == -1:
            return kind(node[0], axes=[axis])
        rank = len(node.shape())  # The older op flattens all axes from `axis` on.
        return kind(node[0], axes=range(normal_axis(axis, rank), rank))

    @writes(kind)
    def write(e: Emitter, op: ops.SoftmaxV2Op | ops.LogSoftmaxV2Op, x: Value) -> Value:
        if len(op.axes) == 1 and (e.opset >= 13 or op.axes == (-1,)):
            return e(op_type, x, axis=e.axis(op.axes[0], op.x))
        rank = e.rank(op.x)
        axes = sorted(normal_axes(op.axes, rank))
        if e.opset < 13:  # It takes all axes from `axis` on.
            perm = [axis for axis in range(rank) if axis not in axes] + axes
            y = e(op_type, e.transpose(x, perm), axis=rank - len(axes))
            return e.transpose(y, [perm.index(axis) for axis in range(rank)])
        is_filled = 0 not in (tensor_of(op.x).static_shape or (0,))
        if axes == [*range(axes[0], rank)] and (is_filled or e.opset >= 14):
            rows = e(op_type, e("Flatten", x, axis=axes[0]))
            return e("Reshape", rows, e("Shape", x), allowzero=None if is_filled else 1)
        shifted = e("Sub", wide := e.widen(x), e.with_axes("ReduceMax", wide, axes))
        total = e.with_axes("ReduceSum", powers := e("Exp", shifted), axes)
        y = e("Div", powers, total) if op_type == "Softmax" else e("Sub", shifted, e("Log", total))
        return e.cast(y, x.dtype)


_softmax("Softmax", ops.SoftmaxV2Op)
_softmax("LogSoftmax", ops.LogSoftmaxV2Op)
