"""Attributes that became inputs."""

import numpy as np
from onnx import TensorProto

from ascend_tools.onnx.steps.draft import DOWN, UP, Draft, need, step

_LIKE_DATA = TensorProto.UNDEFINED
REDUCTIONS = """ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin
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


step(UP, 5, "Reshape")(lambda d: _to_input(d, "shape", 1))
step(UP, 9, "Upsample")(lambda d: _to_input(d, "scales", 1, TensorProto.FLOAT))
step(UP, 13, "Split")(lambda d: _to_input(d, "split", 1))
step(DOWN, 13, "Split")(lambda d: _to_list(d, "split", 1))
step(UP, 13, "ReduceSum Squeeze Unsqueeze")(lambda d: _to_input(d, "axes", 1))
step(UP, 18, REDUCTIONS)(lambda d: _to_input(d, "axes", 1))
step(UP, 10, "TopK")(lambda d: d.set_input(1, d.constant([d.pop("k")])))
step(UP, 20, "DFT")(lambda d: d.set_input(2, d.constant(d.pop("axis", 1))))


@step(DOWN, 13, "Squeeze Unsqueeze")
def _axes_as_attribute(d: Draft) -> None:
    axes = d.known(1)
    need(axes is None or axes.size, "runtimes disagree on an empty list of axes")
    _to_list(d, "axes", 1)


@step(DOWN, 13, "ReduceSum")
@step(DOWN, 18, REDUCTIONS)
def _reduce_down(d: Draft) -> None:
    _to_list(d, "axes", 1)
    if d.pop("noop_with_empty_axes", 0) and not d.get("axes"):
        # No axis is reduced, but each element still goes through the op's own function.
        alone = {"L1": "Abs", "L2": "Abs", "LogSum": "Log", "SumSquare": "Mul"}
        d.node.op_type = alone.get(d.node.op_type.removeprefix("Reduce"), "Identity")
        d.node.input[:] = [d.input(0)] * (2 if d.node.op_type == "Mul" else 1)
        d.pop("keepdims")


@step(DOWN, 10, "TopK")
def _top_k_down(d: Draft) -> None:
    d.set("k", int(np.asarray(d.take(1, "k")).item()))


@step(DOWN, 20, "DFT")
def _dft_down(d: Draft) -> None:
    array = d.take(2, "axis")
    axis = -2 if array is None else int(array.item())
    d.set("axis", axis + d.rank() if axis < 0 else axis)


@step(UP, 10, "Slice")
def _slice_up(d: Draft) -> None:
    for index, name in enumerate(("starts", "ends", "axes"), 1):
        _to_input(d, name, index)


@step(DOWN, 10, "Slice")
def _slice_down(d: Draft) -> None:
    steps = d.take(4, "steps")
    need(steps is None or (steps == 1).all(), "the older op has no steps")
    for index, name in enumerate(("starts", "ends", "axes"), 1):
        _to_list(d, name, index)


@step(UP, 11, "Clip")
def _clip_up(d: Draft) -> None:
    largest = float(np.finfo(np.float32).max)
    for index, (name, default) in enumerate((("min", -largest), ("max", largest)), 1):
        d.set_input(index, d.constant(d.pop(name, default), d.code()))


@step(DOWN, 11, "Clip")
def _clip_down(d: Draft) -> None:
    for index, (name, sign) in enumerate((("min", -1), ("max", 1)), 1):
        _to_float(d, name, index)
        if d.get(name) is None and d.code() == TensorProto.DOUBLE:  # The default is f32's limit.
            d.set(name, sign * np.inf)
    if d.get("min", -np.inf) > d.get("max", np.inf):  # The result is max, if the op allows it.
        d.set("min", d.get("max"))


@step(UP, 11, "Pad")
def _pad_up(d: Draft) -> None:
    _to_input(d, "pads", 1)
    _to_input(d, "value", 2, _LIKE_DATA)


@step(DOWN, 11, "Pad")
def _pad_down(d: Draft) -> None:
    _to_list(d, "pads", 1)
    _to_float(d, "value", 2)


@step(DOWN, 12, "Dropout")
def _dropout_down(d: Draft) -> None:
    need(not d.take(2, "training_mode"), "it is training")
    d.set_input(1, "")
    d.pop("seed")
    _dropout_mask(d)


@step(UP, 10, "Dropout")
@step(DOWN, 10, "Dropout")
def _dropout_mask(d: Draft) -> None:
    need(not any(d.node.output[1:]), "its mask differs between the opsets")


@step(UP, 12, "Dropout")
def _dropout_up(d: Draft) -> None:
    _dropout_mask(d)
    d.pop("ratio")  # It bears on training alone.


@step(DOWN, 12, "Constant")
def _constant_down(d: Draft) -> None:
    if (tensor := d.scope.constants.get(d.node.output[0])) is not None:
        d.node.ClearField("attribute")
        d.set("value", tensor)
