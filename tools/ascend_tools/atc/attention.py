"""Notes on attention: where it gets no kernel under `--npu-ops`, and where it may differ."""

from collections import Counter

from ascend_dialect.errors import counted
from ascend_passes.engine.log import Log

_FUSION = "AttentionFusionPass"


def unfused_attention_notes(log: Log) -> list[str]:
    """One for each reason. Among a model's other remarks, these would be easy to miss."""
    reasons = Counter(
        remark.message
        for remark in log.remarks
        if remark.kind == "missed" and remark.fusion == _FUSION
    )
    return [
        f"attention is not fused in {counted(count, 'place')}: {reason}"
        for reason, count in reasons.items()
    ]


def padded_rows_note(log: Log) -> str | None:
    """For results that differ under onnxruntime, which adds an f16 mask in f32."""
    if not log.count()[_FUSION]:
        return None
    return (
        "fused attention can differ from onnxruntime for a query that sees no key, as under left "
        f"padding; inputs that are padded on the right, or --disable-fusions={_FUSION}, show "
        "whether that is the cause"
    )
