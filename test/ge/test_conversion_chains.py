"""The scenarios of GE's unit tests for TransOpWithoutReshapeFusionPass, from GE file to GE file.

GE's tests give their tensors made-up shapes. Ours are consistent, so the graphs also run.
docs/ge.md lists the scenarios in which we differ.
"""

import numpy as np
import pytest

from ge_graphs import (
    Desc,
    Graph,
    assert_order_survives,
    assert_same_results,
    image,
    nodes_of,
    rewritten,
    sources,
)

FLAGS = "--fusion-pipeline=910b", "--only-fusions=TransOpWithoutReshapeFusionPass"
CONVERSIONS = ("Cast", "TransData", "Transpose", "Reshape")
BLOCKED, NHWC = image("f16", "NC1HWC0"), image("f32", "NHWC")

ROUND_TRIP = "NCHW f32 f16 NC1HWC0"
TO_BLOCKED = "f16 ~NCHW NC1HWC0"
TO_FILTER = "f32 NCHW ~NHWC f16 FRACTAL_Z"
THROUGH_RESHAPE = "NCHW f32 reshape f16"


def chain(g, x, steps, stem="a", **axes):
    """Nodes a0, a1 ... and a Relu `a`. A step is a dtype, a format, or ~format for a Transpose."""
    for index, step in enumerate(steps.split()):
        name, old = f"{stem}{index}", g.desc(x)
        if step == "reshape":
            shape = g.const(f"{name}_shape", np.int32([2, 20, 2, 12]))
            x = g.node(name, "Reshape", [x, shape], image(old.dtype, "NCHW", h=2, w=12))
        elif step.islower():
            x = g.cast(name, x, step)
        elif step[0] == "~":
            perm = g.const(f"{name}_perm", np.int32([old.format.index(a) for a in step[1:]]))
            x = g.node(name, "Transpose", [x, perm], image(old.dtype, step[1:], **axes))
        else:
            x = g.trans_data(name, x, image(old.dtype, step, **axes))
    return g.node(stem, "Relu", x)


def path_to(nodes, name):
    """The conversions above a node, spelled as `chain` takes them."""
    steps = []
    while (node := nodes[sources(nodes[name])[0][0]]).type in CONVERSIONS:
        y, name = node.output_desc[0], node.name
        dtype = {1: "f32", 2: "f16", 3: "i8", 7: "i32", 11: "bool"}[y.dtype]
        spellings = {"Cast": dtype, "TransData": y.layout, "Transpose": f"~{y.layout}"}
        steps.append(spellings.get(node.type, "reshape"))
    return " ".join(reversed(steps))


def fuse(g, folder, *flags, runs=True):
    after = nodes_of(rewritten(g, folder, *FLAGS, *flags))
    others = [n for n, node in g.nodes.items() if node.type not in (*CONVERSIONS, "Const")]
    assert_order_survives(g.nodes, after, others)
    if runs:
        assert_same_results(folder / "in.txt", folder / "out.air")
    return after


@pytest.mark.parametrize(
    ("source", "steps", "left"),
    [
        pytest.param(BLOCKED, "", "", id="no conversions"),
        pytest.param(BLOCKED, ROUND_TRIP, "", id="round trip"),
        pytest.param(BLOCKED, "f32 NHWC f16 NC1HWC0", "", id="interleaved round trip"),
        pytest.param(BLOCKED, TO_FILTER, "FRACTAL_Z", id="five conversions as one"),
        pytest.param(NHWC, TO_BLOCKED, "f16 NC1HWC0", id="a cast to f16 goes first"),
        pytest.param(BLOCKED, "f32 NCHW ~NHWC FRACTAL_Z", "FRACTAL_Z f32", id="others go last"),
        pytest.param(BLOCKED, "NCHW f32", "NCHW f32", id="nothing to gain"),
        pytest.param(NHWC, "~NCHW", "~NCHW", id="a lone transpose"),
        pytest.param(BLOCKED, THROUGH_RESHAPE, THROUGH_RESHAPE, id="a reshape"),
        pytest.param(image("bool", "ND"), "f32 f16", "f16", id="casts in ND"),
        pytest.param(image("f32", "ND"), "i32 f32", "i32 f32", id="through an integer"),
        pytest.param(image("f32", "ND"), "bool f32", "bool f32", id="through bool"),
        # From here on GE does otherwise.
        pytest.param(image("f32", "ND"), "f16 f32", "f16 f32", id="through a narrower float"),
        pytest.param(image("f32", "ND"), "i8 f32", "i8 f32", id="through i8"),
        pytest.param(BLOCKED, "NCHW f32 f16 FRACTAL_NZ", "NCHW FRACTAL_NZ", id="into FRACTAL_NZ"),
        pytest.param(
            BLOCKED, "NCHW f32 ~NHWC f16 NCHW FRACTAL_NZ", "NCHW FRACTAL_NZ", id="transposed to NZ"
        ),
    ],
)
def test_one_chain(tmp_path, source, steps, left):
    g = Graph()
    g.output(chain(g, g.data("x", source), steps))
    assert path_to(fuse(g, tmp_path), "a") == left


