"""ONNX nodes as `ascend.opaque`.

The payload is a GraphProto with the one node, whose inputs and outputs are named by position. The
op's operands are the node's inputs that are present, and then what its subgraphs capture. A
constant of an unmodelled element type is an `Initializer`, whose payload is its raw bytes.
"""

import re
from collections.abc import Iterable, Sequence

from onnx import GraphProto, ModelProto, NodeProto, TensorProto, TypeProto, checker, helper
from onnx.shape_inference import InferenceError

from ascend_dialect.errors import AscendError
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops import OpaqueOp
from ascend_tools.onnx.header import Header, decode, domain_of
from ascend_tools.onnx.schemas import NEWEST_OPSET, signature
from ascend_tools.onnx.scopes import Names, captures, rename_inside, subgraphs
from ascend_tools.onnx.value_types import element_code

INITIALIZER = "Initializer"

_IMPURE = {
    *("Bernoulli", "Dropout", "Multinomial"),
    *("RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike"),
    "Loop",  # It may never end.
    *("QuantizeLinear", "DequantizeLinear"),  # Folded or merged, they would mark nothing.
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
    """A copy without the names that would tell it from its twin."""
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
    """Whether all that the node runs are standard ops without chance or effects."""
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


def payload_of(op: OpaqueOp) -> GraphProto:
    if op.domain == "ge" or op.payload is None:
        raise AscendError(f"the opaque op {op.op_type} did not come from ONNX, which lacks it", op)
    graph = decode(op.payload, GraphProto)
    counts = [(len(operand_names(node)), len(result_names(node))) for node in graph.node]
    if counts != [(len(op.operands), len(op.results))]:
        raise AscendError(f"the payload of {op.op_type} does not fit its operands and results", op)
    return graph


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
            helper.make_opsetid(*entry) for entry in ({"": header.opset} | header.opsets).items()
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
