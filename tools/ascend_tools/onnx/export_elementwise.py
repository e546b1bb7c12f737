"""Export rules for the elementwise ops, and expansions for those that an opset lacks."""

import math
from collections.abc import Callable

from ascend_dialect import ops
from ascend_dialect.dtypes import BOOL, F32, F64, DType
from ascend_dialect.ir.tensors import tensor_of
from ascend_tools.onnx.emitter import Emitter, Value, rule
from ascend_tools.onnx.mappings import ATTRIBUTES, SAME_OPERANDS

_NAMES: dict[type, str] = {kind: name for name, kind in SAME_OPERANDS.items()}


def _holds(dtype: DType, number: float) -> bool:
    return abs(number) <= dtype.max and float(dtype.numpy.type(number)) == number


def _gelu(e: Emitter, x: Value, approximate: str) -> Value:
    if e.has("Gelu", x.dtype):
        return e("Gelu", x, approximate=approximate)
    if x.dtype.size < 4:  # Adding 1 to the gate would cancel most of its few digits.
        return e.cast(_gelu(e, e.cast(x, F32), approximate), x.dtype)
    if approximate == "tanh":
        inner = e("Add", x, e("Mul", e("Pow", x, 3), 0.044715))
        gate = e("Tanh", e("Mul", inner, math.sqrt(2 / math.pi)))
    else:
        gate = e("Erf", e("Div", x, math.sqrt(2)))
    # Halved first, the product cannot overflow.
    return e("Mul", e("Mul", x, 0.5), e("Add", gate, 1))


def _swish(e: Emitter, x: Value, scale: float) -> Value:
    if e.has("Swish", x.dtype):
        return e("Swish", x, alpha=scale)
    if x.dtype.size < 4 and not _holds(x.dtype, scale):
        return e.cast(_swish(e, e.cast(x, F32), scale), x.dtype)
    return e("Mul", x, e("Sigmoid", x if scale == 1 else e("Mul", x, scale)))


def _or_equal(strict: str, opposite: str) -> Callable[..., Value]:
    def expand(e: Emitter, op: ops.BinaryOp, a: Value, b: Value) -> Value:
        if a.dtype.is_float:  # NaN is neither.
            return e("Or", e(strict, a, b), _equal(e, op, a, b))
        return e("Not", e(opposite, a, b))

    return expand


def _equal(e: Emitter, op: ops.BinaryOp, a: Value, b: Value) -> Value:
    if e.opset >= 11 or not a.dtype.is_float:
        return e("Equal", a, b)
    differ = e("Or", e("Less", a, b), e("Greater", a, b))
    return e("Not", e("Or", differ, e("Or", e("IsNaN", a), e("IsNaN", b))))


_EXPANSIONS: dict[type, Callable[..., Value]] = {
    ops.EqualOp: _equal,
    ops.GeluV2Op: lambda e, op, x: _gelu(e, x, op.approximate),
    ops.GreaterEqualOp: _or_equal("Greater", "Less"),
    ops.HardSwishOp: lambda e, op, x: e("Mul", x, e("HardSigmoid", x, alpha=1 / 6, beta=0.5)),
    ops.LessEqualOp: _or_equal("Less", "Greater"),
    ops.MaximumOp: lambda e, op, a, b: _extreme(e, "Max", a, b),
    ops.MinimumOp: lambda e, op, a, b: _extreme(e, "Min", a, b),
    ops.ReluOp: lambda e, op, x: _extreme(e, "Max", x, e.literal(0, x.dtype)),
    ops.SwishOp: lambda e, op, x: _swish(e, x, op.scale),
}


def _extreme(e: Emitter, op_type: str, a: Value, b: Value) -> Value:
    if a.dtype.is_float or e.has(op_type, a.dtype):
        return e(op_type, a, b)
    return e("Where", e("Greater" if op_type == "Max" else "Less", a, b), a, b)


@rule(*(kind for kind in _NAMES if issubclass(kind, ops.ElementwiseOp)), ops.GatherElementsOp)
def _twin(e: Emitter, op: ops.TypedOp, *operands: Value) -> Value:
    name = _NAMES[type(op)]
    if type(op) in _EXPANSIONS and not e.has(name, operands[0].dtype):
        return _EXPANSIONS[type(op)](e, op, *operands)
    renamed = ATTRIBUTES.get(name, {}).items()
    return e(name, *operands, **{theirs: getattr(op, ours) for ours, (theirs, _) in renamed})


rule(ops.GeluOp)(lambda e, op, x: _gelu(e, x, "tanh"))
rule(ops.FastGeluOp)(lambda e, op, x: _swish(e, x, 1.702))
rule(ops.RsqrtOp)(lambda e, op, x: e("Reciprocal", e("Sqrt", x)))
rule(ops.CastOp, ops.CastLikeOp)(lambda e, op, x, *_: e.cast_node(x, op.requested.dtype))


@rule(ops.IsFiniteOp)
def is_finite(e: Emitter, op: object, x: Value) -> Value:
    if not x.dtype.is_float:
        return e("Equal", x, x)
    return e("Less", e("Abs", e.cast(x, F32) if x.dtype.size == 1 else x), math.inf)


@rule(ops.FloorModOp)
def _floor_mod(e: Emitter, op: ops.FloorModOp, a: Value, b: Value) -> Value:
    if e.opset >= (10 if a.dtype.is_int else 28):
        return e("Mod", a, b)
    rest = e("Sub", a, e("Mul", e("Div", a, b), b)) if a.dtype.is_int else e("Mod", a, b, fmod=1)
    signs_differ = e("Xor", e("Less", rest, 0), e("Less", b, 0))
    return e("Where", e("And", e.cast(rest, BOOL), signs_differ), e("Add", rest, b), rest)


def scalar_attribute(value: Value) -> float | None:
    """A constant of one element as a float attribute, if that holds it exactly."""
    if value.constant is None or not value.dtype.is_float:
        return None
    number = float(value.array().item())
    return number if value.dtype is not F64 or _holds(F32, number) else None


@rule(ops.ClipByValueOp)
def _clip(e: Emitter, op: ops.ClipByValueOp, x: Value, low: Value, high: Value) -> Value:
    rank, bounds = tensor_of(op.x).rank or 0, [tensor_of(op.min), tensor_of(op.max)]
    are_scalars = all(bound.size == 1 and len(bound.shape or ()) <= rank for bound in bounds)
    if are_scalars and e.opset >= 11 and (x.dtype.is_float or e.opset >= 12):
        return e("Clip", x, e.with_rank(low, op.min, 0), e.with_rank(high, op.max, 0))
    if are_scalars and None not in (limits := [scalar_attribute(low), scalar_attribute(high)]):
        return e("Clip", x, min=limits[0], max=limits[1])
    return _extreme(e, "Min", _extreme(e, "Max", x, low), high)
