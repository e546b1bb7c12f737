"""An op from `define_op` works in text, in the executor, in the check, in ONNX and in GE."""

import re

import numpy as np
import onnx
import onnxruntime
import pytest
from xdsl.utils.exceptions import VerifyException

from ascend_dialect import AscendError, GraphBuilder, define_op, ops, verify
from ascend_dialect.dtypes import F32, F64, I64
from ascend_dialect.ir.tensors import layout_of
from ascend_dialect.ops.traits import Commutative, Elementwise, Random, Role
from ascend_passes import Fusion, fuse
from ascend_tools import files, mlir, optimize
from ascend_tools.numerics import run
from onnx_text import parse

X = np.linspace(-2, 2, 24, dtype=np.float32).reshape(2, 3, 4)
FORMATS = pytest.mark.parametrize("suffix", ["mlir", "onnx", "air", "txt"])


@define_op(ge="SoftmaxGradExt", onnx="com.example::SoftmaxGradExt", targets=["950"])
def softmax_grad_ext(b, grad, x1, x2, *, axes: int):
    """x2 * x1 * (grad - sum(grad * x1))"""
    total = b.reduce_sum(b.mul(grad, x1), [axes], keep_dims=True)
    return b.mul(b.mul(x2, x1), b.sub(grad, total))


@define_op(ge="Affine", onnx="com.example::Affine", results=["y", "before"])
def affine(b, x, scale=None, shift=None, *, twice=False, offsets: list[float] = (0.5,)):
    y = b.add(x if scale is None else b.mul(x, scale), list(offsets))
    z = y if shift is None else b.add(y, shift)
    return b.mul(z, 2) if twice else z, y


@define_op(ge="Roll", onnx="com.example::Roll", shape=lambda x, **_: x, targets=["910b"])
def roll(x, *, shifts: list[int], note: str = ""):
    return np.roll(x, shifts, range(len(shifts)))


@define_op()
def cube(b, x):
    return b.mul(x, b.mul(x, x))


def graph(build, shape=X.shape):
    g = GraphBuilder()
    results = build(g, g.input("x", F32, shape))
    module = g.finish(**{f"y{index}": y for index, y in enumerate(results)})
    verify(module)
    return module


def labels(module):
    return [op.label for op in module.walk() if isinstance(op, ops.TypedOp | ops.OpaqueOp)]


def round_trip(module, path, expected):
    files.write_graph(module, path)
    again = files.read_graph(path)
    for each in (module, again):
        for y, wanted in zip(run(each, {"x": X}).values(), expected, strict=True):
            np.testing.assert_allclose(y, wanted, rtol=1e-5, atol=1e-6)
    return again


def under_onnxruntime(path, expected):
    onnx.checker.check_model(path, full_check=True)
    for y, wanted in zip(onnxruntime.InferenceSession(path).run(None, {"x": X}), expected):
        np.testing.assert_allclose(y, wanted, rtol=1e-5, atol=1e-6)


@FORMATS
def test_one_op_with_two_bodies(suffix, tmp_path):
    module = graph(
        lambda g, x: [g(softmax_grad_ext(x, x, x, axes=axis)) for axis in (-1, 1, -1)], ("n", 3, 4)
    )
    expected = [X * X * (X - (X * X).sum(axis, keepdims=True)) for axis in (-1, 1, -1)]
    again = round_trip(module, path := tmp_path / f"m.{suffix}", expected)
    assert labels(again) == ["softmax_grad_ext"] * 3
    if suffix == "onnx":
        under_onnxruntime(path, expected)
        files.write_graph(again, path)
        assert len(onnx.load(path).functions) == 2


@FORMATS
def test_optional_operands_keep_their_places(suffix, tmp_path):
    def build(g, x):
        made = affine(x, None, x, twice=True), affine(x, x), affine(x, offsets=[1, 2, 3, 4])
        for op in made:
            g(op)
        return [made[0].y, made[0].before, made[1].y, made[2].y]

    expected = [(2 * X + 0.5) * 2, X + 0.5, X * X + 0.5, X + np.arange(1, 5)]
    again = round_trip(graph(build), path := tmp_path / f"m.{suffix}", expected)
    first = next(op for op in again.walk() if isinstance(op, affine))
    assert first.scale is None and first.shift is first.x
    assert re.search(r"ascend.user.affine %\w+, none, %\w+ \{twice = true\}", mlir.to_text(again))
    generic = mlir.to_text(again, mlir.Style(generic=True))
    assert mlir.to_text(mlir.parse(generic)) == mlir.to_text(again)
    if suffix == "onnx":
        under_onnxruntime(path, expected)


