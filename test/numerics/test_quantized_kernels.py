"""What the quantised products and the writes into caches compute, on cases worked out by hand."""

import numpy as np
import pytest

from ascend_dialect import AscendError, GraphBuilder, ops
from ascend_dialect.dtypes import BF16, F8E4M3FN, F16, F32, I4, I8, I32
from ascend_dialect.ir.constants import dtype_of_array
from ascend_tools import optimize
from ascend_tools.numerics import run

A, B = np.int8([[1, 2], [3, -4]]), np.int8([[10, 0, 1], [1, 100, -1]])
"""Their product is [[12, 200, -1], [26, -400, 7]]."""


def graph_of(kind, *arrays, **values):
    g, inputs = GraphBuilder(), {f"x{i}": x for i, x in enumerate(arrays) if x is not None}
    operands = [
        None if x is None else g.input(f"x{i}", dtype_of_array(x), x.shape)
        for i, x in enumerate(arrays)
    ]
    g(op := kind(*operands, **values))
    return g.finish(**{f"y{i}": y for i, y in enumerate(op.results)}), inputs


def results(kind, *arrays, **values):
    found = [y.astype("f8").tolist() for y in run(*graph_of(kind, *arrays, **values)).values()]
    return found if found[1:] else found[0]


def packed(scale, offset=0):
    return np.uint64([int(np.float32(scale).view(np.uint32)) | offset % 512 << 37 | 1 << 46])


def test_an_integer_bias_is_scaled_and_a_float_one_is_not():
    scale, rows, kind = np.float32([1, 0.5, 2]), np.float32([1, 2]), ops.QuantBatchMatmulV3Op
    early, late = np.int32([1, 2, 3]), np.float32([1, 2, 3])
    assert results(kind, A, B, scale, None, early, rows, to=F32) == [[13, 101, 4], [54, -398, 40]]
    assert results(kind, A, B, scale, None, late, rows, to=F32) == [[13, 102, 1], [53, -398, 31]]
    assert results(kind, A, B, scale, to=I32) == [[12, 200, -1], [26, -400, 7]]


def test_a_packed_scale_has_19_bits_and_an_offset():
    kind = ops.QuantBatchMatmulV3Op
    assert results(kind, A, B, packed(1 + 2**-11), to=F32) == [[12, 200, -1], [26, -400, 7]]
    assert results(kind, A, B, packed(0.5, -3), to=I8) == [[3, 97, -3], [10, -128, 1]]


def test_each_block_has_its_own_scale():
    rows, scale = np.float32([[1, 2], [1, 0]]), np.float32([[1, 2], [3, 4]])
    y = results(ops.QuantBatchMatmulV4Op, A, B, None, rows, scale, group_size=2 << 16 | 1, to=F32)
    assert y == [[22, 1200, -14], [30, 0, 6]]


def test_four_bit_floats_are_unpacked_from_the_lowest_bits():
    x, weight = np.eye(8).astype(F8E4M3FN.numpy), np.uint32([[0xF9654321]]).view(np.float32)
    operands = x, weight, None, None, np.float16([[2]])
    y = results(ops.QuantBatchMatmulV4Op, *operands, transpose_x2=True, to=BF16)
    assert y == [[1], [2], [3], [4], [6], [8], [-1], [-12]]


def test_a_weights_offset_is_added_before_its_scale():
    x, kind = np.float16([[1, 2]]), ops.WeightQuantBatchMatmulV2Op
    scale, offset = np.float16([[1, 1, 1], [2, 0.5, 1]]), np.float16([[0, 0, 0], [1, 2, 3]])
    assert results(kind, x, B, scale, offset, antiquant_group_size=1) == [[18, 102, 5]]
    nibbles = np.uint32([[0x8F000021]]).view(np.int32)
    assert results(kind, x[:, :1], nibbles, np.float16([2])) == [[2, 4, 0, 0, 0, 0, -2, -16]]


def test_a_scatter_starts_each_row_at_its_own_place():
    cache, steps = np.zeros((2, 3), np.int8), A
    assert results(ops.ScatterOp, cache, np.int32([1, 0]), steps) == [[0, 1, 2], [3, -4, 0]]
    assert results(ops.ScatterOp, cache, np.int32([[1, 1]]), steps[:1]) == [[0, 0, 0], [0, 1, 2]]


def test_a_step_is_divided_by_its_scales_unless_they_are_reciprocal():
    cache, step = np.zeros((1, 2, 2), np.int8), np.float16([[[5, 100]]])
    operands = cache, np.int32([1]), step, np.float32([2, 2]), np.int32([0, 1])
    assert results(ops.QuantUpdateScatterOp, *operands) == [[[0, 0], [2, 51]]]
    assert results(ops.QuantUpdateScatterOp, *operands, reciprocal_scale=True)[0][1] == [10, 127]


def test_a_row_is_mapped_onto_i4_and_packed_low_half_first():
    assert results(ops.DynamicQuantV2Op, np.float16([[0, 30, 4]])) == [[[-8, 7, -6]], [2], [-8]]
    nibbles = np.int8([1, 2, 0, 0, 0, 0, -1, 7]).astype(I4.numpy)
    assert results(ops.BitcastOp, nibbles, to=I32) == 0x7F000021
    assert results(ops.BitcastOp, np.array(0x7F000021, np.int32), to=I4) == nibbles.tolist()


@pytest.mark.parametrize(
    ("kind", "x", "values", "message"),
    [
        (ops.DynamicQuantV2Op, np.float16([[0, 1]]), {}, "i4"),
        (ops.BitcastOp, np.float32([0]), {"to": F16}, "no bitcast from f32 to f16"),
        (ops.BitcastOp, np.float32([0]), {"to": I32}, "26 has it"),
        (ops.UnsqueezeOp, np.zeros(2, I4.numpy), {"axes": [0]}, "i4"),
    ],
)
def test_what_onnx_cannot_say_is_an_error(tmp_path, kind, x, values, message):
    with pytest.raises(AscendError, match=message):
        optimize(graph_of(kind, x, **values)[0], None, output=tmp_path / "y.onnx", onnx_opset=17)
