"""Assigning layouts, as a function and as an xDSL pass."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from ascend_dialect.errors import AscendError
from ascend_dialect.ir.graph import kept_self_contained
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops.base import label_of
from ascend_dialect.ops.traits import FormatBound, has
from ascend_dialect.targets import Target, target_named
from ascend_passes.layouts.apply import Applier
from ascend_passes.layouts.forms import NOMINAL_SIZE
from ascend_passes.layouts.kernels import has_unknown_rank, likely_fallbacks
from ascend_passes.layouts.log import LayoutLog
from ascend_passes.layouts.problem import Problem
from ascend_passes.layouts.solver import solve
from ascend_passes.precision import assign_precision

DEFAULT_TIME_LIMIT = 30.0
PRECISION_MODES = ("origin", "fp16")


def problems_in(module: ModuleOp, target: Target) -> list[Problem]:
    funcs = [op for op in module.walk() if isinstance(op, FuncOp) and not op.is_declaration]
    return [Problem(func, target) for func in funcs]


def _notes_on_shapes(problem: Problem) -> Iterator[str]:
    if any(has(op, FormatBound) and has_unknown_rank(op) for op in problem.graph):
        yield "ops on tensors of unknown rank stay in their origin format; give --input-shape"
    chosen = (value.ssa for value in problem.values.values() if len(value.maker.choices) > 1)
    if any(problem.facts(value).static_shape is None for value in chosen):
        yield (
            f"layouts were chosen as if each dynamic dimension were {NOMINAL_SIZE}; "
            "give --input-shape for the real sizes"
        )


def _note_on_fallbacks(fallbacks: Sequence[Operation], target: Target) -> str:
    kinds = Counter(
        f"{label_of(op)} on {tensor_of((op.operands or op.results)[0]).dtype}" for op in fallbacks
    )
    listed = ", ".join(f"{count} {kind}" for kind, count in kinds.most_common())
    return f"{target} has no AI Core kernel for these ops, so they likely run on AI CPU: {listed}"


def assign_layouts(
    module: ModuleOp,
    target: Target,
    precision_mode: str = "origin",
    time_limit: float = DEFAULT_TIME_LIMIT,
) -> LayoutLog:
    """Give each op a format and dtype that `target` has a kernel for, and insert the conversions.

    `time_limit` is the solver's, in seconds for each function.
    """
    if not time_limit >= 0:
        raise AscendError(f"the time limit must not be negative, and is {time_limit}")
    if precision_mode not in PRECISION_MODES:
        modes = " and ".join(PRECISION_MODES)
        raise AscendError(f"unknown precision mode '{precision_mode}'; the modes are {modes}")
    log = LayoutLog()
    if precision_mode == "fp16":
        log.notes += assign_precision(module, target, before_layouts=True).notes
    for problem in problems_in(module, target):
        log.notes += _notes_on_shapes(problem)
        plan, is_optimal = solve(problem, time_limit)
        Applier(problem, plan).run()
        log.is_optimal &= is_optimal
    if not log.is_optimal:
        log.notes.append(
            f"the solver was stopped after {time_limit:g} s; the layouts are valid, "
            "but there may be cheaper ones"
        )
    log.fallbacks, log.unknown = likely_fallbacks(module, target)
    if log.fallbacks:
        log.notes.append(_note_on_fallbacks(log.fallbacks, target))
    return log


@dataclass(frozen=True)
class AssignLayouts(ModulePass):
    """Chooses storage formats and precision for one target."""

    name = "ascend-assign-layouts"

    target: str | int  # xDSL reads `950` as an integer.
    precision_mode: str = "origin"
    time_limit: float | int = DEFAULT_TIME_LIMIT

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        with kept_self_contained(op):
            assign_layouts(op, target_named(str(self.target)), self.precision_mode, self.time_limit)
