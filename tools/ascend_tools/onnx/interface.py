"""The inputs and outputs of an exported model: as declared, wherever the graph does not object."""

from onnx import GraphProto, TypeProto, ValueInfoProto
from xdsl.dialects.func import FuncOp
from xdsl.ir import SSAValue

from ascend_dialect.analysis.facts import Facts
from ascend_dialect.errors import AscendError
from ascend_dialect.ir.dims import Dim
from ascend_dialect.ir.names import Port, input_ports, output_ports
from ascend_tools.onnx.value_types import export_type, shape_of


def _from_port(port: Port, type: TypeProto) -> ValueInfoProto:
    """For a graph that was typed in MLIR, or edited there."""
    if not type.WhichOneof("value"):
        raise AscendError(f"ONNX has no type like that of '{port.name}'")
    if type.HasField("tensor_type") and shape_of(type) is None:
        raise AscendError(f"ONNX needs the rank of '{port.name}' to be known")
    for dim, name in zip(type.tensor_type.shape.dim, port.dims):
        if name and not dim.HasField("dim_value"):
            dim.dim_param = name
    return ValueInfoProto(name=port.name, type=type)


def _merged(declared: ValueInfoProto, port: Port, ours: TypeProto, fix: bool) -> ValueInfoProto:
    """With `fix`, a size that is known takes the place of a symbolic name."""
    merged = ValueInfoProto()
    merged.CopyFrom(declared)
    known, said = shape_of(ours), shape_of(declared.type)
    if not ours.HasField("tensor_type"):
        return merged
    is_same = ours.tensor_type.elem_type == declared.type.tensor_type.elem_type
    if known is None:
        merged.type.tensor_type.elem_type = ours.tensor_type.elem_type
    elif said is None or len(known) != len(said) or not is_same:
        merged.type.CopyFrom(_from_port(port, ours).type)
    else:
        for dim, size, old in zip(merged.type.tensor_type.shape.dim, known, said):
            if size is not None and fix:
                dim.dim_value = size
            elif size is not None and old not in (None, size):
                dim.ClearField("dim_value")  # ONNX's inference may side with either.
    return merged


def describe_interface(
    func: FuncOp, results: list[SSAValue], facts: Facts, declared: GraphProto
) -> tuple[list[ValueInfoProto], list[ValueInfoProto]]:
    known = {each.name: each for each in declared.input}
    inputs: list[ValueInfoProto] = []
    names: dict[Dim, str] = {}
    is_resized = len(known) > len(func.args)  # An input has become a constant.
    for port, argument in zip(input_ports(func), func.args):
        type, old = export_type(argument.type), known.get(port.name)
        inputs.append(_merged(old, port, type, fix=True) if old else _from_port(port, type))
        if old and shape_of(inputs[-1].type) != shape_of(type):  # It was made dynamic in text.
            inputs[-1].type.CopyFrom(_from_port(port, type).type)
        is_resized |= old is not None and inputs[-1] != old
        names.update(zip(facts(argument).shape or (), port.dims))
    known = {each.name: each for each in declared.output}
    outputs: list[ValueInfoProto] = []
    for port, result in zip(output_ports(func), results):
        if old := known.get(port.name):
            outputs.append(_merged(old, port, export_type(result.type), is_resized))
        else:
            tensor = facts(result)
            dims = port.dims or tuple(names.get(dim, "") for dim in tensor.shape or ())
            outputs.append(_from_port(port._replace(dims=dims), export_type(result.type, tensor)))
    return inputs, outputs
