"""Matrix products."""

from collections.abc import Sequence
from functools import partial

from ascend_dialect import ops
from ascend_dialect.dtypes import I8
from ascend_dialect.ir.tensors import Tensor
from ascend_dialect.ops.product_forms import ROWS_FIRST
from ascend_tools.ge.ops.table import (
    Attributes,
    Implied,
    Tolerated,
    prototype,
    same_names,
)


def may_accumulate(x: Tensor) -> bool:
    """Products of i8 come out as i8 or i32."""
    return x.dtype is I8


_CUBE = "x1 x2 bias? offset_w!"
_PARSED = {"fixed_shift_value": Tolerated([42]), "enable_uncache": Tolerated([0])}
"""ATC's ONNX parser sets these on every product, and to these values unless the model asks."""
_COMMON = {"offset_x": 0, **_PARSED}
_product = partial(same_names, needs_result_type=may_accumulate)
_older = partial(prototype, attributes=_PARSED, needs_result_type=may_accumulate)

_product("MatMulV2 BatchMatMulV2", _CUBE, "y", _COMMON)
_product("MatMulV3", _CUBE, "y", {**_COMMON, "opImplMode": 1})
_product("BatchMatMulV3", _CUBE, "y", {**_COMMON, "enable_hf32": False})
_older("MatMul", ops.MatMulV2Op, "x1 x2 bias?")
_older("BatchMatMul", ops.BatchMatMulV2Op, "x1 x2")


def _has_vector(inputs: Sequence[Tensor]) -> bool:
    return any(each.rank == 1 for each in inputs[:2])


def _as_adjoints(get: Attributes) -> dict[str, object]:
    return {f"adj_{x}": bool(get(f"transpose_{x}", False)) for x in ("x1", "x2")}


_vector = partial(prototype, needs_result_type=may_accumulate, only_for=_has_vector)
_FLAGS = dict.fromkeys(("transpose_x1", "transpose_x2"), Tolerated([False, True]))
_vector("BatchMatMulV2", ops.VectorMatMulOp, _CUBE, "y", _COMMON)
_vector("BatchMatMul", ops.VectorMatMulOp, "x1 x2", "y", _PARSED)
_vector("MatMulV2", ops.VectorMatMulOp, _CUBE, "y", _COMMON | _FLAGS, respelled=_as_adjoints)
_vector("MatMul", ops.VectorMatMulOp, "x1 x2 bias?", "y", _PARSED | _FLAGS, respelled=_as_adjoints)

prototype("GEMM", ops.ScaledMatMulOp, "a b c alpha beta")
same_names(
    "TransposeBatchMatMul",
    "x1 x2 bias! scale!",
    "y",
    {"perm_y": Implied(lambda op: ROWS_FIRST, ()), "enable_hf32": False},
)
