"""Finding an attention block, from its last product back to its queries and keys."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.formats import ND
from ascend_dialect.ir.dims import Dim, Shape, product
from ascend_dialect.ir.tensors import layout_of, tensor_of
from ascend_passes.engine.builder import Declined, require
from ascend_passes.fusions.attention.draft import Draft
from ascend_passes.fusions.attention.masks import (
    HIDES,
    may_hide,
    may_overflow,
    spares_large_scores,
    swallows,
)
from ascend_passes.fusions.attention.operands import IN_ORDER, Operand, scaling, traced
from ascend_passes.fusions.attention.products import Product, readings
from ascend_passes.matching import constant_ints, producer, require_plain, scalar

_LONGEST_PATH = 16
_CHANGES_A_ROW = "a row that its masks hide wholly would change"
_UNPROVED = "--input-shape may show that"


class Block(NamedTuple):
    """softmax(scale * q @ k^T + bias) @ v. The operands and the bias have rank 4."""

    q: Operand
    k: Operand
    v: Operand
    scale: float
    bias: SSAValue | None
    """All masks and biases as one addend, in the dtype in which the last was applied."""
    zeros_empty_rows: bool
    """Whether a row of the bias that is all -inf gives zeros. Otherwise it gives NaN."""
    spares_large_scores: bool
    """Whether a mask is added that rounds only the smaller scores away."""


def _is_in_order(perm: Sequence[int]) -> bool:
    return list(perm) == sorted(perm)


def _filled(op: object) -> tuple[SSAValue, float] | None:
    """For a select between a value and a number: the two."""
    if isinstance(op, ops.SelectV2Op):
        for kept, other in ((op.x1, op.x2), (op.x2, op.x1)):
            if (fill := scalar(other)) is not None:
                return kept, fill
    return None


def _handed_on(op: Operation) -> SSAValue | None:
    """The operand of a cast between floats, or of a reshape."""
    is_cast = isinstance(op, ops.CastOp) and all(tensor_of(x).dtype.is_float for x in (op.x, op.y))
    return op.operands[0] if is_cast or isinstance(op, ops.ViewOp) else None


def _weights_path(weights: SSAValue) -> list[Operation] | None:
    """The ops from `weights` up to a softmax, which comes last."""
    path: list[Operation] = []
    while (op := producer(weights, ops.TypedOp)) and len(path) < _LONGEST_PATH:
        path.append(op)
        if isinstance(op, ops.SoftmaxV2Op):
            return path
        filled = _filled(op)
        if not (source := filled[0] if filled and filled[1] == 0 else _handed_on(op)):
            break
        weights = source
    return None


def _row_maximum(op: Operation) -> Operation | None:
    """The reduction in x - max(x), with which a softmax is kept from overflowing."""
    if isinstance(op, ops.SubOp) and (top := producer(op.x2, ops.ReduceMaxOp)):
        axes = (-1,), ((tensor_of(op.x1).rank or 0) - 1,)
        if top.x is op.x1 and top.keep_dims and constant_ints(top.axes) in axes:
            return top
    return None


def _score_operands(op: Operation, any_scale: bool) -> Sequence[SSAValue]:
    """The operands of `op` that may be the scores."""
    if step := _filled(op) or scaling(op):
        return step[:1]
    if isinstance(op, ops.AddOp | ops.MaximumOp) or (any_scale and isinstance(op, ops.MulOp)):
        return op.operands
    if isinstance(op, ops.SubOp | ops.TanhOp) or (any_scale and isinstance(op, ops.RealDivOp)):
        return op.operands[:1]
    return [source] if (source := _handed_on(op)) else []


def _scores_path(
    scores: SSAValue, any_scale: bool = False
) -> list[tuple[Operation, SSAValue]] | None:
    """The ops from a product down to `scores`, each with its result or operand that is scores."""
    pending = [(scores, list[tuple[Operation, SSAValue]]())]
    for _ in range(4 * _LONGEST_PATH):
        if not pending:
            break
        value, below = pending.pop()
        if op := producer(value, ops.TypedOp):
            if any(readings(op)):
                return [(op, value), *below]
            if len(below) < _LONGEST_PATH:
                pending += [(x, [(op, x), *below]) for x in _score_operands(op, any_scale)[::-1]]
    return None


class _Grouping(NamedTuple):
    """How the axes before a matrix's become a batch and heads."""

    batch: Dim
    heads: Dim

    @staticmethod
    def among(shapes: Sequence[Shape]) -> _Grouping:
        """All have the same number of matrices. The first that tells heads apart decides."""
        leading = next((shape[:-2] for shape in shapes if len(shape) > 3), None)
        if leading is None:
            return _Grouping(product(shapes[0][:-2]), 1)
        cut = 1 if all(isinstance(dim, int) for dim in leading[1:]) else len(leading) - 1
        return _Grouping(product(leading[:cut]), product(leading[cut:]))

    def shape(self, own: Shape, scores: Shape, may_group: bool = False) -> Shape:
        """Rank 4 for a tensor that broadcasts against scores of that shape."""
        own = (1,) * (len(scores) - len(own)) + own
        mine, theirs = own[:-2], scores[:-2]
        if mine == theirs:
            return (*self, *own[-2:])
        if product(mine) == 1:
            return (1, 1, *own[-2:])
        for cut in range(len(theirs) + 1):
            if (product(theirs[:cut]), product(theirs[cut:])) == self:
                parts = (mine[:cut], theirs[:cut]), (mine[cut:], theirs[cut:])
                whole = [len(a) == 1 or a == b or product(a) == 1 for a, b in parts]
                is_grouped = may_group and parts[1][0] == (*theirs[cut:-1], 1)
                if whole[0] and (whole[1] or is_grouped):
                    return (product(mine[:cut]), product(mine[cut:]), *own[-2:])
        raise Declined(f"an operand is shared by only some of the batch or the heads; {_UNPROVED}")


