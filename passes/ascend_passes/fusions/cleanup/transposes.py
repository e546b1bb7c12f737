"""Transposes that need not be made: in a row, or moving no data."""

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.ir.tensors import layout_of
from ascend_passes.engine.builder import Builder, require
from ascend_passes.engine.fusion import Fusion, Stage
from ascend_passes.fusions.cleanup.reshaping import view
from ascend_passes.fusions.conversions.chains import is_layout_transpose
from ascend_passes.matching import known, permutation_of, producer, transposed

_Transpose = ops.TransposeOp | ops.TransposeDOp


class _TransposeFusion(Fusion):
    root = (ops.TransposeOp, ops.TransposeDOp)
    stage = Stage.CLEAN
    exact = True


class ComposeTransposes(_TransposeFusion):
    """transpose(transpose(x)) -> transpose(x), or x [constant permutations]"""

    name = "TransposeMergePass"

    def rewrite(self, op: _Transpose, build: Builder) -> SSAValue | None:
        inner = producer(op.x, ops.Transposition)
        if not isinstance(inner, _Transpose):
            return None
        reason = "a permutation is not constant"
        first, second = known(permutation_of(inner), reason), known(permutation_of(op), reason)
        perm, layout = [first[axis] for axis in second], layout_of(op.y)
        if perm == sorted(perm) and layout == layout_of(inner.x):
            return inner.x
        return transposed(build, inner.x, perm, layout, like=op)


class RemoveUnchangedTranspose(_TransposeFusion):
    """transpose(x) -> x [only dimensions of 1 change places]"""

    name = "UnchangedTransposeRemovePass"

    def rewrite(self, op: _Transpose, build: Builder) -> SSAValue | None:
        perm, x = permutation_of(op), build.tensor(op.x)
        if perm is None or x.shape is None or x.layout != layout_of(op.y):
            return None
        return op.x if all(axis == i or x.shape[i] == 1 for i, axis in enumerate(perm)) else None


class UnitTransposeToReshape(_TransposeFusion):
    """transpose(x) -> reshape(x) [the dimensions other than 1 keep their order]"""

    name = "Dim1TransposeToSqueezePass"

    def rewrite(self, op: _Transpose, build: Builder) -> SSAValue | None:
        perm, shape = permutation_of(op), build.tensor(op.x).shape
        if perm is None or shape is None:
            return None
        moved = [axis for axis in perm if shape[axis] != 1]
        if moved != sorted(moved):
            return None
        require(not is_layout_transpose(op), "it converts between formats")
        reason = "the new shape is known only at run time"
        return known(view(build, op.x, build.tensor(op.y)), reason)
