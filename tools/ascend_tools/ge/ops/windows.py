"""Convolution and pooling."""

from ascend_dialect import ops
from ascend_dialect.ir.dims import ceil_div
from ascend_dialect.ir.tensors import tensor_of
from ascend_tools.ge.ops.products import may_accumulate
from ascend_tools.ge.ops.table import (
    Implied,
    Unread,
    image_format,
    named_axes,
    same_names,
)


def _convolution(name: str, **attributes: object) -> None:
    attributes |= {"data_format": Unread(image_format), "offset_x": 0}
    same_names(
        name,
        "x filter bias? offset_w!",
        "y",
        attributes,
        layouts=named_axes(0, 1),
        needs_result_type=may_accumulate,
    )


_convolution("Conv2D")
_convolution("Conv2DV2", pad_mode="SPECIFIC", enable_hf32=False)


def _has_plain_windows(op: ops.AvgPoolV2Op) -> bool:
    """Under `ceil_mode`, AvgPoolV2 drops no window, and its divisor for one that overhangs is
    documented only with `exclusive`."""
    if not op.ceil_mode:
        return True
    x, y = tensor_of(op.x), tensor_of(op.y)
    before, after = op.image(x), op.image(y)
    lists = op.spatial("ksize"), op.spatial("strides")
    for axis, size, stride, pads in zip("HW", *lists, (op.pads[:2], op.pads[2:])):
        room = before[axis] + sum(pads) - size
        if not isinstance(room, int) or ceil_div(room, stride) + 1 != after[axis]:
            return False
        if room % stride and not op.exclusive:
            return False
    return True


_POOL = {
    "padding_mode": "CALCULATED",
    "data_format": Implied(image_format, "NCHW"),
    "global_pooling": False,
}
same_names("MaxPoolV3", "x", "y", _POOL, layouts=named_axes(0))
same_names(
    "AvgPoolV2",
    "x",
    "y",
    {**_POOL, "divisor_override": 0},
    _has_plain_windows,
    layouts=named_axes(0),
)
