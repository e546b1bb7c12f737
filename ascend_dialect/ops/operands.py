"""Declaring operands with their roles, and keeping the places of optional ones."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

from xdsl.dialects.builtin import DenseArrayBase, i32
from xdsl.ir import Attribute, Operation
from xdsl.irdl import (
    Operand,
    OptOperand,
    VarOperand,
    operand_def,
    opt_operand_def,
    var_operand_def,
)

from ascend_dialect.ops.traits import Role

OPERAND_SEGMENTS, RESULT_SEGMENTS = "operandSegmentSizes", "resultSegmentSizes"
"""MLIR's properties for an op with several optional operands or results."""

_T = TypeVar("_T")


def _with_role(field: Any, role: Role) -> Any:
    field.role = role
    return field


def operand(role: Role = Role.DATA) -> Operand:
    return _with_role(operand_def(), role)


def optional_operand(role: Role = Role.DATA) -> OptOperand:
    return _with_role(opt_operand_def(), role)


def variadic_operand(role: Role = Role.DATA) -> VarOperand:
    """Any number of operands. It comes last, and an op that has it has no optional one."""
    return _with_role(var_operand_def(), role)


def segments(present: Sequence[bool], count: int) -> Attribute:
    return DenseArrayBase.from_list(i32, [*map(int, present), *[0] * (count - len(present))])


class Places(NamedTuple):
    """The operands that an op class declares."""

    roles: tuple[Role, ...]
    optional: int
    """How many of them are optional."""

    def filled(self, op: Operation, items: Sequence[_T]) -> Sequence[_T | None]:
        if not self.optional:
            return items
        sizes: Any = op.properties.get(OPERAND_SEGMENTS)
        if sizes is None:
            return [*items, *[None] * (len(self.roles) - len(items))]
        rest = iter(items)
        return [next(rest) if size else None for size in sizes.get_values()]

    def roles_in(self, op: Operation) -> Sequence[Role]:
        if self.optional > 1:
            return [role for role, x in zip(self.roles, self.filled(op, op.operands)) if x]
        count = len(op.operands)
        return (self.roles + self.roles[-1:] * (count - len(self.roles)))[:count]

    def role_at(self, op: Operation, index: int) -> Role:
        """In constant time, since a concat may have thousands of operands."""
        roles = self.roles_in(op) if self.optional > 1 else self.roles
        return roles[min(index, len(roles) - 1)]
