"""Huawei's own ONNX nodes: read always, and written under --npu-ops or where the model had them."""

import numpy as np
import onnx
import pytest

from ascend_dialect import AscendError, ops
from ascend_tools import optimize
from ascend_tools.onnx import runner
from ascend_tools.onnx.ops import npu_nodes
from ascend_tools.run import main as ascend_run
from onnx_text import op_types, parse


def rms_model(epsilon=1e-6, opset=23):
    text = f"""g (float[2,16] a, float[2,16] b) => (float[2,16] y, float[2,16] s) {{
        s = Add(a, b)
        n = RMSNormalization<epsilon = {epsilon}>(s, w)
        r = Relu(n)
        y = RMSNormalization<epsilon = {epsilon}>(r, w)
    }}"""
    return parse(text, opset, w=(16,))


def written(model, target="910b", **options):
    result = optimize(model, target, check_numerics=True, strict=True, **options)
    return result.to_onnx()


def imports(model):
    return [(each.domain, each.version) for each in model.opset_import]


def test_norms_become_huaweis_nodes_and_are_read_back():
    model = written(rms_model(), npu_ops=True)
    assert op_types(model) == ["NPUAddRmsNorm", "Relu", "NPURmsNorm"]
    assert imports(model) == [("", 17)]
    assert [len(node.output) for node in model.graph.node] == [3, 1, 2]
    assert model.graph.node[0].output[2] == "s"
    kinds = {type(op) for op in optimize(model, None).graph.walk()}
    assert {ops.AddRmsNormOp, ops.RmsNormOp} <= kinds and ops.OpaqueOp not in kinds
    assert op_types(written(model)) == op_types(model)


@pytest.mark.parametrize(
    "epsilon, target, flag",
    [(1e-5, "910b", "npu_ops"), (1e-6, "310b", "npu_ops"), (1e-6, "910b", "for_atc")],
    ids=["the plugin would ignore epsilon", "no kernel", "standard nodes only"],
)
def test_the_standard_spelling_is_the_fallback(epsilon, target, flag):
    model = written(rms_model(epsilon), target, **{flag: True})
    onnx.checker.check_model(model, full_check=True)
    assert op_types(model).count("ReduceMean") == 2


def test_the_opset_follows_the_nodes(monkeypatch):
    real = npu_nodes.registered_opsets
    monkeypatch.setattr(npu_nodes, "registered_opsets", lambda *key: real(*key) - {16, 17, 18})
    assert imports(written(rms_model(), npu_ops=True)) == [("", 15)]
    assert imports(written(rms_model(1e-5), npu_ops=True)) == [("", 17)]
    assert "NPURmsNorm" not in op_types(written(rms_model(), npu_ops=True, onnx_opset=17))


BEHIND = """g (float[1,2,4,4] x) => (float[1,2,4,4] y) {
    d = npu.NPUFastGelu(x)
    t = Transpose<perm = [0,2,3,1]>(d)
    y = Transpose<perm = [0,3,1,2]>(t)
}"""


@pytest.mark.parametrize(
    "options, expected, domains",
    [
        ({}, ["NPUFastGelu"], ["", "npu"]),
        ({"npu_ops": True}, ["NPUFastGelu"], [""]),
        ({"for_atc": True}, ["Mul", "Sigmoid", "Mul"], [""]),
    ],
)
def test_what_is_behind_a_node_of_torch_npu_is_optimized(options, expected, domains):
    model = written(parse(BEHIND, 17, ["npu"]), **options)
    assert op_types(model) == expected
    assert [domain for domain, _ in imports(model)] == domains


def test_ascend_run_runs_them(tmp_path, capsys):
    optimize(rms_model(), "910b", npu_ops=True, output=(path := tmp_path / "m.onnx"))
    np.savez(tmp_path / "in.npz", a=np.ones((2, 16), "f4"), b=np.ones((2, 16), "f4"))
    assert ascend_run([str(path), f"--inputs={tmp_path / 'in.npz'}"]) == 0
    assert "'s': float32 [2, 16], from 2 to 2" in capsys.readouterr().out


def test_onnxruntime_runs_them_in_a_branch(tmp_path):
    text = """g (bool c, float[2,4] x) => (float[2,4] y) {
        y = If(c) <then_branch = a () => (float[2,4] t) { t, rstd = NPURmsNorm(x, w) },
                   else_branch = b () => (float[2,4] t) { t = NPUFastGelu(x) }>
    }"""
    onnx.save(parse(text, 17, w=np.full(4, 2, "f4")), path := tmp_path / "m.onnx")
    run, x = runner(path), np.arange(8, dtype="f4").reshape(2, 4)
    norm = 2 * x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-6)
    np.testing.assert_allclose(run({"c": np.array(True), "x": x})[0], norm, 1e-5)
    gelu = x / (1 + np.exp(-1.702 * x))
    np.testing.assert_allclose(run({"c": np.array(False), "x": x})[0], gelu, 1e-5)


@pytest.mark.parametrize(
    "node",
    [
        'y = NPURmsNorm<epsilon = "small">(x, w)',
        "y = NPURmsNorm(x, x, w)",
        "n, y = NPURmsNorm(x, w)",
        "n, y, s = NPUAddRmsNorm(x, x, w)",
    ],
)
def test_other_forms_stay_opaque(node):
    model = parse(f"g (float[2,4] x) => (float[2,?] y) {{ {node} }}", 17, w=(4,))
    assert sum(isinstance(op, ops.OpaqueOp) for op in optimize(model, None).graph.walk()) == 1


@pytest.mark.parametrize(
    "target, options, message",
    [
        (None, {"npu_ops": True}, "--npu-ops needs --fusion-pipeline or --target"),
        ("310p", {"for_atc": True, "output_format": "air"}, "--for-atc needs an ONNX output"),
        ("310p", {"for_atc": True, "onnx_opset": 19}, "needs an opset from 11 to 18, not 19"),
    ],
)
def test_flags_that_do_not_go_together(target, options, message):
    with pytest.raises(AscendError, match=message):
        optimize(rms_model(), target, **options)
