"""Resize, and Upsample before it."""

from typing import Any

import numpy as np
from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import F32, I64
from ascend_dialect.errors import AscendError, check
from ascend_dialect.ops.fused import Body, Expansion
from ascend_dialect.ops.resizing import constant_floats
from ascend_tools.onnx.emitter import Emitter, Value
from ascend_tools.onnx.node import Node
from ascend_tools.onnx.ops.resizing_forms import as_blends, nearest_for_atc, sampling_of
from ascend_tools.onnx.ops.table import reads, writes
from ascend_tools.onnx.steps.meanings import SHRINKS

_TRANSFORM = "coordinate_transformation_mode"
_OWN = "enlarges"
"""The one property that ONNX has no attribute for."""
_SINCE_18 = "antialias", "keep_aspect_ratio_policy"
_OF_CUBIC = "cubic_coeff_a", "exclude_outside"


def _enlarges(scales: SSAValue | None) -> bool:
    return min(constant_floats(scales) or [0]) >= 1


def _check_dtype(node: Node, mode: str) -> None:
    is_clear = mode == "nearest" or node.tensor().dtype.is_float
    check(is_clear, "runtimes disagree on how to round interpolated integers")


def _read_old(node: Node, scales: SSAValue, **values: Any) -> ops.TypedOp:
    mode = node.attribute("mode", "nearest")
    check(mode in ("nearest", "linear"), "its mode is unknown")
    _check_dtype(node, mode)
    if mode == "nearest":
        check(values or _enlarges(scales), SHRINKS)
        values["nearest_mode"] = "floor"
    values[_TRANSFORM] = "asymmetric"
    return ops.ResizeOp(node[0], None, scales, mode=mode, **values)


@reads("Upsample")
def _read_upsample(node: Node) -> ops.TypedOp:
    scales = node.optional(1) or node.build.const(np.array(node.attribute("scales"), np.float32))
    return _read_old(node, scales, **({} if _enlarges(scales) else {_OWN: True}))


@reads("Resize")
def _read_resize(node: Node) -> ops.TypedOp:
    if node.opset < 11:
        return _read_old(node, node[1])
    values = {name: node.attribute(name, None) for name in ops.ResizeOp.PROPERTIES}
    _check_dtype(node, values["mode"] or "nearest")
    roi, scales, sizes = (
        x if (x := node.optional(index)) and node.tensor(index).size != 0 else None
        for index in (1, 2, 3)
    )
    check(not (scales and sizes), "it may have both scales and sizes")
    crops = values[_TRANSFORM] == "tf_crop_and_resize"
    check(not (crops and scales), "runtimes disagree on the size of a crop by scales")
    if crops and sizes and (bounds := constant_floats(roi)) and (old := node.tensor().shape):
        old = [old[axis % len(old)] for axis in values["axes"] or range(len(old))]
        lists = old, node.tensor(3).elements or (), bounds, bounds[len(old) :]
        is_clear = all(a != b or (start, end) == (0, 1) for a, b, start, end in zip(*lists))
        check(is_clear, "runtimes disagree on a crop that keeps an axis's size")
    return ops.ResizeOp(node[0], roi if crops else None, scales, sizes, **values)


def _attributes(e: Emitter, op: ops.ResizeOp) -> dict[str, Any]:
    """Those that are not at their defaults. Raises where the opset lacks one."""
    definitions = op.get_irdl_definition().properties
    values = {
        name: int(value) if isinstance(value := getattr(op, name), bool) else value
        for name in op.PROPERTIES
        if name != _OWN and op.properties[name] != definitions[name].default_value
    }
    if op.lists()[2] is None:
        values.pop("keep_aspect_ratio_policy", None)
    # The filter does nothing to an image that grows, but onnxruntime has another code path for it.
    must_go = e.opset < 18 or e.header.atc
    if op.mode == "nearest" or (must_go and not sampling_of(op, Body(e.facts)).may_shrink()):
        values.pop("antialias", None)
    transform = op.coordinate_transformation_mode
    is_gone = transform == "tf_half_pixel_for_nn" and e.opset >= 13
    if is_gone or (transform == "half_pixel_symmetric" and e.opset < 19):
        if (plain := op.as_half_pixel()) is None:
            raise AscendError(f"opset {e.opset} has no {transform}; {12 if is_gone else 19} has it")
        values |= plain
    for name in _SINCE_18:
        if name in values and e.opset < 18:
            raise AscendError(f"opset {e.opset} has no {name}; 18 has it")
    for name in (*_SINCE_18, *(_OF_CUBIC if op.mode == "cubic" else ())) if e.header.atc else ():
        if name in values:
            raise AscendError(f"ATC ignores its {name}, and spelling it out needs static sizes")
    return values


