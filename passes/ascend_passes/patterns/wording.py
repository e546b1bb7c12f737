"""Where a search stopped, in words: "at %y: wanted sigmoid, found tanh"."""

from __future__ import annotations

from xdsl.ir import Operation, OpResult, SSAValue

from ascend_dialect.ir.names import describe_location, node_name
from ascend_dialect.ops import OpaqueOp
from ascend_dialect.ops.base import OPS, label_of
from ascend_passes.patterns.chain import Chain
from ascend_passes.patterns.language import Constant, Kinds, Literal, Number, Pattern, Value
from ascend_passes.patterns.match import OTHER_KIND, Stop
from ascend_passes.patterns.op import Op
from ascend_passes.patterns.opaque_op import Opaque
from ascend_passes.patterns.products import Product

_MAX_NAMED = 4


def kinds_text(kinds: Kinds) -> str:
    """The ops of these classes or families, by their names."""
    names = [name.partition(".")[2] for name, op in OPS.items() if issubclass(op, kinds)]
    names = names or [kind.__name__ for kind in kinds]
    rest = len(names) - _MAX_NAMED
    return " or ".join(names[:_MAX_NAMED]) + (f" or {rest} more" if rest > 0 else "")


def found_text(at: SSAValue | Operation) -> str:
    op = at if isinstance(at, Operation) else at.op if isinstance(at, OpResult) else None
    if op is None:
        return "an input"
    return f"opaque {op.op_type}" if isinstance(op, OpaqueOp) else label_of(op)


def place_text(at: SSAValue | Operation) -> str:
    """A node's name from its model, or else a value's name or line in the text."""
    op = at if isinstance(at, Operation) else at.op if isinstance(at, OpResult) else None
    if op is not None and (name := node_name(op)):
        return f"node {name!r}"
    value = next(iter(at.results), None) if isinstance(at, Operation) else at
    if value is not None and value.name_hint:
        return f"%{value.name_hint}"
    return (op and describe_location(op.location)) or found_text(at)


def _factor_text(factor: Pattern, power: float) -> str:
    text = f"({_wanted_text(factor)})" if factor.roots else "a value"
    return text if power == 1 else f"{text} ** {power:g}"


def _wanted_text(pattern: Pattern) -> str:
    if isinstance(pattern, Opaque):
        return f"opaque {pattern.op_type}"
    if isinstance(pattern, Op | Chain):
        return kinds_text(pattern.kinds)
    if isinstance(pattern, Product):
        above = [_factor_text(factor, power) for factor, power in pattern.factors if power > 0]
        below = [_factor_text(factor, -power) for factor, power in pattern.factors if power < 0]
        return " / ".join([" * ".join(above) or "1", *below])
    if isinstance(pattern, Literal):
        return f"{pattern.expected:g}"
    if isinstance(pattern, Number | Constant):
        return "a number" if isinstance(pattern, Number) else "a constant"
    return kinds_text(pattern.roots) if pattern.roots else "other operands"


def mismatch_text(at: SSAValue | Operation, wanted: str) -> str:
    return f"at {place_text(at)}: wanted {wanted}, found {found_text(at)}"


def stop_text(stop: Stop) -> str:
    if isinstance(stop.pattern, Value):
        return f"at {place_text(stop.at)}: wanted the same value as elsewhere in the pattern"
    text = mismatch_text(stop.at, _wanted_text(stop.pattern))
    return text if stop.reason == OTHER_KIND else f"{text}: {stop.reason}"
