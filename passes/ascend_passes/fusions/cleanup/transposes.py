"""Transposes that need not be made: in a row, or moving no data."""

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.formats import ND
from ascend_dialect.ir.tensors import layout_of
from ascend_passes.engine.builder import Builder, require
from ascend_passes.engine.fusion import Stage
from ascend_passes.matching import (
    is_layout_transpose,
    known,
    permutation_of,
    swapping_last,
    transposed,
)
from ascend_passes.patterns import Match, Op, Value
from ascend_passes.patterns.rule import Rule
from ascend_passes.reshaping import nonzero_dims, view

_TRANSPOSES = (ops.TransposeOp, ops.TransposeDOp)

x = Value()


class _TransposeRule(Rule):
    pattern = Op(_TRANSPOSES, x, ...)
    stage = Stage.CLEAN
    exact = True


class ComposeTransposes(_TransposeRule):
    """transpose(transpose(x)) -> transpose(x), or x [constant permutations]"""

    name = "TransposeMergePass"
    inner = Op(_TRANSPOSES, x, ...).shared()
    pattern = Op(_TRANSPOSES, inner, ...)

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        op, inner = match.root, match.op(self.inner)
        reason = "a permutation is not constant"
        first, second = known(permutation_of(inner), reason), known(permutation_of(op), reason)
        perm, layout = [first[axis] for axis in second], layout_of(op.y)
        if perm == sorted(perm) and layout == layout_of(inner.x):
            return inner.x
        return transposed(build, inner.x, perm, layout, like=op)


class TransposeBetweenReshapes(_TransposeRule):
    """reshape(transpose(reshape(x))) -> transpose(reshape(x)) [each keeps the matrices apart]"""

    name = "ReshapeTransposeMergePass"
    before = Op(ops.ViewOp, x, ...).shared()
    transpose = Op(_TRANSPOSES, before, ...).called("the transpose")
    pattern = Op(ops.ViewOp, transpose, ...)

    def rewrite(self, match: Match, build: Builder) -> SSAValue | None:
        op, transpose = match.root, match.op(self.transpose)
        result, matrices = build.tensor(op.y), build.tensor(transpose.y).shape or ()
        shape = result.shape or ()
        swaps = permutation_of(transpose) == swapping_last(len(matrices))
        if not (swaps and len(shape) > 1 and shape[-2:] == matrices[-2:] and result.layout == ND):
            return None
        build.may_cut_edges()
        before, perm = match.op(self.before), swapping_last(len(shape))
        nonzero = nonzero_dims(op, build) + nonzero_dims(before, build)
        source = view(build, match[x], result.with_shape(shape[axis] for axis in perm), nonzero)
        reason = "the new shape is known only at run time"
        return transposed(build, known(source, reason), perm, like=transpose)


class RemoveUnchangedTranspose(_TransposeRule):
    """transpose(x) -> x [only dimensions of 1 change places]"""

    name = "UnchangedTransposeRemovePass"

    def rewrite(self, match: Match, build: Builder) -> SSAValue | None:
        perm, source = permutation_of(match.root), build.tensor(match[x])
        if perm is None or source.shape is None or source.layout != layout_of(match.root.y):
            return None
        stays = all(axis == i or source.shape[i] == 1 for i, axis in enumerate(perm))
        return match[x] if stays else None


class UnitTransposeToReshape(_TransposeRule):
    """transpose(x) -> reshape(x) [the dimensions other than 1 keep their order]"""

    name = "Dim1TransposeToSqueezePass"

    def rewrite(self, match: Match, build: Builder) -> SSAValue | None:
        op = match.root
        perm, shape = permutation_of(op), build.tensor(op.x).shape
        if perm is None or shape is None:
            return None
        moved = [axis for axis in perm if shape[axis] != 1]
        if moved != sorted(moved):
            return None
        require(not is_layout_transpose(op), "it converts between formats")
        reason = "the new shape is known only at run time"
        return known(view(build, op.x, build.tensor(op.y)), reason)
