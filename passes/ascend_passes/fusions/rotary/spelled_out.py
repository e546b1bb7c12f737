"""Rotary embedding from its two formulas: on whole heads, and on the two elements of each pair."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.ir.dims import Shape, normal_axis
from ascend_dialect.ir.tensors import tensor_of
from ascend_passes.engine.builder import Builder, require
from ascend_passes.engine.fusion import Fusion
from ascend_passes.fusions.rotary.forms import rotated
from ascend_passes.fusions.rotary.lanes import Lanes, Window, paired, unpaired
from ascend_passes.fusions.steps import Steps
from ascend_passes.matching import known, producer, require_sole_use
from ascend_passes.patterns import Match, Op, Value
from ascend_passes.patterns.rule import Rule
from ascend_passes.reshaping import view

x, turned, cos, sin = Value(), Value(), Value(), Value()

_MAY_BROADCAST = "cos or sin may widen x; --input-shape may show that they do not"


def _is_table(table: Shape | None, shape: Shape) -> bool:
    return bool(table) and table[-1] == shape[-1]


class RotateWhole(Rule):
    """x * cos + [-b, a] * sin -> rotary_mul or rotary_position_embedding [x's halves or pairs]"""

    name = "RotaryFusionPass"
    pattern = Op((ops.AddOp, ops.SubOp), Op(ops.MulOp, x, cos), Op(ops.MulOp, turned, sin))

    def rewrite(self, match: Match, build: Builder) -> SSAValue | None:
        tensor, tables = build.tensor(match[x]), [match[cos], match[sin]]
        shape = tensor.shape or (1,)
        is_even = isinstance(shape[-1], int) and shape[-1] % 2 == 0
        if not (is_even and tensor.dtype.is_float and tensor.is_like(build.tensor(match[turned]))):
            return None
        if not all(_is_table(build.tensor(each).shape, shape) for each in tables):
            return None
        lanes = Lanes(build, shape[:-1])
        own, other = lanes(match[x]), lanes(match[turned])
        if own is None or other is None or own[0] < 0 or np.any(np.diff(own) <= 0):
            return None
        for interleaved in (False, True):
            first, second = unpaired(own, interleaved)
            wanted = paired(-second, first, interleaved)
            if np.array_equal(abs(other), abs(wanted)):
                require(tensor.is_like(build.tensor(match.root.y)), _MAY_BROADCAST)
                b, signs, table = Steps(build), other // wanted, match[sin]
                signs *= -1 if isinstance(match.root, ops.SubOp) else 1
                if np.any(signs < 0):  # The model keeps the signs in its table, or turns back.
                    table = b.mul(table, b.const(signs.astype(tensor.dtype.numpy)))
                return rotated(b, match[x], match[cos], table, interleaved, is_per_pair=False)
        return None


class _Pair(NamedTuple):
    first: SSAValue
    second: SSAValue
    cos: SSAValue
    sin: SSAValue


def _products(op: ops.TypedOp) -> list[list[tuple[SSAValue, SSAValue]]]:
    """For each operand that is a product, both orders of its factors."""
    products = (producer(each, ops.MulOp) for each in op.operands)
    return [[(mul.x1, mul.x2), (mul.x2, mul.x1)] if mul else [] for mul in products]


def _pairs(difference: ops.SubOp, total: ops.AddOp) -> Iterator[_Pair]:
    """The ways to read them as a * cos - b * sin, and b * cos + a * sin."""
    left, right = _products(total)
    for (a, cos), (b, sin) in product(*_products(difference)):
        if ((b, cos) in left and (a, sin) in right) or ((a, sin) in left and (b, cos) in right):
            yield _Pair(a, b, cos, sin)


def _behind_view(value: SSAValue) -> SSAValue:
    return op.x if (op := producer(value, ops.ViewOp)) else value


class RotatePairs(Fusion):
    """[a * cos - b * sin, b * cos + a * sin] -> the same kernels [x's halves or pairs]"""

    name = "RotaryPairsFusionPass"
    root = ops.ConcatDOp

    def rewrite(self, op: ops.ConcatDOp, build: Builder) -> SSAValue | None:
        if len(op.xs) not in (2, 3):  # A third is what a partial rotation leaves as it is.
            return None
        difference = producer(_behind_view(op.xs[0]), ops.SubOp)
        total = producer(_behind_view(op.xs[1]), ops.AddOp)
        if not (difference and total and (pairs := list(_pairs(difference, total)))):
            return None
        half, result = build.tensor(difference.y), build.tensor(op.y)
        if not (half.shape and result.shape and half.dtype.is_float):
            return None
        lanes = Lanes(build, half.shape[:-1])
        real, imaginary, joined = lanes(difference.y), lanes(total.y), lanes(op.y)
        if real is None or imaginary is None or joined is None or real.size != imaginary.size:
            return None
        for interleaved, pair in product((False, True), pairs):
            first, second = lanes(pair.first), lanes(pair.second)
            tables = (build.tensor(each).shape for each in (pair.cos, pair.sin))
            if first is None or second is None or not first.size == second.size == real.size:
                continue
            if (
                all(_is_table(table, half.shape) for table in tables)
                and np.array_equal(joined[: 2 * real.size], paired(real, imaginary, interleaved))
                and (window := lanes.window(paired(first, second, interleaved)))
            ):
                for value in (*op.xs[:2], difference.y, total.y):
                    require_sole_use(value, "a half of the rotation")
                for value in (*difference.operands, *total.operands):
                    require_sole_use(value, "a product of the rotation")
                build.may_cut_edges()
                b = Steps(build)
                y = _cut_out(b, window, half.shape[:-1])
                y = rotated(b, b.cast(y, half.dtype), pair.cos, pair.sin, interleaved, True)
                if len(op.xs) == 2:
                    return known(view(build, y, result), "the result's shape is not known")
                is_last = normal_axis(op.concat_dim, len(result.shape)) == len(half.shape) - 1
                require(is_last and result.rank == half.rank, "the rest is joined otherwise")
                return b.concat_d(y, op.xs[2], concat_dim=-1)
        return None


def _cut_out(b: Steps, window: Window, leading: Shape) -> SSAValue:
    """The window's lanes as one axis."""
    source, start, stop, size = window
    whole = tensor_of(source).with_shape((*leading, size))
    y = known(view(b.build, source, whole), "the input's shape is not known")
    return y if stop - start == size else b.strided_slice_v2(y, [start], [stop], [-1], [1])
