"""The dialect, as xDSL registers it."""

from collections.abc import Iterator

from xdsl.ir import Dialect, Operation

from ascend_dialect.formats import FormatAttr
from ascend_dialect.ir.constants import BitsAttr, WeightAttr
from ascend_dialect.ir.tensors import OpaqueType
from ascend_dialect.ops.base import OPS


class _OpenDialect(Dialect):
    """A context that loads it gets the ops that users have defined by then, too."""

    @property
    def operations(self) -> Iterator[type[Operation]]:
        return iter(list(OPS.values()))


Ascend = _OpenDialect("ascend", [], [FormatAttr, BitsAttr, WeightAttr, OpaqueType])
