"""The ops that hand elements on: conversions, joins, slices, pads and gathers."""

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import I64
from ascend_dialect.formats import ND, Layout, plain
from ascend_dialect.ir.dims import normal_axis
from ascend_dialect.ir.tensors import layout_of, tensor_of
from ascend_dialect.ops.fused import Body
from ascend_dialect.ops.structure import const_of
from ascend_tools.ge.ops.table import (
    Implied,
    Unread,
    lowers,
    prototype,
    same_names,
)


def _ends(op: ops.TransDataOp) -> dict[int, Layout]:
    x, y = layout_of(op.x), layout_of(op.y)
    return {
        port: plain(other.origin) if own == ND and other.format != "FRACTAL_NZ" else own
        for port, own, other in ((0, x, y), (-1, y, x))
    }


def _subformat(port: int) -> Unread:
    return Unread(lambda op: n if (n := _ends(op)[port].groups) > 1 else 0)


same_names(
    "TransData",
    "src",
    "dst",
    {
        "src_format": Implied(lambda op: _ends(op)[0].format),
        "dst_format": Implied(lambda op: _ends(op)[-1].format),
        "src_subformat": _subformat(0),
        "dst_subformat": _subformat(-1),
        "groups": Implied(lambda op: max(layout.groups for layout in _ends(op).values())),
    },
    layouts=_ends,
    needs_result_type=lambda x: True,
    takes_any_origin=True,
)
same_names(
    "Permute",
    "x",
    "y",
    {"perm": Unread(lambda op: None), "order": Unread(lambda op: op.permutation)},
    takes_any_origin=True,
)
same_names("Transpose", "x perm", takes_any_origin=True)
same_names("TransposeD", takes_any_origin=True)

for _type in ("ConcatD", "ConcatV2D"):
    prototype(_type, ops.ConcatDOp, "x*", "y", {"N": Implied(lambda op: len(op.operands))})
same_names("SplitVD", "x", "y*", {"num_split": Implied(lambda op: len(op.results))})
same_names(
    "StridedSliceV2",
    "x begin end axes strides",
    "y",
    {f"{name}_mask": 0 for name in ("begin", "end", "ellipsis", "new_axis", "shrink_axis")},
)
same_names("PadV3", "x paddings constant_values?")

_NEGATIVE_INDICES = {"negative_index_support": Unread(lambda op: True)}
same_names(
    "GatherV2",
    "x indices axis",
    "y",
    {"batch_dims": 0, "is_preprocessed": False, **_NEGATIVE_INDICES},
)
same_names("GatherNd", "x indices", "y", _NEGATIVE_INDICES)
same_names("GatherElements", "x index")


@lowers(ops.GatherElementsOp)
def _gather_elements(op: ops.GatherElementsOp, build: Body) -> SSAValue | None:
    """GE documents no negative indices here, so they are taken modulo the dimension."""
    const, x, dtype = const_of(op.index), tensor_of(op.x), tensor_of(op.index).dtype
    if const and const.array().min(initial=0) >= 0:
        return None
    size = None if x.shape is None else x.shape[normal_axis(op.dim, len(x.shape))]
    if isinstance(size, int):
        modulus = build.scalar(min(size, int(dtype.max)), dtype)
    else:
        place = build.scalar(op.dim, I64), build.scalar(0, I64)
        modulus = build(ops.GatherV2Op(build(ops.ShapeOp(op.x, to=dtype)), *place))
    return build(ops.GatherElementsOp(op.x, build(ops.FloorModOp(op.index, modulus)), dim=op.dim))
