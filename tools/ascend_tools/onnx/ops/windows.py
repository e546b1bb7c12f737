"""What convolution and pooling share, and the pools."""

from collections.abc import Sequence
from typing import Any, TypeVar

from ascend_dialect import ops
from ascend_dialect.errors import AscendError, check
from ascend_dialect.ir.dims import Dim
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops.checks import shape_of_rank
from ascend_dialect.ops.windows import dilated, same_total, split_padding
from ascend_tools.onnx.emitter import Emitter, Value
from ascend_tools.onnx.node import Node
from ascend_tools.onnx.ops.table import reads, writes

NEGATIVE_PADS = "runtimes disagree on negative pads"
_MAX_POOLS = ops.MaxPool1DOp, ops.MaxPoolV3Op, ops.MaxPool3DOp
_AVERAGE_POOLS = ops.AvgPool1DOp, ops.AvgPoolV2Op, ops.AvgPool3DOp

_T = TypeVar("_T")


def of_rank(kinds: Sequence[_T], rank: int) -> _T:
    check(1 <= rank <= 3, "it does not have one, two or three spatial axes")
    return kinds[rank - 1]


def spatial_list(node: Node, name: str, rank: int, least: int = 1) -> list[int]:
    values = node.attribute(name, [least] * rank)
    check(len(values) == rank and min(values) >= least, f"its {name} do not fit its rank")
    return values


def spatial_sizes(node: Node, rank: int) -> Sequence[Dim]:
    return shape_of_rank(node.tensor(), rank + 2, "x")[2:]


def read_padding(node: Node, rank: int) -> tuple[str, list[int]]:
    """`auto_pad`, where VALID is NOTSET, and `pads` in the dialect's order."""
    mode, pads = node.attribute("auto_pad", "NOTSET"), node.attribute("pads", [0] * 2 * rank)
    check(len(pads) == 2 * rank and (mode == "NOTSET" or not any(pads)), "the pads are ambiguous")
    check(mode in ("NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"), "its auto_pad is unknown")
    return mode.replace("VALID", "NOTSET"), [n for pair in zip(pads, pads[rank:]) for n in pair]


def _falls_short(extents: Sequence[Dim], strides: Sequence[int], totals: Sequence[Dim]) -> int:
    """The most by which windows under SAME padding may end short of the image."""
    least = (t if isinstance(t, int) else n - s for n, s, t in zip(extents, strides, totals))
    return max(-total if isinstance(total, int) else s - 1 for total, s in zip(least, strides))


def read_window(node: Node, window: Sequence[Dim], slack: int) -> dict[str, Any]:
    """The properties of any window. SAME becomes pads, unless they depend on a dynamic size.

    Runtimes agree on windows that end up to `slack` elements short of the image.
    """
    rank = len(window)
    check(rank, "it has no spatial axis")
    strides, dilations = (spatial_list(node, name, rank) for name in ("strides", "dilations"))
    mode, pads = read_padding(node, rank)
    if mode != "NOTSET":
        extents = dilated(window, dilations)
        totals = [*map(same_total, spatial_sizes(node, rank), extents, strides)]
        check(_falls_short(extents, strides, totals) <= slack, NEGATIVE_PADS)
        if (explicit := split_padding(totals, mode == "SAME_UPPER")) is not None:
            mode, pads = "NOTSET", [max(pad, 0) for pad in explicit]
    lists = {"strides": [1, 1, *strides], "dilations": [1, 1, *dilations]}
    return {"auto_pad": mode, "pads": pads, **lists}


def onnx_pads(pads: Sequence[int]) -> list[int]:
    return [*pads[::2], *pads[1::2]]


def write_padding(op: ops.WindowOp, window: Sequence[Dim], slack: int) -> dict[str, Any]:
    sizes, strides = op.sizes(tensor_of(op.x)), op.spatial("strides")
    if (pads := op.explicit_pads(sizes, window)) is not None:
        return {"pads": onnx_pads(pads)}
    extents = op.extents(window)
    if _falls_short(extents, strides, [*map(same_total, sizes, extents, strides)]) > slack:
        raise AscendError(f"{NEGATIVE_PADS}, which auto_pad may come to on a dynamic size")
    return {"auto_pad": op.auto_pad}


def _pool(node: Node, kinds: Sequence[type[ops.PoolOp]], **values: Any) -> ops.TypedOp:
    ksize, ceil_mode = node.attribute("kernel_shape"), node.attribute("ceil_mode", 0)
    kind = of_rank(kinds, len(ksize))
    mode = node.unread.get("auto_pad")
    has_auto_pad = mode is not None and mode.s != b"NOTSET"
    check(not (ceil_mode and has_auto_pad), "runtimes disagree on ceil_mode with auto_pad")
    values |= read_window(node, ksize, slack=0)
    is_same = mode is not None and mode.s.startswith(b"SAME")
    check(not is_same or max(values["dilations"]) == 1, "runtimes disagree on dilated SAME padding")
    return kind(node[0], ksize=[1, 1, *ksize], ceil_mode=ceil_mode, **values)


