"""Finding the prototype of a GE node or of a typed op, among ours and users'."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from xdsl.ir import SSAValue
from xdsl.irdl import OptionalDef

from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops import TypedOp
from ascend_dialect.ops.custom import Spellings, custom_ops
from ascend_tools.ge.ops.table import BY_OP, BY_TYPE, SPECIAL_CASES, Prototype


@cache
def _custom(kind: type[TypedOp]) -> Prototype | None:
    """A user's op has the ports and attributes that it was declared with."""
    if (spellings := kind.get_trait(Spellings)) is None or spellings.ge is None:
        return None
    definition = kind.get_irdl_definition()
    inputs = (name + "?" * isinstance(each, OptionalDef) for name, each in definition.operands)
    outputs = (name for name, _ in definition.results)
    return Prototype(spellings.ge, kind, " ".join(inputs), " ".join(outputs))


def _takes(prototype: Prototype, inputs: Sequence[SSAValue | None]) -> bool:
    test = prototype.only_for
    return test is None or test([tensor_of(each) for each in inputs if each])


def prototype_named(type: str, inputs: Sequence[SSAValue | None] = ()) -> Prototype | None:
    """A user's op goes before one of ours, which may be the newer."""
    own = (each for kind in custom_ops() if (each := _custom(kind)) and each.type == type)
    special = (each for each in SPECIAL_CASES.get(type, ()) if _takes(each, inputs))
    return next(own, None) or next(special, None) or BY_TYPE.get(type)


def prototype_of(op: TypedOp) -> Prototype | None:
    """The first prototype that means what `op` means."""
    fitting = (each for each in BY_OP.get(type(op), ()) if _takes(each, op.operands))
    return next((each for each in fitting if each.when(op)), _custom(type(op)))
