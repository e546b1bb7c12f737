"""950's convolutions that scale their sums, and AscendRequant."""

from functools import partial

import numpy as np

from ascend_dialect import ops
from ascend_dialect.dtypes import F16, I8, UI64, DType
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops.quantization import OFFSET_BITS, SCALE_BITS
from ascend_dialect.ops.structure import const_of
from ascend_tools.ge.attributes import dtype_number
from ascend_tools.ge.ops.convolutions import WITH_PAD_MODE, read_pad_mode
from ascend_tools.ge.ops.quantization import image_axes
from ascend_tools.ge.ops.table import Unread, named_axes, same_names

_COMMON = {name: rule for name, rule in WITH_PAD_MODE.items() if name != "offset_x"}
_COMMON["round_mode"] = "rint"


def _number(dtype: DType | None) -> int:
    return -1 if dtype is None else dtype_number(dtype)


def _has_plain_scales(op: ops.TypedOp) -> bool:
    """A shift, for one, is not modelled. Nor is an offset on the way to floats."""
    has_offsets = any(tensor_of(y).dtype is I8 for y in op.results)
    known = np.uint64(SCALE_BITS | OFFSET_BITS * has_offsets)
    scales = (const_of(x) for x in op.operands if tensor_of(x).dtype is UI64)
    return not any((scale.array() & ~known).any() for scale in scales if scale)


same_names("AscendRequant", "x req_scale", when=_has_plain_scales, layouts=image_axes)
same_names(
    "ExtendConv2D",
    "x filter bias? offset_w! "
    "scale0? relu_weight0! clip_value0! scale1? relu_weight1! clip_value1!",
    "y0 y1",
    {
        **_COMMON,
        "enable_hf32": False,
        "dtype0": Unread(lambda op: _number(op.dtype0)),
        "dtype1": Unread(lambda op: _number(op.dtype1)),
    },
    lambda op: len(op.results) == 1 + op.dual_output and _has_plain_scales(op),
    layouts=named_axes(0, 1),
    respelled=read_pad_mode,
    result_count=lambda get, dtypes: 2 if get("dual_output", False) else 1,
)
same_names(
    "QuantConv3D",
    "x filter scale bias? offset!",
    "y",
    {**_COMMON, "dtype": dtype_number(F16)},
    lambda op: op.auto_pad != "SAME_LOWER" and _has_plain_scales(op),
    layouts=named_axes(0, 1),
    respelled=partial(read_pad_mode, spatial=3),
)
