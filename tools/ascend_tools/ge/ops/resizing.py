"""Resizing. GE resizes the height and width of a four-dimensional image, and nothing else."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import F32, I32
from ascend_dialect.errors import check
from ascend_dialect.formats import ND
from ascend_dialect.ir.dims import differ
from ascend_dialect.ir.tensors import layout_of, tensor_of
from ascend_dialect.ops.checks import known_rank
from ascend_dialect.ops.fused import Body
from ascend_dialect.ops.resizing import constant_floats, picked, shape_list
from ascend_dialect.reference.interpolation import Axis
from ascend_tools.ge.ops.table import Tolerated, Unread, lowers, named_axes, same_names

_TRANSFORMS = [
    "half_pixel",
    "pytorch_half_pixel",
    "align_corners",
    "asymmetric",
    "tf_crop_and_resize",
]
_NEAREST_FLAGS = (False, False), (False, True), (True, False)
_PROBED_SIZE = 8192
"""A whole scale on a dynamic size is tried up to this size."""


def _is_documented(op: ops.ResizeOp) -> bool:
    """Beside sizes, ATC's parser passes the scales that it made them of. Whole ones agree."""
    has_both = op.lists()[2] and op.scales and tensor_of(op.scales).size != 0
    if has_both and not all(each.is_integer() for each in constant_floats(op.scales) or [0.5]):
        return False
    return tensor_of(op.y).rank == 4 and op.coordinate_transformation_mode in _TRANSFORMS


same_names(
    "Resize",
    "x roi? scales? sizes?",
    "y",
    {
        **dict.fromkeys(("antialias", "axes", "keep_aspect_ratio_policy", "enlarges"), Tolerated()),
        "exclude_outside": Unread(lambda op: int(op.exclude_outside)),
        "resize_original_type": Unread(lambda op: "onnx_resize"),
    },
    _is_documented,
    layouts=named_axes(0),
)
same_names("ResizeNearestNeighborV2", "x size", "y", {"scales": (0.0, 0.0)}, layouts=named_axes(0))


def _changed_axes(op: ops.ResizeOp, build: Body) -> tuple[set[int], set[int]]:
    """The axes that are known to change, and those that may."""
    rank = known_rank(op.x, "x")
    axes, (_, scales, sizes) = op.resized_axes(rank), op.lists()
    if (factors := constant_floats(scales)) is not None:
        changed = {axis for axis, factor in zip(axes, factors) if factor != 1}
        return changed, changed
    old, new = (build.tensor(each).shape or () for each in (op.x, op.y))
    may = {axis for axis in axes if not sizes or old[axis] != new[axis]}
    return {axis for axis in may if differ(old[axis], new[axis])}, may


def _as_nearest_neighbor(op: ops.ResizeOp, build: Body) -> SSAValue | None:
    """The op that ATC's parser builds, where it picks the very same elements."""
    kind, first = ops.ResizeNearestNeighborV2Op, layout_of(op.x).axes(4).index("H")
    image, plan = (first, first + 1), op.static_plan(build)
    factors = None if op.axes else constant_floats(op.lists()[1])
    if plan is None and factors and all(each.is_integer() and each < 64 for each in factors):
        plan = {
            axis: Axis(_PROBED_SIZE, _PROBED_SIZE * int(factor), np.float32(factor))
            for axis, factor in enumerate(factors)
            if factor != 1
        }
        choices = _NEAREST_FLAGS[:2] * (op.coordinate_transformation_mode != "align_corners")
    else:
        choices, factors = _NEAREST_FLAGS, None
    if op.mode != "nearest" or op.crops or plan is None or not plan.keys() <= {*image}:
        return None
    for flags in choices:
        if all(
            np.array_equal(op.nearest_indices(axis), kind.sources(axis.size, axis.new_size, *flags))
            for axis in plan.values()
        ):
            dims = (build.tensor(op.x).shape or ())[first : first + 2]
            new: Any = [plan[i].new_size if i in plan else n for i, n in zip(image, dims)]
            if factors:
                old = build.gather_v2(build.shape(op.x, to=I32), [*image], 0)
                size = build.mul(old, factors[first : first + 2])
            elif all(isinstance(n, int) for n in new):
                size = build.ints(new, I32)
            else:
                return None
            return build(kind(op.x, size, align_corners=flags[0], half_pixel_centers=flags[1]))
    return None


