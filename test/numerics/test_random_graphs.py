"""The quick share of the hunt. `graph_properties` has the properties, and the long mode."""

import random

from hypothesis import HealthCheck, given, note, settings, strategies

from ascend_dialect import ops
from ascend_dialect.targets import TARGETS
from ascend_passes import Options
from ascend_passes.engine.driver import apply_fusions
from ascend_passes.fusions import FUSIONS
from ascend_tools import mlir
from graph_properties import check_properties, hunt, random_case

cases = strategies.randoms(use_true_random=False, note_method_calls=False).map(random_case)


@settings(
    max_examples=100,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(cases, strategies.sampled_from(TARGETS))
def test_the_properties_hold(case, target):
    module, fusions = case
    note(mlir.to_text(module))
    check_properties(module, fusions, target)


def test_the_first_graphs_of_the_long_run_pass():
    statuses, _ = hunt(range(120))
    assert statuses["failed"] == 0
    assert statuses["passed"] > 110


def size_as_in_onnx(op):
    """Roughly: a batch of products has no bias there."""
    return 1 + bool(isinstance(op, ops.BatchMatMulOp) and op.bias)


def test_the_graphs_reach_every_fusion():
    """Each graph is fused for a target of one of the fusions that are still missing."""
    missing = list(FUSIONS)
    for seed in range(4000):
        module, fusions = random_case(random.Random(seed))
        size_of = size_as_in_onnx if seed % 7 == 0 else None
        options = Options(
            missing[seed % len(missing)].target_list()[-1],
            deterministic=True,
            size_of=size_of,
            npu_quantization=True,
        )
        fired = apply_fusions(module, fusions, options).count()
        if not (missing := [each for each in missing if not fired[each.name]]):
            break
    assert [each.name for each in missing] == []
