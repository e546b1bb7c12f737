"""ONNX files in and out. This is the only package that imports `onnx` and `onnxruntime`."""

from ascend_dialect.errors import AscendError

try:
    import onnx  # noqa: F401
except ImportError as error:
    raise AscendError("ONNX files need the 'onnx' extra: pip install 'ascend-opt[onnx]'") from error

from ascend_tools.onnx.atc_graph import graph_of_file
from ascend_tools.onnx.editing import edited_file, read_edited
from ascend_tools.onnx.exporter import graph_as_written, write
from ascend_tools.onnx.header import data_files
from ascend_tools.onnx.importer import read
from ascend_tools.onnx.node_counts import size_of
from ascend_tools.onnx.opaque import node_reader, result_ports
from ascend_tools.onnx.protos import load, serialize
from ascend_tools.onnx.runtime import evaluator, missing_custom_op, random_op, runner

__all__ = [
    "data_files",
    "edited_file",
    "evaluator",
    "graph_as_written",
    "graph_of_file",
    "load",
    "missing_custom_op",
    "node_reader",
    "random_op",
    "read",
    "read_edited",
    "result_ports",
    "runner",
    "serialize",
    "size_of",
    "write",
]
