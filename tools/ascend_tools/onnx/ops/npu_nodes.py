"""Huawei's own ONNX nodes, which ATC's plugins parse and no other runtime has.

They are always read as typed ops. One is written under `--npu-ops`, or where the model had such a
node already. `atc/parsers.tsv` says in which domains and opsets each is registered.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar, cast

from onnx import AttributeProto, NodeProto, helper
from xdsl.ir import Operation, SSAValue

from ascend_dialect.errors import check
from ascend_dialect.ir.tensors import Tensor, tensor_of
from ascend_dialect.ops.base import AscendOp, TypedOp
from ascend_dialect.ops.fused import Expansion
from ascend_tools.atc.parsers import registered_opsets
from ascend_tools.onnx.accessors import domain_of
from ascend_tools.onnx.emitter import Emitter, NewNode, Value
from ascend_tools.onnx.ops.table import Reader, Writer
from ascend_tools.onnx.value_types import export_type

_F = TypeVar("_F", bound=Callable[..., Any])


class _Form(NamedTuple):
    op_type: str
    worth: int
    write: Writer


class _Schema(NamedTuple):
    inputs: range
    attributes: dict[str, type]
    read: Reader


_KINDS = {AttributeProto.INT: int, AttributeProto.FLOAT: float, AttributeProto.STRING: str}
_SCHEMAS: dict[str, _Schema] = {}
_FORMS: dict[type[Operation], list[_Form]] = {}


def reads_npu(op_type: str, inputs: int | range, **attributes: type) -> Callable[[_F], _F]:
    """As `reads`, for a Huawei node with this many inputs. Each attribute is int, float or str."""
    counts = range(inputs, inputs + 1) if isinstance(inputs, int) else inputs

    def enter(function: _F) -> _F:
        _SCHEMAS[op_type] = _Schema(counts, attributes, function)
        return function

    return enter


def writes_npu(kind: type[AscendOp], op_type: str, worth: int = 1) -> Callable[[_F], _F]:
    """As `writes`, for a writer that calls `npu_node`. It declines by returning None.

    It is asked only if the node may be written and the target has a kernel for the op. Of the
    opsets, the one is chosen in which the nodes' `worth` adds up highest. A norm is worth 2.
    """

    def enter(function: _F) -> _F:
        _FORMS.setdefault(kind, []).append(_Form(op_type, worth, function))
        return function

    return enter


def npu_node(
    e: Emitter,
    op_type: str,
    inputs: Sequence[Value | None],
    results: Sequence[SSAValue | Tensor],
    **attributes: Any,
) -> list[Value]:
    """Add a Huawei node whose outputs are like `results`. Attributes that are None are left out."""
    tensors = [x if isinstance(x, Tensor) else tensor_of(x) for x in results]
    outputs = [Value(tensor.dtype) for tensor in tensors]
    for value, tensor in zip(outputs, tensors):
        e.declared[value] = helper.make_value_info("", export_type(tensor.type))
    proto = NodeProto(op_type=op_type, domain=_domain(e, op_type) or None)
    e.nodes.append(NewNode(op_type, inputs, outputs, attributes, proto=proto))
    return outputs


def is_npu_node(node: NodeProto) -> bool:
    """Whether it is one of those that are modelled."""
    domain = domain_of(node)
    return node.op_type in _SCHEMAS and (
        not domain or bool(registered_opsets(node.op_type, domain))
    )


def npu_reader(node: NodeProto) -> Reader:
    """Raises VerifyException unless the node fits what `reads_npu` declared."""
    counts, attributes, read = _SCHEMAS[node.op_type]
    check(len(node.input) in counts, "it has too few or too many inputs")
    check(any(node.output), "it has no output")
    for each in node.attribute:
        fits = _KINDS.get(each.type, object) is attributes.get(each.name) and not each.ref_attr_name
        check(fits, f"its attribute {each.name} is not modelled")
    return read


def _domain(e: Emitter, op_type: str) -> str | None:
    """The domain in which to write the node, or None if it may not be written."""
    atc = e.header.atc
    if atc is None:
        domain = e.header.npu_nodes.get(op_type)
        is_lost = domain == "" and e.header.converts and e.opset not in registered_opsets(op_type)
        return None if is_lost else domain
    # Released versions of ATC refuse a second opset import, which leaves the default domain.
    return "" if atc.npu_ops and e.opset in registered_opsets(op_type) else None


def may_write(e: Emitter, op_type: str) -> bool:
    return _domain(e, op_type) is not None


def _has_kernel(e: Emitter, op: Operation) -> bool:
    target = e.header.atc and e.header.atc.target
    if not target or not isinstance(op, TypedOp):
        return True
    return op.why_no_kernel(target, [e.facts(x) for x in op.operands]) is None


def write_npu(
    e: Emitter, op: Operation, operands: Sequence[Value]
) -> Value | list[Value] | Expansion | None:
    """What the first of the op's forms that fits gives, if any does."""
    for form in _FORMS.get(type(op), ()):
        if may_write(e, form.op_type) and _has_kernel(e, op):
            count = len(e.nodes)
            if (results := form.write(e, op, *cast(AscendOp, op).in_place(operands))) is not None:
                return results
            del e.nodes[count:]
    return None


def npu_forms() -> list[tuple[str, type[Operation]]]:
    """Each node that can be written, with the op that it stands for."""
    return [(form.op_type, kind) for kind, forms in _FORMS.items() for form in forms]


def has_npu_form(op: Operation) -> bool:
    return type(op) in _FORMS


def worth_of(nodes: Sequence[NewNode]) -> int:
    worths = {form.op_type: form.worth for forms in _FORMS.values() for form in forms}
    return sum(worths.get(node.op_type, 0) for node in nodes)


def npu_types_at(opset: int) -> frozenset[str]:
    """The nodes that can be written in this opset."""
    return frozenset(each for each, _ in npu_forms() if opset in registered_opsets(each))
