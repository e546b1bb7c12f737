"""Steps of random ONNX graphs: If, Loop, Scan and calls of local functions."""

from collections.abc import Sequence

import numpy as np
from onnx import AttributeProto, GraphProto, helper
from onnx_maker import DOMAIN, FLOATS, Maker, Unfit, Value, code, declared, step

from ascend_tools.onnx.scopes import nested_nodes


def _grown(g: Maker, own: Sequence[Value]) -> Maker:
    """A body with the inputs `own`, which may read what `g` has."""
    body = g.inner([*g.values, *own])
    body.grow(g.one(1, 2))
    if not body.nodes:
        raise Unfit
    g.picked.update((v.name, v) for v in g.values if v.name in body.picked)
    return body


def _flat(body: Maker) -> Value:
    """Its last value as a list of f32, so that any two branches have one type."""
    flat = body("Reshape", body.values[-1], body.const([-1]))
    return Value(body("Cast", flat, to=code("f4")), np.zeros(1, "f4"))


def _branch(g: Maker) -> GraphProto:
    body = _grown(g, ())
    return body.graph([], [declared(_flat(body))])


@step(4, rounds=True)
def branch(g: Maker) -> str:
    x = g.pick(["float32"], exact=True)
    first = g("Gather", g("Reshape", x, g.const([-1])), g.const(0))
    size = g("Gather", g("Shape", x), g.const(0))
    tests = g("Less", first, g.const(0, "f4")), g("Greater", size, g.const(2)), g.const(g.chance())
    return g("If", g.one(*tests), then_branch=_branch(g), else_branch=_branch(g))


def _next_state(body: Maker, state: Value) -> Value:
    change = body("ReduceMean", body("Sin", _flat(body)), keepdims=0)
    return state._replace(name=body("Add", state, body("Cast", change, to=code(state.dtype))))


@step(2, rounds=True)
def loop(g: Maker) -> Sequence[str]:
    x = g.pick(FLOATS)
    count, going = Value(g.name(), np.array(0)), Value(g.name(), np.array(True))
    state = Value(g.name(), x.array, is_rounded=True)
    body = _grown(g, [state])
    last = body.values[-1]
    outputs = [going._replace(name=body("Identity", going)), _next_state(body, state)]
    outputs.append(last._replace(name=body("Identity", last)))
    graph = body.graph([*map(declared, (count, going, state))], [*map(declared, outputs)])
    return g.several(2, "Loop", g.const(g.one(1, 3)), g.maybe(g.const(True)), x, body=graph)


@step(2, rounds=True)
def scan(g: Maker) -> Sequence[str]:
    x = g.pick(FLOATS, range(2, 6))
    axis = g.axis(x.rank)
    row, state = (Value(g.name(), x.array.take(0, axis), is_rounded=True) for _ in range(2))
    body = _grown(g, [state, row])
    last = body.values[-1]
    outputs = [_next_state(body, state), last._replace(name=body("Identity", last))]
    ports = [declared(each, g.one(None, each.shape)) for each in (state, row)]
    named = {"scan_input_axes": [axis], "scan_input_directions": g.maybe([0], [1])}
    graph = body.graph(ports, [*map(declared, outputs)])
    return g.several(2, "Scan", g.weight(row.shape, x), x, body=graph, num_scan_inputs=1, **named)


@step(5, rounds=True)
def call(g: Maker) -> Sequence[str]:
    """Some attributes in the function refer to the call's, which may leave them to a default."""
    x = g.pick()
    body = g.inner([formal := x._replace(name=g.name())], is_function=True)
    body.grow(g.one(1, 2, 3))
    if not body.nodes:
        raise Unfit
    node = helper.make_node(g.name("F"), [x.name], [g.name()], g.name("n"), domain=DOMAIN)
    required, defaults = list[str](), list[AttributeProto]()
    for attribute in [a for each in nested_nodes(body.nodes) for a in each.attribute]:
        if attribute.type != AttributeProto.GRAPH and g.chance(0.4):
            value, own = AttributeProto(), attribute.name
            value.CopyFrom(attribute)
            value.name = g.name("a")
            attribute.CopyFrom(AttributeProto(name=own, type=value.type, ref_attr_name=value.name))
            if g.chance():
                defaults.append(value)
            else:
                required.append(value.name)
                node.attribute.append(value)
    opsets = [helper.make_opsetid("", g.opset), helper.make_opsetid(DOMAIN, 1)]
    ports = [formal.name], [body.values[-1].name]
    g.functions.append(
        helper.make_function(DOMAIN, node.op_type, *ports, body.nodes, opsets, required, defaults)
    )
    g.nodes.append(node)
    return node.output
