"""What a pattern needs to know of an op's declaration."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from xdsl.ir import Operation, SSAValue
from xdsl.irdl import IRDLOperation, OptionalDef, VariadicDef

from ascend_dialect.ops import AscendOp


def operands_in_place(op: Operation) -> Sequence[SSAValue | None]:
    """The operands, with None for each optional one that is absent."""
    return op.in_place(op.operands) if isinstance(op, AscendOp) else op.operands


def _is_declared(kind: type[Operation]) -> bool:
    """Whether `kind` is one op, and not the base class of a family."""
    return issubclass(kind, IRDLOperation) and "get_irdl_definition" in vars(kind)


def has_operand_list(kind: type[Operation]) -> bool:
    """Whether the op takes any number of operands."""
    operands = kind.get_irdl_definition().operands if _is_declared(kind) else ()  # pyright: ignore
    return any(_is_list(definition) for _, definition in operands)


def _is_list(definition: object) -> bool:
    return isinstance(definition, VariadicDef) and not isinstance(definition, OptionalDef)


def check_signature(
    kind: type[Operation], count: int, is_open: bool, properties: Iterable[str]
) -> None:
    """Refuse a pattern that could never match, when it is written."""
    if not (isinstance(kind, type) and issubclass(kind, Operation)):
        raise TypeError(f"Op takes an op's class, not {kind!r}")
    if not _is_declared(kind):
        return
    definition = kind.get_irdl_definition()  # pyright: ignore[reportAttributeAccessIssue]
    for name in properties:
        if name not in definition.properties:
            known = ", ".join(definition.properties) or "none"
            raise TypeError(f"{kind.name} has no property '{name}'; it has {known}")
    least = sum(not isinstance(each, VariadicDef) for _, each in definition.operands)
    is_too_many = count > len(definition.operands) and not has_operand_list(kind)
    if is_too_many or (count < least and not is_open):
        names = ", ".join(name for name, _ in definition.operands) or "none"
        raise TypeError(f"the operands of {kind.name} are {names}, but the pattern has {count}")


def has_result_list(kind: type[Operation]) -> bool:
    results = kind.get_irdl_definition().results if _is_declared(kind) else ()  # pyright: ignore
    return any(_is_list(definition) for _, definition in results)
