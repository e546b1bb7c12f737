"""TensorFlow's scatters, PyTorch's subscripts, sorting and buckets."""

from ascend_dialect import ops
from ascend_dialect.dtypes import I32
from ascend_tools.ge.attributes import dtype_number
from ascend_tools.ge.ops.movement import NEGATIVE_INDICES
from ascend_tools.ge.ops.table import Implied, Tolerated, Unread, same_names


def _build_options(op: ops.RowScatterOp) -> str | None:
    """CANN's passes mark the scatters that they put behind a copy."""
    return '{"is_inplace",True}' if isinstance(op.x.owner, ops.TensorMoveOp) else None


same_names("TensorMove Where")
same_names("InplaceAdd InplaceSub InplaceUpdate", "x indices v")
same_names("ScatterNonAliasingAdd", "x indices updates")
same_names("ScatterNdAdd", "var indices updates", "var", {"use_locking": False})
same_names(
    "ScatterAdd ScatterSub ScatterUpdate",
    "var indices updates",
    "var",
    {"use_locking": False, "fusion_op_build_options": Unread(_build_options)},
)

same_names(
    "Gather",
    "x indices",
    "y",
    {
        "validate_indices": Tolerated([False, True]),
        "batch_dims": 0,
        "is_preprocessed": False,
        **NEGATIVE_INDICES,
    },
)
same_names("IndexByTensor", "x indices*")
same_names("Index", "x indexed_sizes indexed_strides indices*")
same_names("IndexPutV2", "x value indexed_sizes indexed_strides indices*", "x")
same_names("IndexPutV3", "selfRef values masks indices*", "selfRef")
same_names("LinearIndexV2", "indices_list* stride value_size", "index")
same_names("IndexPutWithSortV2", "self linear_index pos_idx values", "self")

same_names("Sort", "x", "y1 y2")
same_names(
    "Bucketize",
    "x",
    "y",
    {"dtype": Implied(lambda op: op.requested.dtype, dtype_number(I32))},
    dtype_attribute="dtype",
)
same_names(
    "BucketizeV2",
    "x boundaries",
    "y",
    {"out_int32": Implied(lambda op: op.requested.dtype is I32, False)},
    needs_result_type=lambda x: True,
)
