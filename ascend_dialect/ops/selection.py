"""Ops that find elements by their values, and give their positions."""

from typing import ClassVar

import numpy as np
from xdsl.irdl import result_def, traits_def

from ascend_dialect.dtypes import F32, I32, I64, DType
from ascend_dialect.errors import check
from ascend_dialect.ir.dims import is_size, normal_axis, symbol, unify
from ascend_dialect.ir.tensors import Array, Tensor, unknown_shape
from ascend_dialect.ops.base import TypedOp
from ascend_dialect.ops.checks import (
    check_float,
    check_index,
    check_number,
    check_one_element,
    named_axis,
    shape_of_rank,
)
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.operands import operand, optional_operand
from ascend_dialect.ops.properties import flag, integer, optional_dtype
from ascend_dialect.ops.traits import KeepsPrecision, Role
from ascend_dialect.reference.arithmetic import wide


class SelectionOp(TypedOp):
    """An op that gives positions. The smallest change to a value can change them."""

    traits = traits_def(KeepsPrecision())

    def index_dtype(self, default: DType = I64) -> DType:
        return self.requested.dtype if self.requested.dtype in (I32, I64) else default


class ArgOp(SelectionOp):
    x = operand()
    dimension = operand(Role.AXES)
    y = result_def()
    keep_dims = flag(False)
    select_last_index = flag(False)
    LARGEST: ClassVar[bool] = True

    def infer(self, x: Tensor, dimension: Tensor) -> Tensor:
        check_number(x)
        check(x.rank != 0, "x must not be a scalar")
        axis, kept = named_axis(x, dimension, "dimension"), (1,) * self.keep_dims
        if x.shape is None:
            return Tensor(self.index_dtype(), None)
        if axis is None:
            return Tensor(self.index_dtype(), unknown_shape(len(x.shape) - 1 + len(kept)))
        return Tensor(self.index_dtype(), (*x.shape[:axis], *kept, *x.shape[axis + 1 :]))

    def compute(self, x: Array, dimension: Array) -> Array:
        find, axis = np.argmax if self.LARGEST else np.argmin, dimension.item()
        if self.select_last_index:
            return x.shape[axis] - 1 - find(np.flip(wide(x), axis), axis, keepdims=self.keep_dims)
        return find(wide(x), axis, keepdims=self.keep_dims)


@ascend_op
class ArgMaxV2Op(ArgOp):
    """The index of the first largest element along `dimension`, or of the last."""

    name = "ascend.arg_max_v2"


@ascend_op
class ArgMinOp(ArgOp):
    """The index of the first smallest element along `dimension`, or of the last."""

    name = "ascend.arg_min"
    LARGEST: ClassVar[bool] = False


@ascend_op
class TopKOp(SelectionOp):
    """The k largest or smallest elements along `dim`, and their indices, by default in i32.

    Of equal elements the earlier comes first. Unless `sorted`, a kernel may give any order.
    """

    name = "ascend.top_k"
    x = operand()
    k = operand(Role.SIZES)
    values = result_def()
    indices = result_def()
    dim = integer(-1)
    largest = flag(True)
    sorted = flag(True)
    indices_dtype = optional_dtype()

    def infer(self, x: Tensor, k: Tensor) -> list[Tensor]:
        check_number(x)
        check_index(k, "k")
        check_one_element(k, "k")
        check(self.indices_dtype in (None, I32, I64), "indices_dtype must be i32 or i64")
        shape, (count,) = x.shape, k.elements or (None,)
        if shape is not None:
            axis = normal_axis(self.dim, len(shape))
            if isinstance(count, int):
                size = shape[axis]
                fits = count >= 0 and (not isinstance(size, int) or count <= size)
                check(fits, "k must be from 0 to the size of the dimension")
            count = count if count is not None and is_size(count) else symbol()
            shape = (*shape[:axis], count, *shape[axis + 1 :])
        return [Tensor(x.dtype, shape), Tensor(self.indices_dtype or I32, shape)]

    def compute(self, x: Array, k: Array) -> list[Array]:
        keys = wide(x)
        if self.largest:  # Unlike a minus, this reverses the order of all integers.
            keys = -keys if keys.dtype.kind == "f" else ~keys
        order = np.argsort(keys, self.dim, kind="stable").take(np.arange(k.item()), self.dim)
        return [np.take_along_axis(x, order, self.dim), order]


