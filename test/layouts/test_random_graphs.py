"""What holds for every assignment, on seeded random graphs."""

import numpy as np
import pytest
from layout_baseline import wrap_and_fuse

from ascend_dialect import GraphBuilder, ops, verify
from ascend_dialect.dtypes import F16
from ascend_dialect.formats import ND, Layout
from ascend_dialect.ir.graph import main_function
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.reference.execute import execute
from ascend_dialect.targets import TARGETS, target_named
from ascend_passes.layouts import PRECISION_MODES, assign_layouts, conversions_in
from ascend_tools import mlir
from layout_device import DirtyPadding, run_on_storage
from layout_graphs import random_graph

GE_NAMES = {
    ops.Conv2DOp: ("Conv2D", "Conv2DV2"),
    ops.BatchMatMulV2Op: ("BatchMatMulV2", "BatchMatMulV3"),
    ops.MaxPoolV3Op: ("MaxPoolV3",),
    ops.AvgPoolV2Op: ("AvgPoolV2",),
    ops.BNInferOp: ("BNInfer", "BatchNorm"),
    ops.TransDataOp: ("TransData",),
}


def cost(module):
    return sum(conversion.bytes for conversion in conversions_in(module))


def has_row(op, target):
    """Whether the target's table lists the op's first operand and its result as they are."""

    def fits(cell, value):
        dtype, _, layout, _ = tensor_of(value)
        names = (layout.format,) if layout.is_blocked else ("ND", layout.axes(4))
        return cell[0] is dtype and cell[1] in names

    rows = (list(row.operands.values()) for n in GE_NAMES[type(op)] for row in target.kernels(n))
    return any(fits(row[0], op.operands[0]) and fits(row[-1], op.results[0]) for row in rows)


def leaks(module, inputs):
    """The baseline's fusions also cancel a round trip that was there to clear the padding."""
    try:
        run_on_storage(module, inputs)
    except DirtyPadding:
        return True
    return False


def check_assignment(seed, target, mode):
    before, inputs = random_graph(seed, size=12)
    after, baseline = before.clone(), before.clone()
    log = assign_layouts(after, target, mode)
    verify(after)
    assert log.is_optimal
    old, new = main_function(before), main_function(after)
    assert new.function_type == old.function_type

    for op in after.walk():
        if type(op) in GE_NAMES:
            assert has_row(op, target) or op in log.fallbacks, op
        if isinstance(op, ops.CastOp | ops.TransDataOp):
            assert not isinstance(op.x.owner, ops.ConstOp)
            assert target.name != "950" or isinstance(op, ops.CastOp)

    wrap_and_fuse(baseline, target, mode)
    verify(baseline)
    # The baseline's fusions also merge a graph's own casts, which is the pipeline's job.
    if not any(isinstance(op, ops.CastOp) for op in before.walk()):
        assert cost(after) <= cost(baseline) or leaks(baseline, inputs)

    runs = execute(old, inputs), execute(new, inputs), run_on_storage(after, inputs)
    for expected, actual, on_device in zip(*runs):
        scale = max(np.abs(expected).max(), 1)
        np.testing.assert_allclose(actual, expected, 0, 0 if mode == "origin" else 2e-2 * scale)
        # Zeros change the order of a sum, and so the last bit.
        np.testing.assert_allclose(on_device, actual, 0, 4e-3 * scale)


@pytest.mark.parametrize("mode", PRECISION_MODES)
@pytest.mark.parametrize("target", TARGETS, ids=str)
@pytest.mark.slow
def test_ops_have_kernels_and_results_stay(target, mode):
    first = 100 * (2 * TARGETS.index(target) + PRECISION_MODES.index(mode))
    for seed in range(first, first + 10):
        check_assignment(seed, target, mode)


@pytest.mark.parametrize("seed", range(12))
def test_a_second_assignment_costs_the_same(seed):
    module, inputs = random_graph(seed, size=12)
    assign_layouts(module, target_named("310p"), "fp16")
    first, results = cost(module), execute(main_function(module), inputs)
    assign_layouts(module, target_named("310p"))
    verify(module)
    assert cost(module) == first
    np.testing.assert_equal(execute(main_function(module), inputs), results)


@pytest.mark.parametrize("seed", range(6))
def test_a_blocked_graph_is_unpacked_for_950(seed):
    module, inputs = random_graph(seed, size=12)
    results = execute(main_function(module), inputs)
    assign_layouts(module, target_named("910b"))
    assign_layouts(module, target_named("950"))
    verify(module)
    assert not any(isinstance(op, ops.TransDataOp) for op in module.walk())
    np.testing.assert_equal(execute(main_function(module), inputs), results)


def test_the_same_graph_gives_the_same_text():
    def text(seed):
        module, _ = random_graph(seed, size=30)
        assign_layouts(module, target_named("310p"), "fp16")
        return mlir.to_text(module)

    assert [text(seed) for seed in range(3)] == [text(seed) for seed in range(3)]


def test_the_device_model_sees_a_leak():
    """sigmoid(0) is 0.5, which the second convolution would add up."""
    g = GraphBuilder()
    x = g(ops.TransDataOp(g.input("x", F16, (1, 3, 2, 2)), to=Layout("NC1HWC0", "NCHW", 16)))
    y = g(ops.Conv2DOp(g(ops.SigmoidOp(x)), g.const(np.ones((3, 3, 1, 1), np.float16))))
    module = g.finish(y=g(ops.TransDataOp(y, to=ND)))
    inputs = [np.ones((1, 3, 2, 2), np.float16)]
    with pytest.raises(DirtyPadding):
        run_on_storage(module, inputs)
    assign_layouts(module, target_named("910b"))
    np.testing.assert_allclose(run_on_storage(module, inputs)[0], 3 / (1 + np.exp(-1)), 1e-3)
