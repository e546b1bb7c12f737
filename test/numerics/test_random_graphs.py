"""The quick share of the hunt. `graph_properties` has the properties, and the long mode."""

import itertools
import random

import pytest
from hypothesis import HealthCheck, given, note, settings, strategies

from ascend_dialect import ops
from ascend_dialect.targets import TARGETS
from ascend_passes import Options, fuse
from ascend_passes.engine.driver import apply_fusions
from ascend_passes.fusions import FUSIONS
from ascend_tools import mlir
from graph_motifs import MOTIFS, random_graph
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


@pytest.mark.slow
def test_the_first_graphs_of_the_long_run_pass():
    statuses, _ = hunt(range(120))
    assert statuses["failed"] == 0
    assert statuses["passed"] > 110


def size_as_in_onnx(op):
    """Roughly: a batch of products has no bias there."""
    return 1 + bool(isinstance(op, ops.BatchMatMulOp) and op.bias)


@pytest.mark.slow
def test_the_graphs_reach_every_fusion():
    """Each motif has its own seeds. It is fused for a missing fusion whose root it has shown."""
    missing, shown = list(FUSIONS), {motif: set() for motif in MOTIFS}
    for turn, motif in itertools.product(range(600), shown):
        wanted = [x for x in missing if any(issubclass(kind, x.root) for kind in shown[motif])]
        if not wanted and turn > 3 and turn % 16:
            continue
        choose = random.Random(f"{motif.__name__} {turn}")
        module = random_graph(choose, [motif])
        shown[motif].update(map(type, module.walk()))
        aim = choose.choice(wanted or missing)
        options = Options(
            choose.choice(aim.target_list()),
            deterministic=True,
            size_of=size_as_in_onnx if turn % 4 == 3 else None,
            npu_quantization=True,
        )
        # Some fusions take others' matches away.
        fusions = [aim] if turn % 4 == 2 else FUSIONS
        fired = apply_fusions(module, fusions, options).count()
        shown[motif].update(map(type, module.walk()))
        if not (missing := [each for each in missing if not fired[each.name]]):
            break
    assert [each.name for each in missing] == []


def test_a_control_edge_inside_a_chain_of_conversions_still_orders_a_later_shape():
    module = mlir.parse("""
        func.func @main(%x: tensor<2x3xf16>) -> tensor<2xi64> {
          %first = ascend.opaque %x {op_type = "Marker1", domain = "test"} : tensor<2x3xf16>
          %wide = ascend.cast %first : tensor<2x3xf32>
          %waits = ascend.depend %wide, %wide : tensor<2x3xf32>
          %half = ascend.cast %waits : tensor<2x3xf16>
          %shape = ascend.shape %half : tensor<2xi64>
          %second = ascend.opaque %shape {op_type = "Marker2", domain = "test"} : tensor<2xi64>
          return %second : tensor<2xi64>
        }""")
    _, log = check_properties(module, FUSIONS, TARGETS[0])
    assert log.count() == {"TransOpWithoutReshapeFusionPass": 1}


def test_a_sum_that_is_also_the_scale_of_its_norm_stays():
    module = mlir.parse("""
        func.func @main(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xf32> {
          %sum = ascend.add %a, %b : tensor<8xf32>
          %y = ascend.rms_norm %sum, %sum : tensor<8xf32>
          return %y : tensor<8xf32>
        }""")
    log = fuse(module, "A3")
    assert (log.count(), log.count("missed")["AddRmsNormFusionGraphPass"]) == ({}, 1)
