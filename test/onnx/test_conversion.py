"""`--onnx-opset` inside local functions, and inside the bodies of opaque nodes."""

import numpy as np
import pytest

from ascend_dialect import AscendError
from onnx_text import op_types, parse

IMAGE = np.random.default_rng(0).normal(size=(2, 3, 5, 4))
WEIGHTS = {
    "low": np.float32(2),
    "high": np.float32(1),
    "last": np.int64([-1]),
    "pads": np.int64([1, 2]),
    "scales": np.float32([1, 1, 1.5, 2]),
    "nothing": np.float32([]),
    "wide": (2, 1, 1, 4),
}


def convert(optimize, body, source, target, type="float"):
    """The Loop stays opaque, since it has no condition and its body has one."""
    image = f"{type}[?,?,?,?]"
    text = f"""g ({type}[N,3,5,4] x, int64 count, bool go) => ({image} y) {{
        y = Loop<body = b (int64 i, bool c, {image} old) => (bool d, {image} r) {{
            d = And(c, go) {body}
        }}>(count, "", x)
    }}"""
    inputs = [{"x": IMAGE.astype("f4" if type == "float" else "f8"), "count": np.array(1)}]
    inputs[0]["go"] = np.array(True)
    return optimize(parse(text, source, **WEIGHTS), f"--onnx-opset={target}", inputs=inputs)


@pytest.mark.parametrize(
    ("body", "source", "target"),
    [
        ("r = Softmax(x)", 11, 13),
        ("r = Hardmax(x)", 13, 9),
        ("r = LogSoftmax<axis = 1>(x)", 13, 11),
        ("r = Clip(x, low, high)", 13, 10),
        ("r = ReduceSumSquare<noop_with_empty_axes = 1>(x)", 18, 11),
        ("r = ReduceL2(x, last)", 18, 9),
        ('r = Pad(x, pads, "", last)', 18, 10),
        ('r = Pad<mode = "wrap">(x, pads, "", last)', 19, 18),
        ("p, r = Split<axis = 2, num_outputs = 2>(x)", 18, 11),
        ("s = Shape<start = -1>(x) r = Expand(x, s)", 15, 9),
        ("r = Upsample(x, scales)", 9, 19),
        ('r = Resize<mode = "linear">(x, scales)', 10, 9),
        (
            'r = Resize<coordinate_transformation_mode = "tf_half_pixel_for_nn">'
            "(x, nothing, scales)",
            11,
            13,
        ),
        ("r = LayerNormalization(x, wide, wide)", 17, 13),
        ("r = Mish(x)", 22, 11),
    ],
)
def test_a_node_in_a_body_keeps_its_meaning(optimize, body, source, target):
    convert(optimize, body, source, target)


def test_a_pad_value_becomes_an_input_of_the_type_of_the_data(optimize):
    convert(optimize, "r = Pad<pads = [0,0,1,0, 0,0,0,1], value = 1.5>(x)", 7, 18, "double")


@pytest.mark.parametrize(
    ("call", "source", "target", "reason"),
    [
        ('Resize(x, "", scales)', 13, 10, "samples other points"),
        ("LpPool<kernel_shape = [2,2], ceil_mode = 1>(x)", 18, 17, "ceil_mode would be lost"),
        (
            'AveragePool<kernel_shape = [1,1], strides = [3,3], auto_pad = "SAME_UPPER">(x)',
            19,
            18,
            "negative pads",
        ),
        ("Trilu(x)", 14, 13, "first comes in opset 14"),
    ],
)
def test_a_refusal_names_the_node_in_the_body(optimize, call, source, target, reason):
    with pytest.raises(AscendError, match=f"'inner' does not convert from .*{reason}"):
        convert(optimize, f"[inner] r = {call}", source, target)


def test_a_scale_that_broadcasts_survives_spelling_out(optimize):
    text = "g (float[2,5,7] x) => (float[2,5,7] y) { y = LayerNormalization(x, s, b) }"
    optimize(parse(text, 17, s=(2, 1, 7), b=(2, 1, 7)), "--onnx-opset=13")


@pytest.mark.parametrize("opset", [13, 18])
def test_a_function_of_another_opset_is_inlined(optimize, opset):
    text = """g (float[4] x) => (float[4] y) { y = local.F(x) }
        <domain: "local", opset_import: ["": 14]> F (p) => (o) { o = Relu(p) }"""
    assert op_types(optimize(parse(text, 17, ["local"]), f"--onnx-opset={opset}")) == ["Relu"]


def test_attributes_reach_through_nested_calls(optimize):
    text = """g (float[9] x) => (float[9] y, float[9] z) {
            y = local.Outer(x) z = local.Outer<a = 0.2>(x)
        }
        <domain: "local", opset_import: ["": 16, "local": 1]>
        Outer <a: float = 0.7> (p) => (q) { q = local.Inner<b: float = @a>(p) }
        <domain: "local", opset_import: ["": 16]>
        Inner <b: float = 3.0, c> (p) => (q) {
            t = Elu<alpha: float = @b>(p) q = LeakyRelu<alpha: float = @c>(t)
        }"""
    model = parse(text, 16, ["local"])
    model.ir_version = 9
    assert not optimize(model, "--onnx-opset=18").functions


def test_an_if_comes_down_to_opset_10_only_if_its_branches_have_one_shape(optimize):
    text = """g (float[a,b] x, bool c) => (float[?,?] y) {{
        y = If<then_branch = p () => (float[?,?] r) {{ r = Abs(x) }},
               else_branch = q () => (float[?,?] r) {{ r = {}(x) }}>(c)
    }}"""
    optimize(parse(text.format("Neg"), 13), "--onnx-opset=10")
    with pytest.raises(AscendError, match="its branches may differ in shape"):
        optimize(parse(text.format("Transpose"), 13), "--onnx-opset=10")


def test_clip_bounds_that_cross_come_down_to_attributes(optimize):
    text = "g (float[5] x) => (float[5] y) { y = Clip(x, low, high) }"
    optimize(parse(text, 13, **WEIGHTS), "--onnx-opset=10")


def test_a_negative_axis_of_an_unknown_rank_stays_in_its_own_opset(optimize):
    text = "g (float[N,3,4] x) => (float[?,?,?] y) { t = Squeeze(x) y = ReduceMax<axes = [-1]>(t) }"
    optimize(parse(text, 10), inputs=[{"x": np.ones((2, 3, 4), "f4")}])


def test_a_rotation_of_no_features_is_not_spelled_out(optimize):
    text = "g (float[1,2,3,1] x) => (float[1,2,3,1] y) { y = RotaryEmbedding(x, t, t) }"
    with pytest.raises(AscendError, match="its tables are empty"):
        optimize(parse(text, 23, t=(1, 3, 0)), "--onnx-opset=18")
