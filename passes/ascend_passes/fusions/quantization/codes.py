"""The integer codes behind a `dequantize_linear`, as the i8 that Huawei's ops take."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import F16, F32, I8, UI8
from ascend_dialect.ir.tensors import Array, tensor_of
from ascend_dialect.ops.qdq import LinearMapOp
from ascend_dialect.reference.execute import run_op
from ascend_passes.engine.builder import require
from ascend_passes.engine.fusion import Fusion
from ascend_passes.engine.options import Options
from ascend_passes.matching import constant, is_constant, producer

_EXTREME = 1e18
"""A product of two scales below this fits in f32. A weight's dead channels have tiny ones."""


class NpuQuantFusion(Fusion):
    """It runs only if the output is for an NPU. Other ONNX runtimes want the QDQ pairs."""

    @classmethod
    def applies(cls, options: Options) -> bool:
        return options.npu_quantization and super().applies(options)


class Grid(NamedTuple):
    """A float is (code - zero_point) * scale, for a code in i8. That of ui8 is 128 lower."""

    scales: Array
    zero_points: Array

    @staticmethod
    def of(op: LinearMapOp) -> Grid:
        codes, floats = (op.y, op.x) if isinstance(op, ops.QuantizeLinearOp) else (op.x, op.y)
        dtype, float_dtype = tensor_of(codes).dtype, tensor_of(floats).dtype
        require(dtype in (I8, UI8), f"Huawei's ops take codes of 8 bits, not {dtype}")
        require(float_dtype in (F16, F32), f"Huawei's ops take f16 or f32, not {float_dtype}")
        scales = constant(op.scale, "a scale").astype(np.float64).reshape(-1)
        is_usual = (scales > 0) & (scales < _EXTREME)
        require(scales.size and is_usual.all(), "a scale is not positive, or is extreme")
        given = np.array(0) if op.zero_point is None else constant(op.zero_point, "a zero point")
        zero_points = given.astype(np.int64).reshape(-1) - 128 * (dtype is UI8)
        return Grid(*np.broadcast_arrays(scales, zero_points))

    @property
    def is_uniform(self) -> bool:
        return len({*zip(self.scales, self.zero_points)}) == 1

    def per_tensor(self) -> tuple[float, int]:
        require(self.is_uniform, "Huawei's ops take one scale for the whole tensor")
        require(self.scales[0] > 1 / _EXTREME, "a scale is too small for its reciprocal")
        return float(self.scales[0]), int(self.zero_points[0])


def _constant_codes(value: SSAValue) -> Array | None:
    """Training-aware exporters leave a weight in floats, behind a `quantize_linear`."""
    if is_constant(value):
        return constant(value, "the weight")
    op = producer(value, ops.QuantizeLinearOp)
    if op is None or not all(map(is_constant, op.operands)):
        return None
    return run_op(op, [constant(x, "the weight") for x in op.operands])[0]


def weight_codes(op: ops.DequantizeLinearOp) -> Array | None:
    """The codes in i8, if they are constant."""
    if (codes := _constant_codes(op.x)) is None or codes.dtype != np.uint8:
        return codes
    return (codes ^ 128).view(np.int8)


def constant_floats(value: SSAValue) -> Array | None:
    """A constant, or what a `dequantize_linear` makes of one."""
    if (op := producer(value, ops.DequantizeLinearOp)) is None:
        return constant(value, "the bias") if is_constant(value) else None
    arrays = [_constant_codes(x) for x in op.operands]
    return None if any(each is None for each in arrays) else run_op(op, arrays)[0]
