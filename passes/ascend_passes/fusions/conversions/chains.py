"""Chains of casts and format conversions, as at most one of each."""

from __future__ import annotations

from itertools import pairwise

from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import F16
from ascend_dialect.ir.dims import differ
from ascend_dialect.ir.tensors import Tensor, tensor_of
from ascend_dialect.targets import Target
from ascend_passes.engine.builder import Builder, Declined, require
from ascend_passes.engine.fusion import Fusion, Stage
from ascend_passes.fusions.conversions.lossless import shortest_chain
from ascend_passes.matching import is_layout_transpose
from ascend_passes.patterns import Chain, Match, Value
from ascend_passes.patterns.control_edges import dying, relink
from ascend_passes.patterns.match import Search
from ascend_passes.patterns.search import matches

_NO_GAIN = "the path would not get shorter"
_FORMATS = ("NCHW", "NHWC", "NC1HWC0", "FRACTAL_Z")


def _is_conversion(op: object) -> bool:
    return isinstance(op, ops.CastOp | ops.TransDataOp) or is_layout_transpose(op)


def has_kernel(target: Target, kind: type[Operation], x: Tensor, y: Tensor) -> bool:
    if kind is ops.TransDataOp:
        return target.has_trans_data(x.dtype, x.layout, y.layout)
    if kind is ops.CastOp:
        return target.has_kernel("Cast", (x.dtype, "*"), (y.dtype, "*"))
    name = "Transpose" if kind is ops.TransposeOp else "TransposeD"
    return target.has_kernel(name, (x.dtype, "ND"), (y.dtype, "ND"))


class ConversionChain(Fusion):
    """casts, trans_datas and layout transposes -> one cast and one trans_data at most"""

    name = "TransOpWithoutReshapeFusionPass"
    root = (ops.CastOp, ops.TransDataOp, ops.TransposeOp, ops.TransposeDOp)
    stage = Stage.CLEAN
    exact = True
    source = Value()
    run = Chain(root, source, where=_is_conversion)

    def rewrite(self, op: Operation, build: Builder) -> SSAValue | None:
        reason = None
        for match in matches([self.run], Search(op, build.sweep, through_control_edges=True)):
            if len(match.ops) == 1 and op.operands[0].type != op.results[0].type:
                break
            try:
                steps = self._plan(match, build)
            except Declined as declined:
                # The shortest run's is the most to the point, unless it had nothing to gain.
                reason = reason if reason and str(declined) == _NO_GAIN else declined
                continue
            x = relink(match, match[self.source], build)
            for kind, to in steps:
                x = build(kind(x, to=to))
            return x
        if reason:
            raise reason
        return None

    def _plan(self, match: Match, build: Builder) -> list[tuple[type[ops.TypedOp], Tensor]]:
        """The conversions that replace the run, each with the dtype and layout that it gives."""
        old = match.chain(self.run)
        types = [tensor_of(match[self.source]), *(tensor_of(op.results[0]) for op in old)]
        first, last = types[0], types[-1]
        require(first.rank is not None, "the source's rank is unknown")
        for op, pair in zip(old, pairwise(types)):
            for format in () if isinstance(op, ops.CastOp) else (x.layout.format for x in pair):
                require(format in _FORMATS, f"conversions from or to {format} do not take part")
        if first.layout.format == last.layout.format:
            same = first.layout == last.layout and not any(
                map(differ, first.shape or (), last.shape or ())
            )
            require(same, "the ends have the same format, but not the same shape")
        dtypes = shortest_chain((x.dtype for x in types), build.options.allow_lossy_casts)
        require(len(dtypes) <= 2, f"{' -> '.join(map(str, dtypes))} changes values on the way")

        steps: list[tuple[type[ops.TypedOp], Tensor]] = []
        cast_first = last.dtype is F16 and first.dtype is not F16
        if cast_first:
            steps.append((ops.CastOp, first.with_dtype(F16)))
        if first.layout != last.layout:
            steps.append((ops.TransDataOp, last if cast_first else last.with_dtype(first.dtype)))
        if first.dtype is not last.dtype and not cast_first:
            steps.append((ops.CastOp, last))

        require(len(steps) < len(old), _NO_GAIN)
        going = set(dying(match)).intersection(old)
        require(
            len(steps) <= len(going), "other paths need these conversions, so ops would be added"
        )
        target = build.options.target
        before = sum(
            not has_kernel(target, type(op), *pair) for op, pair in zip(old, pairwise(types))
        )
        inputs = [first, *(to for _, to in steps)]
        after = sum(not has_kernel(target, kind, x, to) for (kind, to), x in zip(steps, inputs))
        require(after <= before, f"{target} has no kernel for the direct conversion")
        build.is_lossy = len(shortest_chain(x.dtype for x in types)) > 2
        return steps
