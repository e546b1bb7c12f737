"""Where the elements along a value's last axes come from, however the moves are spelled.

A *lane* is one position in the axes that follow some leading ones. Each lane of a source gets a
number, and the slices, concats, reshapes and negations are then run on those numbers.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from xdsl.ir import OpResult, SSAValue

from ascend_dialect import ops
from ascend_dialect.formats import ND
from ascend_dialect.ir.dims import Shape, normal_axes
from ascend_dialect.ir.tensors import Array, all_static, tensor_of
from ascend_dialect.ops.base import data_operands, operands_in
from ascend_dialect.ops.traits import Role
from ascend_passes.engine.builder import Builder
from ascend_passes.matching import (
    constant,
    constant_ints,
    is_constant,
    permutation_of,
    producer,
    scalar,
    stops_reading,
)

_MAX_LANES = 1 << 16
_MAX_DEPTH = 10


class Window(NamedTuple):
    """The lanes from `start` up to `stop` of a source that has `size` of them."""

    source: SSAValue
    start: int
    stop: int
    size: int


def paired(first: Array, second: Array, interleaved: bool) -> Array:
    """Two lists of lanes one after the other, or in turn."""
    return np.stack([first, second], -1 if interleaved else 0).reshape(-1)


def unpaired(lanes: Array, interleaved: bool) -> Array:
    """The two lists that `paired` makes these of."""
    return lanes.reshape(-1, 2).T if interleaved else lanes.reshape(2, -1)


class Lanes:
    """Numbers the lanes of values whose shapes start with `leading`. A negated one is negative."""

    def __init__(self, build: Builder, leading: Shape) -> None:
        self.build, self.leading = build, leading
        self._sources: dict[SSAValue, Array] = {}
        self._traced: dict[SSAValue, Array] = {}

    def __call__(self, value: SSAValue) -> Array | None:
        """The value's lanes as a list, or None if its shape does not fit."""
        return None if self._tail(value) is None else self._trace(value, _MAX_DEPTH).reshape(-1)

    def window(self, lanes: Array) -> Window | None:
        """Where these lanes lie side by side, in their order and not negated."""
        for source, own in self._sources.items():
            start = int(lanes[0] - own.flat[0])
            if start >= 0 and np.array_equal(own.flat[start : start + lanes.size], lanes):
                return Window(source, start, start + lanes.size, own.size)
        return None

    def _tail(self, value: SSAValue) -> tuple[int, ...] | None:
        tensor, count = self.build.tensor(value), len(self.leading)
        if tensor.shape is None or tensor.shape[:count] != self.leading or tensor.layout != ND:
            return None
        tail = all_static(tensor.shape[count:])
        return tail if tail is not None and 0 < math.prod(tail) <= _MAX_LANES else None

    def _trace(self, value: SSAValue, depth: int) -> Array:
        """The lanes in the value's shape, with 1 for each leading axis."""
        if value not in self._traced:
            shape = (1,) * len(self.leading) + (self._tail(value) or ())
            lanes = self._moved(value, depth) if depth and isinstance(value, OpResult) else None
            if lanes is None or lanes.size != math.prod(shape):  # As in a reshape of nothing.
                first = 1 + sum(each.size for each in self._sources.values())
                lanes = self._sources[value] = np.arange(first, first + math.prod(shape))
            self._traced[value] = lanes.reshape(shape)
        return self._traced[value]

    def _moved(self, value: OpResult, depth: int) -> Array | None:
        """The lanes of a value whose op only moves, repeats or negates lanes."""
        if (op := producer(value, ops.TypedOp)) is None:
            return None
        data = data_operands(op)
        if is_negation := isinstance(op, ops.MulOp) and -1 in map(scalar, data):
            data = [x for x in data if scalar(x) != -1]
        if not data or any(self._tail(x) is None for x in data):
            return None
        if is_negation or isinstance(op, ops.NegOp):
            return -self._trace(data[0], depth - 1)
        if isinstance(op, ops.ViewOp):
            stops_reading(self.build, op.operands[1:])
            return self._trace(op.x, depth - 1)
        if isinstance(op, ops.CastOp):
            source = tensor_of(op.x).dtype
            is_exact = source.is_float and tensor_of(value).dtype.holds(source)
            return self._trace(op.x, depth - 1) if is_exact else None
        others = [x for x in op.operands if x not in data]
        if not (all(map(is_constant, others)) and self._keeps_leading_axes(op)):
            return None
        arrays = [
            self._trace(x, depth - 1) if x in data else constant(x, "a list") for x in op.operands
        ]
        try:
            result = op.compute(*arrays)
        except IndexError:  # A gather that fails when the graph runs.
            return None
        return result[value.index] if isinstance(result, list) else result

    def _keeps_leading_axes(self, op: Any) -> bool:
        if isinstance(op, ops.ConcatDOp):
            axes = [op.concat_dim]
        elif isinstance(op, ops.SplitVDOp):
            axes = [op.split_dim]
        elif isinstance(op, ops.StridedSliceV2Op | ops.GatherV2Op):
            axes = constant_ints(operands_in(op, Role.AXES)[0]) or ()
        elif isinstance(op, ops.TileOp | ops.ExpandOp):
            counts = constant_ints(op.operands[1]) or ()
            is_whole = len(counts) == self.build.tensor(op.x).rank
            axes = [axis for axis, count in enumerate(counts) if count != 1 and is_whole]
        else:
            axes = [axis for axis, old in enumerate(permutation_of(op) or ()) if axis != old]
        rank = self.build.tensor(op.operands[0]).rank or 0
        return bool(axes) and min(normal_axes(axes, rank)) >= len(self.leading)
