"""GridSample, DepthToSpace and SpaceToDepth."""

from ascend_dialect import ops
from ascend_dialect.errors import AscendError, check
from ascend_dialect.formats import permutation
from ascend_dialect.ops.fused import Body, Expansion
from ascend_tools.onnx.emitter import Emitter, Value
from ascend_tools.onnx.node import Node
from ascend_tools.onnx.ops.table import reads, writes

_ANY_RANK = 20
"""From this opset on GridSample has any rank, and its modes have no "bi"."""


@reads("GridSample")
def _read_grid_sample(node: Node) -> ops.TypedOp:
    rank = 4 if node.opset < _ANY_RANK else node.tensor(1).rank or len(node.shape())
    check(rank in (4, 5), "it does not have two or three spatial axes")
    mode = node.attribute("mode", None)
    if node.opset >= _ANY_RANK and mode in ("linear", "cubic"):
        mode = f"bi{mode}"
    return (ops.GridSampler2DOp if rank == 4 else ops.GridSampler3DOp)(
        *node.inputs,
        interpolation_mode=mode,
        padding_mode=node.attribute("padding_mode", None),
        align_corners=node.attribute("align_corners", 0),
    )


@writes(ops.GridSampler2DOp, ops.GridSampler3DOp)
def _write_grid_sample(e: Emitter, op: ops.GridSamplerOp, x: Value, grid: Value) -> Value:
    mode = op.interpolation_mode
    if e.opset < _ANY_RANK and len(op.AXES) != 4:
        raise AscendError(f"opset {e.opset} has no GridSample in three dimensions; 20 has it")
    return e(
        "GridSample",
        x,
        grid,
        align_corners=int(op.align_corners),
        mode=mode if e.opset < _ANY_RANK else mode.removeprefix("bi"),
        padding_mode=op.padding_mode,
    )


def _pixel_blocks(op_type: str, kind: type[ops.PixelBlockOp]) -> None:
    @reads(op_type)
    def read(node: Node) -> ops.TypedOp:
        size, mode = node.attribute("blocksize"), node.attribute("mode", None)
        return kind(node[0], block_size=size, mode=mode)

    @writes(kind)
    def write(e: Emitter, op: ops.PixelBlockOp, x: Value) -> Value | Expansion:
        mode = None if op.mode == "DCR" else op.mode
        if mode and not e.takes_attribute(op_type, "mode"):
            b = Body(e.facts)
            return Expansion(b, [op.through_dcr(b)])
        x = e.transpose(x, permutation(op.axes, "NCHW"))
        y = e(op_type, x, blocksize=op.block_size, mode=mode)
        return e.transpose(y, permutation("NCHW", op.axes))


_pixel_blocks("DepthToSpace", ops.DepthToSpaceOp)
_pixel_blocks("SpaceToDepth", ops.SpaceToDepthOp)
