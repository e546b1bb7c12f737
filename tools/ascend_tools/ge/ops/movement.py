"""The ops that hand elements on: conversions, joins, slices, pads and gathers."""

from collections.abc import Sequence

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import I64
from ascend_dialect.errors import check
from ascend_dialect.formats import ND, Layout, plain
from ascend_dialect.ir.tensors import Tensor, all_static, layout_of, tensor_of
from ascend_dialect.ops.checks import known_rank
from ascend_dialect.ops.fused import Body
from ascend_dialect.ops.shapes import entries
from ascend_dialect.ops.structure import const_of
from ascend_tools.ge.ops.table import (
    OPERAND_COUNT,
    Implied,
    Tolerated,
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
    prototype(_type, ops.ConcatDOp, "x*", "y", OPERAND_COUNT)


def _sliced_axes(operands: Sequence[SSAValue]) -> range:
    begin = entries(tensor_of(operands[1]), "begin")
    check(begin is not None, "the number of axes is unknown")
    return range(len(begin or ()))


same_names(
    "StridedSliceV2",
    "x begin end axes? strides?",
    "y",
    {f"{name}_mask": 0 for name in ("begin", "end", "ellipsis", "new_axis", "shrink_axis")},
    absent_lists={3: _sliced_axes, 4: lambda operands: [1] * len(_sliced_axes(operands))},
)
same_names("PadV3", "x paddings constant_values?")

NEGATIVE_INDICES = {"negative_index_support": Unread(lambda op: True)}
same_names(
    "GatherV2",
    "x indices axis",
    "y",
    {"batch_dims": 0, "is_preprocessed": False, **NEGATIVE_INDICES},
)
same_names("GatherNd", "x indices", "y", {"batch_dims": Tolerated([0]), **NEGATIVE_INDICES})
same_names("GatherElements", "x index")


@lowers(ops.GatherNdOp)
def _gather_nd(op: ops.GatherNdOp, build: Body) -> SSAValue | None:
    """GE's op has no batch axes, so each coordinate gets its place in them."""
    if not op.batch_dims:
        return None
    rank, dtype = known_rank(op.indices, "indices"), tensor_of(op.indices).dtype
    dims = build.shape(op.indices, to=dtype)
    leading = build.strided_slice_v2(dims, [0], [-1], [0], [1])
    column = build.concat_d(leading, build.ints([1], dtype), concat_dim=0)
    places: list[SSAValue] = []
    for axis in range(op.batch_dims):
        size = build.gather_v2(dims, axis, 0)
        steps = build.range(build.scalar(0, dtype), size, build.scalar(1, dtype))
        steps = build.unsqueeze(steps, axes=[other for other in range(rank) if other != axis])
        places.append(build.expand(steps, column))
    return build.gather_nd(op.x, build.concat_d(*places, op.indices, concat_dim=-1))


def from_the_front(indices: SSAValue, x: SSAValue, axes: SSAValue, build: Body) -> SSAValue:
    """Indices into these axes of x, with the negative ones taken modulo the dimension."""
    const, dtype = const_of(indices), tensor_of(indices).dtype
    if const and const.array().min(initial=0) >= 0:
        return indices
    shape, listed = build.tensor(x).shape, build.tensor(axes)
    if sizes := all_static(tuple(shape[axis] for axis in listed.ints or ()) if shape else None):
        limits = [min(size, int(dtype.max)) for size in sizes]
        return build.floor_mod(indices, build.inline(limits, Tensor(dtype, listed.shape)))
    return build.floor_mod(indices, build.gather_v2(build.shape(x, to=dtype), axes, 0))


@lowers(ops.GatherElementsOp)
def _gather_elements(op: ops.GatherElementsOp, build: Body) -> SSAValue | None:
    """GE documents no negative indices here."""
    index = from_the_front(op.index, op.x, build.scalar(op.dim, I64), build)
    return None if index is op.index else build.gather_elements(op.x, index, dim=op.dim)