class _Fill(NamedTuple):
    """A finite number that a select puts in place of scores, times the scales that follow."""

    real: float
    addend: float
    """What stands for it in the bias, where it must swallow the scores."""


class _Reader:
    """Reads the ops between the two products, from the first on."""

    def __init__(self, d: Draft, grouping: _Grouping) -> None:
        self.d, self.grouping = d, grouping
        self.scale = 1.0
        self.bias: SSAValue | None = None
        self.selects: list[ops.SelectV2Op] = []
        self.spares_large_scores = False
        self._hides_otherwise = False
        self._fills: list[_Fill] = []

    def _aligned(self, x: SSAValue, scores: SSAValue) -> SSAValue:
        d = self.d
        return d.reshaped(x, self.grouping.shape(d.dims(x), d.dims(scores)))

    def _current(self, scores: SSAValue) -> SSAValue | None:
        return self.bias and self.d.cast(self.bias, tensor_of(scores).dtype)

    def add(self, addend: SSAValue, scores: SSAValue) -> None:
        if may_hide(addend):
            self._hides_otherwise = True
            self.spares_large_scores |= spares_large_scores(addend, tensor_of(scores).dtype)
            keys, own = self.d.dims(scores)[-1], self.d.dims(addend)[-1:]
            require(keys == 1 or own not in ((), (1,)), "a mask is the same for all keys")
        require(all(x.real == x.addend for x in self._fills), _CHANGES_A_ROW)
        addend = self.d.cast(self._aligned(addend, scores), tensor_of(scores).dtype)
        self.bias = self.d.add(self._current(scores), addend) if self.bias else addend

    def _select(self, op: ops.SelectV2Op, scores: SSAValue, fill: float) -> None:
        d, dtype = self.d, tensor_of(scores).dtype
        self.selects.append(op)
        self._fills.append(_Fill(fill, addend := fill if fill <= -swallows(dtype) else dtype.min))
        sides = self._current(scores) or d.scalar(0, dtype), d.scalar(addend, dtype)
        condition = self._aligned(op.condition, scores)
        self.bias = d.select_v2(condition, *(sides if op.x1 is scores else sides[::-1]))

    def step(self, op: Operation, scores: SSAValue) -> None:
        d, others = self.d, [x for x in op.operands if x is not scores]
        require(not isinstance(op, ops.TanhOp), "the kernels have no soft cap")
        if filled := _filled(op):
            assert isinstance(op, ops.SelectV2Op)
            self._select(op, *filled)
        elif scaled := scaling(op):
            self.scale *= scaled[1]
            self._fills = [_Fill(*(x * scaled[1] for x in each)) for each in self._fills]
            self.bias = self.bias and d.mul(self._current(scores), scaled[1])
        elif isinstance(op, ops.CastOp):
            is_lost = self.bias and may_overflow(self.bias, tensor_of(op.y).dtype)
            require(not is_lost, "a cast of the scores may turn a finite mask into -inf")
        elif isinstance(op, ops.MaximumOp):
            floor = scalar(others[0]) if others else None
            require(floor is not None and floor <= tensor_of(scores).dtype.min, "it clips scores")
            self.bias = self.bias and d.maximum(self._current(scores), floor)
        elif isinstance(op, ops.AddOp | ops.SubOp) and not _row_maximum(op):
            require(others, "the scores are added to themselves")
            self.add(others[0] if isinstance(op, ops.AddOp) else d.neg(others[0]), scores)

    def check_fills(self) -> None:
        """As addends, they must give each row what they give it in place of the scores."""
        is_alone = len(self.selects) + self._hides_otherwise <= 1
        for real, addend in self._fills:
            require(real <= -HIDES, f"hidden scores become {real:g}, which does not hide them")
            assert self.bias is not None
            dtype = tensor_of(self.bias).dtype
            is_swallowing = addend <= -swallows(dtype) and (real == addend or addend >= dtype.min)
            require(is_swallowing and (is_alone or real == addend), _CHANGES_A_ROW)

    def guards(self, path: Sequence[Operation]) -> bool:
        """Whether the selects after the softmax give zeros for a row without keys."""
        selects = [op for op in path if isinstance(op, ops.SelectV2Op)]
        for op in selects:
            if _nan_test(op):
                continue
            first = self.selects[0] if len(self.selects) == 1 else None
            is_repeated = (
                first is not None
                and first.condition is op.condition
                and (scalar(first.x1) is None) == (scalar(op.x1) is None)
                and self.d.dims(first.y) == self.d.dims(op.y)
            )
            require(is_repeated and not self._hides_otherwise, "it masks weights after the softmax")
            assert first is not None and self.bias is not None
            fill = self.d.scalar(-math.inf, tensor_of(self.bias).dtype)
            sides = (self.bias, fill) if scalar(op.x1) is None else (fill, self.bias)
            self.bias = self.d.select_v2(self._aligned(op.condition, op.y), *sides)
        return bool(selects)


