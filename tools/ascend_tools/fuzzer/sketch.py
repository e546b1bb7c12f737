"""A graph without its result types, so that it is easy to vary. The shape rules fill them in."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Operation, SSAValue

from ascend_dialect import GraphBuilder, ops
from ascend_dialect.dtypes import OPAQUE, DType
from ascend_dialect.errors import check
from ascend_dialect.formats import ND, Layout
from ascend_dialect.ir.dims import symbol
from ascend_dialect.ir.names import Port, input_ports
from ascend_dialect.ir.tensors import Array, Tensor, tensor_of
from ascend_dialect.ops.traits import ConvertsDType, Role, has
from ascend_dialect.reference.execute import body_of

Sizes: TypeAlias = tuple[int | str, ...]
"""A shape. A string is a dynamic dimension: its name, or "?"."""


class Ref(NamedTuple):
    """A leaf, or a result of a step."""

    key: int
    result: int = 0


class Leaf(NamedTuple):
    """An input or, with an array, a constant."""

    dtype: DType
    shape: Sizes | None
    layout: Layout = ND
    array: Array | None = None

    @staticmethod
    def like(tensor: Tensor, names: Sequence[str] = ()) -> Leaf:
        """An input of this type."""
        dims = zip(tensor.shape or (), [*names, *[""] * (tensor.rank or 0)])
        shape = tuple(dim if isinstance(dim, int) else name or "?" for dim, name in dims)
        return Leaf(tensor.dtype, None if tensor.shape is None else shape, tensor.layout)

    @property
    def tensor(self) -> Tensor:
        shape = tuple(dim if isinstance(dim, int) else symbol() for dim in self.shape or ())
        return Tensor(self.dtype, None if self.shape is None else shape, self.layout)

    @property
    def size(self) -> int:
        """For comparing leaves. A dynamic or empty dimension is no simpler than a small one."""
        return math.prod(dim if isinstance(dim, int) and dim else 4 for dim in self.shape or ())


class Hole(NamedTuple):
    """A leaf that is yet to be drawn."""

    is_constant: bool = False
    is_number: bool = False
    number: float | None = None


class Step(NamedTuple):
    """An op."""

    kind: type[ops.AscendOp]
    operands: tuple[Ref | None, ...]
    properties: Mapping[str, Any]
    dtype: DType | None = None
    """The result's, if it is not the first operand's."""
    layout: Layout = ND
    result_count: int | None = None
    undrawn: tuple[str, ...] = ()
    """The properties that are yet to be drawn."""
    original: Operation | None = None
    """An opaque op has no shape rule, so it keeps the types that it had in the sample."""

    def role(self, place: int) -> Role:
        roles = self.kind.PLACES.roles
        return roles[min(place, len(roles) - 1)]

    def with_property(self, name: str, value: Any) -> Step:
        return self._replace(properties={**self.properties, name: value})

    def build(self, operands: Sequence[Any]) -> Operation:
        """The op. Raises VerifyException if these operands do not suit it."""
        if self.original is not None:
            types = tuple(each.type for each in operands)
            check(types == tuple(self.original.operand_types), "an opaque op's types are fixed")
            return self.original.clone(dict(zip(self.original.operands, operands)))
        if not issubclass(self.kind, ops.TypedOp):
            return ops.DependOp(*operands)
        first = next((tensor_of(each).dtype for each in operands if each), None)
        dtype = self.dtype or first
        to = Tensor(dtype, None, self.layout) if dtype else self.layout
        return self.kind(*operands, to=to, result_count=self.result_count, **self.properties)


@dataclass
class Sketch:
    leaves: dict[int, Leaf | Hole] = field(default_factory=dict)
    steps: dict[int, Step] = field(default_factory=dict)
    """Each comes after those that it reads."""
    outputs: list[Ref] = field(default_factory=list)
    attributes: Mapping[str, Attribute] = field(default_factory=dict)
    """The module's, which tell how its opaque ops run."""
    tensors: dict[Ref, Tensor] = field(default_factory=dict)
    """The types that the values had when the sketch was last fitted."""

    def copy(self) -> Sketch:
        parts = dict(self.leaves), dict(self.steps), list(self.outputs)
        return Sketch(*parts, self.attributes, self.tensors)

    def add(self, node: Leaf | Hole | Step) -> Ref:
        key = 1 + max((*self.leaves, *self.steps), default=0)
        if isinstance(node, Step):
            self.steps[key] = node
        else:
            self.leaves[key] = node
        return Ref(key)

    def drawn(self) -> dict[int, Leaf]:
        return {key: leaf for key, leaf in self.leaves.items() if isinstance(leaf, Leaf)}

    def steering(self) -> set[int]:
        """The keys of the values that are an op's axes, sizes or indices."""
        return self.in_role(lambda role: role.steers)

    def in_role(self, test: Callable[[Role], bool]) -> set[int]:
        return {
            ref.key
            for step in self.steps.values()
            for place, ref in enumerate(step.operands)
            if ref and test(step.role(place))
        }

    def rewire(self, key: int, place: int, new: Ref | None) -> None:
        operands = list(self.steps[key].operands)
        operands[place] = new
        self.steps[key] = self.steps[key]._replace(operands=tuple(operands))

    def replace(self, old: Ref, new: Ref) -> None:
        """Let everything that reads `old` read `new`."""
        for key, step in self.steps.items():
            operands = tuple(new if each == old else each for each in step.operands)
            self.steps[key] = step._replace(operands=operands)
        self.outputs = [new if each == old else each for each in self.outputs]

    def prune(self) -> None:
        """Remove what no output needs."""
        self.outputs = list(dict.fromkeys(self.outputs))
        live = {ref.key for ref in self.outputs}
        for key, step in reversed(self.steps.items()):
            if key in live:
                live.update(ref.key for ref in step.operands if ref)
        self.steps = {key: step for key, step in self.steps.items() if key in live}
        self.leaves = {key: leaf for key, leaf in self.leaves.items() if key in live}

    def module(self) -> ModuleOp:
        """The graph of a fitted sketch. Raises VerifyException if its sizes contradict."""
        graph, values = GraphBuilder(), dict[int, Sequence[SSAValue]]()
        for key, leaf in self.drawn().items():
            if leaf.array is not None:
                values[key] = [graph.const(leaf.array, leaf.layout)]
                continue
            names = tuple("" if isinstance(d, int) or d == "?" else d for d in leaf.shape or ())
            name = f"x{len(graph.block.args)}"
            values[key] = [graph.argument(Port(name, names), leaf.tensor.type)]
            values[key][0].name_hint = name
        for key, step in self.steps.items():
            graph(op := step.build(looked_up(step.operands, values)))
            values[key] = op.results
        results = looked_up(self.outputs, values)
        module = graph.finish(**{f"y{index}": each for index, each in enumerate(results)})
        module.attributes.update(self.attributes)
        return module


