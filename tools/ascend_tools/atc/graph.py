"""A file's graph as the check sees it. The ONNX and GE packages each make one."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from ascend_dialect.dtypes import OPAQUE, DType
from ascend_dialect.ir.tensors import Array, Pattern

ONNX_FRAMEWORK, AIR_FRAMEWORK = 5, 1
"""The values of ATC's `--framework`."""


class Operand(NamedTuple):
    """What is known of a tensor."""

    dtype: DType = OPAQUE
    shape: Pattern | None = None
    array: Array | None = None
    """The contents of a small constant."""


@dataclass(eq=False, slots=True)
class Node:
    name: str
    """As ATC knows it: it makes one up for an ONNX node that has none."""
    op_type: str
    inputs: Sequence[str]
    """Tensors' names. One that is left out is ""."""
    outputs: Sequence[str]
    attribute: Callable[[str], Any]
    """Gives None for one that is absent."""
    domain: str = ""
    scope: int = 0
    """Which graph holds it. The main one is 0."""
    is_call: bool = False
    """Whether it calls one of the model's own functions."""

    def get(self, name: str, default: Any = None) -> Any:
        value = self.attribute(name)
        return default if value is None else value

    def input(self, index: int) -> str:
        return self.inputs[index] if index < len(self.inputs) else ""


class Input(NamedTuple):
    name: str
    shape: Pattern | None
    has_default: bool = False


@dataclass
class Graph:
    framework: int
    nodes: Sequence[Node]
    """Those of all its graphs. Each comes after the nodes that it reads, but for a loop's edge."""
    inputs: Sequence[Input]
    tensor: Callable[[str], Operand]
    constants: frozenset[str] = frozenset()
    """The tensors that no node makes, and that are no inputs."""
    imports: Mapping[str, int] = field(default_factory=dict)
    """ONNX's opset for each domain."""
    stored: Sequence[tuple[str, str]] = ()
    """ONNX's inputs and constants, each with the name of its element type, or "sparse"."""
    blocked: Sequence[str] = ()
    """GE's nodes that give a tensor in a blocked format."""

    @cached_property
    def makers(self) -> Mapping[str, Node]:
        return {name: node for node in self.nodes for name in node.outputs if name}

    def operand(self, node: Node, index: int = 0) -> Operand:
        return self.tensor(name) if (name := node.input(index)) else Operand()
