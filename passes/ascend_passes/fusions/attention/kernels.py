"""Building the op that computes a block, in the layout that leaves the least around it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import F16, F64, DType
from ascend_dialect.ir.dims import Shape
from ascend_dialect.ir.tensors import Tensor, tensor_of
from ascend_dialect.ops.attention import SWAP_HEADS, Sizes
from ascend_dialect.ops.attention_kernels import AttentionKernelOp
from ascend_passes.engine.builder import Declined, require
from ascend_passes.engine.rewrite import why_no_kernel
from ascend_passes.fusions.attention.blocks import Block
from ascend_passes.fusions.attention.draft import Draft
from ascend_passes.fusions.attention.masks import Masks, masks_for, may_have_flat_rows
from ascend_passes.fusions.attention.operands import IN_ORDER, Operand, traced, ungrouped
from ascend_passes.matching import producer
from ascend_passes.probes import is_one_node, would_be_one_node

_SPARED = (
    "if a query sees no key, its result would change: the mask rounds away only the small scores,"
    " where the lowest float would round away all"
)


class Attended(NamedTuple):
    """A block's result, in BSH, BSND or BNSD."""

    value: SSAValue
    layout: str
    op: ops.TypedOp


def _order(x: Operand, layout: str) -> tuple[int, ...]:
    """The permutation that brings x's value to the layout's order of axes."""
    return tuple(x.perm[axis] for axis in (IN_ORDER if layout == "BNSD" else SWAP_HEADS))


def _in_layout(d: Draft, x: Operand, layout: str, dtype: DType) -> SSAValue:
    value = d.permuted(x.value, _order(x, layout))
    if layout == "BSH":
        value = d.reshaped(value, Sizes(*x.shape(d)).shape(layout))
    return d.cast(value, dtype)


def _cost(d: Draft, layout: str, operands: Sequence[Operand], wanted: str) -> int:
    """Ten for each transpose, twice that if it may be a cache's, and one for each reshape."""
    cost = 10 * (layout[-4:].startswith("BN") != wanted.startswith("BN")) + (layout[-4:] != wanted)
    for weight, x in zip((10, 20, 20), operands):
        moved = [axis for axis in _order(x, layout[:4]) if d.dims(x.value)[axis] != 1]
        split = producer(x.value, ops.ViewOp)
        is_split = split and d.tensor(split.x).shape == Sizes(*x.shape(d)).shape("BSH")
        cost += weight * (moved != sorted(moved)) + (bool(is_split) != (layout == "BSH"))
    return cost


def _spread(d: Draft, x: SSAValue, shape: Shape, *sources: SSAValue) -> SSAValue:
    """x broadcast to `shape`, in which a batch of 1 leaves x's own."""
    own = d.dims(x)
    wanted = tuple(1 if dim == mine else dim for dim, mine in zip(shape, own))
    return x if all(dim == 1 for dim in wanted) else d.expand(x, d.sizes(wanted, *sources))


def _zeroed(d: Draft, x: SSAValue, rows: SSAValue | None, layout: str) -> SSAValue:
    if rows is None:
        return x
    if layout != "BNSD":
        rows = d.squeeze(rows, axis=[1]) if layout == "BSH" else d.permuted(rows, SWAP_HEADS)
    return d.select_v2(rows, 0, x)


class _Plan(NamedTuple):
    """One way to give a block to a kernel."""

    operands: tuple[Operand, Operand, Operand]
    layout: str
    scale: float
    dtype: DType

    def values(self, d: Draft, masks: Masks) -> list[SSAValue]:
        q, k, v = (_in_layout(d, x, self.layout[:4], self.dtype) for x in self.operands)
        return [_zeroed(d, q, masks.flat_rows, self.layout[:4]), k, v]

    def sizes(self, d: Draft) -> tuple[Sizes, Sizes]:
        return Sizes(*self.operands[0].shape(d)), Sizes(*self.operands[1].shape(d))

    def spread(self, d: Draft, x: SSAValue, batch: bool, heads: bool) -> SSAValue:
        q, k = self.sizes(d)
        shape = (q.batch if batch else 1, q.heads if heads else 1, q.length, k.length)
        return _spread(d, x, shape, *(each.value for each in self.operands))

    def attended(self, d: Draft, y: SSAValue, block: Block, masks: Masks) -> Attended:
        assert isinstance(y.owner, ops.TypedOp)
        if block.bias and block.spares_large_scores and not d.options.lowers_precision:
            require(not may_have_flat_rows(block.bias, masks), _SPARED)
        layout = self.layout[-4:]
        return Attended(_zeroed(d, y, masks.zero_rows, layout), layout, y.owner)


