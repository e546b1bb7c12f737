"""What an export rule writes with. Nothing here reads a weight or names a value, so a dry run is
cheap."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from onnx import FunctionProto, NodeProto, ValueInfoProto, helper, numpy_helper
from xdsl.ir import Block, Operation, SSAValue

from ascend_dialect.analysis.facts import Facts
from ascend_dialect.dtypes import F32, F64, I32, I64, OPAQUE, DType
from ascend_dialect.errors import AscendError
from ascend_dialect.ir.constants import array_source
from ascend_dialect.ir.tensors import Array, tensor_of
from ascend_dialect.ir.weights import Source
from ascend_dialect.ops import ConstOp
from ascend_dialect.ops.structure import const_of
from ascend_dialect.reference.arithmetic import cast
from ascend_tools.atc.parsers import registered_opsets
from ascend_tools.onnx.header import Header
from ascend_tools.onnx.schemas import Signature, is_rare, signature
from ascend_tools.onnx.value_types import CODES, dtype_for

_CARRIERS = (I32, I64, F32, F64)
"""What an op computes in, where its opset does not have it for the operands' own dtype."""


class Constant(NamedTuple):
    code: int
    shape: tuple[int, ...]
    source: Callable[[], Source]


@dataclass(eq=False, slots=True)
class Value:
    dtype: DType
    wish: str = ""
    """The name that it gets, unless that is taken."""
    constant: Constant | None = None

    def array(self) -> Array:
        assert self.constant is not None
        source = self.constant.source()
        data = source.read(0, source.size)
        return np.frombuffer(data, self.dtype.numpy).reshape(self.constant.shape)

    def as_float(self) -> float | None:
        """A constant of one element as a float attribute, if that holds it exactly."""
        if self.constant is None or not self.dtype.is_float:
            return None
        number = float(self.array().item())
        return number if self.dtype is not F64 or F32.holds_number(number) else None


class Body(NamedTuple):
    """A region, written as a subgraph."""

    block: Block
    inputs: Sequence[Value]
    nodes: Sequence[NewNode]
    outputs: Sequence[Value]


@dataclass(eq=False, slots=True)
class NewNode:
    op_type: str
    inputs: Sequence[Value | None]
    outputs: Sequence[Value | None]
    attributes: Mapping[str, Any]
    name: str = ""
    proto: NodeProto | None = None
    """What to start from: an opaque node as it was read, or just a type and a domain."""
    captured: Mapping[str, Value] | None = None
    """The values that the subgraphs of `proto` read, by their names there."""
    bodies: Mapping[str, Body] | None = None

    def describe(self, proto: NodeProto) -> None:
        """Give `proto` the node's type and attributes."""
        proto.op_type = self.op_type
        if self.proto is not None:
            proto.CopyFrom(self.proto)
        for name, value in self.attributes.items():
            if value is not None:
                value = (
                    numpy_helper.from_array(value.array()) if isinstance(value, Value) else value
                )
                proto.attribute.append(helper.make_attribute(name, value))


Operand: TypeAlias = Value | float | None
"""A number is a scalar of the first operand's dtype."""


def value_for(ssa: SSAValue) -> Value:
    """A value that stands for `ssa`, with its contents if it is a constant."""
    tensor, const = tensor_of(ssa), const_of(ssa)
    if const and (shape := tensor.static_shape) is not None:
        return Value(tensor.dtype, constant=Constant(CODES[tensor.dtype], shape, const.source))
    return Value(tensor.dtype)


def _computed(dtype: DType, shape: Iterable[int], array: Callable[[], Array], wish: str) -> Value:
    return Value(dtype, wish, Constant(CODES[dtype], tuple(shape), lambda: array_source(array())))


