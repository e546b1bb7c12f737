"""`--explain` and `--max-rewrites`."""

import pytest

from ascend_dialect import AscendError, ops
from ascend_passes import Fusion
from ascend_passes.matching import producer
from ascend_tools import mlir, optimize

GRAPH = """
func.func @main(%a: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
  %x = ascend.abs %a : tensor<4xf32>
  %t = ascend.tanh %x : tensor<4xf32> loc("门")
  %y = ascend.mul %x, %t : tensor<4xf32>
  %s = ascend.sigmoid %x : tensor<4xf32>
  %z = ascend.mul %s, %a : tensor<4xf32>
  %gate = ascend.sigmoid %y : tensor<4xf32>
  %w = ascend.mul %gate, %y : tensor<4xf32>
  return %y, %z, %w : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
}
func.func @other(%a: tensor<4xf32>) -> tensor<4xf32> {
  %wide = ascend.cast %a : tensor<4xf64>
  %back = ascend.cast %wide : tensor<4xf32>
  %gate = ascend.sigmoid %back : tensor<4xf32>
  %y = ascend.mul %gate, %back : tensor<4xf32>
  return %y : tensor<4xf32>
}"""


def run(**options):
    return optimize(mlir.parse(GRAPH, "g.mlir"), "910b", **options)


def test_each_attempt_says_where_it_stopped():
    result = run(explain="swishfusionpass")
    assert [line.replace("remark: SwishFusionPass on mul: ", "") for line in result.messages] == [
        "g.mlir:5:3: no match: at node '门': wanted sigmoid, found tanh",
        "g.mlir:7:3: no match: at %a: wanted the same value as elsewhere in the pattern",
        "g.mlir:9:3: fused: sigmoid, mul -> swish",
        "g.mlir:16:3: fused: sigmoid, mul -> swish",
    ]
    assert mlir.to_text(result.graph) == mlir.to_text(run().graph)


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("GeluErfFusionPass", {}, "found sigmoid; then SwishFusionPass took the op"),
        ("MatMulToMatmulV3FusionPass", {}, "runs on 950, and not on 910b"),
        ("PermuteFusionPass", {"ge_version": "8.0"}, "needs GE 9.1.0, not 8.0.0"),
        ("PermuteFusionPass", {}, "begins at permute, and met no such op"),
        ("SwishFusionPass", {"disable_fusions": "SwishFusionPass"}, "is switched off"),
        ("CastRemovePass", {}, "the pattern is there, but `rewrite` returned None"),
    ],
)
def test_why_nothing_happened(name, options, words):
    assert words in "\n".join(run(explain=name, **options).messages)


def test_the_limit_makes_the_first_rewrites_of_the_whole_run():
    def made(result):
        return [(each.fusion, each.message) for each in result.log.remarks if each.kind == "fused"]

    whole = made(run())
    assert len(whole) == 3
    for limit in range(4):
        result = run(max_rewrites=limit, check_numerics=True)
        assert made(result) == whole[:limit]
        assert result.outcome.status == "passed"
        words = f"rewrite {limit + 1} is the first one left out" if limit < 3 else "3 in all"
        assert words in "\n".join(result.messages)


@pytest.mark.parametrize(
    "options", [{"max_rewrites": -1}, {"max_rewrites": "1.5"}, {"explain": "X"}]
)
def test_bad_values(options):
    with pytest.raises(AscendError, match=r"whole number|unknown fusion 'X'"):
        run(**options)


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(AscendError, match=r"'swich'; did you mean SwishFusionPass\?"):
        run(explain="swich")


def test_a_fusion_that_the_limit_kept_from_its_ops_says_so():
    result = run(explain="MatMulBiasAddFusionPass", max_rewrites=0)
    assert "was tried on no op before --max-rewrites ended the run" in result.messages[0]


def test_the_check_sees_the_same_limit_across_a_precision_mode():
    graph = """func.func @main(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
      %gate = ascend.sigmoid %x : tensor<2x2xf32>
      %s = ascend.mul %gate, %x : tensor<2x2xf32>
      %y = ascend.mat_mul_v2 %s, %s : tensor<2x2xf32>
      return %y : tensor<2x2xf32>
    }"""
    options = {"precision_mode": "fp16", "max_rewrites": 1, "check_numerics": True}
    assert (
        "with 1 rewrite checked" in optimize(mlir.parse(graph), "950", **options).outcome.lines[0]
    )


def test_a_producer_outside_the_body_is_named():
    class AbsOfNeg(Fusion):
        name, root = "AbsOfNeg", ops.AbsOp

        def rewrite(self, op, build):
            return (neg := producer(op.x, ops.NegOp)) and build(ops.AbsOp(neg.x))

    graph = """func.func @main(%c: tensor<i1>, %x: tensor<4xf32>) -> tensor<4xf32> {
      %n = ascend.neg %x : tensor<4xf32>
      %y = ascend.if %c : tensor<4xf32> {
        %a = ascend.abs %n : tensor<4xf32>
        ascend.yield %a
      } else {
        ascend.yield %n
      }
      return %y : tensor<4xf32>
    }"""
    (line,) = optimize(
        mlir.parse(graph), "950", load_fusions=[AbsOfNeg], explain="AbsOfNeg"
    ).messages
    assert line.endswith("at %n: wanted neg, found neg: the op is outside the root's block")
