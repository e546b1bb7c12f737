"""All that a model holds beside its nodes and weights. It rides on the module as attributes."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple, TypeVar

from google.protobuf.message import DecodeError, Message
from onnx import FunctionProto, ModelProto, NodeProto, helper
from xdsl.dialects.builtin import (
    ArrayAttr,
    FileLineColLoc,
    FusedLoc,
    IntAttr,
    IntegerAttr,
    ModuleOp,
    NoneAttr,
    UnitAttr,
    i64,
)
from xdsl.ir import Attribute

from ascend_dialect.errors import AscendError
from ascend_dialect.ir.constants import blob, read_bytes
from ascend_dialect.ir.names import name_attr, read_name
from ascend_tools.atc.parsers import PREFERRED_OPSET
from ascend_tools.atc.profile import ForAtc, opsets_to_try
from ascend_tools.onnx.accessors import domain_of, imports_of
from ascend_tools.onnx.schemas import DEFAULT_OPSET, NEWEST_OPSET, OLDEST_OPSET
from ascend_tools.onnx.scopes import nested_nodes

_MODEL, _OPSET, _EXTERNAL = "onnx.model", "onnx.opset", "onnx.external_data"
_RARE_OPS, _NPU_NODES, _VALID = "onnx.rare_ops", "onnx.npu_nodes", "onnx.valid"
_Message = TypeVar("_Message", bound=Message)


def decode(contents: Attribute, kind: type[_Message]) -> _Message:
    try:
        return kind.FromString(read_bytes(contents))
    except DecodeError as error:
        raise AscendError(f"the bytes that should hold an ONNX {kind.__name__} do not") from error


class Header:
    """A model whose graph is only its declared inputs and outputs."""

    def __init__(
        self, model: ModelProto, target: int | None = None, atc: ForAtc | None = None
    ) -> None:
        self.model, self.atc = model, atc
        self.opsets = {
            domain: version
            for each in (*model.functions, model)
            for domain, version in imports_of(each).items()
        }
        for version in (model.ir_version, *self.opsets.values()):
            if not 0 <= version < 2**31:
                raise AscendError(f"{version} is no version of ONNX or of an opset")
        self.opset = self.opsets.get("", DEFAULT_OPSET if self.opsets else 1)
        """The opset that opaque ops are written in."""
        if target is None and atc:
            target = opsets_to_try(self.opset)[0]
        self.target = self.opset if target is None else target
        """The opset to write."""
        self.converts = self.target != self.opset or atc is not None
        """Whether opaque nodes are taken to the opset to write, and functions inlined."""
        if self.converts and not OLDEST_OPSET <= self.target <= NEWEST_OPSET:
            raise AscendError(f"the opset must be {OLDEST_OPSET} to {NEWEST_OPSET}, not {target}")
        self.rare_ops: set[str] = set()
        """The ops that few runtimes have, but that the model uses, and which may so be written."""
        self.npu_nodes: dict[str, str] = {}
        """The domain of each of Huawei's nodes that the model uses, and which so stay."""
        self.is_valid = True
        """Whether the model that was read passes ONNX's full checker. Then what is written must."""
        self._functions = {(domain_of(f), f.name, f.overload): f for f in model.functions}

    @staticmethod
    def of(module: ModuleOp, target: int | None = None, atc: ForAtc | None = None) -> Header:
        stored = module.attributes.get(_OPSET)
        if target is None and isinstance(stored, IntegerAttr):
            target = stored.value.data
        if _MODEL in module.attributes:
            header = Header(decode(module.attributes[_MODEL], ModelProto), target, atc)
            header.is_valid = _VALID in module.attributes
        else:
            opsets = [helper.make_opsetid("", DEFAULT_OPSET)]
            model = ModelProto(producer_name="ascend-opt", opset_import=opsets)
            header = Header(model, target or (atc and PREFERRED_OPSET), atc)
        header.rare_ops.update((read_name(module.attributes.get(_RARE_OPS)) or "").split())
        for entry in (read_name(module.attributes.get(_NPU_NODES)) or "").split():
            domain, _, op_type = entry.rpartition("::")
            header.npu_nodes[op_type] = domain
        return header

    def attach(self, module: ModuleOp) -> None:
        module.attributes[_OPSET] = IntegerAttr(self.target, i64)
        module.attributes[_MODEL] = blob(self.model.SerializeToString(), _MODEL)
        if self.is_valid:
            module.attributes[_VALID] = UnitAttr()
        if self.rare_ops:
            module.attributes[_RARE_OPS] = name_attr(" ".join(sorted(self.rare_ops)))
        if self.npu_nodes:
            entries = sorted(f"{domain}::{name}" for name, domain in self.npu_nodes.items())
            module.attributes[_NPU_NODES] = name_attr(" ".join(entries))

    def function(self, node: NodeProto) -> FunctionProto | None:
        """The model's own function that `node` calls."""
        return self._functions.get((domain_of(node), node.op_type, node.overload))

    def reached(self, node: NodeProto) -> tuple[list[NodeProto], list[FunctionProto]]:
        """The nodes that running `node` may run, and the functions that hold them."""
        nodes = list(nested_nodes([node]))
        functions: dict[int, FunctionProto] = {}
        for each in nodes:  # It grows meanwhile.
            if (function := self.function(each)) is not None and id(function) not in functions:
                functions[id(function)] = function
                nodes += nested_nodes(function.node)
        return nodes, list(functions.values())


def own_opset(module: ModuleOp) -> int | None:
    """That of the model which the module was read from, if there was one."""
    return Header.of(module).opset if _MODEL in module.attributes else None


def remember_files(module: ModuleOp, model: Path, data: Collection[Path]) -> None:
    """The paths go into the module's location, which clones keep and text leaves out."""
    if data:
        files = [FileLineColLoc(name_attr(str(p)), IntAttr(0), IntAttr(0)) for p in (model, *data)]
        module.attributes[_EXTERNAL] = UnitAttr()
        module.location = FusedLoc(ArrayAttr(files), NoneAttr())


class InputFiles(NamedTuple):
    """Both are empty for a model that has been through text."""

    models: list[Path]
    data: list[Path]


def input_files(module: ModuleOp) -> InputFiles | None:
    """The files of the model that `module` was read from, or None if it was one file."""
    if _EXTERNAL not in module.attributes:
        return None
    parts = module.location.locations if isinstance(module.location, FusedLoc) else None
    listed = parts if isinstance(parts, ArrayAttr) else ()
    paths = [Path(read_name(p.filename) or "") for p in listed if isinstance(p, FileLineColLoc)]
    return InputFiles(paths[:1], paths[1:])


def data_files(module: ModuleOp) -> list[Path] | None:
    """The data files among them."""
    files = input_files(module)
    return None if files is None else files.data
