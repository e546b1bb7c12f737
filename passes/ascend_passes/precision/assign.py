"""Lowering a module to f16, as a function and as an xDSL pass."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from ascend_dialect.errors import AscendError
from ascend_dialect.ir.graph import kept_self_contained
from ascend_dialect.ops.base import label_of
from ascend_dialect.targets import Target, target_named
from ascend_passes.precision.apply import apply_plan
from ascend_passes.precision.plan import plan_for
from ascend_passes.precision.rules import Reason, Rules


@dataclass
class PrecisionLog:
    notes: list[str] = field(default_factory=list)
    """What the user should be told, a sentence each."""


def rules_for(module: ModuleOp, target: Target | None, before_layouts: bool = False) -> Rules:
    for op in module.walk():
        if any(len(region.blocks) > 1 for region in op.regions):
            raise AscendError("fp16 needs a function, and regions, of one block each", op)
    return Rules(module, target, before_layouts)


def notes_on(rules: Rules) -> list[str]:
    if not (kept := [op for op in rules.graph if rules.kept.get(op) is Reason.CONSTANT]):
        return []
    names = ", ".join(dict.fromkeys(map(label_of, kept)))
    return [
        f"constants that f16 cannot hold (a mask or an epsilon, say) keep {len(kept)} "
        f"op{'s' if len(kept) > 1 else ''} out of f16: {names}"
    ]


def assign_precision(
    module: ModuleOp,
    target: Target | None = None,
    keep: Collection[Operation] = (),
    *,
    before_layouts: bool = False,
) -> PrecisionLog:
    """Lower the f32 and bf16 ops to f16, but for `keep` and those that it would make wrong.

    The functions' signatures stay. `before_layouts` says that formats will be chosen afterwards.
    """
    rules = rules_for(module, target, before_layouts)
    log = PrecisionLog(notes_on(rules))
    apply_plan(module, plan_for(rules, set(keep)), target)
    return log


@dataclass(frozen=True)
class AssignPrecision(ModulePass):
    """Lowers f32 and bf16 ops to f16, where that does not make them wrong."""

    name = "ascend-assign-precision"

    target: str | int | None = None  # xDSL reads `950` as an integer.

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        with kept_self_contained(op):
            assign_precision(op, None if self.target is None else target_named(str(self.target)))
