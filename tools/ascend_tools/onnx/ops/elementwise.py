"""Arithmetic, logic and casts."""

import math
from collections.abc import Callable

import numpy as np

from ascend_dialect import ops
from ascend_dialect.dtypes import BOOL, F32, F64, OPAQUE, DType
from ascend_dialect.errors import check
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops.structure import const_of
from ascend_tools.onnx.emitter import Emitter, Value
from ascend_tools.onnx.node import Node
from ascend_tools.onnx.ops.table import reads, twin, writes
from ascend_tools.onnx.value_types import dtype_for

twin("Abs", ops.AbsOp)
twin("Add", ops.AddOp)
twin("And", ops.LogicalAndOp)
twin("Ceil", ops.CeilOp)
twin("Cos", ops.CosOp)
twin("Div", ops.RealDivOp)
twin("Erf", ops.ErfOp)
twin("Exp", ops.ExpOp)
twin("Floor", ops.FloorOp)
twin("Greater", ops.GreaterOp)
twin("Identity", ops.IdentityOp)
twin("Less", ops.LessOp)
twin("Log", ops.LogOp)
twin("Mul", ops.MulOp)
twin("Neg", ops.NegOp)
twin("Not", ops.LogicalNotOp)
twin("Or", ops.LogicalOrOp)
twin("Reciprocal", ops.ReciprocalOp)
twin("Sin", ops.SinOp)
twin("Sqrt", ops.SqrtOp)
twin("Sub", ops.SubOp)
twin("Tanh", ops.TanhOp)
twin("Where", ops.SelectV2Op)

for _type in ("Tan", "Sinh", "Cosh", "Asin", "Acos", "Atan", "Asinh", "Acosh", "Atanh"):
    twin(_type, getattr(ops, f"{_type}Op"))
twin("Round", ops.RoundOp)
twin("Sign", ops.SignOp)
twin("IsNaN", ops.IsNanOp)
twin("Xor", ops.LogicalXorOp)
twin("BitwiseAnd", ops.BitwiseAndOp)
twin("BitwiseOr", ops.BitwiseOrOp)
twin("BitwiseXor", ops.BitwiseXorOp)
twin("BitwiseNot", ops.InvertOp)


def _expm1(e: Emitter, op: ops.Expm1Op, x: Value) -> Value:
    """Unlike exp(x) - 1, this cancels nothing near 0."""
    y = e.widen(x)
    return e.cast(e("Mul", e("Tanh", e("Mul", y, 0.5)), e("Add", e("Exp", y), 1)), x.dtype)


def _log1p(e: Emitter, op: ops.Log1pOp, x: Value) -> Value:
    """log(1 + x), plus a correction for what the sum rounds away."""
    log = e("Log", total := e("Add", y := e.widen(x), 1))
    lost = e("Div", e("Sub", y, e("Sub", total, 1)), total)
    return e.cast(e("Where", is_finite(e, op, log), e("Add", log, lost), log), x.dtype)


twin("Expm1", ops.Expm1Op, _expm1)
twin("Log1p", ops.Log1pOp, _log1p)

_INFINITIES = {(1, 1): ops.IsInfOp, (1, 0): ops.IsPosInfOp, (0, 1): ops.IsNegInfOp}


@reads("IsInf")
def _read_is_inf(node: Node) -> ops.TypedOp:
    signs = node.attribute("detect_positive", 1), node.attribute("detect_negative", 1)
    check(signs in _INFINITIES, "it detects neither infinity")
    return _INFINITIES[signs](node[0])


@writes(*_INFINITIES.values())
def _write_is_inf(e: Emitter, op: ops.UnaryOp, x: Value) -> Value:
    positive, negative = next(key for key, kind in _INFINITIES.items() if isinstance(op, kind))
    if e.has("IsInf"):
        return e(
            "IsInf",
            x,
            detect_positive=None if positive else 0,
            detect_negative=None if negative else 0,
        )
    x = e("Abs" if positive else "Neg", x) if negative else x
    return e("Greater", x, x.dtype.max)


