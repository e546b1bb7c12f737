"""Reductions and histograms. CANN has no FloatStatus, so its expansion is written."""

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import I32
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
