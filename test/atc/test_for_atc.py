"""`--for-atc`: the opset, the bodies, and what leaves the AI CPU. test_rules.py has each mend."""

import numpy as np
import onnx
import pytest

from ascend_tools import AtcError, optimize
from onnx_text import op_types, parse
from shared_data import SHARED, needs_shared


def mended(model, tolerance=None, fusion_pipeline=False, **options):
    """The model, which has been checked, and the rules of the warnings about it."""
    options |= {"for_atc": True, "check_atc": True, "check_numerics": True, "strict": True}
    result = optimize(
        model, "310p", tolerance=tolerance, fusion_pipeline=fusion_pipeline, **options
    )
    onnx.checker.check_model(written := result.to_onnx(), full_check=True)
    return written, [each.rule for each in result.atc.findings]


@pytest.mark.parametrize(
    "own, body, opset, nodes",
    [
        (13, "y = Abs(x)", 13, ["Abs"]),
        (9, "y = Abs(x)", 17, ["Abs"]),
        (21, "y = Abs(x)", 17, ["Abs"]),
        (18, "y = ReduceL1(x)", 17, ["ReduceL1"]),
        (21, "y = BitwiseNot(x)", 18, ["BitwiseNot"]),
        (18, "n = BitwiseNot(x) y = ReduceL1(n)", 18, ["BitwiseNot", "Abs", "ReduceSum"]),
    ],
)
def test_the_opset(own, body, opset, nodes):
    model, _ = mended(parse(f"g (int32[4] x) => (int32[?] y) {{ {body} }}", own, ["unused"]))
    assert [(each.domain, each.version) for each in model.opset_import] == [("", opset)]
    assert op_types(model) == nodes


NESTED = """g (bool c, float[N,3] x) => (float[N,3] y) {
    y = If(c) <then_branch = a () => (float[N,3] t) {
        t = Loop(two, "", x) <body = outer (int64 i, bool go, float[N,3] v)
            => (bool go, float[N,3] w) {
            w = Loop(two, "", v) <body = inner (int64 j, bool on, float[N,3] p)
            => (bool on, float[N,3] q) {
                s = Shape<end = 1>(p)
                k = Add(s, i)
                f = Cast<to = 1>(k)
                q = Mul(p, f)
            }>
        }>
    }, else_branch = b () => (float[N,3] t) { t = Neg(x) }>
}"""


def test_loops_in_loops_in_a_branch_are_unrolled_and_mended():
    model, _ = mended(parse(NESTED, 17, two=np.int64(2)))
    branch = next(x.g for x in model.graph.node[0].attribute if x.name == "then_branch")
    assert [node.op_type for node in branch.node].count("Mul") == 4


def test_a_resize_whose_sizes_are_static_once_its_loop_is_unrolled():
    text = """g (float[1,1,3,3] x) => (float[?,?,?,?] y) {
        y = Loop(two, "", x) <body = b (int64 i, bool go, float[?,?,?,?] v)
            => (bool go, float[?,?,?,?] w) { w = Resize(v, "", s) }>
    }"""
    model, _ = mended(parse(text, 17, two=np.int64(2), s=np.float32([1, 1, 1.7, 1.4])))
    assert [op_types(model).count(each) for each in ("Resize", "Gather")] == [1, 2]


def test_what_another_opset_would_mend_is_not_called_unmendable():
    text = """g (float[4] x) => (float[?] y) {
        a = ReduceL1(x) n = ScatterND<reduction = "mul">(x, i, a)
        b = Cast<to = 6>(n) c = BitwiseNot(b) y = Cast<to = 1>(c)
    }"""
    with pytest.raises(AtcError) as caught:
        mended(parse(text, 18, i=np.int64([[1]])))
    assert [each.rule for each in caught.value.verdict.errors] == ["scatter-product"]


COUNTED = """g (float[N] x) => (float[N] y) {
    s = Shape(x)
    n = Squeeze(s)
    y = Loop(n, yes, x) <body = b (int64 i, bool go, float[N] v) => (bool more, float[N] w) {
        more = @
        w = Add(v, x)
    }>
}"""


def test_a_loop_needs_a_constant_trip_count():
    model, fixed = parse(COUNTED.replace("@", "Identity(go)"), 17, yes=True), {"x": [3]}
    with pytest.raises(AtcError, match="no parser is known, and its trip count is computed"):
        mended(model)
    assert op_types(mended(model, fusion_pipeline=True, input_shape=fixed)[0]).count("Add") == 3
    model = parse(COUNTED.replace("@", "Less(i, n)"), 17, yes=True)
    with pytest.raises(AtcError, match="its condition is computed"):
        mended(model, fusion_pipeline=True, input_shape=fixed)


