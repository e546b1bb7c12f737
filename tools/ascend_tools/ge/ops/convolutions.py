"""Convolution and its transpose."""

from functools import partial

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.errors import check
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops.base import local_tensor
from ascend_dialect.ops.fused import Body
from ascend_tools.ge.ops.products import may_accumulate
from ascend_tools.ge.ops.table import (
    Attributes,
    Tolerated,
    Unread,
    image_format,
    lowers,
    named_axes,
    same_names,
)
from ascend_tools.ge.ops.windows import (
    padded_at_run_time,
    read_padding,
    with_unit_axis,
)

_COMMON = {
    "data_format": Unread(image_format),
    "offset_x": 0,
    # No prototype has these two. ATC's ONNX parser adds them to every convolution.
    "auto_pad": Unread(lambda op: None if op.auto_pad == "NOTSET" else op.auto_pad),
    "fixed_shift_value": Tolerated([0]),
}


def _read_auto_pad(get: Attributes, spatial: int) -> dict[str, object]:
    return read_padding(get("auto_pad", "NOTSET"), "NOTSET", spatial)


def read_pad_mode(get: Attributes, spatial: int = 2) -> dict[str, object]:
    mode = read_padding(get("pad_mode", "SPECIFIC"), "SPECIFIC", spatial)
    return _read_auto_pad(get, spatial) | mode


def _pad_mode(op: ops.WindowOp) -> str:
    """In three dimensions GE knows SAME_UPPER only as SAME, and no SAME_LOWER."""
    modes = {"NOTSET": "SPECIFIC"} | ({"SAME_UPPER": "SAME"} if "D" in op.SPATIAL else {})
    return modes.get(op.auto_pad, op.auto_pad)


WITH_PAD_MODE = _COMMON | {"auto_pad": Unread(lambda op: None), "pad_mode": Unread(_pad_mode)}
_V2 = WITH_PAD_MODE | {"enable_hf32": False}


_forward = partial(same_names, layouts=named_axes(0, 1), needs_result_type=may_accumulate)
_PORTS = "x filter bias? offset_w!", "y"

_forward("Conv2D", *_PORTS, _COMMON, respelled=partial(_read_auto_pad, spatial=2))
_forward("Conv3D", *_PORTS, _COMMON, respelled=partial(_read_auto_pad, spatial=3))
_forward("DepthwiseConv2D", *_PORTS, _COMMON, respelled=partial(_read_auto_pad, spatial=2))
_forward("Conv2DV2", *_PORTS, _V2, respelled=read_pad_mode)
_forward(
    "Conv3DV2",
    "x filter bias? scale! offset! offset_w!",
    "y",
    _V2,
    respelled=partial(read_pad_mode, spatial=3),
)

lowers(ops.Conv1DOp)(lambda op, build: with_unit_axis(op, ops.Conv2DOp, build))
lowers(ops.Conv1DTransposeOp)(lambda op, build: with_unit_axis(op, ops.Conv2DTransposeOp, build))


@lowers(ops.Conv3DOp)
@lowers(ops.Conv3DV2Op)
def _conv_3d(op: ops.ConvolutionOp, build: Body) -> SSAValue | None:
    """ATC's parser refuses SAME in three dimensions."""
    if op.auto_pad == "NOTSET":
        return None
    window = op.window(build.tensor(op.filter))
    pads = op.explicit_pads(op.sizes(build.tensor(op.x)), window)
    x = op.x if pads else padded_at_run_time(op, op.x, window, build)
    values = op.property_values() | {"auto_pad": "NOTSET", "pads": pads}
    return build(type(op)(x, op.filter, op.bias, to=op.requested, **values))


def _read_transposed(get: Attributes, spatial: int) -> dict[str, object]:
    values = _read_auto_pad(get, spatial)
    shape = get("output_shape", ())
    if not isinstance(shape, tuple) or not any(shape):
        return values | {"output_shape": ()}
    check(values.get("auto_pad", "NOTSET") != "NOTSET", "it has output_shape without auto_pad")
    return values


def _has_plain_size(op: ops.TransposedConvolutionOp) -> bool:
    """CANN's sources show neither a result longer than the full one, nor what becomes of an
    `input_size` that contradicts the attributes."""
    given = local_tensor(op.input_size).ints
    if given is None or (any(given) and None in (tensor_of(op.x).static_shape, op.explicit_form())):
        return False
    pads = op.explicit_pads(op.sizes(tensor_of(op.x)), op.window(tensor_of(op.filter)))
    return pads is None or min(pads) >= 0


def _is_explicit(op: ops.TransposedConvolutionOp) -> bool:
    return op.auto_pad == "NOTSET" and not op.output_shape


def _transposed(op: ops.TransposedConvolutionOp, build: Body) -> SSAValue | None:
    """Explicit pads where they are static, and otherwise the attributes that ATC's parser sets."""
    if _is_explicit(op):
        return None
    mode = op.auto_pad.replace("NOTSET", "SAME_LOWER")
    values = op.explicit_values() or op.property_values() | {"auto_pad": mode}
    return build(type(op)(*op.operands, to=op.requested, **values))


for _type, _spatial in (("Conv2DTranspose", 2), ("Conv3DTranspose", 3)):
    same_names(
        _type,
        "input_size x filter bias? offset_w!",
        "y",
        {**_COMMON, "output_shape": Unread(lambda op: op.output_shape or None)},
        _has_plain_size,
        layouts=named_axes(1, 2),
        respelled=partial(_read_transposed, spatial=_spatial),
    )
    lowers(getattr(ops, f"{_type}Op"))(_transposed)

same_names(
    "Conv3DTransposeV2",
    "input_size x filter bias? offset_w!",
    "y",
    {**_COMMON, "output_shape": Tolerated(), "enable_hf32": False},
    lambda op: _is_explicit(op) and _has_plain_size(op),
    layouts=named_axes(1, 2),
)
lowers(ops.Conv3DTransposeV2Op)(_transposed)

_DEFORMING = {"data_format": Unread(image_format), "auto_pad": Tolerated(), "modulated": True}
same_names("DeformableOffsets", "x offsets", "y", _DEFORMING, layouts=named_axes(0, 1))
same_names(
    "DeformableConv2D", "x filter offsets bias?", "y", _DEFORMING, layouts=named_axes(0, 1, 2)
)
