"""The gradient of one op: how a sum of its results, with given factors, moves with each operand.

Most ops need no rule of their own. An elementwise op is differentiated numerically, an op that
moves data is run on indices, and a fused op is its expansion. For the rest, such as convolutions,
only the size of the gradient is measured, and its signs are random.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.ir.tensors import Array
from ascend_dialect.ops.base import roles_of
from ascend_dialect.ops.fused import FusedOp
from ascend_dialect.ops.traits import ConvertsDType, Elementwise, MovesData, NeedsNoKernel, has
from ascend_dialect.reference.arithmetic import indices, wide
from ascend_dialect.reference.execute import ExecutionError, Step, operands_read, run_op
from ascend_tools.numerics.compare import float_dtype

_NUDGE = 2.0**-11
"""Relative, and as large as f16's rounding, so that a step function shows its steps."""

Gradients = Sequence[Array | None]
"""One for each operand or result. None is zero."""


def signs(shape: tuple[int, ...]) -> Array:
    """Random ones and minus ones. The same shape always gets the same."""
    bits = np.random.default_rng(shape).integers(0, 2, shape, np.int8)
    return np.asarray(2 * bits - 1, np.float32)


def squares(x: Array) -> float:
    flat = np.ravel(x, "K")
    if not 1e-30 < (total := float(flat @ flat)) < 1e30:
        flat = flat.astype(np.float64)
        total = float(flat @ flat)
    return total


def change(old: Array, new: Array) -> Array:
    """new - old, with 0 where `old` is not finite."""
    if not float_dtype(old):
        return np.asarray(old != new, np.float32)
    difference = np.asarray(wide(new) - wide(old))
    return (
        difference if np.isfinite(difference.sum()) else np.where(np.isfinite(old), difference, 0)
    )


def _summed_to(g: Array, shape: tuple[int, ...]) -> Array:
    """The reverse of a broadcast."""
    full = (1,) * (g.ndim - len(shape)) + shape
    axes = tuple(axis for axis, size in enumerate(full) if size != g.shape[axis])
    return (g.sum(axes, keepdims=True) if axes else g).reshape(shape)


def _of_product(op: ops.ProductOp, xs: Sequence[Array], g: Array, index: int) -> Array:
    if index < 2:
        a, b = (wide(x.swapaxes(-1, -2) if flip else x) for x, flip in zip(xs, op.transposed))
        g = g @ b.swapaxes(-1, -2) if index == 0 else a.swapaxes(-1, -2) @ g
        g = g.swapaxes(-1, -2) if op.transposed[index] else g
    return _summed_to(g, xs[index].shape)


def _of_elementwise(op: ops.TypedOp, xs: Sequence[Array], g: Array, index: int) -> Array:
    if isinstance(op, ops.AddOp | ops.SubOp):
        return _summed_to(-g if index and isinstance(op, ops.SubOp) else g, xs[index].shape)
    if isinstance(op, ops.MulOp):
        return _summed_to(g * wide(xs[1 - index]), xs[index].shape)
    exact = [wide(x).astype(np.float64) if float_dtype(x) else x for x in xs]
    x = exact[index]
    step = np.where(x == 0, 1e-7, abs(x) * _NUDGE)
    low, high = (
        np.asarray(op.compute(*op.in_place([*exact[:index], end, *exact[index + 1 :]])), np.float64)
        for end in (np.asarray(x - step), np.asarray(x + step))
    )
    return _summed_to(g * (high - low) / (2 * step), x.shape)


def _of_movement(op: ops.TypedOp, xs: Sequence[Array], gs: Gradients, index: int) -> Array:
    x = xs[index]
    if has(op, NeedsNoKernel) and gs[0] is not None:
        return gs[0].reshape(x.shape)
    places = [np.zeros(a.shape, np.intp) if r.is_data else a for a, r in zip(xs, op.roles)]
    places[index] = np.arange(1, x.size + 1).reshape(x.shape)
    moved = op.compute(*op.in_place(places))
    total = np.zeros(x.size + 1, np.float32)
    for sources, g in zip(moved if isinstance(moved, list | tuple) else [moved], gs):
        if g is not None:
            np.add.at(total, np.ravel(sources).astype(np.intp, copy=False), g.ravel())
    return total[1:].reshape(x.shape)


def _of_sum(op: ops.ReduceSumOp | ops.ReduceMeanOp, xs: Sequence[Array], g: Array) -> Array:
    x, axes = xs[0], op.reduced_axes(indices(xs[1]), xs[0].ndim)
    spread = g.reshape([1 if axis in axes else size for axis, size in enumerate(x.shape)])
    return np.broadcast_to(
        spread * (g.size / x.size if isinstance(op, ops.ReduceMeanOp) else 1), x.shape
    )


