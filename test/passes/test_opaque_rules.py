"""Rules that match, read, build and replace nodes that the dialect does not model."""

import onnx
import pytest
from onnx import helper

import ge_graphs
from ascend_dialect import AscendError, ops
from ascend_passes import Rule, fuse
from ascend_passes.patterns import Op, Opaque, Optional, Property, Value
from ascend_tools import files, optimize
from onnx_text import op_types, parse
from shared_data import ROOT

x, y, p = Value(), Value(), Property()


def rule(pattern, rewrite):
    return type("Test", (Rule,), {"pattern": pattern, "rewrite": lambda _, *args: rewrite(*args)})


def through_onnx(body, kind, folder, **options):
    model = parse(f"g (float[4] x) => (float[4] y) {{ {body} }}", domains=["my"])
    onnx.save(model, folder / "in.onnx")
    result = optimize(
        folder / "in.onnx", "910b", output=folder / "out.onnx", load_fusions=[kind], **options
    )
    onnx.checker.check_model(folder / "out.onnx", full_check=True)
    return onnx.load(folder / "out.onnx"), result


def attributes(node):
    return {each.name: helper.get_attribute_value(each) for each in node.attribute}


def test_an_onnx_node_is_read_with_its_defaults_and_built(tmp_path):
    def rewrite(match, build):
        values = {"alpha": float(match[p]), "gamma": 1.0}
        return build.opaque("Selu", [match[x]], [build.tensor(match[x])], values, pure=True)

    kind = rule(Opaque("Hardmax", x, axis=p), rewrite)
    model, _ = through_onnx("y = Hardmax(x)", kind, tmp_path)
    assert op_types(model) == ["Selu"]
    assert attributes(model.graph.node[0]) == {"alpha": -1.0, "gamma": 1.0}
    with pytest.raises(AscendError):
        through_onnx("y = Hardmax(x)", kind, tmp_path, check_numerics=True)


@pytest.mark.parametrize(
    ("inner", "left"),
    [
        ('my.A<mode = "on", k = [1, 2]>(x, "", x)', ["AB"]),
        ('my.A<mode = "off", k = [1, 2]>(x, "", x)', ["A", "B"]),
        ('my.A<mode = "on", k = [1, 2]>(x, x)', ["A", "B"]),
        ('my.C<mode = "on", k = [1, 2]>(x, "", x)', ["C", "B"]),
    ],
)
def test_custom_nodes_with_effects_are_replaced(inner, left, tmp_path):
    def rewrite(match, build):
        inputs, types = [None, match[x]], match.root.result_types
        return build.opaque("AB", inputs, types, {"k": match[p], "s": "名"}, domain="new")

    first = Opaque("A", x, None, Optional(y), domain="my", mode="on", k=p)
    kind = rule(Opaque("B", first, domain="my"), rewrite)
    model, _ = through_onnx(f"a = {inner} y = my.B(a)", kind, tmp_path)
    assert op_types(model) == left
    if left == ["AB"]:
        assert model.graph.node[0].input == ["", "x"]
        assert attributes(model.graph.node[0]) == {"k": [1, 2], "s": "名".encode()}


def test_a_built_node_that_onnx_does_not_allow_is_an_error(tmp_path):
    kind = rule(Op(ops.ReluOp, x), lambda m, b: b.opaque("Selu", [m[x]], [m[x].type], {"no": 1}))
    with pytest.raises(AscendError, match="Selu is not valid"):
        through_onnx("y = Relu(x)", kind, tmp_path)


@pytest.mark.parametrize("suffix", ["air", "mlir"])
def test_a_ge_node_is_read_and_built(suffix, tmp_path):
    def rewrite(match, build):
        values = {"level": match[p] + 1, "weights": [0.5, 2], "on": True}
        inputs = {"skipped": None, "x": match[x]}
        return build.opaque("Both", inputs, {"y": match.root.results[0].type}, values, domain="ge")

    graph = ge_graphs.Graph()
    data = graph.data("x", ge_graphs.image("f32", "NCHW"))
    graph.output(graph.node("b", "Second", graph.node("a", "First", data, level=2)))
    kind = rule(Opaque("Second", Opaque("First", x, domain="ge", level=p), domain="ge"), rewrite)
    source, middle = ge_graphs.save(graph, tmp_path / "in.txt"), tmp_path / f"middle.{suffix}"
    optimize(source, "910b", output=middle, load_fusions=[kind])
    ge_graphs.ascend_opt(middle, "-o", tmp_path / "out.air")
    nodes = {node.type: node for node in ge_graphs.load(tmp_path / "out.air").graph[0].op}
    assert list(nodes) == ["Data", "Both", "NetOutput"]
    attr = nodes["Both"].attr
    assert (nodes["Both"].input, nodes["NetOutput"].input) == (["", "x:0"], ["b:0"])
    assert (attr["level"].i, attr["weights"].list.f, attr["on"].b) == (3, [0.5, 2], True)
    assert attr["_input_name_key"].list.s == [b"skipped", b"x"]


@pytest.mark.parametrize(("name", "domain"), [("opaque", ""), ("from_ge_opaque", "ge")])
def test_a_node_of_a_stored_file_is_replaced(name, domain):
    module = files.read_graph(ROOT / f"test/data/format-1/{name}.mlir")
    nodes = [op for op in module.walk() if isinstance(op, ops.OpaqueOp) and op.operands]

    def rewrite(match, build):
        values = {"was": sorted(build.attributes(match.root))}
        return build.opaque("New", [match[x]], match.root.result_types, values, domain=domain)

    kind = rule(Opaque(nodes[0].op_type, x, ..., domain=domain), rewrite)
    log = fuse(module, "950", only=["Test"], extra=[kind], read_node=files.node_reader_for(module))
    assert (log.count(), nodes[0].parent) == ({"Test": 1}, None)


def test_without_a_reader_a_rule_says_so(tmp_path):
    onnx.save(parse("g (float[4] x) => (float[4] y) { y = Hardmax(x) }"), tmp_path / "in.onnx")
    module, kind = (
        files.read_graph(tmp_path / "in.onnx"),
        rule(Opaque("Hardmax", x), lambda m, b: m[x]),
    )
    assert "can read" in fuse(module, "950", extra=[kind]).remarks[0].message
    log = fuse(module, "950", extra=[kind], read_node=files.node_reader_for(module))
    assert log.count() == {"Test": 1}
