"""Whether a model passes ONNX's full checker, which sees it without its large weights."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

from onnx import (
    GraphProto,
    ModelProto,
    NodeProto,
    TensorProto,
    TensorShapeProto,
    ValueInfoProto,
    checker,
    helper,
)
from onnx.shape_inference import infer_shapes

from ascend_dialect.errors import AscendError
from ascend_dialect.ir.input_shapes import IMPOSSIBLE_SHAPES
from ascend_dialect.ir.weights import Source
from ascend_tools.atc.parsers import parsers
from ascend_tools.onnx.accessors import domain_of, imports_of
from ascend_tools.onnx.inference import forget_declared_sizes, forget_sizes
from ascend_tools.onnx.opaque import ONNX_ERRORS
from ascend_tools.onnx.ops.integer_nodes import suspected_integer_nodes
from ascend_tools.onnx.schemas import EXPERIMENTAL, NEWEST_OPSET, signature
from ascend_tools.onnx.scopes import nested_nodes, subgraphs
from ascend_tools.onnx.value_types import shape_of

MAX_SHOWN_BYTES = 1024
"""Shapes follow only from small constants. The checker takes larger ones for inputs."""

_CULPRIT = re.compile(r"\(op_type:(\w+)(?:, node name: ([^\n]*?))?\): ")
_NOISE = re.compile(r"\[\w+Error\] |Inference error\(s\): ")


def _reason(error: Exception) -> str:
    line = _NOISE.sub("", str(error).strip().partition("\n")[0])
    return _CULPRIT.sub(lambda m: f"{m[1]} '{m[2]}': " if m[2] else f"{m[1]}: ", line)[:300]


def outline(
    model: ModelProto,
    nodes: Iterable[NodeProto],
    weights: Iterable[tuple[TensorProto, Source | None]],
) -> ModelProto:
    """`model` with these nodes and weights added. A weight without a source holds its own data."""
    result = ModelProto()
    result.CopyFrom(model)
    result.ir_version = max(model.ir_version, 4)  # From then on, a weight need not be an input.
    graph, inputs = result.graph, {value.name for value in model.graph.input}
    graph.node.extend(nodes)
    for tensor, source in weights:
        size = tensor.ByteSize() if source is None else source.size
        if size <= MAX_SHOWN_BYTES:
            graph.initializer.append(tensor)
            if source is not None:
                graph.initializer[-1].ClearField("data_location")
                graph.initializer[-1].ClearField("external_data")
                graph.initializer[-1].raw_data = bytes(source.read(0, size))
        elif tensor.name not in inputs:
            type = helper.make_tensor_type_proto(tensor.data_type, tensor.dims)
            graph.input.add(name=tensor.name, type=type)
    return result


def _is_huaweis(node: NodeProto) -> bool:
    return node.op_type in parsers() and signature(node.op_type, NEWEST_OPSET) is None


def fault(model: ModelProto) -> str | None:
    """What the full checker finds wrong with an outline, which is used up."""
    nodes = [*nested_nodes(n for each in (model.graph, *model.functions) for n in each.node)]
    # The checker refuses Huawei's nodes. Of experimental ones it would warn on standard output,
    # where the model may be going.
    unknown = [x for x in nodes if not x.domain and (x.op_type in EXPERIMENTAL or _is_huaweis(x))]
    unknown += suspected_integer_nodes(nodes)
    if unknown:
        for node in unknown:
            node.domain = "experimental"
        for each in (model, *model.functions):
            each.opset_import.add(domain="experimental", version=1)
    return _checked(model.SerializeToString())


@lru_cache(maxsize=1)  # `--check-atc` looks at the very model that is written next.
def _checked(model: bytes) -> str | None:
    try:
        checker.check_model(model, full_check=True)
    except ONNX_ERRORS as error:
        return _reason(error)
    return None


def type_fault(model: ModelProto) -> str | None:
    """What strict inference finds wrong, if it does not believe the declared sizes."""
    bare = ModelProto()
    bare.CopyFrom(model)
    _loosen(bare.graph, ranks_too=True)
    for value in bare.graph.output:
        value.ClearField("type")
    try:
        infer_shapes(bare, check_type=True, strict_mode=True)
    except ONNX_ERRORS as error:
        return _reason(error)
    return None


def check_sizes(model: ModelProto) -> None:
    """Raise if inference fails only for the sizes of the inputs. The model is used up."""
    if found := type_fault(model):
        for value in model.graph.input:
            forget_sizes(value.type)
        if not type_fault(model):
            raise AscendError(f"{IMPOSSIBLE_SHAPES}: {found}")


def _loosen(graph: GraphProto, ranks_too: bool = False) -> None:
    """onnxruntime needs the ranks of a body's inputs and outputs, so a file keeps those."""
    forget_declared_sizes(graph.node, ranks_too)
    for value in graph.value_info:
        forget_sizes(value.type)


