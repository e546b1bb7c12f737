"""Which GE prototype stands for which typed op. Reading and writing both go by this table.

An op's properties are the attributes of the same name, with the same defaults.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ascend_dialect import ops
from ascend_dialect.dtypes import I32
from ascend_dialect.formats import ND, Layout, plain
from ascend_dialect.ir.dims import ceil_div
from ascend_dialect.ir.tensors import tensor_of
from ascend_tools.ge.attributes import dtype_number


class Implied(NamedTuple):
    """An attribute that repeats what our op's types say, and must agree with them."""

    value: Callable[[Any], object]
    default: object = None


class Unread(NamedTuple):
    """An attribute that is written, but whose value in a file changes nothing for us."""

    value: Callable[[Any], object]


@dataclass(frozen=True)
class Prototype:
    type: str
    op: type[ops.TypedOp]
    inputs: str = "x"
    """Port names. `x?` is optional, `x*` variadic, and `x!` not modelled: it must be unused."""
    outputs: str = "y"
    attributes: Mapping[str, object] = field(default_factory=dict)
    """Those that are no property: Implied, Unread, or the default, which is all that we model."""
    when: Callable[[Any], object] = lambda op: True
    """Whether the prototype means what this op means."""
    defaults: Mapping[str, object] = field(default_factory=dict)
    """GE's defaults for properties, where they are not ours."""

    def ports(self, side: str, count: int) -> list[str]:
        """The `inputs` or `outputs`, with a variadic one spelled out `count` times."""
        names = getattr(self, side)
        return [f"{names[:-1]}{i}" for i in range(count)] if "*" in names else names.split()


def ge_layouts(op: ops.TypedOp) -> dict[int, Layout]:
    """The formats that GE needs named, where ND would not do. The first result is -1."""
    x, y = tensor_of(op.operands[0]), tensor_of(op.results[0])
    if isinstance(op, ops.TransDataOp):
        ends = {0: (x.layout, y.layout), -1: (y.layout, x.layout)}
        return {
            port: plain(other.origin) if own == ND and other.format != "FRACTAL_NZ" else own
            for port, (own, other) in ends.items()
        }
    if not isinstance(op, ops.WindowOp | ops.BNInferOp):
        return {}
    tensors = {0: x, -1: y}
    if isinstance(op, ops.ConvolutionOp):
        tensors[1] = tensor_of(op.filter)
    named = plain("NCDHW" if x.rank == 5 else "NCHW")
    return {port: named if each.layout == ND else each.layout for port, each in tensors.items()}


def _image_format(op: ops.TypedOp) -> str:
    return ge_layouts(op)[0].origin


def _result_dtype(op: ops.TypedOp) -> int:
    return dtype_number(op.requested.dtype)


def _is_float(op: ops.TypedOp) -> bool:
    return op.requested.dtype.is_float


def _groups(op: ops.TypedOp) -> int:
    return max(layout.groups for layout in ge_layouts(op).values())


def _subformat(port: int) -> Unread:
    return Unread(lambda op: n if (n := ge_layouts(op)[port].groups) > 1 else 0)


def _has_plain_windows(op: ops.AvgPoolV2Op) -> bool:
    """Under `ceil_mode`, AvgPoolV2 drops no window, and its divisor for one that overhangs is
    documented only with `exclusive`."""
    if not op.ceil_mode:
        return True
    x, y = tensor_of(op.x), tensor_of(op.y)
    axes, before, after = x.layout.axes(4), op.image(x), op.image(y)
    lists = op.height_width("ksize", axes), op.height_width("strides", axes)
    for axis, size, stride, pads in zip("HW", *lists, (op.pads[:2], op.pads[2:])):
        room = before[axis] + sum(pads) - size
        if not isinstance(room, int) or ceil_div(room, stride) + 1 != after[axis]:
            return False
        if room % stride and not op.exclusive:
            return False
    return True


def _is_image(op: ops.BNInferOp) -> bool:
    return tensor_of(op.x).rank in (4, 5)  # In lower ranks, GE's NCHW does not start with N.


def _same_names(names: str, *rest: Any) -> list[Prototype]:
    return [Prototype(name, getattr(ops, f"{name}Op"), *rest) for name in names.split()]


_CUBE = "x1 x2 bias? offset_w!"
_CONV = "x filter bias? offset_w!"
_CONV_ATTRIBUTES = {"data_format": Unread(_image_format), "offset_x": 0}
_POOL_ATTRIBUTES = {
    "padding_mode": "CALCULATED",
    "data_format": Implied(_image_format, "NCHW"),
    "global_pooling": False,
}
_CONCAT_ATTRIBUTES = {"N": Implied(lambda op: len(op.operands))}
_NEGATIVE_INDICES = {"negative_index_support": Unread(lambda op: True)}
_BATCH_NORM = "x scale offset mean variance"

