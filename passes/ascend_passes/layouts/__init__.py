"""Storage formats and compute types for a whole graph, at the least cost in conversions."""

from ascend_passes.layouts.conversions import Conversion, conversions_in
from ascend_passes.layouts.kernels import likely_fallbacks
from ascend_passes.layouts.log import LayoutLog

__all__ = ["Conversion", "LayoutLog", "conversions_in", "likely_fallbacks"]
