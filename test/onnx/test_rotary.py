"""ONNX's RotaryEmbedding in each of its forms, against onnxruntime."""

import numpy as np
import onnx
import pytest
from onnx_models import error_of, outputs_of

from ascend_dialect.ops import GatherNdOp, NegOp, OpaqueOp, RotationOp
from ascend_tools import files, optimize
from ascend_tools.numerics import run
from onnx_text import op_types, parse
from shared_data import SHARED, needs_shared


def rotary_model(is_packed, is_gathered, interleaved, turned):
    x, pairs = "B,S,192" if is_packed else "B,3,S,64", (turned or 64) // 2
    table = f"9,{pairs}" if is_gathered else f"B,S,{pairs}"
    return parse(
        f"""g (float[{x}] x, float[{table}] cos, float[{table}] sin, int64[B,S] ids)
        => (float[{x}] y) {{
            y = RotaryEmbedding<interleaved = {interleaved}, rotary_embedding_dim = {turned},
                num_heads = 3>(x, cos, sin{", ids" * is_gathered})
        }}""",
        23,
    )


def feed_for(model):
    random, feed = np.random.default_rng(0), {}
    for each in model.graph.input:
        dims = each.type.tensor_type.shape.dim
        shape = [dim.dim_value or {"B": 2, "S": 5}[dim.dim_param] for dim in dims]
        is_index = each.name == "ids"
        feed[each.name] = random.integers(0, 9, shape) if is_index else random.random(shape, "f4")
    return feed


@pytest.mark.parametrize(
    "form", [(0, 0, 0, 0), (1, 1, 0, 0), (0, 1, 1, 0), (1, 0, 1, 16), (0, 1, 0, 32)], ids=str
)
def test_a_form_goes_to_every_format(form, tmp_path):
    onnx.save(model := rotary_model(*form), source := tmp_path / "in.onnx")
    feed = feed_for(model)
    (expected,) = outputs_of(source, [feed])

    optimize(source, "910b", output=tmp_path / "same.onnx", check_numerics=True, strict=True)
    assert op_types(onnx.load(tmp_path / "same.onnx")) == ["RotaryEmbedding"]
    optimize(source, "910b", output=tmp_path / "older.onnx", onnx_opset=11)
    error_of(outputs_of(tmp_path / "older.onnx", [feed]), [expected])
    for target in ("310b", "950"):
        optimize(source, target, output=tmp_path / "out.air")
        graph = files.read_graph(tmp_path / "out.air")
        assert not any(isinstance(op, OpaqueOp) for op in graph.walk())
        error_of([run(graph, feed)["y"]], expected)


@needs_shared
@pytest.mark.parametrize(("name", "count"), [("gptj_legacy17", 2), ("gemma_dynamo20", 4)])
def test_no_rotation_is_left_in_an_export(name, count):
    path = SHARED / "transformers" / f"{name}.onnx"
    graph = optimize(path, "910b", output_format="air").graph
    assert sum(isinstance(op, RotationOp) for op in graph.walk()) == count
    assert not any(isinstance(op, NegOp | GatherNdOp) for op in graph.walk())
