"""Whether a rewritten graph computes what the original did and, if not, who is to blame."""

from ascend_tools.numerics.check import check_numerics
from ascend_tools.numerics.onnx_files import check_onnx_files
from ascend_tools.numerics.outcome import Outcome, Settings
from ascend_tools.numerics.running import run

__all__ = ["Outcome", "Settings", "check_numerics", "check_onnx_files", "run"]
