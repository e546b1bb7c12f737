"""Properties that no file states, and that ATC takes from an op's neighbours or its operands.

Our ops state them, so that each means the same wherever it stands.
"""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import I32, UI64
from ascend_dialect.errors import check
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops.quantization import SCALE_BITS
from ascend_dialect.ops.structure import const_of

_PRODUCTS = ops.ProductOp | ops.VectorMatMulOp


def _source(value: SSAValue, *through: type[Operation]) -> object:
    """The op that computes `value`, seen through control edges, storage formats and these ops."""
    while isinstance(op := value.owner, (ops.DependOp, ops.TransDataOp, *through)):
        value = op.operands[0]
    return op


def _zero_point(x: SSAValue) -> int:
    """ATC takes the offset of the AscendQuant that makes x, corrects the bias for it and pads
    with it (ops-nn: Conv2DQuantProcessFusionPass and its kin)."""
    quant = _source(x, ops.PadV3Op, ops.UnsqueezeOp)
    if not isinstance(quant, ops.AscendQuantOp):
        return 0
    return int(np.clip(np.nan_to_num(quant.offset), I32.min, I32.max))


def _channel_axis(x: SSAValue, deq_scale: SSAValue) -> int:
    """The axis that deq_scale runs along. The op that made x tells it, or else the scale's size."""
    tensor, count = tensor_of(x), tensor_of(deq_scale).size
    source, shape = _source(x, ops.AddOp, ops.SqueezeOp), tensor.shape or ()
    if count == 1 or len(shape) in (1, 2) or isinstance(source, _PRODUCTS):
        return -1
    if isinstance(source, ops.FilterOp):
        return 1 if source.axes_of(tensor_of(source.y))[1] == "C" else -1
    if tensor.layout.origin.endswith("C"):
        return -1
    fits = [axis for axis in (1, -1) if shape and shape[axis] == count]
    check(len(fits) == 1, "nothing tells which axis deq_scale runs along")
    return fits[0]


def _channels(x: SSAValue) -> int:
    image = tensor_of(x)
    channels = dict(zip(image.layout.axes(4), image.shape or ())).get("C")
    check(isinstance(channels, int), "the number of x's channels is not known")
    return cast(int, channels)


def implied_properties(kind: type[ops.TypedOp], operands: Sequence[Any]) -> dict[str, int]:
    """What ATC would take for a node with these operands. Raises VerifyException if unclear."""
    if issubclass(kind, ops.FilterOp | _PRODUCTS):
        x = operands[issubclass(kind, ops.TransposedConvolutionOp)]
        groups = {"groups": _channels(x)} if kind is ops.DepthwiseConv2DOp else {}
        return {"zero_point": _zero_point(x), **groups}
    if issubclass(kind, ops.AscendRequantOp):
        return {"axis": _channel_axis(*operands)}
    if not issubclass(kind, ops.AscendDequantOp):
        return {}
    x, deq_scale = operands
    if (const := const_of(deq_scale)) and tensor_of(deq_scale).dtype is UI64:
        is_plain = not (const.array() & ~np.uint64(SCALE_BITS)).any()
        check(is_plain, "its deq_scale also holds a shift or an offset")
    return {"axis": _channel_axis(x, deq_scale)}


def check_implied(op: ops.TypedOp) -> Sequence[str]:
    """The properties that a file leaves out. Raises VerifyException if ATC would take others."""
    implied = implied_properties(type(op), op.operands)
    for name, value in implied.items():
        own = getattr(op, name)
        if isinstance(op, ops.AscendDequantOp | ops.AscendRequantOp):
            is_one = tensor_of(op.operands[1]).size == 1
            own = value if is_one or abs(own - value) == tensor_of(op.x).rank else own
        check(own == value, f"has the {name} {own}, where ATC would take {value}")
    return list(implied)
