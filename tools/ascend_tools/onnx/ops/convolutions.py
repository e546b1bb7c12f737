"""Convolution and its transpose."""

from collections.abc import Sequence
from typing import Any

from xdsl.utils.exceptions import VerifyException

from ascend_dialect import ops
from ascend_dialect.dtypes import F32, I8
from ascend_dialect.errors import AscendError, check
from ascend_dialect.ir.dims import Dim
from ascend_dialect.ir.tensors import all_static, tensor_of
from ascend_tools.onnx.emitter import Emitter, Value
from ascend_tools.onnx.node import Node
from ascend_tools.onnx.ops.integer_nodes import integer_node, stays_integer
from ascend_tools.onnx.ops.products import accumulator, centred
from ascend_tools.onnx.ops.table import reads, writes
from ascend_tools.onnx.ops.windows import (
    NEGATIVE_PADS,
    of_rank,
    onnx_pads,
    read_padding,
    read_window,
    spatial_list,
    write_padding,
)

_FORWARD = ops.Conv1DOp, ops.Conv2DOp, ops.Conv3DOp
_TRANSPOSED = ops.Conv1DTransposeOp, ops.Conv2DTransposeOp, ops.Conv3DTransposeOp
SLACK = 1
"""A 1x1 filter at a stride of 2 leaves one element over, and all runtimes leave the last."""


def filter_window(node: Node, filter: int = 1) -> Sequence[Dim]:
    """The spatial sizes of this input, which `kernel_shape` may only repeat."""
    window = list(node.shape(filter)[2:])
    node.expect(kernel_shape=window)
    return window


@reads("Conv")
def _read_conv(node: Node) -> ops.TypedOp:
    window = filter_window(node)
    kind, groups = of_rank(_FORWARD, len(window)), node.attribute("group", 1)
    return kind(*node.inputs, groups=groups, **read_window(node, window, SLACK))


@reads("ConvTranspose")
def _read_conv_transpose(node: Node) -> ops.TypedOp:
    window = filter_window(node)
    kind, rank = of_rank(_TRANSPOSED, len(window)), len(window)
    (mode, pads), shape = read_padding(node, rank), node.attribute("output_shape", [])
    check(not (shape and any(pads)), "runtimes disagree on pads beside output_shape")
    op = kind(
        node.build.ints([0] * (rank + 2)),
        *node.inputs,
        auto_pad=mode,
        pads=pads,
        output_shape=shape[2:] if len(shape) == rank + 2 else shape,
        groups=node.attribute("group", 1),
        strides=[1, 1, *spatial_list(node, "strides", rank)],
        dilations=[1, 1, *spatial_list(node, "dilations", rank)],
        output_padding=[0, 0, *spatial_list(node, "output_padding", rank, 0)],
    )
    pads = op.explicit_pads(op.sizes(node.tensor()), window)
    if mode != "NOTSET" and not (min(pads) >= 0 if pads else shape):
        op.drop_all_references()
        raise VerifyException(NEGATIVE_PADS)
    return op


def _node(
    e: Emitter, op_type: str, op: ops.FilterOp, operands: Sequence[Any], **attributes: Any
) -> Value:
    (x, filter, bias), values = operands, (op.x, op.filter, op.bias, op.y)
    filter = e.transpose(filter, op.to_channels_first(op.filter), fold=True)
    attributes = {
        "dilations": op.spatial("dilations"),
        "group": op.groups,
        "kernel_shape": all_static(tuple(op.window(tensor_of(op.filter)))),
        **attributes,
        "strides": op.spatial("strides"),
    }
    if stays_integer(e, op):
        is_direct = op.axes_of(tensor_of(op.x)) == op.channels_first
        check(is_direct, "must be channel-first to stand between Huawei's nodes")
        return integer_node(e, op, op_type, x, filter, bias, **attributes)
    dtype = F32 if x.dtype is I8 else accumulator(*(value for value in values if value))
    x = centred(e, op, e.transpose(x, op.to_channels_first()), dtype)
    y = e(op_type, x, e.cast(filter, dtype), bias and e.cast(bias, dtype), **attributes)
    return e.transpose(e.cast(y, op.requested.dtype), op.from_channels_first())


@writes(*_FORWARD, ops.Conv2DV2Op, ops.Conv3DV2Op)
def _write_conv(e: Emitter, op: ops.ConvolutionOp, *operands: Value | None) -> Value:
    padding = write_padding(op, op.window(tensor_of(op.filter)), SLACK)
    return _node(e, "Conv", op, operands, **padding)


@writes(ops.DepthwiseConv2DOp)
def _write_depthwise(
    e: Emitter, op: ops.DepthwiseConv2DOp, x: Value, filter: Value, bias: Value | None
) -> Value:
    if shape := op.filter_reshape(tensor_of(op.filter)):
        filter = e("Reshape", filter, e.literal(shape))
    return _write_conv(e, op, x, filter, bias)


@writes(ops.DeformableOffsetsOp)
def _write_deformable_offsets(e: Emitter, op: ops.DeformableOffsetsOp, *operands: Value) -> Value:
    raise AscendError("ONNX has it only as a part of DeformConv, which is deformable_conv2d")


@writes(ops.DeformableConv2DOp)
def _write_deformable(
    e: Emitter,
    op: ops.DeformableConv2DOp,
    x: Value,
    filter: Value,
    offsets: Value,
    bias: Value | None,
) -> Value:
    """ONNX pairs each tap's shift along H with the one along W, and has the factors apart."""
    window, order = op.window(tensor_of(op.filter)), op.to_channels_first()
    taps, offsets = op.deformable_groups * window[0] * window[1], e.transpose(offsets, order)
    pairs = [channel for tap in range(taps) for channel in (taps + tap, tap)]
    y = e(
        "DeformConv",
        e.transpose(x, order),
        e.transpose(filter, op.to_channels_first(op.filter), fold=True),
        e("Gather", offsets, e.literal(pairs), axis=1),
        bias and e.cast(bias, x.dtype),
        e("Gather", offsets, e.literal([*range(2 * taps, 3 * taps)]), axis=1),
        dilations=op.spatial("dilations"),
        group=op.groups,
        kernel_shape=window,
        offset_group=op.deformable_groups,
        pads=onnx_pads(op.pads),
        strides=op.spatial("strides"),
    )
    return e.transpose(y, op.from_channels_first())


@writes(*_TRANSPOSED, ops.Conv3DTransposeV2Op)
def _write_conv_transpose(
    e: Emitter, op: ops.TransposedConvolutionOp, input_size: Value, *operands: Value | None
) -> Value:
    more = op.spatial("output_padding", 0)
    if (explicit := op.explicit_form()) is not None:
        pads, more = explicit
        attributes = {"pads": onnx_pads(pads)}
    else:
        mode = None if op.auto_pad == "NOTSET" else op.auto_pad
        attributes = {"auto_pad": mode, "output_shape": op.output_shape or None}
    extra = more if any(more) else None
    return _node(e, "ConvTranspose", op, operands, output_padding=extra, **attributes)
