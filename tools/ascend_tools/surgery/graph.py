"""The edits, made on a module. An ONNX file gets them before import, in `onnx/editing.py`."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, ModuleOp
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from ascend_dialect import AscendError
from ascend_dialect.dtypes import OPAQUE
from ascend_dialect.ir.graph import main_function
from ascend_dialect.ir.input_shapes import fix_input_shapes
from ascend_dialect.ir.names import (
    Port,
    input_ports,
    name_location,
    node_name,
    output_ports,
    set_tensor_name,
    tensor_name,
)
from ascend_dialect.ir.tensors import layout_of, tensor_of
from ascend_dialect.ops import ConstOp, DependOp
from ascend_tools.surgery.edits import Edits
from ascend_tools.surgery.outputs import find_outputs

ResultPorts: TypeAlias = Callable[[Operation], Sequence[int]]
"""Which outputs of its node an op's results are."""


def apply_edits(module: ModuleOp, edits: Edits, result_ports: ResultPorts) -> None:
    """Edit the main function in place."""
    if edits.out_nodes:
        _cut(main_function(module), edits.out_nodes, result_ports)
    if edits.input_values:
        _make_constants(module, edits)
    if edits.input_shapes or edits.changes_interface:
        fix_input_shapes(module, {} if edits.input_values else edits.input_shapes)


def _make_constants(module: ModuleOp, edits: Edits) -> None:
    from ascend_tools.surgery.inputs import constant_inputs  # It needs numpy.

    func = main_function(module)
    ports, tensors = input_ports(func), [tensor_of(argument) for argument in func.args]
    dtypes = [None if tensor.dtype is OPAQUE else tensor.dtype.numpy for tensor in tensors]
    arrays, shapes = constant_inputs(ports, tensors, dtypes, edits)
    fix_input_shapes(module, shapes)
    block, kept = func.body.blocks[0], list[DictionaryAttr]()
    for index, (port, argument) in enumerate(list(zip(ports, func.args))):
        if port.name not in arrays:  # Without a name of its own, it would get its new position's.
            own = func.arg_attrs.data[index].data if func.arg_attrs else {}
            kept.append(DictionaryAttr({**port.attributes(), **own}))
            continue
        if argument.first_use is not None:
            const = ConstOp.from_array(arrays[port.name], layout_of(argument))
            const.location = name_location(port.name)
            set_tensor_name(const.y, port.name)
            Rewriter.insert_op(const, InsertPoint.at_start(block))
            argument.replace_all_uses_with(const.y)
        block.erase_arg(argument)
    func.arg_attrs = ArrayAttr(kept) if kept else None
    func.update_function_type()


def _cut(func: FuncOp, entries: Sequence[str], result_ports: ResultPorts) -> None:
    block = func.body.blocks[0]
    if len(func.body.blocks) > 1 or not isinstance(end := block.last_op, ReturnOp):
        raise AscendError("--out-nodes needs a function of one block", func)
    ports = [*zip(output_ports(func), end.operands), *zip(input_ports(func), func.args)]
    tensors: dict[str, list[SSAValue]] = defaultdict(list)
    for value in (*func.args, *(result for op in block.ops for result in op.results)):
        if name := tensor_name(value):
            tensors[name].append(value)
    tensors.update((port.name, [value]) for port, value in reversed(ports))

    def outputs(op: Operation) -> dict[int, SSAValue]:
        return dict(zip(result_ports(op), op.results))

    # The conversions and constants that serve a node bear its name too, and come before it.
    named = ((node_name(op), op) for op in block.ops if not isinstance(op, DependOp))
    nodes = {name: [partial(outputs, op)] for name, op in named if name}
    nodes |= {port.name: [partial(dict, {0: x})] for port, x in ports[len(end.operands) :]}
    found = find_outputs(entries, tensors, nodes)

    old = {value: port._replace(default=None) for port, value in reversed(ports)}
    new = [old.get(value) or Port(tensor_name(value) or entry) for value, entry in found.items()]
    end.operands = list(found)
    func.res_attrs = ArrayAttr(DictionaryAttr(port.attributes()) for port in new)
    for op in list(block.ops)[-2::-1]:
        if all(result.first_use is None for result in op.results):
            block.erase_op(op)
    func.update_function_type()
