"""`--input-value` and `--out-nodes`, for every format."""

from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

from ascend_dialect import AscendError
from ascend_dialect.ir.graph import main_function
from ascend_dialect.ir.names import input_ports, output_ports
from ascend_tools import files, mlir, numerics, opt, optimize, run
from ge_graphs import load, nodes_of
from onnx_text import parse
from shared_data import SHARED, needs_shared, shared_files

X = np.arange(-3, 3, dtype=np.float32).reshape(2, 3)
CHECKED = {"check_numerics": True, "strict": True}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def named(text, **options):
    """A model whose nodes are called as their types."""
    model = parse(text, **options)
    for node in model.graph.node:
        node.name = node.op_type
    return model


@pytest.fixture(params=["onnx", "mlir", "air", "air.mlir"])
def source(request):
    model = named("""
        g (float[1] gain, float[2, 3] x, int64[2] shape) => (float[a, b] y) {
            scaled = Mul(x, gain)
            top, bottom = Split<num_outputs = 2>(scaled)
            positive = Relu(scaled)
            y = Reshape(positive, shape)
            unused = Sub(top, bottom)
        }""")
    model.graph.input[0].name = model.graph.node[0].input[1] = "增益:0"
    onnx.save(model, path := "in.onnx")
    for suffix in request.param.split("."):
        optimize(path, None, output=(path := f"in.{suffix}"))
    return path


def interface(module):
    func = main_function(module)
    return [[port.name for port in ports(func)] for ports in (input_ports, output_ports)]


def own_format(source):
    return "out.air" if Path("in.air").exists() else "out.onnx"


def test_inputs_become_constants(source):
    output, inputs = own_format(source), {"x": X, "增益:0": np.ones(1, np.float32)}
    np.savez("in.npz", **inputs)
    values = "增益:0:0.5; shape:3,-1"
    optimize(source, "910b", output=output, input_value=values, inputs="in.npz", **CHECKED)
    module = files.read_graph(output)
    assert interface(module) == [["x"], ["y"]]
    assert str(main_function(module).function_type.outputs.data[0]) == "tensor<3x2xf32>"
    expected = np.maximum(X / 2, 0).reshape(3, 2)
    np.testing.assert_array_equal(numerics.run(module, {"x": X})["y"], expected)
    if output == "out.air":
        assert nodes_of(load(Path(output)))["x"].attr["index"].i == 0
    else:
        dims = onnx.load(output).graph.output[0].type.tensor_type.shape.dim
        assert [dim.dim_value for dim in dims] == [3, 2]

    assert run.main([source, f"--input-value={values}", "--inputs=in.npz", "-o", "y.npz"]) == 0
    np.testing.assert_array_equal(np.load("y.npz")["y"], expected)


def test_the_graph_is_cut(source):
    output, values = own_format(source), {"增益:0": 2, "shape": [1, 6]}
    cut = "Split:1;Mul:0"
    optimize(source, None, output=output, out_nodes=cut, input_value=values, **CHECKED)
    module = files.read_graph(output)
    results = numerics.run(module, {"x": X})
    assert list(results) == (["bottom", "scaled"] if output == "out.onnx" else cut.split(";"))
    for actual, expected in zip(results.values(), [2 * X[1:], 2 * X]):
        np.testing.assert_array_equal(actual, expected)
    assert not any(op.name in ("ascend.relu", "ascend.sub") for op in module.walk())
    assert run.main([source, f"--out-nodes={cut}", "-o", "y.npz"]) == 0
    assert list(np.load("y.npz")) == list(results)


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--out-nodes=Rleu:0", "the nearest are 'Relu:0'"),
        ("--out-nodes=Split:2", "'Split' has no output 2; it has 0, 1"),
        ("--out-nodes=Split : 2", "'Split' has no output 2"),
        ("--out-nodes=Split", "could mean 2 tensors"),
        ("--out-nodes=Relu:0;Relu", "are the same tensor"),
        ("--input-value=nope:1", "there is no input 'nope'; the inputs are 增益:0, x, shape"),
        ("--input-value=x:1,2", "has the shape [2, 3], but is given 2 values"),
        ("--input-value=x:", "is given 0 values"),
        ("--input-value=shape:1.5", "is int64, and cannot be '1.5'"),
        ("--input-value=x:1e39", "is float32, and cannot be '1e39'"),
        ("--input-value=x:1，2", "cannot be '1，2'"),
    ],
)
def test_bad_edits(source, capsys, flag, message):
    assert opt.main([source, flag]) == 1
    assert message in capsys.readouterr().err


