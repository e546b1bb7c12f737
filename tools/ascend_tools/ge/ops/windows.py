"""What convolution and pooling share, and the pools."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import I64
from ascend_dialect.errors import check
from ascend_dialect.ir.dims import Dim, ceil_div
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops.fused import Body
from ascend_dialect.ops.traits import Role
from ascend_tools.ge.ops.table import (
    Attributes,
    Implied,
    Tolerated,
    Unread,
    image_format,
    lowers,
    named_axes,
    same_names,
)

_Rebuild = Callable[..., SSAValue]


def read_padding(mode: object, explicit: str, spatial: int) -> dict[str, object]:
    """The properties for one of GE's padding modes. Under all but `explicit`, GE ignores `pads`."""
    if mode == explicit:
        return {}
    modes = {"VALID": "NOTSET", "SAME": "SAME_UPPER"}
    return {"auto_pad": modes.get(str(mode), str(mode)), "pads": [0] * 2 * spatial}


def with_unit_axis(op: ops.WindowOp, kind: type[ops.WindowOp], build: Body) -> SSAValue:
    """`op` as a `kind`, which has one more spatial axis before the others."""
    check(op.axes_of(tensor_of(op.x)) == op.channels_first, "GE has it only channel-first")
    values = op.property_values() | {"pads": (0, 0, *op.pads)}
    for name in values.keys() & {"strides", "dilations", "ksize", "output_padding"}:
        values[name] = (values[name][0], *values[name])  # Batch and channel are neutral.
    if values.get("output_shape"):
        values["output_shape"] = (1, *values["output_shape"])
    operands = [
        build.unsqueeze(x, axes=[2])
        if role is Role.DATA
        else build.ints([0] * (len(kind.SPATIAL) + 2))
        if role is Role.SIZES
        else x
        for x, role in zip(op.operands, op.roles)
    ]
    return build.squeeze(build(kind(*operands, to=op.requested.dtype, **values)), axis=[2])


def padded_at_run_time(
    op: ops.WindowOp, x: SSAValue, window: Sequence[Dim], build: Body, fill: float = 0
) -> SSAValue:
    """x with the padding that `auto_pad` comes to, for an op that lacks the mode in GE."""
    axes = op.axes_of(tensor_of(op.x))
    extents = dict(zip(op.SPATIAL, op.extents(window)))
    check(all(isinstance(n, int) for n in extents.values()), "the filter's size is dynamic")
    reach = np.array([extents.get(axis, 1) - 1 for axis in axes])
    over = build.floor_mod(build.sub(build.shape(x, to=I64), 1), op.strides)
    totals = build.maximum(build.sub(reach, over), 0)
    half = build.real_div(totals, 2)
    ends = half, build.sub(totals, half)
    pads = build.concat_d(*(ends if op.auto_pad == "SAME_UPPER" else ends[::-1]), concat_dim=0)
    return build.pad_v3(x, pads, fill, paddings_contiguous=False)


def _read_pool(name: str, default: str | None, spatial: int) -> Callable[[Attributes], Any]:
    return lambda get: (
        read_padding(get("auto_pad", "NOTSET"), "NOTSET", spatial)
        | read_padding(get(name, default), "CALCULATED", spatial)
    )


def _padding_mode(op: ops.PoolOp) -> str:
    return "CALCULATED" if op.auto_pad == "NOTSET" else "SAME"


def _is_dilated(op: ops.PoolOp) -> bool:
    return max(op.dilations) > 1


def _has_plain_windows(op: ops.AvgPoolV2Op) -> bool:
    """Under `ceil_mode`, AvgPoolV2 drops no window, and its divisor for one that overhangs is
    documented only with `exclusive`."""
    if not op.ceil_mode:
        return True
    sizes, counts = op.sizes(tensor_of(op.x)), op.sizes(tensor_of(op.y))
    lists = op.spatial("ksize"), op.spatial("strides"), op.pads[::2], op.pads[1::2]
    for size, count, window, stride, before, after in zip(sizes, counts, *lists):
        room = size + before + after - window
        if isinstance(room, int):
            keeps_all, may_overhang = ceil_div(room, stride) + 1 == count, room % stride
        else:
            keeps_all, may_overhang = after + stride <= window, stride > 1
        if not keeps_all or (may_overhang and not op.exclusive):
            return False
    return True


_POOL = {"auto_pad": Unread(lambda op: None), "dilations": Tolerated()}
_POOL_2D = _POOL | {
    "padding_mode": Unread(_padding_mode),
    "data_format": Implied(image_format, "NCHW"),
    "global_pooling": False,
}
_POOL_3D = _POOL | {"data_format": Implied(image_format, "NDHWC")}
_read_2d = _read_pool("padding_mode", "CALCULATED", 2)

