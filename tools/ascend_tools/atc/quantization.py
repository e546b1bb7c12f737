"""The note on quantisation that a file for ATC spells in floats."""

from collections import Counter

from xdsl.dialects.builtin import ModuleOp

from ascend_dialect import ops
from ascend_dialect.ops.qdq import QuantizedOp
from ascend_dialect.ops.traits import Cube, Quantizes, has


def float_spelling_note(module: ModuleOp, has_npu_ops: bool, is_fused: bool) -> str | None:
    """With `has_npu_ops`, the file holds Huawei's ops as they are."""
    spelled, cubes = Counter[str](), 0
    for op in module.walk():
        if isinstance(op, QuantizedOp) or (has(op, Quantizes) and not has_npu_ops):
            spelled[op.label] += 1  # pyright: ignore[reportAttributeAccessIssue]
        elif has(op, Cube):
            cubes += any(isinstance(x.owner, ops.DequantizeLinearOp) for x in op.operands)
    if cubes:
        spelled["convolution or product between them"] = cubes
    if not spelled:
        return None
    if not has_npu_ops:
        advice = "--npu-ops with --fusion-pipeline keeps what it can in integers"
    elif not is_fused:
        advice = "--fusion-pipeline keeps what it can in integers"
    else:
        advice = "they have no integer form here, and --remarks has the reasons"
    listed = ", ".join(f"{count} {label}" for label, count in sorted(spelled.items()))
    return f"quantised ops are spelled in floats for ATC ({listed}); {advice}"
