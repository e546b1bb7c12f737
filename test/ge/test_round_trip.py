"""Untidy graphs are carried: what no fusion touched is written back as it came."""

import numpy as np
import pytest
from google.protobuf import text_format

from ascend_dialect import ops
from ascend_dialect.ir.names import input_ports, node_name, output_ports, read_name
from ascend_tools import opt
from ascend_tools.files import read_graph
from ge_graphs import (
    BLANK,
    Desc,
    Graph,
    ascend_opt,
    assert_same_results,
    image,
    load,
    nodes_of,
    results_of,
    rewritten,
    save,
    set_attributes,
    sources,
)

X = image("f16", "NCHW")
PIPELINE = "--fusion-pipeline=910b"
PEERS = "_src_out_peer_index_for_ge_txt_load"


def out_of_order(g):
    g.output(g.node("b", "Neg", g.node("a", "Relu", g.data("x", X))))
    g.proto.op.reverse()


def constants_without_bytes(g):
    pair = g.const("emptied", np.float32([1, 2])), g.const("stripped", np.float32([1, 2]))
    g.nodes["emptied"].attr["value"].t.ClearField("data")
    del g.nodes["stripped"].attr["value"]
    g.output(g.node("sum", "Add", pair))


def unmodelled_types(g):
    x = g.trans_data("c04", g.data("x", X), image("f16", "FRACTAL_Z_C04"))
    text, dummy = g.data("text", Desc("string", (2,))), g.data("dummy", Desc("f32", (-3,)))
    g.output(x, text, dummy, g.node("relu", "Relu", g.data("unranked", Desc("f32", (-2,)))))


def partition(g):
    y = g.node("relu", "Relu", g.node("PlaceHolder0", "PlaceHolder", [""], X, reads=[X]))
    g.node("End0", "End", y)


def unconnected_ports(g):
    x = g.data("x", Desc("f16", (4, 4)))
    product = g.node("product", "MatMulV2", [x, x, "", ""])
    g.output(g.node("gap", "Custom", ["", product, "", x], g.desc(x)))


def disagreeing_ends(g):
    g.output(g.cast("cast", g.data("x", X), "f16", reads=[image("f32", "NHWC")]))


def every_kind_of_attribute(g):
    tensor = {"desc": {"dtype": 2, "shape": {"dim": [1]}}, "data": b"\x00\xff"}
    attributes = {
        "_bytes": {"bt": bytes(range(256))},
        "_not_utf8": {"s": b"\xff\xfe"},
        "_floats": {"list": {"f": [0.1, 1e-45, float("-inf"), -0.0], "val_type": 3}},
        "_lists": {"list_list_int": {"list_list_i": [{"list_i": [1, -(2**63)]}, {}]}},
        "_tensor": {"t": tensor},
        "_function": {"func": {"name": "f", "attr": {"n": {"i": 1}}}},
        "_graph": {"g": {"name": "inner", "op": [{"name": "n", "type": "NoOp"}]}},
        "_unset": {},
        "node_def": {"bt": b"\n\x04relu"},
    }
    g.output(g.node("relu", "Relu", g.data("x", X), **attributes))
    set_attributes(g.proto, **attributes)
    group = g.nodes["relu"].output_desc[0].attr_groups.attr_group_def.add()
    group.tensor_attr_group.origin_symbol_shape.append("s0")


def odd_names(g):
    x = g.node('scope/"a":1%41\\', "Relu", g.data("输入:0", X))
    g.output(g.node("line\nbreak", "算子", x, after=[x]))


def control_edges(g):
    x = g.data("x", Desc("f32", (1,)))
    gate = g.node("gate", "NoOp", (), [], after=[g.node("idle", "NoOp", (), []), x])
    k = g.const("k", np.float32([2]), after=[gate])
    g.output(g.node("sum", "Add", [x, k], after=[gate, k]), k, after=[gate])
    g.nodes["sum"].input.reverse()  # TorchAir lists control edges first.


def loop(g):
    x = g.node("enter", "Enter", g.data("x", X))
    merge = g.node("merge", "Merge", [x, "next:0"], reads=[X, X])
    g.node("switch", "Switch", [merge, g.data("p", Desc("bool", ()))], [X, X])
    g.node("next", "NextIteration", g.node("body", "Identity", "switch:1"))
    g.output(g.node("exit", "Exit", "switch"))