def _of_expansion(op: FusedOp, xs: Sequence[Array], gs: Gradients) -> Gradients:
    arguments, (_, results), schedule = op.program(xs)
    tape: list[tuple[Operation, Sequence[Any], Sequence[Any]]] = []

    def step(part: Operation, operands: Sequence[Any]) -> list[Any]:
        tape.append((part, operands, ys := run_op(part, operands)))
        return ys

    schedule.run(dict(zip(arguments, xs)), step)
    found: dict[SSAValue, Array] = {}

    def add(values: Sequence[SSAValue], terms: Gradients) -> None:
        for value, g in zip(values, terms):
            if g is not None:
                found[value] = found[value] + g if value in found else g

    add(results, gs)
    while tape:
        part, operands, ys = tape.pop()
        own = [found.pop(y, None) for y in part.results]
        wanted = [bool(float_dtype(x)) for x in operands]
        add(operands_read(part), gradients(part, operands, ys, own, wanted, run_op))
    return [found.get(argument) for argument in arguments]


def _by_size(
    op: Operation, xs: Sequence[Any], ys: Sequence[Any], gs: Gradients, index: int, run: Step
) -> Array:
    """A gradient of the right size. An op that cannot run again is taken to scale its operand."""
    x, pairs = xs[index], [(y, g) for y, g in zip(ys, gs) if g is not None]
    whole = sum(squares(g * change(np.zeros_like(y), y)) for y, g in pairs)
    if not float_dtype(x):  # One wrong index or truth value ruins its part of the results.
        return signs(x.shape) * math.sqrt(whole / x.size)
    nudge = change(np.zeros_like(x), x) * signs(x.shape) * _NUDGE
    moved = whole * _NUDGE**2
    if isinstance(op, ops.AscendOp) and op.is_pure:
        try:
            again = run(op, [*xs[:index], np.asarray(x + nudge, x.dtype), *xs[index + 1 :]])
            terms = (g * change(y, z) for y, z, g in zip(ys, again, gs) if g is not None)
            moved = max(sum(map(squares, terms)), 1e-3 * moved)
        except (ExecutionError, ValueError):  # The result's shape has changed.
            moved = whole
    return signs(x.shape) * math.sqrt(moved / (squares(nudge) or math.inf))


def _exactly(
    op: Operation, xs: Sequence[Any], ys: Sequence[Any], gs: Gradients, index: int
) -> Array | None:
    g, is_float = gs[0], bool(float_dtype(xs[index]))
    if isinstance(op, ops.TypedOp | ops.DependOp) and has(op, MovesData):
        is_data = roles_of(op)[index].is_data
        return (
            (g if isinstance(op, ops.DependOp) else _of_movement(op, xs, gs, index))
            if is_data
            else None
        )
    if g is None or not isinstance(op, ops.TypedOp):
        return None
    if has(op, ConvertsDType) and (float_dtype(ys[0]) or not is_float):
        return g if index == 0 else np.zeros(xs[index].shape, np.float32)
    if not is_float:
        return None
    if isinstance(op, ops.ProductOp):
        return _of_product(op, xs, g, index)
    if has(op, Elementwise) and len(ys) == 1:
        return _of_elementwise(op, xs, g, index)
    if isinstance(op, ops.ReduceSumOp | ops.ReduceMeanOp):
        return _of_sum(op, xs, g)
    if isinstance(op, ops.SoftmaxV2Op):
        return (weighted := g * wide(ys[0])) - wide(ys[0]) * weighted.sum(op.axes, keepdims=True)
    return None


def gradients(
    op: Operation,
    xs: Sequence[Any],
    ys: Sequence[Any],
    gs: Gradients,
    wanted: Sequence[bool],
    run: Step,
) -> Gradients:
    """Those of the `wanted` operands, from the operands, the results and the results' gradients."""
    if all(g is None for g in gs):
        return [None] * len(xs)
    inner: Gradients = ()
    if isinstance(op, FusedOp) and op.is_pure:
        inner = _of_expansion(op, xs, gs)

    def one(index: int) -> Array | None:
        if inner and float_dtype(xs[index]):
            return inner[index]
        if (g := _exactly(op, xs, ys, gs, index)) is None:
            g = _by_size(op, xs, ys, gs, index, run)
        g = np.asarray(g, np.float32)
        return g if np.isfinite(g.sum()) else np.nan_to_num(g, posinf=0, neginf=0)

    return [one(index) if wanted[index] and x.size else None for index, x in enumerate(xs)]
