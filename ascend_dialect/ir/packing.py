"""Between a tensor's origin shape and its blocked storage."""

import numpy as np

from ascend_dialect.dtypes import OPAQUE
from ascend_dialect.errors import AscendError
from ascend_dialect.formats import TILE, Layout, groups_per_block
from ascend_dialect.ir.tensors import Array, Tensor, stored_shape


def _places(layout: Layout, shape: tuple[int, ...]) -> tuple[Array | int, ...]:
    """For each origin element, its index in storage, as arrays that broadcast to `shape`."""
    index, c0 = np.indices(shape, sparse=True), layout.c0
    if layout.format == "FRACTAL_NZ":
        *batch, m, k = (0, *index) if len(shape) == 1 else index
        return (*batch, k // c0, m // TILE, m % TILE, k % c0)
    at, size = dict(zip(layout.origin, index)), dict(zip(layout.origin, shape))
    n, c, h, w = (at[axis] for axis in "NCHW")
    if layout.format == "NC1HWC0":
        return (n, c // c0, h, w, c % c0)
    if layout.format == "NDC1HWC0":
        return (n, at["D"], c // c0, h, w, c % c0)
    shared, outputs = groups_per_block(layout, size["N"], size["C"]), size["N"] // layout.groups
    group = n // max(outputs, 1)
    c, n = group % shared * size["C"] + c, group % shared * outputs + n % max(outputs, 1)
    c1 = -(-shared * size["C"] // c0)
    plane = (group // shared * size.get("D", 1) + at.get("D", 0)) * c1 + c // c0
    return ((plane * size["H"] + h) * size["W"] + w, n // TILE, n % TILE, c % c0)


def pack(array: Array, layout: Layout) -> Array:
    """An array in its origin shape, as it is stored, with zeros in the padding."""
    if not layout.is_blocked:
        return array
    stored = np.zeros(stored_shape(Tensor(OPAQUE, array.shape, layout)), array.dtype)
    stored[_places(layout, array.shape)] = array
    return stored


def unpack(stored: Array, tensor: Tensor) -> Array:
    """A stored array in its origin shape, without the padding."""
    if not tensor.layout.is_blocked:
        return stored
    shape = _origin_shape(stored.shape, tensor)
    if stored.shape != (expected := stored_shape(tensor.with_shape(shape))):
        raise AscendError(f"{tensor} is stored as {list(expected)}, not {list(stored.shape)}")
    return stored[_places(tensor.layout, shape)].reshape(shape)


def _origin_shape(stored: tuple[int, ...], tensor: Tensor) -> tuple[int, ...]:
    """The origin shape, with its dynamic dimensions read from the storage that shows them."""
    assert tensor.shape is not None
    layout, rank = tensor.layout, len(tensor.shape)
    if layout.format == "FRACTAL_NZ":
        shown = dict(enumerate(stored[: max(rank - 2, 0)]))
    else:
        order = {"NC1HWC0": "N_HW", "NDC1HWC0": "ND_HW"}.get(layout.format, "")
        shown = {
            layout.origin.index(axis): size for axis, size in zip(order, stored) if axis != "_"
        }
    shape: list[int] = []
    for axis, dim in enumerate(tensor.shape):
        if not isinstance(dim, int) and axis not in shown:
            raise AscendError(f"the padding of {tensor} hides dimension {axis}; fix its size")
        shape.append(dim if isinstance(dim, int) else shown[axis])
    return tuple(shape)
