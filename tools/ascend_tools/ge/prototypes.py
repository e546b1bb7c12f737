"""Finding the prototype of a GE node or of a typed op, among ours and users'."""

from __future__ import annotations

from functools import cache

from xdsl.irdl import OptionalDef

from ascend_dialect.ops import TypedOp
from ascend_dialect.ops.custom import Spellings, custom_ops
from ascend_tools.ge.ops.table import BY_OP, BY_TYPE, Prototype


@cache
def _custom(kind: type[TypedOp]) -> Prototype | None:
    """A user's op has the ports and attributes that it was declared with."""
    if (spellings := kind.get_trait(Spellings)) is None or spellings.ge is None:
        return None
    definition = kind.get_irdl_definition()
    inputs = (name + "?" * isinstance(each, OptionalDef) for name, each in definition.operands)
    outputs = (name for name, _ in definition.results)
    return Prototype(spellings.ge, kind, " ".join(inputs), " ".join(outputs))


def prototype_named(type: str) -> Prototype | None:
    """A user's op goes before one of ours, which may be the newer."""
    own = (each for kind in custom_ops() if (each := _custom(kind)) and each.type == type)
    return next(own, None) or BY_TYPE.get(type)


def prototype_of(op: TypedOp) -> Prototype | None:
    """The first prototype that means what `op` means."""
    return next((each for each in BY_OP.get(type(op), ()) if each.when(op)), _custom(type(op)))
