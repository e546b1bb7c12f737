"""Steps of random ONNX graphs: elementwise ops, reductions, and ops that move elements."""

from collections.abc import Sequence

import numpy as np
from onnx import numpy_helper
from onnx_maker import FLOATS, NUMBERS, Maker, code, step

_SMOOTH = """Abs Atan Asinh Cos Erf Exp HardSwish Identity Mish Neg Relu Relu Sigmoid Sin Softplus
    Softsign Tanh Dropout"""
_REDUCTIONS = "L1 L2 LogSumExp Max Mean Mean Min Prod Sum Sum SumSquare"


@step(3, rounds=True)
def unary(g: Maker) -> str:
    return g(g.one(*_SMOOTH.split()), g.pick(NUMBERS, range(7)), ratio=g.maybe(np.array(0.3, "f4")))


@step(2, rounds=True)
def activation(g: Maker) -> str:
    op_type = g.one("Celu", "Elu", "Gelu", "HardSigmoid", "LeakyRelu", "Selu")
    alpha, beta, form = g.maybe(0.1, 0.7, 2.0), g.maybe(0.3), g.maybe("tanh", "none")
    return g(op_type, g.pick(FLOATS), alpha=alpha, beta=beta, gamma=beta, approximate=form)


@step(rounds=True)
def positive(g: Maker) -> str:
    x = g.pick(FLOATS)
    base = g("Add", g("Abs", x), g.const(0.5, x.dtype))
    if g.chance(0.3):
        return g("Pow", base, g.const(g.one(2, 3, 0.5, -1, 1, 0), g.one(x.dtype, "f4", "i8")))
    return g(g.one("Log", "Reciprocal", "Sqrt"), base)


@step(2)
def jumping(g: Maker) -> str:
    op_type = g.one("Ceil", "Floor", "IsInf", "IsNaN", "Round", "Shrink", "Sign", "ThresholdedRelu")
    return g(op_type, g.pick(NUMBERS, exact=True), alpha=g.maybe(0.3), lambd=g.maybe(0.25))


@step(4, rounds=True)
def arithmetic(g: Maker) -> str:
    x, op_type = g.pick(NUMBERS, range(7)), g.one("Add", "Mul", "Sub", "Div", "PRelu")
    if op_type == "Div":
        return g("Div", x, g.weight(x.shape[g.one(-1, 9) :], x, positive=True))
    return g(op_type, *g.random.sample([x.name, g.partner(x)], 2))


@step(rounds=True)
def variadic(g: Maker) -> str:
    x = g.pick(NUMBERS)
    return g(g.one("Max", "Mean", "Min", "Sum"), x, *(g.partner(x) for _ in range(g.one(0, 1, 2))))


@step()
def remainder(g: Maker) -> str:
    x = g.pick(NUMBERS, exact=True)
    divisor = g.const(g.one(2, 3) * (g.one(1, -1) if x.dtype.kind != "u" else 1), x.dtype)
    return g("Mod", x, divisor, fmod=g.maybe(1))


@step(2)
def comparison(g: Maker) -> str:
    x = g.pick(NUMBERS, exact=True)
    op_type = g.one("Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual")
    mask = g(op_type, x, g.partner(x, exact=True))
    if g.chance(0.3):
        mask = g(g.one("And", "Or", "Xor"), g("Not", mask), g.const(g.array(x.shape[-1:], "bool")))
    return g("Where", mask, x, g.partner(x)) if g.chance(0.7) else mask


@step(2)
def clip(g: Maker) -> str:
    x = g.pick(NUMBERS)
    low, high = (np.array(g.one(*each)).astype(x.dtype) for each in ((-1, 0, 2), (1, 6, 0.5)))
    return g("Clip", x, min=g.maybe(low), max=g.maybe(high))


@step(2, rounds=True)
def cast(g: Maker) -> str:
    x = g.pick(ranks=range(7), exact=True)
    y = g("Cast", x, to=code(g.one(*FLOATS, "int32", "int64", "bool")))
    if g.chance(0.3):
        return g("CastLike", y, x) if x.dtype.kind != "u" else y
    return g("Cast", y, to=code("float32")) if g.chance() else y


@step(rounds=True)
def quantize(g: Maker) -> str:
    x = g.pick(["float32"], exact=True)
    axis = g.maybe(g.axis(x.rank)) if g.opset >= 13 else None
    shape, dtype = [] if axis is None else [x.shape[axis]], g.one("int8", "uint8")
    scale = g.const(np.full(shape, g.one(0.125, 0.03125)), "f4")
    zero = g.maybe(g.const(g.array(shape, dtype)))
    wanted = None if zero else g.maybe(code(dtype))
    q = g("QuantizeLinear", x, scale, zero, axis=axis, output_dtype=wanted)
    return g("DequantizeLinear", q, scale, zero, axis=axis)