def _nan_test(op: Operation) -> Operation | None:
    """The test in select(is_nan(x), 0, x)."""
    test = producer(op.condition, ops.IsNanOp) if isinstance(op, ops.SelectV2Op) else None
    return test if test and test.x is op.operands[2] else None


def _shape_readers(inner: Sequence[Operation], root: Operation) -> list[Operation]:
    """The other readers of a block's inner results. They may read only shapes."""
    helpers = [each for op in inner if (each := _nan_test(op) or _row_maximum(op))]
    for op in (*inner, *helpers):
        require_plain(op)
    members = {*inner, *helpers, root}
    uses = (use for op in dict.fromkeys((*inner, *helpers)) for use in op.results[0].uses)
    readers = [use.operation for use in uses if use.operation not in members]
    are_shapes = all(isinstance(op, ops.ShapeOp) and op.parent is root.parent for op in readers)
    require(are_shapes, "the scores or the weights are also used elsewhere")
    return readers


def _require_same_matrices(d: Draft, op: Operation, scores: SSAValue) -> None:
    before, after = d.dims(scores), d.dims(op.results[0])
    if isinstance(op, ops.ViewOp):
        require(len(after) > 1 and before[-2:] == after[-2:], "a reshape mixes rows of the scores")
    else:
        # Nothing widens the keys' axis unless it is 1, since the values must then fit it.
        is_kept = before[:-1] == after[:-1] and (before[-1] != 1 or after[-1] == 1)
        require(is_kept, f"a mask or bias may be larger than the scores; {_UNPROVED}")


