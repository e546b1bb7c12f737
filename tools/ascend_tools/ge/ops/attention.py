"""Attention. ONNX's op has no prototype, and is written as its expansion."""

from ascend_dialect.dtypes import F32
from ascend_dialect.ir.tensors import Tensor
from ascend_dialect.ops.attention_kernels import WHOLE_WINDOW
from ascend_tools.ge.ops.table import Implied, same_names

_ONE_OF_EACH = "query key0 value0 pse_shift? atten_mask?"
"""These kernels take a list of keys and one of values."""
_QUANTISATION = "dequant_scale1! quant_scale1! dequant_scale2! quant_scale2! quant_offset2!"
_ANTIQUANTISATION = "antiquant_scale! antiquant_offset!"

same_names(
    "PromptFlashAttention",
    "query key value pse_shift? atten_mask? actual_seq_lengths! actual_seq_lengths_kv! "
    "deq_scale1! quant_scale1! deq_scale2! quant_scale2! quant_offset2!",
    "attention_out",
    {
        "pre_tokens": WHOLE_WINDOW,
        "next_tokens": Implied(lambda op: WHOLE_WINDOW, 0),
        "sparse_mode": 0,
    },
    defaults={"num_key_value_heads": 0},
)
same_names(  # The default of its num_key_value_heads differs between releases.
    "IncreFlashAttention",
    f"{_ONE_OF_EACH} actual_seq_lengths! {_QUANTISATION} {_ANTIQUANTISATION} block_table! "
    "kv_padding_size!",
    "attention_out",
    {"block_size": 0},
)
same_names(
    "FusedInferAttentionScore",
    f"{_ONE_OF_EACH} actual_seq_lengths! actual_seq_lengths_kv! {_QUANTISATION} "
    f"{_ANTIQUANTISATION} block_table! query_padding_size! kv_padding_size! "
    "key_antiquant_scale! key_antiquant_offset! value_antiquant_scale! value_antiquant_offset! "
    "key_shared_prefix! value_shared_prefix! actual_shared_prefix_len!",
    "attention_out softmax_lse!",
    {
        "pre_tokens": WHOLE_WINDOW,
        "next_tokens": WHOLE_WINDOW,
        "sparse_mode": 0,
        "block_size": 0,
        "antiquant_mode": 0,
        "softmax_lse_flag": False,
        "key_antiquant_mode": 0,
        "value_antiquant_mode": 0,
    },
    defaults={"num_key_value_heads": 0},
    unused_output=lambda op: Tensor(F32, (0,)),
)
