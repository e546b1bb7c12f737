"""The first inputs of the fuzzer, for each reader."""

import os

import pytest

READERS = "custom generic weights input-shape switches onnx ge-text ge-binary"

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="the fuzzer forks")


@pytest.fixture
def fuzz():
    import fuzz

    assert list(fuzz.READERS) == READERS.split()
    return fuzz


@pytest.mark.parametrize("reader", READERS.split())
def test_no_fault(fuzz, reader):
    counts, findings = fuzz.fuzz(reader, range(60))
    assert findings == []
    assert counts["refused"] > 0


@pytest.mark.parametrize(
    ("fault", "problem"),
    [(lambda _: {}["key"], "KeyError"), (lambda _: os._exit(3), "the process died")],
)
def test_faults_are_found(fuzz, monkeypatch, fault, problem):
    monkeypatch.setattr(fuzz.opt, "main", fault)
    _, findings = fuzz.fuzz("input-shape", range(2))
    assert [finding.problem.partition("\n")[0] for finding in findings] == [problem] * 2
