"""Convolutions side by side, as one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import F16, F32, I8, I32
from ascend_passes import Builder, Fusion, Stage, require
from ascend_passes.matching import (
    constant,
    constant_ints,
    is_constant,
    known,
    producer,
    require_no_growth,
    require_plain,
    require_sole_use,
    sole_user,
    stops_reading,
)

_Split = ops.SplitVDOp | ops.SplitVOp | ops.SplitOp


def _form(conv: ops.Conv2DOp, build: Builder) -> tuple[object, ...]:
    """What convolutions must share for their filters to be joined along N."""
    filter = build.tensor(conv.filter)
    dims = [size for axis, size in conv.filter_dims(filter).items() if axis != "N"]
    dtypes = [build.tensor(x).dtype for x in (*conv.operands, conv.y)]
    return *conv.property_values().items(), conv.axes_of(filter), *dims, *dtypes


def _stacked(convs: Sequence[ops.Conv2DOp], index: int, axis: int, build: Builder) -> SSAValue:
    """One constant operand of each, as one. The old ones stay for any other readers."""
    values = [conv.operands[index] for conv in convs]
    arrays = [constant(value, "a weight") for value in values]
    require_no_growth(sum(array.nbytes for array in arrays), values, *convs)
    return build.const(np.concatenate(arrays, axis), build.tensor(values[0]).layout)


def _joined(x: SSAValue, convs: Sequence[ops.Conv2DOp], groups: int, build: Builder) -> SSAValue:
    """One convolution of x with all the filters."""
    first = convs[0]
    axis = first.axes_of(build.tensor(first.filter)).index("N")
    filter = _stacked(convs, 1, axis, build)
    bias = first.bias and _stacked(convs, 2, 0, build)
    values = first.property_values() | {"groups": groups}
    return build(ops.Conv2DOp(x, filter, bias, to=first.requested.dtype, **values))


def _axis(axis: int | SSAValue) -> int:
    """An image's axis, from a property or from a constant."""
    listed = (axis,) if isinstance(axis, int) else constant_ints(axis)
    return known(listed, "the axis is not constant")[0] % 4


class GroupedConv(Fusion):
    """concat(conv2d of each piece of split(x)) -> conv2d(x) with groups [constant, equal forms]"""

    name = "ASplitConv2dConcatPass"
    root = (ops.ConcatDOp, ops.ConcatOp)
    targets = ("310b", "310p", "910", "950")

    def rewrite(self, op: ops.ConcatDOp | ops.ConcatOp, build: Builder) -> SSAValue | None:
        convs = [conv for y in op.xs if (conv := producer(y, ops.Conv2DOp))]
        split = convs[0].x.owner if len(convs) == len(op.xs) > 1 else None
        if not (isinstance(split, _Split) and producer(convs[0].x, type(split))):
            return None
        is_whole = [conv.x for conv in convs] == [*split.results]
        require(is_whole, "the concat does not join all the pieces in their order")
        first, channels = convs[0], convs[0].axes_of(build.tensor(split.x)).index("C")
        along_c = _axis(split.split_dim) == _axis(op.concat_dim) == channels
        require(along_c, "the split and the concat are not both along the channels")
        filter = build.tensor(first.filter)
        require(first.axes_of(filter) in ("NCHW", "HWCN"), "the filter is not NCHW or HWCN")
        require(filter.dtype in (F16, F32, I8, I32), f"the filter holds {filter.dtype}")
        for conv in convs:
            require_plain(conv)
            require_sole_use(conv.x, "a piece")
            require_sole_use(conv.y, "a convolution's result")
            require(all(map(is_constant, conv.operands[1:])), "a filter or bias is not constant")
            require(build.tensor(conv.filter).shape == filter.shape, "the filters' shapes differ")
            is_alike = _form(conv, build) == _form(first, build)
            require(is_alike, "the convolutions differ in a property, a format, a dtype or a bias")
        if quant := producer(split.x, ops.AscendQuantOp):  # ATC would take it as the zero point.
            require(quant.offset == first.zero_point, "x is quantised with an offset")
        stops_reading(build, (x for x in split.operands if x is not split.x))
        return _joined(split.x, convs, first.groups * len(convs), build)


