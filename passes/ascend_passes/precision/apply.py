"""Rewriting a module to a plan: new types, weights in f16, and one cast for each value at most."""

from __future__ import annotations

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import BlockArgument, Operation, SSAValue
from xdsl.pattern_rewriter import PatternRewriter
from xdsl.rewriter import InsertPoint, Rewriter

from ascend_dialect import ops
from ascend_dialect.analysis.facts import Facts
from ascend_dialect.dtypes import F16, F32, DType
from ascend_dialect.ir.names import fuse_locations, name_location, node_name
from ascend_dialect.ir.regions import block_of
from ascend_dialect.ir.tensors import layout_of, tensor_of
from ascend_dialect.ops.base import label_of
from ascend_dialect.ops.fused import FusedOp
from ascend_dialect.targets import Target
from ascend_passes.compile_time import Inserter, Weights
from ascend_passes.engine.effects import erase_dead, producers
from ascend_passes.precision.operands import is_wide
from ascend_passes.precision.plan import Plan
from ascend_passes.precision.rules import has_kernel_for


def _retype(values: set[SSAValue]) -> None:
    for value in values:
        if isinstance(value, BlockArgument):
            type = tensor_of(value)._replace(dtype=F16).type
            Rewriter.replace_value_with_new_type(value, type)
    for op in dict.fromkeys(producers(values)):
        assert isinstance(op, ops.AscendOp)
        tensors = (tensor_of(y)._replace(dtype=F16) if y in values else None for y in op.results)
        op.retype([each.type if each else y.type for each, y in zip(tensors, op.results)])


def _changes_only_dtype(op: ops.CastOp) -> bool:
    return tensor_of(op.x)._replace(dtype=tensor_of(op.y).dtype).type == op.y.type


def _expand(op: Operation, target: Target | None, facts: Facts) -> None:
    """Replace a fused op that has no kernel for its dtype by its expansion."""
    if not isinstance(op, FusedOp) or has_kernel_for(op, target, [*map(facts, op.operands)]):
        return
    body, results = op.expansion(facts)
    for part in body.ops:
        part.location = op.location
        if (name := node_name(op)) and part is not results[0].owner:  # That one stands for it.
            own = name_location(f"{name}/{label_of(part)}")
            part.location = fuse_locations([own, op.location])
    for old, new in zip(op.results, results):
        facts.carry(old, new)
    Rewriter.replace_op(op, body.ops, results[: len(op.results)])
    for part in body.ops:
        _expand(part, target, facts)


class _Applier:
    def __init__(self, module: ModuleOp, plan: Plan) -> None:
        self.plan, self.weights = plan, Weights(module.walk())
        self.clamped = {
            (op, index)
            for op in plan.clamped
            for index, x in enumerate(op.operands)
            if x in plan.huge
        }
        self.forms: dict[tuple[SSAValue, DType, bool], SSAValue] = {}
        """Each value in other dtypes, and whether it was clamped on the way."""
        self.own_casts: dict[tuple[SSAValue, DType], ops.CastOp] = {}
        self.replaced: list[Operation] = []

    def run(self) -> None:
        casts = [op for op in self.plan.reads if isinstance(op, ops.CastOp)]
        concerned = dict.fromkeys(op for op in casts if is_wide(op.x) or is_wide(op.y))
        # A cast that declares another shape than its operand's has no stand-in.
        merged = {op for op in concerned if _changes_only_dtype(op)}
        _retype(self.plan.narrow - {op.y for op in merged if self._only_widens(op)})
        for op in filter(merged.__contains__, concerned):
            self.own_casts.setdefault((op.x, tensor_of(op.y).dtype), op)
        for op, dtypes in self.plan.reads.items():
            if isinstance(op, ops.CastOp) and op in concerned:
                if op in merged:
                    self._merge(op)
                continue
            operands = [
                self._form(x, dtype, op, (op, index) in self.clamped) if dtype else x
                for index, (x, dtype) in enumerate(zip(op.operands, dtypes))
            ]
            if operands != list(op.operands):
                op.operands = operands
        if self.replaced:
            rewriter = PatternRewriter(InsertPoint.before(self.replaced[0]))
            erase_dead(self.replaced, rewriter, Facts())

    def _only_widens(self, op: ops.CastOp) -> bool:
        """Such a cast stays for its users in f32, under its name. The others read its operand."""
        is_half = tensor_of(op.x).dtype is F16 or op.x in self.plan.narrow
        is_awaited = any(isinstance(use.operation, ops.DependOp) for use in op.y.uses)
        return is_half and tensor_of(op.y).dtype is F32 and not is_awaited

    def _merge(self, op: ops.CastOp) -> None:
        """One of the graph's own casts takes x as it comes, unless another has done its work."""
        x, dtype = op.x, tensor_of(op.y).dtype
        twin = x if tensor_of(x).dtype is dtype else self.forms.get((x, dtype, False))
        if twin is None and op.parent is block_of(x):
            self.forms[x, dtype, False] = op.y
        elif twin is not None and twin is not op.y:
            op.y.replace_all_uses_with(twin)
        if tensor_of(x).dtype is F16 and dtype.holds(F16):
            self.forms[twin or op.y, F16, False] = x
        self.replaced.append(op)

    def _form(self, x: SSAValue, dtype: DType, user: Operation, clamp: bool) -> SSAValue:
        if tensor_of(x).dtype is dtype:
            return x
        if (key := (x, dtype, clamp)) not in self.forms:
            self.forms[key] = self._converted(x, dtype, Inserter(user, x), clamp)
            self.replaced += producers([x])
        return self.forms[key]

    def _converted(self, x: SSAValue, dtype: DType, build: Inserter, clamp: bool) -> SSAValue:
        if x in self.weights and clamp:
            array = self.weights.constant(x).array().astype(np.float32)
            clipped = np.where(np.isinf(array), array, np.clip(array, F16.min, F16.max))
            return build.const(clipped.astype(F16.numpy), layout_of(x))
        if x in self.weights:
            return self.weights.converted(x, build, dtype, layout_of(x))
        if clamp:
            wide = tensor_of(x).dtype
            limit = F16.max if wide.holds(F16) else 65280  # The nearest that bf16 holds.
            x = build(ops.ClipByValueOp(x, build.scalar(-limit, wide), build.scalar(limit, wide)))
        elif (own := self.own_casts.get((x, dtype))) and own.x is x:
            own.detach()  # It comes further down, and keeps its name.
            build.insert(own)
            return own.y
        return build(ops.CastOp(x, to=dtype))


def apply_plan(module: ModuleOp, plan: Plan, target: Target | None) -> None:
    _Applier(module, plan).run()
    facts = Facts()
    for op in plan.expanded:
        _expand(op, target, facts)


def lowered_copy(
    module: ModuleOp, plan: Plan, target: Target | None
) -> tuple[ModuleOp, dict[Operation, Operation]]:
    """A copy that follows the plan, and for each of its ops the one that it is a copy of."""
    values: dict[SSAValue, SSAValue] = {}
    copy = module.clone(values)
    twins = dict(zip(module.walk(), copy.walk(), strict=True))
    apply_plan(copy, plan.for_clone(values, twins), target)
    return copy, {twin: op for op, twin in twins.items()}
