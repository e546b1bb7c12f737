"""CANN's passes on products and norms, on nodes as GE spells them, against numpy."""

import numpy as np
import pytest

from ascend_passes import fuse
from ascend_tools import mlir
from ge_graphs import Desc, Graph, nodes_of, results_of, rewritten, sources

RNG = np.random.default_rng(0)


def constants(g, dtype=np.float32, /, **shapes):
    arrays = {name: RNG.standard_normal(shape).astype(dtype) for name, shape in shapes.items()}
    for name, array in arrays.items():
        g.const(name, array)
    return arrays.values()


def lowered(g, tmp_path, target, name):
    """The types of the computing nodes, and the results."""
    model = rewritten(g, tmp_path, f"--fusion-pipeline={target}", f"--only-fusions={name}")
    nodes = [x for x in nodes_of(model).values() if x.type not in ("Const", "NetOutput")]
    return nodes, list(results_of(tmp_path / "out.air").values())


def test_gemm(tmp_path):
    a, b, c, alpha, beta = constants(g := Graph(), a=(3, 2), b=(3, 4), c=(2, 4), p=1, q=1)
    g.output(g.node("y", "GEMM", [*"abcpq"], Desc("f32", (2, 4)), transpose_a=True))
    nodes, (y,) = lowered(g, tmp_path, "950", "GemmToMatmulFusionPass")
    assert sorted(node.type for node in nodes) == ["Add", "MatMulV2", "Mul", "Mul"]
    np.testing.assert_allclose(y, alpha * a.T @ b + beta * c, atol=1e-5)


@pytest.mark.parametrize("type", ["MatMul", "MatMulV2"])
def test_a_vector_times_a_transposed_matrix(type, tmp_path):
    a, b, bias = constants(g := Graph(), a=3, b=(4, 3), c=4)
    g.output(g.node("y", type, [*"abc"], Desc("f32", (4,)), transpose_x2=True))
    nodes, (y,) = lowered(g, tmp_path, "310p", "MatMulUnsqueezeSqueezeFusionPass")
    assert [node.type for node in nodes] == ["Unsqueeze", "MatMulV2", "Squeeze"]
    np.testing.assert_allclose(y, a @ b.T + bias, atol=1e-5)
    assert [node.type for node in lowered(g, tmp_path, "310p", "IdentityPass")[0]] == [type]


def test_onnxs_product_with_a_vector():
    module = mlir.parse("""
    func.func @main(%a: tensor<2x3xf32>, %b: tensor<3xf32>) -> tensor<2xf32> {
      %y = ascend.einsum %a, %b {equation = "...mk,k->...m"} : tensor<2xf32>
      return %y : tensor<2xf32>
    }""")
    (remark,) = fuse(module, "910b").remarks
    assert remark.message == "einsum -> unsqueeze, mat_mul_v2, squeeze"


def test_the_batch_is_split_as_the_prototype_says(tmp_path):
    a, b = constants(g := Graph(), a=(3, 4, 2), b=(4, 5, 2))
    orders = {"perm_x1": [1, 0, 2], "perm_x2": [0, 2, 1], "perm_y": [1, 0, 2]}
    result = Desc("f32", (2, 3, 10))
    g.output(g.node("y", "TransposeBatchMatMul", [*"ab"], result, batch_split_factor=2, **orders))
    _, (y,) = lowered(g, tmp_path, "950", "IdentityPass")
    expected = np.einsum("mbk,bnk->mbn", a, b).reshape(3, 2, 10).swapaxes(0, 1)
    np.testing.assert_allclose(y, expected, atol=1e-5)


def test_a_quantised_norm_of_three_addends(tmp_path):
    a, b, c, gamma, smooth = constants(
        g := Graph(), np.float16, a=(2, 8), b=(2, 8), c=(2, 8), g=8, s=8
    )
    rows, scales = Desc("f16", (2, 8)), Desc("f32", (2,))
    total = g.node("sum", "Add", [*"ab"])
    g.node("norm", "AddRmsNorm", [total, *"cg"], [rows, Desc("f32", (2, 1)), rows], epsilon=0.5)
    g.node("q", "DynamicQuant", ["norm", "s"], [rows._replace(dtype="i8"), scales])
    g.output("q:0", "q:1")
    (node,), (codes, scale) = lowered(g, tmp_path, "A3", "MultiAddRmsNormDynamicQuantFusionPass")
    ports = b" ".join(node.attr["_input_name_key"].list.s)
    assert ports == b"x10 x11 x2 gamma smooth_scale1 smooth_scale2"
    assert (sources(node)[0], node.attr["epsilon"].f) == ([*"abcgs"], 0.5)
    x = (a + b + c).astype("f8")
    y = x / np.sqrt((x * x).mean(-1, keepdims=True) + 0.5) * gamma * smooth
    np.testing.assert_allclose(scale, abs(y).max(-1) / 127, rtol=1e-3)
    np.testing.assert_allclose(codes, y / scale[:, None], atol=0.6)


def test_a_row_of_zeros_has_zeros_as_codes(tmp_path):
    g = Graph()
    g.const("x", np.array([[0, 0], [-2, 0.5]], np.float16))
    g.node("q", "DynamicQuant", "x", [Desc("i8", (2, 2)), Desc("f32", (2,))])
    g.output("q:0", "q:1")
    _, (codes, scale) = lowered(g, tmp_path, "910b", "IdentityPass")
    assert (codes.tolist(), scale[0]) == ([[0, 0], [-127, 32]], 0)
