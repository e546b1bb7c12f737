"""What a caller sees of a model stays as it was."""

import numpy as np
import onnx
import pytest
from onnx import helper
from onnx_models import ascend_opt

from ascend_dialect import AscendError
from onnx_text import op_types, parse

RELU = "g (float[N,3] x) => (float[N,3] y) { t = Identity(x) y = Relu(t) }"


@pytest.mark.parametrize("opset", [9, 13, 21, onnx.defs.onnx_opset_version()])
def test_the_opset_and_ir_version_stay(optimize, opset):
    model = parse(RELU, opset)
    result = optimize(model, inputs=[])
    assert (result.opset_import, result.ir_version) == (model.opset_import, model.ir_version)
    assert op_types(result) == ["Relu"]


def test_inputs_and_outputs_keep_their_order_names_and_dimensions(optimize):
    model = parse("""
        g (float[batch,3] z, int64[?,seq] unused, float[batch,3] a)
          => (float[batch,3] second, float[rows,3] first, float[?,?] vague) {
            first = Add(z, a)
            second = Sub(z, a)
            vague = Relu(a)
        }""")
    model.graph.input[0].doc_string = "the left side"
    model.graph.input[0].type.tensor_type.shape.dim[0].denotation = "DATA_BATCH"
    result = optimize(model)
    assert result.graph.input == model.graph.input
    assert result.graph.output == model.graph.output


def test_outputs_that_are_inputs_constants_or_each_other(optimize):
    model = parse(
        """g (float[2] x) => (float[2] x, float[2] copy, float[2] a, float[2] b, float[2] a,
                              float[2] w, float[2] folded, float[2] twin, float[2] copy) {
            copy = Identity(x)
            a = Relu(x)
            b = Relu(x)
            folded = Neg(w)
            twin = Neg(w)
        }""",
        w=(2,),
    )
    assert optimize(model).graph.output == model.graph.output


def test_metadata_stays(optimize):
    model = parse(RELU)
    model.producer_name, model.producer_version, model.domain = "maker", "1.2", "com.example"
    model.model_version, model.doc_string, model.graph.doc_string = 7, "说明", "the graph"
    helper.set_model_props(model, {"labels": '{"0": "猫"}' * 1000, "stride": "32"})
    model.graph.metadata_props.add(key="stage", value="final")
    result = optimize(model)
    for each in (model, result):
        each.graph.ClearField("node")
    assert result == model


def test_metadata_in_another_encoding_stays(tmp_path):
    model = parse(RELU)
    model.doc_string = model.graph.doc_string = model.graph.name = "@@@@"
    chinese = "说明".encode("gbk")
    (tmp_path / "in.onnx").write_bytes(model.SerializeToString().replace(b"@@@@", chinese))
    ascend_opt(tmp_path / "in.onnx", "-o", tmp_path / "out.onnx")
    assert (tmp_path / "out.onnx").read_bytes().count(chinese) == 3


def test_a_name_in_another_encoding_is_refused(tmp_path):
    model = parse(RELU)
    model.graph.node[0].name = "@@@@"
    data = model.SerializeToString().replace(b"@@@@", "卷积".encode("gbk"))
    (tmp_path / "in.onnx").write_bytes(data)
    with pytest.raises(AscendError, match="is not UTF-8"):
        ascend_opt(tmp_path / "in.onnx")


@pytest.mark.parametrize("field", ["name", "domain", "overload", "input", "output", "attribute"])
def test_a_functions_name_in_another_encoding_is_refused(tmp_path, field):
    model = parse(RELU)
    model.functions.add(**{field: "@@@@" if field in ("name", "domain", "overload") else ["@@@@"]})
    data = model.SerializeToString().replace(b"@@@@", "卷积".encode("gbk"))
    (tmp_path / "in.onnx").write_bytes(data)
    with pytest.raises(AscendError, match="is not UTF-8"):
        ascend_opt(tmp_path / "in.onnx")


@pytest.mark.parametrize("stem", ["输入 层", "a/b:0", '"\\%41\n', "123"])
def test_odd_names_stay(optimize, stem):
    x, w, t, y, batch = (stem + suffix for suffix in ("", "w", "t", "y", "n"))
    nodes = [
        helper.make_node("MatMul", [x, w], [t], name=stem),
        helper.make_node("Softplus", [t], [y], name=y),
    ]
    ports = ([helper.make_tensor_value_info(name, 1, [batch, 9])] for name in (x, y))
    model = parse(RELU, **{w: (9, 9)})
    model.graph.CopyFrom(helper.make_graph(nodes, stem, *ports, model.graph.initializer))
    graph = optimize(model).graph
    assert (graph.input, graph.output) == (model.graph.input, model.graph.output)
    assert [graph.name, graph.initializer[0].name] == [stem, w]
    assert [node.name for node in graph.node] == [stem, y]


