"""Takes i64 and f64 nodes off the AI CPU, where 32 bits provably give the same results."""

from collections.abc import Sequence

import numpy as np
from onnx import NodeProto, TensorProto, helper

from ascend_dialect.dtypes import F32, F64, I32, I64, DType
from ascend_dialect.targets import Target
from ascend_tools.atc import engines
from ascend_tools.atc.graph import Node
from ascend_tools.atc.ranges import Ranges
from ascend_tools.onnx.atc_graph import View
from ascend_tools.onnx.mends.mend import Mend
from ascend_tools.onnx.value_types import CODES

_WHOLE_IN_F16 = 2048
"""ATC runs f32 in f16 by default, which holds all whole numbers up to this."""
_ORDERING = {"ArgMax", "ArgMin", "TopK"}
_ON_INTEGERS = {
    *("Abs", "BitwiseAnd", "BitwiseOr", "BitwiseXor", "CumSum", "Mod", "Neg", "Sign"),
    *_ORDERING,
}
_EXACT = {
    *("Abs", "Ceil", "Concat", "Equal", "Expand", "Flatten", "Floor", "Gather", "Greater"),
    *("GreaterOrEqual", "Identity", "Less", "LessOrEqual", "Max", "Min", "Neg", "ReduceMax"),
    *("ReduceMin", "Relu", "Reshape", "Round", "Sign", "Slice", "Squeeze", "Tile", "Transpose"),
    *("Unsqueeze", "Where"),
    *_ORDERING,
}
"""They round nothing."""
_ROUNDED_ONCE = {"Add", "Div", "Mul", "Reciprocal", "Sqrt", "Sub"}
"""On f32 operands, their f64 result rounds to their f32 one (Figueroa, 1995)."""


def _data(node: Node) -> Sequence[str]:
    """Its inputs without an axis or a count, whose dtypes are their own."""
    return node.inputs[:1] if node.op_type in ("CumSum", "TopK") else node.inputs


class Narrowing:
    """Called for each node of one graph, in order. Wide nodes left unused are pruned later."""

    def __init__(self, view: View, target: Target, opset: int) -> None:
        self.view, self.graph, self.target, self.opset = view, view.graph, target, opset
        self.ranges, self.lists = Ranges(self.graph), engines.Origins.of(self.graph).lists
        self.exact: dict[str, str] = {}
        """For an f64 value, a narrower one that equals it."""
        self.rounded: dict[str, tuple[NodeProto, Node]] = {}
        """For an f64 value, its node, if that would give its rounding to f32."""

    def __call__(self, proto: NodeProto, node: Node) -> list[NodeProto] | None:
        if node.domain or not node.inputs or self.lists.issuperset(node.outputs):
            return None
        m = Mend(proto, self.view.scope, self.opset)
        results = self._cast(m, node) if node.op_type == "Cast" else self._floats(m, proto, node)
        results = results or self._integers(m, node)
        return m.nodes(results) if results else None

    def _dtype(self, name: str) -> DType:
        return self.graph.tensor(name).dtype

    def _in(self, m: Mend, node: Node, wide: DType, narrow: DType) -> list[str]:
        """Add the node with its `wide` data as `narrow`."""
        for index, name in enumerate(_data(node)):
            if name and self._dtype(name) is wide:
                m.set_input(index, self._narrow(m, name, narrow))
        return m.keep()

    def _narrow(self, m: Mend, name: str, dtype: DType) -> str:
        name = self.exact.get(name, name)
        if (array := self.graph.tensor(name).array) is not None:
            return m.constant(array, CODES[dtype])
        maker = self.graph.makers.get(name)
        if (
            maker
            and maker.op_type == "Cast"
            and self._dtype(name).holds(self._dtype(maker.inputs[0]))
        ):
            name = maker.inputs[0]
        return name if self._dtype(name) is dtype else m.cast(name, CODES[dtype])

    def _integers(self, m: Mend, node: Node) -> list[str] | None:
        ge_op = engines.ge_op_of(node, self.graph)
        dtype = engines.ai_cpu_dtype(ge_op, self.target, lambda i: self._dtype(node.input(i)))
        if node.op_type == "NonZero" and dtype in (I64, F64):
            m.set_input(0, m.cast(m.input(0), TensorProto.BOOL))
            return m.keep()
        if dtype is not I64 or node.op_type not in _ON_INTEGERS:
            return None
        values = [*_data(node), *(() if node.op_type in _ORDERING else node.outputs)]
        reach = max(self.ranges(name).reach for name in values)
        if engines.is_on_ai_core(ge_op, self.target, I32) and reach <= I32.max:
            narrow = I32
        elif node.op_type in _ORDERING and reach <= _WHOLE_IN_F16:
            narrow = F32
        else:
            return None
        y, *rest = self._in(m, node, I64, narrow)
        return [y if node.op_type.startswith("Arg") else m.cast(y, TensorProto.INT64), *rest]

    def _is_exact(self, name: str) -> bool:
        if (array := self.graph.tensor(name).array) is None:
            return name in self.exact
        with np.errstate(over="ignore", under="ignore"):
            return np.array_equal(array.astype(np.float32), array, equal_nan=True)

    def _floats(self, m: Mend, proto: NodeProto, node: Node) -> list[str] | None:
        wide = [name for name in node.inputs if name and self._dtype(name) is F64]
        if not wide or not all(map(self._is_exact, wide)):
            return None
        if node.op_type in _ROUNDED_ONCE:
            self.rounded[node.outputs[0]] = proto, node
        if node.op_type not in _EXACT:
            return None
        y, *rest = self._in(m, node, F64, F32)
        if self._dtype(node.outputs[0]) is not F64:
            return [y, *rest]
        self.exact[node.outputs[0]] = y
        self.view.scope.types[y] = helper.make_tensor_type_proto(TensorProto.FLOAT, None)
        return [m.cast(y, TensorProto.DOUBLE), *rest]

    def _cast(self, m: Mend, node: Node) -> list[str] | None:
        (x,), (y,) = node.inputs, node.outputs
        if self._dtype(y) is F64 and F32.holds(self._dtype(x)):
            self.exact[y] = x
        elif x in self.exact and self._dtype(y) is not F64:
            return [m.cast(self._narrow(m, x, F32), node.get("to"))]
        elif x in self.rounded and self._dtype(y) is F32:
            proto, maker = self.rounded[x]
            inner = Mend(proto, self.view.scope, self.opset)
            results = self._in(inner, maker, F64, F32)
            m.before += inner.before
            return results
        return None
