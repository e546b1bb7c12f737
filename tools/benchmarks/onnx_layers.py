"""Steps of random ONNX graphs: layers of networks, and the spellings that the fusions match."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from onnx_maker import FLOATS, Maker, Value, code, step

_IMAGES = (3, 4, 5)
_COORDINATES = "half_pixel asymmetric align_corners pytorch_half_pixel"


def _window(g: Maker, x: Value) -> dict[str, Any]:
    count = x.rank - 2
    kernel, auto_pad = g.ints(count, 1, 3), g.maybe("NOTSET", "SAME_UPPER", "SAME_LOWER", "VALID")
    pads = [g.random.randrange(size) for size in kernel * 2]
    is_explicit = auto_pad in (None, "NOTSET")
    return {
        "kernel_shape": kernel,
        "auto_pad": auto_pad,
        "pads": g.maybe(pads) if is_explicit else None,
        "strides": g.maybe(g.ints(count, 1, 3)),
        "dilations": g.maybe(g.ints(count, 1, 2)) if is_explicit else None,
    }


def _batch_norm(g: Maker, y: str | Value, channels: int, x: Value) -> str:
    parameters = [g.weight([channels], x, positive=index == 3) for index in range(4)]
    return g("BatchNormalization", y, *parameters, epsilon=g.maybe(1e-3), momentum=g.maybe(0.8))


def _affine(g: Maker, y: str, shape: list[int], channels: int, x: Value) -> str:
    """What follows a convolution or a product, and may fold into it."""
    for _ in range(g.one(0, 1, 1, 2)):
        if g.chance(0.3):
            y = _batch_norm(g, y, channels, x)
        else:
            operand = g.weight(g.one(shape, shape, [1, *shape], [], [1]), x, positive=True)
            y = g(g.one("Add", "Mul", "Sub", "Div"), y, operand)
    return y


@step(6, rounds=True)
def convolution(g: Maker) -> str:
    x = g.pick(FLOATS, _IMAGES)
    window, groups, image = _window(g, x), g.one(1, 1, 2, x.shape[1]), x.name
    kernel, channels = window["kernel_shape"], groups * g.one(1, 2, 3)
    window["kernel_shape"], bias = g.maybe(kernel), g.maybe(g.weight([channels], x))
    if g.chance(0.15):
        image = g("Pad", x, pads=[0, 0, *g.ints(x.rank - 2, 0, 1)] * 2)
    if g.chance(0.65):
        filter = g.weight([channels, x.shape[1] // groups, *kernel], x)
        y = g("Conv", image, filter, bias, group=groups, **window)
    else:
        filter = g.weight([x.shape[1], channels // groups, *kernel], x)
        extra = g.maybe([g.random.randrange(each) for each in window["strides"] or [1]])
        y = g("ConvTranspose", image, filter, bias, group=groups, output_padding=extra, **window)
    return _affine(g, y, [channels] + [1] * len(kernel), channels, x)


@step(5, rounds=True)
def pool(g: Maker) -> str | Sequence[str]:
    op_type = g.one("MaxPool", "MaxPool", "AveragePool", "AveragePool", "LpPool", "Global")
    has_indices = op_type == "MaxPool" and g.chance(0.2)
    x = g.pick(FLOATS, _IMAGES, exact=has_indices)
    if op_type == "Global":
        return g(g.one("GlobalAveragePool", "GlobalMaxPool", "GlobalLpPool"), x)
    flags = {name: g.maybe(0, 1) for name in ("ceil_mode", "count_include_pad", "storage_order")}
    return g.several(1 + has_indices, op_type, x, **_window(g, x), **flags)


@step(5, rounds=True)
def resize(g: Maker) -> str:
    x, mode = g.pick(FLOATS, _IMAGES), g.maybe("nearest", "linear", *["cubic"] * (g.opset > 10))
    factors = [g.one(1, 2, 2, 3, 1.5, 0.5, 0.7, 1.3) for _ in x.shape[2:]]
    if g.opset < 11:
        op_type = "Upsample" if g.opset < 10 else "Resize"
        return g(op_type, x, scales=np.array([1, 1, *factors], "f4"), mode=mode)
    axes = g.maybe([*range(2, x.rank)]) if g.opset >= 18 else None
    modes = _COORDINATES.split() + ["half_pixel_symmetric"] * (g.opset >= 19)
    modes += ["tf_half_pixel_for_nn"] * (g.opset < 13)
    empty = g.const([], "f4") if g.opset < 13 or g.chance(0.2) else None
    named = {
        "mode": mode,
        "axes": axes,
        "coordinate_transformation_mode": g.maybe(*modes),
        "nearest_mode": g.maybe("floor", "floor", "ceil", "round_prefer_ceil"),
        "cubic_coeff_a": g.maybe(-0.5),
        "antialias": g.maybe(0, 0, 1),
    }
    if g.chance():
        return g("Resize", x, empty, g.const([1, 1] * (not axes) + factors, "f4"), **named)
    sizes = g.const(g.ints(x.rank - 2, 1, 8))
    if not axes:
        sizes = g("Concat", g("Slice", g("Shape", x), starts=[0], ends=[2]), sizes, axis=0)
    policy = g.maybe("stretch", "not_larger", "not_smaller") if axes else None
    return g("Resize", x, empty, empty, sizes, keep_aspect_ratio_policy=policy, **named)


@step(3, rounds=True)
def sample(g: Maker) -> str:
    x = g.pick(["float32"], (4, 5))
    if g.chance(0.3):
        return g(
            "RoiAlign",
            x,
            g.const([[0.5, 0, 2, 2.5], [0, 1, 3, 2]], "f4"),
            g.const([0, 0]),
            output_height=g.maybe(2),
            sampling_ratio=g.maybe(2),
            mode=g.maybe("avg", "max"),
            coordinate_transformation_mode=g.maybe("half_pixel", "output_half_pixel"),
        )
    grid = g.weight([x.shape[0], *g.ints(x.rank - 2, 1, 3), x.rank - 2], x)
    mode = g.maybe("nearest", "bi" * (g.opset < 20) + g.one("linear", "cubic"))
    padding = g.maybe("zeros", "border", "reflection")
    return g("GridSample", x, grid, mode=mode, padding_mode=padding, align_corners=g.maybe(0, 1))


@step(6, rounds=True)
def norm(g: Maker) -> str | Sequence[str]:
    x, epsilon = g.pick(FLOATS, range(2, 6)), g.one(1e-2, 0.1)
    channels, axis = x.shape[1], g.axis(x.rank)
    match g.one("Batch", "Instance", "Group", "Layer", "Layer", "RMS", "Other"):
        case "Batch":
            return _batch_norm(g, x, channels, x)
        case "Instance":
            parameters = g.weight([channels], x), g.weight([channels], x)
            return g("InstanceNormalization", x, *parameters, epsilon=epsilon)
        case "Group":
            groups = g.one(1, 2, channels)
            parameters = (g.weight([groups if g.opset < 21 else channels], x) for _ in "ab")
            return g("GroupNormalization", x, *parameters, num_groups=groups, epsilon=epsilon)
        case "Other":
            op_type = g.one("LRN", "LpNormalization")
            x = g.pick(["float32"], [4], exact=True)
            return g(op_type, x, size=3, beta=g.maybe(0.5), p=g.maybe(1, 2), axis=g.maybe(1, 2))
        case kind:
            shape = g.one(
                x.shape[axis:],
                x.shape[axis:],
                x.shape,
                [x.shape[0], *[1] * (x.rank - 2), x.shape[-1]],
            )
            offset = g.maybe(g.weight(shape, x)) if kind == "Layer" else None
            count = g.one(1, 1, 1, 3) if kind == "Layer" else 1
            scale, op_type = g.weight(shape, x), f"{kind}Normalization"
            return g.several(count, op_type, x, scale, offset, axis=axis, epsilon=epsilon)


@step(4, rounds=True)
def product(g: Maker) -> str:
    x, columns = g.pick((*FLOATS, "int32", "int64")), g.one(1, 3, 4)
    if x.rank == 2 and g.chance(0.7):
        flip_a, flip_b = g.maybe(0, 1), g.maybe(0, 1)
        b = g.weight([x.shape[0 if flip_a else 1], columns][:: -1 if flip_b else 1], x)
        c = g.weight(g.one([columns], [1, columns], [], [x.shape[1 if flip_a else 0], 1]), x)
        scales = {"alpha": g.maybe(1.0, 0.5), "beta": g.maybe(1.0, 2.0, 0.0)}
        y = g("Gemm", x, b, g.maybe(c), transA=flip_a, transB=flip_b, **scales)
    elif x.rank > 1 and g.chance(0.3):
        return g("MatMul", x, g("Transpose", x, perm=[*range(x.rank - 2), x.rank - 1, x.rank - 2]))
    else:
        y = g("MatMul", x, g.weight([x.shape[-1], *g.one([columns], [columns], [])], x))
    return _affine(g, y, [columns], columns, x)


@step(2, rounds=True)
def einsum(g: Maker) -> str:
    x = g.pick(FLOATS, range(1, 5))
    own = "abcd"[: x.rank]
    sizes = dict(zip(own, x.shape), z=3)
    other = "".join(g.random.sample([*sizes], g.random.randint(1, min(3, len(sizes)))))
    letters = sorted({*own, *other})
    result = "".join(g.random.sample(letters, g.random.randint(0, len(letters))))
    equation = g.one(f"{own},{other}->{result}", f"{own}, {other} -> {result}", f"{own},{other}")
    if g.chance(0.2):
        equation, other = f"...{own[-1]},{own[-1]}z->...z", own[-1] + "z"
    return g("Einsum", x, g.weight([sizes[each] for each in other], x), equation=equation)


@step(3, rounds=True)
def recurrent(g: Maker) -> Sequence[str]:
    x, hidden = g.pick(["float32"], [3]), g.one(2, 3)
    op_type, gates = g.one(("LSTM", 4), ("GRU", 3), ("RNN", 1))
    direction = g.maybe("forward", "reverse", "bidirectional")
    ways, rows = 1 + (direction == "bidirectional"), gates * hidden
    operands = [g.weight([ways, rows, size], x) for size in (x.shape[2], hidden)]
    operands.append(g.maybe(g.weight([ways, 2 * rows], x)))
    operands.append(g.maybe(g.const(g.ints(x.shape[1], 1, x.shape[0]), "i4")))
    states = 1 + (op_type == "LSTM")
    operands += (g.maybe(g.weight([ways, x.shape[1], hidden], x)) for _ in range(states))
    operands += [g.maybe(g.weight([ways, 3 * hidden], x))] * (op_type == "LSTM")
    flags = {"linear_before_reset": g.maybe(1), "clip": g.maybe(1.5), "layout": g.maybe(0)}
    count = g.random.randint(1, 1 + states)
    return g.several(count, op_type, x, *operands, hidden_size=hidden, direction=direction, **flags)


@step(2, rounds=True)
def attention(g: Maker) -> str:
    x = g.pick(["float32"], [4])
    if g.chance() or x.shape[3] % 2:  # onnxruntime leaves the last element of an odd head unset.
        return g("Attention", x, x, x, is_causal=g.maybe(0, 1), scale=g.maybe(0.3))
    table = g.weight([x.shape[0], x.shape[2], x.shape[3] // 2], x)
    return g("RotaryEmbedding", x, table, table, interleaved=g.maybe(0, 1))


@step(rounds=True)
def signal(g: Maker) -> str:
    x = g.pick(["float32"], [2, 3])
    if g.chance():
        axis = g.maybe(g.random.randint(1, x.rank - 1))
        return g("DFT", g("Unsqueeze", x, axes=[-1]), axis=axis, onesided=g.maybe(0, 1))
    x = g.pick(["float32"], [3], exact=True)
    boxes = g.weight([x.shape[0], x.shape[2], 4], x)
    limits = g.const([3]), g.const([0.4], "f4")
    return g("NonMaxSuppression", boxes, x, *limits, center_point_box=g.maybe(0, 1))


@step(4, rounds=True)
def spelled_norm(g: Maker) -> str:
    x = g.pick(FLOATS)
    dtype, count = g.one(x.dtype, x.dtype, np.dtype("f4")), g.one(1, 1, 2)
    axes = g.one([*range(x.rank - count, x.rank)], [*range(-count, 0)], g.axes(x.rank))
    y = g("Add", x, g.partner(x)) if g.chance(0.3) else x.name
    y = y if dtype == x.dtype else g("Cast", y, to=code(dtype))
    y = g("Sub", y, g("ReduceMean", y, axes=axes)) if g.chance(0.6) else y
    squares = g("Mul", y, y) if g.chance() else g("Pow", y, g.const(g.one(2, 2, 2, 4), dtype))
    root = g("Sqrt", g("Add", g("ReduceMean", squares, axes=axes), g.const(0.01, dtype)))
    y = g("Div", y, root) if g.chance() else g("Mul", y, g("Reciprocal", root))
    y = y if dtype == x.dtype else g("Cast", y, to=code(x.dtype))
    for op_type in ("Mul", "Add")[: g.one(0, 1, 2, 2)]:
        y = g(op_type, y, g.weight(x.shape[-count:], x) if g.chance(0.8) else g.partner(x))
    return y


@step(4, rounds=True)
def spelled_activation(g: Maker) -> str:
    x = g.pick(FLOATS)

    def number(value: float) -> str:
        near = value * (1.2 if g.chance(0.05) else 1)
        return g.const(np.full(g.one([], [], [], [1], [1] * (x.rank + 1)), near), x.dtype)

    def times(a: str | Value, b: str) -> str:
        return g("Mul", *g.random.sample([a, b], 2))

    match g.one("erf", "tanh", "swish", "hard"):
        case "erf":
            gate = g("Erf", g("Div", x, number(math.sqrt(2))))
        case "tanh":
            inner = g("Add", x, times(g("Pow", x, number(3)), number(0.044715)))
            gate = g("Tanh", times(inner, number(math.sqrt(2 / math.pi))))
        case "swish":
            return times(x, g("Sigmoid", g.one(x, times(x, number(g.one(1.702, -0.5))))))
        case _:
            low, high = np.array(0, x.dtype), np.array(6, x.dtype)
            gate = g("Div", g("Clip", g("Add", x, number(3)), min=low, max=high), number(6))
            return times(x, gate) if g.chance() else gate
    return times(times(x, number(0.5)), g("Add", gate, number(1)))


@step(3, rounds=True)
def between_transposes(g: Maker) -> str:
    x = g.pick(FLOATS, range(2, 6))
    perm = g.random.sample(range(x.rank), x.rank)
    y, axis = g("Transpose", x, perm=perm), g.axis(x.rank)
    match g.one("Add", "Softmax", "ReduceMean", "Concat", "Pad", "Slice"):
        case "Add":
            y = g("Add", g("Relu", y), g.weight([x.shape[each] for each in perm[axis:]], x))
        case "Concat":
            y = g("Concat", y, y, axis=axis)
        case "Pad":
            y = g("Pad", y, pads=g.ints(2 * x.rank, 0, 1))
        case op_type:
            y = g(op_type, y, axis=axis, axes=[axis], starts=[1], ends=[9])
    return g("Transpose", y, perm=np.argsort(perm))
