"""The ops that give the positions of elements."""

from collections.abc import Sequence

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import I32, I64
from ascend_dialect.errors import check
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops.fused import Body
from ascend_dialect.ops.movement import TO_THE_END
from ascend_tools.ge.attributes import dtype_number
from ascend_tools.ge.ops.shapes import as_scalar
from ascend_tools.ge.ops.table import Implied, Tolerated, lowers, prototype, same_names

_INDEX_DTYPE = {"dtype": Implied(lambda op: op.requested.dtype, dtype_number(I64))}


def _is_plain(op: ops.ArgOp) -> bool:
    return not (op.keep_dims or op.select_last_index)


same_names(
    "ArgMaxV2 ArgMin",
    "x dimension",
    "y",
    {**_INDEX_DTYPE, "keep_dims": Tolerated(), "select_last_index": Tolerated()},
    when=_is_plain,
    dtype_attribute="dtype",
)


@lowers(ops.ArgMaxV2Op)
@lowers(ops.ArgMinOp)
def _arg(op: ops.ArgOp, build: Body) -> SSAValue | None:
    """GE's ops drop the axis, and find the first index. The last is the first from the end."""
    if _is_plain(op):
        return None
    x, dtype, axes = op.x, op.requested.dtype, build.tensor(op.dimension).ints
    check(axes, "its axis is not constant")
    if op.select_last_index:
        x = build.strided_slice_v2(x, [-1], [-TO_THE_END], axes, [-1])
    y = build(type(op)(x, op.dimension, to=dtype))
    if op.select_last_index:
        size = build.gather_v2(build.shape(op.x, to=dtype), as_scalar(op.dimension, build), 0)
        y = build.sub(build.sub(size, 1), y)
    return build.unsqueeze(y, axes=axes) if op.keep_dims else y


same_names(
    "TopK",
    "x k",
    "values indices",
    {"indices_dtype": Tolerated()},
)
prototype("TopKV2", ops.TopKOp, "x k", "values indices", when=lambda op: op.dim == -1)


def _count(x: SSAValue, build: Body) -> SSAValue:
    """A count as GE takes it: an i32 scalar. Exporters write the largest i64 for "no limit"."""
    if (known := build.tensor(x).ints) is not None:
        return build.scalar(min(max(known[0], I32.min), I32.max), I32)
    x = as_scalar(x, build)
    return x if tensor_of(x).dtype is I32 else build.cast(build.minimum(x, int(I32.max)), I32)


@lowers(ops.TopKOp)
def _top_k(op: ops.TopKOp, build: Body) -> Sequence[SSAValue]:
    """GE's op counts in i32."""
    flags = {"dim": op.dim, "largest": op.largest, "sorted": op.sorted}
    values, indices = build.top_k(op.x, _count(op.k, build), **flags)
    return values, build.cast(indices, op.indices_dtype or I32)


same_names("NonZero", "x", "y", _INDEX_DTYPE, dtype_attribute="dtype")
same_names(
    "NonMaxSuppressionV6",
    "boxes scores max_output_size? iou_threshold? score_threshold?",
    "selected_indices",
    {"max_boxes_size": 0},
)


@lowers(ops.NonMaxSuppressionV6Op)
def _suppression(op: ops.NonMaxSuppressionV6Op, build: Body) -> SSAValue:
    """GE's op counts in i32, and takes scalars."""
    limit = op.max_output_size and _count(op.max_output_size, build)
    thresholds = (x and as_scalar(x, build) for x in (op.iou_threshold, op.score_threshold))
    y = build.non_max_suppression_v6(
        op.boxes, op.scores, limit, *thresholds, to=I32, center_point_box=op.center_point_box
    )
    return build.cast(y, op.requested.dtype)