def test_a_node_that_absorbs_others_keeps_its_name(optimize):
    model = parse(
        """g (float[1,2,4,4] x) => (float[1,2,4,4] y) {
            [conv] c = Conv(x, w)
            [norm] n = BatchNormalization(c, s, s, s, v)
            [act] y = Relu(n)
        }""",
        w=(2, 2, 1, 1),
        s=(2,),
        v=np.float32([1, 2]),
    )
    assert [node.name for node in optimize(model).graph.node] == ["conv", "act"]


@pytest.mark.parametrize("declared", ["[100]", "[K]"])
def test_an_initializer_that_is_an_input_can_still_be_overridden(optimize, declared):
    model = parse(
        f"g (float[100] x, float{declared} w) => (float[100] y) {{ n = Neg(w) y = Add(x, n) }}",
        w=(100,),
    )
    x = np.arange(100, dtype="f4")
    result = optimize(model, inputs=[{"x": x}, {"x": x, "w": 3 * x}])
    assert result.graph.input == model.graph.input
    assert result.graph.initializer == model.graph.initializer


def test_before_ir_version_4_an_initializer_is_a_constant(optimize):
    model = parse(
        "g (float[2] x, float[2] w) => (float[2] y) { n = Neg(w) y = Mul(x, n) }", 9, w=(2,)
    )
    model.ir_version = 3
    result = optimize(model)
    assert [value.name for value in result.graph.input] == ["x"]
    assert op_types(result) == ["Mul"]


def test_a_repeated_node_name_takes_no_other_nodes_name(tmp_path):
    model = parse(
        "g (float[2] x) => (float[2] y) { [a] t = Sin(x) [a] u = Cos(t) [a_1] y = Exp(u) }"
    )
    onnx.save(model, tmp_path / "in.onnx")
    ascend_opt(tmp_path / "in.onnx", "-o", tmp_path / "out.onnx")
    assert [node.name for node in onnx.load(tmp_path / "out.onnx").graph.node] == [
        "a",
        "a_2",
        "a_1",
    ]


def test_an_output_without_a_shape_gets_one(optimize):
    result = optimize(parse("g (float[2] x) => (float[] y) { y = Relu(x) }"))
    assert result.graph.output[0].type == result.graph.input[0].type


def test_nodes_out_of_order_are_sorted(optimize):
    model = parse("g (float[2] x) => (float[2] y) { y = Relu(t) t = Sin(x) }")
    assert op_types(optimize(model)) == ["Sin", "Relu"]


def test_input_shape_fixes_dimensions_and_folds_their_arithmetic(optimize):
    model = parse("""
        g (float[N,4] x, float[N,M] z) => (float[N,4] y, float[N,M] r, int64[2] s) {
            s = Shape(x)
            y = Reshape(x, s)
            r = Relu(z)
        }""")
    inputs = [{"x": np.ones((2, 4), "f4"), "z": np.ones((2, 5), "f4")}]
    result = optimize(model, "--input-shape=x:2,4", inputs=inputs)
    fixed = parse("g (float[2,4] x, float[2,M] z) => (float[2,4] y, float[2,M] r, int64[2] s) {}")
    assert (result.graph.input, result.graph.output) == (fixed.graph.input, fixed.graph.output)
    assert "Shape" not in op_types(result)


def test_stale_inner_shapes_are_not_believed(optimize):
    """People make a batch dynamic by editing the inputs and outputs alone."""
    model = parse("""
        g (float[N,3] x) => (int64[2] y) <float[1,3] a, float[1,3] b> {
            a = Softplus(x)
            b = Relu(a)
            y = Shape(b)
        }""")
    assert "Shape" in op_types(optimize(model))


def test_the_same_input_gives_the_same_bytes(optimize):
    model = parse("g (float[N,9] x) => (float[N,9] y) { t = MatMul(x, w) y = Elu(t) }", w=(9, 9))
    once = optimize(model)
    assert optimize(model) == once == optimize(once)
