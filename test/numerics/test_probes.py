"""Wrong fusions that ordinary random inputs do not show, and right ones that look like them."""

import re

import numpy as np
import pytest

from ascend_dialect import ops
from ascend_dialect.dtypes import F16, F32, I64
from ascend_dialect.targets import target_named
from ascend_passes import Fusion, Options
from ascend_passes.engine.driver import apply_fusions
from ascend_passes.matching import producer
from ascend_tools import mlir
from ascend_tools.numerics import Settings, check_numerics, samples

FLOATS, DYNAMIC = "tensor<4x64xf32>", "tensor<?x?xf32>"


def check(body, root, rewrite, type=FLOATS, result="%y : T", rewrites=1):
    class Planted(Fusion):
        name = "Planted"

        def rewrite(self, op, build):
            return rewrite(op, build)

    def replay(module, observe=None):
        return apply_fusions(module, [Planted], Options(target_named("910b")), observe)

    Planted.root = root
    types = result.split(" : ")[1]
    text = f"func.func @main(%x: T, %z: T) -> ({types}) {{\n{body}\nreturn {result} }}"
    before = mlir.parse(re.sub(r"\bT\b", type, text))
    after = before.clone()
    assert replay(after).count() == {"Planted": rewrites}
    return check_numerics(before, after, replay, Settings())


def drop(op, build):
    return op.operands[0]


def bounded(bound, x="%x", y="%y"):
    return f"%c = ascend.const dense<{bound}> : tensor<f32>\n{y} = ascend.minimum {x}, %c : T\n"


def sliced(begin, end, y="%y"):
    numbers = {"begin": begin, "end": end, "one": 1}
    lines = [f"%{x} = ascend.const dense<[{n}]> : tensor<1xi64>\n" for x, n in numbers.items()]
    return f"{''.join(lines)}{y} = ascend.strided_slice_v2 %x, %begin, %end, %one, %one : T\n"


def naive_softmax(op, build):
    powers = build(ops.ExpOp(op.x))
    total = build(ops.ReduceSumOp(powers, build.ints([1]), keep_dims=True))
    return build(ops.RealDivOp(powers, total))


WRONG = {
    "a wide clip": ("large values", bounded(65504.0), ops.MinimumOp, drop),
    "a softmax without its maximum": (
        "large values",
        "%y = ascend.softmax_v2 %x {axes = [1]} : T",
        ops.SoftmaxV2Op,
        naive_softmax,
    ),
    "a tie": (
        "small whole numbers",
        "%b = ascend.greater_equal %x, %z : tensor<4x64xi1>\n%y = ascend.select_v2 %b, %x, %z : T",
        ops.GreaterEqualOp,
        lambda op, build: build(ops.GreaterOp(*op.operands)),
    ),
    "integers through f32": (
        "the limits of integers",
        "%y = ascend.identity %x : T",
        ops.IdentityOp,
        lambda op, build: build(ops.CastOp(build(ops.CastOp(op.x, to=F32)), to=I64)),
        "tensor<4x64xi64>",
    ),
    "a guard against NaN": (
        "values with a NaN",
        """%zero = ascend.const dense<0.0> : tensor<f32>
        %is_number = ascend.equal %x, %x : tensor<4x64xi1>
        %y = ascend.select_v2 %is_number, %x, %zero : T""",
        ops.SelectV2Op,
        lambda op, build: op.operands[1],
    ),
    "a long dimension": ("other sizes", sliced(0, 512), ops.StridedSliceV2Op, drop, DYNAMIC),
    "scalars": ("values", "%y = ascend.maximum %x, %z : T", ops.MaximumOp, drop, "tensor<f32>"),
    "one that fires only with its user": (
        "other moderate values",
        f"%a = ascend.abs %x : T\n{bounded(20.0, '%a', '%b')}%y = ascend.exp %b : T",
        ops.MinimumOp,
        lambda op, build: op.x1 if any(use.operation.results for use in op.y.uses) else None,
    ),
}


@pytest.mark.parametrize("case", WRONG)
def test_a_fault_that_the_inputs_hide_is_blamed(case):
    words, *arguments = WRONG[case]
    outcome = check(*arguments)
    assert outcome.blamed == "Planted"
    assert f"{words}, " in outcome.lines[-1]


@pytest.mark.parametrize(("distance", "status"), [(0, "passed"), (4, "passed"), (9, "unchecked")])
def test_a_fusion_may_rely_on_the_ops_above_it(distance, status):
    def drop_after_relu(op, build):
        x = op.x
        while above := producer(x, ops.TanhOp):
            x = above.x
        return op.x if producer(x, ops.ReluOp) else None

    chain = "".join(f"%v{i + 1} = ascend.tanh %v{i} : T\n" for i in range(distance))
    body = f"%v0 = ascend.relu %x : T\n{chain}%y = ascend.abs %v{distance} : T"
    assert check(body, ops.AbsOp, drop_after_relu).status == status


