"""Matrix products."""

from functools import partial

from ascend_dialect import ops
from ascend_dialect.dtypes import I8
from ascend_dialect.ir.tensors import Tensor
from ascend_tools.ge.ops.table import (
    prototype,
    same_names,
)


def may_accumulate(x: Tensor) -> bool:
    """Products of i8 come out as i8 or i32."""
    return x.dtype is I8


_CUBE = "x1 x2 bias? offset_w!"
_product = partial(same_names, needs_result_type=may_accumulate)

_product("MatMulV2 BatchMatMulV2", _CUBE, "y", {"offset_x": 0})
_product("MatMulV3", _CUBE, "y", {"offset_x": 0, "opImplMode": 1})
_product("BatchMatMulV3", _CUBE, "y", {"offset_x": 0, "enable_hf32": False})
prototype("MatMul", ops.MatMulV2Op, "x1 x2 bias?", needs_result_type=may_accumulate)
prototype("BatchMatMul", ops.BatchMatMulV2Op, "x1 x2", needs_result_type=may_accumulate)
