"""A node that is being replaced, and the table of mends."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from ascend_dialect.errors import AscendError
from ascend_tools.onnx.opsets import stepped
from ascend_tools.onnx.scopes import rename_node, subgraphs
from ascend_tools.onnx.steps import Draft, Scope, need

_OWN_OPSET = 13
END = 2**63 - 1
NEEDS_SIZES = "a size that it needs is dynamic; --input-shape may fix that"
_MAX_UNROLLED_NODES = 100_000


class Mend(Draft):
    """`add` takes nodes as opset 13 has them, and writes them in the model's opset."""

    def __init__(self, node: NodeProto, scope: Scope, opset: int) -> None:
        copy = NodeProto()
        copy.CopyFrom(node)
        super().__init__(copy, scope)
        self.opset, self.outputs = opset, list(node.output)
        self.declared: list[ValueInfoProto] = []
        """The types of new values that inference might not find."""

    def add(self, op_type: str, *inputs: str, **attributes: Any) -> str:
        name = self.scope.names.fresh(f"{self.outputs[0] or self.node.op_type}/{op_type}")
        node = helper.make_node(op_type, inputs, [name], **attributes)
        self.before += stepped(node, _OWN_OPSET, self.opset, self.scope)
        return name

    def keep(self) -> list[str]:
        """Add the node itself, as it has been edited, and give its results."""
        self.before.append(self.node)
        return self.rename_results()

    def rename_results(self) -> list[str]:
        """Free the outputs' names for the values that will stand for them."""
        self.node.output[:] = [name and self.scope.names.fresh(name) for name in self.node.output]
        return list(self.node.output)

    def like(self, values: Any, index: int = 0) -> str:
        """A constant in the dtype of an input."""
        return self.constant(values, self.code(index))

    def size(self, axis: int, index: int = 0) -> int:
        shape = self.shape(index)
        if shape is None or (size := shape[axis]) is None:
            raise AscendError(NEEDS_SIZES)
        return size

    def number(self, index: int, what: str) -> int:
        if (array := self.known(index)) is None or array.size != 1:
            raise AscendError(f"its {what} is computed")
        return int(array.item())

    def dims(self, x: str, axes: int | Sequence[int]) -> str:
        return self.add("Gather", self.add("Shape", x), self.constant(axes))

    def slice(self, x: str, axis: int, start: int, end: int) -> str:
        return self.add("Slice", x, *(self.constant([each]) for each in (start, end, axis)))

    def reversed(self, x: str, axes: Sequence[int]) -> str:
        lists = [-1] * len(axes), [-END] * len(axes), axes, [-1] * len(axes)
        return self.add("Slice", x, *map(self.constant, lists))

    def unsqueeze(self, x: str, *axes: int) -> str:
        return self.add("Unsqueeze", x, self.constant(axes))

    def stack(self, xs: Sequence[str], axis: int) -> str:
        need(xs, "it has no step, so nothing tells the shape of its result")
        parts = [self.unsqueeze(x, axis) for x in xs]
        return self.add("Concat", *parts, axis=axis) if parts[1:] else parts[0]

    def cast(self, x: str, code: int) -> str:
        return self.add("Cast", x, to=code)

    def nodes(self, results: str | Sequence[str]) -> list[NodeProto]:
        """The nodes that stand for the old one, with `results` under its outputs' names."""
        made = {name for node in self.before for name in node.output}
        names: dict[str, str] = {}
        for old, new in zip(self.outputs, [results] if isinstance(results, str) else results):
            if old:
                names[new if new in made and new not in names else self.add("Identity", new)] = old
        for node in self.before:
            if names.keys() & {*node.input, *node.output} or any(subgraphs(node)):
                rename_node(node, names, lambda name: name)
            if self.node.name and node is not self.node:
                node.name = f"{self.node.name}/{node.name or node.op_type}"
        if self.before and not any(node is self.node for node in self.before):
            self.before[-1].name = self.node.name
        self.declared = [each for each in self.declared if each.name not in names]
        return self.before


def check_unrolled_size(count: int) -> None:
    fits = count <= _MAX_UNROLLED_NODES
    need(fits, f"unrolled, it would have over {_MAX_UNROLLED_NODES:,} nodes")


def is_true(tensor: TensorProto | None) -> bool:
    return tensor is not None and bool(np.all(numpy_helper.to_array(tensor)))


Mender: TypeAlias = Callable[[Mend], str | Sequence[str]]
"""Gives the values that stand for the node's outputs. It raises AscendError if it cannot."""

MENDS: dict[str, Mender] = {}
"""By the rule's name or, for an op without a parser, by the op's."""


def mends(*keys: str) -> Callable[[Mender], Mender]:
    def enter(function: Mender) -> Mender:
        MENDS.update(dict.fromkeys(keys, function))
        return function

    return enter
