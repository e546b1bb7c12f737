"""The dialect, as xDSL registers it."""

from xdsl.ir import Dialect

from ascend_dialect import ops
from ascend_dialect.formats import FormatAttr
from ascend_dialect.ir.constants import BitsAttr, WeightAttr
from ascend_dialect.ir.tensors import OpaqueType

Ascend = Dialect(
    "ascend",
    [op for op in (getattr(ops, name) for name in ops.__all__) if "name" in vars(op)],
    [FormatAttr, BitsAttr, WeightAttr, OpaqueType],
)
