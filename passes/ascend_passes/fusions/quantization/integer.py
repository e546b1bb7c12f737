"""Convolutions and products of dequantised operands, computed in integers.

ATC takes an AscendQuant's offset out of the sums again, but only in passes that skip some dynamic
shapes. So the offset made here is always 0. The zero point is added to the floats instead, and the
bias is corrected for it, which is right whether or not such a pass runs.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import F16, I8, I32
from ascend_dialect.ir.tensors import Array, Tensor, layout_of, tensor_of
from ascend_dialect.ops.quantization import pack_scales
from ascend_passes.engine.builder import Builder, require
from ascend_passes.engine.fusion import Stage
from ascend_passes.fusions.quantization.codes import (
    Grid,
    NpuQuantFusion,
    constant_floats,
    weight_codes,
)
from ascend_passes.matching import known, producer, require_plain, swapping_last, transposed

_OVERFLOW = "the sums could overflow i32"
_CANCELS = "in f16, taking a zero point out of the sums would lose their digits"


def _dequantizers(*operands: SSAValue) -> list[ops.DequantizeLinearOp] | None:
    found = [producer(x, ops.DequantizeLinearOp) for x in operands]
    if not any(found):
        return None
    return [known(each, "only one of its operands is quantised") for each in found]


def _quantized(x: SSAValue, scale: float, zero_point: int, build: Builder) -> SSAValue:
    """The codes of x, whose elements lie on this grid."""
    if zero_point:
        x = build(ops.AddOp(x, build.scalar(zero_point * scale, tensor_of(x).dtype)))
    return build(ops.AscendQuantOp(x, scale=1 / scale))


def _per_channel(op: ops.DequantizeLinearOp, axis: int, shape: Sequence[int]) -> Grid:
    """A weight's grid, with an entry for each index along `axis`."""
    grid = Grid.of(op)
    is_along = grid.is_uniform or op.axis % len(shape) == axis
    require(is_along, "the weight's scales do not run along the output channels")
    return Grid(*(np.resize(each, shape[axis]) for each in grid))


class _Layer:
    """Builds a product with a weight. `cube(codes, bias)` builds the integer op on the input."""

    def __init__(
        self,
        op: ops.FilterOp | ops.ProductOp,
        axis: int,
        zero_point: int,
        cube: Callable[[Array, SSAValue | None], SSAValue],
        build: Builder,
    ) -> None:
        self.op, self.zero_point, self.cube, self.build = op, zero_point, cube, build
        self.axis = axis
        """That of the result's channels, counted from the end."""
        self.dtype = tensor_of(op.y).dtype

    def per_channel(self, values: Array) -> SSAValue:
        shape = [-1] + [1] * (-1 - self.axis)
        return self.build.const(values.astype(self.dtype.numpy).reshape(shape))

    def dequantized(self, rows: Array, units: Array, bias: Array | int = 0) -> SSAValue:
        """`rows` has the codes of each output channel, and a sum of 1 stands for its unit."""
        flat = rows.reshape(len(rows), -1)
        total = bias - self.zero_point * flat.sum(1, np.int64)
        require((np.abs(total) + 128 * 128 * flat.shape[1] <= I32.max).all(), _OVERFLOW)
        sums = self.cube(rows, self.build.const(total.astype(np.int32)) if total.any() else None)
        scales = self.build.const(pack_scales(units))
        return self.build(ops.AscendDequantOp(sums, scales, axis=self.axis, to=self.dtype))

    def whole_bias(self, bias: Array, units: Array) -> Array | None:
        """The bias as a count of units, if it is one. Rounding it would change the results."""
        with np.errstate(all="ignore"):
            counts = np.rint(bias / units)
            is_whole = np.abs(counts * units - bias) <= np.abs(bias) * 2.0 ** (
                2 - self.dtype.digits
            )
        return counts.astype(np.int64) if (is_whole & (np.abs(counts) < 2**30)).all() else None

    def result(self, rows: Array, scale: float, grid: Grid, is_dense: bool) -> SSAValue:
        """With `is_dense`, all output channels read the same inputs."""
        build, units, left = self.build, scale * grid.scales, grid.zero_points
        if left.any():
            centred = rows - left.astype(np.int16).reshape(-1, *[1] * (rows.ndim - 1))
            if centred.min() >= I8.min and centred.max() <= I8.max:
                rows, left = centred.astype(np.int8), 0 * left
        bias = self.op.bias and constant_floats(self.op.bias)
        counts = None if bias is None else self.whole_bias(bias.astype(np.float64), units)
        y = self.dequantized(rows, units, 0 if counts is None else counts)
        if left.any():  # The cube has no zero point for weights, so the inputs are summed too.
            require(self.dtype is not F16, _CANCELS)
            ones = np.ones_like(rows[:1] if is_dense else rows)
            inputs = self.dequantized(ones, np.full(len(ones), scale))
            excess = build(ops.MulOp(inputs, self.per_channel(left * grid.scales)))
            y = build(ops.SubOp(y, excess))
        if self.op.bias is None or counts is not None:
            return y
        if bias is not None:
            return build(ops.AddOp(y, self.per_channel(bias)))
        shape = build.ints([-1] + [1] * (-1 - self.axis))
        return build(ops.AddOp(y, build(ops.ReshapeOp(self.op.bias, shape))))


def _require_kernel(op: ops.FilterOp, grid: Grid, zero_point: int) -> None:
    """The limits are those of ATC's manual, on the layers that can be quantised."""
    dilations = op.spatial("dilations")
    require(op.SPATIAL != "DHW" or dilations[0] == 1, "it is dilated along the depth")
    if isinstance(op, ops.TransposedConvolutionOp):
        is_plain = dilations == (1, 1) and op.groups == 1
        require(is_plain, "transposed, it must have two axes, one group and no dilation")
        is_symmetric = not (zero_point or grid.zero_points.any())
        require(is_symmetric, "transposed, it cannot be corrected for a zero point")


