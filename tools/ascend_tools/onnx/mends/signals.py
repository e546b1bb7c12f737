"""DFT and STFT, for which ATC has no parser, as products with the Fourier basis."""

import numpy as np

from ascend_dialect.ir.tensors import Array
from ascend_tools.onnx.mends.mend import Mend, mends
from ascend_tools.onnx.steps import need

_MAX_LENGTH = 4096


def _basis(length: int, is_onesided: bool, parts: int, is_inverse: bool = False) -> Array:
    """[bin, the result's part, the input's part, sample]. A part is real or imaginary."""
    need(0 < length <= _MAX_LENGTH, f"its length is not from 1 to {_MAX_LENGTH}")
    bins = length // 2 + 1 if is_onesided else length
    turns = np.outer(np.arange(bins), np.arange(length)) % length / length
    cos, sin = np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns) * (1 if is_inverse else -1)
    basis = np.array([[cos, -sin], [sin, cos]]).transpose(2, 0, 1, 3)[:, :, :parts]
    basis[np.abs(basis) < 1e-12] = 0  # Or else a real bin would get a phase of either sign.
    return basis / length if is_inverse else basis


@mends("DFT")
def _dft(m: Mend) -> str:
    rank, is_onesided, is_inverse = m.rank(), m.get("onesided", 0), m.get("inverse", 0)
    need(not (is_onesided and is_inverse), "it is both one-sided and inverse")
    axis, x = m.get("axis", 1) % rank, m.input(0)
    size = m.size(axis)
    length = m.number(1, "length") if m.input(1) else size
    basis = _basis(length, is_onesided, m.size(-1), is_inverse)[..., :size]
    if length < size:
        x = m.slice(x, axis, 0, length)
    perm = [*(each for each in range(rank - 1) if each != axis), axis, rank - 1]
    others, matrix = [0] * (rank - 2), basis.transpose(3, 2, 0, 1).reshape(-1, 2 * len(basis))
    x = m.add("Reshape", m.add("Transpose", x, perm=perm), m.constant([*others, len(matrix)]))
    y = m.add("Reshape", m.add("MatMul", x, m.like(matrix)), m.constant([*others, len(basis), 2]))
    return m.add("Transpose", y, perm=[*map(perm.index, range(rank))])


@mends("STFT")
def _stft(m: Mend) -> str:
    x, step = m.input(0), m.number(1, "frame_step")
    need(m.input(2) or m.input(3), "it has no frame length")
    length = m.size(0, 2) if m.input(2) and m.known(3) is None else m.number(3, "frame_length")
    if m.rank() == 2:  # Exporters leave out the last axis of a real signal.
        x, basis = m.unsqueeze(x, 1), _basis(length, m.get("onesided", 1), parts=1)
    else:
        x = m.add("Transpose", x, perm=[0, 2, 1])
        basis = _basis(length, m.get("onesided", 1), parts=m.size(-1))
    filter = m.like(basis.reshape(-1, *basis.shape[2:]))
    if m.input(2):
        filter = m.add("Mul", filter, m.input(2))
    y = m.add(
        "Transpose", m.add("Conv", x, filter, kernel_shape=[length], strides=[step]), perm=[0, 2, 1]
    )
    return m.add("Reshape", y, m.constant([0, 0, len(basis), 2]))
