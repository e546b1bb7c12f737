"""Attention as ONNX defines it, and the steps that the expansions of all attention ops share."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from xdsl.ir import SSAValue
from xdsl.irdl import opt_result_def, result_def, traits_def
from xdsl.utils.exceptions import VerifyException

from ascend_dialect.dtypes import BOOL, I64, DType
from ascend_dialect.errors import check
from ascend_dialect.ir.dims import Dim, differ, floor_div, may_be_multiple, unify
from ascend_dialect.ir.tensors import Array, Tensor, tensor_of
from ascend_dialect.ops.checks import (
    check_broadcasts_to,
    check_float,
    check_index,
    check_same_dtype,
    shape_of_rank,
)
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.fused import COMPOSITE, Body, FusedOp
from ascend_dialect.ops.operands import operand, optional_operand
from ascend_dialect.ops.properties import flag, integer, number, optional_dtype
from ascend_dialect.ops.traits import Role

SWAP_HEADS = (0, 2, 1, 3)
"""The permutation between BNSD and BSND."""


class Sizes(NamedTuple):
    """The sizes of a query, key or value, which layouts call B, N, S and D."""

    batch: Dim
    heads: Dim
    length: Dim
    width: Dim

    @staticmethod
    def of(x: Tensor, layout: str, count: int, name: str) -> Sizes:
        """In BSH, the last axis holds `count` heads."""
        if layout != "BSH":
            shape = shape_of_rank(x, 4, name)
            return Sizes(*(shape[layout.index(axis)] for axis in "BNSD"))
        batch, length, hidden = shape_of_rank(x, 3, name)
        is_even = count > 0 and may_be_multiple(hidden, count)
        check(is_even, f"the number of heads must divide {name}'s last dimension")
        return Sizes(batch, count, length, floor_div(hidden, count))

    def shape(self, layout: str) -> tuple[Dim, ...]:
        sizes = dict(zip("BNSDH", (*self, self.heads * self.width)))
        return tuple(sizes[axis] for axis in layout)


def check_heads(q: Sizes, k: Sizes, v: Sizes) -> None:
    unify(unify(q.batch, k.batch, "the batches"), v.batch, "the batches")
    unify(q.width, k.width, "the sizes of query and key heads")
    unify(k.length, v.length, "the numbers of keys and values")
    groups = unify(k.heads, v.heads, "the numbers of key and value heads")
    if isinstance(q.heads, int) and isinstance(groups, int):
        check(groups and q.heads % groups == 0, "the key heads must divide the query heads")


def to_bnsd(b: Body, x: SSAValue, layout: str, count: int) -> SSAValue:
    if layout == "BSH":
        width = Sizes.of(b.tensor(x), layout, count, "x").width
        x = b.reshape(x, [0, 0, count, width if isinstance(width, int) else -1])
    return x if layout == "BNSD" else b.transpose(x, list(SWAP_HEADS))


def from_bnsd(b: Body, x: SSAValue, layout: str) -> SSAValue:
    hidden = Sizes.of(b.tensor(x), "BNSD", 0, "x").shape("H")[0]
    x = x if layout == "BNSD" else b.transpose(x, list(SWAP_HEADS))
    return b.reshape(x, [0, 0, hidden if isinstance(hidden, int) else -1]) if "H" in layout else x


def for_each_query_head(b: Body, x: SSAValue, query: SSAValue) -> SSAValue:
    """A key or value in BNSD, with each head repeated for its group of query heads."""
    own, wanted = (shape_of_rank(b.tensor(each), 4, "an operand")[1] for each in (x, query))
    if own == wanted:
        return x
    if not (isinstance(own, int) and isinstance(wanted, int)):
        raise VerifyException("needs the numbers of heads to be known")
    return b.gather_v2(x, [head * own // wanted for head in range(wanted)], 1)


def size_along(b: Body, x: SSAValue, axis: int) -> SSAValue:
    """One of x's dimensions, as a list of one."""
    dim = None if (shape := b.tensor(x).shape) is None else shape[axis]
    return b.ints([dim]) if isinstance(dim, int) else b.shape(x, start=axis, end=axis + 1, to=I64)


class Scores(NamedTuple):
    """What an attention op does to the products of its queries and keys."""

    scale: float
    bias: SSAValue | None = None
    keep: SSAValue | None = None
    """Booleans that are false where a query does not see a key."""
    softcap: float = 0
    softmax_dtype: DType | None = None


def attend(b: Body, q: SSAValue, k: SSAValue, v: SSAValue, how: Scores) -> SSAValue:
    """softmax(mask(scale * q @ k^T + bias)) @ v, all in BNSD. A row without keys gives zeros."""
    dtype, k, v = tensor_of(q).dtype, for_each_query_head(b, k, q), for_each_query_head(b, v, q)
    scores = b.batch_mat_mul_v2(q if how.scale == 1 else b.mul(q, how.scale), k, adj_x2=True)
    if how.softcap > 0:
        scores = b.mul(b.tanh(b.real_div(scores, how.softcap)), how.softcap)
    bias = how.bias and b.cast(how.bias, dtype)
    if how.keep:
        bias = b.select_v2(how.keep, bias or b.scalar(0, dtype), -np.inf)
    scores = b.add(scores, bias) if bias else scores
    weights = b.cast(b.softmax_v2(b.cast(scores, how.softmax_dtype or dtype)), dtype)
    y = b.batch_mat_mul_v2(weights, b.cast(v, dtype))
    if not bias:
        return y
    top = b.reduce_max(bias, [-1], keep_dims=True) if tensor_of(bias).rank else bias
    return b.select_v2(b.equal(top, -np.inf), 0, y)


