"""Inlining: a model's own functions, and the functions by which ONNX defines standard ops."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from onnx import AttributeProto, FunctionProto, NodeProto, TensorProto, TypeProto, defs, helper
from onnx.parser import parse_function

from ascend_dialect.errors import AscendError
from ascend_tools.onnx.accessors import attribute_of
from ascend_tools.onnx.scopes import nested_nodes, rename_node
from ascend_tools.onnx.value_types import shape_of


def bind_attributes(nodes: Sequence[NodeProto], given: Mapping[str, AttributeProto]) -> None:
    """Resolve references to the caller's attributes. One without a value is dropped."""
    for node in list(nested_nodes(nodes)):
        for index, attribute in reversed(list(enumerate(node.attribute))):
            name, reference = attribute.name, attribute.ref_attr_name
            if reference in given:
                attribute.CopyFrom(given[reference])
                attribute.name = name
            elif reference:
                del node.attribute[index]


def inlined(
    call: NodeProto, function: FunctionProto, fresh: Callable[[str], str]
) -> list[NodeProto]:
    """The nodes that stand for a call. `fresh` names their inner values."""
    if len(call.input) > len(function.input) or len(call.output) > len(function.output):
        raise AscendError(f"the call of {call.op_type} has too many inputs or outputs")
    nodes = list(FunctionProto(node=function.node).node)
    names = dict.fromkeys(function.input, "") | dict(zip(function.input, call.input))
    copies: list[NodeProto] = []
    for formal, actual in zip(function.output, call.output):
        if actual and names.setdefault(formal, actual) != actual:  # An input, or returned twice.
            copies.append(helper.make_node("Identity", [names[formal]], [actual]))
    for node in nodes:
        names.update((name, fresh(name)) for name in node.output if name and name not in names)
        rename_node(node, names, fresh)
    bind_attributes(
        nodes, {each.name: each for each in (*function.attribute_proto, *call.attribute)}
    )
    return nodes + copies


def _layer_norm(node: NodeProto, opset: int, x: TypeProto) -> FunctionProto:
    """ONNX's own definition flattens the scale and the offset, which then no longer broadcast."""
    axis, shape = attribute_of(node, "axis", -1), shape_of(x)
    if axis >= 0 and shape is None:
        raise AscendError("its operand's rank is unknown")
    own, stash = x.tensor_type.elem_type, attribute_of(node, "stash_type", TensorProto.FLOAT)
    make, axes = helper.make_node, [*range(axis if axis < 0 else axis - len(shape or ()), 0)]
    has_offset = any(node.input[2:])
    nodes = [
        make("Constant", [], ["tiny"], value_float=attribute_of(node, "epsilon", 1e-5)),
        make("Cast", ["tiny"], ["epsilon"], to=own if own == TensorProto.DOUBLE else stash),
        make("Cast", ["x"], ["wide"], to=own if own == TensorProto.DOUBLE else stash),
        make("ReduceMean", ["wide"], ["mean"], axes=axes),
        make("Sub", ["wide", "mean"], ["centred"]),
        make("Mul", ["centred", "centred"], ["squares"]),
        make("ReduceMean", ["squares"], ["variance"], axes=axes),
        make("Add", ["variance", "epsilon"], ["padded"]),
        make("Sqrt", ["padded"], ["deviation"]),
        make("Div", ["centred", "deviation"], ["standard"]),
        make("Cast", ["standard"], ["narrow"], to=own),
        make("Mul", ["narrow", "scale"], ["scaled" if has_offset else "y"]),
    ]
    if has_offset:
        nodes.append(make("Add", ["scaled", "offset"], ["y"]))
    if any(node.output[1:]):
        nodes.append(make("Reciprocal", ["deviation"], ["inverse"]))
        nodes += (make("Cast", [each], [f"{each}_out"], to=stash) for each in ("mean", "inverse"))
    ports = ["x", "scale", "offset"], ["y", "mean_out", "inverse_out"]
    return helper.make_function("", node.op_type, *ports, nodes, [helper.make_opsetid("", opset)])