class IntegerConv(NpuQuantFusion):
    """conv of two dequantize_linears -> ascend_dequant(conv in i8) [for an NPU]"""

    name = "QdqConvFusionPass"
    root = ops.FilterOp
    stage = Stage.LATE

    def rewrite(self, op: ops.FilterOp, build: Builder) -> SSAValue | None:
        if (found := _dequantizers(op.x, op.filter)) is None:
            return None
        require_plain(op)
        scale, zero_point = Grid.of(found[0]).per_tensor()
        codes = known(weight_codes(found[1]), "the filter is not constant")
        is_transposed = isinstance(op, ops.TransposedConvolutionOp)
        outputs = op.axes_of(tensor_of(op.filter)).index("C" if is_transposed else "N")
        grid = _per_channel(found[1], outputs, codes.shape)
        _require_kernel(op, grid, zero_point)
        x, values, axes = op.x, op.property_values(), op.axes_of(tensor_of(op.x))
        if zero_point:  # The padding stands for 0, and so must hold the zero point.
            pads = op.explicit_pads(op.sizes(build.tensor(x)), op.window(tensor_of(op.filter)))
            if any(pads := known(pads, "its auto_pad depends on a dynamic size")):
                around = dict(zip(op.SPATIAL, zip(pads[::2], pads[1::2])))
                amounts = [n for axis in axes for n in around.get(axis, (0, 0))]
                x = build(ops.PadV3Op(x, build.ints(amounts)))
            values |= {"pads": [0] * len(pads), "auto_pad": "NOTSET"}
        x = _quantized(x, scale, zero_point, build)

        def cube(rows: Array, bias: SSAValue | None) -> SSAValue:
            filter = build.const(np.moveaxis(rows, 0, outputs), layout_of(op.filter))
            sums = Tensor(I32, None, layout_of(op.y))
            return build(type(op)(*op.operands[:is_transposed], x, filter, bias, to=sums, **values))

        build.may_add_nodes = True
        layer = _Layer(op, axes.index("C") - len(axes), zero_point, cube, build)
        return layer.result(np.moveaxis(codes, outputs, 0), scale, grid, op.groups == 1)


class IntegerMatMul(NpuQuantFusion):
    """matmul of two dequantize_linears -> ascend_dequant(matmul in i8) [for an NPU]"""

    name = "QdqMatMulFusionPass"
    root = ops.ProductOp
    stage = Stage.LATE

    def rewrite(self, op: ops.ProductOp, build: Builder) -> SSAValue | None:
        if (found := _dequantizers(op.x1, op.x2)) is None:
            return None
        require_plain(op)
        build.may_add_nodes = True
        if tensor_of(op.x2).rank != 2 or (codes := weight_codes(found[1])) is None:
            return self._of_activations(op, found, build)
        scale, zero_point = Grid.of(found[0]).per_tensor()
        columns = 0 if op.transposed[1] else 1
        grid, x = _per_channel(found[1], columns, codes.shape), _codes(found[0], build)

        def cube(rows: Array, bias: SSAValue | None) -> SSAValue:
            flag = {op.FLAGS[0]: op.transposed[0]}
            return build(type(op)(x, build.const(rows.T), bias, to=I32, **flag))

        layer = _Layer(op, -1, zero_point, cube, build)
        return layer.result(np.moveaxis(codes, columns, 0), scale, grid, is_dense=True)

    def _of_activations(
        self, op: ops.ProductOp, found: Sequence[ops.DequantizeLinearOp], build: Builder
    ) -> SSAValue:
        """With A = a + alpha and B = b + beta, the scaled codes, the product of a and b is that of
        A and B, less beta times A's row sums and alpha times b's column sums."""
        (s1, z1), (s2, z2) = (Grid.of(each).per_tensor() for each in found)
        codes, dtype = [_codes(each, build) for each in found], tensor_of(op.y).dtype
        require(dtype is not F16 or z1 == z2 == 0, _CANCELS)
        shapes = [known(build.tensor(x).shape, "the rank is unknown") for x in codes]
        depth = shapes[0][-2 if op.transposed[0] else -1]
        require(not isinstance(depth, int) or 128 * 128 * depth <= I32.max, _OVERFLOW)
        sums = build(type(op)(*codes, None, to=I32, **op.properties))
        unit = build.const(pack_scales(np.array([s1 * s2])))
        y = build(ops.AscendDequantOp(sums, unit, to=dtype))
        for side, (scale, offset, factor) in enumerate([(s1, 0, z2 * s2), (s2, -z2, z1 * s1)]):
            if not factor:
                continue
            x = build(ops.AscendAntiQuantOp(codes[side], scale=scale, offset=offset, to=dtype))
            rank, is_flipped = len(shapes[side]), op.transposed[side]
            inner = build.ints([rank - 1 if side == is_flipped else rank - 2])
            x = build(ops.ReduceSumOp(x, inner, keep_dims=True))
            if is_flipped:
                x = transposed(build, x, swapping_last(rank))
            y = build(ops.SubOp(y, build(ops.MulOp(x, build.scalar(factor, dtype)))))
        return y if op.bias is None else build(ops.AddOp(y, op.bias))


def _codes(op: ops.DequantizeLinearOp, build: Builder) -> SSAValue:
    if (codes := weight_codes(op)) is not None:
        return build.const(codes)
    return _quantized(op.y, *Grid.of(op).per_tensor(), build)
