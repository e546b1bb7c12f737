"""Reductions and histograms. CANN has no FloatStatus, so its expansion is written."""

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import BF16, F16, F32, I32
from ascend_dialect.formats import ND
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops.fused import Body
from ascend_dialect.ops.reductions import spatial_axes
from ascend_tools.ge.attributes import dtype_number
from ascend_tools.ge.descriptors import same_order
from ascend_tools.ge.ops.table import (
    Implied,
    lowers,
    same_names,
)

same_names("ReduceMean ReduceMeanWithCast ReduceSum ReduceProd", "x axes")
same_names("ReduceMax ReduceMin ReduceAll", "x axes")
same_names("LpNormV2")
# Only 950 reads this op's `noop_with_empty_axes`.
same_names(
    "ReduceLogSumExp",
    "x axes",
    when=lambda op: op.empty_means_all or tensor_of(op.axes).static_shape not in (None, (0,)),
    defaults={"noop_with_empty_axes": False},
)


@lowers(ops.ReduceL1Op)
@lowers(ops.ReduceL2Op)
def _vector_norm(op: ops.ReductionOp, build: Body) -> SSAValue | None:
    """GE's op takes floats in a plain format, and its axes as an attribute."""
    x, listed = tensor_of(op.x), build.tensor(op.axes)
    axes = () if listed.size == 0 else listed.ints
    if axes is None or not (axes or op.empty_means_all):
        return None
    if x.dtype not in (F16, BF16, F32) or x.layout.is_blocked:
        return None
    p = 1 if isinstance(op, ops.ReduceL1Op) else 2
    return build.lp_norm_v2(op.x, p=p, axes=axes, keepdim=op.keep_dims, epsilon=0)


same_names("Histogram", needs_result_type=lambda x: True)
same_names(
    "HistogramV2",
    "x min max",
    "y",
    {"y_dtype": Implied(lambda op: op.requested.dtype, dtype_number(I32))},
    dtype_attribute="y_dtype",
)
# Unless the output's descriptor says otherwise, GE takes the axes from 2 on.
same_names("GlobalAveragePool", needs_result_type=lambda x: not same_order(x.layout, ND))


@lowers(ops.GlobalAveragePoolOp)
def _global_average_pool(op: ops.GlobalAveragePoolOp, build: Body) -> SSAValue | None:
    """GE's op takes the axes from 2 on, whatever the format."""
    x = tensor_of(op.x)
    if (axes := spatial_axes(x)) == spatial_axes(x.with_layout(ND)):
        return None
    return build(ops.ReduceMeanOp(op.x, build.ints(axes), keep_dims=True))
