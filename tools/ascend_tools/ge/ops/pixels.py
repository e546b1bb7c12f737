"""Grid sampling, and the moves between space and channels."""

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.ops.fused import Body
from ascend_tools.ge.ops.table import (
    Implied,
    Tolerated,
    image_format,
    lowers,
    named_axes,
    same_names,
)

same_names("GridSampler2D", "x grid")
same_names("GridSampler3D", "x grid", "y", {"data_format": "NCDHW"})

_FORMAT = {"data_format": Implied(image_format, "NHWC")}
same_names("DepthToSpace", "x", "y", _FORMAT, layouts=named_axes(0))
same_names("SpaceToDepth", "x", "y", _FORMAT | {"mode": Tolerated()}, layouts=named_axes(0))


@lowers(ops.DepthToSpaceOp)
def _depth_to_space(op: ops.DepthToSpaceOp, build: Body) -> SSAValue | None:
    """GE refuses blocks of one pixel."""
    return op.x if op.block_size == 1 else None


@lowers(ops.SpaceToDepthOp)
def _space_to_depth(op: ops.SpaceToDepthOp, build: Body) -> SSAValue | None:
    if op.block_size == 1:
        return op.x
    return None if op.mode == "DCR" else op.through_dcr(build)
