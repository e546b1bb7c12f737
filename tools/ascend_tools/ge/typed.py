"""A GE node as a typed op, where that says exactly what the node does."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np
from xdsl.ir import SSAValue
from xdsl.irdl import OptionalDef
from xdsl.utils.exceptions import VerifyException

from ascend_dialect import ops
from ascend_dialect.analysis.implied import implied_properties
from ascend_dialect.dtypes import OPAQUE, DType
from ascend_dialect.errors import check
from ascend_dialect.formats import ND
from ascend_dialect.ir.tensors import Tensor, tensor_of
from ascend_dialect.ops import properties
from ascend_dialect.ops.base import local_tensor
from ascend_dialect.ops.traits import Cube
from ascend_tools.ge.attributes import UNDEFINED, dtype_number, dtype_numbered, get
from ascend_tools.ge.descriptors import NOT_INFERRED, Descriptor, read_descriptor, same_order
from ascend_tools.ge.hf32 import MODE, implied_by_mode
from ascend_tools.ge.ops.table import Implied, Prototype, Tolerated, Unread
from ascend_tools.ge.prototypes import prototype_named
from ascend_tools.ge.schema import Message

_BOOKKEEPING = re.compile(
    r"_.*|.*_pattern|T|T(idx|perm|shape|params|indices|axis|paddings)|SrcT|DstT|imply_type"
    r"|isCheckSupported|is_input_const|has_infered_verified|tvm_origin_input_num|fusion_scope"
    r"|(in|out)put_format|(in|out)put_names|original_type|name|OwnerGraphIsUnknown"
    r"|node_def|op_def|framework_type",
    re.S,
)
"""Attributes that GE and the frameworks leave on a node, and that do not change its result."""
_OFF_BY_DEFAULT = ("continuous_input", "continuous_output", "reference", "truncate", "Truncate")
_INSTRUCTIONS = re.compile(
    r"_.*(stream|label|cannot_be|do_not|no_need|keep_dtype|custom_dtype|precision|impl_mode|hf32"
    r"|parallel_group|super_kernel|fusion_group|core_num|specified_engine|exclude_engines"
    r"|deterministic|recompute|no_task|nopadding|no_padding|user_defined).*",
    re.S,
)
"""Private attributes that tell GE how to run this very node, and that a fusion would drop."""


@lru_cache(maxsize=1024)
def _is_instruction(name: str) -> bool:
    return name in _OFF_BY_DEFAULT or bool(_INSTRUCTIONS.fullmatch(name))


def check_ordinary(node: Message, known: Sequence[str], subgraphs: int = 0) -> None:
    """Nothing on a node but the `known` attributes may bear on what it does, or where."""
    is_placed = node.input_i or node.output_i or node.stream_id > 0
    reuses = any(desc.reuse_input for desc in node.output_desc)
    check(not (is_placed or reuses), "its memory or its stream is assigned already")
    check(len(node.subgraph_name) == subgraphs, "it has subgraphs")
    for name in sorted(node.attr):
        if name in known:
            continue
        if _is_instruction(name):
            check(get(node, name) in (None, False, "", ()), f"a fusion would drop its {name}")
        else:
            check(_BOOKKEEPING.fullmatch(name), f"{name} is not modelled")


def _describes(desc: Descriptor, tensor: Tensor) -> bool:
    if desc.is_blank:
        is_unset = desc.dtype_name in ("DT_FLOAT", "DT_UNDEFINED")
        is_unnamed = desc.format == "ND" or tensor.layout == ND
        fits = is_unnamed or desc.format == tensor.layout.format
        return fits and not tensor.layout.is_blocked and (is_unset or desc.dtype is tensor.dtype)
    declared = desc.tensor
    if declared is None or not same_order(declared.layout, tensor.layout):
        return False
    return declared.with_layout(tensor.layout).may_be(tensor)


def _property(kind: properties.Kind, value: object) -> object:
    if kind is properties.DTYPE:
        return None if value in (UNDEFINED, -1) else dtype_numbered(value)
    if kind in (properties.INTS, properties.NUMBERS):
        each = int if kind is properties.INTS else float
        check(isinstance(value, tuple) and all(type(n) is each for n in value), "not a list")
    else:
        types = {properties.TEXT: str, properties.NUMBER: float | int}
        check(isinstance(value, types.get(kind, int)), "an attribute has another type")
    return value


def _properties(node: Message, prototype: Prototype) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name in prototype.op.PROPERTIES:
        definition = prototype.op.get_irdl_definition().properties[name]
        value = get(node, name, prototype.defaults.get(name))
        if value is not None:
            values[name] = _property(prototype.op.PROPERTIES[name], value)
            check(values[name] is not OPAQUE, "the data type is not modelled")
        else:
            is_optional = isinstance(definition, OptionalDef)
            check(is_optional or definition.default_value is not None, f"{name} is missing")
    return values | dict(prototype.respelled(partial(get, node)))


def _check_attributes(node: Message, prototype: Prototype, op: ops.TypedOp) -> None:
    implied = implied_by_mode(node)
    for name, rule in prototype.attributes.items():
        if name in implied and get(node, name) == implied[name]:
            continue
        if isinstance(rule, Implied):
            actual, needed = get(node, name, rule.default), rule.value(op)
            needed = dtype_number(needed) if isinstance(needed, DType) else needed
            # A grouped format is spelled FRACTAL_Z:32.
            actual = actual.partition(":")[0] if isinstance(actual, str) else actual
            check(actual is None or actual == needed, f"{name} contradicts the descriptors")
        elif isinstance(rule, Tolerated):
            values = rule.values if rule.when(op) else ()
            check(get(node, name) in (None, *values), f"{name} is not modelled")
        elif not isinstance(rule, Unread):
            check(get(node, name, rule) == rule, f"{name} is not modelled")


def _check_formats(
    prototype: Prototype, op: ops.TypedOp, inputs: Mapping[int, Descriptor], output: Descriptor
) -> None:
    descs = {**inputs, -1: output}
    if not prototype.takes_any_origin:
        is_rearranged = any(desc.is_rearranged for desc in descs.values())
        check(not is_rearranged, "its axes refer to an origin that lies otherwise")
    for port, layout in prototype.layouts(op).items():
        format = descs[port].format
        if format == "ND":
            check(same_order(layout, ND), "the axes are not named")
        else:
            check(format == layout.format, "the axes are named otherwise")


def _requested(
    node: Message, prototype: Prototype, output: Descriptor, operands: Sequence[SSAValue]
) -> Tensor | DType | None:
    """What only the result's type says."""
    if not output.is_blank:
        output.check_modelled()
        return output.tensor
    is_needed = any(prototype.needs_result_type(tensor_of(x)) for x in operands[:1])
    check(not is_needed, "the type of its result is not inferred yet")
    if (name := prototype.dtype_attribute) is None:
        return None
    rule = prototype.attributes[name]
    assert isinstance(rule, Implied)
    dtype = dtype_numbered(get(node, name, rule.default))
    check(dtype is not OPAQUE, "the data type is not modelled")
    return dtype


