"""The ops that are likely to leave the AI Core, for `--stats` and the page."""

from collections.abc import Sequence

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ascend_dialect.analysis.facts import Facts
from ascend_dialect.dtypes import OPAQUE
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops import OpaqueOp, TypedOp
from ascend_dialect.targets import Target
from ascend_passes.layouts import LayoutLog, likely_fallbacks
from ascend_tools.atc.engines import ai_cpu_dtype, selects_by_value
from ascend_tools.atc.parsers import parsers
from ascend_tools.ge.prototypes import prototype_of


def _ge_op(op: Operation) -> str:
    if isinstance(op, OpaqueOp):
        parser = None if op.domain else parsers().get(op.op_type)
        return op.op_type if op.domain == "ge" else parser.ge_op if parser else ""
    prototype = prototype_of(op) if isinstance(op, TypedOp) else None
    return prototype.type if prototype else ""


def _is_listed(op: Operation, target: Target, lowers: bool, facts: Facts) -> bool:
    """By the facts that `--check-atc` uses. Arithmetic on shapes is the host's."""
    if not (op.operands and op.results and (ge_op := _ge_op(op))):
        return False
    dtypes = dict(enumerate(tensor_of(x).dtype for x in op.operands))
    if ai_cpu_dtype(ge_op, target, lambda index: dtypes.get(index, OPAQUE), lowers):
        return facts(op.results[0]).elements is None
    return selects_by_value(ge_op)


def fallbacks_in(
    module: ModuleOp, target: Target, layouts: LayoutLog | None, lowers: bool
) -> tuple[Sequence[Operation], Sequence[Operation]]:
    """The likely fallbacks, and the other ops that have no kernel table.

    With `lowers`, f32 runs in f16 as in ATC's default mode. Assigned layouts have settled that.
    """
    lowers, facts = lowers and layouts is None, Facts()
    if layouts is None:
        missing, unknown = likely_fallbacks(module, target, lowers)
    else:
        missing, unknown = layouts.fallbacks, layouts.unknown
    found = {*missing, *(op for op in module.walk() if _is_listed(op, target, lowers, facts))}
    return [op for op in module.walk() if op in found], [op for op in unknown if op not in found]
