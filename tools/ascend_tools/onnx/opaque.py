"""ONNX nodes as `ascend.opaque`.

The payload is a GraphProto with the one node, whose inputs and outputs are named by position. The
op's operands are the node's inputs that are present, and then what its subgraphs capture. A
constant of an unmodelled element type is an `Initializer`, whose payload is its raw bytes.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from onnx import (
    AttributeProto,
    GraphProto,
    ModelProto,
    NodeProto,
    TensorProto,
    TypeProto,
    checker,
    defs,
    helper,
    numpy_helper,
)
from onnx.shape_inference import InferenceError
from xdsl.dialects.builtin import ModuleOp

from ascend_dialect.dtypes import DType
from ascend_dialect.errors import AscendError
from ascend_dialect.ir.opaque_nodes import NodeReader, OpaqueNode, built_node
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops import OpaqueOp
from ascend_tools.onnx.accessors import attribute_value, domain_of
from ascend_tools.onnx.header import Header, decode
from ascend_tools.onnx.schemas import NEWEST_OPSET, signature
from ascend_tools.onnx.scopes import Names, captures, rename_inside, subgraphs
from ascend_tools.onnx.value_types import CODES, element_code, export_type

INITIALIZER = "Initializer"

RANDOM = {
    *("Bernoulli", "Multinomial"),
    *("RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike"),
}
_IMPURE = {
    *RANDOM,
    "Dropout",  # It may be training.
    "Loop",  # It may never end.
    *("QuantizeLinear", "DequantizeLinear"),  # They mark what a backend is to quantise.
}

ONNX_ERRORS = (checker.ValidationError, InferenceError, RuntimeError, ValueError, IndexError)
"""What ONNX's C++ side raises for a bad model."""


def first_line(error: Exception) -> str:
    return re.sub(r"\s+", " ", str(error).strip().partition("\n")[0])[:300]


def operand_names(node: NodeProto) -> list[str]:
    return [*filter(None, node.input), *captures(node)]


def result_names(node: NodeProto) -> list[str]:
    return list(filter(None, node.output))


def anonymous(node: NodeProto) -> NodeProto:
    """A copy whose values are named by position, so that equal nodes have equal bytes for CSE."""
    copy = NodeProto(op_type=node.op_type, attribute=node.attribute)
    if domain_of(node):
        copy.domain = node.domain
    if node.overload:
        copy.overload = node.overload
    copy.input.extend(name and f"x{index}" for index, name in enumerate(node.input))
    copy.output.extend(name and f"y{index}" for index, name in enumerate(node.output))
    outer = {name: f"c{index}" for index, name in enumerate(captures(node))}
    rename_inside(copy, outer, Names([*copy.input, *copy.output, *outer.values()]).fresh)
    return copy


def is_pure(node: NodeProto, header: Header) -> bool:
    """Whether all that the node runs are standard ops without randomness or effects."""
    return header.opset <= NEWEST_OPSET and all(
        header.function(each) is not None
        or (
            each.op_type not in _IMPURE
            and (domain := domain_of(each)) in ("", "ai.onnx.ml")
            and signature(each.op_type, header.opsets.get(domain, header.opset), domain)
        )
        for each in header.reached(node)[0]
    )


def is_initializer(op: OpaqueOp) -> bool:
    return op.op_type == INITIALIZER and not op.domain and not op.operands


def initializer_of(op: OpaqueOp) -> TensorProto:
    """An `Initializer` as a tensor, without its data."""
    if len(op.results) == 1 and op.payload is not None:
        code, shape = element_code(op.results[0].type), tensor_of(op.results[0]).static_shape
        if code and shape is not None:
            return TensorProto(data_type=code, dims=shape)
    raise AscendError("an Initializer needs a payload, and one result of a static shape", op)


def _graph_for(op: OpaqueOp, built: OpaqueNode) -> GraphProto:
    """The payload that an op which a fusion built would have had from a file."""
    inputs = [f"x{i}" if x else "" for i, x in enumerate(built.in_place(op.operands))]
    outputs = [f"y{i}" for i in range(len(op.results))]
    node = helper.make_node(op.op_type, inputs, outputs, domain=op.domain or None)
    for name, value in built.attributes.items():
        plain = CODES[value] if isinstance(value, DType) else value
        kind = AttributeProto.INTS if value == () else None
        node.attribute.append(helper.make_attribute(name, plain, attr_type=kind))
    types = map(helper.make_value_info, outputs, map(export_type, op.result_types))
    return GraphProto(node=[node], value_info=types if op.domain else ())


