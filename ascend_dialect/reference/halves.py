"""Conversions to and from f16, with numpy's results.

numpy converts one element at a time, and takes 20 times as long over one that is subnormal in f16,
as most of a softmax's are. These work on the bits, in pieces that stay in the cache.
"""

import numpy as np

from ascend_dialect.ir.tensors import Array

_PIECE = 1 << 16
_SMALL = 1 << 11
"""Below this many elements, numpy's own conversion is faster."""

_WIDENED: Array = np.arange(1 << 16, dtype=np.uint16).view(np.float16).astype(np.float32)


def _flat(x: Array, dtype: type) -> tuple[Array, Array, Array]:
    """An empty result with x's order of axes, and both as vectors in that order."""
    y = np.empty_like(x, dtype)
    order = np.argsort([-stride for stride in y.strides], kind="stable")
    return y, x.transpose(order).reshape(-1), y.transpose(order).reshape(-1)


def to_single(x: Array) -> Array:
    if x.size < _SMALL:
        return x.astype(np.float32)
    y, source, result = _flat(x.view(np.uint16), np.float32)
    for start in range(0, x.size, _PIECE):
        piece = slice(start, start + _PIECE)
        _WIDENED.take(source[piece], out=result[piece], mode="wrap")
    return y


def to_half(x: Array) -> Array:
    """x is f32 or f64."""
    if x.size < _SMALL:
        return x.astype(np.float16)
    y, source, result = _flat(x, np.float16)
    for start in range(0, x.size, _PIECE):
        piece = slice(start, start + _PIECE)
        _round(source[piece], result[piece])
    return y


def _round(x: Array, y: Array) -> None:
    """Adding a large enough multiple of a number's own power of two rounds it to 11 bits.

    These are the low bits of the sum, and with the exponent they are the f16. A carry moves into
    the exponent by itself.
    """
    sizes = np.abs(x)
    if not sizes.max() <= 65504:
        y[...] = x
        return
    info, unsigned = np.finfo(x.dtype), f"u{x.itemsize}"
    spare = info.nmant - 10
    powers = np.maximum(sizes, 2.0**-14).view(unsigned)
    powers &= (1 << info.bits) - (1 << info.nmant)
    powers += spare << info.nmant
    sizes += powers.view(x.dtype)
    powers >>= spare
    powers += sizes.view(unsigned)
    bits = y.view(np.uint16)
    bits[...] = powers  # Only the low 16 bits count.
    bits -= ((info.maxexp - 15 + spare) << 10) & 0xFFFF
    bits += np.signbit(x) * np.uint16(0x8000)
