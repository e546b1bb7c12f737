"""Huawei's quantisation nodes."""

from collections.abc import Sequence

from ascend_dialect import ops
from ascend_dialect.analysis.implied import check_implied, implied_properties
from ascend_dialect.dtypes import F16, F32, DType
from ascend_dialect.errors import check
from ascend_tools.onnx.emitter import Emitter, Value
from ascend_tools.onnx.node import Node
from ascend_tools.onnx.ops.npu_nodes import npu_node, reads_npu, writes_npu

_FLOATS: Sequence[DType] = (F32, F16)
"""By GE's numbers for them."""
_AMCT = {"dst_type": str, "quant_bit": int, "fakequant_precision_mode": str}
"""What AMCT writes to tell its own simulation the codes' type and its precision."""


def _expect_i8(node: Node) -> None:
    node.ignore("fakequant_precision_mode")
    node.expect(quant_bit=8)
    check(node.attribute("dst_type", "INT8").rstrip(" ") == "INT8", "its codes are not INT8")


def _float_dtype(node: Node) -> DType:
    number = node.attribute("dtype", 0)
    check(number in (0, 1), "its dtype is neither f32 nor f16")
    return _FLOATS[number]


@reads_npu("AscendQuant", 1, scale=float, offset=float, sqrt_mode=int, round_mode=str, **_AMCT)
def _read_quant(node: Node) -> ops.TypedOp:
    _expect_i8(node)
    return ops.AscendQuantOp(
        node[0],
        scale=node.attribute("scale"),
        offset=node.attribute("offset", 0.0),
        sqrt_mode=node.attribute("sqrt_mode", 0),
        round_mode=node.attribute("round_mode", "Round"),
    )


@writes_npu(ops.AscendQuantOp, "AscendQuant")
def _write_quant(e: Emitter, op: ops.AscendQuantOp, x: Value) -> list[Value]:
    return npu_node(
        e,
        "AscendQuant",
        [x],
        [op.y],
        scale=op.scale,
        offset=op.offset,
        sqrt_mode=int(op.sqrt_mode) or None,
        round_mode=None if op.round_mode == "Round" else op.round_mode,
    )


@reads_npu("AscendAntiQuant", 1, scale=float, offset=float, sqrt_mode=int, dtype=int, **_AMCT)
def _read_anti_quant(node: Node) -> ops.TypedOp:
    """The node holds the zero point, which the plugin negates."""
    _expect_i8(node)
    return ops.AscendAntiQuantOp(
        node[0],
        scale=node.attribute("scale"),
        offset=0 - node.attribute("offset", 0.0),
        sqrt_mode=node.attribute("sqrt_mode", 0),
        to=_float_dtype(node),
    )


@writes_npu(ops.AscendAntiQuantOp, "AscendAntiQuant")
def _write_anti_quant(e: Emitter, op: ops.AscendAntiQuantOp, x: Value) -> list[Value]:
    return npu_node(
        e,
        "AscendAntiQuant",
        [x],
        [op.y],
        scale=op.scale,
        offset=0 - op.offset,
        sqrt_mode=int(op.sqrt_mode) or None,
        dtype=_FLOATS.index(op.float_dtype),
    )


@reads_npu("AscendDequant", 2, sqrt_mode=int, relu_flag=int, dtype=int, **_AMCT)
def _read_dequant(node: Node) -> ops.TypedOp:
    _expect_i8(node)
    operands = node[0], node[1]
    return ops.AscendDequantOp(
        *operands,
        sqrt_mode=node.attribute("sqrt_mode", 0),
        relu_flag=node.attribute("relu_flag", 0),
        to=_float_dtype(node),
        result_count=None,
        **implied_properties(ops.AscendDequantOp, operands),
    )


@writes_npu(ops.AscendDequantOp, "AscendDequant")
def _write_dequant(e: Emitter, op: ops.AscendDequantOp, *inputs: Value) -> list[Value]:
    check_implied(op)
    return npu_node(
        e,
        "AscendDequant",
        inputs,
        [op.y],
        sqrt_mode=int(op.sqrt_mode) or None,
        relu_flag=int(op.relu_flag) or None,
        dtype=_FLOATS.index(op.float_dtype),
    )
