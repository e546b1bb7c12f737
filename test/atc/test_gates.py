"""Rotary embedding and gates in ONNX output. Huawei's nodes run as their plugins map them."""

import numpy as np
import onnx
import pytest
from npu_plugins import on_plugins

from ascend_dialect import ops
from ascend_tools import optimize
from onnx_text import op_types, parse


def written(model, target="910b", **options):
    """The optimized model, which has been checked against the original."""
    result, random = optimize(model, target, **options).to_onnx(), np.random.default_rng(0)
    feed = {
        x.name: random.normal(size=[d.dim_value or 3 for d in x.type.tensor_type.shape.dim])
        for x in model.graph.input
    }
    feed = {name: array.astype("f4") for name, array in feed.items()}
    for actual, expected in zip(on_plugins(result, feed), on_plugins(model, feed), strict=True):
        np.testing.assert_allclose(actual, expected, rtol=1e-4, atol=1e-4)
    return result


LISTS = {f"i{n}": np.int64([n]) for n in (0, 1, 2, 32, 64)} | {"last": np.int64([-1])}
HALVES = """{y}a = Slice({x}, i0, i32, last)  {y}b = Slice({x}, i32, i64, last)
    {y}n = Neg({y}b)  {y}t = Concat<axis = -1>({y}n, {y}a)"""
NEIGHBOURS = """{y}a = Slice({x}, i0, i64, last, i2)  {y}b = Slice({x}, i1, i64, last, i2)
    {y}n = Neg({y}b)  {y}u = Unsqueeze({y}n, last)  {y}v = Unsqueeze({y}a, last)
    {y}w = Concat<axis = -1>({y}u, {y}v)  {y}t = Reshape({y}w, flat)"""
DOUBLED = {
    HALVES: "angles = Concat<axis = -1>(f, f)",
    NEIGHBOURS: "e = Unsqueeze(f, last)  d = Tile(e, twice)  angles = Reshape(d, flat)",
}


def rotations(turn, opset, heads="B,2,S", rows="1,1,S", angles=None):
    """q and k, rotated by the same tables."""
    body = turn + "  {y}p = Mul({x}, cos)  {y}q = Mul({y}t, sin)  {y} = Add({y}p, {y}q)"
    text = f"""g (float[{heads},64] q, float[{heads},64] k, float[{rows},32] f)
        => (float[{heads},64] y, float[{heads},64] z) {{
        {angles or DOUBLED[turn]}  cos = Cos(angles)  sin = Sin(angles)
        {body.format(x="q", y="y")}  {body.format(x="k", y="z")}
    }}"""
    return parse(
        text, opset, flat=np.int64([0, 0, 0, 64]), twice=np.int64([1, 1, 1, 1, 2]), **LISTS
    )


@pytest.mark.parametrize(
    ("turn", "target", "count"), [(HALVES, "310p", 2), (HALVES, "950", 0), (NEIGHBOURS, "910b", 0)]
)
def test_only_halves_become_huaweis_rotation(turn, target, count):
    model = written(rotations(turn, 17), target, npu_ops=True)
    assert op_types(model).count("NPURotaryMul") == count


@pytest.mark.parametrize("turn", [HALVES, NEIGHBOURS], ids=["halves", "neighbours"])
@pytest.mark.parametrize(
    "shapes", [("B,2,S", "1,1,S"), ("B,2,S", "B,1,S"), ("B,S,2", "B,S,1")], ids=str
)
def test_opset_23_gets_its_own_rotation_and_no_opset_grows(turn, shapes):
    for opset, count in ((17, 0), (23, 2)):
        model = written(
            before := rotations(turn, opset, *shapes),
        )
        onnx.checker.check_model(model, full_check=True)
        assert op_types(model).count("RotaryEmbedding") == count
        assert len(model.graph.node) <= len(before.graph.node)


