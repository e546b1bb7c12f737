"""Attention."""

import math

from ascend_dialect import ops
from ascend_dialect.errors import check
from ascend_dialect.ops.attention import Sizes
from ascend_dialect.ops.attention_kernels import WHOLE_WINDOW
from ascend_dialect.ops.fused import Body, Expansion
from ascend_dialect.targets import ASCEND_310P
from ascend_tools.onnx.emitter import Emitter, Value
from ascend_tools.onnx.node import Node
from ascend_tools.onnx.ops.npu_nodes import npu_node, reads_npu, writes_npu
from ascend_tools.onnx.ops.table import reads, writes
from ascend_tools.onnx.value_types import CODES, dtype_for

_WINDOW = "left_window_size", "right_window_size"


@reads("Attention")
def _read_attention(node: Node) -> ops.TypedOp:
    check(node.used_count <= 3, "its scores are an output")
    node.ignore("qk_matmul_output_mode")
    counts = node.attribute("q_num_heads", 0), node.attribute("kv_num_heads", 0)
    layout, counts = ("BSH", counts) if len(node.shape()) == 3 else ("BNSD", (0, 0))
    q, k, v = (Sizes.of(node.tensor(i), layout, counts[i > 0], "an input") for i in range(3))
    are_known = all(x.heads == q.heads or isinstance(x.heads * q.heads, int) for x in (k, v))
    check(are_known, "the numbers of heads are unknown")
    if (scale := node.attribute("scale", None)) is None:
        check(isinstance(q.width, int) and q.width, "the size of a head is unknown")
        scale = 1 / math.sqrt(q.width)  # pyright: ignore[reportArgumentType]
    check(scale > 0, "runtimes differ on a scale that is not positive")
    pads_mask = False
    if node.optional(3):
        past = Sizes.of(node.tensor(4), "BNSD", 0, "a cache").length if node.optional(4) else 0
        is_whole = node.shape(3)[-1:] == (past + k.length,)
        check(is_whole or node.shape(3)[-1:] not in ((), (1,)), "runtimes differ on this mask")
        pads_mask = node.opset >= 24 and not is_whole
    precision = node.attribute("softmax_precision", 0)
    check(not precision or dtype_for(precision).is_float, "its softmax is not in floats")
    return ops.AttentionOp(
        *node.inputs,
        scale=scale,
        is_causal=node.attribute("is_causal", 0),
        q_num_heads=counts[0],
        kv_num_heads=counts[1],
        softcap=node.attribute("softcap", 0.0),
        softmax_precision=dtype_for(precision) if precision else None,
        pads_mask=pads_mask,
        result_count=3 if node.used_count > 1 else 1,
        **{name: node.attribute(name, -1) for name in _WINDOW},
    )


@writes(ops.AttentionOp)
def _write_attention(
    e: Emitter, op: ops.AttentionOp, *operands: Value | None
) -> list[Value] | None:
    window = {name: size for name in _WINDOW if (size := getattr(op, name)) >= 0}
    since = 25 if window else 24 if op.pads_mask or op.nonpad_kv_seqlen else 23
    mask = e.facts(op.attn_mask).shape if op.attn_mask else None
    broadcasts_keys = mask is not None and mask[-1:] in ((), (1,)) and not op.pads_mask
    if (
        e.opset < since
        or not e.has("Attention")
        or op.scale <= 0
        or (broadcasts_keys and _keys(e, op) != 1)
    ):
        return None
    results = e.several(
        3 if op.past_key else len(op.results),  # onnxruntime wants both caches, or neither.
        "Attention",
        *operands,
        scale=op.scale,
        is_causal=int(op.is_causal) or None,
        q_num_heads=op.q_num_heads or None,
        kv_num_heads=op.kv_num_heads or None,
        softcap=op.softcap or None,
        softmax_precision=op.softmax_precision and CODES[op.softmax_precision],
        **window,
    )
    return results[: len(op.results)]


def _keys(e: Emitter, op: ops.AttentionOp) -> object:
    present_key = op.infer_all([*map(e.facts, op.operands)])[1]
    return Sizes.of(present_key, "BNSD", 0, "the keys").length


_PROMPT = "NPUPromptFlashAttention"


@reads_npu(
    _PROMPT,
    inputs=range(3, 6, 2),
    input_layout=str,
    scale_value=float,
    **dict.fromkeys(["num_heads", "num_key_value_heads", "sparse_mode", "inner_precise"], int),
    **dict.fromkeys(["pre_tokens", "next_tokens"], int),
)
def _read_prompt_flash_attention(node: Node) -> ops.TypedOp:
    mode = node.attribute("sparse_mode", 0)
    window = min(node.attribute("pre_tokens", 0), node.attribute("next_tokens", 0))
    is_whole = mode == 1 or (mode == 0 and (window == WHOLE_WINDOW or not node.optional(4)))
    check(is_whole, "it computes only a band of its mask")
    return ops.PromptFlashAttentionOp(
        *node.inputs,
        num_heads=node.attribute("num_heads"),
        num_key_value_heads=node.attribute("num_key_value_heads", 0),
        input_layout=node.attribute("input_layout"),
        scale_value=node.attribute("scale_value", 1.0),
        inner_precise=node.attribute("inner_precise", 1),
    )


@writes_npu(ops.PromptFlashAttentionOp, _PROMPT, worth=20)
def _write_prompt_flash_attention(
    e: Emitter, op: ops.PromptFlashAttentionOp, *operands: Value | None
) -> list[Value] | Expansion | None:
    """The plugin connects a bias and a mask together, and neither may be left empty."""
    inputs = [each for each in operands if each]
    if len(inputs) == 4:
        if e.header.atc and e.header.atc.target is ASCEND_310P:  # Its kernel takes no bias.
            return None
        body = Body(e.facts)
        return Expansion(body, [op.with_bias_and_mask(body)])
    windows = {"pre_tokens": WHOLE_WINDOW, "next_tokens": WHOLE_WINDOW}  # The plugin's are 0.
    return npu_node(e, _PROMPT, inputs, [op.y], **op.property_values(), **windows)
