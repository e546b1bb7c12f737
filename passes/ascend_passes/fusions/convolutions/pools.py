"""950's max pools."""

from collections.abc import Sequence

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import BF16, F16, F32, I8, I16, I32, I64, UI8, UI16
from ascend_passes import Builder, Fusion, GeVersion, Stage, require
from ascend_passes.matching import require_plain


class _Lowering(Fusion):
    targets = ("950",)
    since = GeVersion(9)
    stage = Stage.LOWER
    lowers = True
    exact = True


class MaxPoolToV3(_Lowering):
    """max_pool -> max_pool_v3 [in a plain format, and a dtype that has the kernel]"""

    name = "MaxPoolFusionPass"
    root = ops.MaxPoolOp

    def rewrite(self, op: ops.MaxPoolOp, build: Builder) -> SSAValue:
        dtype = build.tensor(op.x).dtype
        has_kernel = dtype in (F16, BF16, F32, I8, I16, I32, I64, UI8, UI16)
        require(has_kernel, f"950 has no kernel for max_pool_v3 on {dtype}")
        require_plain(op)
        return build(ops.MaxPoolV3Op(op.x, **op.property_values()))


class ArgmaxPoolToV3(_Lowering):
    """max_pool_with_argmax_v1 or _v2 -> max_pool_with_argmax_v3 [f16, bf16 or f32]"""

    name = "MaxPoolWithArgmaxV3FusionPass"
    root = (ops.MaxPoolWithArgmaxV1Op, ops.MaxPoolWithArgmaxV2Op)

    def rewrite(self, op: ops.ArgmaxPoolOp, build: Builder) -> Sequence[SSAValue]:
        values, axes = op.property_values(), op.axes_of(build.tensor(op.x))
        for name in ("ksize", "strides", "dilations"):
            values[name] = [values[name][op.list_axes().index(axis)] for axis in axes]
        build(pool := ops.MaxPoolWithArgmaxV3Op(op.x, result_count=len(op.results), **values))
        return pool.results
