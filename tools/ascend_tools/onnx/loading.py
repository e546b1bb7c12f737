"""Loading a model file without its weights, which are read when they are needed."""

import math
import os
from mmap import ACCESS_READ, mmap
from pathlib import Path, PureWindowsPath

from google.protobuf.message import DecodeError
from onnx import AttributeProto, GraphProto, ModelProto, NodeProto, TensorProto, numpy_helper
from onnx.checker import ValidationError

from ascend_dialect.dtypes import OPAQUE
from ascend_dialect.errors import AscendError
from ascend_dialect.ir.tensors import MAX_RANK
from ascend_dialect.ir.weight_file import WeightFile
from ascend_dialect.ir.weights import FileRange, InMemory, Source
from ascend_tools.onnx.accessors import keep
from ascend_tools.onnx.scopes import defined_names, nested_graphs, nested_nodes, subgraphs
from ascend_tools.onnx.value_types import dtype_for, element_name
from ascend_tools.onnx.wire import Field, fields, prefix
from ascend_tools.streams.input import MAX_STREAM_BYTES, check_size, read_up_to

_LAZY_BYTES = 4096
_BODY = {
    GraphProto.NODE_FIELD_NUMBER,
    GraphProto.INITIALIZER_FIELD_NUMBER,
    GraphProto.SPARSE_INITIALIZER_FIELD_NUMBER,
    GraphProto.VALUE_INFO_FIELD_NUMBER,
    GraphProto.QUANTIZATION_ANNOTATION_FIELD_NUMBER,
}
_LFS = b"version https://git-lfs"
IN_MEMORY = Path("<model>")
"""The place of a model that is given as bytes. Its data files are in the working directory."""


def text(value: str | bytes) -> str:
    """A string field. For one that is not UTF-8, protobuf gives bytes."""
    if isinstance(value, bytes):
        raise AscendError(f"the name {value[:80]!r} is not UTF-8")
    return value


def _split(data: mmap, message: Field, *numbers: int) -> tuple[bytes, Field] | None:
    """A message without its only field of these numbers, and that field."""
    found = [part for part in fields(data, message.body, message.stop) if part.number in numbers]
    if len(found) != 1:
        return None
    return data[message.body : found[0].start] + data[found[0].stop : message.stop], found[0]


def _split_tensor(data: mmap, field: Field) -> tuple[TensorProto, Field] | None:
    """A tensor without its raw bytes, and those. A packed list of floats is as good."""
    raw, floats = TensorProto.RAW_DATA_FIELD_NUMBER, TensorProto.FLOAT_DATA_FIELD_NUMBER
    if not (parts := _split(data, field, raw, floats)):
        return None
    tensor, contents = TensorProto.FromString(parts[0]), parts[1]
    is_raw = contents.number == raw or tensor.data_type == TensorProto.FLOAT
    return (tensor, contents) if is_raw and not tensor.float_data else None


def _split_constant(data: mmap, field: Field) -> tuple[TensorProto, Field] | None:
    """The same for a Constant node, where some exporters put every weight."""
    outer = _split(data, field, NodeProto.ATTRIBUTE_FIELD_NUMBER)
    inner = outer and _split(data, outer[1], AttributeProto.T_FIELD_NUMBER)
    if not (outer and inner and (weight := _split_tensor(data, inner[1]))):
        return None
    node, attribute = NodeProto.FromString(outer[0]), AttributeProto.FromString(inner[0])
    form = node.op_type, node.domain, attribute.name, len(node.input), len(node.output)
    if form != ("Constant", "", "value", 0, 1):
        return None
    weight[0].name = text(node.output[0])
    return weight