def _plans(
    d: Draft, block: Block, masks: Masks, layouts: Sequence[str], dtype: DType, wanted: str
) -> list[_Plan]:
    """The best first. `dtype` is the result's, and no operand is rounded to a narrower one."""
    q, k, v = traced(d, block.q, True), traced(d, block.k, True), traced(d, block.v, False)
    pairs = product((ungrouped(d, k, True), k), (ungrouped(d, v, False), v))
    pairs = [pair for pair in pairs if pair[0].shape(d)[1] == pair[1].shape(d)[1]]
    require(pairs, "the keys and the values differ in their heads")
    if any(rows and d.dims(rows)[1] != 1 for rows in (masks.flat_rows, masks.zero_rows)):
        layouts = [each for each in layouts if each != "BSH"]
    plans: list[_Plan] = []
    for (k, v), layout in product(dict.fromkeys(pairs), layouts):
        dtypes = [dtype, *(tensor_of(x.value).dtype for x in (q, k, v))]
        widest = [each for each in dtypes if all(map(each.holds, dtypes))]
        require(widest, "the operands' dtypes differ")
        plans.append(_Plan((q, k, v), layout, block.scale * q.scale * k.scale, widest[0]))
    return sorted(
        plans, key=lambda x: (x.sizes(d)[1].heads, _cost(d, x.layout, x.operands, wanted))
    )


def as_onnx_attention(d: Draft, block: Block, dtype: DType, wanted: str) -> Attended:
    masks = masks_for(d, block.bias, block.zeros_empty_rows, kernel_zeros=True)
    plan = _plans(d, block, masks, ("BNSD", "BSH"), dtype, wanted)[0]
    require(plan.dtype is not F64, "runtimes have no Attention for f64")
    mask = masks.bias and d.cast(masks.bias, plan.dtype)
    # A mask that swallows the scores is not handed on: onnxruntime gives zeros for such a row.
    is_plain = block.bias and not (masks.flat_rows or masks.has_empty_rows)
    if block.bias and is_plain and tensor_of(block.bias).dtype is plan.dtype:
        masks, mask = Masks(), block.bias
    elif masks.hidden:
        mask = d.select_v2(masks.hidden, -np.inf, mask) if mask else d.negated(masks.hidden)
    counts = [x.heads if plan.layout == "BSH" else 0 for x in plan.sizes(d)]
    y = d.attention(
        *plan.values(d, masks),
        mask and plan.spread(d, mask, batch=False, heads=False),
        scale=plan.scale,
        q_num_heads=counts[0],
        kv_num_heads=counts[1],
    )
    return plan.attended(d, y, block, masks)


def _kernel(
    d: Draft, kind: type[AttentionKernelOp], plan: _Plan, block: Block, masks: Masks
) -> Attended:
    (q, k), target = plan.sizes(d), d.options.target
    bias, hidden = masks.bias and d.cast(masks.bias, plan.dtype), masks.hidden
    scale: dict[str, Any] = {kind.SCALE: plan.scale}
    op = kind(
        *plan.values(d, masks),
        bias and plan.spread(d, bias, batch=False, heads=True),
        hidden and plan.spread(d, hidden, batch=not kind.SHARES_MASKS, heads=False),
        num_heads=q.heads,
        num_key_value_heads=0 if k.heads == q.heads and kind.SHARES_MASKS else k.heads,
        input_layout=plan.layout,
        inner_precise=kind.precise_mode(target) + 2 * masks.has_empty_rows,
        **scale,
    )
    y = d(op)
    reason = why_no_kernel(op, d.options, d.tensor)
    require(not reason, reason or "")
    if not is_one_node(d.build, op) and (bias or hidden):
        both = (y := op.with_bias_and_mask(d)).owner
        assert isinstance(both, AttentionKernelOp)
        require(is_one_node(d.build, both), _NO_NODE)
        is_taken = not why_no_kernel(both, d.options, d.tensor)
        require(is_taken, f"the ONNX node takes a mask only with a bias, which {target} refuses")
    else:
        require(is_one_node(d.build, op), _NO_NODE)
    return plan.attended(d, y, block, masks)


_NO_NODE = "the output format has no node for the kernel; .air has, and --npu-ops may"


def _may_be_written(d: Draft, kind: type[AttentionKernelOp]) -> bool:
    """Whether the output format has a node for the kernel's plainest use."""
    if d.options.size_of is None:
        return True
    x = Tensor(F16, (1, 1, 1, 16))
    properties = {kind.SCALE: 1.0, "num_heads": 1, "num_key_value_heads": 1, "input_layout": "BNSD"}
    return would_be_one_node(d.build, kind, x, x, x, **properties)


def as_kernel(d: Draft, block: Block, dtype: DType, wanted: str) -> Attended:
    """The first of the target's kernels that takes the block."""
    target = d.options.target
    kinds = [ops.PromptFlashAttentionOp, ops.FusedInferAttentionScoreOp]
    if block.q.shape(d)[2] == 1:
        kinds.insert(0, ops.IncreFlashAttentionOp)
    kinds = [each for each in kinds if target in each.targets()]
    require(kinds, f"{target} has no attention kernel")
    reasons: dict[type, str] = {}
    for kind in (each for each in kinds if _may_be_written(d, each)):
        masks = masks_for(d, block.bias, block.zeros_empty_rows, kind.zeros_empty_rows(target))
        for plan in _plans(d, block, masks, kind.layouts(target), dtype, wanted):
            try:
                return _kernel(d, kind, plan, block, masks)
            except Declined as declined:
                reasons[kind] = str(declined)
            if reasons[kind] == _NO_NODE:  # No other layout has one either.
                break
    raise Declined(next((each for each in reasons.values() if each != _NO_NODE), _NO_NODE))