def _inputs(
    node: Message, prototype: Prototype, values: Sequence[SSAValue | None]
) -> dict[int, Descriptor]:
    """The descriptor of each input that is connected."""
    ports = prototype.ports("inputs", len(values))
    check(not any(values[len(ports) :]), "there are more inputs than ports")
    for port, value in zip(ports, [*values, *[None] * len(ports)]):
        if port.endswith("!"):
            check(value is None, f"the input {port[:-1]} is not modelled")
        else:
            check(value is not None or port.endswith("?"), f"the input {port} is not connected")
    operands = {port: value for port, value in enumerate(values) if value is not None}
    check(all(port < len(node.input_desc) for port in operands), "an input has no descriptor")
    inputs = {port: read_descriptor(node.input_desc[port]) for port in operands}
    for desc, operand in zip(inputs.values(), operands.values()):
        check(operand.type != NOT_INFERRED, "the type of an input is not inferred yet")
        desc.check_modelled()
        check(_describes(desc, tensor_of(operand)), "the two ends of an edge disagree")
    return inputs


def _prototype(node: Message, inputs: Sequence[SSAValue | None] = ()) -> Prototype:
    if (prototype := prototype_named(node.type, inputs)) is None:
        raise VerifyException(f"{node.type} is not modelled")
    return prototype


