"""Scatters, running sums and triangles."""

from ascend_dialect import ops
from ascend_dialect.dtypes import I64
from ascend_dialect.errors import AscendError, check
from ascend_tools.onnx.emitter import Emitter, Value
from ascend_tools.onnx.node import Node
from ascend_tools.onnx.ops.table import reads, writes

_FIRST_OPSETS = {"none": 0, "add": 16, "mul": 16, "max": 18, "min": 18}


def _read_reduction(node: Node) -> str:
    reduction = node.attribute("reduction", "none")
    check(_FIRST_OPSETS.get(reduction, 0) <= node.opset, "its opset lacks that reduction")
    return reduction


def _reduction(e: Emitter, op: ops.IndexedUpdateOp, op_type: str) -> str | None:
    if e.opset < (first := _FIRST_OPSETS[op.reduction]):
        raise AscendError(f"opset {e.opset} has no {op_type} with {op.reduction}; {first} has it")
    return None if op.reduction == "none" else op.reduction


@reads("ScatterND")
def _read_scatter_nd(node: Node) -> ops.TypedOp:
    return ops.TensorScatterUpdateOp(*node.inputs, reduction=_read_reduction(node))


@writes(ops.TensorScatterUpdateOp)
def _write_scatter_nd(e: Emitter, op: ops.TensorScatterUpdateOp, *operands: Value) -> Value:
    return e("ScatterND", *operands, reduction=_reduction(e, op, "ScatterND"))


@reads("Scatter", "ScatterElements")
def _read_scatter_elements(node: Node) -> ops.TypedOp:
    axis, reduction = node.attribute("axis", 0), _read_reduction(node)
    return ops.ScatterElementsOp(*node.inputs, axis=axis, reduction=reduction)


@writes(ops.ScatterElementsOp)
def _write_scatter_elements(e: Emitter, op: ops.ScatterElementsOp, *operands: Value) -> Value:
    op_type = "ScatterElements" if e.has("ScatterElements") else "Scatter"
    return e(op_type, *operands, axis=e.axis(op.axis, op.x), reduction=_reduction(e, op, op_type))


@reads("CumSum")
def _read_cumsum(node: Node) -> ops.TypedOp:
    flags = {name: node.attribute(name, 0) for name in ("exclusive", "reverse")}
    check(set(flags.values()) <= {0, 1}, "a flag is neither 0 nor 1")
    return ops.CumsumOp(node[0], node[1], **flags)


@writes(ops.CumsumOp)
def _write_cumsum(e: Emitter, op: ops.CumsumOp, x: Value, axis: Value) -> Value:
    flags = {"exclusive": int(op.exclusive) or None, "reverse": int(op.reverse) or None}
    return e("CumSum", x, e.one_element(axis, op.axis), **flags)


@reads("Trilu")
def _read_trilu(node: Node) -> ops.TypedOp:
    return ops.TriluOp(*node.inputs, upper=node.attribute("upper", 1))


@writes(ops.TriluOp)
def _write_trilu(e: Emitter, op: ops.TriluOp, x: Value, k: Value | None) -> Value:
    return e("Trilu", x, k and op.k and e.cast(e.one_element(k, op.k), I64), upper=op.upper)
