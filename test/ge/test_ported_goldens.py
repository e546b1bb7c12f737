"""The goldens of ported passes, as GE graphs and as ONNX."""

import re

import numpy as np
import pytest

from ascend_dialect.ir.graph import main_function
from ascend_dialect.reference.execute import compute
from ascend_passes import fuse
from ascend_tools import files, mlir, optimize
from ascend_tools.numerics.search import random_trials
from shared_data import ROOT

FILES = """
    gather_where bucketize index_by_tensor index_put scatters integer_product quant_matmul_v3
    quant_matmul_v4 quant_matmul_limit weight_quant_matmul weight_quant_matmul_nz quant_scatter
    int4_cache
    gemm matmul_vectors matmul_cast transposed_batches layer_norm_broadcasts add_rms_norm_quant
    multi_add_rms_norm_quant
"""


def rewritten_goldens(stem):
    """Each function that a target rewrites: its text, the fusions, the target and their counts."""
    text = (ROOT / f"test/filecheck/fusions/{stem}.mlir").read_text("utf-8")
    only = re.search(r"only-fusions=(\S+)", text)[1].split(",")
    for part in text.split(mlir.SPLIT_MARKER):
        for target in dict.fromkeys(re.findall(r"pipeline=(\w+)", text)):
            if counts := fuse(mlir.parse(part), target, only=only, deterministic=True).count():
                yield part, only, target, counts
                break


@pytest.mark.parametrize("stem", FILES.split())
@pytest.mark.slow
def test_a_ge_graph_fuses_as_its_text_does(tmp_path, stem):
    cases = [*rewritten_goldens(stem)]
    assert cases
    for case in cases:
        check_as_files(tmp_path, *case)


def check_as_files(tmp_path, text, only, target, counts):
    before, after = tmp_path / "in.air", tmp_path / "out.air"
    optimize(mlir.parse(text), None, output=before)
    done = optimize(before, target, output=after, only_fusions=only, deterministic=True)
    assert done.log.count() == counts
    fused = files.read_graph(after)
    assert "ascend.opaque" not in mlir.to_text(fused)
    # That pass leaves out a rounding to f16.
    assert_same_results(fused, mlir.parse(text), 1e-3 if "MatmulCastFusionPass" in only else 1e-5)
    if "xi4>" not in text:
        optimize(fused, None, output=tmp_path / "out.onnx", onnx_opset=26)
        assert_same_results(files.read_graph(tmp_path / "out.onnx"), fused)


def assert_same_results(graph, other, tolerance=1e-5):
    inputs = next(random_trials(main_function(other), 0, None)).inputs
    results = (
        compute(main_function(each), inputs, files.evaluator_for(each)) for each in (graph, other)
    )
    for actual, expected in zip(*results, strict=True):
        assert actual.dtype == expected.dtype
        np.testing.assert_allclose(actual.astype("f8"), expected.astype("f8"), tolerance, tolerance)
