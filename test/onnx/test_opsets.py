"""`--onnx-opset`, and fused ops in opsets that have them and that lack them."""

import numpy as np
import onnx
import pytest
from onnx_models import ascend_opt, compare, error_of, feeds, outputs_of

from ascend_dialect import AscendError
from onnx_text import op_types, parse
from shared_data import ROOT

NORMS = """
g ({t}[N,4] x) => ({t}[N,4] y) {{
    mean = ReduceMean<axes = [-1]>(x)
    centred = Sub(x, mean)
    squares = Pow(centred, two)
    variance = ReduceMean<axes = [-1]>(squares)
    padded = Add(variance, epsilon)
    deviation = Sqrt(padded)
    standard = Div(centred, deviation)
    scaled = Mul(standard, gamma)
    norm = Add(scaled, beta)

    inner = Div(norm, root)
    erf = Erf(inner)
    gate = Add(erf, one)
    gated = Mul(norm, gate)
    gelu = Mul(gated, half)

    powers = Pow(gelu, two)
    power = ReduceMean<axes = [-1]>(powers)
    sum = Add(power, epsilon)
    rms = Sqrt(sum)
    unit = Div(gelu, rms)
    y = Mul(unit, gamma)
}}"""
NUMBERS = {"one": 1, "two": 2, "half": 0.5, "root": 2**0.5, "epsilon": 1e-5}
NUMBERS |= {"gamma": [1, 2, 3, 4], "beta": [0.5, 0, -1, 1]}
FUSED = ["LayerNormalization", "Gelu", "RMSNormalization"]


def norms(type="float", dtype="f4"):
    weights = {name: np.array(value, dtype) for name, value in NUMBERS.items()}
    return parse(NORMS.format(t=type), 14, **weights)


@pytest.mark.parametrize(("opset", "count"), [(9, 0), (16, 0), (17, 1), (20, 2), (23, 3)])
def test_fused_ops_are_written_where_the_opset_has_them(optimize, opset, count):
    result = optimize(norms(), f"--onnx-opset={opset}")
    assert result.opset_import[0].version == opset
    assert [name for name in op_types(result) if name in FUSED] == FUSED[:count]
    assert len(result.graph.node) == 20 - sum([8, 4, 5][:count])


def test_the_opset_never_rises_unasked(optimize):
    result = optimize(norms())
    assert (result.opset_import[0].version, len(result.graph.node)) == (14, 20)


def test_a_fusion_that_would_be_spelled_out_in_more_nodes_is_left_out(tmp_path):
    """Spelled out, a norm in fp16 takes its statistics in fp32, between two casts."""
    onnx.save(norms("float16", "f2"), tmp_path / "in.onnx")
    ascend_opt(tmp_path / "in.onnx", "--fusion-pipeline=910b", "-o", tmp_path / "out.onnx")
    assert op_types(onnx.load(tmp_path / "out.onnx")) == op_types(norms())


def test_fused_ops_are_spelled_out_for_an_older_opset(optimize):
    result = optimize(optimize(norms(), "--onnx-opset=23"), "--onnx-opset=13")
    assert len(result.graph.node) == 20


@pytest.mark.parametrize("opset", [24, 25])
def test_swish_is_written_only_for_a_model_that_has_it(optimize, opset):
    spelled = parse("g (float[3] x) => (float[3] y) { s = Sigmoid(x) y = Mul(x, s) }", opset)
    assert op_types(optimize(spelled)) == ["Sigmoid", "Mul"]
    whole = parse("g (float[3] x) => (float[3] y) { y = Swish(x) }", opset)
    assert op_types(optimize(whole, inputs=[])) == ["Swish"]


@pytest.mark.parametrize(
    "body",
    [
        "y = Softmax<axis = 1>(x)",
        "y = LogSoftmax<axis = 1>(x)",
        "y = Hardmax<axis = 1>(x)",
        "y = Softmax(x)",
        "y = LogSoftmax(x)",
        "t = ReduceL2<axes = [1]>(x) y = Add(x, t)",
        "t = ReduceSum<axes = [1], keepdims = 0>(x) u = Unsqueeze<axes = [1]>(t) y = Add(x, u)",
        "y = Clip<min = -0.5>(x)",
        "y = Dropout<ratio = 0.3>(x)",
        "t = Pad<pads = [0,0,1,0, 0,0,1,0], value = 2.0>(x) "
        "y = Slice<starts = [2], ends = [6], axes = [2]>(t)",
        "a, b = Split<axis = 3>(x) y = Concat<axis = 3>(b, a)",
        "t, i = TopK<k = 1>(x) y = Add(x, t)",
        "t = Upsample(x, scales) y = AveragePool<kernel_shape = [5, 7]>(t)",
        't = Upsample<mode = "linear">(x, scales) y = MaxPool<kernel_shape = [5, 7]>(t)',
    ],
)
@pytest.mark.parametrize("opset", [11, 18])
def test_ops_whose_meaning_changed_are_converted(optimize, body, opset):
    text = f"g (float[N,3,4,6] x) => (float[N,3,4,6] y) {{ {body} }}"
    optimize(parse(text, 9, scales=np.float32([1, 1, 2, 2])), f"--onnx-opset={opset}")


