"""The edits, made on a module."""

from xdsl.dialects.builtin import ModuleOp

from ascend_dialect.ir.graph import fix_input_shapes
from ascend_tools.surgery.edits import Edits


def apply_edits(module: ModuleOp, edits: Edits) -> ModuleOp:
    """Edit the main function in place."""
    if edits.input_shapes:
        fix_input_shapes(module, edits.input_shapes)
    return module
