"""Each core fusion from GE file to GE file, with control edges into and out of what it replaces."""

import json

import numpy as np
import pytest

from ge_graphs import (
    BLANK,
    Desc,
    Graph,
    ancestors,
    assert_order_survives,
    assert_same_results,
    image,
    nodes_of,
    rewritten,
    sources,
)

X = image("f16", "NCHW")


def permute(g, x):
    return [g.node("op", "Permute", x, image("f16", "NCHW", c=6, w=20), order=[0, 3, 2, 1])]


def global_average_pool(g, x):
    return [g.node("op", "GlobalAveragePool", x, image("f16", "NCHW", h=1, w=1))]


def mean_with_cast(g, x):
    inputs = [x, g.const("axes", np.int32([1]))]
    return [g.node("op", "ReduceMeanWithCast", inputs, Desc("f32", (2, 4, 6)), dtype={"dt": 0})]


def histogram(g, x):
    return [g.node("op", "Histogram", x, Desc("i32", (4,)), bins=4, min=-1.0, max=1.0)]


def float_status(g, x):
    finite = g.node("finite", "IsFinite", g.cast("up", x, "f32"), X._replace(dtype="bool"))
    axes = g.const("axes", np.int32([0, 1, 2, 3]))
    flag = g.cast("flag", g.node("all", "ReduceAll", [finite, axes], Desc("bool", ())), "f32")
    g.node("sub", "Sub", [g.const("one", np.float32(1)), flag])
    g.node("op", "Reshape", ["sub", g.const("shape", np.int32([1]))], Desc("f32", (1,)))
    return ["up", "finite", "all", "flag", "sub", "op"]


def two_means(g, x):
    g.node("inner", "ReduceMean", [x, g.const("a", np.int32([1]))], Desc("f16", (2, 4, 6)))
    g.node("op", "ReduceMean", ["inner", g.const("b", np.int64([-1]))], Desc("f16", (2, 4)))
    return ["inner", "op"]


def conversions(g, x):
    y = g.trans_data("blocked", g.cast("up", x, "f32"), image("f32", "NC1HWC0"))
    return ["up", y, g.cast("op", y, "f16")]


CASES = [
    ("PermuteFusionPass", "910b", permute, ["TransposeD"]),
    ("PermuteFusionPass", "950", permute, ["Transpose"]),
    ("GlobalavgpoolPass", "310p", global_average_pool, ["ReduceMean"]),
    ("ReduceMeanWithCastFusionPass", "910", mean_with_cast, ["Cast", "ReduceMean"]),
    ("HistogramFusionPass", "950", histogram, ["HistogramV2"]),
    ("FloatStatusFusion", "A3", float_status, ["IsFinite", "ReduceAll", "Cast", "Sub"]),
    ("FuseMeanWithMeanPass", "310b", two_means, ["ReduceMean"]),
    ("TransOpWithoutReshapeFusionPass", "910b", conversions, ["TransData"]),
]
each_fusion = pytest.mark.parametrize(
    ("fusion", "target", "pattern", "types"), CASES, ids=[f"{c[0]}-{c[1]}" for c in CASES]
)
AROUND = ["x", "other", "first", "last", "out"]


def surrounded(pattern, enter, leave):
    """`first` precedes one node of the pattern, and `last` follows one."""
    g = Graph()
    other = g.data("other", Desc("f32", (2,)))
    names = pattern(g, g.data("x", X))
    g.order([g.node("first", "Relu", other)], names[enter])
    g.output("op", g.node("last", "Neg", other, after=[names[leave]]))
    return g


def check_fusion(g, folder, fusion, target, types):
    result = folder / "fusion_result.json"
    flags = f"--fusion-pipeline={target}", f"--fusion-result={result}", "--check-numerics"
    after = nodes_of(rewritten(g, folder, *flags))
    counts = json.loads(result.read_text())["session_and_graph_id_0_0"]["graph_fusion"]
    assert int(counts[fusion]["effect_times"]) > 0
    new = [node for name, node in after.items() if name not in AROUND and node.type != "Const"]
    assert [node.type for node in new] == types
    assert "first" in ancestors(after, sources(after["out"])[0][0])
    assert_order_survives(g.nodes, after, AROUND)
    assert all(after[name] == g.nodes[name] for name in ("x", "other", "first"))
    assert_same_results(folder / "in.txt", folder / "out.air", 2e-3)
    return after, new


