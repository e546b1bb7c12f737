"""LSTM and GRU."""

from typing import Any

from ascend_dialect import ops
from ascend_dialect.errors import AscendError, check
from ascend_tools.onnx.emitter import Emitter, Value
from ascend_tools.onnx.node import Node
from ascend_tools.onnx.ops.table import reads, writes


def _read(kind: type[ops.RecurrentOp], node: Node, activations: str, **more: Any) -> ops.TypedOp:
    direction = node.attribute("direction", "forward")
    usual = activations.split() * (2 if direction == "bidirectional" else 1)
    check(node.attribute("activations", usual) == usual, "its activations are not the default")
    node.ignore("activation_alpha", "activation_beta")  # The default activations have none.
    return kind(
        *node.inputs,
        result_count=node.output_count,
        direction=direction,
        hidden_size=node.attribute("hidden_size", 0),
        batch_first=node.attribute("layout", 0),
        **more,
    )


def _write(
    op_type: str, e: Emitter, op: ops.RecurrentOp, *operands: Value | None, **more: Any
) -> list[Value]:
    if op.batch_first and e.opset < 14:
        raise AscendError(f"opset {e.opset} has no layout with the batch first; 14 has it")
    hidden = op.hidden(e.facts(op.r))
    return e.several(
        len(op.results),
        op_type,
        *operands,
        direction=None if op.direction == "forward" else op.direction,
        hidden_size=hidden if isinstance(hidden, int) else None,
        layout=int(op.batch_first) or None,
        **more,
    )


@reads("LSTM")
def _read_lstm(node: Node) -> ops.TypedOp:
    node.expect(input_forget=0)
    return _read(ops.CommonLSTMOp, node, "Sigmoid Tanh Tanh")


@writes(ops.CommonLSTMOp)
def _write_lstm(e: Emitter, op: ops.CommonLSTMOp, *operands: Value | None) -> list[Value]:
    return _write("LSTM", e, op, *operands)


@reads("GRU")
def _read_gru(node: Node) -> ops.TypedOp:
    linear = node.attribute("linear_before_reset", 0)
    return _read(ops.CommonGRUOp, node, "Sigmoid Tanh", linear_before_reset=linear)


@writes(ops.CommonGRUOp)
def _write_gru(e: Emitter, op: ops.CommonGRUOp, *operands: Value | None) -> list[Value]:
    return _write("GRU", e, op, *operands, linear_before_reset=op.linear_before_reset or None)