def test_sizes_grow_until_a_result_is_not_empty():
    body = sliced(100, 9999, "%tail") + "%y = ascend.identity %tail : T"
    assert check(body, ops.IdentityOp, drop, DYNAMIC).status == "passed"


@pytest.mark.parametrize(
    ("result", "status"),
    [("%y, %none : T, tensor<0xf32>", "passed"), ("%none : tensor<0xf32>", "unchecked")],
)
def test_a_result_that_is_empty_by_its_type_counts_only_alone(result, status):
    body = """%e = ascend.const dense<> : tensor<0xf32>
        %none = ascend.identity %e : tensor<0xf32>
        %y = ascend.exp %x : T"""
    assert check(body, ops.IdentityOp, drop, result=result).status == status


def mish(op, build):
    return build(ops.MishOp(op.x1))


def mish_plus_a_little(op, build):
    little = build.scalar(2e-6, F16)
    return build(ops.AddOp(mish(op, build), little))


@pytest.mark.parametrize(
    ("x", "rewrite", "status"),
    [(-18, mish, "passed"), (-40, mish_plus_a_little, "failed")],
)
def test_rounding_explains_an_underflow_that_a_product_scales_up(x, rewrite, status):
    """In f16, softplus(-18) is 0, and yet mish(-18) is not. At -40 nothing is lost."""
    body = f"""%c = ascend.const dense<{x}.0> : T
        %soft = ascend.softplus %c : T
        %gate = ascend.tanh %soft : T
        %y = ascend.mul %c, %gate : T"""
    assert check(body, ops.MulOp, rewrite, "tensor<f16>").status == status


def test_an_underflow_explains_no_more_than_it_lost():
    def floored(op, build):
        size = build(ops.AbsOp(producer(op.x, ops.MulOp).x1))
        return build(ops.MaximumOp(size, build.scalar(3e-4, F16)))

    body = "%square = ascend.mul %x, %x : T\n%y = ascend.sqrt %square : T"
    assert check(body, ops.SqrtOp, floored, "tensor<4x64xf16>").status == "failed"


def test_an_underflow_in_one_element_excuses_nothing_in_the_others():
    def larger(op, build):
        if sign := producer(op.x2, ops.SignOp):
            gate = build(ops.SignOp(build(ops.ExpOp(sign.x.owner.x))))
            return build(ops.MulOp(build(ops.MulOp(gate, op.x1)), build.scalar(1.04, F16)))

    body = """%c = ascend.const dense<[0.0, 0.0, 0.0, -20.0]> : tensor<4xf16>
        %small = ascend.exp %c : tensor<4xf16>
        %gate = ascend.sign %small : tensor<4xf16>
        %y = ascend.mul %x, %gate : T"""
    assert check(body, ops.MulOp, larger, "tensor<64x4xf16>").status == "failed"


def test_a_right_rewrite_of_large_tensors_does_not_spare_a_wrong_one_its_probes():
    body = bounded(1.0e9, "%x", "%a").replace("%c", "%far") + bounded(1000.0, "%z")
    outcome = check(body, ops.MinimumOp, drop, "tensor<257x256xf32>", "%a, %y : T, T", 2)
    assert outcome.status == "failed"
    assert "rewrite 2, minimum" in outcome.lines[-1]


def test_a_zero_excuses_nothing_in_an_op_that_may_have_more_results():
    def larger(op, build):
        masking = producer(op.x, ops.MulOp)
        x = build(ops.MulOp(masking.x1, build.scalar(1.03, F16)))
        return build(ops.MulOp(x, masking.x2))

    body = """%mask = ascend.const dense<[0.0, 1.0]> : tensor<2xf16>
        %some = ascend.mul %x, %mask : T
        %y = ascend.max_pool_with_argmax_v1 %some {ksize = [1, 1, 1, 1]} : T"""
    outcome = check(body, ops.MaxPoolWithArgmaxV1Op, larger, "tensor<1x2x4x2xf16>")
    assert outcome.status == "failed"


def test_a_long_draw_of_special_values_does_not_repeat():
    values = samples.special(F32, (17, 65537), np.random.default_rng(0), (np.nan,))
    assert (values.shape, np.isnan(values).sum()) == ((17, 65537), 1)
    assert len(np.unique(values[:, :100])) > 1690