def _operand(d: Draft, x: Operand, scores: Shape, grouping: _Grouping, is_key: bool) -> Operand:
    """x in rank 4."""
    shape = grouping.shape(x.shape(d), scores, may_group=is_key)
    if shape != x.shape(d):
        x = Operand(d.reshaped(d.permuted(x.value, x.perm), shape), IN_ORDER, x.scale)
    has_heads = shape[1] == grouping.heads or (is_key and isinstance(shape[1], int))
    is_whole = shape[0] == grouping.batch and has_heads
    require(is_whole, f"queries, keys and values may differ in their batch or heads; {_UNPROVED}")
    return x


class Found(NamedTuple):
    block: Block
    perm: tuple[int, ...]
    """The order of axes of the last product's result."""
    shapes: Sequence[tuple[SSAValue, SSAValue]]
    """Each shape that was read from the scores, and the same from the queries and the keys."""


def find_block(d: Draft, root: Operation) -> Found | None:
    """The block that ends at `root`, if it is one."""
    for last in readings(root):
        weights = traced(d, last.left, through_scales=False, through_casts=False)
        below = _weights_path(weights.value)
        if below and (above := _scores_path(below[-1].operands[0])):
            return _read(d, root, last._replace(left=weights), above, below)
        is_near = below and _scores_path(below[-1].operands[0], any_scale=True)
        require(not is_near, "the scale of the scores is not one positive constant")
    return None


def _read(
    d: Draft,
    root: Operation,
    last: Product,
    above: Sequence[tuple[Operation, SSAValue]],
    below: Sequence[Operation],
) -> Found:
    (top, scores), *steps = above
    softmax, weights = below[-1], last.left.value
    assert isinstance(softmax, ops.SoftmaxV2Op)
    axes = (-1,), (len(d.dims(softmax.x)) - 1,)
    is_over_keys = softmax.axes in axes and _is_in_order(last.left.perm)
    require(is_over_keys, "the softmax is not over the keys")
    first = next((each for each in readings(top) if _is_in_order(each.perm)), None)
    require(first, "the scores' last axes are not the queries and the keys")
    assert first is not None
    require(not (isinstance(root, ops.ProductOp) and root.bias), "the last product has a bias")
    require_plain(root)
    require(layout_of(root.results[0]) == ND, "the result has a named format")
    steps += [(op, (_filled(op) or op.operands)[0]) for op in below[::-1]]
    turns = [use.operation for use in weights.uses if isinstance(use.operation, ops.Transposition)]
    readers = _shape_readers([top, *(op for op, _ in steps), *turns], root)
    for op, operand in steps:
        _require_same_matrices(d, op, operand)

    shapes = [d.dims(scores), *(d.dims(op.results[0]) for op, _ in steps)]
    q, k = (traced(d, x, through_scales=True) for x in (first.left, first.right.flipped()))
    if (view := producer(q.value, ops.ViewOp)) and (split := d.tensor(view.x).shape):
        shapes += [split] if split[-2:] == q.shape(d)[-2:] else []
    result = d.dims(root.results[0])
    leading = tuple(result[last.perm.index(axis)] for axis in range(len(result) - 2))
    require(leading == d.dims(weights)[:-2], f"the values may have a larger batch; {_UNPROVED}")
    grouping = _Grouping.among([x for x in shapes if product(x[:-2]) == product(leading)])
    require(isinstance(grouping.heads, int), f"the number of heads is unknown; {_UNPROVED}")

    reader = _Reader(d, grouping)
    if isinstance(top, ops.ProductOp) and top.bias:
        reader.add(top.bias, scores)
    for op, operand in steps[: len(above) - 1]:
        reader.step(op, operand)
    reader.check_fills()
    is_guarded = reader.guards(below)
    block = Block(
        _operand(d, q, shapes[0], grouping, False),
        _operand(d, k, shapes[0], grouping, True),
        _operand(d, traced(d, last.right, through_scales=False), d.dims(weights), grouping, True),
        reader.scale,
        reader.bias,
        is_guarded,
        reader.spares_large_scores,
    )
    sizes = [(op.results[0], d.tensor(op.results[0])) for op in readers]
    anew = [(old, d.cast(d.same_sizes(x, q.value, k.value), x.dtype)) for old, x in sizes]
    return Found(block, last.perm, anew)
