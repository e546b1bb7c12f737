"""Ops whose meaning changed."""

import numpy as np
from onnx import TensorProto, helper

from ascend_dialect.errors import AscendError
from ascend_tools.onnx.steps.draft import DOWN, UP, Draft, Step, need, step


@step(UP, 13, "Softmax LogSoftmax Hardmax")
def _softmax_up(d: Draft) -> None:
    """The older op takes all axes from `axis` on."""
    axis, x = d.get("axis", 1), d.input(0)
    if axis not in (-1, len(d.shape() or ()) - 1):
        d.then("Reshape", d.add("Shape", x))
        d.set_input(0, d.add("Flatten", x, axis=axis))
    d.set("axis", -1)


@step(DOWN, 13, "Softmax LogSoftmax Hardmax")
def _softmax_down(d: Draft) -> None:
    axis = d.get("axis", -1)
    d.set("axis", axis)
    if axis != -1 and axis != (last := d.rank() - 1):
        perm = [*range(last + 1)]
        perm[axis], perm[last] = last, perm[axis]
        d.set_input(0, d.add("Transpose", d.input(0), perm=perm))
        d.then("Transpose", perm=perm)
        d.set("axis", last)


@step(UP, 10, "Upsample")
def _upsample_up(d: Draft) -> None:
    d.node.op_type = "Resize"
    d.scope.enlarging.add(d.input(1))


def _check_enlarges(d: Draft, index: int, reason: str) -> None:
    scales = d.known(index)
    need(
        d.input(index) in d.scope.enlarging or (scales is not None and (scales >= 1).all()), reason
    )


SHRINKS = "runtimes disagree on the nearest element where it shrinks"


@step(DOWN, 10, "Resize")
def _resize_to_upsample(d: Draft) -> None:
    _check_enlarges(d, 1, "Upsample cannot shrink")
    d.node.op_type = "Upsample"


@step(UP, 11, "Resize")
def _resize_11_up(d: Draft) -> None:
    if d.get("mode", "nearest") == "nearest":
        _check_enlarges(d, 1, SHRINKS)
        d.set("nearest_mode", "floor")
    d.set("coordinate_transformation_mode", "asymmetric")
    d.node.input.insert(1, d.constant([], TensorProto.FLOAT))


@step(DOWN, 11, "Resize")
def _resize_11_down(d: Draft) -> None:
    mode, rounding = d.get("mode", "nearest"), d.pop("nearest_mode")
    is_old = d.pop("coordinate_transformation_mode") == "asymmetric" and not d.input(3)
    is_old &= mode == "linear" or (mode, rounding) == ("nearest", "floor")
    need(is_old, "the older op samples other points")
    if mode == "nearest":
        _check_enlarges(d, 2, SHRINKS)
    d.pop("cubic_coeff_a")
    d.pop("extrapolation_value")
    del d.node.input[3:], d.node.input[1]


@step(UP, 13, "Resize")
def _resize_13_up(d: Draft) -> None:
    if d.get("coordinate_transformation_mode") == "tf_half_pixel_for_nn":
        # Its coordinates are half_pixel's plus one half, which the rounding can make up for.
        shifted = {"floor": "round_prefer_ceil", "round_prefer_floor": "ceil"}
        rounding = shifted.get(d.get("nearest_mode", "round_prefer_floor"))
        need(rounding and d.get("mode", "nearest") == "nearest", "it uses tf_half_pixel_for_nn")
        d.set("coordinate_transformation_mode", "half_pixel")
        d.set("nearest_mode", rounding)
    if d.input(3):
        d.set_input(2, "")


@step(DOWN, 13, "Resize")
def _resize_13_down(d: Draft) -> None:
    for index in (1, 2):
        d.set_input(index, d.input(index) or d.constant([], TensorProto.FLOAT))


def _newer_values(name: str, *values: object) -> Step:
    return lambda d: need(d.get(name) not in values, f"the older op has no {name} '{d.get(name)}'")


DOWN["Resize", 19] = _newer_values("coordinate_transformation_mode", "half_pixel_symmetric")
step(DOWN, 18, "ScatterElements ScatterND")(_newer_values("reduction", "max", "min"))
step(UP, 16, "RoiAlign")(lambda d: d.set("coordinate_transformation_mode", "output_half_pixel"))


@step(DOWN, 16, "RoiAlign")
def _roi_align_down(d: Draft) -> None:
    is_old = d.pop("coordinate_transformation_mode") == "output_half_pixel"
    need(is_old, "the older op has no half-pixel shift")


@step(UP, 20, "GridSample")
def _grid_sample_up(d: Draft) -> None:
    d.set("mode", d.get("mode", "bilinear").removeprefix("bi"))


@step(DOWN, 20, "GridSample")
def _grid_sample_down(d: Draft) -> None:
    need(4 in (len(d.shape(0) or ()), len(d.shape(1) or ())), "it may not be two-dimensional")
    mode = d.get("mode", "linear")
    d.set("mode", f"bi{mode}" if mode in ("linear", "cubic") else mode)


@step(UP, 18, "Split")
def _split_up(d: Draft) -> None:
    if not d.input(1):
        d.set("num_outputs", len(d.node.output))


