"""Activation functions. Those that an opset lacks are written as their expansions."""

from ascend_dialect import ops
from ascend_dialect.errors import check
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops.activations import SELU_ALPHA, SELU_SCALE
from ascend_dialect.ops.checks import may_widen
from ascend_tools.onnx.emitter import Emitter, Value
from ascend_tools.onnx.node import Node
from ascend_tools.onnx.ops.elementwise import extreme
from ascend_tools.onnx.ops.npu_nodes import npu_node, reads_npu, writes_npu
from ascend_tools.onnx.ops.table import reads, twin, writes

twin("Relu", ops.ReluOp, lambda e, op, x: extreme(e, "Max", x, e.literal(0, x.dtype)))
twin("LeakyRelu", ops.LeakyReluOp, negative_slope=("alpha", 0.01))
twin("Sigmoid", ops.SigmoidOp)
twin("HardSigmoid", ops.HardSigmoidOp, alpha=("alpha", 0.2), beta=("beta", 0.5))
twin("HardSwish", ops.HardSwishOp)
twin("Swish", ops.SwishOp, scale=("alpha", 1.0))
twin("Gelu", ops.GeluV2Op, approximate=("approximate", "none"))
twin("Softplus", ops.SoftplusOp)
twin("Softsign", ops.SoftsignOp)
twin("Mish", ops.MishOp)
twin("Celu", ops.CeluV2Op, alpha=("alpha", 1.0))
twin("ThresholdedRelu", ops.ThresholdedReluOp, alpha=("alpha", 1.0))
twin("Shrink", ops.ShrinkOp, lambd=("lambd", 0.5), bias=("bias", 0.0))


@reads("Elu")
def _read_elu(node: Node) -> ops.TypedOp:
    return ops.EluOp(node[0], alpha=node.attribute("alpha", 1.0))


@reads("Selu")
def _read_selu(node: Node) -> ops.TypedOp:
    alpha, scale = node.attribute("alpha", SELU_ALPHA), node.attribute("gamma", SELU_SCALE)
    if (alpha, scale) == (SELU_ALPHA, SELU_SCALE):
        return ops.SeluOp(node[0])
    return ops.EluOp(node[0], alpha=alpha, scale=scale)


@writes(ops.EluOp)
def _write_elu(e: Emitter, op: ops.EluOp, x: Value) -> Value:
    if op.scale == 1:
        return e("Elu", x, alpha=op.alpha)
    return e("Selu", x, alpha=op.alpha, gamma=op.scale)


writes(ops.SeluOp)(lambda e, op, x: e("Selu", x))


@reads("PRelu")
def _read_p_relu(node: Node) -> ops.TypedOp:
    check(not may_widen(node.tensor(1), node.tensor(0)), "its slope may widen the result")
    return ops.PReluOp(node[0], node[1])


@writes(ops.PReluOp)
def _write_p_relu(e: Emitter, op: ops.PReluOp, x: Value, slope: Value) -> Value | None:
    return None if may_widen(tensor_of(op.weight), tensor_of(op.x)) else e("PRelu", x, slope)


@writes(ops.FastGeluOp)
def _write_fast_gelu(e: Emitter, op: ops.FastGeluOp, x: Value) -> Value | None:
    return e("Swish", x, alpha=1.702) if e.has("Swish", x.dtype) else None


reads_npu("NPUFastGelu", inputs=1)(lambda node: ops.FastGeluOp(node[0]))
reads_npu("NPUMish", inputs=1)(lambda node: ops.MishOp(node[0]))


@reads_npu("NPUGeluV2", inputs=1, approximate=str)
def _read_npu_gelu(node: Node) -> ops.TypedOp:
    return ops.GeluV2Op(node[0], approximate=node.attribute("approximate", "none"))


@writes_npu(ops.FastGeluOp, "NPUFastGelu")
def _write_npu_fast_gelu(e: Emitter, op: ops.FastGeluOp, x: Value) -> list[Value]:
    return npu_node(e, "NPUFastGelu", [x], op.results)


@writes_npu(ops.MishOp, "NPUMish", worth=0)  # Opset 18 has the standard op.
def _write_npu_mish(e: Emitter, op: ops.MishOp, x: Value) -> list[Value]:
    return npu_node(e, "NPUMish", [x], op.results)


@writes_npu(ops.GeluV2Op, "NPUGeluV2")
def _write_npu_gelu(e: Emitter, op: ops.GeluV2Op, x: Value) -> list[Value]:
    return npu_node(e, "NPUGeluV2", [x], op.results, approximate=op.approximate)
