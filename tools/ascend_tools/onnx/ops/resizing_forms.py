"""Other spellings of Resize, for the forms that an opset lacks or that ATC's plugin misreads."""

import numpy as np
from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import I64
from ascend_dialect.ir.tensors import pattern_of, tensor_of
from ascend_dialect.ops.fused import Body
from ascend_dialect.ops.resizing import constant_floats
from ascend_tools.atc.resizing import Change, Sampling

_MAX_TAPS = 1 << 20


def as_blends(op: ops.ResizeOp, b: Body) -> SSAValue | None:
    """Along each axis, a weighted sum of gathered slices. The axes that change must be static."""
    if op.mode == "nearest":
        return op.as_gathers(b)
    if (plan := op.static_plan(b)) is None:
        return None
    taps = {index: op.taps(axis) for index, axis in plan.items()}
    if any(not 0 < indices.size <= _MAX_TAPS for indices, _ in taps.values()):
        return None
    y, rank = b.widen(op.x), len(b.tensor(op.x).shape or ())
    for index, (indices, weights) in taps.items():
        slices = b.gather_v2(y, indices.clip(0, plan[index].size - 1), index)
        weights = weights.reshape(*weights.shape, *[1] * (rank - 1 - index))
        y = b.reduce_sum(b.mul(slices, b.const(weights.astype(tensor_of(y).dtype.numpy))), [index])
    return b.cast(y, tensor_of(op.x).dtype)


def sampling_of(op: ops.ResizeOp, b: Body) -> Sampling:
    _, scales, sizes = op.lists()
    shapes = b.tensor(op.x).shape, b.tensor(op.y).shape
    old, new = (None if shape is None else pattern_of(shape) for shape in shapes)
    how = op.coordinate_transformation_mode, op.nearest_mode
    return Sampling(old, new, constant_floats(scales), sizes is not None, *how, op.axes)


def _along(op: ops.ResizeOp, b: Body, x: SSAValue, change: Change, rank: int) -> SSAValue:
    """One axis by its constant scale, as the width of an image that holds the others."""
    axis, shape = change.axis, b.shape(x, to=I64)
    order = [*(each for each in range(rank) if each != axis), axis]
    rows = b.unsqueeze(b.flatten(b.transpose_d(x, perm=order), axis=rank - 1), axes=[0, 1])
    scales = b.const(np.array([1, 1, 1, change.scale], np.float32))
    rows = b.resize(rows, None, scales, **op.property_values() | {"axes": ()})
    width = b.gather_v2(b.shape(rows, to=I64), [3], 0)
    y = b.reshape(rows, b.concat_d(b.gather_v2(shape, order[:-1], 0), width, concat_dim=0))
    return b.transpose_d(y, perm=[*map(order.index, range(rank))])


def nearest_for_atc(op: ops.ResizeOp, b: Body) -> SSAValue | None:
    """What to write in place of a nearest resize that the plugin would misread, if anything."""
    sampling = sampling_of(op, b)
    if sampling.is_read_right():
        return None
    values, changes = op.property_values() | {"axes": ()}, list(sampling.changes())
    if op.coordinate_transformation_mode == "tf_half_pixel_for_nn" and (
        plain := op.as_half_pixel()
    ):
        return b.resize(op.x, *op.lists(), **op.property_values() | plain)
    agrees = op.keep_aspect_ratio_policy == "stretch" and all(map(sampling.agrees, changes))
    if agrees and tensor_of(op.x).rank == 3 and all(each.axis == 2 for each in changes):
        image = b.unsqueeze(op.x, axes=[2])
        return b.squeeze(
            b.resize(image, *op.lists_for(b, image, [0, 1, None, 2]), **values), axis=[2]
        )
    if (y := op.as_gathers(b)) is not None or not (agrees and sampling.scales and sampling.shape):
        return y
    y = op.x
    for change in changes:
        y = _along(op, b, y, change, sampling.rank)
    return y