def _check_names(header: ModelProto, main: GraphProto) -> None:
    functions = header.functions
    nodes = list(nested_nodes(node for each in (main, *functions) for node in each.node))
    names = [entry.domain for each in (header, *functions) for entry in each.opset_import]
    for node in nodes:
        names += (node.name, node.op_type, node.domain, node.overload, *node.input, *node.output)
        names += (name for each in node.attribute for name in (each.name, each.ref_attr_name))
    for each in functions:
        names += (each.name, each.domain, each.overload, *each.input, *each.output, *each.attribute)
        names += (value.name for value in (*each.attribute_proto, *each.value_info))
    for graph in (main, *(graph for node in nodes for graph in subgraphs(node))):
        names += defined_names(graph)
        names += (value.name for value in (*graph.output, *graph.value_info))
    for name in names:
        text(name)


def _unlist_weights(header: ModelProto, main: GraphProto) -> None:
    """Before IR version 4, every initializer is listed as an input, but is a constant."""
    for listed, graph in ((header.graph, main), *((each, each) for each in nested_graphs(main))):
        weights = {tensor.name for tensor in graph.initializer}
        keep(listed.input, [value.name not in weights for value in listed.input])


class ModelFile:
    """A parsed model, whose large initializers have no data until `source` is asked.

    `graph` is the main graph, and `header` is the model without that graph's body.
    """

    def __init__(self, path: Path, contents: bytes | None = None) -> None:
        """Given `contents`, the file is not read, and `path` only places the data files."""
        self.path = path.absolute()
        self.data_files: dict[str, Path] = {}
        """The external data files that were met so far, by their name in the model."""
        self.lazy: list[Source | None] = []
        """For each of the graph's initializers, its bytes if they were left in the file."""
        self.graph = GraphProto()
        if contents is not None:
            self.header = self._parse(contents)
            return
        self._file = WeightFile.at(self.path)
        check_size("the file", self._file.size, MAX_STREAM_BYTES)
        try:
            with path.open("rb") as file:
                if self._file.size:
                    with mmap(file.fileno(), 0, access=ACCESS_READ) as data:
                        self.header = self._parse(data)
                else:
                    self.header = self._parse(read_up_to(file, "the file", MAX_STREAM_BYTES))
        except OSError as error:
            raise AscendError(f"cannot read the file: {error.strerror}") from error

    def _parse(self, data: bytes | mmap) -> ModelProto:
        if not len(data):
            raise AscendError("the file is empty")
        if data[: len(_LFS)] == _LFS:
            raise AscendError("this is a Git LFS pointer, not the model; run 'git lfs pull'")
        try:
            model = ModelProto.FromString(
                b"".join(
                    self._graph(data, field)
                    if field.number == ModelProto.GRAPH_FIELD_NUMBER
                    else data[field.start : field.stop]
                    for field in fields(data, 0, len(data))
                )
            )
        except DecodeError as error:
            raise AscendError("the file is truncated or damaged, or not an ONNX model") from error
        if not model.HasField("graph") or (model.ir_version >= 3 and not model.opset_import):
            raise AscendError(
                "the file is truncated or not an ONNX model: it has no graph or opset"
            )
        _check_names(model, self.graph)
        if model.ir_version < 4:
            _unlist_weights(model, self.graph)
        return model

    def _graph(self, data: bytes | mmap, graph: Field) -> bytes:
        """Parse the graph, and return its field without the body."""
        parts = list(fields(data, graph.body, graph.stop))
        self.graph.MergeFromString(b"".join(self._slim(data, part) for part in parts))
        rest = b"".join(data[part.start : part.stop] for part in parts if part.number not in _BODY)
        return prefix(graph.number, len(rest)) + rest

    def _slim(self, data: bytes | mmap, field: Field) -> bytes:
        """A field of the graph or, for a large weight, an initializer without its data."""
        is_initializer = field.number == GraphProto.INITIALIZER_FIELD_NUMBER
        weight = None
        if isinstance(data, mmap) and field.stop - field.body > _LAZY_BYTES:
            if is_initializer:
                weight = _split_tensor(data, field)
            elif field.number == GraphProto.NODE_FIELD_NUMBER:
                weight = _split_constant(data, field)
        if weight is None:
            self.lazy += [None] * is_initializer
            return data[field.start : field.stop]
        tensor, (_, _, body, stop) = weight
        self.lazy.append(FileRange(self._file, body, stop - body))
        return GraphProto(initializer=[tensor]).SerializeToString()

    def source(self, tensor: TensorProto) -> Source:
        """The bytes of a tensor of numbers that is not among the `lazy` ones."""
        if tensor.data_location == TensorProto.EXTERNAL:
            return self._external(tensor)
        if tensor.HasField("raw_data"):
            return InMemory(tensor.raw_data)
        try:
            return InMemory(numpy_helper.from_array(numpy_helper.to_array(tensor)).raw_data)
        except (ValueError, TypeError, OverflowError, ValidationError) as error:
            raise AscendError(f"the data of '{text(tensor.name)}' do not fit its shape") from error

    def stored(self, tensor: TensorProto, lazy: Source | None = None) -> Source | None:
        """Where the tensor's bytes are, or None if it holds them itself."""
        is_external = tensor.data_location == TensorProto.EXTERNAL
        return lazy or (self._external(tensor) if is_external else None)

    def embed(self, tensor: TensorProto, lazy: Source | None = None) -> None:
        """Make a tensor hold its own data."""
        if source := self.stored(tensor, lazy):
            tensor.raw_data = bytes(source.read(0, source.size))
            tensor.ClearField("data_location")
            tensor.ClearField("external_data")

    def _external(self, tensor: TensorProto) -> Source:
        entries = {text(entry.key): text(entry.value) for entry in tensor.external_data}
        path = self._data_file(entries.get("location", ""))
        file = WeightFile.at(path)
        try:
            offset, total = int(entries.get("offset", 0)), file.size
            exact = math.prod(tensor.dims) * dtype_for(tensor.data_type).size
            is_modelled = dtype_for(tensor.data_type) is not OPAQUE
            size = int(entries.get("length", 0)) or (exact if is_modelled else total - offset)
        except ValueError as error:
            raise AscendError(f"the offset or length of '{tensor.name}' is no number") from error
        if min(offset, size) < 0 or offset + size > total:
            raise AscendError(f"the data file {path} is truncated: it lacks '{tensor.name}'")
        return FileRange(file, offset, size)

    def _data_file(self, location: str) -> Path:
        if location in self.data_files:
            return self.data_files[location]
        spelled = PureWindowsPath(location)  # It knows both kinds of separator, and drives.
        if not spelled.parts or spelled.anchor or ".." in spelled.parts or "\0" in location:
            raise AscendError(f"the data file '{location}' must lie inside the model's folder")
        path = self.path.parent.joinpath(*spelled.parts)
        # In a download cache, the model and its data are both links into one other folder.
        folders = os.path.realpath(self.path.parent), Path(os.path.realpath(self.path)).parent
        if not any(Path(os.path.realpath(path)).is_relative_to(folder) for folder in folders):
            raise AscendError(f"the data file {path} is a link that leaves the model's folder")
        if not os.path.isfile(path):
            raise AscendError(f"the data file {path} is missing")
        if WeightFile.at(path).read(0, min(len(_LFS), path.stat().st_size)) == _LFS:
            raise AscendError(f"the data file {path} is a Git LFS pointer; run 'git lfs pull'")
        self.data_files[location] = path
        return path


def open_model(source: Path | bytes) -> ModelFile:
    return ModelFile(IN_MEMORY, source) if isinstance(source, bytes) else ModelFile(source)


def shape_of_tensor(tensor: TensorProto) -> tuple[int, ...]:
    element_name(tensor.data_type)
    shape = tuple(tensor.dims)
    if (
        len(shape) > MAX_RANK
        or any(dim < 0 for dim in shape)
        or math.prod(filter(None, shape)) >> 60
    ):
        raise AscendError(f"the tensor '{text(tensor.name)}' has the shape {list(shape[:40])}")
    return shape
