"""The ops of a function as the nodes of a graph and its bodies, with a name for each value."""

import math
from collections.abc import Iterable, Sequence

from onnx import AttributeProto, GraphProto, NodeProto, TensorProto, numpy_helper
from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation, SSAValue

from ascend_dialect.dtypes import F16, F32, OPAQUE
from ascend_dialect.errors import AscendError
from ascend_dialect.ir.names import input_ports, node_name, output_ports
from ascend_dialect.ir.regions import blocks_of, yielded
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops import OpaqueOp, RegionOp
from ascend_tools.onnx.emission import check_plain, emit
from ascend_tools.onnx.emitter import Body, Emitter, NewNode, Value
from ascend_tools.onnx.export_opaque import emit_opaque
from ascend_tools.onnx.inner_tensors import InnerTensors
from ascend_tools.onnx.saving import Weight
from ascend_tools.onnx.scopes import Names, rename_inside
from ascend_tools.onnx.validity import MAX_SHOWN_BYTES
from ascend_tools.onnx.value_types import export_type


def _printable(name: str) -> str:
    """A name from text may hold escapes that are no UTF-8, which protobuf refuses."""
    return name.encode(errors="replace").decode()


def _all_nodes(nodes: Iterable[NewNode]) -> Iterable[NewNode]:
    for node in nodes:
        yield node
        for body in (node.bodies or {}).values():
            yield from _all_nodes(body.nodes)


