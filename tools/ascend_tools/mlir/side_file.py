"""The weight file beside a `.mlir` output: its name, and what goes into it."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable
from mmap import mmap
from pathlib import Path
from typing import IO

from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Operation

from ascend_dialect.dtypes import OPAQUE, UI8
from ascend_dialect.ir.constants import Weight, WeightAttr, source_of
from ascend_dialect.ir.names import input_ports, quote, unquote
from ascend_dialect.ir.tensors import Tensor, stored_shape, tensor_of
from ascend_dialect.ir.weights import (
    SideFileEntry,
    StoredTensor,
    WeightError,
    is_our_side_file,
    write_side_file,
)
from ascend_dialect.ops import ConstOp
from ascend_tools.streams.pairs import Pair

_MAX_KEY = 200
_REFERENCE = re.compile(rb'#ascend\.weight\s*<\s*"([^"\n]*)"')


class SideFile:
    """Collects the weights that are printed, which are the live ones."""

    def __init__(self) -> None:
        self.tensors: dict[str, StoredTensor] = {}
        self.absent = 0
        self.inputs: set[Path] = set()
        """The `.mlir` files that the weights were read through."""
        self.placeholder = os.urandom(16).hex()
        """What is printed for the file's name, which is chosen when the text is written."""
        self._keys: dict[StoredTensor, str] = {}
        self._labels: Counter[str] = Counter()
        self._defaults: dict[Operation, dict[int, Attribute]] = {}

    def _tensor(self, attr: WeightAttr, op: Operation) -> Tensor | None:
        """What the weight is, or None for plain bytes."""
        if isinstance(op, ConstOp) and op.value is attr:
            return tensor_of(op.y)
        if isinstance(op, FuncOp):
            if op not in self._defaults:
                pairs = zip(input_ports(op), op.function_type.inputs)
                self._defaults[op] = {id(port.default): type for port, type in pairs}
            if type := self._defaults[op].get(id(attr)):
                tensor = tensor_of(type)
                if tensor.dtype is not OPAQUE and tensor.static_shape is not None:
                    return tensor
        return None

    def _new_key(self, label: str) -> str:
        key = label = label[:_MAX_KEY].encode(errors="replace").decode() or "weight"
        while key in self.tensors or key == "__metadata__":
            self._labels[label] += 1
            key = f"{label}_{self._labels[label]}"
        return key

    def add(self, attr: WeightAttr, op: Operation) -> WeightAttr:
        """Take one of `op`'s weights, and give the reference to it in this file."""
        if attr.data.source is None:
            self.absent += 1
            return attr
        if isinstance(attr.data.source, SideFileEntry):
            self.inputs.add(attr.data.source.reader)
        tensor = self._tensor(attr, op)
        try:
            source = source_of(attr, tensor)
        except WeightError as error:
            raise WeightError(str(error), op) from None
        if tensor is None:
            stored = StoredTensor(UI8, (source.size,), source)
        else:
            stored = StoredTensor(tensor.dtype, stored_shape(tensor), source)
        if stored not in self._keys:
            self._keys[stored] = key = self._new_key(attr.data.key)
            self.tensors[key] = stored
        return WeightAttr(Weight(self.placeholder, self._keys[stored], None))


class MlirPair(Pair):
    format = "mlir"
    start = re.compile(rb'(\xef\xbb\xbf)?\s*+(\Z|//|[#!%]|module\b|"?[a-z_]+\.[a-z_])')
    follows_links = True

    def __init__(self, text: str, side: SideFile) -> None:
        self.text, self.side = text, side
        self.has_data_file, self.inputs = bool(side.tensors), side.inputs

    def write_graph(self, file: IO[bytes], data_name: str) -> None:
        file.write(self.text.replace(self.side.placeholder, quote(data_name)).encode())

    def write_data(self, file: IO[bytes]) -> None:
        write_side_file(file, self.side.tensors)

    def data_affixes(self, output: Path) -> tuple[str, str]:
        return output.stem, ".safetensors"

    def references(self, contents: bytes | mmap) -> Iterable[str]:
        names = set(_REFERENCE.findall(contents))
        return [unquote(name.decode(errors="surrogateescape")) for name in names]

    def owns(self, file: Path, is_named: bool) -> bool:
        return is_our_side_file(file)