@each_fusion
def test_control_edges_at_the_ends(tmp_path, fusion, target, pattern, types):
    after, new = check_fusion(surrounded(pattern, 0, -1), tmp_path, fusion, target, types)
    assert sources(new[0])[1] == {"first"}
    assert sources(after["last"])[1] == {new[-1].name}


@pytest.mark.parametrize(("enter", "leave"), [(-1, -1), (0, 0), (1, 0), (-2, 1)])
@pytest.mark.parametrize("case", CASES[5:], ids=lambda case: case[0])
def test_control_edges_in_the_middle(tmp_path, case, enter, leave):
    fusion, target, pattern, types = case
    check_fusion(surrounded(pattern, enter, leave), tmp_path, fusion, target, types)


def fused(pattern, folder, target):
    g = Graph()
    g.output(pattern(g, g.data("x", X))[-1])
    return nodes_of(rewritten(g, folder, f"--fusion-pipeline={target}"))


def operand(nodes, port, dtype):
    value = nodes[sources(nodes["op"])[0][port]].attr["value"].t
    return np.frombuffer(value.data, dtype).reshape(value.desc.shape.dim).tolist()


def test_the_new_nodes_say_what_ges_prototypes_ask(tmp_path):
    assert fused(permute, tmp_path, "910b")["op"].attr["perm"].list.i == [0, 3, 2, 1]
    assert operand(fused(permute, tmp_path, "950"), 1, "int64") == [0, 3, 2, 1]
    assert operand(fused(two_means, tmp_path, "910b"), 1, "int64") == [1, 3]

    nodes = fused(global_average_pool, tmp_path, "910b")
    assert operand(nodes, 1, "int64") == [2, 3]
    assert nodes["op"].attr["keep_dims"].b and nodes["op"].attr["noop_with_empty_axes"].b
    assert nodes["op"].attr["_input_name_key"].list.s == [b"x", b"axes"]

    nodes = fused(histogram, tmp_path, "950")
    assert [operand(nodes, port, "float16") for port in (1, 2)] == [-1, 1]
    assert (nodes["op"].attr["bins"].i, nodes["op"].attr["y_dtype"].dt) == (4, 3)
    assert nodes["op"].output_desc[0].dtype == 7  # DT_INT32 again, in the other numbering.


def test_a_graph_whose_shapes_are_not_inferred_yet(tmp_path):
    g = Graph()
    y = g.node("permute", "Permute", g.data("x", X), BLANK, reads=[BLANK], order=[0, 3, 2, 1])
    g.output(g.node("pool", "GlobalAveragePool", y))
    after = nodes_of(rewritten(g, tmp_path, "--fusion-pipeline=910b"))
    assert (after["permute"].type, after["pool"].type) == ("TransposeD", "ReduceMean")
    assert after["pool"].output_desc[0].shape.dim == [2, 6, 1, 1]
    assert_same_results(tmp_path / "in.txt", tmp_path / "out.air")


def test_fusions_reach_into_subgraphs(tmp_path):
    g, branch = Graph(), Graph("branch")
    branch.output(permute(branch, branch.data("x", X, _parent_node_index=0))[0])
    g.output(g.node("call", "PartitionedCall", g.data("x", X), branch.desc("op")))
    g.nodes["call"].subgraph_name.append("branch")
    model = rewritten(g.model(branch), tmp_path, "--fusion-pipeline=910b")
    assert model.graph[0] == g.proto
    assert [node.type for node in model.graph[1].op] == ["Data", "TransposeD", "NetOutput"]


def test_equal_nodes_merge_whatever_they_are_called(tmp_path):
    g = Graph()
    x = g.data("x", X)
    g.output(g.node("sum", "Add", [g.cast("a", x, "f32"), g.cast("b", x, "f32")]))
    after = nodes_of(rewritten(g, tmp_path, "--fusion-pipeline=910b"))
    assert (list(after), list(after["sum"].input)) == (["x", "a", "sum", "out"], ["a:0", "a:0"])
