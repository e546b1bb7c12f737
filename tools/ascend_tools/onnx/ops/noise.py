"""The ops that draw random numbers."""

from ascend_dialect import ops
from ascend_dialect.dtypes import F32
from ascend_tools.onnx.emitter import Emitter, Value
from ascend_tools.onnx.node import Node
from ascend_tools.onnx.ops.table import reads, writes
from ascend_tools.onnx.value_types import CODES, dtype_for


@reads("RandomNormalLike")
def _read_normal_like(node: Node) -> ops.TypedOp:
    code = node.attribute("dtype", None)
    numbers = {name: node.attribute(name, None) for name in ("mean", "scale", "seed")}
    return ops.RandomNormalLikeOp(node[0], to=None if code is None else dtype_for(code), **numbers)


@writes(ops.RandomNormalLikeOp)
def _write_normal_like(e: Emitter, op: ops.RandomNormalLikeOp, x: Value) -> Value:
    code = CODES[op.requested.dtype]
    return e("RandomNormalLike", x, dtype=code, mean=op.mean, scale=op.scale, seed=op.seed)


@writes(ops.RandomStandardNormalOp)
def _write_standard_normal(e: Emitter, op: ops.RandomStandardNormalOp, shape: Value) -> Value:
    like = e("ConstantOfShape", e.index_list(shape, op.shape), value=e.literal([0], F32))
    seed = float(op.seed or op.seed2) or None
    return e("RandomNormalLike", like, dtype=CODES[op.requested.dtype], seed=seed)