@reads("BitShift")
def _read_bit_shift(node: Node) -> ops.TypedOp:
    direction = node.attribute("direction")
    check(direction in ("LEFT", "RIGHT"), "its direction is neither LEFT nor RIGHT")
    return (ops.LeftShiftOp if direction == "LEFT" else ops.RightShiftOp)(node[0], node[1])


@writes(ops.LeftShiftOp, ops.RightShiftOp)
def _write_bit_shift(e: Emitter, op: ops.BinaryOp, x: Value, count: Value) -> Value:
    return e("BitShift", x, count, direction="LEFT" if isinstance(op, ops.LeftShiftOp) else "RIGHT")


@writes(ops.RsqrtOp)
def _write_rsqrt(e: Emitter, op: ops.RsqrtOp, x: Value) -> Value:
    return e("Reciprocal", e("Sqrt", x))


def _equal(e: Emitter, op: ops.BinaryOp, a: Value, b: Value) -> Value:
    if e.opset >= 11 or not a.dtype.is_float:
        return e("Equal", a, b)
    differ = e("Or", e("Less", a, b), e("Greater", a, b))
    return e("Not", e("Or", differ, e("Or", e("IsNaN", a), e("IsNaN", b))))


def _or_equal(strict: str, opposite: str) -> Callable[..., Value]:
    def expand(e: Emitter, op: ops.BinaryOp, a: Value, b: Value) -> Value:
        if a.dtype.is_float:  # NaN is neither.
            return e("Or", e(strict, a, b), _equal(e, op, a, b))
        return e("Not", e(opposite, a, b))

    return expand


twin("Equal", ops.EqualOp, _equal)
twin("GreaterOrEqual", ops.GreaterEqualOp, _or_equal("Greater", "Less"))
twin("LessOrEqual", ops.LessEqualOp, _or_equal("Less", "Greater"))


def extreme(e: Emitter, op_type: str, a: Value, b: Value) -> Value:
    if a.dtype.is_float or e.has(op_type, a.dtype):
        return e(op_type, a, b)
    return e("Where", e("Greater" if op_type == "Max" else "Less", a, b), a, b)


writes(ops.MaximumOp)(lambda e, op, a, b: extreme(e, "Max", a, b))
writes(ops.MinimumOp)(lambda e, op, a, b: extreme(e, "Min", a, b))


def _variadic(op_type: str, of_two: type[ops.TypedOp], of_many: type[ops.TypedOp]) -> None:
    @reads(op_type)
    def read(node: Node) -> ops.TypedOp:
        return {1: ops.IdentityOp, 2: of_two}.get(len(node.inputs), of_many)(*node.inputs)

    @writes(of_many)
    def write(e: Emitter, op: ops.TypedOp, *xs: Value) -> Value | None:
        return e(op_type, *xs) if e.has(op_type, xs[0].dtype) else None


_variadic("Sum", ops.AddOp, ops.AddNOp)
_variadic("Mean", ops.MeanNOp, ops.MeanNOp)
_variadic("Max", ops.MaximumOp, ops.MaxNOp)
_variadic("Min", ops.MinimumOp, ops.MinNOp)


def _cast_target(node: Node, dtype: DType) -> DType:
    node.ignore("saturate", "round_mode")  # They bear on 8-bit floats alone.
    check(dtype is not OPAQUE and not (dtype.is_float and dtype.size == 1), "it may saturate")
    return dtype


@reads("Cast")
def _read_cast(node: Node) -> ops.TypedOp:
    return ops.CastOp(node[0], to=_cast_target(node, dtype_for(node.attribute("to"))))


@reads("CastLike")
def _read_cast_like(node: Node) -> ops.TypedOp:
    _cast_target(node, node.tensor(1).dtype)
    return ops.CastLikeOp(node[0], node[1])


@writes(ops.CastOp, ops.CastLikeOp)
def _write_cast(e: Emitter, op: ops.TypedOp, x: Value, *target: Value) -> Value:
    return e.cast_node(x, op.requested.dtype)


