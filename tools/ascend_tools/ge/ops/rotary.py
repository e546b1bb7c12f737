"""Rotary position embedding. ONNX's op has no prototype, and is written as its expansion."""

from ascend_tools.ge.ops.table import same_names

same_names("RotaryMul", "x r1 r2")
same_names("RotaryPositionEmbedding", "x cos sin")
