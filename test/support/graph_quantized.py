"""Motifs of quantised models, for the random graphs."""

import numpy as np

from ascend_dialect import ops
from ascend_dialect.dtypes import F16, F32, I8, UI8


def _grid(m, floats, codes, count=()):
    scale = m.const(floats, count, 0.01, 0.05)
    middle, spread = 128 * (codes is UI8), m.pick(0, 127, 20)
    zero_point = m.numbers.integers(middle - spread, middle + spread + 1, count)
    return scale, m.graph.const(np.asarray(zero_point, codes.numpy))


def _activation(m, floats, shape):
    """Codes, with their scale and zero point."""
    dtype = m.pick(I8, UI8)
    grid = _grid(m, floats, dtype)
    if m.chance(30):
        return m.input(dtype, shape), *grid
    return m(ops.QuantizeLinearOp, m.input(floats, shape), *grid), *grid


def _weight(m, floats, shape, axis):
    dtype = m.pick(I8, UI8)
    codes = m.numbers.integers(dtype.min, dtype.max + 1, shape).astype(dtype.numpy)
    return m.graph.const(codes), *_grid(m, floats, dtype, m.pick((), (shape[axis],)))


def _finish(m, y):
    if m.chance(40):
        grid = _grid(m, m.dtype(y), m.pick(I8, UI8))
        m(ops.DequantizeLinearOp, m(ops.QuantizeLinearOp, y, *grid), *grid)


def quantized_convolution(m):
    floats, groups, outputs = m.pick(F32, F32, F16), m.pick(1, 2), m.pick(2, 4)
    x = _activation(m, floats, (m.dim(), 2, 4, 3))
    filter = _weight(m, floats, (outputs, 2 // groups, m.pick(1, 3), 2), 0)
    window = {"pads": [m.pick(0, 1, 2) for _ in range(4)], "groups": groups}
    window |= {"strides": [1, 1, m.pick(1, 2), 1], "dilations": [1, 1, 1, m.pick(1, 2)]}
    if floats is F32 and m.chance(40):
        m(ops.QLinearConvOp, *x, *filter, *_grid(m, F32, I8), **window)
        return
    operands = m(ops.DequantizeLinearOp, *x), m(ops.DequantizeLinearOp, *filter, axis=0)
    bias = m.parameter(floats, (outputs,)) if m.chance(60) else None
    _finish(m, m(ops.Conv2DOp, *operands, bias, **window))


def quantized_product(m):
    floats, flips = m.pick(F32, F32, F16), {"adj_x1": m.chance(25), "adj_x2": m.chance(25)}
    rows, columns = (3, 4)[:: 1 - 2 * flips["adj_x1"]], (4, 2)[:: 1 - 2 * flips["adj_x2"]]
    a, axis = m(ops.DequantizeLinearOp, *_activation(m, floats, (m.dim(), *rows))), m.pick(-1, 0)
    b = _activation(m, floats, columns) if m.chance(40) else _weight(m, floats, columns, axis)
    b = m(ops.DequantizeLinearOp, *b, axis=axis)
    bias = m.parameter(floats, (2,)) if m.chance(40) else None
    _finish(m, m(ops.BatchMatMulV2Op, a, b, bias, **flips))
