"""How the quantised products read their scales and their packed weights."""

from collections.abc import Sequence

import numpy as np
from xdsl.ir import SSAValue

from ascend_dialect.dtypes import F32, I32, I64, UI32, UI64
from ascend_dialect.errors import check
from ascend_dialect.ir.dims import Dim
from ascend_dialect.ir.tensors import Tensor, tensor_of
from ascend_dialect.ops.checks import known_rank
from ascend_dialect.ops.fused import Body
from ascend_dialect.ops.quantization import unpack_scales
from ascend_dialect.ops.structure import const_of

PACKED_SCALES = (UI64, I64)
_BITS_READ = 0xFFFFE000
"""The bits of an f32 that the kernels read from a 64-bit scale."""
_E2M1 = (0, 0.5, 1, 1.5, 2, 3, 4, 6)
FOUR_BITS = {I32: (*range(8), *range(-8, 0)), F32: (*_E2M1, *(-each for each in _E2M1))}
"""An i32 weight holds eight 4-bit integers, and an f32 one eight 4-bit floats. Their values."""


def has_blocks(scale: Tensor | None) -> bool:
    return scale is not None and (scale.rank or 0) > 1


def swapped(b: Body, x: SSAValue, is_wanted: bool) -> SSAValue:
    rank = known_rank(x, "each operand")
    return b.permuted(x, [*range(rank - 2), rank - 1, rank - 2]) if is_wanted and rank > 1 else x


def as_f32(b: Body, scale: SSAValue) -> SSAValue:
    if tensor_of(scale).dtype not in PACKED_SCALES:
        return b.cast(scale, F32)
    if const := const_of(scale):
        return b.const(unpack_scales(const.array().astype(np.uint64) & np.uint64(_BITS_READ)))
    return b.bitcast(b.bitwise_and(b.cast(scale, UI32), _BITS_READ), to=F32)


def offset_in(b: Body, scale: SSAValue) -> SSAValue:
    """Bits 37 to 45 of a 64-bit scale are a signed offset for an i8 result."""
    field = b.real_div(b.floor_mod(b.cast(scale, I64), 2**46), 2**37)
    return b.cast(b.sub(b.floor_mod(b.add(field, 256), 512), 256), F32)


def unpacked(b: Body, weight: SSAValue, along_k: bool) -> SSAValue:
    """A packed [k, n] weight as f32. The first element is in the lowest bits."""
    values = FOUR_BITS[dtype := tensor_of(weight).dtype]
    words = swapped(b, weight if dtype is I32 else b.bitcast(weight, to=I32), along_k)
    words = b.unsqueeze(b.floor_mod(b.cast(words, I64), 2**32), axes=[-1])
    codes = b.floor_mod(b.real_div(words, [16**at for at in range(8)]), 16)
    rows = b.gather_v2(b.const(np.array(values, np.float32)), codes, 0)
    return swapped(b, b.reshape(rows, [0] * (known_rank(weight, "weight") - 1) + [-1]), along_k)


def spread(b: Body, scale: SSAValue, x: SSAValue, axis: int, group: int) -> SSAValue:
    """The scale of each element along this axis of x. With a `group` of 0, the shapes tell it."""
    if group == 1:
        return scale
    size = b.extent(x, axis)
    step = group or b.real_div(size, b.extent(scale, axis))
    places = b.range(b.scalar(0, I64), size, b.scalar(1, I64))
    return b.gather_v2(scale, b.real_div(places, step), axis)


def check_groups(scale: Tensor, sizes: Sequence[Dim], groups: Sequence[int], swap: bool) -> None:
    """The scale has an entry for each group of the last two `sizes`."""
    counts = (scale.shape or ())[-2:]
    for count, size, group in zip(counts[::-1] if swap else counts, sizes, groups):
        if isinstance(count, int) and isinstance(size, int):
            fits = count == -(-size // group) if group else count and size % count == 0
            check(fits, "a scale does not fit the group size")
