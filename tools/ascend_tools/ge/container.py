"""From a file to a ModelDef and back, with a word for the files that are mistaken for one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from google.protobuf import text_format
from google.protobuf.message import DecodeError, EncodeError

from ascend_dialect.errors import AscendError
from ascend_tools.ge.schema import Message, ModelDef
from ascend_tools.streams.diagnostics import SourceError
from ascend_tools.streams.input import MAX_STREAM_BYTES, decode, opened, read_up_to

MAX_BYTES = 2**31 - 1
"""protobuf's limit."""

_DUMP = "the ge_proto_*.txt dump"
_OTHER_FILES = {
    rb"IMOD": f"a compiled .om model, which cannot be rewritten; use its source model or {_DUMP}",
    rb"\s*(ir_version|producer_name)\s*:|\s*graph\s*\{\s*node\s*\{": (
        f"a ge_onnx dump, which is only for viewing; use {_DUMP} (DUMP_GRAPH_FORMAT=ge_proto)"
    ),
    rb"\s*node\s*\{": f"a dump for TensorBoard, which is only for viewing; use the .air or {_DUMP}",
    rb"\s*graph\(": f"a readable dump; use {_DUMP} (DUMP_GRAPH_FORMAT=ge_proto)",
    rb"\x08[\x01-\x1f][\x12\x1a\x22\x28\x32\x3a\x42]": "an ONNX model; give it the suffix .onnx",
}
_TEXT_START = re.compile(rb"(\xef\xbb\xbf)?\s*(name\s*:|graph\s*\{|version\s*:|#)")
_BARE_GRAPH = re.compile(r'(?:\s*+(?:name|input|output): "[^\n]*+)*+\s*+op \{')
"""TorchAir dumps a GraphDef with no ModelDef around it."""
_WEIGHT_LINE = re.compile(r'\s*+data: "(?:[^"\\]++|\\.)*+"\s*+')
_PIECE = re.compile(r".{4096}.*?[^\\](?=\\)|.+")


def _read_bytes(path: Path) -> bytes:
    with opened(path) as file:
        head = file.read(4096).removeprefix(b"\xef\xbb\xbf")
        for pattern, what in _OTHER_FILES.items():
            if re.match(pattern, head):
                raise AscendError(f"{path} is {what}")
        file.seek(0)
        return read_up_to(file, str(path), MAX_STREAM_BYTES)


def _parse_binary(path: Path, data: bytes) -> Message:
    try:
        return ModelDef.FromString(data)
    except (DecodeError, UnicodeDecodeError):
        if _TEXT_START.match(data):
            raise AscendError(f"{path} is a text dump; give it the suffix .txt") from None
        raise AscendError(f"{path} is truncated, or is not an .air file") from None


def _lines(text: str) -> Iterator[str]:
    """The text, with each weight cut into adjacent strings, before an escape.

    protobuf's tokenizer takes some hundred bytes for each escape of the string that it is in.
    """
    for line in (match[0] for match in re.finditer(r"^.*", text, re.MULTILINE)):
        is_weight = len(line) > 4096 and _WEIGHT_LINE.fullmatch(line)
        yield '" "'.join(_PIECE.findall(line)) if is_weight else line


def _parse_text(path: Path, data: bytes) -> Message:
    text = decode(data, path, "if it is a binary graph, give it the suffix .air")
    model = ModelDef()
    try:
        top = model.graph.add() if _BARE_GRAPH.match(text) else model
        text_format.ParseLines(_lines(text), top)  # pyright: ignore[reportAttributeAccessIssue]
        # Through the binary form, whose limit on nesting would otherwise be met only on writing.
        return ModelDef.FromString(model.SerializeToString())
    except text_format.ParseError as error:
        line = error.GetLine()
        is_unclosed = data.count(b"{") > data.count(b"}") or not data.rstrip().endswith(b"}")
        is_at_end = not line or line > data.rstrip().count(b"\n")
        if not line or (is_at_end and is_unclosed and _TEXT_START.match(data)):
            raise AscendError(f"{path} is truncated; dump the graph again") from None
        reason = re.sub(r"^[\d:]+ : ('.*?': )?", "", str(error), flags=re.S)
        message, column = f"not a ge_proto dump: {reason[:160]}", error.GetColumn() or 1
        raise SourceError(message, str(path), line, column) from None
    except ValueError as error:
        raise AscendError(f"{path} is not a ge_proto dump: {str(error)[:160]}") from None
    except (RecursionError, DecodeError, EncodeError):
        raise AscendError(f"{path} is nested too deeply, or holds more than 2 GB") from None


def load(path: Path, binary: bool) -> Message:
    model = (_parse_binary if binary else _parse_text)(path, _read_bytes(path))
    if not model.graph:
        raise AscendError(f"{path} holds no GE graph: it is empty, truncated, or something else")
    nodes = model.graph[0].op
    if nodes and not any(node.input_desc or node.output_desc for node in nodes):
        raise AscendError(
            f"{path} has only nodes and edges, without tensor descriptors; "
            "dump the graph again with DUMP_GE_GRAPH=1"
        )
    return model


def serialize(model: Message, binary: bool) -> bytes:
    data = model.SerializeToString(deterministic=True)
    if binary:
        return data
    model.DiscardUnknownFields()
    if model.ByteSize() != len(data):
        raise AscendError("the graph has fields of a newer GE, which text would lose; write .air")
    return text_format.MessageToString(model, as_utf8=False).encode()
