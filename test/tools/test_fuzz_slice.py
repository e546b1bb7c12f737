"""The first inputs of the fuzzer, for each reader."""

import os

import pytest

READERS = "custom generic weights input-shape switches onnx ge-text ge-binary"
FEATURES = (
    "regions-mlir regions-onnx regions-ge-text regions-ge-binary "
    "npu-nodes quantization keep-dtype input-value out-nodes"
)

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="the fuzzer forks")


@pytest.fixture
def fuzz():
    import fuzz

    assert list(fuzz.READERS) == [*READERS.split(), *FEATURES.split()]
    return fuzz


@pytest.mark.parametrize("reader", READERS.split())
@pytest.mark.slow
def test_no_fault(fuzz, reader):
    counts, findings = fuzz.fuzz(reader, range(60))
    assert findings == []
    assert counts["refused"] > 0


@pytest.mark.parametrize("reader", FEATURES.split())
def test_no_fault_in_a_feature(fuzz, reader, tmp_path):
    """In this process, since a child would import the passes and formats again."""
    campaign = fuzz.Campaign(fuzz.READERS[reader], tmp_path, 0, None)
    assert set(map(campaign.attempt, range(4))) <= {"accepted", "refused"}


@pytest.mark.parametrize(
    ("fault", "problem"),
    [(lambda _: {}["key"], "KeyError"), (lambda _: os._exit(3), "the process died")],
)
def test_faults_are_found(fuzz, monkeypatch, fault, problem):
    monkeypatch.setattr(fuzz.opt, "main", fault)
    _, findings = fuzz.fuzz("input-shape", range(2))
    assert [finding.problem.partition("\n")[0] for finding in findings] == [problem] * 2
