"""`ascend_op`: from a class that declares an op to an op of the dialect."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from xdsl.ir import Operation
from xdsl.irdl import (
    AttrSizedOperandSegments,
    AttrSizedResultSegments,
    OpDef,
    OptOperandDef,
    OptResultDef,
    VerificationContext,
    irdl_op_definition,
    traits_def,
)
from xdsl.traits import MemoryEffect, Pure

from ascend_dialect.ops.base import OPS, AscendOp, TypedOp
from ascend_dialect.ops.operands import OPERAND_SEGMENTS, RESULT_SEGMENTS, Places
from ascend_dialect.ops.properties import KINDS, Kind
from ascend_dialect.ops.traits import Role

_Op = TypeVar("_Op", bound=AscendOp)
_SEGMENTS = {OptOperandDef: AttrSizedOperandSegments, OptResultDef: AttrSizedResultSegments}


def ascend_op(cls: type[_Op]) -> type[_Op]:
    """Make the class an op of the dialect. It is pure unless it has a trait for its effects."""
    rule = cls.verify_
    bases = [each for each in cls.mro()[::-1] if each not in TypedOp.__mro__]
    fields = {name: field for each in bases for name, field in vars(each).items()}
    kinds = [getattr(field, "cls", None) for field in fields.values()]
    cls.irdl_options = tuple(  # pyright: ignore[reportAttributeAccessIssue]
        option(as_property=True) for kind, option in _SEGMENTS.items() if kinds.count(kind) > 1
    )
    cls = irdl_op_definition(cls)
    definition = cls.get_irdl_definition()
    if cls.get_trait(MemoryEffect) is None:
        declared = tuple(cls.traits)
        cls.traits = definition.traits = traits_def(*declared, Pure())
        cls.ALWAYS_PURE = True
    cls.verify_ = _verifier(definition, rule)
    roles = tuple(getattr(fields[name], "role", Role.DATA) for name, _ in definition.operands)
    cls.PLACES = Places(roles, kinds.count(OptOperandDef))
    if issubclass(cls, TypedOp):
        cls.OPTIONAL_RESULTS = kinds.count(OptResultDef)
    cls.PROPERTIES = {
        name: next(kind for kind in KINDS if kind.constraint == each.constr)
        for name, each in definition.properties.items()
        if name not in (OPERAND_SEGMENTS, RESULT_SEGMENTS)
    }
    OPS[cls.name] = cls
    for name, kind in cls.PROPERTIES.items():
        setattr(cls, name, _reader(name, kind))
    return cls


def _verifier(definition: OpDef, rule: Callable[[Any], None]) -> Callable[..., None]:
    """IRDL's check, then the op's rule.

    IRDL's check is slow, and our ops leave operand and result types to their rules. So it runs once
    for each combination of counts and property names. Later ops have only their properties checked.
    """
    valid: set[tuple[object, ...]] = set()

    def verify_(self: Operation) -> None:
        parts = self.operands, self.results, self.regions, self.successors
        if (form := (*map(len, parts), *self.properties)) in valid and not definition.options:
            for name, value in self.properties.items():
                definition.properties[name].constr.verify(value, VerificationContext())
        else:
            definition.verify(self)
            valid.add(form)
        rule(self)

    return verify_


def _reader(name: str, kind: Kind) -> property:
    def read(op: Operation) -> object:
        attr = op.properties.get(name)
        return None if attr is None else kind.decode(attr)

    return property(read)