def test_the_standard_op_is_left_out_where_its_tables_would_cost_more():
    model = written(before := rotations(HALVES, 23, "B,S,2", "1,S,1"))
    assert "RotaryEmbedding" not in op_types(model)
    assert len(model.graph.node) <= len(before.graph.node)


def test_tables_whose_halves_differ_are_not_for_the_standard_op():
    angles = "g = Neg(f)  angles = Concat<axis = -1>(f, g)"
    assert "RotaryEmbedding" not in op_types(written(rotations(HALVES, 23, angles=angles)))


def test_the_standard_op_becomes_huaweis():
    text = "g (float[B,2,S,64] x, float[B,S,32] c, float[B,S,32] s) => (float[B,2,S,64] y)"
    model = written(parse(text + "{ y = RotaryEmbedding(x, c, s) }", 23), npu_ops=True)
    assert "NPURotaryMul" in op_types(model)


PROJECTIONS = {
    "two": "a = MatMul(x, v)  b = MatMul(x, w)",
    "gate first": "h = MatMul(x, vw)  a, b = Split<axis = -1, num_outputs = 2>(h)",
    "gate second": "h = MatMul(x, vw)  b, a = Split<axis = -1, num_outputs = 2>(h)",
    "no weights": "a, b = Split<axis = -1, num_outputs = 2>(x)",
}


@pytest.mark.parametrize("source", PROJECTIONS)
@pytest.mark.parametrize("form", ["tanh", "none"])
def test_geglu_is_written_only_as_the_plugin_reads_it(source, form):
    text = f"""g (float[B,S,8] x) => (float[B,S,4] y) {{
        {PROJECTIONS[source]}  g = Gelu<approximate = "{form}">(a)  y = Mul(g, b)
    }}"""
    model = parse(text, 20, v=(8, 4), w=(8, 4), vw=(8, 8))
    is_fused = op_types(written(model, npu_ops=True)) == ["MatMul", "NPUGeglu"]
    assert is_fused == (form == "tanh" and source != "no weights")
    assert op_types(written(model)) == op_types(model)


def test_group_norm_and_silu_as_pytorch_exports_them():
    text = """g (float[B,6,4,4] x) => (float[B,6,4,4] y) {
        r = Reshape(x, groups)  n = InstanceNormalization<epsilon = 0.1>(r, ones, zeros)
        size = Shape(x)  u = Reshape(n, size)  m = Mul(u, gamma)  a = Add(m, beta)
        s = Sigmoid(a)  y = Mul(a, s)
    }"""
    neutral = {"ones": np.ones(3, "f4"), "zeros": np.zeros(3, "f4")}
    model = parse(text, 14, groups=np.int64([0, 3, -1]), gamma=(6, 1, 1), beta=(6, 1, 1), **neutral)
    assert op_types(fused := written(model, npu_ops=True)) == ["NPUGroupNormSilu"]
    assert any(isinstance(op, ops.GroupNormSiluOp) for op in optimize(fused, None).graph.walk())
    assert len(written(model).graph.node) <= len(model.graph.node)


@pytest.mark.parametrize(
    ("node", "is_typed"),
    [
        ("y = NPURotaryMul(x, x, x)", True),
        ('y = NPURotaryMul<rotary_mode = "interleave">(x, x, x)', False),
        ("y, gelu = NPUGeglu(x)", True),
        ("y, gelu = NPUGeglu<activate_left = 1>(x)", False),
        ("z, y = NPUGeglu(x)", False),
        ("y, mean, rstd = NPUGroupNormSilu<num_groups = 2>(x, w, w)", True),
        ("y, mean, rstd = NPUGroupNormSilu(x, w, w)", False),
    ],
)
def test_a_node_is_read_only_if_the_plugin_means_the_same(node, is_typed):
    model = parse(f"g (float[1,2,3,64] x) => (float[1,2,3,?] y) {{ {node} }}", 17, w=(2,))
    is_opaque = any(isinstance(op, ops.OpaqueOp) for op in optimize(model, None).graph.walk())
    assert is_opaque != is_typed
