"""Loop and Scan, for which ATC has no parser, as one copy of the body for each trip."""

from collections.abc import Sequence

from onnx import GraphProto, TensorProto, helper

from ascend_tools.onnx.constant_nodes import constant_node
from ascend_tools.onnx.mends.mend import Mend, check_unrolled_size, is_true, mends
from ascend_tools.onnx.opaque import operand_names
from ascend_tools.onnx.scopes import defined_names, nested_nodes, rename_node
from ascend_tools.onnx.steps import need
from ascend_tools.onnx.validity import type_fault
from ascend_tools.onnx.value_types import shape_of


def _prepare(m: Mend, body: GraphProto, trips: int) -> None:
    """Check the size, and move the body's initializers out, for all its copies to share."""
    check_unrolled_size(trips * (len(list(nested_nodes(body.node))) + 1))
    m.before += (constant_node(tensor, tensor.name) for tensor in body.initializer)
    need(not body.sparse_initializer, "its body has a sparse initializer")
    del body.initializer[:]


def _trip(m: Mend, body: GraphProto, inputs: Sequence[str], number: int) -> list[str]:
    """Add a copy of the body, and give its outputs."""
    fresh, copy = m.scope.names.fresh, GraphProto(node=body.node, value_info=body.value_info)
    names = {name: fresh(name) for name in defined_names(copy)}
    for value in copy.value_info:
        if value.name in names:
            value.name = names[value.name]
            m.declared.append(value)
    names.update(zip((value.name for value in body.input), inputs, strict=True))
    for node in copy.node:
        rename_node(node, names, fresh)
        node.name = f"{number}/{node.name or node.op_type}"
    m.before += copy.node
    return [names.get(value.name, value.name) for value in body.output]


def _goes_on(m: Mend, body: GraphProto) -> bool:
    """Whether the body's condition is always true, given that the first one is."""
    copied = {
        x.output[0]: x.input[0] for x in body.node if x.op_type == "Identity" and not x.domain
    }
    name = body.output[0].name
    while name in copied:
        name = copied.pop(name)
    return name == body.input[1].name or is_true(m.scope.constants.get(name))


def _check_shapes(m: Mend) -> None:
    """ONNX's checker gives a Loop's body no shapes, so only the copies show one that misfits."""
    graph = GraphProto(node=m.before)
    free = {name for node in graph.node for name in operand_names(node)} - {*defined_names(graph)}
    for name in sorted(free):
        graph.input.add(name=name, type=m.scope.types.get(name))
        if name in m.scope.constants:
            graph.initializer.append(m.scope.constants[name])
            graph.initializer[-1].name = name
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", m.opset)])
    if fault := type_fault(model):
        del model.graph.initializer[:]
        for value in model.graph.input:
            value.type.tensor_type.ClearField("shape")
        need(type_fault(model), f"its body cannot run on the shapes that it gets: {fault}")


@mends("Loop")
def _unrolled_loop(m: Mend) -> list[str]:
    body, carried = m.get("body"), list(m.node.input[2:])
    need(m.input(0), "it has no trip count")
    trips = m.number(0, "trip count")
    starts = not m.input(1) or is_true(m.scope.constants.get(m.input(1)))
    need(starts and _goes_on(m, body), "its condition is computed, so its trip count is too")
    _prepare(m, body, trips)
    scanned: list[list[str]] = [[] for _ in body.output[1 + len(carried) :]]
    index, flag = (len(shape_of(value.type) or ()) for value in body.input[:2])
    true = m.constant([True] if flag else True, TensorProto.BOOL)
    for trip in range(trips):
        results = _trip(m, body, [m.constant([trip] if index else trip), true, *carried], trip)[1:]
        carried = results[: len(carried)]
        for each, result in zip(scanned, results[len(carried) :]):
            each.append(result)
    results = [*carried, *(m.stack(each, 0) for each in scanned)]
    _check_shapes(m)
    return results


@mends("Scan")
def _unrolled_scan(m: Mend) -> list[str]:
    body, count = m.get("body"), m.get("num_scan_inputs")
    carried, sequences = list(m.node.input[:-count]), m.node.input[-count:]
    axes, backwards = (m.get(f"scan_input_{x}", [0] * count) for x in ("axes", "directions"))
    trips = m.size(axes[0], len(carried))
    _prepare(m, body, trips)
    scanned: list[list[str]] = [[] for _ in body.output[len(carried) :]]
    for trip in range(trips):
        slices = (
            m.add("Gather", x, m.constant(trips - 1 - trip if is_backward else trip), axis=axis)
            for x, axis, is_backward in zip(sequences, axes, backwards)
        )
        results = _trip(m, body, [*carried, *slices], trip)
        carried = results[: len(carried)]
        for each, result in zip(scanned, results[len(carried) :]):
            each.append(result)
    axes, backwards = (
        m.get(f"scan_output_{x}", [0] * len(scanned)) for x in ("axes", "directions")
    )
    stacks = (
        m.stack(xs[::-1] if back else xs, axis) for xs, axis, back in zip(scanned, axes, backwards)
    )
    return [*carried, *stacks]
