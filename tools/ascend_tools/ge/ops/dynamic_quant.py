"""Quantisation by rows, alone and after an RMS norm."""

from ascend_dialect import ops
from ascend_dialect.dtypes import I8
from ascend_dialect.ops.dynamic_quant import MAX_ADDENDS, addend_count
from ascend_tools.ge.attributes import dtype_number
from ascend_tools.ge.ops.table import Implied, Tolerated, prototype, result_dtype, same_names

_CODES = {"dst_type": Implied(result_dtype, dtype_number(I8))}

same_names(
    "DynamicQuant", "x smooth_scales? group_index!", "y scale", _CODES, dtype_attribute="dst_type"
)
same_names(
    "AddRmsNormDynamicQuantV2",
    "x1 x2 gamma smooth_scale1? smooth_scale2? beta!",
    "y1 y2 y3 y4 x scale1 scale2",
    {**_CODES, "output_mask": Tolerated([()])},
    dtype_attribute="dst_type",
)

# The list x1 stands before optional ports, so each of its lengths has a prototype.
for _count in range(2, MAX_ADDENDS + 1):
    prototype(
        "MultiAddRmsNormDynamicQuant",
        ops.MultiAddRmsNormDynamicQuantOp,
        " ".join(f"x1{i}" for i in range(_count - 1)) + " x2 gamma smooth_scale1? smooth_scale2?",
        "y1 y2 x y scale1 scale2",
        only_for=lambda inputs, count=_count: addend_count(inputs) == count,
    )