def test_a_tensor_is_found_by_its_name_also_in_text():
    model = named("g (float[n] x) => (float[n] y) { a = Relu(x) b = Neg(a) y = Exp(b) }")
    model.graph.node[0].output[0] = model.graph.node[1].input[0] = "/层/Neg:0_1"
    text = mlir.parse(mlir.to_text(optimize(model, None).graph))
    for source in (model, text):
        graph = optimize(source, None, out_nodes=["y", "/层/Neg:0_1"]).graph
        assert interface(graph) == [["x"], ["y", "/层/Neg:0_1"]]


def test_a_name_with_two_meanings_is_refused():
    model = named("g (float[n] x) => (float[n] y) { a = Relu(x) y = Neg(a) }")
    model.graph.node[0].output[0] = model.graph.node[1].input[0] = "Neg:0"
    with pytest.raises(AscendError, match="could mean 2 tensors: 'Neg:0', 'y'"):
        optimize(model, None, out_nodes="Neg:0")


def test_an_index_counts_the_outputs_that_a_node_leaves_out():
    model = named("""g (float[5] x) => (int64[n] y) {
        values, "", inverse = Unique(x)
        y = Neg(inverse)
    }""")
    for source in (model, optimize(model, None).graph):
        assert interface(optimize(source, None, out_nodes="Unique:2").graph)[1] == ["inverse"]


def test_unused_opaque_ops_go():
    model = named(
        "g (float[4] x) => (float[4] y) { a = Relu(x) y = acme.Magic(a) }", domains=["acme"]
    )
    for source in (model, optimize(model, None).graph):
        result = optimize(source, None, out_nodes="a", **CHECKED)
        assert [node.op_type for node in result.to_onnx().graph.node] == ["Relu"]


@pytest.mark.parametrize(
    ("type", "text", "expected"),
    [
        ("bool[2]", "True,0", [True, False]),
        ("bool", "false", False),
        ("uint64[1]", "18446744073709551615", [2**64 - 1]),
        ("int8[2, 2]", "-3", [[-3, -3], [-3, -3]]),
        ("int32[n]", "1,2.0,3", [1, 2, 3]),
        ("float16[2]", "0.5,-inf", [0.5, -np.inf]),
        ("string[2]", "是,b", ["是", "b"]),
    ],
)
def test_values_of_each_dtype(type, text, expected):
    model = parse(f"g ({type} x) => ({type} y) {{ y = Identity(x) }}")
    result = optimize(model, None, input_value=f"x:{text}").to_onnx()
    session = onnxruntime.InferenceSession(result.SerializeToString())
    assert session.run(None, {})[0].tolist() == expected


def test_one_value_needs_a_static_shape():
    model = parse("g (float[n, 3] x, float[n, 1] m) => (float[n, 3] y) { y = Mul(x, m) }")
    with pytest.raises(AscendError, match="fix it with --input-shape"):
        optimize(model, None, input_value="m:1")
    by_shape = {"input_value": "m:1", "input_shape": "m:2,1"}
    for options in (by_shape, {"input_value": {"m": np.ones((2, 1))}}):
        graph = optimize(model, None, **options, **CHECKED).graph
        assert "(tensor<2x3xf32>) -> tensor<2x3xf32>" in str(main_function(graph).function_type)


def test_a_value_replaces_an_inputs_default():
    text = "g (float[2, 3] x, float[1] k) => (float[2, 3] y) { y = Mul(x, k) }"
    model = parse(text, k=np.float32([5]))
    result = optimize(model, "950", input_value={"k": 3}, **CHECKED)
    np.testing.assert_array_equal(numerics.run(result.graph, {"x": X})["y"], 3 * X)


@needs_shared
def test_a_branch_flag_becomes_a_constant():
    path = SHARED / "workloads/qwen2merged_if17.onnx"
    inputs = path.with_suffix(".npz")
    result = optimize(path, "910b", input_value="use_cache_branch:true", inputs=inputs, **CHECKED)
    model = result.to_onnx()
    assert "use_cache_branch" not in [each.name for each in model.graph.input]
    assert "use_cache_branch" in [each.name for each in onnx.load(path).graph.input]


@pytest.mark.parametrize("path", shared_files("ge/ge_proto_*.txt"))
@pytest.mark.slow
def test_a_real_dump_is_cut(path):
    nodes = nodes_of(load(path))
    inner = [node for node in nodes.values() if len(node.input) > 1 and node.output_desc]
    last = inner[len(inner) // 2].name
    optimize(path, None, output="cut.air", out_nodes=f"{last}:0")
    cut = nodes_of(load(Path("cut.air")))
    (output,) = (node for node in cut.values() if node.type == "NetOutput")
    assert list(output.input) == [f"{last}:0"]
    assert len(cut) < len(nodes)
    assert interface(files.read_graph("cut.air"))[1] == [f"{last}:0"]