_AFFINE_AXIS = """
    k# = Constant<value_int = {axis}>()
    n# = Gather(size, k#)
    i# = Range(zero, n#, one)
    last# = Sub(n#, one)
    twice# = Add(i#, i#)
    whole# = Max({whole}#, one)
    gap# = Sub(whole#, {whole}#)
    middle# = Sub(last#, gap#)
    steps# = Sub(twice#, middle#)
    a# = Cast<to = {wide}>(steps#)
    b# = Cast<to = {wide}>(whole#)
    places# = Div(a#, b#)
    line# = Constant<value_ints = {line}>()
    along# = Reshape(places#, line#)
    column# = Expand(along#, image)
"""
_AFFINE_GRID = """<domain: "", opset_import: ["": 13]> AffineGrid (theta, size) => (grid) {{
    zero = Constant<value_int = 0>()
    one = Constant<value_int = 1>()
    ones = Constant<value_ints = [1]>()
    spatial = Constant<value_ints = {spatial}>()
    sizes = Gather(size, spatial)
    image = Concat<axis = 0>(sizes, ones)
    {axes}
    unit = Cast<to = {wide}>(one)
    units = Expand(unit, image)
    points = Concat<axis = -1>({columns}, units)
    matrices = Cast<to = {wide}>(theta)
    turned = Transpose<perm = [0, 2, 1]>(matrices)
    inner = Constant<value_ints = {inner}>()
    spread = Unsqueeze(turned, inner)
    moved = MatMul(points, spread)
    grid = Cast<to = {own}>(moved)
}}"""


def _affine_grid(node: NodeProto, theta: TypeProto, size: TypeProto) -> FunctionProto:
    """ONNX's own definition has a branch for each rank, and the other rank's is not valid.

    ONNX leaves open where an aligned axis of one element lies. It is at 1 here, as in onnxruntime.
    """
    rows, length = (shape_of(theta) or [None] * 3)[-2], (shape_of(size) or [None])[0]
    if (count := rows or (length or 0) - 2) not in (2, 3):
        raise AscendError("its number of dimensions is unknown")
    own, spatial = theta.tensor_type.elem_type, [*range(2, 2 + count)]
    wide = own if own == TensorProto.DOUBLE else TensorProto.FLOAT
    aligns = attribute_of(node, "align_corners")
    axes = (
        _AFFINE_AXIS.replace("#", str(axis)).format(
            axis=axis,
            wide=wide,
            whole="last" if aligns else "n",
            line=[-1, *[1] * (count + 2 - axis)],
        )
        for axis in spatial
    )
    columns = ", ".join(f"column{axis}" for axis in reversed(spatial))
    parts = {"axes": "".join(axes), "columns": columns, "inner": [*range(1, count)]}
    return parse_function(_AFFINE_GRID.format(spatial=spatial, wide=wide, own=own, **parts))


def definition(node: NodeProto, opset: int, types: Sequence[TypeProto]) -> FunctionProto:
    """A standard op in terms of others. The function may be in an older opset than `opset`."""
    schema: Any = defs.get_schema(node.op_type, opset)
    fixed = [each for each in schema.function_opset_versions if each <= opset]
    typed = [each for each in schema.context_dependent_function_opset_versions if each <= opset]
    if typed and not all(type.WhichOneof("value") for name, type in zip(node.input, types) if name):
        raise AscendError("the type of an operand is unknown")
    if node.op_type == "LayerNormalization":
        return _layer_norm(node, 17, types[0])
    if node.op_type == "AffineGrid":
        return _affine_grid(node, *types)
    if node.op_type == "RotaryEmbedding" and 0 in (shape_of(types[1]) or ()):
        raise AscendError("its tables are empty")  # The definition's Reshape would misread the 0.
    if typed:
        data = schema.get_context_dependent_function_with_opset_version(
            max(typed), node.SerializeToString(), [type.SerializeToString() for type in types]
        )
    else:
        data = schema.get_function_with_opset_version(max(fixed)) if fixed else b""
    function = FunctionProto.FromString(data)
    if not function.node:
        raise AscendError("ONNX has no definition of this form")
    defaults = (each.default_value for each in schema.attributes.values())
    function.attribute_proto.extend(each for each in defaults if each.type)
    return function
