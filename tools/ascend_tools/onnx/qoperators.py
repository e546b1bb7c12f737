"""onnxruntime's own quantised nodes, such as QLinearAdd, as standard nodes between QDQ ones.

Its quantiser writes them in the QOperator format. Neither ATC nor GE has any of them.
"""

from collections.abc import Sequence
from typing import Any

from onnx import AttributeProto, GraphProto, ModelProto, NodeProto, helper

from ascend_tools.onnx.accessors import attribute_value, imports_of
from ascend_tools.onnx.scopes import (
    names_in,
    nested_graphs,
)

_DOMAIN = "com.microsoft"
_ARITIES = {"Add": 2, "Mul": 2, "Where": 2, "Sigmoid": 1, "LeakyRelu": 1, "Softmax": 1}
_ARITIES |= {"AveragePool": 1, "GlobalAveragePool": 1}
"""How many quantised inputs each has. With each comes its scale and its zero point."""
_FIRST_OPSET_WITH_AXIS = 13
_ATTRIBUTES = {
    AttributeProto.INT: "axis ceil_mode channels_last count_include_pad opset transA transB",
    AttributeProto.INTS: "kernel_shape pads strides",
    AttributeProto.FLOAT: "alpha",
    AttributeProto.STRING: "auto_pad",
}


def _is_known(attribute: AttributeProto) -> bool:
    is_empty = attribute.type == AttributeProto.INTS and not attribute.ints
    is_listed = attribute.name in _ATTRIBUTES.get(attribute.type, "").split()
    return is_listed and not is_empty and not attribute.ref_attr_name


class _Splitter:
    def __init__(self, graph: GraphProto, opset: int) -> None:
        self.names, self.opset = names_in(graph), opset
        self.scalars = {each.name for each in graph.initializer if each.dims in ([], [1])}
        self.parts: list[NodeProto] = []

    def add(self, node: NodeProto, op_type: str, inputs: Sequence[str], **attributes: Any) -> str:
        y = self.names.fresh(f"{node.output[0]}_{op_type}")
        name = node.name and f"{node.name}/{op_type}_{len(self.parts)}"
        self.parts.append(helper.make_node(op_type, inputs, [y], name, **attributes))
        return y

    def split(self, node: NodeProto) -> Sequence[NodeProto]:
        """The nodes to stand in its place: itself, if its form is not known."""
        if not all(map(_is_known, node.attribute)):
            return [node]
        self.parts = []
        own = {each.name: attribute_value(each) for each in node.attribute}
        # A Softmax means what it does in the opset that the node names.
        is_same_softmax = (own.pop("opset", self.opset) >= 13) == (self.opset >= 13)
        if len(node.output) != 1 or own.pop("channels_last", 0) or not is_same_softmax:
            return [node]
        op_type = "Gemm" if node.op_type == "QGemm" else node.op_type.removeprefix("QLinear")
        if op_type == node.op_type or (found := self._operands(node, op_type, own)) is None:
            return [node]
        operands, grid = found
        y = self.add(node, op_type, operands, **own)
        self.parts[-1].name = node.name
        if grid:
            self.add(node, "QuantizeLinear", [y, *grid])
        self.parts[-1].output[0] = node.output[0]
        return self.parts

    def _operands(
        self, node: NodeProto, op_type: str, attributes: dict[str, Any]
    ) -> tuple[list[str], Sequence[str]] | None:
        """The float inputs, and the result's scale and zero point."""
        inputs = [*node.input]
        if op_type == "Gemm":
            return self._gemm_operands(node, attributes)
        plain = [inputs.pop(0)] if op_type == "Where" and inputs else []
        if op_type == "Concat":
            grid, inputs, count = inputs[:2], inputs[2:], len(inputs) // 3
        else:
            grid, inputs, count = inputs[-2:], inputs[:-2], _ARITIES.get(op_type, 0)
        if not count or len(inputs) != 3 * count or not all(grid):
            return None
        floats = (self.add(node, "DequantizeLinear", inputs[3 * i :][:3]) for i in range(count))
        return [*plain, *floats], grid

    def _gemm_operands(
        self, node: NodeProto, attributes: dict[str, Any]
    ) -> tuple[list[str], Sequence[str]] | None:
        """C is in the units of the sums, so alpha scales it too. Without a grid, Y is a float."""
        inputs = [*node.input, *[""] * 9][:9]
        a, b, c, grid = inputs[:3], inputs[3:6], inputs[6], inputs[7:]
        has_axis = self.opset >= _FIRST_OPSET_WITH_AXIS
        if not (has_axis or b[1] in self.scalars) or any(grid) != all(grid):
            return None
        columns = 0 if attributes.get("transB") else 1
        operands = [
            self.add(node, "DequantizeLinear", a),
            self.add(node, "DequantizeLinear", b, axis=columns if has_axis else None),
        ]
        if c:
            scale = self.add(node, "Mul", [a[1], b[1]])
            axis = -1 if has_axis else None
            operands.append(self.add(node, "DequantizeLinear", [c, scale], axis=axis))
            attributes["beta"] = attributes.get("alpha")
        return operands, grid if all(grid) else ()


def split_qoperators(graph: GraphProto, model: ModelProto) -> None:
    """Edit the graph and its bodies in place. `model` has the opset imports."""
    opsets = imports_of(model)
    if _DOMAIN not in opsets or "" not in opsets:
        return
    splitter = _Splitter(graph, opsets[""])
    for each in list(nested_graphs(graph)):
        for index, node in reversed(list(enumerate(each.node))):
            if node.domain == _DOMAIN and (parts := splitter.split(node))[0] is not node:
                del each.node[index]
                for part in reversed(parts):
                    each.node.insert(index, part)
