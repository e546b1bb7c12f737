"""Whether ATC's plugin picks the elements that ONNX's nearest Resize does.

The plugin builds GE's ResizeNearestNeighborV2 from the new height and width. That op steps by the
ratio of the sizes, whatever the scales were, and has one rounding for each transform.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ascend_dialect.ir.tensors import Pattern
from ascend_dialect.ops import ResizeNearestNeighborV2Op
from ascend_dialect.reference.interpolation import Axis, nearest

_KERNEL_ROUNDING = {
    "asymmetric": "floor",
    "half_pixel": "round_prefer_ceil",
    "align_corners": "round_prefer_ceil",
}
_SAMPLE_SIZES = range(2, 34)
"""They stand for a dynamic size. With a whole scale or a half, the indices repeat after these."""
_MAX_COMPARED = 1 << 20


class Change(NamedTuple):
    axis: int
    size: int | None
    new_size: int | None
    scale: float | None


class Sampling(NamedTuple):
    shape: Pattern | None
    new_shape: Pattern | None
    scales: Sequence[float] | None
    """If they are constant, and there are no sizes."""
    by_sizes: bool
    transform: str
    rounding: str
    axes: Sequence[int] = ()

    @property
    def rank(self) -> int:
        """An unknown one is taken for that of an image."""
        listed = None if self.axes else self.scales
        return len(next((x for x in (self.shape, self.new_shape, listed) if x), range(4)))

    def changes(self) -> Iterator[Change]:
        """The axes that may change. A dynamic batch or channel count is taken to stay."""
        unknown, listed = [None] * self.rank, self.axes or range(self.rank)
        for index, axis in enumerate(each % self.rank for each in listed):
            size, new = ((each or unknown)[axis] for each in (self.shape, self.new_shape))
            scale = self.scales[index] if self.scales else None
            if scale is not None:
                if scale != 1:
                    yield Change(axis, size, new, scale)
            elif size is None or new is None:
                if axis >= 2:
                    yield Change(axis, size, new, None)
            elif size != new:
                yield Change(axis, size, new, None)

    def may_shrink(self) -> bool:
        return any(
            scale < 1 if scale is not None else size is None or new is None or new < size
            for _, size, new, scale in self.changes()
        )

    def is_read_right(self) -> bool:
        changes = list(self.changes())
        return self.rank == 4 and all(x.axis >= 2 and self.agrees(x) for x in changes)

    def agrees(self, change: Change) -> bool:
        """Whether the kernel would pick the same elements along this axis."""
        _, size, new, scale = change
        if self.transform == "tf_crop_and_resize" or (scale is None and not self.by_sizes):
            return False
        if scale is None:
            if size is None or new is None:
                return _KERNEL_ROUNDING.get(self.transform) == self.rounding
            return not size or self._agree(size, new, np.float32(new) / np.float32(size))
        if size is None and not (float(scale).is_integer() or scale == 0.5):
            return False
        factor, sizes = np.float32(scale), _SAMPLE_SIZES if size is None else [size]
        return all(self._agree(each, int(np.float32(each) * factor), factor) for each in sizes)

    def _agree(self, size: int, new: int, scale: np.float32) -> bool:
        if new > _MAX_COMPARED:
            return _KERNEL_ROUNDING.get(self.transform) == self.rounding
        wanted = nearest(Axis(size, new, scale).coordinates(self.transform), self.rounding, size)
        is_centred = self.transform in ("half_pixel", "pytorch_half_pixel")
        flags = self.transform == "align_corners", is_centred
        return np.array_equal(wanted, ResizeNearestNeighborV2Op.sources(size, new, *flags))
