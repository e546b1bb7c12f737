"""GE's way, to compare with: wrap each op in conversions, and let the fusions cancel them."""

from __future__ import annotations

from itertools import pairwise

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ascend_dialect.formats import plain
from ascend_dialect.targets import Target
from ascend_passes.engine.driver import apply_fusions
from ascend_passes.engine.log import Log
from ascend_passes.engine.options import Options
from ascend_passes.fusions.cleanup import cse
from ascend_passes.fusions.conversions import chains, pairs
from ascend_passes.layouts.apply import Applier
from ascend_passes.layouts.assign import problems_in
from ascend_passes.layouts.forms import Form, declared
from ascend_passes.layouts.problem import Value
from ascend_passes.layouts.routes import Step
from ascend_passes.layouts.solver import Plan, greedy_choices
from ascend_passes.precision import assign_precision

_FUSIONS = (
    chains.ConversionChain,
    cse.EqualConversions,
    pairs.RemoveCasts,
    pairs.InverseConversions,
    pairs.SharedTransData,
)


class _Wrapper(Applier):
    """Takes each value back to its origin format and dtype, and from there to each user's."""

    def route(self, value: Value, form: Form) -> tuple[Step, ...]:
        made = self.plan.choices[value.maker].outputs[value.index]
        dtype = declared(value.ssa).dtype
        dtype = dtype if dtype.holds(made.dtype) else made.dtype
        # The fusions know NCHW, and not ND, as the origin of NC1HWC0.
        ends = sorted((made.layout, form.layout), key=lambda layout: layout.is_blocked)
        home = plain(ends[0].origin)
        stops = [(made.dtype, home), (dtype, home), (form.dtype, home), form.storage]
        forms = (Form(*stop) for stop in (made.storage, *stops))
        return tuple(Step(a, b) for a, b in pairwise(forms) if a != b)

    def _reuse(self, op: Operation, value: Value) -> bool:
        return False


def wrap_and_fuse(module: ModuleOp, target: Target, precision_mode: str = "origin") -> Log:
    """Assign layouts op by op, with the same kernels and dtypes as `assign_layouts` has."""
    if precision_mode == "fp16":
        assign_precision(module, target, before_layouts=True)
    for problem in problems_in(module, target):
        _Wrapper(problem, Plan(greedy_choices(problem), {})).run()
    return apply_fusions(module, _FUSIONS, Options(target))
