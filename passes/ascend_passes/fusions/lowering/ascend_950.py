"""950's own versions of convolution and the matrix products."""

from typing import ClassVar

from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import BF16, F16, F32
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.targets import ASCEND_950
from ascend_passes import Builder, Fusion, Stage, require


class _Rename(Fusion):
    targets = (ASCEND_950,)
    stage = Stage.LOWER
    lowers = True
    exact = True
    SUCCESSORS: ClassVar[dict[type[Operation], type[ops.TypedOp]]] = {
        ops.Conv2DOp: ops.Conv2DV2Op,
        ops.MatMulV2Op: ops.MatMulV3Op,
        ops.BatchMatMulV2Op: ops.BatchMatMulV3Op,
    }

    def rewrite(self, op: ops.TypedOp, build: Builder) -> SSAValue:
        kind, x = self.SUCCESSORS[type(op)], tensor_of(op.operands[0])
        require(x.dtype in (F16, BF16, F32), f"{kind.name} has no kernel for {x.dtype}")
        require(not x.layout.is_blocked, f"{kind.name} has no kernel for {x.layout.format}")
        return build(kind(*op.operands, to=tensor_of(op.results[0]), **op.properties))


class ConvToV2(_Rename):
    """conv2d -> conv2d_v2 [f16, bf16 or f32, in a plain format]"""

    name = "Conv2dToConv2dV2FusionPass"
    root = ops.Conv2DOp


class MatMulToV3(_Rename):
    """mat_mul_v2 -> mat_mul_v3, batch_mat_mul_v2 -> batch_mat_mul_v3 [f16, bf16 or f32]"""

    name = "MatMulToMatmulV3FusionPass"
    root = (ops.MatMulV2Op, ops.BatchMatMulV2Op)
