"""Ops that send an image's pixels elsewhere: along a grid, or between space and channels."""

from typing import ClassVar

import numpy as np
from xdsl.ir import SSAValue
from xdsl.irdl import result_def, traits_def
from xdsl.utils.exceptions import VerifyException

from ascend_dialect.errors import check
from ascend_dialect.formats import permutation
from ascend_dialect.ir.dims import Dim, floor_div, may_be_multiple, unify
from ascend_dialect.ir.tensors import Array, Tensor, layout_of
from ascend_dialect.ops.base import TypedOp
from ascend_dialect.ops.checks import check_float, check_same_dtype, shape_of_rank
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.fused import Body
from ascend_dialect.ops.operands import operand
from ascend_dialect.ops.properties import flag, integer, text
from ascend_dialect.ops.traits import MovesData, Role
from ascend_dialect.reference.arithmetic import wide
from ascend_dialect.reference.interpolation import sample_grid


class GridSamplerOp(TypedOp):
    x = operand()
    grid = operand(Role.INDEX)
    y = result_def()
    interpolation_mode = text("bilinear")
    padding_mode = text("zeros")
    align_corners = flag(False)
    AXES: ClassVar[str] = "NCHW"
    MODES: ClassVar[tuple[str, ...]] = ("bilinear", "nearest", "bicubic")

    def infer(self, x: Tensor, grid: Tensor) -> Tensor:
        check_float(x)
        check_same_dtype(x, grid)
        check(x.layout.format in ("ND", self.AXES), f"x must be ND or {self.AXES}")
        modes = ", ".join(self.MODES)
        check(self.interpolation_mode in self.MODES, f"interpolation_mode must be one of {modes}")
        is_known = self.padding_mode in ("zeros", "border", "reflection")
        check(is_known, "padding_mode must be zeros, border or reflection")
        batch, channels, *sizes = shape_of_rank(x, len(self.AXES), "x")
        count, *places, coordinates = shape_of_rank(grid, len(self.AXES), "the grid")
        unify(coordinates, len(sizes), "the grid's coordinates and x's spatial axes")
        return x.with_shape((unify(batch, count, "the batches"), channels, *places))

    def compute(self, x: Array, grid: Array) -> Array:
        modes = self.interpolation_mode, self.padding_mode, self.align_corners
        return sample_grid(wide(x), wide(grid), *modes)


@ascend_op
class GridSampler2DOp(GridSamplerOp):
    """x at the points of a grid [N, H, W, 2], each an x and a y from -1 to 1."""

    name = "ascend.grid_sampler2d"


@ascend_op
class GridSampler3DOp(GridSamplerOp):
    """`grid_sampler2d` over three spatial axes."""

    name = "ascend.grid_sampler3d"
    AXES: ClassVar[str] = "NCDHW"
    MODES: ClassVar[tuple[str, ...]] = ("bilinear", "nearest")


class PixelBlockOp(TypedOp):
    """The deep tensor's channels count the block's row, its column and then the shallow tensor's
    channel in the mode DCR. In CRD, that channel comes first."""

    x = operand()
    y = result_def()
    block_size = integer()
    mode = text("DCR")
    traits = traits_def(MovesData())

    @property
    def axes(self) -> str:
        return layout_of(self.x).axes(4)

    @property
    def deep_axes(self) -> str:
        """The deep tensor's axes, with its channels split. The block's row is h, its column w."""
        return self.axes.replace("C", "hwC" if self.mode == "DCR" else "Chw")

    @property
    def shallow_axes(self) -> str:
        return self.axes.replace("HW", "HhWw")

    def resized(self, channels: Dim, height: Dim, width: Dim) -> tuple[Dim, Dim, Dim]:
        raise NotImplementedError

    def infer(self, x: Tensor) -> Tensor:
        check(self.axes in ("NCHW", "NHWC"), "x must be ND, NCHW or NHWC")
        check(self.block_size > 0, "block_size must be positive")
        check(self.mode in ("DCR", "CRD"), "mode must be DCR or CRD")
        dims = dict(zip(self.axes, shape_of_rank(x, 4, "x")))
        dims.update(zip("CHW", self.resized(*(dims[axis] for axis in "CHW"))))
        return x.with_shape(dims.values())

    def shuffle(self, x: Array, source: str, destination: str) -> Array:
        result = self.infer(Tensor(self.requested.dtype, x.shape)).static_shape
        assert result is not None
        dims = dict(zip(self.axes, map(min, x.shape, result)), h=self.block_size, w=self.block_size)
        split = x.reshape([dims[axis] for axis in source])
        return split.transpose(permutation(source, destination)).reshape(result)

    def reordered(self, b: Body, deep: SSAValue, to_crd: bool) -> SSAValue:
        """The deep tensor with its channels in the other mode's order."""
        axis, block = self.axes.index("C"), self.block_size**2
        channels = shape_of_rank(b.tensor(deep), 4, "x")[axis]
        if not isinstance(channels, int):
            raise VerifyException("needs a static number of channels for the mode CRD")
        order = np.arange(channels).reshape((block, -1) if to_crd else (-1, block)).T
        return b.gather_v2(deep, order.reshape(-1), axis)

    def through_dcr(self, b: Body) -> SSAValue:
        """The result of the mode CRD, for a format that has only DCR."""
        raise NotImplementedError


def _divided(size: Dim, divisor: int, what: str) -> Dim:
    check(may_be_multiple(size, divisor), f"{divisor} does not divide x's {what}")
    return floor_div(size, divisor)


@ascend_op
class DepthToSpaceOp(PixelBlockOp):
    """x with its channels spread over square blocks of pixels."""

    name = "ascend.depth_to_space"

    def resized(self, channels: Dim, height: Dim, width: Dim) -> tuple[Dim, Dim, Dim]:
        block = self.block_size
        return _divided(channels, block**2, "channels"), height * block, width * block

    def compute(self, x: Array) -> Array:
        return self.shuffle(x, self.deep_axes, self.shallow_axes)

    def through_dcr(self, b: Body) -> SSAValue:
        return b.depth_to_space(self.reordered(b, self.x, False), block_size=self.block_size)


@ascend_op
class SpaceToDepthOp(PixelBlockOp):
    """The inverse of `depth_to_space`."""

    name = "ascend.space_to_depth"

    def resized(self, channels: Dim, height: Dim, width: Dim) -> tuple[Dim, Dim, Dim]:
        block = self.block_size
        return (
            channels * block**2,
            _divided(height, block, "height"),
            _divided(width, block, "width"),
        )

    def compute(self, x: Array) -> Array:
        return self.shuffle(x, self.shallow_axes, self.deep_axes)

    def through_dcr(self, b: Body) -> SSAValue:
        return self.reordered(b, b.space_to_depth(self.x, block_size=self.block_size), True)
