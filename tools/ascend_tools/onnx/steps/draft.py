"""A node on its way to another opset, as a conversion step sees and edits it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from onnx import AttributeProto, NodeProto, TensorProto, TypeProto, helper, numpy_helper

from ascend_dialect.errors import AscendError
from ascend_dialect.ir.tensors import Array, Pattern
from ascend_tools.onnx.accessors import attribute_of, keep
from ascend_tools.onnx.scopes import Names
from ascend_tools.onnx.value_types import shape_of


@dataclass
class Scope:
    """What is known of the values in a node and its bodies, whose names all differ."""

    names: Names
    types: dict[str, TypeProto]
    constants: dict[str, TensorProto]
    enlarging: set[str] = field(default_factory=set)
    """The scales of an Upsample, which are at least 1 whether they are constant or not."""
    used: set[str] = field(default_factory=set)
    """The values that something reads, if the whole model is in view."""


def need(condition: object, reason: str) -> None:
    if not condition:
        raise AscendError(reason)


class Draft:
    """A node that a step edits, and the nodes that the step puts around it."""

    def __init__(self, node: NodeProto, scope: Scope) -> None:
        self.node, self.scope = node, scope
        self.before: list[NodeProto] = []
        self.after: list[NodeProto] = []

    def get(self, name: str, default: Any = None) -> Any:
        return attribute_of(self.node, name, default)

    def pop(self, name: str, default: Any = None) -> Any:
        value = self.get(name, default)
        keep(self.node.attribute, [each.name != name for each in self.node.attribute])
        return value

    def set(self, name: str, value: Any) -> None:
        self.pop(name)
        kind = AttributeProto.INTS if isinstance(value, list) and not value else None
        self.node.attribute.append(helper.make_attribute(name, value, attr_type=kind))

    def input(self, index: int) -> str:
        return self.node.input[index] if index < len(self.node.input) else ""

    def set_input(self, index: int, name: str) -> None:
        inputs = self.node.input
        inputs.extend([""] * (index + 1 - len(inputs)))
        inputs[index] = name
        while inputs and not inputs[-1]:
            inputs.pop()

    def code(self, index: int = 0) -> int:
        code = self.scope.types.get(self.input(index), TypeProto()).tensor_type.elem_type
        need(code, "the type of an operand is unknown")
        return code

    def shape(self, index: int = 0) -> Pattern | None:
        return shape_of(self.scope.types.get(self.input(index), TypeProto()))

    def rank(self, index: int = 0) -> int:
        shape = self.shape(index)
        need(shape is not None, "the rank of an operand is unknown")
        return len(shape or ())

    def known(self, index: int) -> Array | None:
        tensor = self.scope.constants.get(self.input(index))
        return None if tensor is None else numpy_helper.to_array(tensor)

    def take(self, index: int, what: str) -> Array | None:
        """Remove an input, which must be constant, and return it. None if it was absent."""
        array = self.known(index)
        need(array is not None or not self.input(index), f"its input '{what}' is not constant")
        self.set_input(index, "")
        return array

    def add(self, op_type: str, *inputs: str, **attributes: Any) -> str:
        """Put a node before this one, and return its result."""
        name = self.scope.names.fresh(op_type)
        self.before.append(helper.make_node(op_type, inputs, [name], **attributes))
        return name

    def constant(self, values: Any, code: int = TensorProto.INT64) -> str:
        with np.errstate(all="ignore"):
            array = np.array(values).astype(helper.tensor_dtype_to_np_dtype(code))
        name = self.add("Constant", value=(tensor := numpy_helper.from_array(array)))
        self.scope.constants[name] = tensor
        self.scope.types[name] = helper.make_tensor_type_proto(code, array.shape)
        return name

    def then(self, op_type: str, *inputs: str, **attributes: Any) -> None:
        """Pass the first result through another node."""
        result, inner = self.node.output[0], self.scope.names.fresh(self.node.op_type)
        self.node.output[0] = inner
        self.after.insert(0, helper.make_node(op_type, [inner, *inputs], [result], **attributes))


Step: TypeAlias = Callable[[Draft], None]

UP: dict[tuple[str, int], Step] = {}
"""For an op and one of its versions, the step from the opset before into that version."""
DOWN: dict[tuple[str, int], Step] = {}
"""The step back."""


def step(table: dict[tuple[str, int], Step], version: int, ops: str) -> Callable[[Step], Step]:
    def register(function: Step) -> Step:
        table.update({(op_type, version): function for op_type in ops.split()})
        return function

    return register
