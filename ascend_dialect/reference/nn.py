"""Kernels of convolution, pooling and the matrix products."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ascend_dialect import ops
from ascend_dialect.formats import permutation
from ascend_dialect.ir.constants import dtype_of_array
from ascend_dialect.ir.tensors import Array, layout_of, tensor_of
from ascend_dialect.reference.kernel import kernel, wide


def _accumulator(x: Array) -> Array:
    return x.astype(np.int64) if x.dtype.kind in "iu" else wide(x)


def _axes(op: ops.WindowOp, operand: int = 0) -> str:
    return layout_of(op.operands[operand]).axes(4)


def _padded(op: ops.WindowOp, x: Array, fill: float) -> Array:
    """The image in NCHW, with the op's padding."""
    x = x.transpose(permutation(_axes(op), "NCHW"))
    return np.pad(x, [(0, 0), (0, 0), op.pads[:2], op.pads[2:]], constant_values=fill)


def _windows(op: ops.WindowOp, padded: Array, window: tuple[int, int]) -> Array:
    """[N, C, out H, out W, window H, window W]"""
    sh, sw = op.height_width("strides", _axes(op))
    return sliding_window_view(padded, window, (2, 3))[:, :, ::sh, ::sw]  # pyright: ignore


@kernel(ops.Conv2DOp, ops.Conv2DV2Op)
def _conv(op: ops.ConvolutionOp, x: Array, filter: Array, bias: Array | None = None) -> Array:
    x = _padded(op, _accumulator(x), 0)
    filter = _accumulator(filter).transpose(permutation(_axes(op, 1), "NCHW"))
    outputs, inputs, kh, kw = filter.shape
    (dh, dw), groups = op.height_width("dilations", _axes(op)), op.groups
    windows = _windows(op, x, ((kh - 1) * dh + 1, (kw - 1) * dw + 1))[..., ::dh, ::dw]
    n, _, h, w = windows.shape[:4]
    columns = windows.transpose(0, 1, 4, 5, 2, 3).reshape(n, groups, inputs * kh * kw, h * w)
    y = filter.reshape(groups, outputs // groups, inputs * kh * kw) @ columns
    y = y.reshape(n, outputs, h, w)
    if bias is not None:
        y = y + _accumulator(bias)[:, None, None]
    return y.transpose(permutation("NCHW", _axes(op)))


def _pool(op: ops.PoolOp, x: Array, reduce: np.ufunc, padding: float, beyond: float) -> Array:
    """Reduce each window. Under `ceil_mode` the last may reach `beyond` the padding."""
    axes = _axes(op)
    window, (sh, sw) = op.height_width("ksize", axes), op.height_width("strides", axes)
    size = op.slide(tensor_of(op.x).with_shape(x.shape), window, op.ceil_mode)
    x = _padded(op, x, padding)
    if op.ceil_mode:
        x = np.pad(x, [(0, 0), (0, 0), (0, sh - 1), (0, sw - 1)], constant_values=beyond)
    y = reduce.reduce(_windows(op, x, window)[:, :, : size["H"], : size["W"]], (4, 5))
    return y.transpose(permutation("NCHW", axes))


@kernel(ops.MaxPoolV3Op)
def _max_pool(op: ops.MaxPoolV3Op, x: Array) -> Array:
    dtype = dtype_of_array(x)
    lowest = -np.inf if dtype.is_float else dtype.min
    return _pool(op, wide(x), np.maximum, lowest, lowest)


@kernel(ops.AvgPoolV2Op)
def _avg_pool(op: ops.AvgPoolV2Op, x: Array) -> Array:
    counts = _pool(op, np.ones(x.shape), np.add, 0 if op.exclusive else 1, 0)
    return _pool(op, x.astype(np.float64), np.add, 0, 0) / counts


@kernel(ops.MatMulV2Op, ops.MatMulV3Op, ops.BatchMatMulV2Op, ops.BatchMatMulV3Op)
def _product(op: ops.ProductOp, x1: Array, x2: Array, bias: Array | None = None) -> Array:
    # BLAS sums in an order that depends on the strides, so the operands are made contiguous.
    a, b = (
        np.ascontiguousarray(_accumulator(x.swapaxes(-1, -2) if transposed else x))
        for x, transposed in zip((x1, x2), op.transposed)
    )
    return a @ b if bias is None else a @ b + _accumulator(bias)
