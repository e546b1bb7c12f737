"""Which dtype each op computes in."""

from ascend_passes.precision.assign import AssignPrecision, PrecisionLog, assign_precision

__all__ = ["AssignPrecision", "PrecisionLog", "assign_precision"]
