"""Which reader makes typed ops of a node: a standard op's, a Huawei node's or a user's op's."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from onnx import NodeProto
from xdsl.ir import SSAValue
from xdsl.utils.exceptions import VerifyException

from ascend_dialect.errors import check
from ascend_dialect.ir.tensors import tensor_of
from ascend_tools.onnx.accessors import domain_of
from ascend_tools.onnx.custom import custom_kind, read_custom
from ascend_tools.onnx.header import Header
from ascend_tools.onnx.ops.integer_nodes import is_integer_node, read_integer_node
from ascend_tools.onnx.ops.npu_nodes import is_npu_node, npu_reader
from ascend_tools.onnx.ops.table import MODELLED_OPSETS, READERS, Reader
from ascend_tools.onnx.schemas import OLDEST_OPSET, Signature, signature
from ascend_tools.onnx.scopes import subgraphs


class Choice(NamedTuple):
    reader: Reader
    is_npu: bool = False
    """Whether the node is one of Huawei's."""
    is_integer: bool = False
    """Whether it is a standard one on i8, as only Huawei's tools write it."""


def has_reader(node: NodeProto) -> bool:
    """Whether some forms of this node are modelled."""
    is_standard = node.op_type in READERS and not domain_of(node)
    return is_standard or custom_kind(node) is not None or is_npu_node(node)


def choose_reader(node: NodeProto, inputs: Sequence[SSAValue | None], header: Header) -> Choice:
    """Raises VerifyException if there is none, or if the node does not fit its schema."""
    function, opset = header.function(node), header.opset
    if node.domain and (kind := custom_kind(node)):
        check(function is None or not function.attribute_proto, "its function has defaults")
        return Choice(partial(read_custom, kind))
    if function is None and is_npu_node(node):
        check(header.target >= OLDEST_OPSET, "the opset is too old to spell it in")
        return Choice(npu_reader(node), is_npu=True)
    reader = READERS.get(node.op_type)
    schema = signature(node.op_type, opset) if reader and not domain_of(node) else None
    if reader is None or schema is None or function is not None:
        raise VerifyException(f"it is no standard op of opset {opset}")
    check(opset in MODELLED_OPSETS, "its opset is not modelled")
    if is_integer := is_integer_node(node, inputs):
        reader = partial(read_integer_node, reader)
    if not any(subgraphs(node)):
        _check_signature(node, schema, () if is_integer else inputs)
    return Choice(reader, is_integer=is_integer)


def _check_signature(node: NodeProto, schema: Signature, inputs: Sequence[SSAValue | None]) -> None:
    """`inputs` are those whose dtypes must fit."""
    check(len(node.input) in schema.arity, "it has too few or too many inputs")
    check(any(node.output), "it has no output")
    dtypes: dict[str, object] = {}
    for index, value in enumerate(inputs):
        variable, allowed, is_optional = schema.input(index)
        dtype = None if value is None else tensor_of(value).dtype
        fits = dtype in allowed and dtypes.setdefault(variable, dtype) is dtype
        check(fits or (value is None and is_optional), "the type of an input is not modelled")
    for each in node.attribute:
        fits = schema.attributes.get(each.name) == each.type and not each.ref_attr_name
        check(fits, f"its attribute {each.name} is not modelled")