@FORMATS
def test_an_op_from_a_shape_rule_and_a_numpy_function(suffix, tmp_path):
    module = graph(lambda g, x: [g(ops.ReluOp(g(roll(x, shifts=[1, 2], note='滚 "a"'))))])
    expected = [np.maximum(np.roll(X, (1, 2), (0, 1)), 0)]
    again = round_trip(module, tmp_path / f"m.{suffix}", expected)
    assert labels(again) == ["roll", "relu"]
    assert next(op for op in again.walk() if isinstance(op, roll)).note == '滚 "a"'


@pytest.mark.parametrize("suffix", ["onnx", "air"])
def test_an_op_without_a_spelling_is_written_as_its_expansion(suffix, tmp_path):
    again = round_trip(graph(lambda g, x: [g(cube(x))]), tmp_path / f"m.{suffix}", [X**3])
    assert labels(again) == ["mul", "mul"]


@pytest.mark.parametrize("opset", [13, 21])
def test_a_function_follows_the_opset(opset, tmp_path):
    first, second = tmp_path / "a.onnx", tmp_path / "b.onnx"
    files.write_graph(graph(lambda g, x: [g(softmax_grad_ext(x, x, x, axes=0))]), first)
    result = optimize(first, "950", output=second, onnx_opset=opset, check_numerics=True)
    assert result.outcome.status == "passed"
    under_onnxruntime(second, [X * X * (X - (X * X).sum(0, keepdims=True))])


@pytest.mark.parametrize(
    ("attributes", "reason"),
    [("", "no attribute shifts"), ("<shifts=1.0>", "another type"), ("<shifts=[1], k=1>", "k is")],
)
def test_a_node_that_does_not_fit_stays_opaque(attributes, reason, tmp_path):
    text = f"g (float[4] x) => (float[4] y) {{ y = com.example.Roll {attributes} (x) }}"
    onnx.save(parse(text, domains=["com.example"]), tmp_path / "m.onnx")
    assert reason in mlir.to_text(files.read_graph(tmp_path / "m.onnx"))


class MakeGrad(Fusion):
    name, root = "MakeGrad", ops.ReluOp

    def rewrite(self, op, build):
        return build(softmax_grad_ext(op.x, op.x, op.x, axes=0))


@pytest.mark.parametrize(
    ("target", "dtype", "outcome"),
    [
        ("950", F32, "softmax_grad_ext"),
        ("910b", F32, "910b has no kernel for softmax_grad_ext"),
        ("950", F64, "950 has no kernel for softmax_grad_ext on f64"),
    ],
)
def test_targets_are_an_allowlist(target, dtype, outcome):
    g = GraphBuilder()
    module = g.finish(y=g(ops.ReluOp(g.input("x", dtype, [4]))))
    (remark,) = fuse(module, target, extra=[MakeGrad]).remarks
    assert remark.message.endswith(outcome)
    assert labels(module) == ["relu" if "no kernel" in outcome else "softmax_grad_ext"]


def test_an_op_with_effects_is_not_merged_folded_or_removed():
    @define_op(shape=lambda like: like, traits=[Random()], roles={"like": Role.TYPE})
    def noise(like):
        return np.random.default_rng().normal(size=like.shape)

    def build(g, x):
        g(noise(x))
        return [g(noise(x)), g(noise(x)), g(noise(g.const(X)))]

    fuse(module := graph(build), "910b")
    assert labels(module) == ["noise"] * 4


def test_passes_use_the_traits():
    @define_op(traits=[Elementwise(), Commutative()], targets=["910b"])
    def mean_of(b, a, c):
        return b.mul(b.add(a, c), 0.5)

    def build(g, x):
        flipped = g(ops.TransposeDOp(x, perm=[2, 1, 0]))
        return [g(ops.TransposeDOp(g(mean_of(flipped, flipped)), perm=[2, 1, 0]))]

    result = optimize(graph(build), "910b", check_numerics=True, strict=True)
    assert labels(result.graph) == ["mean_of"]


@pytest.mark.parametrize("mode", ["origin", "fp16"])
def test_an_elementwise_op_runs_in_a_blocked_format(mode, tmp_path):
    @define_op(ge="Gate", traits=[Elementwise()], targets=["910b"])
    def gate(b, x, z):
        return b.mul(b.tanh(x), b.sigmoid(z))

    @define_op(ge="Capped", shape=lambda x: x, traits=[Elementwise()], targets=["910b"])
    def capped(x):
        y = np.cos(x)
        y[y > 0.9] = 0.9
        return y

    def build(g, x):
        w = g.const(np.linspace(-0.2, 0.2, 64, dtype=np.float32).reshape(8, 8, 1, 1))
        first = g(ops.Conv2DOp(x, w))
        gated = g(gate(first, g(capped(first))))
        return [g(ops.Conv2DOp(gated, w))]

    options = {"assign_layouts": True, "precision_mode": mode, "check_numerics": True}
    path = tmp_path / "m.air"
    optimize(graph(build, (1, 8, 4, 4)), "910b", output=path, strict=True, **options)
    made = [op for op in files.read_graph(path).walk() if isinstance(op, gate | capped)]
    assert [layout_of(op.y).format for op in made] == ["NC1HWC0"] * 2


