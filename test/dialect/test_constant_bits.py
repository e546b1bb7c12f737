"""Constants come back from their text bit for bit, through our parser and through stock xDSL's."""

import math

import numpy as np
import pytest
from xdsl.context import Context
from xdsl.dialects.builtin import Builtin
from xdsl.dialects.func import Func
from xdsl.parser import Parser

from ascend_dialect import Ascend, GraphBuilder, ops, verify
from ascend_dialect.dtypes import BF16, BOOL, DTYPES, F8E4M3FN, F8E5M2, F16, F32, F64
from ascend_dialect.formats import Layout
from ascend_dialect.ir.constants import MAX_INLINE_ELEMENTS
from ascend_tools import mlir

FLOATS = [dtype for dtype in DTYPES if dtype.is_float]


def graph(arrays):
    build = GraphBuilder()
    return build.finish(**{f"y{i}": build.const(array) for i, array in enumerate(arrays)})


def stock_parse(text):
    context = Context()
    for dialect in (Builtin, Func, Ascend):
        context.load_dialect(dialect)
    return Parser(context, text).parse_module()


def assert_holds(module, arrays):
    verify(module)
    found = [op.array() for op in module.walk() if isinstance(op, ops.ConstOp)]
    for old, new in zip(arrays, found, strict=True):
        assert (new.dtype, new.shape, new.tobytes()) == (old.dtype, old.shape, old.tobytes()), old


def assert_survives(arrays, stock=True):
    module = graph(arrays)
    assert_holds(mlir.parse(mlir.to_text(module)), arrays)
    if stock:
        assert_holds(stock_parse(str(module)), arrays)


def from_bits(bits, dtype):
    return np.asarray(bits, f"u{dtype.size}").view(dtype.numpy)


def rows(array, width=MAX_INLINE_ELEMENTS):
    return list(array.reshape(-1, width))


@pytest.mark.parametrize("dtype", [F16, BF16], ids=str)
@pytest.mark.slow
def test_every_16_bit_pattern(dtype):
    assert_survives(rows(from_bits(np.arange(2**16), dtype)), stock=False)


@pytest.mark.parametrize("dtype", [F8E4M3FN, F8E5M2], ids=str)
def test_every_8_bit_pattern_alone_and_in_a_list(dtype):
    patterns = from_bits(np.arange(256), dtype)
    assert_survives(rows(patterns, 1) + rows(patterns, 4))


@pytest.mark.parametrize("dtype", [F32, F64], ids=str)
def test_random_bits(dtype):
    data = np.random.default_rng(0).bytes(2400 * dtype.size)
    assert_survives(rows(np.frombuffer(data, dtype.numpy), 4))


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_special_values(dtype):
    values = [math.inf, -math.inf, math.nan, -0.0, 0.0, dtype.max, dtype.min, dtype.tiniest]
    lists = [[0.0, -0.0], [-0.0, 0.0], *([value] * 3 for value in values), values]
    ones = 2 ** (8 * dtype.size) - 1
    signalling = int(np.array(math.inf, dtype.numpy).view(f"u{dtype.size}")) | 1
    nans = rows(from_bits([ones, ones >> 1, signalling], dtype), 1)
    assert_survives([np.array(each, dtype.numpy) for each in values + lists] + nans)


@pytest.mark.parametrize("dtype", [BF16, F32, F64], ids=str)
def test_large_whole_floats(dtype):
    values = [int("1234567890123456789012345"[:digits]) for digits in range(5, 25)]
    values += [2**power + offset for power in range(19, 70, 3) for offset in (-1, 0)]
    assert_survives([np.array(sign * float(n), dtype.numpy) for n in values for sign in (1, -1)])


@pytest.mark.parametrize("dtype", [dtype for dtype in DTYPES if not dtype.is_float], ids=str)
def test_integer_limits(dtype):
    values = [dtype.min, dtype.max, dtype.max // 2 + 1, 0, 1]
    assert_survives([np.array(each, dtype.numpy) for each in [*values, values, [dtype.max] * 2]])


def test_empty_tensors():
    shapes = [(0,), (0, 3), (2, 0, 3)]
    assert_survives([np.zeros(shape, dtype.numpy) for dtype in DTYPES for shape in shapes])


def test_true_has_one_spelling():
    parsed = mlir.parse("%0 = ascend.const dense<[true, false]> : tensor<2xi1>").ops.first
    for byte in (1, 2, 255):
        built = ops.ConstOp.from_array(np.array([byte, 0], np.uint8).view(BOOL.numpy))
        assert built.value == parsed.value


def test_ordinary_numbers_stay_readable():
    text = mlir.to_text(graph([np.float32([0.5, -3]), np.float16([-math.inf])]))
    assert "dense<[5.000000e-01, -3.000000e+00]> : tensor<2xf32>" in text
    assert '#ascend.bits<"0x00FC"> : tensor<1xf16>' in text


def test_large_and_blocked_constants_come_back_from_the_side_file(tmp_path):
    rng = np.random.default_rng(1)
    arrays = [np.frombuffer(rng.bytes(90 * each.size), each.numpy) for each in DTYPES[1:]]
    arrays = [array.reshape(2, 5, 3, 3) for array in [*arrays, rng.random(90) < 0.5]]
    build = GraphBuilder()
    layouts = [Layout("ND", "ND"), Layout("FRACTAL_Z", "NCHW", 16)]
    values = [build.const(array, layout) for layout in layouts for array in arrays]
    module = build.finish(**{f"y{i}": value for i, value in enumerate(values)})
    mlir.write(module, tmp_path / "model.mlir")
    assert "dense" not in (tmp_path / "model.mlir").read_text()
    assert_holds(mlir.read(tmp_path / "model.mlir"), arrays * 2)


def test_float_properties_keep_their_bits():
    rng = np.random.default_rng(2)
    special = [math.inf, -math.inf, -0.0, 1234567.0, 16777216.0, F32.max, F32.tiniest, 1 / 6]
    values = [v for v in np.frombuffer(rng.bytes(1200), np.float32) if not np.isnan(v)] + special
    build = GraphBuilder()
    x = build.input("x", F32, [1])
    for slope in values:
        x = build(ops.LeakyReluOp(x, negative_slope=slope))
    module = mlir.parse(mlir.to_text(build.finish(y=x)))
    found = [op.negative_slope for op in module.walk() if isinstance(op, ops.LeakyReluOp)]
    assert np.float32(found).tobytes() == np.float32(values).tobytes()
