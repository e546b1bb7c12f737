"""The `ascend` dialect: what a graph is, and what it means. The ops are in `ascend_dialect.ops`."""

from ascend_dialect.dialect import Ascend
from ascend_dialect.errors import AscendError
from ascend_dialect.ir.graph import GraphBuilder
from ascend_dialect.ir.verifier import verify
from ascend_dialect.ops.custom import define_op

__all__ = ["Ascend", "AscendError", "GraphBuilder", "define_op", "verify"]
