"""Giving a value another symbolic shape with one op and no shape arithmetic."""

from collections.abc import Collection

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.formats import ND
from ascend_dialect.ir.builder import OpBuilder
from ascend_dialect.ir.dims import Dim, Shape
from ascend_dialect.ir.tensors import Tensor


def _constant_target(source: Shape, shape: Shape, nonzero: Collection[Dim]) -> list[int] | None:
    """`shape` in sizes, 0 for a copied dimension and -1 for the one that is left."""
    entries = [
        dim if isinstance(dim, int) and dim else 0 if source[i : i + 1] == (dim,) else -1
        for i, dim in enumerate(shape)
    ]
    # Beside a dimension that turns out to be empty, -1 has no solution.
    solvable = all(dim in nonzero for dim, entry in zip(shape, entries) if entry == 0)
    return entries if -1 not in entries or (entries.count(-1) == 1 and solvable) else None


def _added_ones(short: Shape, long: Shape) -> list[int] | None:
    """The axes at which `long` has dimensions of 1 that are all it adds to `short`."""
    axes: list[int] = []
    for axis, dim in enumerate(long):
        if short[axis - len(axes) :][:1] != (dim,):
            axes.append(axis)
    fits = len(long) - len(axes) == len(short) and all(long[axis] == 1 for axis in axes)
    return axes if fits else None


def nonzero_dims(op: ops.ViewOp, build: OpBuilder) -> list[Dim]:
    """The dimensions beside a reshape's -1. It cannot be solved if one of them is empty."""
    entries = build.tensor(op.shape).elements or () if isinstance(op, ops.ReshapeOp) else ()
    dims = build.tensor(op.y).shape or ()
    return [dim for dim, entry in zip(dims, entries) if entry != -1] if -1 in entries else []


def view(
    build: OpBuilder, x: SSAValue, to: Tensor, nonzero: Collection[Dim] = ()
) -> SSAValue | None:
    """x's elements as `to`, or None if that would take a shape that is computed at run time.

    `nonzero` are dynamic dimensions that the graph cannot run without anyway.
    """
    source = build.tensor(x)
    if source.shape is None or to.shape is None:
        return None
    if source.shape == to.shape and source.layout == to.layout:
        return x
    if to.layout == ND:
        if axes := _added_ones(source.shape, to.shape):
            return build(ops.UnsqueezeOp(x, axes=axes))
        if axes := _added_ones(to.shape, source.shape):
            return build(ops.SqueezeOp(x, axis=axes))
    entries = _constant_target(source.shape, to.shape, nonzero)
    return None if entries is None else build(ops.ReshapeOp(x, build.ints(entries), to=to.layout))
