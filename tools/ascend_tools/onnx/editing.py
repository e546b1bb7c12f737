"""`--input-value` and `--out-nodes` on a model, before import.

Other formats are edited after import, by `surgery/graph.py`. Here, ONNX's inference has to see the
new constants, any output of a node can be asked for, and onnxruntime has to run the edited model.
"""

import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from onnx import NodeProto, ValueInfoProto, helper, numpy_helper
from xdsl.dialects.builtin import ModuleOp

from ascend_dialect.ir.names import Port
from ascend_dialect.ir.tensors import tensor_of
from ascend_tools.atc.profile import ForAtc
from ascend_tools.onnx import opaque
from ascend_tools.onnx.accessors import keep
from ascend_tools.onnx.header import Header
from ascend_tools.onnx.importer import import_model, placed_in
from ascend_tools.onnx.loading import IN_MEMORY, ModelFile, open_model, text
from ascend_tools.onnx.qoperators import split_qoperators
from ascend_tools.onnx.saving import save_whole
from ascend_tools.onnx.scopes import defined_names
from ascend_tools.onnx.value_types import import_type
from ascend_tools.surgery.edits import Edits, InputShapes
from ascend_tools.surgery.inputs import constant_inputs
from ascend_tools.surgery.outputs import find_outputs


def read_edited(
    source: Path | bytes,
    edits: Edits,
    opset: int | None,
    atc: ForAtc | None = None,
    inline: bool = False,
    for_npu: bool = False,
) -> ModuleOp:
    """With `inline`, calls of local functions become their bodies, even in the same opset."""
    with placed_in(IN_MEMORY if isinstance(source, bytes) else source):
        file = open_model(source)
        removed = [each for each in file.graph.input if each.name in edits.input_values]
        shapes = _edit(file, edits)
        if atc or for_npu:
            split_qoperators(file.graph, file.header)
        module = import_model(file, shapes, opset, atc, inline)
    if removed:  # They tell the exporter that the declared outputs may have become more exact.
        header = Header.of(module)
        header.model.graph.input.extend(removed)
        header.attach(module)
    return module


@contextmanager
def edited_file(source: Path | bytes, edits: Edits) -> Iterator[Path]:
    """A file of the original model with the new interface, and no other change."""
    if isinstance(source, Path) and not edits.changes_interface:
        yield source
        return
    with tempfile.TemporaryDirectory() as folder:
        _edit(file := open_model(source), edits)
        save_whole(file, path := Path(folder, "original.onnx"))
        yield path


def _outputs(node: NodeProto) -> dict[int, str]:
    return {index: name for index, name in enumerate(node.output) if name}


def _edit(file: ModelFile, edits: Edits) -> InputShapes:
    """Returns the shapes that the remaining inputs are to have."""
    if edits.out_nodes:
        _cut(file, edits.out_nodes)
    return _make_constants(file, edits) if edits.input_values else edits.input_shapes


def _make_constants(file: ModelFile, edits: Edits) -> InputShapes:
    graph, inputs = file.graph, file.graph.input
    types = [each.type.tensor_type for each in inputs]
    arrays, shapes = constant_inputs(
        [
            Port(text(each.name), tuple(text(dim.dim_param) for dim in type.shape.dim))
            for each, type in zip(inputs, types)
        ],
        [tensor_of(import_type(each.type)) for each in inputs],
        [helper.tensor_dtype_to_np_dtype(t.elem_type) if t.elem_type else None for t in types],
        edits,
    )
    for each in (graph.input, file.header.graph.input):
        keep(each, [value.name not in arrays for value in each])
    keep(graph.sparse_initializer, [x.values.name not in arrays for x in graph.sparse_initializer])
    are_kept = [tensor.name not in arrays for tensor in graph.initializer]
    keep(graph.initializer, are_kept)
    keep(file.lazy, are_kept)
    graph.initializer.extend(numpy_helper.from_array(x, name) for name, x in arrays.items())
    file.lazy += [None] * len(arrays)
    return {name: shape for name, shape in shapes.items() if name not in arrays}


def _cut(file: ModelFile, entries: Sequence[str]) -> None:
    graph, nodes = file.graph, defaultdict(list)
    for node in graph.node:
        nodes[text(node.name)].append(partial(_outputs, node))
    tensors = {text(name): [name] for name in defined_names(graph)}
    names = list(find_outputs(entries, tensors, nodes))

    makers = {name: node for node in graph.node for name in _outputs(node).values()}
    needed, pending = set[str](), list(names)
    while pending:
        if (name := pending.pop()) not in needed:
            needed.add(name)
            if name in makers:
                pending += opaque.operand_names(makers[name])
    keep(graph.node, [not needed.isdisjoint(node.output) for node in graph.node])

    old = {each.name: each for each in (*graph.input, *graph.output)}
    graph.value_info.extend(each for each in graph.output if each.name not in names)
    outputs = [old.get(name) or ValueInfoProto(name=name) for name in names]
    for each in (graph, file.header.graph):
        each.ClearField("output")
    graph.output.extend(outputs)
    file.header.graph.output.extend(each for each in outputs if each.HasField("type"))