def test_lossy_casts_go_as_in_ge_on_request(tmp_path):
    g = Graph()
    g.output(chain(g, g.data("x", image("f32", "ND")), "f16 f32"))
    assert path_to(fuse(g, tmp_path, "--allow-lossy-casts", runs=False), "a") == ""


def test_casts_on_either_side_of_another_op_stay(tmp_path):
    g = Graph()
    g.output(g.cast("last", chain(g, g.data("x", image("f32", "ND")), "i32"), "bool"))
    assert fuse(g, tmp_path) == g.nodes


def test_a_variable_as_the_source(tmp_path):
    g = Graph()
    g.output(chain(g, g.node("v", "Variable", (), BLOCKED), "f32 NHWC f16 NC1HWC0"))
    assert list(fuse(g, tmp_path, runs=False)["a"].input) == ["v:0"]


@pytest.mark.parametrize(
    ("third", "left"), [(TO_FILTER, "FRACTAL_Z"), ("f32 NCHW ~NHWC FRACTAL_Z", "FRACTAL_Z f32")]
)
def test_each_branch_goes_its_own_way(tmp_path, third, left):
    g = Graph()
    x = g.data("x", BLOCKED)
    g.output(chain(g, x, ROUND_TRIP), chain(g, x, THROUGH_RESHAPE, "b"), chain(g, x, third, "c"))
    after = fuse(g, tmp_path)
    assert [path_to(after, name) for name in "abc"] == ["", THROUGH_RESHAPE, left]


def test_new_nodes_have_the_descriptors_of_their_place(tmp_path):
    g = Graph()
    g.output(chain(g, g.data("x", NHWC), TO_BLOCKED))
    after = fuse(g, tmp_path)
    trans_data = after[sources(after["a"])[0][0]]
    cast = after[sources(trans_data)[0][0]]
    descs = [*cast.input_desc, *cast.output_desc, *trans_data.input_desc, *trans_data.output_desc]
    assert [(d.dtype, d.layout, list(d.shape.dim)) for d in descs] == [
        (1, "NHWC", [2, 4, 6, 20]),
        (2, "NHWC", [2, 4, 6, 20]),
        (2, "NHWC", [2, 4, 6, 20]),
        (2, "NC1HWC0", [2, 2, 4, 6, 16]),
    ]
    for desc in descs:  # A conversion leaves the origin alone.
        assert desc.attr["origin_format"].s == b"NCHW"
        assert desc.attr["origin_shape"].list.i == [2, 20, 4, 6]
    assert cast.attr["dst_type"].i == 1
    assert [trans_data.attr[f"{end}_format"].s for end in ("src", "dst")] == [b"NHWC", b"NC1HWC0"]


def test_unknown_dimensions_take_part(tmp_path):
    g = Graph()
    g.output(chain(g, g.data("x", image("f16", "NC1HWC0", n=-1)), "f32 NCHW ~NHWC", n=-1))
    assert path_to(fuse(g, tmp_path), "a") == "NHWC f32"


