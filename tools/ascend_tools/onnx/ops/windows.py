"""Convolution and pooling."""

from collections.abc import Sequence
from typing import Any

from ascend_dialect import ops
from ascend_dialect.errors import AscendError, check
from ascend_dialect.formats import permutation
from ascend_dialect.ir.dims import Dim
from ascend_dialect.ir.tensors import all_static, layout_of, tensor_of
from ascend_tools.onnx.emitter import Emitter, Value
from ascend_tools.onnx.node import Node
from ascend_tools.onnx.ops.products import accumulator
from ascend_tools.onnx.ops.table import reads, writes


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


def _onnx_pads(pads: Sequence[int]) -> list[int]:
    return [*pads[::2], *pads[1::2]]


@reads("Conv")
def _read_conv(node: Node) -> ops.TypedOp:
    kernel, dilations = list(node.shape(1)[2:]), _pair(node, "dilations")
    check(len(kernel) == 2, "the op is not two-dimensional")
    node.expect(kernel_shape=kernel)
    window = _window(node, [(size - 1) * step + 1 for size, step in zip(kernel, dilations[2:])])
    groups = node.attribute("group", 1)
    return ops.Conv2DOp(*node.inputs, dilations=dilations, groups=groups, **window)


@writes(ops.Conv2DOp, ops.Conv2DV2Op)
def _write_conv(
    e: Emitter, op: ops.ConvolutionOp, x: Value, filter: Value, bias: Value | None
) -> Value:
    axes, weights, dtype = layout_of(op.x).axes(4), tensor_of(op.filter), accumulator(op)
    perm = permutation(weights.layout.axes(4), "NCHW")
    kernel = weights.shape and all_static(tuple(weights.shape[axis] for axis in perm[2:]))
    y = e(
        "Conv",
        e.cast(e.transpose(x, permutation(axes, "NCHW")), dtype),
        e.cast(e.transpose(filter, perm, fold=True), dtype),
        bias and e.cast(bias, dtype),
        dilations=op.spatial("dilations"),
        group=op.groups,
        kernel_shape=kernel,
        pads=_onnx_pads(op.pads),
        strides=op.spatial("strides"),
    )
    return e.transpose(e.cast(y, op.requested.dtype), permutation("NCHW", axes))


def _pool(node: Node) -> dict[str, Any]:
    ksize, ceil_mode = _pair(node, "kernel_shape", ()), node.attribute("ceil_mode", 0)
    node.expect(dilations=[1, 1])
    if ceil_mode:
        node.expect(auto_pad="NOTSET")
    return {"ksize": ksize, "ceil_mode": ceil_mode, **_window(node, [*ksize[2:]])}


@reads("MaxPool")
def _read_max_pool(node: Node) -> ops.TypedOp:
    node.ignore("storage_order")  # It bears on the indices alone.
    return ops.MaxPoolV3Op(node[0], **_pool(node))


@reads("AveragePool")
def _read_average_pool(node: Node) -> ops.TypedOp:
    values, counts_pads = _pool(node), node.attribute("count_include_pad", 0)
    is_clear = not (counts_pads and values["ceil_mode"]) or node.opset >= 19
    check(is_clear, "runtimes disagree on the divisor of the last window")
    return ops.AvgPoolV2Op(node[0], exclusive=not counts_pads, **values)


def _floored_pads(op: ops.PoolOp) -> tuple[list[int] | None, bool]:
    """Pads that give the same windows without `ceil_mode`, if the image's size is static, and
    whether a last window is dropped because it would start beyond the image."""
    x = tensor_of(op.x)
    pads, drops = list(op.pads), False
    window, strides = op.spatial("ksize"), op.spatial("strides")
    before, after = op.image(x), op.slide(x, window, ceil=True)
    for index, axis in enumerate(op.SPATIAL):
        reach = (after[axis] - 1) * strides[index] + window[index] - before[axis] - pads[2 * index]
        if not isinstance(reach, int):
            return None, False
        drops |= reach < pads[2 * index + 1]
        pads[2 * index + 1] = max(reach, 0)
    return pads, drops


def _pool_node(e: Emitter, op_type: str, op: ops.PoolOp, x: Value, counts_pads: bool) -> Value:
    pads, ceil_mode = op.pads, op.ceil_mode
    if ceil_mode and e.opset < 22:
        # These opsets lack ceil_mode, or keep a last window that starts in the padding.
        floored, drops = _floored_pads(op)
        grows = floored is None or any(new > old for new, old in zip(floored, pads))
        if counts_pads and grows and e.opset < 19:
            raise AscendError("ceil_mode with padding that counts needs opset 19")
        if floored is not None and not (counts_pads and grows):
            if e.opset < 10 or drops:
                pads, ceil_mode = floored, False
        elif e.opset < 10:
            raise AscendError("ceil_mode on an image of dynamic size needs opset 10")
    y = e(
        op_type,
        e.transpose(x, op.to_channels_first()),
        ceil_mode=int(ceil_mode) or None,
        count_include_pad=int(counts_pads) or None,
        kernel_shape=op.spatial("ksize"),
        pads=_onnx_pads(pads),
        strides=op.spatial("strides"),
    )
    return e.transpose(y, op.from_channels_first())


@writes(ops.MaxPoolV3Op)
def _write_max_pool(e: Emitter, op: ops.MaxPoolV3Op, x: Value) -> Value:
    return _pool_node(e, "MaxPool", op, x, counts_pads=False)


@writes(ops.AvgPoolV2Op)
def _write_average_pool(e: Emitter, op: ops.AvgPoolV2Op, x: Value) -> Value:
    return _pool_node(e, "AveragePool", op, x, counts_pads=not op.exclusive)
