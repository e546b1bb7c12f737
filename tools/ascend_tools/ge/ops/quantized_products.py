"""The products on quantised operands, the writes into caches, and Bitcast."""

from ascend_dialect.dtypes import I4, I8
from ascend_tools.ge.attributes import dtype_number
from ascend_tools.ge.ops.table import Implied, Tolerated, Unread, result_dtype, same_names

_RESULT = Implied(lambda op: op.requested.dtype)
_PARSED = {"fixed_shift_value": Tolerated([0, 42]), "enable_uncache": Tolerated([0])}

same_names("Bitcast", "x", "y", {"type": _RESULT, "keep_dim": False}, dtype_attribute="type")
same_names(
    "QuantBatchMatmulV3",
    "x1 x2 scale offset? bias? pertoken_scale?",
    "y",
    {"dtype": Implied(result_dtype)},
    dtype_attribute="dtype",
)
same_names(
    "QuantBatchMatmulV4",
    "x1 x2 bias? x1_scale? x2_scale? y_scale? x1_offset? x2_offset? y_offset! x2_table!",
    "y",
    {"dtype": Implied(result_dtype), "compute_type": -1},
    dtype_attribute="dtype",
)
same_names(
    "WeightQuantBatchMatmulV2",
    "x weight antiquant_scale antiquant_offset? quant_scale? quant_offset? bias?",
    "y",
    {"dtype": Unread(result_dtype), "inner_precise": 0, **_PARSED},
)

same_names(
    "AscendQuantV2",
    "x scale offset?",
    "y",
    {"dst_type": Implied(result_dtype, dtype_number(I8))},
    dtype_attribute="dst_type",
)
same_names("Scatter", "var indices updates", "var")
same_names(
    "QuantUpdateScatter",
    "var indices updates quant_scales quant_zero_points?",
    "var",
    {"quant_axis": -1, "round_mode": "rint"},
)
same_names(
    "DynamicQuantV2",
    "x smooth_scales! group_index!",
    "y scale offset",
    {
        "dst_type": Implied(lambda op: dtype_number(I4), dtype_number(I8)),
        "is_symmetrical": False,
        "quant_mode": "pertoken",
        "dst_type_max": 0.0,
    },
)
same_names(
    "DynamicQuantUpdateScatterV2", "x indices var var_scale var_offset", "var var_scale var_offset"
)