@step(DOWN, 18, "Split")
def _split_down(d: Draft) -> None:
    """The older op splits evenly or not at all. The newer one makes its last part smaller."""
    if (count := d.pop("num_outputs")) is None:
        return
    axis = d.get("axis", 0)
    if isinstance(size := (shape := d.shape()) and shape[axis], int):
        part = -(-size // count)
        return d.set_input(1, d.constant([part] * (count - 1) + [size - part * (count - 1)]))
    whole = d.add("Gather", d.add("Shape", d.input(0)), d.constant([axis]))
    each = d.add("Div", d.add("Add", whole, d.constant([count - 1])), d.constant([count]))
    last = d.add("Sub", whole, d.add("Mul", each, d.constant([count - 1])))
    d.set_input(1, d.add("Concat", *[each] * (count - 1), last, axis=0))


@step(DOWN, 19, "Pad")
def _wrap_as_gathers(d: Draft) -> None:
    if d.get("mode") != "wrap":
        return
    axes, pads = d.take(3, "axes"), np.asarray(d.take(1, "pads")).reshape(2, -1)
    need(pads.min(initial=0) >= 0, "runtimes disagree on negative pads that wrap")
    x, one = d.input(0), d.constant(1)
    listed = range(pads.shape[1]) if axes is None else axes.tolist()
    for axis, (before, after) in zip(listed, pads.T.tolist()):
        if before or after:
            size = d.add("Gather", d.add("Shape", d.input(0)), d.constant(axis))
            # The indices start `before` below a multiple of the size, so that none is negative.
            origin = d.add("Mul", size, d.constant(before))
            start = d.add("Sub", origin, d.constant(before))
            end = d.add("Add", origin, d.add("Add", size, d.constant(after)))
            indices = d.add("Mod", d.add("Range", start, end, one), size, fmod=1)
            x = d.add("Gather", x, indices, axis=axis)
    d.pop("mode")
    d.node.op_type, d.node.input[:] = "Identity", [x]


@step(DOWN, 18, "Pad")
def _pad_without_axes(d: Draft) -> None:
    if (axes := d.take(3, "axes")) is not None:
        pads = np.zeros((2, d.rank()), np.int64)
        pads[:, axes] = np.asarray(d.take(1, "pads")).reshape(2, -1)
        d.set_input(1, d.constant(pads.reshape(-1)))


@step(DOWN, 15, "Shape")
def _shape_down(d: Draft) -> None:
    bounds = d.pop("start", 0), d.pop("end")
    if bounds != (0, None):
        start, end = bounds[0], 2**63 - 1 if bounds[1] is None else bounds[1]
        d.then("Slice", d.constant([start]), d.constant([end]))


@step(UP, 19, "AveragePool")
@step(DOWN, 19, "AveragePool")
def _average_pool(d: Draft) -> None:
    """onnxruntime has another kernel from opset 19 on, which differs in these forms."""
    skips = any(a > b for a, b in zip(d.get("strides", ()), d.get("kernel_shape", ())))
    is_same = d.get("auto_pad", "").startswith("SAME")
    need(not (is_same and skips), "runtimes disagree on negative pads")
    counts_overhang = d.get("ceil_mode") and d.get("count_include_pad")
    need(not counts_overhang, "runtimes disagree on the divisor of the last window")


@step(UP, 11, "Scatter")
def _scatter_up(d: Draft) -> None:
    d.node.op_type = "ScatterElements"


@step(DOWN, 11, "Gemm")
def _gemm_down(d: Draft) -> None:
    d.set_input(2, d.input(2) or d.constant(0, d.code()))


@step(UP, 11, "OneHot")
@step(DOWN, 11, "OneHot")
def _one_hot(d: Draft) -> None:
    indices = d.known(0)
    is_plain = indices is not None and (indices >= 0).all()
    need(is_plain, "a negative index counts from the end only from opset 11 on")


@step(UP, 14, "BatchNormalization")
@step(DOWN, 14, "BatchNormalization")
def _batch_norm(d: Draft) -> None:
    need(len(d.node.output) == 1 and not d.get("training_mode"), "it is training")


@step(DOWN, 13, "QuantizeLinear DequantizeLinear")
def _quantize_down(d: Draft) -> None:
    need(d.shape(1) in ((), (1,)), "the older op has one scale for the whole tensor")
    d.pop("axis")


@step(DOWN, 21, "QuantizeLinear")
def _quantize_21_down(d: Draft) -> None:
    if (code := d.pop("output_dtype")) and not d.input(2):
        shape = d.shape(1)
        need(shape is not None and None not in shape, "the shape of its scale is unknown")
        d.set_input(2, d.constant(np.zeros([size or 0 for size in shape or ()]), code))


@step(UP, 24, "Cast CastLike")
@step(DOWN, 24, "Cast CastLike")
def _cast_24(d: Draft) -> None:
    code = d.get("to") or d.code(1)
    has_no_infinity = code in (TensorProto.FLOAT8E4M3FNUZ, TensorProto.FLOAT8E5M2FNUZ)
    need(not (has_no_infinity and d.get("saturate", 1)), "infinity saturates only from opset 24 on")
    if code != TensorProto.FLOAT8E8M0:
        d.pop("round_mode")


@step(DOWN, 19, "Cast CastLike QuantizeLinear")
def _saturate_down(d: Draft) -> None:
    d.pop("saturate")  # It bears on 8-bit floats alone, which the older op refuses.


@step(DOWN, 28, "Mod")
def _mod_down(d: Draft) -> None:
    is_int = helper.tensor_dtype_to_np_dtype(d.code()).kind in "iu"
    need(d.get("fmod") or is_int, "the older op does not round the quotient of floats down")


@step(DOWN, 29, "Gemm")
def _gemm_29_down(d: Draft) -> None:
    need(d.rank() == 2, "the older op takes only matrices")


@step(DOWN, 11, "If")
def _if_down(d: Draft) -> None:
    for pair in zip(d.get("then_branch").output, d.get("else_branch").output):
        first, second = (d.scope.types[each.name].tensor_type for each in pair)
        is_known = first.HasField("shape") and all(x.WhichOneof("value") for x in first.shape.dim)
        need(is_known and first == second, "its branches may differ in shape")


@step(UP, 9, "Scan")
def _scan_up(d: Draft) -> None:
    raise AscendError("the newer op has no batch axis")
