"""Splits and concat. SplitVD is only read: it has no kernel for dynamic shapes or 950."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import I32
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops.fused import Body
from ascend_tools.ge.ops.table import Implied, Tolerated, lowers, prototype, same_names

same_names("SplitVD", "x", "y*", {"num_split": Implied(lambda op: len(op.results))})
same_names("SplitV", "x size_splits split_dim", "y*")
same_names("Split", "split_dim x", "y*", {"uneven": Tolerated()}, when=lambda op: not op.uneven)

_COUNT = {"N": Implied(lambda op: len(op.xs))}
same_names("Concat", "concat_dim x*", "y", _COUNT)
prototype("ConcatV2", ops.ConcatOp, "x* concat_dim", "y", _COUNT, first_operand_last=True)


@lowers(ops.SplitVDOp)
def _split_v_d(op: ops.SplitVDOp, build: Body) -> Sequence[SSAValue]:
    sizes, axis = op.size_splits, op.split_dim
    if 0 in sizes:  # GE's op has no empty pieces.
        bounds = pairwise(accumulate(sizes, initial=0))
        return [build.strided_slice_v2(op.x, [a], [b], [axis], [1]) for a, b in bounds]
    return build.split_v(op.x, sizes, build.scalar(axis, I32), num_split=len(sizes))


@lowers(ops.SplitOp)
def _split(op: ops.SplitOp, build: Body) -> Sequence[SSAValue] | None:
    if op.uneven or tensor_of(op.split_dim).dtype is I32:
        return None
    return build.split(build.cast(op.split_dim, I32), op.x, num_split=op.num_split)
