"""The first seeds of the differential run, and that it sees each kind of fault."""

import os
from collections import Counter
from itertools import islice

import onnx
import onnx_differential as differential
import pytest

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="the run forks")


@pytest.mark.slow
def test_no_fault():
    found = dict(islice(differential.outcomes(0), 90))
    assert {seed: each for seed, each in found.items() if each.kind in differential.FAULTS} == {}
    assert Counter(each.kind for each in found.values())[differential.AGREED] > 70


def write_zeros(source, *args):
    model = onnx.load(source)
    name = model.graph.output[0].name
    model.graph.output[0].name = "zeros"
    model.graph.node.append(onnx.helper.make_node("Sub", [name, name], ["zeros"]))
    onnx.save(model, args[-1])


@pytest.mark.parametrize(
    ("command", "kind"),
    [
        (write_zeros, differential.WRONG),
        (lambda *args: args[-1].write_bytes(b"junk"), differential.UNLOADABLE),
        (lambda *_: {}["key"], differential.TRACEBACK),
        (lambda *_: os._exit(3), differential.TRACEBACK),
    ],
)
def test_faults_are_found(monkeypatch, command, kind):
    monkeypatch.setattr(differential, "ascend_opt", command)
    assert kind in [each.kind for _, each in islice(differential.outcomes(0), 3)]
