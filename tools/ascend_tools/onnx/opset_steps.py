"""How standard ops change from one opset to the next.

A step takes a node across one version of its op, up or down. What the schemas tell is handled for
all ops alike: attributes that come, go or change their default. The tables here hold the rest,
which only the standard's prose tells. A step that cannot keep the meaning raises.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from onnx import TensorProto, helper

from ascend_dialect.errors import AscendError
from ascend_tools.onnx.draft import Draft, need

NEWEST_KNOWN = 29
"""Nothing is converted across a later version of an op, whose prose these tables do not cover."""


Step: TypeAlias = Callable[[Draft], None]

UP: dict[tuple[str, int], Step] = {}
"""For an op and one of its versions, the step from the opset before into that version."""
DOWN: dict[tuple[str, int], Step] = {}
"""The step back."""


def _step(table: dict[tuple[str, int], Step], version: int, ops: str) -> Callable[[Step], Step]:
    def register(step: Step) -> Step:
        table.update({(op_type, version): step for op_type in ops.split()})
        return step

    return register


# Attributes that became inputs.

_LIKE_DATA = TensorProto.UNDEFINED
_REDUCTIONS = """ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin
    ReduceProd ReduceSumSquare"""


def _to_input(d: Draft, name: str, index: int, code: int = TensorProto.INT64) -> None:
    if (value := d.pop(name)) not in (None, []):
        d.set_input(index, d.constant(value, code or d.code()))


def _to_list(d: Draft, name: str, index: int) -> None:
    if (array := d.take(index, name)) is not None and array.size:
        d.set(name, array.reshape(-1).tolist())


def _to_float(d: Draft, name: str, index: int) -> None:
    if (array := d.take(index, name)) is not None:
        need(array.size == 1, f"its input '{name}' is no scalar")
        with np.errstate(all="ignore"):
            number = float(array.astype(np.float32).item())
        need(number == array.item(), f"its input '{name}' does not fit in f32")
        d.set(name, number)


_step(UP, 5, "Reshape")(lambda d: _to_input(d, "shape", 1))
_step(UP, 9, "Upsample")(lambda d: _to_input(d, "scales", 1, TensorProto.FLOAT))
_step(UP, 13, "Split")(lambda d: _to_input(d, "split", 1))
_step(DOWN, 13, "Split")(lambda d: _to_list(d, "split", 1))
_step(UP, 13, "ReduceSum Squeeze Unsqueeze")(lambda d: _to_input(d, "axes", 1))
_step(UP, 18, _REDUCTIONS)(lambda d: _to_input(d, "axes", 1))
_step(UP, 10, "TopK")(lambda d: d.set_input(1, d.constant([d.pop("k")])))
_step(UP, 20, "DFT")(lambda d: d.set_input(2, d.constant(d.pop("axis", 1))))


@_step(DOWN, 13, "Squeeze Unsqueeze")
def _axes_as_attribute(d: Draft) -> None:
    axes = d.known(1)
    need(axes is None or axes.size, "runtimes disagree on an empty list of axes")
    _to_list(d, "axes", 1)


@_step(DOWN, 13, "ReduceSum")
@_step(DOWN, 18, _REDUCTIONS)
def _reduce_down(d: Draft) -> None:
    _to_list(d, "axes", 1)
    if d.pop("noop_with_empty_axes", 0) and not d.get("axes"):
        # No axis is reduced, but each element still goes through the op's own function.
        alone = {"L1": "Abs", "L2": "Abs", "LogSum": "Log", "SumSquare": "Mul"}
        d.node.op_type = alone.get(d.node.op_type.removeprefix("Reduce"), "Identity")
        d.node.input[:] = [d.input(0)] * (2 if d.node.op_type == "Mul" else 1)
        d.pop("keepdims")


@_step(DOWN, 10, "TopK")
def _top_k_down(d: Draft) -> None:
    d.set("k", int(np.asarray(d.take(1, "k")).item()))


@_step(DOWN, 20, "DFT")
def _dft_down(d: Draft) -> None:
    array = d.take(2, "axis")
    axis = -2 if array is None else int(array.item())
    d.set("axis", axis + d.rank() if axis < 0 else axis)


@_step(UP, 10, "Slice")
def _slice_up(d: Draft) -> None:
    for index, name in enumerate(("starts", "ends", "axes"), 1):
        _to_input(d, name, index)


@_step(DOWN, 10, "Slice")
def _slice_down(d: Draft) -> None:
    steps = d.take(4, "steps")
    need(steps is None or (steps == 1).all(), "the older op has no steps")
    for index, name in enumerate(("starts", "ends", "axes"), 1):
        _to_list(d, name, index)


@_step(UP, 11, "Clip")
def _clip_up(d: Draft) -> None:
    largest = float(np.finfo(np.float32).max)
    for index, (name, default) in enumerate((("min", -largest), ("max", largest)), 1):
        d.set_input(index, d.constant(d.pop(name, default), d.code()))


@_step(DOWN, 11, "Clip")
def _clip_down(d: Draft) -> None:
    for index, (name, sign) in enumerate((("min", -1), ("max", 1)), 1):
        _to_float(d, name, index)
        if d.get(name) is None and d.code() == TensorProto.DOUBLE:  # The default is f32's limit.
            d.set(name, sign * np.inf)
    if d.get("min", -np.inf) > d.get("max", np.inf):  # The result is max, if the op allows it.
        d.set("min", d.get("max"))


@_step(UP, 11, "Pad")
def _pad_up(d: Draft) -> None:
    _to_input(d, "pads", 1)
    _to_input(d, "value", 2, _LIKE_DATA)


@_step(DOWN, 11, "Pad")
def _pad_down(d: Draft) -> None:
    _to_list(d, "pads", 1)
    _to_float(d, "value", 2)


@_step(DOWN, 12, "Dropout")
def _dropout_down(d: Draft) -> None:
    need(not d.take(2, "training_mode"), "it is training")
    d.set_input(1, "")
    d.pop("seed")
    _dropout_mask(d)


@_step(UP, 10, "Dropout")
@_step(DOWN, 10, "Dropout")
def _dropout_mask(d: Draft) -> None:
    need(not any(d.node.output[1:]), "its mask differs between the opsets")


@_step(UP, 12, "Dropout")
def _dropout_up(d: Draft) -> None:
    _dropout_mask(d)
    d.pop("ratio")  # It bears on training alone.


@_step(DOWN, 12, "Constant")
def _constant_down(d: Draft) -> None:
    if (tensor := d.scope.constants.get(d.node.output[0])) is not None:
        d.node.ClearField("attribute")
        d.set("value", tensor)


# Ops whose meaning changed.


@_step(UP, 13, "Softmax LogSoftmax Hardmax")
def _softmax_up(d: Draft) -> None:
    """The older op takes all axes from `axis` on."""
    axis, x = d.get("axis", 1), d.input(0)
    if axis not in (-1, len(d.shape() or ()) - 1):
        d.then("Reshape", d.add("Shape", x))
        d.set_input(0, d.add("Flatten", x, axis=axis))
    d.set("axis", -1)


@_step(DOWN, 13, "Softmax LogSoftmax Hardmax")
def _softmax_down(d: Draft) -> None:
    axis = d.get("axis", -1)
    d.set("axis", axis)
    if axis != -1 and axis != (last := d.rank() - 1):
        perm = [*range(last + 1)]
        perm[axis], perm[last] = last, perm[axis]
        d.set_input(0, d.add("Transpose", d.input(0), perm=perm))
        d.then("Transpose", perm=perm)
        d.set("axis", last)


@_step(UP, 10, "Upsample")
def _upsample_up(d: Draft) -> None:
    d.node.op_type = "Resize"
    d.scope.enlarging.add(d.input(1))


def _check_enlarges(d: Draft, index: int, reason: str) -> None:
    scales = d.known(index)
    need(
        d.input(index) in d.scope.enlarging or (scales is not None and (scales >= 1).all()), reason
    )


_SHRINKS = "runtimes disagree on the nearest element where it shrinks"


@_step(DOWN, 10, "Resize")
def _resize_to_upsample(d: Draft) -> None:
    _check_enlarges(d, 1, "Upsample cannot shrink")
    d.node.op_type = "Upsample"


@_step(UP, 11, "Resize")
def _resize_11_up(d: Draft) -> None:
    if d.get("mode", "nearest") == "nearest":
        _check_enlarges(d, 1, _SHRINKS)
        d.set("nearest_mode", "floor")
    d.set("coordinate_transformation_mode", "asymmetric")
    d.node.input.insert(1, d.constant([], TensorProto.FLOAT))


@_step(DOWN, 11, "Resize")
def _resize_11_down(d: Draft) -> None:
    mode, rounding = d.get("mode", "nearest"), d.pop("nearest_mode")
    is_old = d.pop("coordinate_transformation_mode") == "asymmetric" and not d.input(3)
    is_old &= mode == "linear" or (mode, rounding) == ("nearest", "floor")
    need(is_old, "the older op samples other points")
    if mode == "nearest":
        _check_enlarges(d, 2, _SHRINKS)
    d.pop("cubic_coeff_a")
    d.pop("extrapolation_value")
    del d.node.input[3:], d.node.input[1]


@_step(UP, 13, "Resize")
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


@_step(DOWN, 13, "Resize")
def _resize_13_down(d: Draft) -> None:
    for index in (1, 2):
        d.set_input(index, d.input(index) or d.constant([], TensorProto.FLOAT))


def _newer_values(name: str, *values: object) -> Step:
    return lambda d: need(d.get(name) not in values, f"the older op has no {name} '{d.get(name)}'")


DOWN["Resize", 19] = _newer_values("coordinate_transformation_mode", "half_pixel_symmetric")
DOWN["Pad", 19] = _newer_values("mode", "wrap")
_step(DOWN, 18, "ScatterElements ScatterND")(_newer_values("reduction", "max", "min"))
_step(UP, 16, "RoiAlign")(lambda d: d.set("coordinate_transformation_mode", "output_half_pixel"))


@_step(DOWN, 16, "RoiAlign")
def _roi_align_down(d: Draft) -> None:
    is_old = d.pop("coordinate_transformation_mode") == "output_half_pixel"
    need(is_old, "the older op has no half-pixel shift")


@_step(UP, 20, "GridSample")
def _grid_sample_up(d: Draft) -> None:
    d.set("mode", d.get("mode", "bilinear").removeprefix("bi"))


@_step(DOWN, 20, "GridSample")
def _grid_sample_down(d: Draft) -> None:
    need(4 in (len(d.shape(0) or ()), len(d.shape(1) or ())), "it may not be two-dimensional")
    mode = d.get("mode", "linear")
    d.set("mode", f"bi{mode}" if mode in ("linear", "cubic") else mode)


@_step(UP, 18, "Split")
def _split_up(d: Draft) -> None:
    if not d.input(1):
        d.set("num_outputs", len(d.node.output))


@_step(DOWN, 18, "Split")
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


@_step(DOWN, 18, "Pad")
def _pad_without_axes(d: Draft) -> None:
    if (axes := d.take(3, "axes")) is not None:
        pads = np.zeros((2, d.rank()), np.int64)
        pads[:, axes] = np.asarray(d.take(1, "pads")).reshape(2, -1)
        d.set_input(1, d.constant(pads.reshape(-1)))


@_step(DOWN, 15, "Shape")
def _shape_down(d: Draft) -> None:
    bounds = d.pop("start", 0), d.pop("end")
    if bounds != (0, None):
        start, end = bounds[0], 2**63 - 1 if bounds[1] is None else bounds[1]
        d.then("Slice", d.constant([start]), d.constant([end]))


@_step(UP, 19, "AveragePool")
@_step(DOWN, 19, "AveragePool")
def _average_pool(d: Draft) -> None:
    """onnxruntime has another kernel from opset 19 on, which differs in these forms."""
    skips = any(a > b for a, b in zip(d.get("strides", ()), d.get("kernel_shape", ())))
    is_same = d.get("auto_pad", "").startswith("SAME")
    need(not (is_same and skips), "runtimes disagree on negative pads")
    counts_overhang = d.get("ceil_mode") and d.get("count_include_pad")
    need(not counts_overhang, "runtimes disagree on the divisor of the last window")


@_step(UP, 11, "Scatter")
def _scatter_up(d: Draft) -> None:
    d.node.op_type = "ScatterElements"


@_step(DOWN, 11, "Gemm")
def _gemm_down(d: Draft) -> None:
    d.set_input(2, d.input(2) or d.constant(0, d.code()))


@_step(UP, 11, "OneHot")
@_step(DOWN, 11, "OneHot")
def _one_hot(d: Draft) -> None:
    indices = d.known(0)
    is_plain = indices is not None and (indices >= 0).all()
    need(is_plain, "a negative index counts from the end only from opset 11 on")


@_step(UP, 14, "BatchNormalization")
@_step(DOWN, 14, "BatchNormalization")
def _batch_norm(d: Draft) -> None:
    need(len(d.node.output) == 1 and not d.get("training_mode"), "it is training")


@_step(DOWN, 13, "QuantizeLinear DequantizeLinear")
def _quantize_down(d: Draft) -> None:
    need(d.shape(1) in ((), (1,)), "the older op has one scale for the whole tensor")
    d.pop("axis")


@_step(DOWN, 21, "QuantizeLinear")
def _quantize_21_down(d: Draft) -> None:
    if (code := d.pop("output_dtype")) and not d.input(2):
        shape = d.shape(1)
        need(shape is not None and None not in shape, "the shape of its scale is unknown")
        d.set_input(2, d.constant(np.zeros([size or 0 for size in shape or ()]), code))


@_step(UP, 24, "Cast CastLike")
@_step(DOWN, 24, "Cast CastLike")
def _cast_24(d: Draft) -> None:
    code = d.get("to") or d.code(1)
    has_no_infinity = code in (TensorProto.FLOAT8E4M3FNUZ, TensorProto.FLOAT8E5M2FNUZ)
    need(not (has_no_infinity and d.get("saturate", 1)), "infinity saturates only from opset 24 on")
    if code != TensorProto.FLOAT8E8M0:
        d.pop("round_mode")


@_step(DOWN, 19, "Cast CastLike QuantizeLinear")
def _saturate_down(d: Draft) -> None:
    d.pop("saturate")  # It bears on 8-bit floats alone, which the older op refuses.


@_step(DOWN, 28, "Mod")
def _mod_down(d: Draft) -> None:
    is_int = helper.tensor_dtype_to_np_dtype(d.code()).kind in "iu"
    need(d.get("fmod") or is_int, "the older op does not round the quotient of floats down")


@_step(DOWN, 29, "Gemm")
def _gemm_29_down(d: Draft) -> None:
    need(d.rank() == 2, "the older op takes only matrices")


@_step(DOWN, 11, "If")
def _if_down(d: Draft) -> None:
    for pair in zip(d.get("then_branch").output, d.get("else_branch").output):
        first, second = (d.scope.types.get(each.name, each.type).tensor_type for each in pair)
        is_known = first.HasField("shape") and all(x.WhichOneof("value") for x in first.shape.dim)
        need(is_known and first == second, "its branches may differ in shape")


@_step(UP, 9, "Scan")
def _scan_up(d: Draft) -> None:
    raise AscendError("the newer op has no batch axis")


# Before opset 11, axes do not count from the end.


def _axes_from_the_start(d: Draft) -> None:
    op_type = d.node.op_type
    for name in ("axis", "axes"):
        listed = np.array(d.get(name, 0))
        if (listed < 0).any():
            rank = d.rank() + (listed.size if op_type == "Unsqueeze" else 0)
            d.set(name, np.where(listed < 0, listed + rank, listed).tolist())


_step(DOWN, 11, f"{_REDUCTIONS} ReduceSum ArgMax ArgMin Compress Concat Flatten Split")(
    _axes_from_the_start
)
_step(DOWN, 11, "Gather Hardmax LogSoftmax Softmax Squeeze Unsqueeze")(_axes_from_the_start)


@_step(DOWN, 11, "Slice")
def _slice_11_down(d: Draft) -> None:
    if (axes := d.known(3)) is not None and (axes < 0).any():
        d.set_input(3, d.constant(axes % d.rank(), d.code(3)))


@_step(DOWN, 11, "Scan")
def _scan_down(d: Draft) -> None:
    axes = [*d.get("scan_input_axes", ()), *d.get("scan_output_axes", ())]
    need(min(axes, default=0) >= 0, "the older op has no negative axes")


# Before opset 7, attributes asked for what is now always so.


@_step(UP, 7, "Add And Div Equal Gemm Greater Less Mul Or Pow Sub Xor")
def _broadcast_up(d: Draft) -> None:
    is_aligned, axis = d.pop("broadcast"), d.pop("axis")
    if is_aligned and axis is not None and (ones := range(d.rank(1), d.rank() - axis % d.rank())):
        d.set_input(1, d.add("Unsqueeze", d.input(1), axes=[*ones]))


_step(UP, 7, "BatchNormalization Dropout")(lambda d: d.pop("is_test"))
_step(UP, 7, "PRelu")(lambda d: need(d.shape(1) in ((), (1,)), "its slope is by channel"))
