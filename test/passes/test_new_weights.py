"""Weights that fusions compute are kept whole, wherever they are."""

import tracemalloc

import numpy as np
from xdsl.context import Context

from ascend_dialect import GraphBuilder, ops
from ascend_passes import FusionPipeline, fuse
from ascend_passes.engine import stash
from ascend_tools import mlir
from ascend_tools.numerics import run


def test_past_the_budget_they_leave_memory(monkeypatch):
    arrays = [np.full((512, 512), n, np.float32) for n in range(16)]
    monkeypatch.setattr(stash, "MAX_HELD", 2 * arrays[0].nbytes)
    build = GraphBuilder()
    module = build.finish(
        **{f"y{n}": build(ops.NegOp(build.const(x))) for n, x in enumerate(arrays)}
    )
    run(module, {})  # So that no import counts below.
    tracemalloc.start()
    assert fuse(module, "910b").count() == {"ConstantFoldingPass": 16}
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 5 * arrays[0].nbytes
    for y, x in zip(run(module, {}).values(), arrays, strict=True):
        assert np.array_equal(y, -x)


def test_the_pass_leaves_text_that_needs_no_weight_file():
    module = mlir.parse("""
    func.func @main() -> tensor<100xf32> {
      %x = ascend.const dense<2.0> : tensor<100xf32>
      %y = ascend.neg %x : tensor<100xf32>
      return %y : tensor<100xf32>
    }""")
    FusionPipeline("910b").apply(Context(), module)
    assert "ascend.neg" not in str(module)
    assert run(mlir.parse(str(module)), {})["result0"].tolist() == [-2] * 100