class Emitter:
    def __init__(self, header: Header) -> None:
        self.header, self.opset = header, header.target
        self.nodes: list[NewNode] = []
        self.declared: dict[Value, ValueInfoProto] = {}
        """The types that ONNX cannot infer."""
        self.facts = Facts()
        self._literals: dict[tuple[str, DType], Value] = {}
        self.domains: set[str] = set()
        self.functions: dict[bytes, FunctionProto] = {}
        """Those of users' ops. A function is found by its bytes."""

    def for_function(self) -> Emitter:
        """An emitter for the body of a function in the same model."""
        inner = Emitter(self.header)
        inner.domains, inner.functions = self.domains, self.functions
        return inner

    def has(self, op_type: str, dtype: DType | None = None) -> bool:
        """Whether the op can be written, and for a first input of this dtype."""
        schema = signature(op_type, self.opset)
        if self.header.atc and self.opset not in registered_opsets(op_type):
            return False
        if schema is None or dtype is None:
            return schema is not None
        is_run = op_type in self.header.rare_ops or not is_rare(op_type, dtype, self.opset)
        return is_run and dtype in schema.inputs[0].dtypes

    def __call__(self, op_type: str, *operands: Operand, **attributes: Any) -> Value:
        """Add a node, and return its only output. Attributes that are None are left out."""
        return self.several(1, op_type, *operands, **attributes)[0]

    def several(
        self, count: int, op_type: str, *operands: Operand, **attributes: Any
    ) -> list[Value]:
        schema = signature(op_type, self.opset)
        if schema is None:
            raise AscendError(f"opset {self.opset} has no {op_type}")
        first = next(each for each in operands if isinstance(each, Value))
        inputs = [
            self.literal(each, first.dtype) if isinstance(each, int | float) else each
            for each in operands
        ]
        while inputs[-1] is None:
            inputs.pop()
        own = {schema.input(i).variable: x.dtype for i, x in enumerate(inputs) if x is not None}
        inputs = [x and self._carried(op_type, schema, i, x) for i, x in enumerate(inputs)]
        used = {schema.input(i).variable: x.dtype for i, x in enumerate(inputs) if x is not None}
        formals = [schema.outputs[min(i, len(schema.outputs) - 1)] for i in range(count)]
        outputs: list[Value] = []
        for variable, allowed, _ in formals:
            if code := attributes.get("to", attributes.get("dtype")):
                dtype = dtype_for(code)
            elif op_type == "ConstantOfShape":
                dtype = attributes["value"].dtype
            else:
                dtype = used.get(variable) or next(iter(allowed))
            if dtype not in allowed and dtype is not OPAQUE:
                raise AscendError(f"opset {self.opset} has no {op_type} that gives {dtype}")
            outputs.append(Value(dtype))
        self.nodes.append(NewNode(op_type, inputs, outputs, attributes))
        # A parameter of one fixed type has that type for its name, and so shares nothing.
        shared = {name: dtype for name, dtype in own.items() if not name.startswith("tensor(")}
        return [
            self.cast(y, shared.get(each.variable, y.dtype)) for y, each in zip(outputs, formals)
        ]

    def with_bodies(
        self, op: Operation, op_type: str, inputs: Sequence[Value | None], **bodies: Body
    ) -> list[Value]:
        """Add a node with subgraphs for `op`, and return its outputs."""
        outputs = [Value(tensor_of(result).dtype) for result in op.results]
        self.nodes.append(NewNode(op_type, inputs, outputs, {}, bodies=bodies))
        return outputs

    def _carried(self, op_type: str, schema: Signature, index: int, value: Value) -> Value:
        allowed = schema.input(index).dtypes
        if value.dtype in allowed or value.dtype is OPAQUE:
            return value
        for carrier in _CARRIERS:
            if carrier in allowed and carrier.holds(value.dtype) and self.has("Cast", value.dtype):
                return self.cast(value, carrier)
        raise AscendError(f"opset {self.opset} has no {op_type} for {value.dtype}")

    def literal(self, values: Any, dtype: DType = I64) -> Value:
        """A constant number, or list of them."""
        shape = (len(values),) if isinstance(values, list | tuple) else ()
        key = repr((tuple(values) if shape else (values,), shape)), dtype
        if key not in self._literals:
            self._literals[key] = _computed(dtype, shape, lambda: np.array(values, dtype.numpy), "")
        return self._literals[key]

    def shared(self, const: ConstOp) -> Value:
        """A constant of an expansion. Small ones that are equal are written once."""
        if (values := const.inline_values()) is None:
            return value_for(const.y)
        tensor = tensor_of(const.y)
        key = repr((values, tensor.shape)), tensor.dtype
        return self._literals.setdefault(key, value_for(const.y))

    def known(self, ssa: SSAValue, what: str) -> tuple[int, ...]:
        """An operand that this opset wants as an attribute."""
        ints = () if tensor_of(ssa).size == 0 else self.facts(ssa).ints
        if ints is None:
            raise AscendError(f"opset {self.opset} needs {what} to be constant")
        return ints

    def rank(self, ssa: SSAValue) -> int:
        rank = tensor_of(ssa).rank
        if rank is None and (rank := self.facts(ssa).rank) is None:
            raise AscendError(f"opset {self.opset} needs its operand's rank to be known")
        return rank

    def axis(self, axis: int, ssa: SSAValue, more: int = 0) -> int:
        """An axis of a value with `more` dimensions added. Before opset 11 none is negative."""
        if axis >= 0 or self.opset >= 11:
            return axis
        if not self.header.converts and self.facts(ssa).rank is None:
            return axis  # The model had it so, and runtimes take it.
        return axis + self.rank(ssa) + more

    def cast(self, value: Value, dtype: DType) -> Value:
        if value.dtype is dtype:
            return value
        if value.constant is not None:
            return _computed(
                dtype, value.constant.shape, lambda: cast(value.array(), dtype), value.wish
            )
        return self.cast_node(value, dtype)

    def widen(self, value: Value) -> Value:
        """A float in 32 bits or more."""
        return self.cast(value, F32) if value.dtype.size < 4 else value

    def cast_node(self, value: Value, dtype: DType) -> Value:
        saturate = 0 if dtype.is_float and dtype.size == 1 else None
        return self("Cast", value, to=CODES[dtype], saturate=saturate)

    def transpose(self, value: Value, perm: Sequence[int], fold: bool = False) -> Value:
        """With `fold`, a constant is transposed now."""
        if list(perm) == sorted(perm):
            return value
        if fold and value.constant is not None:
            shape = [value.constant.shape[axis] for axis in perm]
            return _computed(value.dtype, shape, lambda: value.array().transpose(perm), value.wish)
        return self("Transpose", value, perm=list(perm))

    def with_rank(self, value: Value, ssa: SSAValue, rank: int) -> Value:
        """A list as rank 1, or one element as rank 0. The dialect takes other ranks too."""
        if tensor_of(ssa).rank == rank:
            return value
        if value.constant is not None:
            shape = (int(np.prod(value.constant.shape)),) * rank
            return Value(value.dtype, value.wish, value.constant._replace(shape=shape))
        return self("Reshape", value, self.literal([-1] * rank))

    def one_element(self, value: Value, ssa: SSAValue) -> Value:
        """For an input that runtimes take as a scalar, or as a list of one."""
        return value if tensor_of(ssa).rank in (None, 0, 1) else self.with_rank(value, ssa, 0)

    def index_list(self, value: Value, ssa: SSAValue, dtype: DType = I64) -> Value:
        return self.cast(self.with_rank(value, ssa, 1), dtype)

    def with_axes(self, op_type: str, x: Value, axes: Sequence[int], **attributes: Any) -> Value:
        """A node whose axes are an attribute or an input, as the opset has it. Empty is absent."""
        if self.takes_attribute(op_type, "axes"):
            return self(op_type, x, axes=[*axes] or None, **attributes)
        return self(op_type, x, self.literal([*axes]) if axes else None, **attributes)

    def takes_attribute(self, op_type: str, name: str) -> bool:
        schema = signature(op_type, self.opset)
        return schema is not None and name in schema.attributes
