"""CANN's passes on indices: the scenarios of its unit tests, and what the new ops compute."""

import numpy as np
import pytest

from ascend_dialect import GraphBuilder, ops
from ascend_dialect.dtypes import DTYPES, F32, I32, I64
from ascend_passes import fuse
from ascend_tools import files, mlir
from ascend_tools.numerics import run
from ge_graphs import Desc, Graph, nodes_of, rewritten, sources


def on_rows(kind, **values):
    def make(g, dtype):
        x, v = g.input("x", dtype, [4, 3]), g.input("v", dtype, [2, 3])
        return kind(x, g.input("i", I32, [2, 1] if values else [2]), v, **values)

    return make


SUMMED = "f16 bf16 f32 i8 ui8 i32"
PASSES = {
    "AInplaceAddFusionPass": (on_rows(ops.InplaceAddOp), SUMMED),
    "AInplaceSubFusionPass": (on_rows(ops.InplaceSubOp), SUMMED),
    "AInplaceUpdateFusionPass": (
        on_rows(ops.InplaceUpdateOp),
        f"{SUMMED} i64 ui32 ui64 f8E4M3FN f8E5M2",
    ),
    "WhereFusionPass": (
        lambda g, dtype: ops.WhereOp(g.input("x", dtype, [4, 3])),
        f"{SUMMED} i1 i16 ui16 ui32",
    ),
}


@pytest.mark.parametrize("name", PASSES)
def test_the_dtypes_are_upstreams(name):
    make, expected = PASSES[name]
    fused = set()
    for dtype in DTYPES[name.startswith("AInplaceSub") :]:  # There is no difference of bools.
        g = GraphBuilder()
        if fuse(g.finish(y=g(make(g, dtype))), "950", only=[name]).count():
            fused.add(dtype.name)
    assert fused == set(expected.split())


def test_a_scatter_overwrites_its_own_copy(tmp_path):
    g = Graph()
    x, v = g.data("x", Desc("f32", (4, 3))), g.data("v", Desc("f32", (2, 3)))
    rows = g.data("rows", Desc("i32", (2,)))
    g.output(g.node("add", "InplaceAdd", [x, rows, v]), g.node("sub", "InplaceSub", [x, rows, v]))
    nodes = nodes_of(rewritten(g, tmp_path, "--fusion-pipeline=310p"))
    assert [nodes[name].type for name in ("add", "sub")] == ["ScatterAdd", "ScatterSub"]
    copies = {sources(nodes[name])[0][0] for name in ("add", "sub")}
    assert [nodes[name].type for name in copies] == ["TensorMove"] * 2
    assert list(nodes["add"].attr["_output_name_key"].list.s) == [b"var"]
    assert nodes["add"].attr["fusion_op_build_options"].s == b'{"is_inplace",True}'


def test_index_has_its_ports_in_the_prototypes_order(tmp_path):
    g = Graph()
    inputs = [g.data("x", Desc("f32", (3, 4, 5))), *(g.data(n, Desc("i64", (2,))) for n in "ij")]
    g.output(g.node("y", "IndexByTensor", inputs, Desc("f32", (2, 5)), indices_mask=[1, 1]))
    node = nodes_of(rewritten(g, tmp_path, "--fusion-pipeline=910b"))["y"]
    ports = b" ".join(node.attr["_input_name_key"].list.s)
    assert (node.type, ports) == ("Index", b"x indexed_sizes indexed_strides indices0 indices1")


def test_a_gather_with_batch_axes_stays(tmp_path):
    g = Graph()
    inputs = g.data("x", Desc("f32", (4, 8, 16))), g.data("i", Desc("i32", (4, 2)))
    g.output(g.node("y", "Gather", inputs, Desc("f32", (4, 2, 16)), batch_dims=1))
    assert nodes_of(rewritten(g, tmp_path, "--fusion-pipeline=950"))["y"].type == "Gather"


def result(make, **arrays):
    g = GraphBuilder()
    dtypes = {np.float32: F32, np.int32: I32, np.int64: I64}
    inputs = [g.input(name, dtypes[x.dtype.type], x.shape) for name, x in arrays.items()]
    return run(g.finish(y=g(make(*inputs))), arrays)["y"].tolist()


def test_the_buckets_of_the_prototypes_example():
    x, boundaries = np.float32([[-5, 10000], [150, 10], [5, 100]]), np.float32([0, 10, 100])
    right, left = [[0, 3], [3, 2], [1, 3]], [[0, 3], [3, 1], [1, 2]]
    assert result(lambda x: ops.BucketizeOp(x, boundaries=boundaries), x=x) == right
    assert result(ops.BucketizeV2Op, x=x, boundaries=boundaries) == left


def test_rows_that_are_named_twice_are_summed():
    arrays = {"x": np.float32([1, 2, 3]), "i": np.int32([2, 0, 2]), "v": np.float32([10, 20, 30])}
    assert result(ops.ScatterAddOp, **arrays) == [21, 2, 43]
    assert result(ops.InplaceSubOp, **arrays) == [-19, 2, -37]


def test_a_linear_index_wraps_negative_ones():
    lists = {"stride": np.int32([20, 5]), "size": np.int32([3, 4])}
    indices = {"i": np.int64([[0, -1]]), "j": np.int64([[3, -4]])}
    assert result(ops.LinearIndexV2Op, **indices, **lists) == [15, 40]


def cache_update(second_reader=False, **attributes):
    g = Graph()
    x, v = g.data("x", Desc("f32", (4, 3))), g.data("v", Desc("f32", (2, 3)))
    copy, rows = g.node("copy", "Identity", x), g.data("rows", Desc("i32", (2,)))
    y = g.node("y", "ScatterUpdate", [copy, rows, g.node("same", "Identity", v)], **attributes)
    g.output(y, *([g.node("other", "Relu", copy)] if second_reader else []))
    return g


@pytest.mark.parametrize(
    ("graph", "is_typed"),
    [(cache_update(), True), (cache_update(use_locking=True), False), (cache_update(True), False)],
    ids=["alone", "not modelled", "with another reader"],
)
def test_a_write_in_place_keeps_its_copy(tmp_path, graph, is_typed):
    nodes = nodes_of(rewritten(graph, tmp_path, "--fusion-pipeline=910b"))
    assert sources(nodes["y"])[0][0] == "copy"
    text = mlir.to_text(files.read_graph(tmp_path / "in.txt"))
    assert ("ascend.scatter_update" in text) == is_typed
