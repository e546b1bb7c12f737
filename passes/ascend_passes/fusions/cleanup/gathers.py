"""Gathers that pick every element in its order, which is how transformers reads a padding mask."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import I32, I64
from ascend_dialect.ir.dims import Dim, Shape, is_size, product
from ascend_dialect.ir.tensors import Array, tensor_of
from ascend_passes.engine.builder import Builder
from ascend_passes.engine.fusion import Fusion, Stage
from ascend_passes.matching import constant, constant_ints, is_constant, producer, stops_reading
from ascend_passes.reshaping import view

Steps: TypeAlias = Sequence[Dim]
"""For each axis, how much an index grows along it, from 0 at the first element."""

_MAX_DEPTH = 8
_MAX_CONSTANT = 1 << 20


def _row_major(shape: Shape) -> Steps:
    return [0 if size == 1 else product(shape[axis + 1 :]) for axis, size in enumerate(shape)]


def _steps_of_array(array: Array) -> Steps | None:
    if not array.size:
        return None
    steps = [int(array.take(1, i).flat[0]) if n > 1 else 0 for i, n in enumerate(array.shape)]
    places = np.indices(array.shape, sparse=True)
    is_even = np.all(array == sum(step * place for step, place in zip(steps, places)))
    return steps if is_even and min(steps, default=0) >= 0 else None


def _small_constant(value: SSAValue) -> Array | None:
    size = tensor_of(value).size
    is_small = is_constant(value) and isinstance(size, int) and size <= _MAX_CONSTANT
    return constant(value, "an index") if is_small else None


def _broadcast(value: SSAValue, shape: Shape, build: Builder, depth: int) -> Steps | None:
    """The steps of a value in a wider shape. An axis along which it grows must be the same."""
    own, steps = build.tensor(value).shape, _steps(value, build, depth)
    if own is None or steps is None:
        return None
    added = len(shape) - len(own)
    fits = all(step == 0 or a == b for step, a, b in zip(steps, own, shape[added:]))
    return [0] * added + [*steps] if fits else None


def _steps(value: SSAValue, build: Builder, depth: int = _MAX_DEPTH) -> Steps | None:
    tensor, op = build.tensor(value), producer(value, ops.TypedOp)
    if (shape := tensor.shape) is None or tensor.dtype not in (I32, I64) or not depth:
        return None
    if (array := _small_constant(value)) is not None:
        return _steps_of_array(array)
    if isinstance(op, ops.RangeOp):
        counts = (build.tensor(op.start).ints, build.tensor(op.delta).ints) == ((0,), (1,))
        return _row_major(shape) if counts else None
    if isinstance(op, ops.ExpandOp):
        return _broadcast(op.x, shape, build, depth - 1)
    if isinstance(op, ops.ViewOp) and (steps := _steps(op.x, build, depth - 1)) is not None:
        own = [
            (size, step) for size, step in zip(build.tensor(op.x).shape or (), steps) if size != 1
        ]
        if [size for size, _ in own] == [size for size in shape if size != 1]:
            return [0 if size == 1 else own.pop(0)[1] for size in shape]
    if isinstance(op, ops.AddOp):
        a, b = (_broadcast(x, shape, build, depth - 1) for x in op.operands)
        return None if a is None or b is None else [i + j for i, j in zip(a, b)]
    for x, other in (op.operands, op.operands[::-1]) if isinstance(op, ops.MulOp) else ():
        factor, *more = build.tensor(other).elements or [None]
        if factor is None or more or not is_size(factor):
            continue
        if steps := _broadcast(x, shape, build, depth - 1):
            return [step * factor for step in steps]
    return None


def _coordinates(indices: SSAValue, build: Builder) -> list[Steps | None]:
    """The steps of each entry along the last axis."""
    if (array := _small_constant(indices)) is not None:
        return [_steps_of_array(array[..., i]) for i in range(array.shape[-1])]
    shape, concat = build.tensor(indices).shape or (0,), producer(indices, ops.ConcatDOp)
    is_stack = concat and concat.concat_dim in (-1, len(shape) - 1) and len(concat.xs) == shape[-1]
    columns = concat.xs if concat and is_stack else [indices]
    if any(build.tensor(x).shape != (*shape[:-1], 1) for x in columns):
        return [None]
    return [steps and steps[:-1] for steps in (_steps(x, build) for x in columns)]


class GatherInOrder(Fusion):
    """gather_v2 or gather_nd at the indices 0, 1, 2 and so on -> a reshape [they cover all of x]"""

    name = "GatherToReshapePass"
    root = (ops.GatherV2Op, ops.GatherNdOp)
    stage = Stage.CLEAN
    exact = True

    def rewrite(self, op: ops.GatherV2Op | ops.GatherNdOp, build: Builder) -> SSAValue | None:
        x, indices = build.tensor(op.x), build.tensor(op.indices)
        if not x.shape or not indices.shape or x.size != (result := build.tensor(op.y)).size:
            return None
        if isinstance(op, ops.GatherV2Op):
            axis = constant_ints(op.axis)
            if axis is None or x.shape[axis[0]] != indices.size:
                return None
            places, steps = indices.shape, _steps(op.indices, build)
        else:
            places, columns = indices.shape[:-1], _coordinates(op.indices, build)
            picked = x.shape[: len(columns)]
            if op.batch_dims or None in columns or product(picked) != product(places):
                return None
            terms = [(each or (), step) for each, step in zip(columns, _row_major(picked))]
            steps = [sum(each[i] * step for each, step in terms) for i in range(len(places))]
        if steps != _row_major(places):
            return None
        stops_reading(build, [op.indices])
        inner = producer(op.x, ops.ViewOp)
        if inner and (merged := view(build, inner.x, result)):
            build.may_cut_edges()
            return merged
        return view(build, op.x, result)