def _python(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_python, value))
    return numpy_helper.to_array(value) if isinstance(value, TensorProto) else value


def node_reader(module: ModuleOp) -> NodeReader:
    """Reads the opaque ops of a module that came from ONNX. Attributes have their defaults."""
    header = Header.of(module)

    def read(op: OpaqueOp) -> OpaqueNode:
        if is_initializer(op):
            return OpaqueNode({})
        node, given = payload_of(op).node[0], {}
        if function := header.function(node):
            given = {each.name: each for each in function.attribute_proto}
        else:
            with suppress(defs.SchemaError):
                version = header.opsets.get(op.domain, header.opset)
                declared = defs.get_schema(op.op_type, version, op.domain).attributes
                given = {name: each.default_value for name, each in declared.items()}
        given |= {each.name: each for each in node.attribute}
        values = {k: _python(attribute_value(v)) for k, v in given.items() if v.type}
        return OpaqueNode(values, [place for place, name in enumerate(node.input) if not name])

    return read


def payload_of(op: OpaqueOp) -> GraphProto:
    if op.domain == "ge" or op.payload is None:
        raise AscendError(f"the opaque op {op.op_type} did not come from ONNX, which lacks it", op)
    built = built_node(op)
    graph = _graph_for(op, built) if built else decode(op.payload, GraphProto)
    counts = [(len(operand_names(node)), len(result_names(node))) for node in graph.node]
    if counts != [(len(op.operands), len(op.results))]:
        raise AscendError(f"the payload of {op.op_type} does not fit its operands and results", op)
    return graph


def result_ports(op: OpaqueOp) -> list[int]:
    """Which output of the node each result is. One that the node leaves out has no result."""
    if is_initializer(op):
        return [0]
    return [index for index, name in enumerate(payload_of(op).node[0].output) if name]


def model_of(
    node: NodeProto,
    header: Header,
    inputs: Sequence[TypeProto],
    outputs: Sequence[TypeProto] = (),
    constants: Iterable[TensorProto] = (),
) -> ModelProto:
    """A model of one anonymous node."""
    graph = GraphProto(name="node", node=[node], initializer=constants)
    for values, names, types in (
        (graph.input, operand_names(node), inputs),
        (graph.output, result_names(node), outputs),
    ):
        for index, name in enumerate(names):
            is_typed = index < len(types) and types[index].WhichOneof("value")
            values.add(name=name, type=types[index] if is_typed else None)
    return ModelProto(
        ir_version=max(header.model.ir_version, 4),
        opset_import=[
            helper.make_opsetid(*entry)
            for entry in ({node.domain: 1, "": header.opset} | header.opsets).items()
        ],
        graph=graph,
        functions=header.reached(node)[1],
    )


def check_node(node: NodeProto, header: Header) -> None:
    """ONNX's inference trusts a node to fit its schema, and may crash on one that does not."""
    context = checker.C.CheckerContext()
    context.ir_version = max(header.model.ir_version, 4)
    context.opset_imports = {"": header.opset} | header.opsets
    for each in header.reached(node)[0]:
        domain = domain_of(each)
        schema = signature(each.op_type, context.opset_imports.get(domain, 0), domain)
        if not schema or (schema.is_deprecated and len(each.input) in schema.arity):
            continue  # A deprecated op was valid when its model was made.
        flat = NodeProto()
        flat.CopyFrom(each)
        flat.domain = domain
        for graph in subgraphs(flat):
            graph.CopyFrom(GraphProto(name="body"))
        try:
            checker.check_node(flat, context)
        except ONNX_ERRORS as error:
            raise AscendError(f"{each.op_type} is not valid: {first_line(error)}") from error
        for index, name in enumerate(each.input):  # The checker overlooks a variadic one.
            if not name and not schema.input(index).is_optional:
                raise AscendError(f"{each.op_type} is not valid: its input {index} is left out")
