"""Kernels of the elementwise ops."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ascend_dialect import ops
from ascend_dialect.ir.tensors import Array
from ascend_dialect.reference.kernel import kernel, truncating_divide, wide


def _erf(x: Array) -> Array:
    from scipy.special import erf

    return erf(x)


def _sigmoid(x: Array) -> Array:
    return 1 / (1 + np.exp(-x))


def _gelu_tanh(x: Array) -> Array:
    return x * 0.5 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x)))


def _divide(a: Array, b: Array) -> Array:
    return a / b if a.dtype.kind == "f" else truncating_divide(a, b)


def _floor_mod(a: Array, b: Array) -> Array:
    if a.dtype.kind != "f" and np.any(b == 0):
        raise ZeroDivisionError("integer division by zero")
    return np.mod(a, b)


_FORMULAS: dict[type[ops.TypedOp], Callable[..., Any]] = {
    ops.ReluOp: lambda x: np.maximum(x, 0),
    ops.NegOp: np.negative,
    ops.AbsOp: np.abs,
    ops.SqrtOp: np.sqrt,
    ops.RsqrtOp: lambda x: 1 / np.sqrt(x),
    ops.ReciprocalOp: np.reciprocal,
    ops.ExpOp: np.exp,
    ops.LogOp: np.log,
    ops.SinOp: np.sin,
    ops.CosOp: np.cos,
    ops.TanhOp: np.tanh,
    ops.ErfOp: _erf,
    ops.FloorOp: np.floor,
    ops.CeilOp: np.ceil,
    ops.SigmoidOp: _sigmoid,
    ops.HardSwishOp: lambda x: x * np.clip(x / 6 + 0.5, 0, 1),
    ops.FastGeluOp: lambda x: x * _sigmoid(1.702 * x),
    ops.GeluOp: _gelu_tanh,
    ops.LogicalNotOp: np.logical_not,
    ops.IsFiniteOp: np.isfinite,
    ops.AddOp: np.add,
    ops.SubOp: np.subtract,
    ops.MulOp: np.multiply,
    ops.RealDivOp: _divide,
    ops.FloorModOp: _floor_mod,
    ops.PowOp: np.power,
    ops.MaximumOp: np.maximum,
    ops.MinimumOp: np.minimum,
    ops.EqualOp: np.equal,
    ops.LessOp: np.less,
    ops.LessEqualOp: np.less_equal,
    ops.GreaterOp: np.greater,
    ops.GreaterEqualOp: np.greater_equal,
    ops.LogicalAndOp: np.logical_and,
    ops.LogicalOrOp: np.logical_or,
    ops.SelectV2Op: np.where,
    ops.ClipByValueOp: lambda x, low, high: np.minimum(np.maximum(x, low), high),
}


@kernel(*_FORMULAS)
def _formula(op: ops.ElementwiseOp, *operands: Array) -> Array:
    return _FORMULAS[type(op)](*map(wide, operands))


@kernel(ops.HardSigmoidOp)
def _hard_sigmoid(op: ops.HardSigmoidOp, x: Array) -> Array:
    return np.clip(op.alpha * wide(x) + op.beta, 0, 1)


@kernel(ops.LeakyReluOp)
def _leaky_relu(op: ops.LeakyReluOp, x: Array) -> Array:
    x = wide(x)
    return np.where(x < 0, x * op.negative_slope, x)


@kernel(ops.SwishOp)
def _swish(op: ops.SwishOp, x: Array) -> Array:
    x = wide(x)
    return x * _sigmoid(op.scale * x)


@kernel(ops.GeluV2Op)
def _gelu_v2(op: ops.GeluV2Op, x: Array) -> Array:
    x = wide(x)
    return _gelu_tanh(x) if op.approximate == "tanh" else x * 0.5 * (1 + _erf(x / math.sqrt(2)))
