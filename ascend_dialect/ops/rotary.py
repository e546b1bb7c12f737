"""Rotary position embedding: ONNX's op, and the two that have kernels."""

from collections.abc import Callable, Sequence
from typing import ClassVar, TypeAlias

from xdsl.ir import SSAValue
from xdsl.irdl import result_def, traits_def

from ascend_dialect.dtypes import F16, F32
from ascend_dialect.errors import check
from ascend_dialect.ir.dims import Dim, Shape, differ, product
from ascend_dialect.ir.tensors import Tensor, tensor_of
from ascend_dialect.ops.checks import (
    check_broadcasts_to,
    check_float,
    check_index,
    check_same_dtype,
    known_rank,
    shape_of_rank,
)
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.fused import COMPOSITE, Body, FusedOp
from ascend_dialect.ops.operands import operand, optional_operand
from ascend_dialect.ops.properties import flag, integer
from ascend_dialect.ops.traits import Kernel, Role
from ascend_dialect.targets import ASCEND_950, Target

Rotate: TypeAlias = Callable[[Body, SSAValue, SSAValue, SSAValue, bool], SSAValue]
"""rotate(b, x, cos, sin, interleaved), for tables that are as wide as x."""


def _side_by_side(b: Body, parts: Sequence[SSAValue], width: int, interleaved: bool) -> SSAValue:
    """Two values as one of this width: one after the other, or with their elements in turn."""
    if not interleaved:
        return b.concat_d(*parts, concat_dim=-1)
    columns = {each: b.unsqueeze(each, axes=[-1]) for each in dict.fromkeys(parts)}
    pairs = b.concat_d(*(columns[each] for each in parts), concat_dim=-1)
    return b.reshape(pairs, [*[0] * (known_rank(parts[0], "a table") - 1), width])


def doubled(b: Body, table: SSAValue, width: int, interleaved: bool) -> SSAValue:
    """A table with an entry for each pair, as one with an entry for each of `width` elements."""
    return _side_by_side(b, [table, table], width, interleaved)