@reads("MaxPool")
def _read_max_pool(node: Node) -> ops.TypedOp:
    node.ignore("storage_order")  # It bears on the indices alone.
    return _pool(node, _MAX_POOLS)


@reads("AveragePool")
def _read_average_pool(node: Node) -> ops.TypedOp:
    counts_pads, ceil_mode = node.attribute("count_include_pad", 0), node.unread.get("ceil_mode")
    is_dilated = "dilations" in node.unread and max(node.unread["dilations"].ints, default=1) > 1
    is_clear = not (counts_pads and ceil_mode and ceil_mode.i) or (
        node.opset >= 19 and not is_dilated
    )
    check(is_clear, "runtimes disagree on the divisor of the last window")
    return _pool(node, _AVERAGE_POOLS, exclusive=not counts_pads)


@reads("GlobalMaxPool")
def _read_global_max_pool(node: Node) -> ops.TypedOp:
    """As ATC's parser reads it."""
    axes = range(2, len(node.shape()))
    check(axes, "it has no spatial axis")
    return ops.ReduceMaxOp(node[0], node.build.ints(axes), keep_dims=True)


def _without_ceil_mode(e: Emitter, op: ops.PoolOp, counts_pads: bool) -> list[int] | None:
    """Pads to write in place of `ceil_mode`. Before opset 10 there is none, and before 22 it
    keeps a last window that starts in the padding."""
    floored = op.floored_pads(tensor_of(op.x))
    grows = floored is None or any(new > old for new, old in zip(floored, op.pads))
    if counts_pads and grows and e.opset < 19:
        raise AscendError("ceil_mode with padding that counts needs opset 19")
    if floored is None and e.opset < 10:
        raise AscendError("ceil_mode on an image of dynamic size needs opset 10")
    if floored is None or (counts_pads and grows):
        return None
    drops = any(new < old for new, old in zip(floored, op.pads))
    fits = all(pad < op.spatial("ksize")[index // 2] for index, pad in enumerate(floored))
    return floored if e.opset < 10 or (drops and fits) else None


def _pool_node(
    e: Emitter, op_type: str, op: ops.PoolOp, x: Value, counts_pads: bool
) -> list[Value]:
    window, dilations = op.spatial("ksize"), op.spatial("dilations")
    padding, ceil_mode = write_padding(op, window, slack=0), op.ceil_mode
    if max(dilations) > 1:
        if not e.takes_attribute(op_type, "dilations"):
            raise AscendError(f"opset {e.opset} has no dilations for {op_type}")
        if "auto_pad" in padding:
            raise AscendError("runtimes disagree on dilated SAME padding")
    if ceil_mode and e.opset < 22 and (floored := _without_ceil_mode(e, op, counts_pads)):
        padding, ceil_mode = {"pads": onnx_pads(floored)}, False
    results = e.several(
        len(op.results),
        op_type,
        e.transpose(x, op.to_channels_first()),
        ceil_mode=int(ceil_mode) or None,
        count_include_pad=int(counts_pads) or None,
        dilations=dilations if max(dilations) > 1 else None,
        kernel_shape=window,
        **padding,
        strides=op.spatial("strides"),
    )
    return [e.transpose(y, op.from_channels_first()) for y in results]


@writes(*_MAX_POOLS, ops.MaxPoolOp)
def _write_max_pool(e: Emitter, op: ops.PoolOp, x: Value) -> list[Value]:
    return _pool_node(e, "MaxPool", op, x, counts_pads=False)


@writes(ops.MaxPoolWithArgmaxV1Op, ops.MaxPoolWithArgmaxV2Op, ops.MaxPoolWithArgmaxV3Op)
def _write_argmax_pool(e: Emitter, op: ops.ArgmaxPoolOp, x: Value) -> list[Value]:
    """ONNX's indices count through the batch and the channels too."""
    results = _write_max_pool(e, op, x)
    if op.argmax is not None:
        spatial = e.literal(list(op.to_channels_first()[2:]))
        area = e("ReduceProd", e("Gather", e("Shape", x), spatial))
        results[1] = e.cast(e("Mod", results[1], area), tensor_of(op.argmax).dtype)
    return results


@writes(*_AVERAGE_POOLS)
def _write_average_pool(e: Emitter, op: ops.AveragePoolingOp, x: Value) -> list[Value]:
    return _pool_node(e, "AveragePool", op, x, counts_pads=not op.exclusive)
