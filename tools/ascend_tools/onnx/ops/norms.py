"""Normalisations and softmax."""

import numpy as np

from ascend_dialect import ops
from ascend_dialect.dtypes import F32
from ascend_dialect.errors import check
from ascend_dialect.formats import permutation
from ascend_dialect.ir.constants import array_source
from ascend_dialect.ir.dims import normal_axes, normal_axis
from ascend_dialect.ir.tensors import Tensor, tensor_of
from ascend_tools.onnx.emitter import Emitter, Value
from ascend_tools.onnx.node import Node
from ascend_tools.onnx.ops.table import reads, writes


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


@reads("LayerNormalization")
def _read_layer_norm(node: Node) -> ops.TypedOp:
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


@reads("RMSNormalization")
def _read_rms_norm(node: Node) -> ops.TypedOp:
    _normalised_axis(node)
    check(node.tensor(0).dtype is node.tensor(1).dtype, "the result has the scale's dtype")
    return ops.RmsNormOp(node[0], node[1], epsilon=node.attribute("epsilon", 1e-5))


def _norm_node(
    e: Emitter, op_type: str, op: ops.LayerNormOp | ops.RmsNormOp, *operands: Value
) -> Value | None:
    """ONNX's op, if the opset has it and the parameters span just the normalised axes."""
    if not e.has(op_type) or tensor_of(op.gamma).rank != op.axis_count:
        return None
    dtype = operands[0].dtype
    wide = dtype if dtype.size >= 4 or all(x.dtype is dtype for x in operands) else F32
    inputs = (e.cast(x, wide) for x in operands)
    return e.cast(e(op_type, *inputs, axis=-op.axis_count, epsilon=op.epsilon), dtype)


@writes(ops.LayerNormOp)
def _write_layer_norm(e: Emitter, op: ops.LayerNormOp, *operands: Value) -> Value | None:
    return _norm_node(e, "LayerNormalization", op, *operands)


@writes(ops.RmsNormOp)
def _write_rms_norm(e: Emitter, op: ops.RmsNormOp, *operands: Value) -> Value | None:
    return _norm_node(e, "RMSNormalization", op, *operands)


@reads("Softmax")
def _read_softmax(node: Node) -> ops.TypedOp:
    axis = node.attribute("axis", -1 if node.opset >= 13 else 1)
    if node.opset >= 13 or axis == -1:
        return ops.SoftmaxV2Op(node[0], axes=[axis])
    rank = len(node.shape())  # The older op flattens all axes from `axis` on.
    return ops.SoftmaxV2Op(node[0], axes=range(normal_axis(axis, rank), rank))


@writes(ops.SoftmaxV2Op)
def _write_softmax(e: Emitter, op: ops.SoftmaxV2Op, x: Value) -> Value:
    if len(op.axes) == 1 and (e.opset >= 13 or op.axes == (-1,)):
        return e("Softmax", x, axis=e.axis(op.axes[0], op.x))
    rank = e.rank(op.x)
    axes = sorted(normal_axes(op.axes, rank))
    if e.opset < 13:  # Softmax takes all axes from `axis` on.
        perm = [axis for axis in range(rank) if axis not in axes] + axes
        y = e("Softmax", e.transpose(x, perm), axis=rank - len(axes))
        return e.transpose(y, [perm.index(axis) for axis in range(rank)])
    is_filled = 0 not in (tensor_of(op.x).static_shape or (0,))
    if axes == [*range(axes[0], rank)] and (is_filled or e.opset >= 14):
        rows = e("Softmax", e("Flatten", x, axis=axes[0]))
        return e("Reshape", rows, e("Shape", x), allowzero=None if is_filled else 1)
    wide = e.cast(x, F32) if x.dtype.size < 4 else x
    powers = e("Exp", e("Sub", wide, e.with_axes("ReduceMax", wide, axes)))
    return e.cast(e("Div", powers, e.with_axes("ReduceSum", powers, axes)), x.dtype)
