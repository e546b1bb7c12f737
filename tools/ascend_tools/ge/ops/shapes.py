"""The ops that read a shape, change it, or make a tensor of a given one."""

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import I32, I64
from ascend_dialect.errors import check
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops.fused import Body
from ascend_dialect.ops.movement import TO_THE_END
from ascend_dialect.ops.structure import const_of
from ascend_tools.ge.attributes import dtype_number
from ascend_tools.ge.ops.table import (
    Implied,
    Lowering,
    Unread,
    lowers,
    prototype,
    result_dtype,
    same_names,
)

same_names("Squeeze Unsqueeze Flatten")
same_names("SqueezeV3", "x axes?")
same_names("UnsqueezeV3", "x axes")
prototype("ExpandDims", ops.UnsqueezeV3Op, "x axis")


@lowers(ops.SqueezeV3Op)
@lowers(ops.UnsqueezeV3Op)
def _axes_in_i64(op: ops.SqueezeV3Op | ops.UnsqueezeV3Op, build: Body) -> SSAValue | None:
    if op.axes is None or (tensor_of(op.axes).dtype is I64 and tensor_of(op.axes).rank == 1):
        return None
    return build(type(op)(op.x, build.reshape(build.cast(op.axes, I64), [-1])))


same_names("Expand", "x shape")
prototype("BroadcastTo", ops.ExpandOp, "x shape")
same_names("Tile", "x multiples")
same_names(
    "Size", "x", "y", {"dtype": Implied(result_dtype, dtype_number(I32))}, dtype_attribute="dtype"
)
same_names(
    "Shape",
    "x",
    "y",
    {"dtype": Implied(result_dtype, dtype_number(I32)), "start": Unread(lambda op: None)},
    when=lambda op: op.start == 0 and op.end is None,
    dtype_attribute="dtype",
)


@lowers(ops.ShapeOp)
def _shape(op: ops.ShapeOp, build: Body) -> SSAValue | None:
    if op.start == 0 and op.end is None:
        return None
    whole = build(ops.ShapeOp(op.x, to=op.requested.dtype))
    lists = (op.start, TO_THE_END if op.end is None else op.end, 0, 1)
    return build(ops.StridedSliceV2Op(whole, *(build.ints([entry]) for entry in lists)))


same_names(
    "Reshape",
    "x shape",
    "y",
    {"axis": 0, "num_axes": -1, "allowzero": Unread(lambda op: 1 if op.allowzero else None)},
)


@lowers(ops.ReshapeOp)
def _reshape(op: ops.ReshapeOp, build: Body) -> SSAValue | None:
    """Only some of GE's shape rules read `allowzero`, so it must not matter where we can tell."""
    shape = build.tensor(op.shape)
    if not op.allowzero or shape.elements is None:
        return None
    check(0 not in shape.elements, "a size of 0 under allowzero")
    return None if shape.ints is None else build(ops.ReshapeOp(op.x, op.shape, to=op.requested))


def as_scalar(x: SSAValue, build: Body) -> SSAValue:
    """A tensor of one element at rank 0."""
    if not (rank := tensor_of(x).rank):
        return x
    const = const_of(x)
    return build.const(const.array().reshape(())) if const else build.squeeze(x, axis=range(rank))


def _with_scalars(first: int) -> Lowering:
    """For an op whose operands from `first` on have one element, which GE wants at rank 0."""

    def rule(op: ops.TypedOp, build: Body) -> SSAValue | None:
        if not any(tensor_of(each).rank for each in op.operands[first:]):
            return None
        scalars = (as_scalar(x, build) for x in op.operands[first:])
        return build(type(op)(*op.operands[:first], *scalars))

    return rule


same_names("Fill", "dims value")
lowers(ops.FillOp)(_with_scalars(1))
same_names("Range", "start limit delta", "y", {"is_closed": False})
lowers(ops.RangeOp)(_with_scalars(0))
