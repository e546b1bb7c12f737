"""An ONNX node as an import rule sees it."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from onnx import AttributeProto, GraphProto, NodeProto
from xdsl.ir import Block, Operation, SSAValue
from xdsl.utils.exceptions import VerifyException

from ascend_dialect.dtypes import I64, DType
from ascend_dialect.errors import check
from ascend_dialect.ir.dims import Shape
from ascend_dialect.ir.graph import GraphBuilder
from ascend_dialect.ir.tensors import Tensor
from ascend_dialect.ops import ConstOp, RegionOp, TypedOp
from ascend_tools.onnx.accessors import attribute_value

_REQUIRED: Any = object()


class Builder(GraphBuilder):
    """Makes one constant for all equal lists, and one for all equal scalars.

    Constants go in the outermost block, where every body can use them.
    """

    def __init__(self) -> None:
        super().__init__()
        self._lists: dict[tuple[tuple[int, ...], DType], SSAValue] = {}
        self._scalars: dict[tuple[str, DType], SSAValue] = {}
        self.built: list[Operation] = []
        """The ops that the current node's reader has added, constants aside."""
        self._bodies: list[Block] = []

    @property
    def current(self) -> Block:
        return self._bodies[-1] if self._bodies else self.block

    @property
    def depth(self) -> int:
        """How many bodies are being built."""
        return len(self._bodies)

    @contextmanager
    def inside(self, body: Block) -> Iterator[None]:
        self._bodies.append(body)
        try:
            yield
        finally:
            self._bodies.pop()

    def insert(self, op: Operation) -> None:
        (self.block if isinstance(op, ConstOp) else self.current).add_op(op)
        if isinstance(op, TypedOp | RegionOp):
            self.built.append(op)

    def ints(self, values: Iterable[int], dtype: DType = I64) -> SSAValue:
        key = tuple(values), dtype
        if key not in self._lists:
            self._lists[key] = super().ints(*key)
        return self._lists[key]

    def scalar(self, value: float, dtype: DType) -> SSAValue:
        key = repr(value), dtype  # As numbers, 0.0 and -0.0 are equal.
        if key not in self._scalars:
            self._scalars[key] = super().scalar(value, dtype)
        return self._scalars[key]


class Node:
    """Whatever is asked for and not known raises VerifyException, and the node stays opaque."""

    def __init__(
        self,
        proto: NodeProto,
        inputs: Sequence[SSAValue | None],
        opset: int,
        build: Builder,
        constant: Callable[[Any], SSAValue],
        body: Callable[[GraphProto, Sequence[Tensor]], Block],
        used: Container[str],
    ) -> None:
        self.inputs = inputs
        self.output_count = len(proto.output)
        self.used_count = max((i + 1 for i, y in enumerate(proto.output) if y in used), default=1)
        """How many outputs there are up to the last that something reads."""
        self._used = [name in used for name in proto.output]
        self.opset = opset
        self.build = build
        self.constant = constant
        """Makes a constant of a TensorProto."""
        self.body = body
        """Makes a block of a subgraph, with these tensors as its arguments."""
        self.unread: dict[str, AttributeProto] = {each.name: each for each in proto.attribute}
        """A node with an attribute that its rule has not read stays opaque."""

    def __getitem__(self, index: int) -> SSAValue:
        value = self.optional(index)
        if value is None:
            raise VerifyException("an input is missing")
        return value

    def optional(self, index: int) -> SSAValue | None:
        return self.inputs[index] if index < len(self.inputs) else None

    def is_used(self, output: int) -> bool:
        return any(self._used[output : output + 1])

    def attribute(self, name: str, default: Any = _REQUIRED) -> Any:
        if name not in self.unread:
            check(default is not _REQUIRED, "an attribute is missing")
            return default
        return attribute_value(self.unread.pop(name))

    def expect(self, **defaults: object) -> None:
        """These attributes must have these values, which are their defaults."""
        for name, default in defaults.items():
            check(self.attribute(name, default) == default, f"its {name} is not {default}")

    def ignore(self, *names: str) -> None:
        for name in names:
            self.unread.pop(name, None)

    def attribute_scalar(self, value: float) -> SSAValue:
        """A float attribute in the dtype of the first input."""
        dtype = self.tensor().dtype
        check(dtype.is_float, "the input does not hold floats")
        with np.errstate(all="ignore"):
            return self.build.const(np.array(value).astype(dtype.numpy))

    def tensor(self, index: int = 0) -> Tensor:
        return self.build.tensor(self[index])

    def shape(self, index: int = 0) -> Shape:
        shape = self.tensor(index).shape
        if shape is None:
            raise VerifyException("a rank is unknown")
        return shape

    def is_computed(self, index: int) -> bool:
        """Whether this list is an input whose entries are known only at run time."""
        return self.optional(index) is not None and self.tensor(index).ints is None

    def ints(self, index: int, attribute: str | None = None) -> Sequence[int] | None:
        """A list that is a constant input, or in older opsets an attribute. None if absent."""
        if self.optional(index) is None:
            return self.attribute(attribute, None) if attribute else None
        tensor = self.tensor(index)
        check(tensor.ints is not None and tensor.rank in (0, 1), "a list is not constant")
        return tensor.ints
