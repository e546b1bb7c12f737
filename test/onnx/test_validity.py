"""A result is as valid as its input, and an input shape that cannot run is an error at its node."""

import numpy as np
import onnx
import pytest
from onnx_models import ascend_opt, error_of, load_model, outputs_of

from ascend_dialect import AscendError
from ascend_tools.onnx import exporter
from onnx_text import op_types, parse
from shared_data import ROOT, SHARED, needs_shared


def run(folder, model, *flags, via=None):
    """With `via`, the flags apply to a file of that format, made from the model."""
    onnx.save(model, source := folder / "in.onnx")
    if via:
        ascend_opt(source, "-o", source := folder / f"in.{via}")
    ascend_opt(source, *flags, "-o", folder / "out.onnx")


@pytest.mark.parametrize("via", [None, "mlir"])
def test_an_invalid_result_is_not_written(tmp_path, monkeypatch, via):
    export = exporter._Exporter.run

    def broken(self):
        model, weights = export(self)
        model.graph.node[0].op_type = "And"
        return model, weights

    monkeypatch.setattr(exporter._Exporter, "run", broken)
    model = parse("g (float[999] x) => (float[999] y) { [sum] y = Add(x, w) }", w=(999,))
    with pytest.raises(AscendError, match="would not be valid ONNX: And 'sum'"):
        run(tmp_path, model, via=via)
    assert not (tmp_path / "out.onnx").exists()


@pytest.mark.parametrize("node", ["GlobalAveragePool(q)", "Concat<axis = 7>(q, q)"])
def test_a_node_that_is_invalid_behind_huaweis_stays_or_is_named(tmp_path, node):
    text = f"""g (float[1,2,3,3] x) => (float[?,?,?,?] y) {{
        q = AscendQuant<scale = 20.0, offset = 0.0>(x)
        [bad] p = {node} y = Cast<to = 1>(p)
    }}"""
    for flags in ([], ["--npu-ops", "--target=910b"]):
        run(tmp_path, model := parse(text, 17), *flags)
        assert op_types(onnx.load(tmp_path / "out.onnx")) == op_types(model)
    with pytest.raises(AscendError, match=r"in\.onnx: node 'bad': it is not standard ONNX"):
        run(tmp_path, model, "--for-atc")


@pytest.mark.parametrize(
    "node",
    [
        'Concat<axis = 0>(x, "")',
        'Loop(n, "", "") <body = b (int64 i, bool c, float[2] s) => (bool c, float[2] s) {}>',
    ],
)
def test_a_variadic_input_cannot_be_left_out(tmp_path, node):
    with pytest.raises(AscendError, match=r"is not valid: its input [12] is left out"):
        run(tmp_path, parse(f"g (float[2] x, int64 n) => (float[2] y) {{ y = {node} }}"))


@pytest.mark.parametrize(("sibling", "after"), [("s", "x"), ("x", "s")])
def test_a_bodys_value_is_unknown_outside_it(tmp_path, sibling, after):
    model = parse(f"""g (float[2] x, bool c) => (float[2] y) {{
        r = If(c) <then_branch = p () => (float[2] t) {{ s = Abs(x) t = Neg(s) }},
                   else_branch = q () => (float[2] e) {{ e = Neg({sibling}) }}>
        y = Add(r, {after})
    }}""")
    with pytest.raises(AscendError, match="nothing defines the value 's'"):
        run(tmp_path, model)


@pytest.mark.parametrize("type", ["2x2xi32", "2x3xf32"])
def test_an_opaque_op_with_an_edited_operand_is_named(tmp_path, type):
    model = parse("g (float[2,2] x) => (float y) { [bad] y = Det(x) }")
    onnx.save(model, source := tmp_path / "in.onnx")
    ascend_opt(source, "-o", text := tmp_path / "in.mlir")
    assert "ascend.opaque" in text.read_text()
    text.write_text(text.read_text().replace("%0: tensor<2x2xf32>", f"%0: tensor<{type}>"))
    with pytest.raises(AscendError, match=r"'bad'.* the opaque op cannot take its operands"):
        ascend_opt(text, "-o", tmp_path / "out.onnx")


def test_an_output_declared_with_minus_one_follows_the_input_shape(optimize):
    model = parse("""g (float[-1,3] x) => (float[-1,3] y) {
        y = Scan<num_scan_inputs = 1, body = b (float[3] r) => (float[3] o) { o = Neg(r) }>(x)
    }""")
    optimize(model, "--input-shape=x:3,3", inputs=[{"x": np.eye(3, dtype="f4")}])


def test_stale_sizes_in_a_body_give_way_but_its_ranks_stay(optimize):
    model = parse("""g (float[N] x, int64 count) => (float[N] y) {
        y = Loop<body = b (int64 i, bool c, float[?] s) => (bool d, float[?] t) <float[7] u> {
            d = Identity(c) u = Neg(x) t = Add(s, u)
        }>(count, "", x)
    }""")
    optimize(model, "--input-shape=x:2", inputs=[{"x": np.float32([1, 2]), "count": np.array(2)}])


