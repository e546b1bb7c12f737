"""The attention fusion, for blocks that are spelled out and for ONNX's own op."""

from __future__ import annotations

import math
from collections.abc import Sequence

from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.formats import ND
from ascend_dialect.ir.dims import Shape
from ascend_dialect.ir.tensors import layout_of, tensor_of
from ascend_dialect.ops.attention import SWAP_HEADS, Sizes
from ascend_passes.engine.builder import Builder, require
from ascend_passes.engine.fusion import Fusion, Stage
from ascend_passes.fusions.attention.blocks import Block, find_block
from ascend_passes.fusions.attention.draft import Draft
from ascend_passes.fusions.attention.kernels import Attended, as_kernel, as_onnx_attention
from ascend_passes.fusions.attention.masks import spares_large_scores
from ascend_passes.fusions.attention.operands import IN_ORDER, Operand, traced, ungrouped
from ascend_passes.matching import permutation_of, sole_user
from ascend_passes.probes import is_one_node


def _plain_user(value: SSAValue) -> Operation | None:
    op = sole_user(value)
    return op if op and all(layout_of(y) == ND for y in op.results) else None


class _Outlet:
    """Where a block's result goes: it takes in a transpose and a reshape that merge the heads."""

    def __init__(self, d: Draft, value: SSAValue, perm: Sequence[int], sizes: Sizes) -> None:
        """`value` is the result in BNSD, or in some other rank, transposed by `perm`."""
        self.d, self.sizes = d, sizes
        if (user := _plain_user(value)) and (after := permutation_of(user)) and len(perm) == 4:
            value, perm = user.results[0], [perm[axis] for axis in after]
        self.value, self.perm, self.layout = value, tuple(perm), "BNSD"
        natural = tuple(d.dims(value)[self.perm.index(axis)] for axis in range(len(perm)))
        self.natural: Shape = natural
        if self.perm == SWAP_HEADS and natural[:2] == sizes[:2]:
            self.layout = "BSND"
            user = _plain_user(value)
            if isinstance(user, ops.ViewOp) and d.tensor(user.y).shape == sizes.shape("BSH"):
                self.merged, self.layout = user.y, "BSH"

    def replacement(self, y: Attended) -> tuple[SSAValue, SSAValue]:
        """The old value that goes, and the new one."""
        d, new = self.d, y.value
        if y.layout == self.layout == "BSH":
            return self.merged, d.cast(new, tensor_of(self.merged).dtype)
        if y.layout == "BSH":
            new = d.reshaped(new, self.sizes.shape("BSND"))
        to_bnsd = IN_ORDER if y.layout == "BNSD" else SWAP_HEADS
        if self.natural[:-2] == self.sizes[:2]:
            new = d.permuted(new, [to_bnsd[axis] for axis in self.perm])
        else:
            shape = (*self.natural[:-2], *self.sizes[2:])
            new = d.permuted(d.reshaped(d.permuted(new, to_bnsd), shape), self.perm)
        return self.value, d.cast(new, tensor_of(self.value).dtype)


def _result_sizes(d: Draft, block: Block) -> Sizes:
    return Sizes(*block.q.shape(d))._replace(width=block.v.shape(d)[3])


def _writes_onnx_attention(d: Draft, block: Block) -> bool:
    if d.options.size_of is None:
        return False
    q = d.permuted(block.q.value, block.q.perm)
    return is_one_node(d.build, d.attention(q, q, q, scale=1.0).owner)