def branches(g):
    x = g.data("x", X)
    g.node("switch", "Switch", [x, g.data("p", Desc("bool", ()))], [X, X])
    pivots = [g.node(f"pivot{port}", "Identity", f"switch:{port}") for port in (0, 1)]
    ends = [g.node(f"end_{pivot}", "Identity", x, after=[pivot]) for pivot in pivots]
    g.output(g.node("merge", "Merge", ends))


def writes_in_place(g):
    v, x = g.node("v", "Variable", (), X), g.data("x", X)
    old = g.node("snapshot", "Identity", v)
    assign = g.node("assign", "Assign", [v, x], after=[old])
    total = g.node("total", "HcomAllReduce", g.node("copy", "Identity", x))
    g.output(g.node("sum", "Add", [old, total], after=[assign]))


def instructions_to_ge(g):
    x = g.node("kept", "Identity", g.data("x", X), _cannot_be_deleted=True)
    x = g.node("labelled", "Identity", x, _stream_label="second")
    g.output(g.node("typed", "Identity", x, _user_defined_output_data_type=["0:DT_FLOAT"]))


def dead_ends(g):
    x = g.data("x", X)
    g.node("unread", "Neg", g.node("above", "Abs", x))
    g.const("unused", np.int32([1]))
    g.output(g.node("relu", "Relu", x))


def listed_outputs(g):
    g.node("b", "Neg", g.node("a", "Relu", g.data("x", X)))
    g.proto.input.append("x:0")
    g.proto.output.extend(["b:0", "a:0", "b:0"])


def default_descriptors_with_an_origin(g):
    """The Cast looks as if it did nothing, but what `custom` gives is not known yet."""
    y = g.node("custom", "Custom", g.data("x", X), Desc("f32", (), "NCHW"))
    g.output(g.node("cast", "Cast", y, BLANK, reads=[BLANK], dst_type=0))


UNTIDY = [
    out_of_order,
    constants_without_bytes,
    unmodelled_types,
    partition,
    unconnected_ports,
    disagreeing_ends,
    every_kind_of_attribute,
    odd_names,
    control_edges,
    loop,
    branches,
    writes_in_place,
    instructions_to_ge,
    dead_ends,
    listed_outputs,
    default_descriptors_with_an_origin,
]


def built(make):
    g = Graph()
    make(g)
    return g


@pytest.mark.parametrize("make", UNTIDY)
def test_dump_to_mlir_to_air_to_dump(tmp_path, make):
    model = built(make).model()
    path = save(model, tmp_path / "in.txt")
    for name in ("a.mlir", "b.air", "c.txt"):
        ascend_opt(path, "-o", path := tmp_path / name)
    assert load(path) == model


@pytest.mark.parametrize("make", UNTIDY)
def test_the_pipeline_finds_nothing_to_change(tmp_path, make):
    g = built(make)
    assert rewritten(g, tmp_path, PIPELINE, "--stats") == g.model()


def test_subgraphs_and_the_generic_form(tmp_path):
    g, inner = Graph(), built(control_edges)
    inner.proto.name = "then"
    g.output(g.node("if", "If", g.data("x", X)))
    g.nodes["if"].subgraph_name.extend(["then", ""])
    path = save(g.model(inner), tmp_path / "in.air")
    ascend_opt(path, "--print-op-generic", "-o", tmp_path / "a.mlir")
    ascend_opt(tmp_path / "a.mlir", "-o", tmp_path / "b.air")
    assert load(tmp_path / "b.air") == g.model(inner)


def imported(make, folder):
    module = read_graph(save(built(make), folder / "in.txt"))
    return {node_name(op): op for op in module.walk() if not isinstance(op, ops.DependOp)}