@pytest.mark.parametrize(
    "call",
    [
        "Attention<is_causal = 1>(x, x, x)",
        "GroupNormalization<num_groups = 2>(x, w, w)",
        "RotaryEmbedding(x, table, table)",
        'GridSample<mode = "linear">(x, x)',
        """If(c) <then_branch = p () => (float[1,4,4,2] r) { r = Gelu(x) },
                  else_branch = q () => (float[1,4,4,2] r) { r = Mish(x) }>""",
    ],
    ids=lambda call: call[:4],
)
def test_newer_ops_come_down_to_opset_18(optimize, tmp_path, call):
    text = f"g (float[1,4,4,2] x, bool c) => (float[1,4,4,2] y) {{ [node] y = {call} }}"
    result = optimize(parse(text, 23, w=(4,), table=(1, 4, 1)), "--onnx-opset=18")
    assert all(node.name.startswith("node") for node in result.graph.node)
    inputs = list(feeds(result))
    expected = outputs_of(tmp_path / "out.onnx", inputs)
    ascend_opt(tmp_path / "in.onnx", "-o", tmp_path / "late.mlir")
    ascend_opt(tmp_path / "late.mlir", "--onnx-opset=18", "-o", tmp_path / "late.onnx")
    onnx.checker.check_model(tmp_path / "late.onnx", full_check=True)
    error_of(outputs_of(tmp_path / "late.onnx", inputs), expected)


def test_converting_inlines_functions_and_takes_over_their_domains(optimize):
    model = parse(
        """g (float[2] x) => (float[2] y) { t = local.F(x) y = local.F(t) }
        <domain: "local", opset_import: ["": 18, "com.microsoft": 1]>
        F (a) => (r) { u = com.microsoft.Gelu(a) r = Elu(u) }""",
        domains=["local"],
    )
    result = optimize(model, "--onnx-opset=22", inputs=[])
    assert (op_types(result), list(result.functions)) == (["Gelu", "Elu"] * 2, [])


@pytest.mark.parametrize(
    ("opset", "message"),
    [(8, "the opset must be 9 to"), (99, "the opset must be 9 to"), (13, "13 has no Trilu")],
)
def test_what_cannot_be_converted_is_refused(tmp_path, opset, message):
    onnx.save(parse("g (float[3,3] x) => (float[3,3] y) { y = Trilu(x) }"), tmp_path / "in.onnx")
    with pytest.raises(AscendError, match=message):
        ascend_opt(tmp_path / "in.onnx", f"--onnx-opset={opset}", "-o", tmp_path / "out.onnx")
    assert not (tmp_path / "out.onnx").exists()


@pytest.mark.parametrize("op", ["Softmax", "LogSoftmax"])
def test_one_axis_stays_one_axis_before_opset_13(optimize, op):
    model = parse(f"g (float[2,3,4] x) => (float[2,3,4] y) {{ y = {op}<axis = 1>(x) }}", 13)
    assert op_types(optimize(model, "--onnx-opset=11")) != [op]


def test_a_resize_that_would_pick_other_elements_is_refused(optimize):
    text = "g (float[5] x) => (float[?] y) { y = Resize(x, scales) }"
    optimize(parse(text, 10, scales=np.float32([1.5])), "--onnx-opset=18")
    with pytest.raises(AscendError, match="Resize does not convert from opset 10 to 18"):
        optimize(parse(text, 10, scales=np.float32([0.6])), "--onnx-opset=18")


def test_a_deprecated_op_passes_through_or_is_spelled_out(tmp_path, optimize):
    call = "y = GroupNormalization<num_groups = 2>(x, w, w)"
    model = parse(f"g (float[1,4,2] x) => (float[1,4,2] y) {{ {call} }}", 18, w=(2,))
    onnx.save(model, tmp_path / "in.onnx")
    ascend_opt(tmp_path / "in.onnx", "-o", tmp_path / "out.onnx")
    assert op_types(onnx.load(tmp_path / "out.onnx")) == ["GroupNormalization"]
    assert op_types(optimize(model, "--onnx-opset=21")) == [
        "Reshape",
        "InstanceNormalization",
        "Reshape",
    ]


def test_a_real_model_converts(tmp_path):
    compare(ROOT / "test/data/models/bert_legacy14.onnx", tmp_path, ["910b"], opset=20)
    types = op_types(onnx.load(tmp_path / "out.onnx"))
    assert {"LayerNormalization", "Gelu"} <= set(types)
    assert not {"Erf", "Sqrt"} & set(types)


def test_a_converted_body_loses_its_stale_sizes(optimize):
    text = """g (float[n,4,1,2] x) => (float[3,4,1] y) {
        y = Scan <num_scan_inputs = 1, scan_input_axes = [-1], body =
            b (float[3,4,1] state, float[3,4,1] row) => (float[3,4,1] next) {
                normal = LayerNormalization <axis = 1> (row, scale)
                total = ReduceSum <keepdims = 0> (normal)
                next = Add(state, total)
            }> (start, x)
    }"""
    model = parse(text, 19, start=(3, 4, 1), scale=(4, 1))
    model = onnx.shape_inference.infer_shapes(model)
    x = np.random.default_rng(0).normal(size=(2, 4, 1, 2)).astype("f4")
    (scan,) = optimize(model, "--onnx-opset=11", inputs=[{"x": x}]).graph.node
    body = onnx.helper.get_node_attr_value(scan, "body")
    declared = (dim for value in body.input for dim in value.type.tensor_type.shape.dim)
    assert not any(dim.dim_value for dim in declared)
