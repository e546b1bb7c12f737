"""What `--for-atc` does to a written model: each node that ATC would refuse or misread is replaced.

A mend belongs to a rule in `atc/limits.toml`, or to an op without a parser. They work on ONNX's
nodes, so they serve typed and opaque ops alike.
"""

from ascend_tools.onnx.mends import attributes, bodies, recurrent, resizing, signals  # noqa: F401
from ascend_tools.onnx.mends.driver import mend_model

__all__ = ["mend_model"]