@reads("Pow")
def _read_pow(node: Node) -> ops.TypedOp:
    dtype, exponent = node.tensor(0).dtype, node[1]
    if node.tensor(1).dtype is not dtype and (const := const_of(exponent)):
        array = const.array()
        with np.errstate(all="ignore"):
            converted = array.astype(dtype.numpy)
        if converted.tolist() == array.tolist():
            exponent = node.build.const(converted)
    return ops.PowOp(node[0], exponent)


@writes(ops.PowOp)
def _write_pow(e: Emitter, op: ops.PowOp, a: Value, b: Value) -> Value:
    if e.opset >= 12:
        return e("Pow", a, b)
    return e.cast(e("Pow", e.cast(a, op.common_dtype), e.cast(b, op.common_dtype)), a.dtype)


@reads("Mod")
def _read_mod(node: Node) -> ops.TypedOp:
    if node.attribute("fmod", 0) == 1:
        return ops.ModOp(node[0], node[1])
    check(node.tensor().dtype.is_int or node.opset >= 28, "the inputs are floats")
    return ops.FloorModOp(node[0], node[1])


@writes(ops.ModOp)
def _write_mod(e: Emitter, op: ops.BinaryOp, a: Value, b: Value) -> Value:
    if a.dtype.is_int and e.opset < 10:
        return e("Sub", a, e("Mul", e("Div", a, b), b))
    return e("Mod", a, b, fmod=1)


@writes(ops.FloorModOp)
def _write_floor_mod(e: Emitter, op: ops.FloorModOp, a: Value, b: Value) -> Value:
    if e.opset >= (10 if a.dtype.is_int else 28):
        return e("Mod", a, b)
    rest = _write_mod(e, op, a, b)
    signs_differ = e("Xor", e("Less", rest, 0), e("Less", b, 0))
    return e("Where", e("And", e.cast(rest, BOOL), signs_differ), e("Add", rest, b), rest)


@writes(ops.IsFiniteOp)
def is_finite(e: Emitter, op: object, x: Value) -> Value:
    if not x.dtype.is_float:
        return e("Equal", x, x)
    return e("Less", e("Abs", e.cast(x, F32) if x.dtype.size == 1 else x), math.inf)


@reads("Clip")
def _read_clip(node: Node) -> ops.TypedOp:
    if node.opset < 11:
        limits = node.attribute("min", F32.min), node.attribute("max", F32.max)
        return ops.ClipByValueOp(node[0], *(node.attribute_scalar(each) for each in limits))
    dtype = node.tensor().dtype
    low = node.optional(1) or node.build.scalar(dtype.min, dtype)
    high = node.optional(2) or node.build.scalar(dtype.max, dtype)
    check(node.build.tensor(low).rank == node.build.tensor(high).rank == 0, "a bound is no scalar")
    return ops.ClipByValueOp(node[0], low, high)


@writes(ops.ClipByValueOp)
def _write_clip(e: Emitter, op: ops.ClipByValueOp, x: Value, low: Value, high: Value) -> Value:
    rank, bounds = tensor_of(op.x).rank or 0, [tensor_of(op.min), tensor_of(op.max)]
    are_scalars = all(bound.size == 1 and len(bound.shape or ()) <= rank for bound in bounds)
    if x.dtype is F64 and e.opset < 12:  # onnxruntime has no such Clip.
        return extreme(e, "Min", extreme(e, "Max", x, low), high)
    if are_scalars and e.opset >= 11 and (x.dtype.is_float or e.opset >= 12):
        return e("Clip", x, e.with_rank(low, op.min, 0), e.with_rank(high, op.max, 0))
    least, most = (each.as_float() if are_scalars else None for each in (low, high))
    if least is not None and most is not None:
        return e("Clip", x, min=min(least, most), max=most)  # It refuses bounds that cross.
    return extreme(e, "Min", extreme(e, "Max", x, low), high)


@reads("Dropout")
def _read_dropout(node: Node) -> ops.TypedOp:
    node.ignore("ratio", "seed")
    check(node.optional(2) is None or node.tensor(2).ints == (0,), "it may be training")
    return ops.IdentityOp(node[0])