@step(4, rounds=True)
def reduction(g: Maker) -> str:
    x, op_type = g.pick(NUMBERS), "Reduce" + g.one(*_REDUCTIONS.split())
    if x.dtype.kind != "f" and op_type in ("ReduceL2", "ReduceLogSumExp", "ReduceProd"):
        op_type = "ReduceSum"  # Runtimes round and overflow these in their own ways.
    flags = {"keepdims": g.maybe(0, 1), "noop_with_empty_axes": g.maybe(0, 0, 1)}
    return g(op_type, x, axes=g.axes(x.rank) if g.chance(0.8) else None, **flags)


@step(3, rounds=True)
def softmax(g: Maker) -> str:
    op_type = g.one("Softmax", "LogSoftmax", "Hardmax")
    x = g.pick(FLOATS, exact=op_type == "Hardmax")
    return g(op_type, x, axis=g.maybe(g.axis(x.rank)))


@step(2)
def ranking(g: Maker) -> str | Sequence[str]:
    x = g.pick(NUMBERS, exact=True)
    axis = g.axis(x.rank)
    if g.chance():
        flags = {"keepdims": g.maybe(0, 1), "select_last_index": g.maybe(0, 1)}
        return g(g.one("ArgMax", "ArgMin"), x, axis=g.maybe(axis), **flags)
    k = g.random.randint(1, x.shape[axis])
    return g.several(2, "TopK", x, k=k, axis=g.maybe(axis), largest=g.maybe(0, 1))


@step(rounds=True)
def cumulative(g: Maker) -> str:
    x = g.pick(NUMBERS)
    return g("CumSum", x, axis=g.axis(x.rank), exclusive=g.maybe(1), reverse=g.maybe(1))


@step(4)
def transpose(g: Maker) -> str:
    x = g.pick()
    return g("Transpose", x, perm=g.random.sample(range(x.rank), x.rank) if g.chance(0.9) else None)


@step(3)
def reshape(g: Maker) -> str:
    x = g.pick()
    cut = g.random.randint(0, x.rank)
    if g.chance(0.2):
        return g("Flatten", x, axis=g.maybe(cut, cut - x.rank))
    if g.chance(0.4):
        head = g("Slice", g("Shape", x), starts=[0], ends=[cut])
        shape = g("Concat", head, g.const(g.one([-1], [1, -1], [-1, 1])), axis=0)
    else:
        shape = g.const([g.one(0, size) for size in x.shape[:cut]] + g.one([-1], [-1, 2], [1, -1]))
    return g("Reshape", x, shape, allowzero=g.maybe(0, 1))


@step(2)
def squeeze(g: Maker) -> str:
    x = g.pick(ranks=range(6))
    if ones := [axis for axis, size in enumerate(x.shape) if size == 1 and g.chance(0.7)]:
        return g("Squeeze", x, axes=g.maybe(ones, [ones[0] - x.rank]))
    count = g.one(1, 2)
    return g("Unsqueeze", x, axes=g.axes(x.rank + count, count))


@step(2)
def from_shape(g: Maker) -> str:
    x = g.pick()
    shape = g("Shape", x, start=g.maybe(0, 0, 1, -1), end=g.maybe(-1, 2, 9, 9))
    match g.one("fill", "range", "expand", "size", "shape"):
        case "fill":
            value = numpy_helper.from_array(g.array([1], g.one(*NUMBERS)))
            return g("ConstantOfShape", shape, value=g.maybe(value))
        case "range":
            return g("Range", g.const(0), g("Gather", shape, g.const(0)), g.const(g.one(1, 2)))
        case "expand":
            return g("Expand", g.partner(x), shape)
        case "size":
            return g("Size", x)
    return shape


@step(2)
def concat(g: Maker) -> str:
    x = g.pick()
    shape, axis = x.shape, g.axis(x.rank)
    shape[axis] = g.one(0, 1, 2)
    parts = [x, *(g.one(x, g.weight(shape, x)) for _ in range(g.one(0, 1, 2)))]
    return g("Concat", *parts, axis=axis)


@step(2)
def split(g: Maker) -> Sequence[str]:
    x, count = g.pick(), g.one(2, 2, 3)
    axis = g.axis(x.rank)
    if g.chance():
        return g.several(2, "Split", x, axis=axis, split=[1, x.shape[axis] - 1])
    return g.several(count, "Split", x, axis=g.maybe(axis), num_outputs=count)


