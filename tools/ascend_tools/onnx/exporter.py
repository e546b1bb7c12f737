"""A module as an ONNX model."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from onnx import GraphProto, ModelProto, NodeProto, TensorProto, helper
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Operation, SSAValue

from ascend_dialect.errors import AscendError
from ascend_dialect.ir.constants import source_of
from ascend_dialect.ir.graph import main_function
from ascend_dialect.ir.names import input_ports, node_name, output_ports
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops import OpaqueOp
from ascend_tools.onnx import opaque
from ascend_tools.onnx.custom import add_functions
from ascend_tools.onnx.emission import check_plain, emit
from ascend_tools.onnx.emitter import Emitter, Value, value_for
from ascend_tools.onnx.export_opaque import emit_opaque
from ascend_tools.onnx.header import Header, domain_of, input_files
from ascend_tools.onnx.inner_tensors import InnerTensors
from ascend_tools.onnx.interface import describe_interface
from ascend_tools.onnx.saving import Weight, save
from ascend_tools.onnx.scopes import Names, rename_inside
from ascend_tools.onnx.validity import ensure_valid
from ascend_tools.onnx.value_types import CODES

UNWRITABLE = 1000
"""The size of an op that ONNX cannot hold, so that no fusion makes one out of ops that it can."""


def write(
    module: ModuleOp,
    path: Path | str,
    opset: int | None = None,
    check: Callable[[Path], None] | None = None,
) -> Counter[str]:
    """Export the main function, and count its nodes by type.

    `check` sees the whole model first, and may raise to stop that.
    """
    header = Header.of(module, opset)
    model, weights = _Exporter(main_function(module), header).run()
    nodes = Counter(node.op_type for node in model.graph.node if node.op_type != "Constant")
    if header.is_valid:
        ensure_valid(model, weights)
    save(model, weights, Path(path), input_files(module), check)
    return nodes


def size_of(module: ModuleOp, opset: int | None = None) -> Callable[[Operation], int]:
    """How many nodes `write` makes of an op, which need not be in a block yet."""
    header = Header.of(module, opset)

    def size(op: Operation) -> int:
        if isinstance(op, OpaqueOp):
            return int(not opaque.is_initializer(op) and op.op_type != "Constant")
        emitter = Emitter(header)
        try:
            emit(emitter, op, [value_for(operand) for operand in op.operands])
        except AscendError:
            return UNWRITABLE
        return len(emitter.nodes)

    return size


class _Exporter:
    def __init__(self, func: FuncOp, header: Header) -> None:
        self.func, self.header = func, header
        self.emitter = Emitter(header)
        self.names: dict[Value, str] = {}
        self.inner = InnerTensors(func)
        ports = (port.name for port in (*input_ports(func), *output_ports(func)))
        self.taken = Names([*ports, *map(_printable, self.inner.old_names.values())])
        self.weights: list[Weight] = []

    def run(self) -> tuple[ModelProto, list[Weight]]:
        func, model = self.func, self.header.model
        end = func.body.block.last_op if len(func.body.blocks) == 1 else None
        if not isinstance(end, ReturnOp):
            raise AscendError("ONNX can hold only a function of one block", func)
        check_plain([*func.args, *end.operands])
        values = self._arguments()
        for op in func.body.block.ops:
            if op is not end:
                values.update(zip(op.results, self._op(op, [values[v] for v in op.operands])))
        for port, result in zip(output_ports(func), end.operands):
            self._name_output(port.name, values[result])
        graph = model.graph
        inputs, outputs = describe_interface(func, [*end.operands], self.emitter.facts, graph)
        defaults = [tensor for tensor in graph.initializer if tensor.name in self.names.values()]
        for field, entries in (("input", inputs), ("output", outputs), ("initializer", defaults)):
            graph.ClearField(field)
            getattr(graph, field).extend(entries)
        if not graph.name:
            graph.name = func.sym_name.data
        self._nodes(graph)
        self._versions(model)
        add_functions(model, self.emitter)
        return model, self.weights

    def _arguments(self) -> dict[SSAValue, Value]:
        values: dict[SSAValue, Value] = {}
        self.ports: dict[str, Value] = {}
        for port, argument in zip(input_ports(self.func), self.func.args):
            if port.name in self.ports:
                raise AscendError(f"two inputs are called '{port.name}'", self.func)
            tensor = tensor_of(argument)
            values[argument] = self.ports[port.name] = value = Value(tensor.dtype)
            if (default := port.default) is not None:
                if tensor.static_shape is None:
                    raise AscendError(f"the default of '{port.name}' needs a static shape")
                header = TensorProto(
                    name=port.name, data_type=CODES[tensor.dtype], dims=tensor.static_shape
                )
                self.weights.append(Weight(header, source_of(default, tensor)))
            self.names[value] = port.name
        return values

    def _op(self, op: Operation, operands: Sequence[Value]) -> list[Value]:
        emitter, first = self.emitter, len(self.emitter.nodes)
        try:
            if isinstance(op, OpaqueOp):
                results = emit_opaque(emitter, op, operands, self.header)
            else:
                results = emit(emitter, op, operands)
        except AscendError as error:
            raise AscendError(f"cannot write '{op.name}' as ONNX: {error}", op) from error
        name, nodes = node_name(op) or "", emitter.nodes[first:]
        if name and nodes:
            helpers = ("Cast", "Constant", "Transpose")
            main = next((node for node in nodes if node.op_type not in helpers), nodes[-1])
            for node in nodes:
                node.name = name if node is main else f"{name}/{node.op_type}"
        for ssa, result in zip(op.results, results):
            self.inner.note(ssa, result)
            if result.constant is not None:
                result.wish = result.wish or name
        return results

    def _name_output(self, name: str, value: Value) -> None:
        if self.ports.get(name) is value:
            return
        if self.ports.setdefault(name, value) is not value:
            raise AscendError(f"two different values are called '{name}'", self.func)
        if self.names.get(value, name) != name:
            value = self.emitter("Identity", value)
        if value not in self.names:
            self._define(value, name)

    def _define(self, value: Value, name: str) -> None:
        self.names[value] = name
        if value.constant is not None:
            code, shape, source = value.constant
            self.weights.append(
                Weight(TensorProto(name=name, data_type=code, dims=shape), source())
            )

    def _name(self, value: Value | None, wish: str = "const") -> str:
        if value is not None and value not in self.names:
            wish = (_printable(value.wish) or wish) + self.inner.suffix
            self._define(
                value, _printable(self.inner.kept.get(value, "")) or self.taken.fresh(wish)
            )
        return "" if value is None else self.names[value]

    def _nodes(self, graph: GraphProto) -> None:
        node_names, seen = Names(_printable(node.name) for node in self.emitter.nodes), set[str]()
        for node in self.emitter.nodes:
            proto: NodeProto = graph.node.add()
            node.describe(proto)
            if node.opaque is not None:
                captured = {name: self._name(value) for name, value in node.opaque[1].items()}
                rename_inside(proto, captured, self.taken.fresh)
            proto.ClearField("name")
            if node.name:
                name = _printable(node.name)
                proto.name = node_names.fresh(name) if name in seen else name
                seen.add(name)
            stem = proto.name or node.op_type
            proto.input[:] = [self._name(value) for value in node.inputs]
            proto.output[:] = [
                self._name(y, f"{stem}_output_{i}") for i, y in enumerate(node.outputs)
            ]
        inner = {value: name for value, name in self.names.items() if name not in self.ports}
        for value, declared in self.emitter.declared.items():
            if value in inner:
                graph.value_info.add(name=inner.pop(value), type=declared.type)
        if self.header.is_valid:  # Else nothing would notice if ONNX's inference disagreed.
            graph.value_info.extend(self.inner.describe(inner, self.emitter.facts))

    def _versions(self, model: ModelProto) -> None:
        header = self.header
        standard = [entry for entry in model.opset_import if entry.domain in ("", "ai.onnx")]
        if not standard and any(not domain_of(node) for node in model.graph.node):
            standard = [model.opset_import.add(domain="")]
        for entry in standard:
            entry.version = header.target
        declared = {"", *(entry.domain for entry in model.opset_import)}
        used = {domain_of(node) for node in model.graph.node}  # A fusion may have added one.
        model.opset_import.extend(
            helper.make_opsetid(domain, header.opsets[domain])
            for domain in sorted(header.opsets.keys() - declared)
            if domain in used or header.converts or not model.ir_version
        )
        if header.converts or not model.ir_version:
            del model.functions[:]  # Their calls were inlined.
            needed = helper.find_min_ir_version_for(standard, ignore_unknown=True)
            model.ir_version = max(model.ir_version, needed)
        # From version 4 on, an initializer need not be an input.
        model.ir_version = max(model.ir_version, 4)


def _printable(name: str) -> str:
    """A name from text may hold escapes that are no UTF-8, which protobuf refuses."""
    return name.encode(errors="replace").decode()
