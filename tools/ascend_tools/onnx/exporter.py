"""A module as an ONNX model."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

from onnx import ModelProto, TensorProto, helper
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import SSAValue

from ascend_dialect.errors import AscendError
from ascend_dialect.ir.constants import source_of
from ascend_dialect.ir.graph import main_function
from ascend_dialect.ir.names import input_ports, output_ports
from ascend_dialect.ir.tensors import tensor_of
from ascend_tools.atc.graph import Graph
from ascend_tools.atc.profile import ForAtc
from ascend_tools.onnx.accessors import domain_of
from ascend_tools.onnx.atc_graph import View, name_apart
from ascend_tools.onnx.custom import add_functions
from ascend_tools.onnx.emission import check_plain
from ascend_tools.onnx.emitter import Emitter, Value
from ascend_tools.onnx.export_opaque import check_opaque_ops
from ascend_tools.onnx.for_atc import Written, export_for_atc
from ascend_tools.onnx.graph_writer import GraphWriter
from ascend_tools.onnx.header import Header, input_files
from ascend_tools.onnx.interface import describe_interface
from ascend_tools.onnx.local_functions import write_functions
from ascend_tools.onnx.saving import Weight, save
from ascend_tools.onnx.scopes import nested_nodes
from ascend_tools.onnx.validity import ensure_branches_load, ensure_valid
from ascend_tools.onnx.value_types import CODES


def write(
    module: ModuleOp,
    path: Path | str,
    opset: int | None = None,
    check: Callable[[Path], None] | None = None,
    atc: ForAtc | None = None,
    inspect: Callable[[Graph], None] | None = None,
) -> Counter[str]:
    """Export the main function, and count its nodes by type.

    `inspect` sees the graph and `check` the whole file first, and either may raise to stop that.
    """
    model, weights = _written(module, opset, atc)
    nodes = Counter(x.op_type for x in nested_nodes(model.graph.node) if x.op_type != "Constant")
    if inspect:
        inspect(View(model, weights).graph)
    save(model, weights, Path(path), input_files(module), check)
    return nodes


def graph_as_written(module: ModuleOp, opset: int | None, atc: ForAtc | None) -> Graph:
    return View(*_written(module, opset, atc)).graph


def _written(module: ModuleOp, opset: int | None, atc: ForAtc | None) -> Written:
    if atc:
        return export_for_atc(module, opset, atc, partial(_export, module))
    return _export(module, Header.of(module, opset))


def _export(module: ModuleOp, header: Header) -> Written:
    exporter = _Exporter(main_function(module), header)
    model, weights = exporter.run()
    write_functions(module, model, exporter.emitter)
    add_functions(model, exporter.emitter)
    name_apart(model.graph)
    ensure_branches_load(model, weights)
    if header.is_valid:
        try:
            ensure_valid(model, weights)
        except AscendError:
            check_opaque_ops(module, header)
            raise
    return model, weights


def _check_port_names(func: FuncOp) -> None:
    """MLIR text and GE's attributes may hold any bytes."""
    for port in (*input_ports(func), *output_ports(func)):
        try:
            "".join((port.name, *port.dims)).encode()
        except UnicodeEncodeError:
            message = f"ONNX needs UTF-8 for the name and the dimensions of {port.name!r}"
            raise AscendError(message, func) from None


class _Exporter:
    def __init__(self, func: FuncOp, header: Header) -> None:
        self.func, self.header = func, header
        self.emitter = Emitter(header)
        self.writer = GraphWriter(func, self.emitter)
        self.ports: dict[str, Value] = {}

    def run(self) -> tuple[ModelProto, list[Weight]]:
        func, model = self.func, self.header.model
        end = func.body.block.last_op if len(func.body.blocks) == 1 else None
        if not isinstance(end, ReturnOp):
            raise AscendError("ONNX can hold only a function of one block", func)
        check_plain([*func.args, *end.operands])
        _check_port_names(func)
        values = self._arguments()
        for port, result in zip(output_ports(func), self.writer.emit(func.body.block, values)):
            self._name_output(port.name, result)
        graph = model.graph
        inputs, outputs = describe_interface(func, [*end.operands], self.emitter.facts, graph)
        defaults = [
            tensor for tensor in graph.initializer if tensor.name in self.writer.names.values()
        ]
        for field, entries in (("input", inputs), ("output", outputs), ("initializer", defaults)):
            graph.ClearField(field)
            getattr(graph, field).extend(entries)
        if not graph.name:
            graph.name = func.sym_name.data
        self.writer.write_nodes(self.emitter.nodes, graph)
        self._versions(model)
        return model, self.writer.weights

    def _arguments(self) -> dict[SSAValue, Value]:
        values: dict[SSAValue, Value] = {}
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
                self.writer.weights.append(Weight(header, source_of(default, tensor)))
            self.writer.names[value] = port.name
        return values

    def _name_output(self, name: str, value: Value) -> None:
        if self.ports.get(name) is value:
            return
        if self.ports.setdefault(name, value) is not value:
            raise AscendError(f"two different values are called '{name}'", self.func)
        if self.writer.names.get(value, name) != name:
            value = self.emitter("Identity", value)
        if value not in self.writer.names:
            self.writer.define(value, name)

    def _versions(self, model: ModelProto) -> None:
        header = self.header
        nodes = list(nested_nodes(model.graph.node))
        standard = [entry for entry in model.opset_import if not domain_of(entry)]
        if not standard and any(not domain_of(node) for node in nodes):
            standard = [model.opset_import.add(domain="")]
        for entry in standard:
            entry.version = header.target
        declared = {"", *(entry.domain for entry in model.opset_import)}
        used = {domain_of(node) for node in nodes}  # A fusion may have added one.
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
