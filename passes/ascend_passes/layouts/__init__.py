"""Storage formats and compute types for a whole graph, at the least cost in conversions."""

from ascend_passes.layouts.assign import PRECISION_MODES, AssignLayouts, assign_layouts
from ascend_passes.layouts.kernels import likely_fallbacks
from ascend_passes.layouts.log import LayoutLog
from ascend_passes.layouts.traffic import Conversion, conversions_in

__all__ = [
    "PRECISION_MODES",
    "AssignLayouts",
    "Conversion",
    "LayoutLog",
    "assign_layouts",
    "conversions_in",
    "likely_fallbacks",
]
