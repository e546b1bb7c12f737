"""GE's implementation mode of a Cube op, which says whether f32 products may round to HF32.

It changes no result beyond rounding, so the op is typed, and a node that replaces it gets it too.
"""

from __future__ import annotations

from collections.abc import Iterable

from ascend_dialect.dtypes import F32
from ascend_tools.ge.attributes import get, put
from ascend_tools.ge.descriptors import read_descriptor
from ascend_tools.ge.schema import Message

MODE = "_op_impl_mode_enum"
_DEFAULT, _HIGH_PERFORMANCE, _FULL_F32, _ENABLE_HF32 = 0x1, 0x2, 0x20, 0x40


def implied_by_mode(node: Message) -> dict[str, object]:
    """The attributes of 950's ops, as CANN's own lowerings derive them from the node's mode."""
    if not isinstance(mode := get(node, MODE), int):
        return {}
    if "Conv" not in node.type:
        return {"opImplMode": mode, "enable_hf32": bool(mode & _ENABLE_HF32)}
    if "Transpose" in node.type:  # Its first input is a shape.
        is_f32 = read_descriptor(node.output_desc[0]).dtype is F32
        return {"enable_hf32": is_f32 and mode == _ENABLE_HF32}
    is_f32 = read_descriptor(node.input_desc[0]).dtype is F32
    return {"enable_hf32": is_f32 and mode in (_DEFAULT, _HIGH_PERFORMANCE, _ENABLE_HF32)}


def _mode(node: Message) -> object:
    """A deformable convolution never rounds to HF32."""
    return _FULL_F32 if node.type == "DeformableConv2D" else get(node, MODE)


def inherit_mode(node: Message, replaced: Iterable[Message]) -> None:
    """Give the new node of a Cube op the mode that the nodes which it replaces agree on."""
    modes = {mode for old in replaced if isinstance(mode := _mode(old), int) and mode}
    if len(modes) == 1:
        put(node, {MODE: modes.pop()})
        put(node, {name: x for name, x in implied_by_mode(node).items() if name in node.attr})
