"""Between the ops of a graph, the nodes of its file, and the entries of a list."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ascend_dialect import ops
from ascend_dialect.dtypes import BF16, F16, F32, OPAQUE, DType
from ascend_dialect.ir.tensors import tensor_of
from ascend_passes.engine.rewrite import Rewrite
from ascend_passes.precision.names import TYPE_PREFIX, name_of, nodes_of
from ascend_tools.formats import MLIR, FileOptions, Format
from ascend_tools.ge.prototypes import prototype_of
from ascend_tools.precision.keep_list import KeepList

_COMPUTES_NOTHING = frozenset(
    ["Const", "Constant", "Data", "FileConstant", "NetOutput", "Shape", "Size"]
)


class FileNode(NamedTuple):
    name: str
    type: str
    inputs: list[DType]
    outputs: list[DType]

    @property
    def is_wide(self) -> bool:
        """Whether it computes in f32 or bf16, which ATC would lower. If in doubt, it does."""
        if self.type in _COMPUTES_NOTHING:
            return False
        dtypes = self.outputs[:1] if self.outputs and self.outputs[0].is_float else self.inputs
        if self.type == "Cast" and F16 in (*self.inputs, *self.outputs):
            return False
        return F32 in dtypes or BF16 in dtypes or self.outputs[:1] == [OPAQUE]


def type_of(op: Operation) -> str:
    """GE's name for the op's type, or an opaque op's own."""
    if isinstance(op, ops.OpaqueOp):
        return op.op_type
    form = prototype_of(op) if isinstance(op, ops.TypedOp) else None
    return form.type if form else ""


def file_nodes(module: ModuleOp, format: Format, options: FileOptions) -> list[FileNode]:
    """The nodes that `module` is written as."""
    if format is MLIR:
        return [
            FileNode(
                name_of(op),
                type_of(op),
                *([tensor_of(x).dtype for x in side] for side in (op.operands, op.results)),
            )
            for op in nodes_of(module)
        ]
    graph = format.atc_graph(module, options)
    return [
        FileNode(
            node.name,
            node.op_type,
            *([graph.tensor(x).dtype for x in side if x] for side in (node.inputs, node.outputs)),
        )
        for node in graph.nodes
    ]


def names_to_keep(nodes: Sequence[FileNode]) -> list[str]:
    """An empty list would be refused. It gets a Cast instead, which keeps its dtypes anyway."""
    stand_ins = sorted(nodes, key=lambda node: node.type != "Cast")[:1]
    return [node.name for node in [node for node in nodes if node.is_wide] or stand_ins]


def owner_of(node: str, names: Container[str]) -> str | None:
    """The name of the op that a node is a part of. Writers add `/Type` or `_1` to it."""
    ends = [len(node), *(match.start() for match in re.finditer("[/_]", node))]
    return next((node[:end] for end in sorted(ends, reverse=True) if node[:end] in names), None)


class Matches:
    """The ops that a list's entries name, followed from the input through the fusions."""

    def __init__(self, listed: KeepList, module: ModuleOp) -> None:
        self.listed = listed
        self.known: dict[str, None] = {}
        """All entries that would have matched."""
        self._heirs: dict[Operation, set[str]] = defaultdict(set)
        for op in nodes_of(module):
            self._heirs[op].update(self._entries(op))

    def _entries(self, op: Operation) -> list[str]:
        own = [name_of(op), (kind := type_of(op)) and TYPE_PREFIX + kind]
        self.known.update(dict.fromkeys(filter(None, own)))
        return [entry for entry in own if entry in self.listed.lines]

    def observe(self, rewrite: Rewrite) -> None:
        """As in ATC, what is made of a listed node is listed."""
        if entries := {entry for op in rewrite.removed for entry in self._heirs.get(op, ())}:
            for op in rewrite.build.new_ops:
                self._heirs[op] |= entries

    def ops_in(self, module: ModuleOp) -> set[Operation]:
        """A name that is still an op's own means that op alone, as in a list that we wrote."""
        direct = {op: self._entries(op) for op in nodes_of(module)}
        taken = {e for each in direct.values() for e in each if not e.startswith(TYPE_PREFIX)}
        return {op for op, own in direct.items() if own or self._heirs.get(op, set()) - taken}

    def in_file(self, module: ModuleOp, nodes: Iterable[FileNode]) -> set[Operation]:
        """The further ops that are written as a listed node which would be in f16."""
        by_name, found = {name_of(op): op for op in nodes_of(module)}, set[Operation]()
        unmatched = set(self.unmatched())
        for node in nodes:
            own = node.name, TYPE_PREFIX + node.type
            self.known.update(dict.fromkeys(own))
            is_lowered = not node.is_wide and node.type != "Cast"
            is_listed = node.name in unmatched or own[1] in self.listed.lines
            if is_listed and is_lowered and (name := owner_of(node.name, by_name)):
                found.add(by_name[name])
        return found

    def unmatched(self) -> list[str]:
        return [entry for entry in self.listed.lines if entry not in self.known]
