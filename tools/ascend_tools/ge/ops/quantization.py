"""Huawei's quantisation ops. ONNX's are written as their expansions."""

from functools import partial

from ascend_dialect import ops
from ascend_dialect.dtypes import F32, I8
from ascend_dialect.formats import Layout
from ascend_dialect.ir.tensors import tensor_of
from ascend_tools.ge.attributes import dtype_number
from ascend_tools.ge.ops.table import Implied, named_axes, result_dtype, same_names


def image_axes(op: ops.TypedOp) -> dict[int, Layout]:
    """ATC looks up the channels of a quantised convolution in AscendQuant's format."""
    return named_axes(0)(op) if tensor_of(op.operands[0]).rank in (4, 5) else {}


_to_floats = partial(
    same_names,
    attributes={"dtype": Implied(result_dtype, dtype_number(F32))},
    dtype_attribute="dtype",
)

same_names("AscendQuant", attributes={"dst_type": dtype_number(I8)}, layouts=image_axes)
_to_floats("AscendAntiQuant")
_to_floats("AscendDequant", "x deq_scale", layouts=image_axes)