def test_an_unmodelled_node_of_huaweis_leaves_its_domain():
    model = parse(
        "g (float[2,4] x) => (float[?,?] y) { r = Relu(x) y = npu.NPUIou(r, x) }", 17, ["npu"]
    )
    written = optimize(model, "310p", for_atc=True).to_onnx()
    assert [node.domain for node in written.graph.node] == ["", ""]
    assert len(written.opset_import) == 1


MASK = "m = Greater(x, zero) i = Cast<to = 7>(m) "
WIDE = "d = Cast<to = 11>(x) "


@pytest.mark.parametrize(
    "result, body, leaves",
    [
        ("int64[N]", MASK + "y = CumSum(i, axis)", True),
        ("int64[N]", MASK + "c = CumSum(i, axis) y = Mod(c, three)", True),
        ("int64[N]", MASK + "t = Mul(i, three) y = CumSum(t, axis)", False),
        ("int64[N]", "i = Cast<to = 7>(x) y = Abs(i)", False),
        ("int64[N]", "n = Cast<to = 6>(x) i = Cast<to = 7>(n) y = Neg(i)", False),
        ("int64[N]", "n = Cast<to = 5>(x) i = Cast<to = 7>(n) y = Neg(i)", True),
        ("int64[1]", MASK + "y = ArgMax(i)", True),
        ("int64[1]", "n = Cast<to = 5>(x) i = Cast<to = 7>(n) y = ArgMax(i)", False),
        ("int64[1,?]", "i = Cast<to = 7>(x) y = NonZero(i)", True),
        ("float[N]", WIDE + "a = Abs(d) q = Div(a, seven) y = Cast<to = 1>(q)", True),
        ("bool[N]", WIDE + "y = Less(d, seven)", True),
        ("bool[N]", WIDE + "y = Less(d, tenth)", False),
        ("float[N]", WIDE + "q = Div(d, seven) r = Add(q, d) y = Cast<to = 1>(r)", False),
        ("float16[N]", WIDE + "q = Div(d, seven) y = Cast<to = 10>(q)", False),
        ("float[N]", WIDE + "e = Tanh(d) y = Cast<to = 1>(e)", False),
    ],
)
def test_an_op_leaves_the_ai_cpu_only_where_that_is_exact(result, body, leaves):
    numbers = {"zero": np.float32(0), "axis": np.int64(0), "three": np.int64(3)}
    model = parse(
        f"g (float[N] x) => ({result} y) {{ {body} }}", 17, seven=7.0, tenth=0.1, **numbers
    )
    inputs = {"x": np.linspace(-9, 9, 50, dtype="f4")}
    assert ("ai-cpu" not in mended(model, tolerance=0, inputs=inputs)[1]) == leaves


@pytest.mark.parametrize("own, other", [(18, 11), (11, 18)])
def test_resize_in_a_loop_in_a_branch_converts(own, other):
    how = (
        "antialias = 1" if own == 18 else 'coordinate_transformation_mode = "tf_half_pixel_for_nn"'
    )
    text = f"""g (bool c, float[1,1,6,6] x) => (float[2,1,1,3,4] y) {{
        y = If(c) <then_branch = a () => (float[2,1,1,3,4] t) {{
            t = Loop(two, "") <body = b (int64 i, bool go) => (bool go, float[1,1,3,4] r) {{
                r = Resize<mode = "linear", {how}>(x, none, none, size)
            }}>
        }}, else_branch = e () => (float[2,1,1,3,4] t) {{ t = Identity(k) }}>
    }}"""
    lists = {"none": np.zeros(0, "f4"), "size": np.array([1, 1, 3, 4]), "two": np.int64(2)}
    model = parse(text, own, k=(2, 1, 1, 3, 4), **lists)
    result = optimize(model, None, onnx_opset=other, check_numerics=True, strict=True)
    assert result.to_onnx().opset_import[0].version == other


@pytest.mark.parametrize("step", ["w = Add(v, k)", "s = Mul(v, x) w = Concat<axis = 0>(s, s)"])
def test_a_body_that_cannot_run_is_blamed_and_not_its_copies(step):
    """The first fails on the first trip, and the other on the second."""
    text = f"""g (float[2] x) => (float[?] y) <int64 two = {{2}}> {{
        y = Loop(two, "", x) <body = b (int64 i, bool go, float[?] v) => (bool on, float[?] w) {{
            on = Identity(go) {step}
        }}>
    }}"""
    with pytest.raises(AtcError, match=r"Loop node .* its body cannot run on the shapes"):
        optimize(parse(text, 17, k=(3,)), None, for_atc=True).to_onnx()


@needs_shared
def test_a_decoder_that_loops_is_an_error():
    with pytest.raises(AtcError, match=r"Loop node .* its trip count is computed"):
        mended(SHARED / "workloads/greedy_legacy17.onnx")