same_names("MaxPoolV3", "x", "y", _POOL_2D, layouts=named_axes(0), respelled=_read_2d)
same_names(
    "AvgPoolV2",
    "x",
    "y",
    {**_POOL_2D, "divisor_override": 0},
    _has_plain_windows,
    layouts=named_axes(0),
    respelled=_read_2d,
)


def _read_max_pool_3d(get: Attributes) -> dict[str, object]:
    dilations = get("dilation", (1,) * 5)
    is_list = isinstance(dilations, tuple) and all(type(n) is int for n in dilations)
    check(is_list, "dilation is not a list")
    # ATC's parser writes six ones by default.
    dilations = (1,) * 5 if set(dilations) == {1} else dilations
    return {"dilations": dilations, **_read_pool("padding", None, 3)(get)}


same_names(
    "MaxPool3D",
    "x",
    "y",
    {
        **_POOL_3D,
        "padding": Unread(_padding_mode),
        "dilation": Unread(lambda op: op.dilations),
        "ceil_mode": Unread(lambda op: int(op.ceil_mode)),
    },
    layouts=named_axes(0),
    respelled=_read_max_pool_3d,
)
same_names(
    "AvgPool3D",
    "x",
    "y",
    {
        **_POOL_3D,
        "exclusive": Tolerated(),
        "count_include_pad": Unread(lambda op: not op.exclusive),
        "divisor_override": 0,
    },
    layouts=named_axes(0),
    respelled=lambda get: {"exclusive": not get("count_include_pad", True)},
)

lowers(ops.MaxPool1DOp)(lambda op, build: with_unit_axis(op, ops.MaxPoolV3Op, build))
lowers(ops.AvgPool1DOp)(lambda op, build: with_unit_axis(op, ops.AvgPoolV2Op, build))


def _rebuilder(op: ops.PoolOp, build: Body) -> _Rebuild:
    return lambda x, **changes: build(type(op)(x, **op.property_values() | changes))


@lowers(ops.MaxPoolV3Op)
@lowers(ops.MaxPool3DOp)
def _max_pool(op: ops.PoolOp, build: Body) -> SSAValue | None:
    """Only MaxPool3D has dilations, and GE's SAME is SAME_UPPER."""
    if _is_dilated(op) and op.SPATIAL == "HW":
        return with_unit_axis(op, ops.MaxPool3DOp, build)
    if op.auto_pad != "SAME_LOWER":
        return None
    pool, window, x = _rebuilder(op, build), op.spatial("ksize"), build.tensor(op.x)
    if (pads := op.explicit_pads(op.sizes(x), window)) is not None:
        return pool(op.x, auto_pad="NOTSET", pads=pads)
    lowest = -np.inf if x.dtype.is_float else x.dtype.min
    return pool(padded_at_run_time(op, op.x, window, build, lowest), auto_pad="NOTSET")


@lowers(ops.AvgPoolV2Op)
@lowers(ops.AvgPool3DOp)
def _average_pool(op: ops.AveragePoolingOp, build: Body) -> SSAValue | None:
    """AvgPoolV2 has SAME_UPPER alone, and AvgPool3D no such mode."""
    check(not _is_dilated(op), "GE has no dilated average pool")
    pool, window, x = _rebuilder(op, build), op.spatial("ksize"), build.tensor(op.x)
    if op.auto_pad == "NOTSET":
        if not isinstance(op, ops.AvgPoolV2Op) or _has_plain_windows(op):
            return None
        if (op.exclusive or not any(op.pads)) and (floored := op.floored_pads(x)):
            return pool(op.x, exclusive=True, pads=floored, ceil_mode=False)
        if not any(op.pads) and all(map(operator.le, op.strides, op.ksize)):
            return pool(op.x, exclusive=True)
        return with_unit_axis(op, ops.AvgPool3DOp, build)  # It counts as PyTorch does.
    if (op.auto_pad, op.SPATIAL) == ("SAME_UPPER", "HW"):
        return None
    if (pads := op.explicit_pads(op.sizes(x), window)) is not None:
        return pool(op.x, auto_pad="NOTSET", pads=pads)
    y = pool(padded_at_run_time(op, op.x, window, build), auto_pad="NOTSET")
    if not op.exclusive:
        return y
    ones = build.fill(build.shape(op.x, to=I64), build.scalar(1, x.dtype))
    check(op.axes_of(x) == op.channels_first, "GE has it only channel-first")
    return build.real_div(y, pool(padded_at_run_time(op, ones, window, build), auto_pad="NOTSET"))