def _on_image(op: ops.ResizeOp, build: Body, x: SSAValue, axes: Sequence[int | None]) -> SSAValue:
    """Resize a four-dimensional x, each of whose axes is one of the op's, or stays if None."""
    lists = op.lists_for(build, x, axes)
    image: Any = build.resize(x, *lists, **op.property_values() | {"axes": ()}).owner
    try:
        return _in_four_dimensions(image, build)
    finally:
        build.ops.remove(image)
        image.drop_all_references()


def _in_four_dimensions(op: ops.ResizeOp, build: Body) -> SSAValue:
    if (y := _as_nearest_neighbor(op, build)) is not None:
        return y
    if op.mode == "nearest" and (y := op.as_gathers(build)) is not None:
        return y
    values, lists = op.property_values(), op.whole_lists(build)
    check(not op.antialias or op.mode == "nearest", "GE has no antialias")
    is_stretched = op.keep_aspect_ratio_policy == "stretch" or lists[2] is None
    check(is_stretched, "GE has no keep_aspect_ratio_policy")
    if op.coordinate_transformation_mode not in _TRANSFORMS:
        check(plain := op.as_half_pixel(), f"GE has no {op.coordinate_transformation_mode}")
        values |= plain or {}
    # As ATC's parser does, this passes empty lists for the roi and the scales.
    lists[:2] = (each or build.const(np.zeros(0, F32.numpy)) for each in lists[:2])
    return build.resize(op.x, *lists, **values | {"axes": ()})


def _in_five_dimensions(op: ops.ResizeOp, build: Body) -> SSAValue:
    """Each axis is interpolated by itself, so height and width can go first, and then depth."""

    def view(x: SSAValue, order: Sequence[int], *sources: SSAValue) -> SSAValue:
        """`order` picks from a -1, followed by the dimensions of the sources."""
        lists = build.ints([-1]), *(shape_list(build, each) for each in sources)
        return build.reshape(x, picked(build, order, *lists))

    planes = _on_image(op, build, view(op.x, (1, 0, 4, 5), op.x), (None, None, 3, 4))
    columns = _on_image(op, build, view(planes, (1, 2, 3, 0), op.x), (0, 1, 2, None))
    return view(columns, (1, 2, 3, 7, 8), columns, planes)


@lowers(ops.ResizeOp)
def _resize(op: ops.ResizeOp, build: Body) -> SSAValue | None:
    rank, layout = known_rank(op.x, "x"), layout_of(op.x)
    changed, may_change = _changed_axes(op, build)
    names = layout.axes(rank)
    is_image = all(names[axis] not in "NC" for axis in changed)
    if rank == 4 and layout == ND and 1 in may_change and 0 not in changed and 3 not in may_change:
        image = build.transpose(op.x, [0, 3, 1, 2])  # It is channel-last.
        return build.transpose(_on_image(op, build, image, (0, 3, 1, 2)), [0, 2, 3, 1])
    if rank == 4 and is_image:
        return _in_four_dimensions(op, build)
    if rank == 3 and 0 not in changed:
        unit, axes = ([2], (0, 1, None, 2)) if is_image else ([1], (0, None, 1, 2))
        image = build.unsqueeze(op.x, axes=unit)
        return build.squeeze(_on_image(op, build, image, axes), axis=unit)
    if (y := op.as_gathers(build)) is not None:
        return y
    check(is_image and rank == 5 and names[1] == "C", "GE resizes only an image's spatial axes")
    return _in_five_dimensions(op, build)
