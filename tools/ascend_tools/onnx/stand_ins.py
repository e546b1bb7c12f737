"""A copy of a model that onnxruntime can run, in which functions stand in for Huawei's nodes.

Each function is the standard spelling of the typed ops that the node is read as. All other nodes
stay as they are, so onnxruntime remains an independent judge of those.
"""

from pathlib import Path

from onnx import FunctionProto, NodeProto, helper
from xdsl.ir import SSAValue

from ascend_dialect.analysis.facts import Facts
from ascend_tools.onnx.accessors import imports_of
from ascend_tools.onnx.custom import FIRST_IR_WITH_FUNCTIONS, as_function
from ascend_tools.onnx.emission import emit
from ascend_tools.onnx.emitter import Emitter, Value, value_for
from ascend_tools.onnx.graph_reader import NpuReading
from ascend_tools.onnx.header import Header
from ascend_tools.onnx.importer import Importer
from ascend_tools.onnx.loading import ModelFile
from ascend_tools.onnx.ops.npu_nodes import is_npu_node
from ascend_tools.onnx.saving import save_whole
from ascend_tools.onnx.scopes import nested_nodes

_DOMAIN = "ascend_opt.stand_in"


def _function(call: NodeProto, reading: NpuReading, header: Header, facts: Facts) -> FunctionProto:
    e, values = Emitter(header), dict[SSAValue, Value]()
    e.facts = facts

    def value(ssa: SSAValue) -> Value:
        return values.setdefault(ssa, value_for(ssa))

    inputs = [x and value(x) for x in reading.inputs]
    for op in reading.ops:
        values.update(zip(op.results, emit(e, op, [*map(value, op.operands)])))
    return as_function(call, e, inputs, [*map(value, reading.results)])


def save_runnable(source: Path, path: Path) -> bool:
    """Write the copy, unless the model has no such node."""
    file = ModelFile(source)
    if not any(map(is_npu_node, nested_nodes(file.graph.node))):
        return False
    importer = Importer(twin := ModelFile(source), None)
    module, reader, model = importer.run({}), importer.reader, file.header
    header = Header(importer.header.model)
    # Import renames the values in bodies, so nodes are paired by their place.
    for node, read in zip(list(nested_nodes(file.graph.node)), nested_nodes(twin.graph.node)):
        reading = reader.npu_readings.get(tuple(read.output))
        if reading and all(map(module.is_ancestor, reading.ops)):
            # What is not used may not be modelled.
            used = [i for i, name in enumerate(read.output) if name in reader.used] or [0]
            reading = reading._replace(results=[reading.results[i] for i in used])
            node.output[:] = [node.output[i] for i in used]
            node.op_type, node.domain = f"{node.op_type}_{len(model.functions)}", _DOMAIN
            del node.attribute[:]
            model.functions.append(_function(node, reading, header, reader.build.tensor))
    model.opset_import.append(helper.make_opsetid(_DOMAIN, 1))
    if "" not in imports_of(model):
        model.opset_import.append(helper.make_opsetid("", header.opset))
    model.ir_version = max(model.ir_version, FIRST_IR_WITH_FUNCTIONS)
    save_whole(file, path)
    return True