PROTOTYPES = (
    *_same_names("Identity Relu Neg Abs Sqrt Rsqrt Reciprocal Sin Cos Tanh Erf Floor Ceil"),
    *_same_names("Sigmoid HardSwish LeakyRelu Swish FastGelu Gelu GeluV2 LogicalNot IsFinite"),
    *_same_names("TransposeD Squeeze Unsqueeze Flatten GlobalAveragePool Histogram"),
    *_same_names("Exp Log", "x", "y", {"base": -1.0, "scale": 1.0, "shift": 0.0}),
    *_same_names("HardSigmoid", "input_x", "output_y"),
    *_same_names("Add Sub Mul FloorMod Pow Maximum Minimum LogicalAnd LogicalOr", "x1 x2"),
    *_same_names("Equal Less LessEqual Greater GreaterEqual", "x1 x2"),
    Prototype("RealDiv", ops.RealDivOp, "x1 x2", when=_is_float),
    Prototype("TruncateDiv", ops.RealDivOp, "x1 x2", when=lambda op: not _is_float(op)),
    *_same_names("SelectV2", "condition then else", "result"),
    *_same_names("ClipByValue", "x clip_value_min clip_value_max"),
    *_same_names("Cast", "x", "y", {"dst_type": Implied(_result_dtype)}),
    *_same_names("CastLike", "x target"),
    *_same_names(
        "TransData",
        "src",
        "dst",
        {
            "src_format": Implied(lambda op: ge_layouts(op)[0].format),
            "dst_format": Implied(lambda op: ge_layouts(op)[-1].format),
            "src_subformat": _subformat(0),
            "dst_subformat": _subformat(-1),
            "groups": Implied(_groups),
        },
    ),
    *_same_names(
        "Permute",
        "x",
        "y",
        {"perm": Unread(lambda op: None), "order": Unread(lambda op: op.permutation)},
    ),
    *_same_names("Transpose", "x perm"),
    *_same_names(
        "Reshape",
        "x shape",
        "y",
        {"axis": 0, "num_axes": -1, "allowzero": Unread(lambda op: 1 if op.allowzero else None)},
    ),
    *_same_names(
        "Shape",
        "x",
        "y",
        {
            "dtype": Implied(_result_dtype, dtype_number(I32)),
            "start": Unread(lambda op: None),
        },
        lambda op: op.start == 0 and op.end is None,
    ),
    *_same_names("Expand", "x shape"),
    *_same_names("Fill", "dims value"),
    *_same_names("Range", "start limit delta", "y", {"is_closed": False}),
    *_same_names("ConcatD", "x*", "y", _CONCAT_ATTRIBUTES),
    Prototype("ConcatV2D", ops.ConcatDOp, "x*", "y", _CONCAT_ATTRIBUTES),
    *_same_names("SplitVD", "x", "y*", {"num_split": Implied(lambda op: len(op.results))}),
    *_same_names(
        "StridedSliceV2",
        "x begin end axes strides",
        "y",
        {f"{name}_mask": 0 for name in ("begin", "end", "ellipsis", "new_axis", "shrink_axis")},
    ),
    *_same_names("PadV3", "x paddings constant_values?"),
    *_same_names(
        "GatherV2",
        "x indices axis",
        "y",
        {"batch_dims": 0, "is_preprocessed": False, **_NEGATIVE_INDICES},
    ),
    *_same_names("GatherElements", "x index"),
    *_same_names("GatherNd", "x indices", "y", _NEGATIVE_INDICES),
    *_same_names("ReduceMean ReduceMeanWithCast ReduceSum ReduceProd", "x axes"),
    *_same_names("ReduceMax ReduceMin ReduceAll", "x axes"),
    *_same_names(
        "HistogramV2",
        "x min max",
        "y",
        {"y_dtype": Implied(lambda op: op.requested.dtype, dtype_number(I32))},
    ),
    *_same_names("Conv2D", _CONV, "y", _CONV_ATTRIBUTES),
    *_same_names(
        "Conv2DV2", _CONV, "y", {**_CONV_ATTRIBUTES, "pad_mode": "SPECIFIC", "enable_hf32": False}
    ),
    *_same_names("MaxPoolV3", "x", "y", _POOL_ATTRIBUTES),
    *_same_names(
        "AvgPoolV2", "x", "y", {**_POOL_ATTRIBUTES, "divisor_override": 0}, _has_plain_windows
    ),
    *_same_names("MatMulV2 BatchMatMulV2", _CUBE, "y", {"offset_x": 0}),
    *_same_names("MatMulV3", _CUBE, "y", {"offset_x": 0, "opImplMode": 1}),
    *_same_names("BatchMatMulV3", _CUBE, "y", {"offset_x": 0, "enable_hf32": False}),
    Prototype("MatMul", ops.MatMulV2Op, "x1 x2 bias?"),
    Prototype("BatchMatMul", ops.BatchMatMulV2Op, "x1 x2"),
    Prototype("BNInfer", ops.BNInferOp, _BATCH_NORM, when=_is_image),
    Prototype(
        "BatchNorm",
        ops.BNInferOp,
        _BATCH_NORM,
        "y batch_mean! batch_variance! reserve_space_1! reserve_space_2! reserve_space_3!",
        {
            "is_training": Implied(lambda op: False, True),
            "data_format": Implied(_image_format, "NHWC"),
            "exponential_avg_factor": Unread(lambda op: 1.0),
        },
        _is_image,
        {"epsilon": 1e-4},
    ),
    *_same_names("LayerNorm", "x gamma beta", "y mean! variance!"),
    Prototype(
        "LayerNormV3", ops.LayerNormOp, "x gamma beta", "y mean! rstd!", defaults={"epsilon": 1e-5}
    ),
    *_same_names("RmsNorm", "x gamma", "y rstd!"),
    *_same_names("AddRmsNorm", "x1 x2 gamma", "y rstd! x"),
    *_same_names(
        "AddLayerNorm",
        "x1 x2 gamma beta bias!",
        "y mean! rstd! x",
        {"additional_output": Implied(lambda op: True, False)},
    ),
    *_same_names("SoftmaxV2", "x", "y", {"half_to_float": False}),
)

BY_TYPE = {prototype.type: prototype for prototype in PROTOTYPES}
_BY_OP: dict[type, list[Prototype]] = {}
for _prototype in PROTOTYPES:
    _BY_OP.setdefault(_prototype.op, []).append(_prototype)


def prototype_of(op: object) -> Prototype | None:
    """The first prototype that means what `op` means."""
    return next((each for each in _BY_OP.get(type(op), ()) if each.when(op)), None)
