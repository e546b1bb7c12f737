"""The table of ONNX forms, and the ways to add to it."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeVar

from xdsl.ir import Operation, SSAValue

from ascend_dialect.ops import TypedOp
from ascend_dialect.ops.base import AscendOp
from ascend_dialect.ops.fused import Expansion, FusedOp
from ascend_tools.onnx.emitter import Emitter, Value
from ascend_tools.onnx.node import Node

Reader: TypeAlias = Callable[[Node], AscendOp | SSAValue | Sequence[SSAValue]]
"""Gives an op, or the results of several that it added with `node.build`.

It raises VerifyException for a form that it cannot model exactly. That node stays opaque.
"""
Writer: TypeAlias = Callable[..., Value | list[Value] | Expansion | None]
"""writer(emitter, op, *operands) -> the result, or a list of them. An absent operand is None.
After the operands comes a `Body` for each region.

An expansion is other ops to write in its place. For a fused op, None means that the opset lacks it,
and its own expansion is written.
"""

READERS: dict[str, Reader] = {}
WRITERS: dict[type[Operation], Writer] = {}

MODELLED_OPSETS = range(7, 30)
"""Before these, broadcasting was different. After them, an op may have changed its meaning."""

_F = TypeVar("_F", bound=Callable[..., Any])


def _entering(table: dict[Any, Any], keys: tuple[object, ...]) -> Callable[[_F], _F]:
    def enter(function: _F) -> _F:
        table.update(dict.fromkeys(keys, function))
        return function

    return enter


def reads(*op_types: str) -> Callable[[_F], _F]:
    return _entering(READERS, op_types)


def writes(*kinds: type[AscendOp]) -> Callable[[_F], _F]:
    return _entering(WRITERS, kinds)


def twin(
    op_type: str,
    kind: type[TypedOp],
    otherwise: Writer | None = None,
    **properties: tuple[str, object],
) -> None:
    """Both ways, for an op with the same operands as ONNX's.

    Each property comes with ONNX's name for it, and ONNX's default. `otherwise` writes the op
    where the opset lacks it for this dtype.
    """

    @reads(op_type)
    def read(node: Node) -> TypedOp:
        values = {ours: node.attribute(*theirs) for ours, theirs in properties.items()}
        return kind(*node.inputs, **values)

    @writes(kind)
    def write(e: Emitter, op: TypedOp, *operands: Value) -> Value | list[Value] | Expansion | None:
        if not e.has(op_type, operands[0].dtype):
            if otherwise is not None:
                return otherwise(e, op, *operands)
            if issubclass(kind, FusedOp):
                return None
        values = {theirs: getattr(op, ours) for ours, (theirs, _) in properties.items()}
        return e(op_type, *operands, **values)