@ascend_op
class AttentionOp(FusedOp):
    """ONNX's Attention, in BNSD or, with numbers of heads, in BSH. A true mask keeps a key.

    A query that sees no key gives zeros. With `pads_mask`, keys beyond the mask's end are unseen.
    """

    name = "ascend.attention"
    query = operand()
    key = operand()
    value = operand()
    attn_mask = optional_operand()
    past_key = optional_operand()
    past_value = optional_operand()
    nonpad_kv_seqlen = optional_operand(Role.INDEX)
    y = result_def()
    present_key = opt_result_def()
    present_value = opt_result_def()
    scale = number()
    is_causal = flag(False)
    q_num_heads = integer(0)
    kv_num_heads = integer(0)
    softcap = number(0.0)
    softmax_precision = optional_dtype()
    left_window_size = integer(-1)
    right_window_size = integer(-1)
    pads_mask = flag(False)
    traits = traits_def(COMPOSITE)

    @property
    def layout(self) -> str:
        return "BSH" if self.q_num_heads else "BNSD"

    def infer(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        mask: Tensor | None,
        past_key: Tensor | None,
        past_value: Tensor | None,
        lengths: Tensor | None,
    ) -> list[Tensor]:
        check_float(query, "query")
        check_same_dtype(query, key, value, past_key, past_value)
        q = Sizes.of(query, self.layout, self.q_num_heads, "query")
        k = Sizes.of(key, self.layout, self.kv_num_heads, "key")
        v = Sizes.of(value, self.layout, self.kv_num_heads, "value")
        check((past_key is None) == (past_value is None), "needs both caches, or neither")
        if past_key and past_value:
            k, v = _after(past_key, k), _after(past_value, v)
        check_heads(q, k, v)
        if lengths:
            check_index(lengths, "nonpad_kv_seqlen")
            check(not past_key, "nonpad_kv_seqlen is for a cache that is kept outside")
        if mask:
            own = (mask.shape or ())[-1:]
            keys = own[0] if self.pads_mask and own else k.length
            check_broadcasts_to(mask, query.with_shape((*q[:3], keys)), "attn_mask")
        shapes = q._replace(width=v.width).shape(self.layout), tuple(k), tuple(v)
        return [Tensor(query.dtype, shape) for shape in shapes]

    def indexed_axes(self) -> Sequence[int]:
        return [self.layout.index("S")]

    def compute(self, *arrays: Array | None) -> Any:
        ys = super().compute(*arrays)[: len(self.results)]
        return ys[0] if len(ys) == 1 else ys

    def parts(self, b: Body, *operands: Any) -> tuple[SSAValue, SSAValue, SSAValue, Scores]:
        """The arguments of `attend`, with the caches joined and all masks spelled out."""
        q, k, v, mask, past_key, past_value, lengths = operands
        q = to_bnsd(b, q, self.layout, self.q_num_heads)
        k, v = (to_bnsd(b, each, self.layout, self.kv_num_heads) for each in (k, v))
        if past_key:
            k, v = b.concat_d(past_key, k, concat_dim=2), b.concat_d(past_value, v, concat_dim=2)
        is_boolean = mask is not None and tensor_of(mask).dtype is BOOL
        if mask and not is_boolean:
            mask = b.cast(mask, tensor_of(q).dtype)
        if mask and self.pads_mask and (rank := b.tensor(mask).rank):
            missing = b.sub(size_along(b, k, 2), size_along(b, mask, rank - 1))
            paddings = b.concat_d(b.ints([0] * (2 * rank - 1)), missing, concat_dim=0)
            mask = b.pad_v3(mask, paddings, b.scalar(0, BOOL) if is_boolean else -np.inf)
        keeps = [mask] * is_boolean + self._bands(b, q, k, past_key, lengths)
        keep = reduce(b.logical_and, keeps) if keeps else None
        bias = None if is_boolean else mask
        return q, k, v, Scores(self.scale, bias, keep, self.softcap, self.softmax_precision)

    def _bands(
        self, b: Body, q: SSAValue, k: SSAValue, past: SSAValue | None, lengths: SSAValue | None
    ) -> list[SSAValue]:
        """The keys that causality, the window and the lengths each let a query see."""
        before, after = self.left_window_size, 0 if self.is_causal else self.right_window_size
        if before < 0 and after < 0 and not lengths:
            return []

        def positions(x: SSAValue) -> SSAValue:
            count = b.squeeze(size_along(b, x, 2), axis=[0])
            return b.range(b.scalar(0, I64), count, b.scalar(1, I64))

        keys, bands = positions(k), list[SSAValue]()
        if lengths:
            lengths = b.reshape(b.cast(lengths, I64), [-1, 1, 1, 1])
            bands.append(b.less(keys, lengths))
        if before < 0 and after < 0:
            return bands
        queries = b.unsqueeze(positions(q), axes=[1])
        if past:
            queries = b.add(queries, size_along(b, past, 2))
        elif lengths:
            queries = b.add(queries, b.sub(lengths, size_along(b, q, 2)))
        if before >= 0:
            bands.append(b.greater_equal(keys, b.sub(queries, before)))
        if after >= 0:
            bands.append(b.less_equal(keys, b.add(queries, after) if after else queries))
        return bands

    def expand(self, b: Body, *operands: Any) -> list[SSAValue]:
        q, k, v, how = self.parts(b, *operands)
        return [from_bnsd(b, attend(b, q, k, v, how), self.layout), k, v]


def _after(past: Tensor, new: Sizes) -> Sizes:
    old = Sizes.of(past, "BNSD", 0, "a cache")
    fits = not any(differ(old[axis], new[axis]) for axis in (0, 1, 3))
    check(fits, "a cache may differ from what is added only in its length")
    return new._replace(length=old.length + new.length)
