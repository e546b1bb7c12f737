"""The weight file beside a `.mlir` output: its name, and what goes into it."""

from __future__ import annotations

import itertools
import os
from collections import Counter
from pathlib import Path

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Operation

from ascend_dialect.dtypes import OPAQUE, UI8
from ascend_dialect.ir.constants import Weight, WeightAttr, source_of
from ascend_dialect.ir.names import input_ports, quote
from ascend_dialect.ir.tensors import Tensor, stored_shape, tensor_of
from ascend_dialect.ir.weights import SideFileEntry, StoredTensor, WeightError, is_our_side_file
from ascend_dialect.ops import ConstOp

_MAX_KEY = 200


def _same_file(a: Path, b: Path) -> bool:
    return os.path.realpath(a) == os.path.realpath(b)


def _mentions(file: Path, name: str) -> bool:
    spellings = [
        f'{spelling}"'.encode(errors="surrogateescape") for spelling in (name, quote(name))
    ]
    try:
        with file.open("rb") as lines:
            return any(spelling in line for line in lines for spelling in spellings)
    except OSError:
        return False


class SideFile:
    """Collects the weights that are printed, which are the live ones."""

    def __init__(self, output: Path, modules: list[ModuleOp]) -> None:
        self.tensors: dict[str, StoredTensor] = {}
        self.absent = 0
        self._keys: dict[StoredTensor, str] = {}
        self._labels: Counter[str] = Counter()
        self._defaults: dict[Operation, dict[int, Attribute]] = {}
        self._output, self._modules = output, modules
        self._path: Path | None = None

    @property
    def path(self) -> Path:
        """`model.safetensors` or, if that is someone else's, `model.1.safetensors` and so on."""
        if self._path is None:
            endings = (f".{n}.safetensors" if n else ".safetensors" for n in itertools.count())
            self._path = next(filter(self._is_free, map(self._output.with_suffix, endings)))
        return self._path

    def _is_free(self, path: Path) -> bool:
        if path == self._output or path.is_symlink():
            return False
        if not path.exists():
            return True
        readers = {*self._inputs(), *path.parent.glob("*.[mM][lL][iI][rR]")}
        return is_our_side_file(path) and not any(
            reader.is_file()
            and not _same_file(reader, self._output)
            and _mentions(reader, path.name)
            for reader in readers
        )

    def _inputs(self) -> set[Path]:
        """The files that the constants were read from."""
        values = (op.properties.get("value") for module in self._modules for op in module.walk())
        sources = (value.data.source for value in values if isinstance(value, WeightAttr))
        return {source.reader for source in sources if isinstance(source, SideFileEntry)}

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
        return WeightAttr(Weight(self.path.name, self._keys[stored], None))