@step(3)
def sliced(g: Maker) -> str:
    x = g.pick()
    axes = g.axes(x.rank)
    steps = [g.one(1, 1, 2, -1, -2) if g.opset > 9 else 1 for _ in axes]
    starts = [g.one(0, 1, -2, -9) if each > 0 else g.one(-1, 2, 9) for each in steps]
    ends = [g.one(2, -1, 9, 2**63 - 1) if each > 0 else g.one(0, -9, -(2**63)) for each in steps]
    steps = None if set(steps) == {1} and g.chance() else steps
    return g("Slice", x, starts=starts, ends=ends, axes=g.one(axes, axes, None), steps=steps)


@step(2)
def pad(g: Maker) -> str:
    x, mode = g.pick(NUMBERS), g.maybe("constant", "edge", "reflect", "wrap")
    axes = g.maybe(g.axes(x.rank)) if g.opset >= 18 else None
    pads = g.ints(2 * len(axes or x.shape), -(mode is None and g.chance(0.3)), 1)
    mode = "edge" if mode == "wrap" and g.opset < 19 else mode
    value = g.maybe(np.array(g.one(0, 2.5)).astype(x.dtype))
    return g("Pad", x, pads=pads, mode=mode, value=value, axes=axes)


@step(3)
def gather(g: Maker) -> str:
    x = g.pick()
    axis = g.axis(x.rank)
    low = -x.shape[axis] if g.opset >= 11 else 0
    match g.one("Gather", "Gather", "GatherElements", "GatherND"):
        case "Gather":
            indices = g.numbers.integers(low, x.shape[axis], g.one([], [1], [3], [2, 2]))
            return g("Gather", x, g.const(indices, g.one("i4", "i8")), axis=axis)
        case "GatherElements":
            indices = g.numbers.integers(low, x.shape[axis], x.shape)
            return g("GatherElements", x, g.const(indices), axis=axis)
    batch = g.one(0, 1) if g.opset >= 12 else 0
    indices = g.numbers.integers(0, x.shape[batch], [*x.shape[:batch], 2, 1])
    return g("GatherND", x, g.const(indices), batch_dims=batch or None)


@step(2, rounds=True)
def scatter(g: Maker) -> str:
    x = g.pick(NUMBERS)
    reduction = g.maybe("add", "mul", *["max", "min"] * (g.opset >= 18))
    if g.chance(0.4):
        rows = g.numbers.permutation(x.shape[0])[:2, None]
        updates = g.weight([len(rows), *x.shape[1:]], x)
        return g("ScatterND", x, g.const(rows), updates, reduction=reduction)
    axis, op_type = g.axis(x.rank), "Scatter" if g.opset < 11 else "ScatterElements"
    indices = g.numbers.random(x.shape).argsort(axis).take([0], axis)
    updates = g.weight(indices.shape, x)
    return g(op_type, x, g.const(indices), updates, axis=axis, reduction=reduction)


@step(2)
def rearrange(g: Maker) -> str:
    x = g.pick()
    match g.one("Tile", "Trilu", "Depth", "Reverse", "Crop", "Sequence"):
        case "Tile":
            return g("Tile", x, g.const(g.ints(x.rank, 1, 2)))
        case "Trilu":
            return g("Trilu", x, g.maybe(g.const(g.one(-1, 0, 1))), upper=g.maybe(0, 1))
        case "Depth":
            op_type = g.one("DepthToSpace", "SpaceToDepth")
            return g(op_type, g.pick(FLOATS, [4]), blocksize=2, mode=g.maybe("DCR", "CRD"))
        case "Reverse":
            return g("ReverseSequence", x, g.const(g.ints(x.shape[1], 1, x.shape[0])))
        case "Crop":
            return g("CenterCropPad", x, g.const(g.ints(1, 1, 6)), axes=g.axes(x.rank, 1))
    pieces = g("SplitToSequence", x, axis=g.axis(x.rank), keepdims=g.maybe(0, 1))
    if g.chance():
        return g("SequenceAt", pieces, g.const(g.one(0, -1)))
    return g("ConcatFromSequence", pieces, axis=0, new_axis=g.maybe(0, 1))


@step()
def select(g: Maker) -> str:
    x = g.pick(exact=True)
    axis = g.axis(x.rank)
    match g.one("NonZero", "Compress", "OneHot", "Unique"):
        case "NonZero":
            return g("NonZero", x)
        case "Compress":
            return g("Compress", x, g.const(g.array([x.shape[axis]], "bool")), axis=g.maybe(axis))
        case "OneHot":
            indices = g("Cast", x if g.opset >= 11 else g("Abs", x), to=code("int64"))
            return g("OneHot", indices, g.const(3), g.const([0, 2], "f4"), axis=g.maybe(axis))
    return g("Unique", x, axis=g.maybe(axis))