def result_ports(node: Message) -> list[int]:
    """The output ports that the results of a node's typed op stand for."""
    prototype, descs = _prototype(node), node.output_desc
    ports = prototype.result_ports(len(descs))
    if (count := prototype.result_count) is None:
        return ports
    return ports[: count(partial(get, node), [read_descriptor(each).dtype for each in descs])]


def declare_results(op: ops.AscendOp, outputs: Sequence[Descriptor]) -> None:
    check(len(outputs) == len(op.results), "the number of outputs is wrong")
    types = list(op.result_types)
    for index, desc in enumerate(outputs):
        inferred = tensor_of(types[index])
        check(_describes(desc, inferred), "the result is not what its descriptor says")
        if not desc.is_blank and (declared := desc.tensor) and declared.shape is not None:
            types[index] = inferred.with_shape(declared.shape).type
    op.retype(types)
    op.verify_()


def _with_absent_lists(
    prototype: Prototype, values: Sequence[SSAValue | None]
) -> list[SSAValue | None]:
    operands = list(values)
    for port, entries in prototype.absent_lists.items():
        operands += [None] * (port + 1 - len(operands))
        if operands[port] is None:
            operands[port] = ops.ConstOp.from_array(np.array(entries(values), np.int64)).y
    return operands


def port_values(node: Message, op: ops.AscendOp) -> list[SSAValue | None]:
    """The operands of `op` by the node's ports, less the lists that the node leaves out.

    Raises VerifyException if one of those holds anything else than leaving it out means.
    """
    values = list(op.in_place(op.operands))
    if _prototype(node).first_operand_last:
        values.append(values.pop(0))
    sources = [entry for entry in node.input if not entry.endswith(":-1")]
    for port, entries in _prototype(node).absent_lists.items():
        if not any(sources[port : port + 1]):
            held = [local_tensor(x).ints for x in values[port : port + 1] if x]
            check(held == [tuple(entries(values))], "the node lacks an input")
            values[port] = None
    return values


def typed_op(node: Message, values: Sequence[SSAValue | None]) -> ops.TypedOp:
    """The op for a node whose input ports hold `values`. It is in no block yet, and nor are
    the constants that it has for inputs which the node leaves out.

    Raises VerifyException, with the reason, if there is none.
    """
    prototype = _prototype(node, values)
    mode = [MODE] if prototype.op.has_trait(Cube) else []
    check_ordinary(node, [*prototype.op.PROPERTIES, *prototype.attributes, *mode])
    inputs = _inputs(node, prototype, values)
    modelled = prototype.operand_ports(len(values))
    connected = [values[port] for port in modelled if port <= max(inputs, default=-1)]
    operands = _with_absent_lists(prototype, connected)
    if prototype.first_operand_last and operands:
        operands.insert(0, operands.pop())
    ports = result_ports(node)
    check(ports and ports[-1] < len(node.output_desc), "an output has no descriptor")
    outputs = [read_descriptor(node.output_desc[port]) for port in ports]
    to = _requested(node, prototype, outputs[0], [x for x in operands if x])
    count = len(ports) if prototype.op.OPTIONAL_RESULTS else None
    given = _properties(node, prototype) | implied_properties(prototype.op, operands)
    op = prototype.op(*operands, to=to, result_count=count, **given)
    try:
        declare_results(op, outputs)
        check(prototype.when(op), "GE's op means something else here")
        _check_attributes(node, prototype, op)
        _check_formats(prototype, op, inputs, outputs[0])
    except VerifyException:
        op.drop_all_references()
        raise
    return op