@ascend_op
class NonZeroOp(SelectionOp):
    """The coordinates of each element that is not 0, as a row or, if `transpose`, a column."""

    name = "ascend.non_zero"
    x = operand()
    y = result_def()
    transpose = flag(False)

    def infer(self, x: Tensor) -> Tensor:
        check(x.rank != 0, "x must not be a scalar")
        shape = symbol() if x.ints is None else sum(map(bool, x.ints)), x.rank or symbol()
        return Tensor(self.index_dtype(), shape[::-1] if self.transpose else shape)

    def compute(self, x: Array) -> Array:
        return np.stack(np.nonzero(wide(x)), 0 if self.transpose else 1)


def _suppress(low: Array, high: Array, order: Array, limit: int, threshold: Array) -> list[int]:
    """Of the boxes in `order`, those that overlap no earlier one that is kept. At most `limit`."""
    areas, kept = (high - low).prod(1), list[int]()
    while order.size and len(kept) < limit:
        best, order = order[0], order[1:]
        kept.append(int(best))
        sides = np.minimum(high[best], high[order]) - np.maximum(low[best], low[order])
        common = sides.clip(0).prod(1)
        order = order[~(common / (areas[best] + areas[order] - common) > threshold)]
    return kept


@ascend_op
class NonMaxSuppressionV6Op(SelectionOp):
    """[batch, class, box] of each box that greedy non-maximum suppression keeps, best first.

    A box is two opposite corners or, if `center_point_box` is 1, its centre and its sizes.
    """

    name = "ascend.non_max_suppression_v6"
    boxes = operand()
    scores = operand()
    max_output_size = optional_operand(Role.SIZES)
    iou_threshold = optional_operand(Role.STATISTIC)
    score_threshold = optional_operand(Role.STATISTIC)
    selected_indices = result_def()
    center_point_box = integer(0)

    def infer(
        self, boxes: Tensor, scores: Tensor, limit: Tensor | None, *thresholds: Tensor | None
    ) -> Tensor:
        check(self.center_point_box in (0, 1), "center_point_box must be 0 or 1")
        for name, each in (("boxes", boxes), ("scores", scores)):
            check_float(each, name)
        batch, _, count = shape_of_rank(scores, 3, "scores")
        for pair in zip(shape_of_rank(boxes, 3, "boxes"), (batch, count, 4)):
            unify(*pair, "the sizes of boxes and those that scores ask for")
        if limit is not None:
            check_index(limit, "max_output_size")
        for each in filter(None, (limit, *thresholds)):
            check_one_element(each, "a limit or a threshold")
            check(each is limit or each.dtype is F32, "a threshold must hold f32")
        return Tensor(self.index_dtype(I32), (symbol(), 3))

    def compute(
        self,
        boxes: Array,
        scores: Array,
        limit: Array | None,
        iou: Array | None,
        least: Array | None,
    ) -> Array:
        a, b = np.split(wide(boxes), 2, -1)
        low, high = (a - b / 2, a + b / 2) if self.center_point_box else np.sort([a, b], 0)
        count = 0 if limit is None else limit.item()
        overlap = np.zeros((), np.float32) if iou is None else iou.reshape(())
        if not 0 <= overlap <= 1:
            raise ValueError("iou_threshold must be from 0 to 1")
        rows: list[tuple[int, int, int]] = []
        for batch, kind in np.ndindex(scores.shape[:2]):
            own = wide(scores[batch, kind])
            order = np.argsort(-own, kind="stable")
            order = order if least is None else order[own[order] > least.reshape(())]
            kept = _suppress(low[batch], high[batch], order, count, overlap)
            rows += [(batch, kind, box) for box in kept]
        return np.array(rows, np.int64).reshape(-1, 3)
