"""Gated activations: SwiGLU and GeGLU."""

from typing import Any, ClassVar, NamedTuple

import numpy as np
from xdsl.ir import OpResult, SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import F16
from ascend_dialect.ir.dims import normal_axis
from ascend_dialect.ir.tensors import Tensor
from ascend_dialect.ops.movement import python_slice
from ascend_dialect.targets import Target
from ascend_passes.engine.builder import Builder, require
from ascend_passes.fusions.activations import GeluTanh, x
from ascend_passes.fusions.linear.siblings import are_siblings, is_projection, joined
from ascend_passes.matching import constant_ints, known, producer
from ascend_passes.patterns import Formula, Match, OneOf, Op, Value, sigmoid
from ascend_passes.patterns.rule import Rule
from ascend_passes.probes import why_it_would_not_run, would_be_one_node

other = Value()

silu = OneOf(Op(ops.SwishOp, x, scale=1), Formula(x * sigmoid(x), of=x))
"""An activation stays spelled out where the output format has no node for it alone."""


class _Half(NamedTuple):
    source: SSAValue
    axis: int
    side: int


def _half(value: SSAValue, build: Builder) -> _Half | None:
    """Which half of another value this is, if it is one."""
    op: Any = producer(value, ops.TypedOp)
    if not isinstance(op, ops.SplitVDOp | ops.SplitOp | ops.StridedSliceV2Op):
        return None
    assert isinstance(value, OpResult)
    shape = build.tensor(op.x).shape or ()
    if isinstance(op, ops.StridedSliceV2Op):
        lists = [constant_ints(each) or () for each in op.operands[1:]]
        if not shape or any(len(each) != 1 for each in lists):
            return None
        begin, end, axis, step = (n for each in lists for n in each)
        if not isinstance(size := shape[axis], int) or size % 2:
            return None
        taken = range(size)[python_slice(size, begin, end, step)]
        halves = range(size // 2), range(size // 2, size)
        index = halves.index(taken) if taken in halves else None
    elif isinstance(op, ops.SplitVDOp):
        is_even = len(op.ys) == 2 and op.size_splits[0] == op.size_splits[1]
        axis, index = op.split_dim, value.index if is_even else None
    else:
        axis = (constant_ints(op.split_dim) or [None])[0]
        index = value.index if op.num_split == 2 and not op.uneven else None
    if not shape or axis is None or index is None:
        return None
    return _Half(op.x, normal_axis(axis, len(shape)), index)


def _multiplies_in_tiles(target: Target) -> bool:
    """Whether each f16 product gives FRACTAL_NZ, and none ND."""
    results = {row.operands["y"] for row in target.kernels("MatMulV2") if not row.condition}
    return (F16, "FRACTAL_NZ") in results and (F16, "ND") not in results


class _Gated(Rule):
    targets = ops.GatedOp.targets()
    kind: ClassVar[type[ops.GatedOp]]

    def forms(self, match: Match) -> dict[int, dict[str, Any]]:
        """The op's properties for each half that may be the gate, the better first."""
        raise NotImplementedError

    def _usable(
        self, match: Match, build: Builder, whole: Tensor, dim: int
    ) -> dict[int, dict[str, Any]]:
        forms = {index: {"dim": dim, **own} for index, own in self.forms(match).items()}
        reason = why_it_would_not_run(build, self.kind, whole, **next(iter(forms.values())))
        require(not reason, reason or "")
        forms = {
            i: own for i, own in forms.items() if would_be_one_node(build, self.kind, whole, **own)
        }
        require(forms, "the output format has no node for it")
        return forms

    def rewrite(self, match: Match, build: Builder) -> SSAValue | None:
        gate, up = match[x], match[other]
        halves = _half(gate, build), _half(up, build)
        if halves[0] and halves[1] == halves[0]._replace(side=1 - halves[0].side):
            self._require_no_other_use(match, gate, up)
            return self._on_halves(match, build, halves[0])
        a, b = (producer(each, ops.ProductOp) for each in (gate, up))
        if not (a and b and a is not b and a.x1 is b.x1):
            return None
        require(is_projection(a) and is_projection(b), "the weights are not constant matrices")
        require(are_siblings(a, b), "the two projections differ in kind")
        half = build.tensor(gate)
        require(half.is_like(build.tensor(up)), "the two projections differ in width")
        self._require_no_other_use(match, gate, up)
        # The gated kernels take only ND, and the conversions would move more than the fusion saves.
        target = build.options.target
        require(not _multiplies_in_tiles(target), f"on {target} it would add two trans_datas")
        *rows, columns = known(half.shape, "the input's rank is unknown")
        forms = self._usable(match, build, half.with_shape([*rows, 2 * columns]), -1)
        index, properties = next(iter(forms.items()))
        return build(self.kind(joined(build, [b, a] if index else [a, b]), **properties))

    def _require_no_other_use(self, match: Match, *values: SSAValue) -> None:
        is_inside = all(use.operation in match.ops for each in values for use in each.uses)
        require(is_inside, "the gate or the other half is also used elsewhere")

    def _on_halves(self, match: Match, build: Builder, gate: _Half) -> SSAValue:
        source, whole = gate.source, build.tensor(gate.source)
        dim = -1 if gate.axis + 1 == whole.rank else gate.axis
        if gate.side in (forms := self._usable(match, build, whole, dim)):
            return build(self.kind(source, **forms[gate.side]))
        # The kernel gates by the other half, so the weights that make the halves swap places.
        product, cuts = producer(source, ops.ProductOp), {match[x].owner, match[other].owner}
        is_own = all(use.operation in cuts for use in source.uses)
        size = (whole.shape or (0,))[-1]
        reason = "the gate is the other half, and no constant weights could swap the two"
        require(dim == -1 and is_own and is_projection(product), reason)
        assert product is not None and isinstance(size, int)
        swapped = joined(build, [product], np.roll(np.arange(size), size // 2))
        return build(self.kind(swapped, **forms[1 - gate.side]))


class SwiGlu(_Gated):
    """swish(a) * b -> swi_glu([a, b]) [a value's halves, or two projections that it joins]"""

    name = "SwiGluFusionPass"
    kind = ops.SwiGluOp
    pattern = Op(ops.MulOp, silu, other)

    def forms(self, match: Match) -> dict[int, dict[str, Any]]:
        return {0: {}}


class GeGlu(_Gated):
    """a * gelu(b) -> ge_glu_v2([a, b]) [a value's halves, or two projections that it joins]"""

    name = "GeGluV2FusionPass"
    kind = ops.GeGluV2Op
    gelu = Op(ops.GeluV2Op, x)
    pattern = Op(ops.MulOp, OneOf(gelu, Op(ops.GeluOp, x), GeluTanh.formula), other)

    def forms(self, match: Match) -> dict[int, dict[str, Any]]:
        is_erf = self.gelu in match and match.op(self.gelu).approximate == "none"
        own = {"approximate": int(not is_erf)}
        return {1: own, 0: {**own, "activate_left": True}}