def looked_up(refs: Iterable[Ref | None], values: Mapping[int, Sequence[SSAValue]]) -> list[Any]:
    refs = list(refs)
    for ref in filter(None, refs):
        check(ref.result < len(values[ref.key]), "the op has no such result")
    return [ref and values[ref.key][ref.result] for ref in refs]


def _step_of(op: ops.AscendOp, refs: Mapping[SSAValue, Ref]) -> Step:
    operands = tuple(each and refs[each] for each in op.in_place(op.operands))
    if not isinstance(op, ops.TypedOp):
        return Step(type(op), operands, {}, original=op if isinstance(op, ops.OpaqueOp) else None)
    result = tensor_of(op.results[0])
    follows = op.operands and tensor_of(op.operands[0]).dtype is result.dtype
    dtype = None if follows and not has(op, ConvertsDType) else result.dtype
    return Step(type(op), operands, op.property_values(), dtype, result.layout, len(op.results))


def sketch_of(func: FuncOp, attributes: Mapping[str, Attribute]) -> Sketch | None:
    """None for a function with regions, or with ops or inputs that the dialect does not know."""
    sketch, refs = Sketch(attributes=attributes), dict[SSAValue, Ref]()
    body, returned = body_of(func)
    for port, argument in zip(input_ports(func), func.args):
        if tensor_of(argument).dtype is OPAQUE:
            return None
        refs[argument] = sketch.add(Leaf.like(tensor_of(argument), port.dims))
    for op in body:
        if isinstance(op, ops.ConstOp):
            node = Leaf.like(tensor_of(op.y))._replace(array=op.array())
        elif isinstance(op, ops.TypedOp | ops.DependOp | ops.OpaqueOp) and not op.regions:
            node = _step_of(op, refs)
        else:
            return None
        key = sketch.add(node).key
        refs.update((result, Ref(key, index)) for index, result in enumerate(op.results))
    sketch.outputs = [refs[each] for each in returned]
    return sketch
