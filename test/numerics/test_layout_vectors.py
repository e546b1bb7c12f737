"""`trans_data` against the input and expected arrays of GE's own unit tests."""

import json

import numpy as np
import pytest

from ascend_dialect import GraphBuilder, ops, verify
from ascend_dialect.dtypes import F64
from ascend_dialect.formats import Layout, plain
from ascend_tools.numerics import run
from shared_data import SHARED, needs_shared


def convert(array, shape, source, to):
    graph = GraphBuilder()
    module = graph.finish(y=graph(ops.TransDataOp(graph.input("x", F64, shape, source), to=to)))
    verify(module)
    return run(module, {"x": array})["y"]


@needs_shared
@pytest.mark.parametrize("line", range(36))
def test_ge_vector_in_both_directions(line):
    lines = (SHARED / "ge" / "layout-vectors.jsonl").read_text("utf-8").splitlines()
    assert len(lines) == 36
    case = json.loads(lines[line])
    origin = np.array(case["origin"], np.float64).reshape(case["origin_shape"])
    stored = np.array(case["stored"], np.float64).reshape(case["shape"])
    source = plain(case["origin_format"])
    blocked = Layout(case["format"], case["origin_format"], case["shape"][-1], case["groups"])
    packed = convert(origin, origin.shape, source, blocked)
    np.testing.assert_array_equal(packed, stored, strict=True)
    unpacked = convert(stored, origin.shape, blocked, source)
    np.testing.assert_array_equal(unpacked, origin, strict=True)


def test_channels_are_split_and_padded_with_zeros():
    x = np.arange(1.0, 2 * 17 * 3 * 2 + 1).reshape(2, 17, 3, 2)
    padded = np.pad(x, [(0, 0), (0, 15), (0, 0), (0, 0)])
    expected = padded.reshape(2, 2, 16, 3, 2).transpose(0, 1, 3, 4, 2)
    actual = convert(x, x.shape, plain("NCHW"), Layout("NC1HWC0", "NCHW", 16))
    np.testing.assert_array_equal(actual, expected, strict=True)


def test_padding_is_no_part_of_a_value():
    stored = np.full((1, 1, 16, 16), np.nan)
    stored[0, 0, :2, :3] = x = np.arange(6.0).reshape(2, 3)
    actual = convert(stored, x.shape, Layout("FRACTAL_NZ", "ND", 16), plain("ND"))
    np.testing.assert_array_equal(actual, x, strict=True)
