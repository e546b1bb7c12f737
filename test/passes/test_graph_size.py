"""Whole models come out no larger than the peers leave them, with every norm and GELU fused."""

import json
from collections import Counter

import pytest

from shared_data import ROOT, SHARED, shared_files


@pytest.fixture
def measure():
    from graph_size import measure

    def counts(model):
        nodes, graph = measure(model, "910b")
        return Counter(nodes), Counter(op.name.removeprefix("ascend.") for op in graph)

    return counts


@pytest.mark.parametrize(
    "name, node_count, fused",
    [
        ("bert_legacy14", 135, {"add_layer_norm": 4, "layer_norm": 1, "gelu_v2": 2}),
        ("convnext_legacy14fp16", 87, {"add_layer_norm": 1, "layer_norm": 4, "cast": 0}),
        ("resnet_legacy14", 21, {"conv2d": 8, "bn_infer": 0}),
    ],
)
def test_shipped_models(name, node_count, fused, measure):
    nodes, graph = measure(ROOT / "test" / "data" / "models" / f"{name}.onnx")
    assert nodes.total() <= node_count
    assert {kind: graph[kind] for kind in fused} == fused


@pytest.mark.parametrize("model", shared_files("models/*.onnx"))
@pytest.mark.slow
def test_against_the_peers(model, measure):
    peers = json.loads((SHARED / "models" / "peers.json").read_text("utf-8"))[model.stem]
    standard = [row for name, row in peers.items() if name != "ort_ext"]
    nodes, graph = measure(model)
    assert nodes.total() <= min(row["nodes"] for row in standard)
    assert nodes["Transpose"] <= min(row["transpose"] for row in standard)
    assert graph.keys().isdisjoint(["erf", "tanh", "sqrt", "rsqrt", "opaque"])