def test_branches_of_opset_9_may_differ_in_shape(optimize):
    text = """g (float[2,n] x, bool c) => (int64[2] y) {
        r = If<then_branch = a () => (float[?,?] p) { p = Transpose(x) },
               else_branch = b () => (float[?,?] q) { q = Abs(x) }>(c)
        y = Shape(r)
    }"""
    inputs = [{"x": np.ones((2, 5), "f4"), "c": np.array(c)} for c in (True, False)]
    optimize(parse(text, 9), inputs=inputs)


def unlike_branches(is_valid):
    """ONNX cannot infer that one branch gives 2 elements. Declaring them fails its checker."""
    text = """g (float[4] x, bool c) => (float[SIZE] y) {
        [choice] y = If<then_branch = a () => (float[?] p) {
            m = Constant<value = int64[1] {-2}>() n = Neg(m) p = ConstantOfShape(n)
        }, else_branch = b () => (float[?] q) { q = Abs(x) }>(c)
    }"""
    return parse(text.replace("SIZE", "?" if is_valid else "2"), 9)


def assert_branches_agree(folder):
    inputs = [{"x": np.float32([1, -2, 3, -4]), "c": np.array(c)} for c in (True, False)]
    error_of(*(outputs_of(folder / name, inputs) for name in ("out.onnx", "in.onnx")))


@pytest.mark.parametrize("is_valid", [True, False])
def test_branches_of_opset_9_do_not_declare_that_their_shapes_differ(tmp_path, is_valid):
    run(tmp_path, unlike_branches(is_valid))
    assert_branches_agree(tmp_path)


@pytest.mark.parametrize("is_valid", [True, False])
def test_branches_of_opset_9_are_refused_once_folding_shows_that_they_differ(tmp_path, is_valid):
    model = unlike_branches(is_valid)
    with pytest.raises(AscendError, match=r"If 'choice' differ in shape.*--onnx-opset=11"):
        run(tmp_path, model, "--fusion-pipeline=910b")
    assert not (tmp_path / "out.onnx").exists()
    run(tmp_path, model, "--fusion-pipeline=910b", "--onnx-opset=11")
    assert_branches_agree(tmp_path)


def test_a_slope_that_widens_its_operand_is_not_folded_away(optimize):
    text = "g (float[1,3] x) => (int64[2] y) { t = PRelu(x, slope) y = Shape(t) }"
    optimize(parse(text, slope=(2, 3)))


def test_the_checker_prints_nothing_where_the_model_may_go(tmp_path, capfd):
    run(tmp_path, load_model(ROOT / "test/data/onnx-cases/experimental_image_scaler.onnxtxt"))
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize("via", [None, "mlir", "air"])
@pytest.mark.parametrize(
    "body",
    [
        "[bad] y = Concat<axis = 0>(x, w)",
        "[bad] y = MatMul(x, w)",
        "s = Shape(w) [bad] y = Reshape(x, s)",
        "s = Shape(x) [bad] y = Expand(w, s)",
    ],
)
def test_an_impossible_input_shape_is_an_error_at_its_node(tmp_path, body, via):
    model = parse(f"g (float[a,b] x) => (float[?,?] y) {{ {body} }}", w=(4, 4))
    run(tmp_path, model, "--input-shape=x:4,4", via=via)
    with pytest.raises(
        AscendError, match=r"('bad'|in\.mlir:\d+).* cannot run with the given input"
    ):
        run(tmp_path, model, "--input-shape=x:4,5", via=via)


@pytest.mark.parametrize("via", [None, "mlir"])
def test_an_impossible_input_shape_is_an_error_at_an_opaque_node(tmp_path, via):
    model = parse("g (float[a,b] x) => (float[?,?] y) { [bad] y = Mod(x, w) }", w=(4, 4))
    with pytest.raises(AscendError, match=r"'bad'.*Incompatible dimensions"):
        run(tmp_path, model, "--input-shape=x:4,5", via=via)


@needs_shared
def test_a_detector_refuses_a_size_that_its_strides_do_not_divide(tmp_path):
    source = SHARED / "workloads/yolo_legacy17dyn.onnx"
    with pytest.raises(AscendError, match="node '/Concat': it cannot run"):
        ascend_opt(source, "--input-shape=images:1,3,100,100", "-o", tmp_path / "out.onnx")


def test_nothing_is_built_on_a_rank_that_only_the_runtime_gives(tmp_path):
    text = "g (float[2,3] x) => (float[?,?] y) { t = PRelu(w, x) y = Transpose(t) }"
    run(tmp_path, parse(text, w=(3,)), "--fusion-pipeline=910b")
    inputs = [{"x": np.ones((2, 3), "f4")}]
    error_of(*(outputs_of(tmp_path / name, inputs) for name in ("out.onnx", "in.onnx")))
