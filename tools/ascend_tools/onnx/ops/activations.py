"""Activation functions. Those that an opset lacks are written as their expansions."""

from ascend_dialect import ops
from ascend_tools.onnx.emitter import Emitter, Value
from ascend_tools.onnx.ops.elementwise import extreme
from ascend_tools.onnx.ops.table import twin, writes

twin("Relu", ops.ReluOp, lambda e, op, x: extreme(e, "Max", x, e.literal(0, x.dtype)))
twin("LeakyRelu", ops.LeakyReluOp, negative_slope=("alpha", 0.01))
twin("Sigmoid", ops.SigmoidOp)
twin("HardSigmoid", ops.HardSigmoidOp, alpha=("alpha", 0.2), beta=("beta", 0.5))
twin("HardSwish", ops.HardSwishOp)
twin("Swish", ops.SwishOp, scale=("alpha", 1.0))
twin("Gelu", ops.GeluV2Op, approximate=("approximate", "none"))


@writes(ops.FastGeluOp)
def _write_fast_gelu(e: Emitter, op: ops.FastGeluOp, x: Value) -> Value | None:
    return e("Swish", x, alpha=1.702) if e.has("Swish", x.dtype) else None
