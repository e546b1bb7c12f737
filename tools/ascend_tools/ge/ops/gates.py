"""Gated activations."""

from ascend_tools.ge.ops.table import same_names

same_names("SwiGlu")
same_names("GeGluV2", "x", "y gelu!")
