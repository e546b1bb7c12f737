"""The notes on attention that gets no kernel under `--npu-ops`."""

from collections import Counter

from ascend_dialect.errors import counted
from ascend_passes.engine.log import Log


def unfused_attention_notes(log: Log) -> list[str]:
    """One for each reason. Among a model's other remarks, these would be easy to miss."""
    reasons = Counter(
        remark.message
        for remark in log.remarks
        if remark.kind == "missed" and remark.fusion == "AttentionFusionPass"
    )
    return [
        f"attention is not fused in {counted(count, 'place')}: {reason}"
        for reason, count in reasons.items()
    ]
