"""How standard ops change from one opset to the next.

A step takes a node across one version of its op, up or down. What the schemas tell is handled for
all ops alike: attributes that come, go or change their default. The modules here hold the rest,
which only the standard's prose tells. A step that cannot keep the meaning raises.
"""

from ascend_tools.onnx.steps import inputs, meanings, old_forms  # noqa: F401
from ascend_tools.onnx.steps.draft import DOWN, UP, Draft, Scope, need

__all__ = ["DOWN", "NEWEST_KNOWN", "UP", "Draft", "Scope", "need"]

NEWEST_KNOWN = 29
"""Nothing is converted across a later version of an op, whose prose these steps do not cover."""