@pytest.mark.parametrize("ends", [("NHWC", "ND"), ("ND", "NHWC"), ("NHWC", "NHWC")])
def test_a_models_own_transpose_is_no_conversion(tmp_path, ends):
    g = Graph()
    x, perm = g.data("x", Desc("f16", (2, 3, 3, 4), ends[0])), g.const("p", np.int32([0, 2, 1, 3]))
    y = g.node("t", "Transpose", [g.cast("up", x, "f32"), perm], Desc("f32", (2, 3, 3, 4), ends[1]))
    g.output(g.cast("down", y, "f16"))
    assert fuse(g, tmp_path, runs=False) == g.nodes


def test_a_format_that_we_do_not_model_ends_the_chain(tmp_path):
    g = Graph()
    g.output(chain(g, g.data("x", image("f32", "FRACTAL_Z_C04")), "NHWC f16 ~NCHW"))
    assert fuse(g, tmp_path, runs=False) == g.nodes


def test_a_conversion_from_nd_ends_the_chain(tmp_path):
    g = Graph()
    g.output(chain(g, g.data("x", image("f16", "ND")), "NC1HWC0 NHWC"))
    assert fuse(g, tmp_path, runs=False) == g.nodes


def test_ends_of_one_format_but_two_origin_shapes_stay_apart(tmp_path):
    g = Graph()
    y = g.trans_data("down", g.data("x", BLOCKED), image("f16", "NCHW"))
    g.output(g.trans_data("up", y, image("f16", "NC1HWC0", c=32)))
    assert fuse(g, tmp_path, runs=False) == g.nodes


@pytest.mark.parametrize(
    "lie",
    [image("f32", "NC1HWC0"), image("f16", "FRACTAL_Z"), image("f16", "NC1HWC0", h=6, w=4)],
    ids=["dtype", "format", "shape"],
)
@pytest.mark.parametrize("node", ["down", "user"])
def test_an_edge_whose_ends_disagree(tmp_path, lie, node):
    g = Graph()
    plain = lie._replace(format="NCHW", shape=lie.origin_shape)
    x = g.data("x", BLOCKED if node == "down" else lie)
    y = g.trans_data("up", g.trans_data("down", x, plain, reads=[lie]), lie)
    g.output(g.node("user", "Relu", y, reads=[lie if node == "down" else BLOCKED]))
    after = fuse(g, tmp_path, runs=False)
    if node == "down" or lie.format == "FRACTAL_Z":
        assert after == g.nodes
    else:  # The user gets the very tensor that it got before, and describes it as before.
        assert list(after["user"].input) == ["x:0"]
        assert after["user"].input_desc == g.nodes["user"].input_desc


def test_a_cast_that_expects_another_dtype_than_it_gets(tmp_path):
    g = Graph()
    y = g.cast("up", g.data("x", image("f16", "ND")), "f32", reads=[image("bool", "ND")])
    g.output(g.cast("down", y, "f16"))
    assert fuse(g, tmp_path, runs=False) == g.nodes


def test_a_transpose_without_its_permutation(tmp_path):
    g = Graph()
    g.output(chain(g, g.data("x", NHWC), TO_BLOCKED))
    g.nodes["a1"].input.pop()
    assert fuse(g, tmp_path, runs=False) == g.nodes


def test_blocked_shapes_that_do_not_follow_from_their_origin(tmp_path):
    g, made_up = Graph(), Desc("f16", (1, 2, 3, 4, 5), "NC1HWC0")
    y = g.trans_data("down", g.data("x", made_up), Desc("f16", (1, 2, 3, 4), "NCHW"))
    g.output(g.trans_data("up", y, made_up))
    assert fuse(g, tmp_path, runs=False) == g.nodes


def ordered(folder, source, steps, edges):
    """A chain `a`, with control edges among it, its source `x` and two other nodes, `b` and `c`."""
    g = Graph()
    x, other = g.data("x", source), g.data("other", Desc("f32", (2,)))
    g.output(chain(g, x, steps), g.node("b", "Relu", other), g.node("c", "Neg", other))
    for edge in edges.split():
        first, second = edge.split(">")
        g.order([first], second)
    return fuse(g, folder)