class Attention(Fusion):
    """softmax(scale * q @ k^T + masks) @ v -> the target's attention kernel, or ONNX's Attention"""

    name = "AttentionFusionPass"
    root = (ops.ProductOp, ops.EinsumOp, ops.AttentionOp)
    stage = Stage.LATE  # By now a rotary embedding has let the head transposes pass.
    lowers = True

    def rewrite(self, op: ops.TypedOp, build: Builder) -> Sequence[SSAValue] | None:
        d = Draft(build)
        try:
            is_onnx = isinstance(op, ops.AttentionOp)
            if not (pairs := self._onnx_op(d, op) if is_onnx else self._spelled_out(d, op)):
                return None
            build.may_cut_edges()
            d.keep([new for _, new in pairs])
        finally:
            d.discard()
        build.replacements.update(pairs)
        return ()

    def _spelled_out(self, d: Draft, op: Operation) -> list[tuple[SSAValue, SSAValue]]:
        if not (found := find_block(d, op)):
            return []
        block, perm, shapes = found
        outlet = _Outlet(d, op.results[0], perm, _result_sizes(d, block))
        d.build.may_add_nodes = not _writes_onnx_attention(d, block)
        make = as_kernel if d.build.may_add_nodes else as_onnx_attention
        y = make(d, block, tensor_of(op.results[0]).dtype, outlet.layout)
        return [outlet.replacement(y), *shapes]

    def _onnx_op(self, d: Draft, op: ops.AttentionOp) -> list[tuple[SSAValue, SSAValue]]:
        if d.options.size_of is not None and is_one_node(d.build, op):
            return self._simpler(d, op)
        require(op.softcap <= 0, "the kernels have no soft cap")
        require(op.scale > 0, "the scale is not positive")
        q, k, v, how = op.parts(d, *op.in_place(op.operands))
        dtype, bias = tensor_of(q).dtype, how.bias
        if how.keep:
            bias = d.select_v2(how.keep, bias or d.scalar(0, dtype), -math.inf)
        if bias:
            bias = d.reshaped(bias, (1,) * (4 - len(d.dims(bias))) + d.dims(bias))
        query, key, value = (Operand(x, IN_ORDER) for x in (q, k, v))
        spares = bool(how.bias and spares_large_scores(how.bias, dtype))
        block = Block(query, key, value, op.scale, bias, True, spares)
        sizes, d.build.may_add_nodes = _result_sizes(d, block), True
        require(isinstance(sizes.heads, int), "the number of heads is unknown")
        if op.layout == "BSH":
            y = as_kernel(d, block, dtype, "BSH")
            new = y.value if y.layout != "BNSD" else d.permuted(y.value, SWAP_HEADS)
            first = op.y, d.reshaped(new, sizes.shape("BSH"))
        else:
            outlet = _Outlet(d, op.y, IN_ORDER, sizes)
            first = outlet.replacement(as_kernel(d, block, dtype, outlet.layout))
        return [first, *zip(op.results[1:], (k, v))]

    def _simpler(self, d: Draft, op: ops.AttentionOp) -> list[tuple[SSAValue, SSAValue]]:
        """ONNX's op again, without the copies of grouped heads and the transposes around it."""
        if op.layout != "BNSD" or op.past_key or len(op.results) > 1:
            return []
        given = [Operand(x, IN_ORDER) for x in op.operands[:3]]
        fewer = [given[0], *(ungrouped(d, x, False) for x in given[1:])]
        is_even = fewer[1].shape(d)[1] == fewer[2].shape(d)[1]
        q, _, v = fewer = fewer if is_even else given
        dtype, rest = tensor_of(op.y).dtype, op.in_place(op.operands)[3:]
        sizes = Sizes(*q.shape(d))._replace(width=v.shape(d)[3])
        outlet, sources = _Outlet(d, op.y, IN_ORDER, sizes), [traced(d, x, False) for x in fewer]
        shapes = [Sizes(*x.shape(d)) for x in sources]
        is_static = all(isinstance(x.heads * x.width, int) for x in shapes)
        if is_static and outlet.layout == "BSH" and all(x.perm == SWAP_HEADS for x in sources):
            layout, counts = "BSH", {"q_num_heads": sizes.heads, "kv_num_heads": shapes[1].heads}
            values = [d.reshaped(x.value, each.shape("BSH")) for x, each in zip(sources, shapes)]
        elif fewer != given:
            layout, counts, values = "BNSD", {}, [d.permuted(x.value, x.perm) for x in fewer]
        else:
            return []
        y = d.attention(*(d.cast(x, dtype) for x in values), *rest, **op.property_values() | counts)
        return [outlet.replacement(Attended(y, layout, y.owner))]
