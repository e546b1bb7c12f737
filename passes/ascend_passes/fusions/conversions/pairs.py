"""GE's smaller clean-ups of casts and format conversions."""

from collections.abc import Sequence

from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.ir.tensors import layout_of, tensor_of
from ascend_passes.engine.builder import Builder, require
from ascend_passes.engine.fusion import Fusion, Stage
from ascend_passes.fusions.conversions.chains import has_kernel
from ascend_passes.fusions.conversions.lossless import can_skip
from ascend_passes.matching import is_layout_transpose, producer, require_sole_use
from ascend_passes.patterns import Chain, Match, OneOf, Op, Value
from ascend_passes.patterns.chain import MAX_CHAIN
from ascend_passes.patterns.rule import Rule

x = Value()


def _casts_above(op: Operation) -> tuple[SSAValue, list[Operation]]:
    """The casts that lead to `op`, from the top, and the value that they start at."""
    value, casts = op.operands[0], list[Operation]()
    while (cast := producer(value, ops.CastOp)) and len(casts) < MAX_CHAIN:
        value, casts = cast.x, [cast, *casts]
    return value, casts


def _cast_again(x: SSAValue, casts: Sequence[Operation], build: Builder) -> SSAValue:
    for cast in casts:
        x = build(ops.CastOp(x, to=tensor_of(cast.results[0]).dtype))
    return x


class _ConversionRule(Rule):
    shares = takes_blocked = True
    stage = Stage.CLEAN
    exact = True


class RemoveCasts(_ConversionRule):
    """cast to the same type, or a widening cast, data movement and the cast back -> no cast"""

    name = "CastRemovePass"
    moves = Chain((ops.TransDataOp, ops.Transposition, ops.ViewOp), Op(ops.CastOp, x))
    pattern = Op(ops.CastOp, OneOf(x, moves))

    def rewrite(self, match: Match, build: Builder) -> SSAValue | None:
        middle, dtype = tensor_of(match.root.x).dtype, match.dtype
        if tensor_of(match[x]).dtype is not dtype:
            return None
        if self.moves not in match:
            return match[x]
        build.is_lossy = not can_skip(dtype, middle, dtype)
        allowed = can_skip(dtype, middle, dtype, build.options.allow_lossy_casts)
        require(allowed, f"{dtype} -> {middle} -> {dtype} changes values on the way")
        y, target = match[x], build.options.target
        for move in match.chain(self.moves):
            require_sole_use(move.results[0], "a value between the casts")
            a, b = tensor_of(move.operands[0]), tensor_of(move.results[0])
            if not isinstance(move, ops.ViewOp) and has_kernel(target, type(move), a, b):
                kept = has_kernel(target, type(move), a.with_dtype(dtype), b.with_dtype(dtype))
                require(kept, f"{target} has no {move.name} kernel for {dtype}")
            y = build(type(move)(y, *move.operands[1:], to=b.layout, **move.properties))  # pyright: ignore
        return y


class InverseConversions(_ConversionRule):
    """trans_data, any casts, and the trans_data back -> the casts alone [any format]"""

    name = "TransOpSymmetryEliminationPass"
    casts = Chain(ops.CastOp, Op(ops.TransDataOp, x), least=0)
    pattern = Op(ops.TransDataOp, OneOf(x, casts))

    def rewrite(self, match: Match, build: Builder) -> SSAValue | None:
        if layout_of(match[x]) != layout_of(match.root.y):
            return None
        casts = match.chain(self.casts) if self.casts in match else ()
        for cast in casts:
            require_sole_use(cast.results[0], "a cast between the conversions")
        return _cast_again(match[x], casts, build)


class TransposeIntoTransData(_ConversionRule):
    """trans_data(layout transpose(x)) -> trans_data(x) [the target has the kernel]"""

    name = "TransposeTransDataPass"
    transpose = Op(ops.Transposition, x, ...)
    pattern = Op(ops.TransDataOp, transpose)

    def rewrite(self, match: Match, build: Builder) -> SSAValue | None:
        if not is_layout_transpose(match.op(self.transpose)):
            return None
        source, y, target = tensor_of(match[x]), tensor_of(match.root.y), build.options.target
        require(y.layout.origin != "ND", "an ND end would keep the transposed order")
        if source.layout == y.layout:
            return match[x]
        kernel = has_kernel(target, ops.TransDataOp, source, y)
        require(kernel, f"{target} has no kernel for the direct conversion")
        return build(ops.TransDataOp(match[x], to=y.layout))


class SharedTransData(Fusion):
    """equal trans_datas of one value, each behind any casts -> one, ahead of the casts"""

    name = "SameTransdataBreadthFusionPass"
    root = ops.TransDataOp
    stage = Stage.CLEAN
    exact = True
    finds_twins = True

    def rewrite(self, op: ops.TransDataOp, build: Builder) -> Sequence[SSAValue] | None:
        source, casts = _casts_above(op)
        if not all(cast.results[0].has_one_use() for cast in casts):
            return None
        layout = layout_of(op.y)
        if not (first := build.sweep.twin((self.name, op.parent, source, layout), op)):
            return None
        start, first_casts = _casts_above(first)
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
