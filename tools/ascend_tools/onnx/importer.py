"""An ONNX model as a module: its interface, its graph and what else it holds."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from onnx import NodeProto, TensorProto, TypeProto
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute
from xdsl.utils.exceptions import VerifyException

from ascend_dialect.dtypes import OPAQUE
from ascend_dialect.errors import AscendError
from ascend_dialect.ir.constants import contents_from
from ascend_dialect.ir.input_shapes import resized_inputs
from ascend_dialect.ir.names import Port
from ascend_dialect.ir.tensors import Tensor, tensor_of
from ascend_dialect.ir.weights import Source
from ascend_tools.atc.profile import ForAtc
from ascend_tools.onnx import validity
from ascend_tools.onnx.constant_nodes import tensor_of_constant
from ascend_tools.onnx.custom import drop_replaced_functions
from ascend_tools.onnx.graph_reader import GraphReader
from ascend_tools.onnx.header import Header, remember_files
from ascend_tools.onnx.inner_tensors import reserve_names
from ascend_tools.onnx.loading import ModelFile, shape_of_tensor, text
from ascend_tools.onnx.local_functions import read_functions
from ascend_tools.onnx.scopes import nested_tensors
from ascend_tools.onnx.value_types import dtype_for, export_type, import_type
from ascend_tools.streams.progress import progress
from ascend_tools.surgery.edits import InputShapes


def read(
    path: Path | str, input_shapes: InputShapes | None = None, opset: int | None = None
) -> ModuleOp:
    """Import a model. `opset` is the one that it will be written in, by default its own."""
    with placed_in(path):
        return import_model(ModelFile(Path(path)), input_shapes or {}, opset)


def import_model(
    file: ModelFile,
    input_shapes: InputShapes,
    opset: int | None,
    atc: ForAtc | None = None,
    inline: bool = False,
) -> ModuleOp:
    importer = Importer(file, opset, atc)
    importer.header.converts |= inline and bool(file.header.functions)
    return importer.run(input_shapes)


@contextmanager
def placed_in(path: Path | str) -> Iterator[None]:
    try:
        yield
    except (AscendError, VerifyException) as error:
        raise AscendError(f"{path}: {error}") from error


def _port(name: str, declared: TypeProto, type: Attribute) -> Port:
    shape, dims = tensor_of(type).shape, declared.tensor_type.shape.dim
    if shape is None or len(shape) != len(dims):
        return Port(name)
    names = ("" if isinstance(own, int) else text(dim.dim_param) for own, dim in zip(shape, dims))
    return Port(name, tuple(names))


class Importer:
    def __init__(self, file: ModelFile, opset: int | None, atc: ForAtc | None = None) -> None:
        self.file, self.graph = file, file.graph
        self.header = self._header(opset, atc)
        self.reader = GraphReader(file, self.header, self.graph, file.lazy)

    def _header(self, opset: int | None, atc: ForAtc | None) -> Header:
        model = self.file.header
        model.ClearField("training_info")  # It names weights that fusions replace.
        for tensor in nested_tensors(node for each in model.functions for node in each.node):
            self.file.embed(tensor)
        return Header(model, opset, atc)

    def run(self, input_shapes: InputShapes) -> ModuleOp:
        reader = self.reader
        reader.is_resized = bool(input_shapes)
        self._arguments(input_shapes)
        nodes = reader.sorted_nodes(self.graph)
        reader.hoist_weights(nodes)
        weights = list(reader.constants.values())
        with progress("reading", len(nodes), " nodes") as advance:
            results = reader.read(self.graph, nodes, advance)
        ports = [_port(out.name, out.type, y.type) for out, y in zip(self.graph.output, results)]
        module = ModuleOp([main := reader.function(results, ports)])
        is_valid = self._is_valid([node for _, node in nodes], weights)
        self.header.is_valid = is_valid and not reader.has_hidden_fault
        drop_replaced_functions(self.header.model, reader.calls)
        module.body.block.add_ops(read_functions(main, self.file, self.header))
        self.header.attach(module)
        reserve_names(module, reader.names)
        remember_files(module, self.file.path, self.file.data_files.values())
        return module

    def _is_valid(
        self, nodes: Sequence[NodeProto], weights: list[tuple[TensorProto, Source | None]]
    ) -> bool:
        """Whether the model passes the full checker, but for faults that import mends."""
        kept: list[NodeProto] = []
        for node in nodes:
            if (tensor := tensor_of_constant(node)) is not None:
                tensor.name = node.output[0]
                weights.append((tensor, None))
            else:
                kept.append(node)
        for tensor in nested_tensors(kept) if self.file.data_files else ():
            self.file.embed(tensor)
        try:
            weights = [(tensor, self.file.stored(tensor, lazy)) for tensor, lazy in weights]
        except AscendError:  # The data of a weight that nothing uses is missing.
            return False
        return validity.fault(validity.outline(self.header.model, kept, weights)) is None

    def _arguments(self, input_shapes: InputShapes) -> None:
        inputs = self.header.model.graph.input
        types = [import_type(value.type) for value in inputs]
        ports = [_port(value.name, value.type, type) for value, type in zip(inputs, types)]
        tensors = resized_inputs(ports, [tensor_of(type) for type in types], input_shapes)
        for value, type, tensor in zip(inputs, types, tensors):
            if not value.name or value.name in self.reader.values:
                raise AscendError(f"the input name '{value.name}' is empty or given twice")
            if value.type.tensor_type.elem_type:
                type = import_type(export_type(type, tensor))
            port = _port(value.name, value.type, type)._replace(
                default=self._default(value.name, type)
            )
            self.reader.values[value.name] = self.reader.build.argument(port, type)

    def _default(self, name: str, type: Attribute) -> Attribute | None:
        """An input's initializer. If the input's type does not describe it, the header keeps it."""
        if name not in self.reader.constants:
            return None
        proto, lazy = self.reader.constants.pop(name)
        tensor = Tensor(dtype_for(proto.data_type), shape_of_tensor(proto))
        if tensor.dtype is not OPAQUE and tensor.type == type:
            return contents_from(lazy or self.file.source(proto), tensor, name)
        self.file.embed(proto, lazy)
        self.header.model.graph.initializer.append(proto)
        return None