@pytest.mark.parametrize(
    ("make", "name", "reason"),
    [
        (constants_without_bytes, "emptied", "the file lacks its bytes"),
        (constants_without_bytes, "stripped", "the file lacks its bytes"),
        (unmodelled_types, "c04", "FRACTAL_Z_C04 is not modelled"),
        (disagreeing_ends, "cast", "the two ends of an edge disagree"),
        (branches, "pivot0", "a branch of a Switch"),
        (branches, "end_pivot0", "a branch at a Merge"),
        (writes_in_place, "snapshot", "overwritten in place"),
        (instructions_to_ge, "labelled", "_stream_label"),
        (default_descriptors_with_an_origin, "cast", "not inferred yet"),
    ],
)
def test_an_opaque_op_says_why(tmp_path, make, name, reason):
    assert reason in read_name(imported(make, tmp_path)[name].attributes["ascend.reason"])


def test_what_is_modelled_is_typed(tmp_path):
    assert isinstance(imported(constants_without_bytes, tmp_path)["sum"], ops.AddOp)
    assert isinstance(imported(unconnected_ports, tmp_path)["product"], ops.MatMulV2Op)
    assert isinstance(imported(every_kind_of_attribute, tmp_path)["relu"], ops.ReluOp)
    assert isinstance(imported(control_edges, tmp_path)["k"], ops.ConstOp)


def test_a_graph_with_control_edges_runs(tmp_path):
    path = save(built(control_edges), tmp_path / "in.air")
    results = results_of(path, {"x": np.float32([3])})
    assert {name: y.tolist() for name, y in results.items()} == {"sum:0": [5], "k:0": [2]}


def test_inputs_go_by_index_and_outputs_by_port(tmp_path):
    g = Graph()
    g.output(g.data("a", X), g.data("b", X))
    g.nodes["a"].attr["index"].i = 2
    set_attributes(g.nodes["out"].input_desc[1], _origin_output_tensor_name="logits")
    (main,) = read_graph(save(g, tmp_path / "in.txt")).ops
    assert [port.name for port in input_ports(main)] == ["b", "a"]
    assert [port.name for port in output_ports(main)] == ["a:0", "logits"]


def test_both_numberings_of_data_types(tmp_path):
    text = """graph {
      op { name: "x" type: "Data" output_desc { dtype: 7 shape { dim: 2 } layout: "ND" } }
      op { name: "y" type: "Cast" input: "x:0" attr { key: "dst_type" value { i: 1 } }
           input_desc { dtype: 7 shape { dim: 2 } layout: "ND" }
           output_desc { dtype: 2 shape { dim: 2 } layout: "ND" } } }"""
    (tmp_path / "in.txt").write_text(text)
    y = results_of(tmp_path / "in.txt", {"x": np.int32([1, 2])})["y:0"]
    assert (y.dtype, y.tolist()) == (np.float16, [1, 2])


def test_a_dump_saved_on_windows(tmp_path):
    path = save(model := built(odd_names).model(), tmp_path / "图.txt")
    text = text_format.MessageToString(model, as_utf8=True)
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    ascend_opt(path, "-o", tmp_path / "out.air")
    assert load(tmp_path / "out.air") == model


def test_a_long_weight_in_text_keeps_every_byte(tmp_path):
    awkward = np.frombuffer(b"\\\\\\\"'0179x \n\0\xff", np.uint8)
    weight = np.random.default_rng(0).choice(awkward, 200_000).view(np.int32)
    g = Graph()
    g.output(g.const("w", weight), g.const("backslashes", np.full(3000, 0x5C5C5C5C, np.int32)))
    assert rewritten(g, tmp_path) == g.model()


def test_torchairs_dump(tmp_path):
    """It is a bare GraphDef whose inner descriptors have a dtype but no shape."""
    g, unshaped = Graph(), Desc("f16", (), is_inferred=False)
    y = g.node("custom", "Custom", g.data("x", X), unshaped)
    set_attributes(g.nodes[y].output_desc[0], _meta="Tensor(dtype=torch.float16)")
    g.output(g.node("permute", "Permute", y, order=[1, 0]))
    (tmp_path / "in.txt").write_text(str(g.proto))
    ascend_opt(tmp_path / "in.txt", PIPELINE, "-o", tmp_path / "out.air")
    after = nodes_of(load(tmp_path / "out.air"))
    assert [node.type for node in after.values()] == ["Data", "Custom", "TransposeD", "NetOutput"]


