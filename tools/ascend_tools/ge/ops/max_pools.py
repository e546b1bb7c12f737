"""TensorFlow's max pool, and PyTorch's with indices."""

from collections.abc import Sequence
from typing import Any

from ascend_dialect.dtypes import I32, I64, DType
from ascend_dialect.errors import check
from ascend_tools.ge.attributes import dtype_number
from ascend_tools.ge.ops.table import (
    Attributes,
    Implied,
    Tolerated,
    Unread,
    image_format,
    named_axes,
    same_names,
)
from ascend_tools.ge.ops.windows import read_padding


def _read_mode(get: Attributes) -> dict[str, object]:
    check(get("padding", None) in ("SAME", "VALID"), "padding is neither SAME nor VALID")
    check(get("strides", None), "strides is missing")
    return read_padding(get("padding", None), "", 2)


same_names(
    "MaxPool",
    "x",
    "y",
    {
        **dict.fromkeys(("auto_pad", "ceil_mode", "dilations", "pads"), Tolerated()),
        "padding": Unread(lambda op: "VALID" if op.auto_pad == "NOTSET" else "SAME"),
        "data_format": Implied(image_format, "NHWC"),
    },
    layouts=named_axes(0),
    respelled=_read_mode,
)


def _listed(get: Attributes, name: str, count: int, default: object = None) -> Sequence[int]:
    values: Any = get(name, default)
    is_list = isinstance(values, tuple) and [*map(type, values)] == [int] * count
    check(is_list, f"{name} is not a list of {count}")
    return values


def _read_lists_of_four(get: Attributes) -> dict[str, object]:
    """The pads are [batch, H, W, channel] in every format."""
    batch, height, width, channel = _listed(get, "pads", 4)
    check(max(batch, channel) <= 1, "its pads are not in the order NHWC")
    dilations = _listed(get, "dilation", 4, (1, 1, 1, 1))
    return {"pads": (height, height, width, width), "dilations": dilations}


def _read_pairs(get: Attributes) -> dict[str, object]:
    def whole(name: str, default: object = None) -> Sequence[int]:
        pair = _listed(get, name, 2, default)
        return (1, *pair, 1) if get("data_format", None) == "NHWC" else (1, 1, *pair)

    height, width = _listed(get, "pads", 2)
    lists: dict[str, object] = {"ksize": whole("ksize"), "strides": whole("strides")}
    return lists | {"pads": (height, height, width, width), "dilations": whole("dilation", (1, 1))}


def _result_count(get: Attributes, dtypes: Sequence[DType]) -> int:
    """An argmax of ui16 is a mask for the gradient, whose bits we do not model."""
    return 2 if dtypes[1:] in ([I32], [I64]) else 1


_WITH_INDICES = {
    "auto_pad": Tolerated(),
    "dilations": Tolerated(),
    "dtype": Unread(lambda op: dtype_number(op.dtype or I32)),
}

same_names(
    "MaxPoolWithArgmaxV1 MaxPoolWithArgmaxV2",
    "x",
    "y argmax",
    {
        **_WITH_INDICES,
        "dilation": Unread(lambda op: op.dilations),
        "pads": Unread(lambda op: (1, *op.pads[::2], 1)),
    },
    layouts=named_axes(0),
    respelled=_read_lists_of_four,
    result_count=_result_count,
)
same_names(
    "MaxPoolWithArgmaxV3",
    "x",
    "y argmax",
    {
        **_WITH_INDICES,
        "dilation": Unread(lambda op: op.spatial("dilations")),
        "ksize": Unread(lambda op: op.spatial("ksize")),
        "strides": Unread(lambda op: op.spatial("strides")),
        "pads": Unread(lambda op: op.pads[::2]),
        "data_format": Implied(image_format, "NCHW"),
    },
    layouts=named_axes(0),
    respelled=_read_pairs,
    result_count=_result_count,
)