def test_a_fusion_makes_the_op_inside_a_local_function(tmp_path):
    @define_op(onnx="com.example::Bent", targets=["910b"])
    def bent(b, x):
        return b.sin(b.tanh(x))

    class MakeBent(Fusion):
        name, root = "MakeBent", ops.SinOp

        def rewrite(self, op, build):
            return build(bent(op.x.owner.x))

    text = """g (float[2, 3, 4] x) => (float[2, 3, 4] y) { a = own.F(x)  y = own.F(a) }
        <domain: "own", opset_import: ["": 18]> F (x) => (y) { t = Tanh(x)  y = Sin(t) }"""
    source, path = parse(text, domains=["own"]), tmp_path / "m.onnx"
    for _ in range(2):
        optimize(source, "910b", output=path, load_fusions=[MakeBent])
        source = onnx.load(path)
        bodies = {each.name: [node.op_type for node in each.node] for each in source.functions}
        assert bodies == {"F": ["Bent"], "Bent": ["Tanh", "Sin"]}
        under_onnxruntime(path, [np.sin(np.tanh(np.sin(np.tanh(X))))])


@FORMATS
def test_an_op_without_operands(suffix, tmp_path):
    @define_op(ge="Steps", onnx="com.example::Steps")
    def steps(b, *, count: int):
        return b.range(0, count, 1)

    module = graph(lambda g, x: [g(ops.AddOp(x, g(ops.CastOp(g(steps(count=4)), to=F32))))])
    assert steps(count=4).y.type.element_type == I64.type
    assert "steps" in labels(round_trip(module, tmp_path / f"m.{suffix}", [X + np.arange(4)]))


def test_an_expansion_prefers_its_own_packages_op_to_a_built_in_one():
    @define_op()
    def asinh(b, x):
        return b.mul(b.asinh(x), 2)

    @define_op()
    def own(b, x):
        return b.asinh(x)

    exec("def foreign(b, x): return b.asinh(x)", scope := {"__name__": "another_package"})
    foreign = define_op()(scope["foreign"])
    ys = run(graph(lambda g, x: [g(own(x)), g(foreign(x))]), {"x": X})
    np.testing.assert_allclose([*ys.values()], [2 * np.arcsinh(X), np.arcsinh(X)], rtol=1e-6)


def test_the_expansion_is_the_verifier():
    g = GraphBuilder()
    x, other = g.input("x", F32, [2, 3]), g.input("z", F32, [5])
    with pytest.raises(VerifyException, match="must broadcast"):
        softmax_grad_ext(x, x, other, axes=0)
    with pytest.raises(VerifyException, match="needs the property axes"):
        softmax_grad_ext(x, x, x)
    with pytest.raises(VerifyException, match="3 operands"):
        softmax_grad_ext(x, x, axes=0)


def test_a_bug_in_an_expansion_is_one_error_with_its_place():
    @define_op()
    def broken(b, x):
        return b.no_such_op(x)

    with pytest.raises(AscendError, match=r"no op ascend.no_such_op \(.*test_users_ops.py:\d+\)"):
        graph(lambda g, x: [g(broken(x))])


@pytest.mark.parametrize(
    ("signature", "options", "message"),
    [
        ("b, x, *, k", {}, "'k' needs an annotation"),
        ("b, x, k=1", {}, "put `\\*` before the properties"),
        ("b, *xs", {}, "its own name"),
        ("b, x, y", {}, "'y' is taken"),
        ("b, operands", {}, "'operands' is reserved"),
        ("b, x", {"targets": ["920"]}, "unknown target"),
        ("b, x", {"targets": "950"}, "are lists"),
        ("b, x", {"onnx": "Relu"}, "a domain of your own"),
        ("b, x", {"roles": {"z": Role.INDEX}}, "no operand 'z'"),
    ],
)
def test_a_bad_declaration_says_what_is_wrong(signature, options, message):
    exec(f"def bad({signature}): ...", scope := {})
    with pytest.raises(AscendError, match=f"cannot define the op bad: .*{message}"):
        define_op(**options)(scope["bad"])