def test_fields_of_a_newer_ge_stay_in_binary(tmp_path, capsys):
    data = built(out_of_order).model().SerializeToString() + b"\xf8\x07\x01"
    (source := tmp_path / "in.air").write_bytes(data)
    ascend_opt(source, "-o", tmp_path / "out.air")
    assert (tmp_path / "out.air").read_bytes().endswith(b"\xf8\x07\x01")
    assert opt.main([str(source), "-o", str(tmp_path / "out.txt")]) == 1
    assert "which text would lose" in capsys.readouterr().err


def test_nodes_away_from_a_fusion_stay_as_they_are(tmp_path):
    """Present-day dumps number the users of each output, and GE needs the numbers distinct."""
    g = Graph()
    x = g.data("x", X, **{PEERS: [-1]})
    y = g.cast("down", g.cast("up", x, "f32", **{PEERS: [0]}), "f16", **{PEERS: [0]})
    user, sibling = g.node("user", "Relu", y, **{PEERS: [0]}), g.node("sibling", "Neg", x)
    set_attributes(g.nodes[sibling], **{PEERS: [1]})
    g.output(user, sibling, **{PEERS: [0, 0]})
    after = nodes_of(rewritten(g, tmp_path, PIPELINE))
    assert all(after[name] == g.nodes[name] for name in ("x", "sibling", "out"))
    assert (after["user"].input, after["user"].attr[PEERS].list.i) == (["x:0"], [2])


def test_fields_that_repeat_an_edge_follow_it(tmp_path):
    g = Graph()
    k = g.cast("cast", g.const("k", np.float32([1])), "f16", fusion_scope=3)
    g.output(g.node("sum", "Add", [g.node("same", "Identity", g.data("x", X)), k], fusion_scope=3))
    g.nodes["sum"].src_name.extend(["same", "cast"])
    g.nodes["sum"].is_input_const.extend([False, False])
    after = nodes_of(rewritten(g, tmp_path, PIPELINE))
    assert after["sum"].src_name == sources(after["sum"])[0] == ["x", "cast"]
    assert after["cast"].type == "Const" and "fusion_scope" not in after["sum"].attr
    assert after["sum"].is_input_const == [False, True]


@pytest.mark.parametrize("boundary", ["NetOutput", "listed", "both", "neither"])
def test_an_output_keeps_its_name_when_its_node_goes(tmp_path, boundary):
    g = Graph()
    relu = g.node("relu", "Relu", g.data("x", X))
    y = g.cast("down", g.cast("up", relu, "f32"), "f16")
    if boundary in ("NetOutput", "both"):
        g.output(y)
    if boundary in ("listed", "both"):
        g.proto.output.append("down:0")
    model = rewritten(g, tmp_path, PIPELINE)
    assert "down" not in nodes_of(model)
    assert model.graph[0].output == ([] if boundary == "NetOutput" else ["relu:0"])
    assert_same_results(tmp_path / "in.txt", tmp_path / "out.air")


def test_a_node_that_gets_a_blocked_format_says_so(tmp_path):
    g = Graph()
    y = g.data("x", X)
    for name in "ab":
        w = g.const(f"{name}_w", np.full((20, 20, 1, 1), 0.125, np.float16))
        reads, lists = (
            [X, image("f16", "NCHW", n=20, h=1, w=1)],
            {"strides": [1] * 4, "pads": [0] * 4},
        )
        y = g.node(
            f"{name}_relu",
            "Relu",
            g.node(name, "Conv2D", [y, w], reads=reads, **lists),
            BLANK,
            reads=[BLANK],
        )
    g.output(y)
    after = nodes_of(rewritten(g, tmp_path, "--fusion-pipeline=310p", "--assign-layouts"))
    assert after["a_relu"].input_desc[0].layout == "NC1HWC0"
    assert_same_results(tmp_path / "in.txt", tmp_path / "out.air")


def test_input_shape_fixes_the_descriptors(tmp_path):
    g = Graph()
    g.output(g.node("relu", "Relu", g.data("x", Desc("f32", (-1, 3), "NCHW"))))
    after = nodes_of(rewritten(g, tmp_path, "--input-shape=x:5,3"))
    for desc in (after["x"].output_desc[0], after["relu"].output_desc[0]):
        assert desc.shape.dim == desc.attr["origin_shape"].list.i == [5, 3]
    assert after["x"].output_desc[0].layout == "NCHW"
