"""Convolutions side by side, as one."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import F16, F32, I8, I32
from ascend_dialect.ir.tensors import stored_size
from ascend_passes import Builder, Fusion, Stage, require
from ascend_passes.matching import (
    MAX_GROWTH,
    constant,
    constant_ints,
    is_constant,
    known,
    producer,
    require_plain,
    require_sole_use,
)

_Split = ops.SplitVDOp | ops.SplitVOp | ops.SplitOp


def _form(conv: ops.Conv2DOp, build: Builder) -> Hashable:
    """What convolutions must share for their filters to be joined along N."""
    filter = build.tensor(conv.filter)
    dims = [size for axis, size in conv.filter_dims(filter).items() if axis != "N"]
    dtypes = [build.tensor(x).dtype for x in (*conv.operands, conv.y)]
    return *conv.property_values().items(), conv.axes_of(filter), *dims, *dtypes


def _stacked(values: Sequence[Any], axis: int, build: Builder) -> SSAValue:
    """Constants as one. The old ones stay for any other readers."""
    array = np.concatenate([constant(value, "a weight") for value in values], axis)
    staying = sum(stored_size(build.tensor(x)) for x in values if not x.has_one_use())
    require(staying <= MAX_GROWTH, f"the constants would grow by {staying:,} bytes")
    return build.const(array, build.tensor(values[0]).layout)


def _joined(x: SSAValue, convs: Sequence[ops.Conv2DOp], groups: int, build: Builder) -> SSAValue:
    """One convolution of x with all the filters."""
    first = convs[0]
    axis = first.axes_of(build.tensor(first.filter)).index("N")
    filter = _stacked([conv.filter for conv in convs], axis, build)
    bias = first.bias and _stacked([conv.bias for conv in convs], 0, build)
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
        if not all(is_constant(x) for x in split.operands if x is not split.x):
            build.may_cut_edges()
        return _joined(split.x, convs, first.groups * len(convs), build)


def _relu_after(op: Operation, build: Builder) -> ops.ReluOp | None:
    """The ReLU between a static, ungrouped convolution with constant weights and more of them."""
    if not (isinstance(op, ops.Conv2DOp) and op.groups == 1):
        return None
    relu, is_static = op.y.get_user_of_unique_use(), build.tensor(op.x).static_shape is not None
    if not (isinstance(relu, ops.ReluOp) and is_static and all(map(is_constant, op.operands[1:]))):
        return None
    ends = [use.operation for use in relu.y.uses]
    is_here = op.parent is relu.parent is build.root.parent
    return relu if is_here and all(isinstance(end, ops.Conv2DOp) for end in ends) else None


class SameInputConvs(Fusion):
    """relu(conv2d(x)) side by side -> split(relu(conv2d(x))) [static; conv2ds follow; 16n wide]"""

    name = "SameInputConv2dPass"
    root = ops.Conv2DOp
    targets = ("310b", "310p", "910")
    stage = Stage.LATE

    def rewrite(self, op: ops.Conv2DOp, build: Builder) -> Sequence[SSAValue] | None:
        if not _relu_after(op, build):
            return None
        form, readers = _form(op, build), [use.operation for use in op.x.uses if use.index == 0]
        branches = {
            conv: relu
            for conv in dict.fromkeys([op, *readers])
            if (relu := _relu_after(conv, build)) and _form(conv, build) == form
        }
        if len(branches) < 2:
            return None
        for conv in branches:
            require_plain(conv)
        sizes = [op.filter_dims(build.tensor(conv.filter))["N"] for conv in branches]
        block = 32 if build.tensor(op.x).dtype is I8 else 16
        require(sum(sizes) % block == 0, f"the output channels are no multiple of {block} in all")
        y = build(ops.ReluOp(_joined(op.x, [*branches], 1, build)))
        axis = op.axes_of(build.tensor(op.x)).index("C")
        build(split := ops.SplitVDOp(y, size_splits=sizes, split_dim=axis))
        for relu, piece in zip(branches.values(), split.results):
            build.replace(relu.y, piece)
        return ()