def _spelled_out(b: Body, x: SSAValue, cos: SSAValue, sin: SSAValue, interleaved: bool) -> SSAValue:
    width = (tensor_of(x).shape or (None,))[-1]
    assert isinstance(width, int)  # The shape rules ask for it.
    if interleaved:
        first, second = (b.strided_slice_v2(x, [i], [width], [-1], [2]) for i in (0, 1))
    else:
        first, second = b.split_v_d(x, size_splits=[width // 2] * 2, split_dim=-1)
    turned = _side_by_side(b, [b.neg(second), first], width, interleaved)
    return b.add(b.mul(x, cos), b.mul(turned, sin))


def _is_below(size: Dim, limit: int) -> bool:
    """A dynamic size is assumed to be within the limit."""
    return not isinstance(size, int) or size < limit


class RotationOp(FusedOp):
    """A kernel's rotation. Its operands are x, and cos and sin tables that are as wide as x."""

    ROUNDS_ONCE: ClassVar[bool] = True

    @property
    def is_interleaved(self) -> bool:
        return False

    def infer(self, x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
        check_float(x)
        check_same_dtype(x, cos, sin)
        width = shape_of_rank(x, 4, "x")[-1]
        is_even = isinstance(width, int) and width % 2 == 0
        check(is_even, "x's last dimension must be static and even")
        check(cos.may_be(sin), "cos and sin must have the same shape")
        check(not differ(shape_of_rank(cos, 4, "cos")[-1], width), "cos must be as wide as x")
        check_broadcasts_to(cos, x, "cos")
        return x

    def expand(self, b: Body, x: SSAValue, cos: SSAValue, sin: SSAValue) -> SSAValue:
        return _spelled_out(b, x, cos, sin, self.is_interleaved)


_SHARED = ({0, 1}, {0, 2}, {1, 2})
"""The batch and head axes in the layouts BNSD, BSND and SBND."""


def _check_table_limits(x: Shape, table: Shape, is_per_batch: bool, most: int | None) -> None:
    """The kernels take a table for each position, and some for each batch entry or head too."""
    check(
        all(size in (1, own) for size, own in zip(table, x)) and table[-1] == x[-1],
        "needs each axis of cos and sin to be provably 1 or x's; --input-shape may show that",
    )
    repeated = {axis for axis in range(3) if table[axis] != x[axis]}
    if is_per_batch and repeated in (set(), {1}, {2}):
        fits = [repeated]
    else:
        fits = [axes for axes in _SHARED if repeated <= axes and all(table[i] == 1 for i in axes)]
    whose = "the heads, or the heads and the batch" if is_per_batch else "the heads and the batch"
    check(fits, f"needs cos and sin to be shared by {whose}")
    if most is not None:
        is_few = any(_is_below(product(x[i] for i in axes), most) for axes in fits)
        check(is_few, f"repeats cos and sin fewer than {most} times")


@ascend_op
class RotaryMulOp(RotationOp):
    """x * r1 + [-b, a] * r2, where a and b are the halves of x's last axis."""

    name = "ascend.rotary_mul"
    x = operand()
    r1 = operand()
    r2 = operand()
    y = result_def()
    traits = traits_def(Kernel(["310p", "910"], (F16, F32)), Kernel(["910b", "A3"]))

    def check_limits(self, target: Target, x: Tensor, cos: Tensor, sin: Tensor) -> None:
        shape = shape_of_rank(x, 4, "x")
        is_aligned = isinstance(width := shape[-1], int) and width in range(64, 896, 64)
        check(is_aligned, "needs heads of 64, 128 and so on, up to 832")
        check(cos.is_like(sin), "needs cos and sin to have provably the same shape")
        _check_table_limits(shape, shape_of_rank(cos, 4, "cos"), True, 1000)


@ascend_op
class RotaryPositionEmbeddingOp(RotationOp):
    """`rotary_mul` in mode 0. Mode 1 turns each pair of neighbours (a, b) into (-b, a) instead."""

    name = "ascend.rotary_position_embedding"
    x = operand()
    cos = operand()
    sin = operand()
    y = result_def()
    mode = integer(0)
    traits = traits_def(Kernel(["910b", "A3", "950"]))

    @property
    def is_interleaved(self) -> bool:
        return self.mode == 1

    def infer(self, x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
        check(self.mode in (0, 1), "mode must be 0 or 1")
        return super().infer(x, cos, sin)

    def check_limits(self, target: Target, x: Tensor, cos: Tensor, sin: Tensor) -> None:
        shape, is_950 = shape_of_rank(x, 4, "x"), target is ASCEND_950
        widest = 1024 if is_950 else 894
        is_narrow = isinstance(width := shape[-1], int) and 0 < width <= widest
        check(is_narrow, f"needs heads of up to {widest}")
        check(cos.is_like(sin), "needs cos and sin to have provably the same shape")
        is_per_batch = is_950 or not self.is_interleaved
        _check_table_limits(
            shape, shape_of_rank(cos, 4, "cos"), is_per_batch, None if is_950 else 1000
        )


@ascend_op
class RotaryEmbeddingOp(FusedOp):
    """ONNX's RotaryEmbedding: x is [B, N, S, D] or [B, S, N * D].

    The tables have an entry for each pair of elements. They are [B, S, pairs], or else
    `position_ids` picks their rows.
    """

    name = "ascend.rotary_embedding"
    x = operand()
    cos = operand()
    sin = operand()
    position_ids = optional_operand(Role.INDEX)
    y = result_def()
    interleaved = flag(False)
    num_heads = integer(0)
    rotary_embedding_dim = integer(0)
    traits = traits_def(COMPOSITE)

    def head_size(self, x: Tensor) -> int:
        check(x.rank in (3, 4), "x must have rank 3 or 4")
        size, heads = (x.shape or (0,))[-1], self.num_heads if x.rank == 3 else 1
        check(isinstance(size, int), "x's last dimension must be static")
        size = size if isinstance(size, int) else 0
        check(heads > 0 and size % heads == 0, "num_heads must divide x's last dimension")
        return size // heads

    def infer(self, x: Tensor, cos: Tensor, sin: Tensor, positions: Tensor | None) -> Tensor:
        check_float(x)
        check_same_dtype(x, cos, sin)
        size = self.head_size(x)
        turned = self.rotary_embedding_dim or size
        check(0 < turned <= size and turned % 2 == 0, "it must turn whole pairs within a head")
        for table in (cos, sin):
            pairs = shape_of_rank(table, 3 if positions is None else 2, "each table")[-1]
            check(not differ(pairs, turned // 2), f"each table needs {turned // 2} columns")
        if positions is not None:
            check_index(positions, "position_ids")
            shape_of_rank(positions, 2, "position_ids")
        return x

    def indexed_operand(self) -> SSAValue:
        return self.cos

    def indexed_axes(self) -> list[int]:
        return [0]

    def expand(
        self,
        b: Body,
        x: SSAValue,
        cos: SSAValue,
        sin: SSAValue,
        positions: SSAValue | None,
        rotate: Rotate = _spelled_out,
    ) -> SSAValue:
        size, is_packed = self.head_size(tensor_of(x)), tensor_of(x).rank == 3
        turned = self.rotary_embedding_dim or size
        tables = [t if positions is None else b.gather_v2(t, positions, 0) for t in (cos, sin)]
        cos, sin = (
            b.unsqueeze(doubled(b, each, turned, self.interleaved), axes=[2 if is_packed else 1])
            for each in tables
        )
        y, rest = b.reshape(x, [0, 0, self.num_heads, size]) if is_packed else x, []
        if turned < size:
            y, *rest = b.split_v_d(y, size_splits=[turned, size - turned], split_dim=-1)
        y = rotate(b, y, cos, sin, self.interleaved)
        y = b.concat_d(y, *rest, concat_dim=-1) if rest else y
        return b.reshape(y, [0, 0, self.num_heads * size]) if is_packed else y
