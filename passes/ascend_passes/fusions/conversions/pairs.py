"""GE's smaller clean-ups of casts and format conversions."""

from collections.abc import Sequence

from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.ir.tensors import layout_of, tensor_of
from ascend_passes.engine.builder import Builder, require
from ascend_passes.engine.fusion import Fusion, Stage
from ascend_passes.fusions.conversions.chains import MAX_RUN, has_kernel, is_layout_transpose
from ascend_passes.fusions.conversions.lossless import can_skip
from ascend_passes.matching import producer, require_sole_use


def _chain_above(
    op: Operation, kinds: tuple[type[Operation], ...]
) -> tuple[SSAValue, list[Operation]]:
    """The ops of these kinds that lead to `op`, from the top, and the value that they start at."""
    value, chain = op.operands[0], list[Operation]()
    while isinstance(above := value.owner, kinds) and len(chain) < MAX_RUN:
        value, chain = above.operands[0], [above, *chain]
    return value, chain


def _cast_again(x: SSAValue, casts: Sequence[Operation], build: Builder) -> SSAValue:
    for cast in casts:
        x = build(ops.CastOp(x, to=tensor_of(cast.results[0]).dtype))
    return x


class _ConversionFusion(Fusion):
    stage = Stage.CLEAN
    exact = True


class RemoveCasts(_ConversionFusion):
    """cast to the same type, or a widening cast, data movement and the cast back -> no cast"""

    name = "CastRemovePass"
    root = ops.CastOp

    def rewrite(self, op: ops.CastOp, build: Builder) -> SSAValue | None:
        middle, dtype = tensor_of(op.x).dtype, tensor_of(op.y).dtype
        if middle is dtype:
            return op.x
        top, moves = _chain_above(op, (ops.TransDataOp, ops.Transposition, ops.ViewOp))
        first = producer(top, ops.CastOp)
        if not (moves and first and tensor_of(first.x).dtype is dtype):
            return None
        build.is_lossy = not can_skip(dtype, middle, dtype)
        allowed = can_skip(dtype, middle, dtype, build.options.allow_lossy_casts)
        require(allowed, f"{dtype} -> {middle} -> {dtype} changes values on the way")
        x, target = first.x, build.options.target
        for move in moves:
            require_sole_use(move.results[0], "a value between the casts")
            a, b = tensor_of(move.operands[0]), tensor_of(move.results[0])
            if not isinstance(move, ops.ViewOp) and has_kernel(target, type(move), a, b):
                kept = has_kernel(target, type(move), a.with_dtype(dtype), b.with_dtype(dtype))
                require(kept, f"{target} has no {move.name} kernel for {dtype}")
            x = build(type(move)(x, *move.operands[1:], to=b.layout, **move.properties))  # pyright: ignore
        return x


class InverseConversions(_ConversionFusion):
    """trans_data, any casts, and the trans_data back -> the casts alone [any format]"""

    name = "TransOpSymmetryEliminationPass"
    root = ops.TransDataOp

    def rewrite(self, op: ops.TransDataOp, build: Builder) -> SSAValue | None:
        layout = layout_of(op.y)
        if layout_of(op.x) == layout:
            return op.x
        top, casts = _chain_above(op, (ops.CastOp,))
        first = producer(top, ops.TransDataOp)
        if not first or layout_of(first.x) != layout:
            return None
        for cast in casts:
            require_sole_use(cast.results[0], "a cast between the conversions")
        return _cast_again(first.x, casts, build)


class TransposeIntoTransData(_ConversionFusion):
    """trans_data(layout transpose(x)) -> trans_data(x) [the target has the kernel]"""

    name = "TransposeTransDataPass"
    root = ops.TransDataOp

    def rewrite(self, op: ops.TransDataOp, build: Builder) -> SSAValue | None:
        transpose = producer(op.x, ops.Transposition)
        if not (transpose and is_layout_transpose(transpose)):
            return None
        x, y, target = tensor_of(transpose.x), tensor_of(op.y), build.options.target
        require(y.layout.origin != "ND", "an ND end would keep the transposed order")
        if x.layout == y.layout:
            return transpose.x
        kernel = has_kernel(target, ops.TransDataOp, x, y)
        require(kernel, f"{target} has no kernel for the direct conversion")
        return build(ops.TransDataOp(transpose.x, to=y.layout))


class SharedTransData(_ConversionFusion):
    """equal trans_datas of one value, each behind any casts -> one, ahead of the casts"""

    name = "SameTransdataBreadthFusionPass"
    root = ops.TransDataOp
    finds_twins = True

    def rewrite(self, op: ops.TransDataOp, build: Builder) -> Sequence[SSAValue] | None:
        source, casts = _chain_above(op, (ops.CastOp,))
        if not all(cast.results[0].has_one_use() for cast in casts):
            return None
        layout = layout_of(op.y)
        if not (first := build.sweep.twin((self.name, source, layout), op)):
            return None
        start, first_casts = _chain_above(first, (ops.CastOp,))
        if start is not source or not (casts or first_casts):
            return None
        shared = first.results[0]
        if first_casts:
            x, target = tensor_of(source), build.options.target
            kernel = has_kernel(target, ops.TransDataOp, x, x.with_layout(layout))
            require(kernel, f"{target} has no trans_data kernel for {x.dtype}")
            build.before(first)
            shared = build(ops.TransDataOp(source, to=layout))
            build.replace(first.results[0], _cast_again(shared, first_casts, build))
            build.before(op)
        return [_cast_again(shared, casts, build)]