def _follow_inference(graph: GraphProto, shown: ModelProto) -> None:
    """Drop the declared sizes of outputs that ONNX's inference contradicts."""
    for value in shown.graph.output:
        if value.type.HasField("tensor_type"):
            value.type.tensor_type.ClearField("shape")
    for own, inferred in zip(graph.output, infer_shapes(shown).graph.output):
        dims, sizes = own.type.tensor_type.shape.dim, shape_of(inferred.type)
        if sizes is not None and len(sizes) != len(dims):
            del dims[:]
            dims.extend(TensorShapeProto.Dimension() for _ in sizes)
        for dim, size in zip(dims, sizes or ()):
            if size is not None and dim.HasField("dim_value") and dim.dim_value != size:
                dim.ClearField("dim_value")


def ensure_valid(model: ModelProto, weights: Sequence[tuple[TensorProto, Source]]) -> None:
    """Raise unless the model passes. Declared sizes give way first: fixed input shapes and folding
    let ONNX infer more than it did for the input, and so expose those that are stale."""
    if not fault(outline(model, (), weights)):
        return
    _loosen(model.graph)
    for dim in (dim for value in model.graph.input for dim in value.type.tensor_type.shape.dim):
        if dim.dim_value < 0:  # It means any size, but ONNX's inference computes with it.
            dim.ClearField("dim_value")
    if not (found := type_fault(shown := outline(model, (), weights))):
        _follow_inference(model.graph, shown)
        found = fault(outline(model, (), weights))
    if found:
        raise AscendError(f"the result would not be valid ONNX: {found}")


def _differ(a: ValueInfoProto, b: ValueInfoProto) -> bool:
    """Whether their shapes are known to differ."""
    first, second = shape_of(a.type), shape_of(b.type)
    if first is None or second is None:
        return False
    known = (pair for pair in zip(first, second) if None not in pair)
    return len(first) != len(second) or any(x != y for x, y in known)


def _unlike_branches(graph: GraphProto) -> Iterator[tuple[NodeProto, Sequence[ValueInfoProto]]]:
    """Each If, with each pair of its branches' outputs that differ in shape."""
    for node in nested_nodes(graph.node):
        if node.op_type == "If" and not domain_of(node):
            pairs = zip(*(each.output for each in subgraphs(node)))
            yield from ((node, pair) for pair in pairs if len(pair) == 2 and _differ(*pair))


def ensure_branches_load(model: ModelProto, weights: Sequence[tuple[TensorProto, Source]]) -> None:
    """Before opset 11, runtimes refuse an If once they can tell that its branches differ in shape.

    Models that break this rule do run while inference cannot tell. So declared shapes that would
    show it are dropped, and this raises if inference finds it all the same.
    """
    opset = imports_of(model).get("", NEWEST_OPSET)
    if opset >= 11 or all(node.op_type != "If" for node in nested_nodes(model.graph.node)):
        return
    for _, pair in _unlike_branches(model.graph):
        for value in pair:
            value.type.tensor_type.ClearField("shape")
    _loosen((shown := outline(model, (), weights)).graph)
    with suppress(*ONNX_ERRORS):
        shown = infer_shapes(shown)
    for node, _ in _unlike_branches(shown.graph):
        raise AscendError(
            f"the branches of If '{node.name}' differ in shape, which opset {opset} does not allow;"
            " --onnx-opset=11 does"
        )