@pytest.mark.parametrize(
    ("edges", "waits"),
    [
        pytest.param("a2>a3", {"a": {"x"}}, id="within the chain"),
        pytest.param("a3>a", {"a": {"x"}}, id="beside the last data edge"),
        pytest.param("x>c", {"c": {"x"}}, id="from the source"),
        pytest.param("a2>c", {"c": {"x"}}, id="from the middle"),
        pytest.param("a3>c", {"c": {"x"}}, id="from the end"),
        pytest.param("b>a1", {"a": {"b"}}, id="into the middle"),
        pytest.param("b>a1 a3>c", {"a": {"b"}, "c": {"x", "b"}}, id="in, then out"),
        pytest.param("a0>c b>a2", {"a": {"b"}, "c": {"x"}}, id="out, then in"),
        pytest.param("a0>b b>a1", {"a": {"b"}, "b": {"x"}}, id="out and in through one node"),
    ],
)
def test_control_edges_of_a_chain_that_vanishes(tmp_path, edges, waits):
    after = ordered(tmp_path, BLOCKED, ROUND_TRIP, edges)
    assert set(after) == {"x", "other", "a", "b", "c", "out"}
    assert {name: sources(node)[1] for name, node in after.items() if sources(node)[1]} == waits


@pytest.mark.parametrize(
    "edges", ["a0>a1", "b>a2", "a1>c", "a0>a1 b>a2", "a0>a1 b>a2 a2>c", "a0>a1 b>a2 a2>a"]
)
def test_control_edges_of_a_chain_that_shrinks(tmp_path, edges):
    after = ordered(tmp_path, NHWC, TO_BLOCKED, edges)
    assert path_to(after, "a") == "f16 NC1HWC0"
    assert "Transpose" not in [node.type for node in after.values()]
    if "b>a2" in edges:
        assert [node.type for node in after.values() if "b:-1" in node.input] == ["Cast"]
    if "a2>c" in edges:
        assert sources(after["c"])[1] == set(sources(after["a"])[0])


def test_two_equal_chains_each_keep_their_own_control_edges(tmp_path):
    g = Graph()
    x, other = g.data("x", NHWC), g.data("other", Desc("f32", (2,)))
    ends = chain(g, x, TO_BLOCKED), chain(g, x, TO_BLOCKED, "d")
    g.order([g.node("b", "Relu", other)], "a2")
    g.output(
        *ends, g.node("c", "Neg", other, after=["a2"]), g.node("e", "Abs", other, after=["d2"])
    )
    after = fuse(g, tmp_path)
    for user, waiter in ("ac", "de"):
        assert path_to(after, user) == "f16 NC1HWC0"
        assert sources(after[waiter])[1] == set(sources(after[user])[0])


def test_an_ordering_through_a_constant_makes_no_cycle(tmp_path):
    g = Graph()
    g.output(chain(g, g.data("x", BLOCKED), "NHWC NC1HWC0 f32"))
    g.order([g.const("k", np.float32([1]), after=["a0"])], "a1")
    after = fuse(g, tmp_path)
    assert path_to(after, "a") == "f32"
    assert sources(after["k"])[1] == {"x"}


def test_a_shared_conversion_stays_with_its_control_edges(tmp_path):
    g = Graph()
    shared = g.trans_data("shared", g.data("x", NHWC), image("f32", "NC1HWC0"))
    g.const("k", np.float32([1]), after=[shared])
    g.node("switch", "Switch", [shared, g.data("p", Desc("bool", ()))], [g.desc(shared)] * 2)
    ends = chain(g, shared, "NHWC"), chain(g, shared, "f16 NHWC", "b")
    for port, first in enumerate(("a0", "b0")):
        g.order([g.node(f"pivot{port}", "Identity", f"switch:{port}")], first)
    g.output(g.node("merge", "Merge", ends))
    after = fuse(g, tmp_path, runs=False)
    assert [path_to(after, name) for name in "ab"] == ["", "f16"]
    assert all(after[name] == g.nodes[name] for name in ("shared", "k", "switch", "merge"))
    assert sources(after["a"])[1] == {"pivot0"}
    assert sources(after[sources(after["b"])[0][0]])[1] == {"pivot1"}