_TAILS = ([ops.ReluOp], [ops.AscendRequantOp], [ops.AscendDequantOp, ops.AscendQuantOp])


def _branch(op: Operation, build: Builder) -> list[Any] | None:
    """A static, ungrouped convolution, and the ops between it and further convolutions."""
    if not (isinstance(op, ops.Conv2DOp) and op.groups == 1 and build.tensor(op.x).static_shape):
        return None
    branch: list[Any] = [op]
    while [*map(type, branch[1:])] not in _TAILS:
        user = sole_user(branch[-1].results[0])
        if user is None or len(branch) > 2 or len(user.results) != 1:
            return None
        branch.append(user)
    is_here = op.parent is build.root.parent
    is_fixed = all(is_constant(x) for each in branch for x in each.operands[1:])
    ends_well = all(isinstance(use.operation, ops.Conv2DOp) for use in branch[-1].y.uses)
    return branch if is_here and is_fixed and ends_well else None


def _branch_form(branch: Sequence[Any], build: Builder) -> tuple[object, ...]:
    """What branches must share. The axis of their scales is looked at as those are joined."""
    tail = [(type(op), op.requested.dtype, op.property_values() | {"axis": 0}) for op in branch]
    return _form(branch[0], build), *tail[1:]


def _joined_tail(
    x: SSAValue, row: Sequence[Any], sizes: Sequence[Any], axis: int, build: Builder
) -> SSAValue:
    """One op on all the channels, in place of each branch's."""
    first, values, scales = row[0], row[0].property_values(), []
    if isinstance(first, ops.AscendQuantOp):  # ATC looks for it right ahead of a convolution.
        require(not first.offset, "a split would part a quantisation's offset from its readers")
    elif len(first.operands) > 1:
        lists = [constant(op.operands[1], "a scale").ravel() for op in row]
        along_c = all(op.axis % 4 == axis or each.size == 1 for op, each in zip(row, lists))
        require(along_c, "the scales do not run along the channels")
        require(len({each.dtype for each in lists}) == 1, "the scales' dtypes differ")
        scales = [build.const(np.concatenate([*map(np.broadcast_to, lists, sizes)]))]
        values["axis"] = axis
    return build(type(first)(x, *scales, to=build.tensor(first.y).dtype, **values))


class SameInputConvs(Fusion):
    """relu(conv2d(x)) side by side -> split(relu(conv2d(x))); so requant [static; convs follow]"""

    name = "SameInputConv2dPass"
    root = ops.Conv2DOp
    targets = ("310b", "310p", "910")
    stage = Stage.LATE

    def rewrite(self, op: ops.Conv2DOp, build: Builder) -> Sequence[SSAValue] | None:
        if (own := _branch(op, build)) is None:
            return None
        readers = [use.operation for use in op.x.uses if use.index == 0 and use.operation is not op]
        form, others = _branch_form(own, build), (_branch(each, build) for each in readers)
        branches = [own, *(each for each in others if each and _branch_form(each, build) == form)]
        if len(branches) < 2:
            return None
        convs, *rows = zip(*branches)
        for conv in convs:
            require_plain(conv)
        x = build.tensor(op.x)
        sizes: list[Any] = [op.filter_dims(build.tensor(conv.filter))["N"] for conv in convs]
        block, axis = 32 if x.dtype is I8 else 16, op.axes_of(x).index("C")
        require(sum(sizes) % block == 0, f"the output channels are no multiple of {block} in all")
        y = _joined(op.x, convs, 1, build)
        for row in rows:
            y = _joined_tail(y, row, sizes, axis, build)
        build(split := ops.SplitVDOp(y, size_splits=sizes, split_dim=axis))
        for end, piece in zip(rows[-1], split.results):
            build.replace(end.y, piece)
        return ()
