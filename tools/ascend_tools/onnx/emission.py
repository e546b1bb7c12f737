"""One op as ONNX nodes: by its entry in the table, or else by its expansion."""

from collections.abc import Callable, Sequence
from typing import cast

from xdsl.ir import Operation, SSAValue
from xdsl.utils.exceptions import VerifyException

from ascend_dialect.errors import AscendError
from ascend_dialect.ir.tensors import layout_of
from ascend_dialect.ops.base import AscendOp, TypedOp
from ascend_dialect.ops.fused import Expansion, FusedOp
from ascend_dialect.ops.structure import const_of
from ascend_tools.onnx.custom import onnx_name, write_custom
from ascend_tools.onnx.emitter import Body, Emitter, Value
from ascend_tools.onnx.ops.npu_nodes import write_npu
from ascend_tools.onnx.ops.table import WRITERS


def check_plain(values: Sequence[SSAValue]) -> None:
    for value in values:
        if (layout := layout_of(value)).is_blocked:
            raise AscendError(f"ONNX has no blocked formats, such as {layout.format}")


def _function_body(
    outer: Emitter, op: TypedOp
) -> Callable[[Emitter, Sequence[Value]], list[Value]] | None:
    if not isinstance(op, FusedOp):
        return None

    def expand(e: Emitter, operands: Sequence[Value]) -> list[Value]:
        arguments, expansion = op.on_arguments([*map(outer.facts, op.operands)])
        e.facts = expansion.body.tensor
        return emit_expansion(e, expansion, dict(zip(arguments, operands)))

    return expand


def emit(
    e: Emitter, op: Operation, operands: Sequence[Value], bodies: Sequence[Body] = ()
) -> list[Value]:
    check_plain([*op.operands, *op.results] if op.operands else ())
    if isinstance(op, TypedOp) and onnx_name(op) and not (e.header.atc and isinstance(op, FusedOp)):
        return write_custom(e, op, operands, _function_body(e, op))
    try:
        results = write_npu(e, op, operands)
        if results is None and (writer := WRITERS.get(type(op))):
            results = writer(e, op, *cast(AscendOp, op).in_place(operands), *bodies)
        if isinstance(results, Expansion):
            expansion = results
        elif results is not None:
            return results if isinstance(results, list) else [results]
        elif isinstance(op, FusedOp):
            expansion = op.expansion(e.facts)
        else:
            raise AscendError("ONNX has no such op")
    except VerifyException as error:
        raise AscendError(f"it {error}") from error
    return emit_expansion(e, expansion, dict(zip(op.operands, operands)))[: len(op.results)]


def emit_expansion(e: Emitter, expansion: Expansion, values: dict[SSAValue, Value]) -> list[Value]:
    """`values` stand for the operands. The expansion is used up."""
    body, results = expansion
    try:
        for op in body.ops:
            if const := const_of(op.results[0]):
                values[const.y] = e.shared(const)
            else:
                values.update(zip(op.results, emit(e, op, [values[x] for x in op.operands])))
    finally:
        body.discard()
    return [values[result] for result in results]
