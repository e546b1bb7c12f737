"""Histogram, as 950's kernel wants it."""

import math

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import F16, F32, I8, I16, I32, I64, UI8, DType
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.targets import ASCEND_950
from ascend_passes.engine.builder import Builder, require
from ascend_passes.engine.fusion import Fusion, Stage
from ascend_passes.matching import require_plain


def _is_exact(bound: float, dtype: DType) -> bool:
    if not dtype.min <= bound <= dtype.max:
        return False
    if dtype.is_int:
        return bound.is_integer()
    return bound % dtype.tiniest == 0 and (math.frexp(bound)[0] * 2**dtype.digits).is_integer()


class HistogramToV2(Fusion):
    """histogram(x) -> histogram_v2(x, min, max) [the bounds fit x's dtype, or x fits f32]"""

    name = "HistogramFusionPass"
    root = ops.HistogramOp
    targets = (ASCEND_950,)
    stage = Stage.CLEAN
    exact = True

    def rewrite(self, op: ops.HistogramOp, build: Builder) -> SSAValue:
        require_plain(op)
        x, dtype, result = op.x, tensor_of(op.x).dtype, tensor_of(op.y).dtype
        require(dtype in (F16, F32, I8, I16, I32, I64, UI8), f"histogram_v2 does not take {dtype}")
        require(result in (F32, I32), f"histogram_v2 does not give {result}")
        if not (_is_exact(op.min, dtype) and _is_exact(op.max, dtype)):
            require(F32.holds(dtype), f"{dtype} cannot hold the bounds, nor f32 every {dtype}")
            x, dtype = build(ops.CastOp(x, to=F32)), F32
        if op.min == op.max:
            build.warn(
                "min = max is documented to mean the data's own range, but the source of 950's "
                "kernel widens the bounds by 1 instead; give the range explicitly"
            )
        low, high = build.scalar(op.min, dtype), build.scalar(op.max, dtype)
        return build(ops.HistogramV2Op(x, low, high, bins=op.bins, to=result))
