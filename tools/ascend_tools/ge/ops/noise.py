"""The ops that draw random numbers."""

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import I32
from ascend_dialect.errors import check
from ascend_dialect.ops.fused import Body
from ascend_tools.ge.ops.table import Implied, lowers, same_names

same_names(
    "RandomStandardNormal",
    "shape",
    "y",
    {"dtype": Implied(lambda op: op.requested.dtype)},
    dtype_attribute="dtype",
)


@lowers(ops.RandomNormalLikeOp)
def _normal_like(op: ops.RandomNormalLikeOp, build: Body) -> SSAValue:
    """As ATC's parser builds it, less a product with 1 and a sum with 0."""
    check(abs(op.seed or 0) < 2**63, "its seed is no 64-bit integer")
    shape, seed = build.shape(op.x, to=I32), int(op.seed or 0)
    y = build.random_standard_normal(shape, to=op.requested.dtype, seed=seed, seed2=seed)
    y = y if op.scale == 1 else build.mul(y, op.scale)
    return y if op.mean == 0 else build.add(y, op.mean)