def _old_scales(e: Emitter, op: ops.ResizeOp, b: Body, scales: SSAValue | None) -> SSAValue:
    """The scales for opsets 9 and 10, which know one way to sample."""
    is_old = op.mode == "linear" or (op.mode, op.nearest_mode) == ("nearest", "floor")
    if not is_old or op.coordinate_transformation_mode != "asymmetric":
        raise AscendError(f"opset {e.opset} samples other points; 11 has these")
    if scales is None:
        plan = op.static_plan(b)
        if plan is None or any(int(a.size * float(a.scale)) != a.new_size for a in plan.values()):
            raise AscendError(f"opset {e.opset} has no sizes; 11 has them")
        factors = [plan[axis].scale if axis in plan else 1 for axis in range(e.rank(op.x))]
        scales = b.const(np.array(factors, np.float32))
    if not (op.enlarges or _enlarges(scales)) and (op.mode == "nearest" or e.opset < 10):
        raise AscendError("Upsample cannot shrink" if e.opset < 10 else SHRINKS)
    return scales


@writes(ops.ResizeOp)
def _write_resize(
    e: Emitter, op: ops.ResizeOp, x: Value, *lists: Value | None
) -> Value | Expansion:
    b = Body(e.facts)
    if e.header.atc and op.mode == "nearest" and (y := nearest_for_atc(op, b)) is not None:
        return Expansion(b, [y])
    try:
        has_axes = e.opset >= 18 and not e.header.atc
        attributes, needed = _attributes(e, op), op.lists() if has_axes else op.whole_lists(b)
        if e.opset < 11:
            needed = None, _old_scales(e, op, b, needed[1]), None
    except AscendError:
        b.discard()
        if (y := as_blends(op, b := Body(e.facts))) is None:
            raise
        return Expansion(b, [y])
    if b.ops:
        return Expansion(b, [b.resize(op.x, *needed, **op.property_values() | {"axes": ()})])
    roi, scales, sizes = (value if ssa else None for value, ssa in zip(lists, needed))
    if e.opset < 11:
        return e("Upsample" if e.opset < 10 else "Resize", x, scales, mode=op.mode)
    if e.opset < 13:
        roi, scales = (each or e.literal([], F32) for each in (roi, scales))
    return e("Resize", x, roi, scales, sizes and e.cast(sizes, I64), **attributes)


@writes(ops.ResizeNearestNeighborV2Op)
def _write_nearest(e: Emitter, op: ops.ResizeNearestNeighborV2Op, *operands: Value) -> Expansion:
    """On dynamic sizes, a runtime may break a tie otherwise than GE's kernel does."""
    b, transform, rounding = Body(e.facts), "asymmetric", "floor"
    if op.align_corners or op.half_pixel_centers:
        transform = "align_corners" if op.align_corners else "half_pixel"
        rounding = "round_prefer_ceil"
    values = {_TRANSFORM: transform, "nearest_mode": rounding, "axes": op.image_axes}
    y = b.resize(op.x, None, None, op.size, **values)
    resize: Any = y.owner
    if (plan := resize.static_plan(b)) is not None:
        flags = op.align_corners, op.half_pixel_centers
        sources = {index: op.sources(a.size, a.new_size, *flags) for index, a in plan.items()}
        if any((sources[index] != resize.nearest_indices(a)).any() for index, a in plan.items()):
            b.discard()
            b, y = Body(e.facts), op.x
            for index, each in sources.items():
                y = b.gather_v2(y, each, index)
    return Expansion(b, [y])