class GraphWriter:
    """Weights are the main graph's, and its bodies capture them. A body has its own copy of each
    small constant, since shape inference does not read those of another graph."""

    def __init__(self, func: FuncOp, emitter: Emitter) -> None:
        self.emitter = emitter
        self.names: dict[Value, str] = {}
        self.inner = InnerTensors(func)
        ports = (port.name for port in (*input_ports(func), *output_ports(func)))
        self.taken = Names([*ports, *map(_printable, self.inner.old_names.values())])
        self.weights: list[Weight] = []
        self._node_names: Names | None = None
        self._seen: set[str] = set()
        self._op_names: set[str] = set()
        self._parts: set[NewNode] = set()
        """The nodes that are named after their op. They give way to an op of the same name."""

    def emit(self, block: Block, values: dict[SSAValue, Value]) -> list[Value]:
        """Add the block's ops to the emitter, and give what it yields."""
        for op in block.ops:
            if op is not block.last_op:
                values.update(zip(op.results, self._op(op, values)))
        return [values[result] for result in yielded(block)]

    def _body(self, block: Block, values: dict[SSAValue, Value]) -> Body:
        e, outer = self.emitter, self.emitter.nodes
        check_plain([*block.args, *yielded(block)])
        inputs = [Value(tensor_of(x).dtype) for x in block.args]
        for argument, value in zip(block.args, inputs):
            self.inner.note(argument, value)
        values.update(zip(block.args, inputs))
        e.nodes = []
        # onnxruntime counts trips in place, so it would overwrite the count if that were an output.
        outputs = self.own_outputs(self.emit(block, values), inputs[1:])
        nodes, e.nodes = e.nodes, outer
        return Body(block, inputs, nodes, outputs)

    def own_outputs(self, results: Sequence[Value], others: Iterable[Value] = ()) -> list[Value]:
        """Distinct outputs, each made by one of the emitter's nodes or among `others`."""
        e, outputs = self.emitter, list[Value]()
        free = {*others, *(value for node in e.nodes for value in node.outputs)}
        for value in results:
            if value in free:
                free.remove(value)
            elif _is_small(value):
                e.nodes.append(
                    NewNode("Constant", [], [own := Value(value.dtype)], {"value": value})
                )
                value = own
            else:
                value = e("Identity", value)
            outputs.append(value)
        return outputs

    def _op(self, op: Operation, values: dict[SSAValue, Value]) -> list[Value]:
        operands = [values[operand] for operand in op.operands]
        blocks = blocks_of(op) if isinstance(op, RegionOp) else ()
        bodies = [self._body(block, values) for block in blocks]
        emitter, first = self.emitter, len(self.emitter.nodes)
        try:
            if isinstance(op, OpaqueOp):
                results = emit_opaque(emitter, op, operands)
            else:
                results = emit(emitter, op, operands, bodies)
        except AscendError as error:
            raise AscendError(f"cannot write '{op.name}' as ONNX: {error}", op) from error
        name, nodes = node_name(op) or "", emitter.nodes[first:]
        if name and nodes:
            helpers = ("Cast", "Constant", "Transpose")
            # Where an f16 op is spelled out in f32, the name stays with a node in f16.
            widens = any(each.dtype is F16 for each in results[:1])
            own = (
                node
                for node in nodes
                if node.op_type not in helpers
                and not (widens and any(y and y.dtype is F32 for y in node.outputs[:1]))
            )
            main = next(own, nodes[-1])
            for node in nodes:
                node.name = name if node is main else f"{name}/{node.op_type}"
            self._op_names.add(name)
            self._parts.update(node for node in nodes if node is not main)
        for ssa, result in zip(op.results, results):
            self.inner.note(ssa, result)
            if result.constant is not None:
                result.wish = result.wish or name
        return results

    def define(self, value: Value, name: str) -> None:
        self.names[value] = name
        if value.constant is not None:
            code, shape, source = value.constant
            header = TensorProto(name=name, data_type=code, dims=shape)
            self.weights.append(Weight(header, source()))

    def _new_name(self, value: Value, wish: str) -> str:
        wish = (_printable(value.wish) or wish) + self.inner.suffix
        return _printable(self.inner.kept.pop(value, "")) or self.taken.fresh(wish)

    def name(self, value: Value | None, wish: str = "const") -> str:
        if value is not None and value not in self.names:
            self.define(value, self._new_name(value, wish))
        return "" if value is None else self.names[value]

    def write_nodes(
        self, nodes: Sequence[NewNode], graph: GraphProto, is_body: bool = False
    ) -> None:
        copies: dict[Value, str] = {}
        if self._node_names is None:
            self._node_names = Names(_printable(node.name) for node in _all_nodes(nodes))

        def read(value: Value | None) -> str:
            if not (is_body and value and _is_small(value)):
                return self.name(value)
            if value not in copies:
                copies[value] = self._new_name(value, "const")
                graph.initializer.append(numpy_helper.from_array(value.array(), copies[value]))
            return copies[value]

        for node in nodes:
            proto: NodeProto = graph.node.add()
            node.describe(proto)
            if node.captured is not None:
                captured = {name: read(value) for name, value in node.captured.items()}
                rename_inside(proto, captured, self.taken.fresh)
            proto.ClearField("name")
            if node.name:
                name = _printable(node.name)
                is_taken = name in self._seen or (node in self._parts and name in self._op_names)
                proto.name = self._node_names.fresh(name) if is_taken else name
                self._seen.add(proto.name)
            stem = proto.name or node.op_type
            proto.input[:] = map(read, node.inputs)
            for key, body in (node.bodies or {}).items():
                attribute = proto.attribute.add(name=key, type=AttributeProto.GRAPH)
                self._write_body(body, attribute.g, self.taken.fresh(f"{stem}_{key}"))
            proto.output[:] = [
                self.name(y, f"{stem}_output_{i}") for i, y in enumerate(node.outputs)
            ]
        self._describe(nodes, graph)

    def _write_body(self, body: Body, graph: GraphProto, name: str) -> None:
        graph.name = name
        for index, (value, ssa) in enumerate(zip(body.inputs, body.block.args)):
            own = self.name(value, f"{name}_input_{index}")
            graph.input.add(name=own, type=export_type(ssa.type))
        for index, (value, ssa) in enumerate(zip(body.outputs, yielded(body.block))):
            own = self.name(value, f"{name}_output_{index}")
            graph.output.add(name=own, type=export_type(ssa.type))
        self.write_nodes(body.nodes, graph, is_body=True)

    def _describe(self, nodes: Sequence[NewNode], graph: GraphProto) -> None:
        e, ports = self.emitter, {value.name for value in graph.output}
        made = (value for node in nodes for value in node.outputs if value)
        inner = {value: name for value in made if (name := self.names[value]) not in ports}
        for value in [each for each in inner if each in e.declared]:
            graph.value_info.add(name=inner.pop(value), type=e.declared[value].type)
        if e.header.is_valid:  # Else nothing would notice if ONNX's inference disagreed.
            graph.value_info.extend(self.inner.describe(inner, e.facts))


def _is_small(value: Value) -> bool:
    if value.constant is None or value.dtype is OPAQUE:
        return False
    return math.prod(value.constant.shape) * value.dtype.size <= MAX_SHOWN_BYTES
