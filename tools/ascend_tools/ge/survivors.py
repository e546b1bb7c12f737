"""Which nodes of the file that a function came from can be written back as they were."""

from __future__ import annotations

from collections.abc import Mapping

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation
from xdsl.utils.exceptions import VerifyException

from ascend_dialect import ops
from ascend_dialect.ir.names import GE_NODE, read_name
from ascend_tools.ge.reader import constant_tensor
from ascend_tools.ge.schema import Message
from ascend_tools.ge.typed import port_values, typed_op


def _says_the_same(node: Message, op: Operation) -> bool:
    if not isinstance(op, ops.AscendOp):
        return False
    try:
        if isinstance(op, ops.ConstOp):
            return constant_tensor(node).type == op.y.type
        twin = typed_op(node, port_values(node, op))
    except VerifyException:
        return False
    twin.drop_all_references()
    return (
        type(twin) is type(op)
        and twin.properties == op.properties
        and twin.result_types == op.result_types
    )


def surviving_nodes(function: FuncOp, nodes: Mapping[str, Message]) -> dict[Operation, Message]:
    """For each op that still says what its node said, that node."""
    unclaimed, kept = dict(nodes), dict[Operation, Message]()
    for op in function.body.ops:
        if isinstance(op, ops.DependOp):
            continue
        is_opaque = isinstance(op, ops.OpaqueOp) and op.domain == "ge"
        name = read_name(op.properties.get("payload") if is_opaque else op.attributes.get(GE_NODE))
        node = unclaimed.get(name) if name is not None else None
        if node is not None and (is_opaque or _says_the_same(node, op)):
            kept[op] = unclaimed.pop(node.name)
    return kept
