"""A mean that is spelled as a sum over its count, as JAX writes every mean."""

import numpy as np
from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import F32
from ascend_dialect.ir.dims import Dim, product
from ascend_dialect.ir.tensors import tensor_of
from ascend_passes.engine.builder import Builder, require
from ascend_passes.matching import constant_ints, known, producer, scalar
from ascend_passes.patterns import Constant, Match, Op, Value
from ascend_passes.patterns.rule import Rule


def _computed_size(value: SSAValue, build: Builder) -> Dim | None:
    """The size that a float stands for. A 16-bit float may not hold it."""
    cast = producer(value, ops.CastOp)
    elements = build.tensor(cast.x if cast else value).elements or ()
    return elements[0] if len(elements) == 1 and tensor_of(value).dtype.holds(F32) else None


def _is_inverse(number: float, count: int, match: Match) -> bool:
    """Whether the number is 1 / count, rounded once, and not among the dtype's subnormals."""
    is_nearest = float(np.array(1 / count).astype(match.dtype.numpy)) == number
    return is_nearest and not match.expecting("the factor", number, 1 / count).flaw


class SumToMean(Rule):
    """reduce_sum(x) / n, or * (1 / n) -> reduce_mean(x) [floats; n is the number of addends]"""

    name = "SumToMeanFusionPass"
    total, n = Op(ops.ReduceSumOp, Value(), Constant()).called("the sum"), Value()
    pattern = Op((ops.RealDivOp, ops.MulOp), total, n)

    def rewrite(self, match: Match, build: Builder) -> SSAValue | None:
        total, divides = match.op(self.total), isinstance(match.root, ops.RealDivOp)
        number = scalar(match[self.n])
        given = _computed_size(match[self.n], build) if number is None and divides else number
        if given is None or not match.dtype.is_float:
            return None
        shape = known(build.tensor(total.x).shape, "the input's rank is unknown")
        axes = known(constant_ints(total.axes), "the axes are not constant")
        count = product(shape[axis] for axis in total.reduced_axes(axes, len(shape)))
        require(count != 0, "the sum is empty")
        if divides:
            require(given == count, "the divisor is not known to be the number of addends")
        else:
            is_mean = number and isinstance(count, int) and _is_inverse(number, count, match)
            require(is_mean, "the factor is not known to be 1 over the number of addends")
        result = build.tensor(match.root.y)
        require(result.is_like(build.tensor(total.y)), "a broadcast may widen the result")
        if number is None:
            build.may_cut_edges()
        return build(ops.ReduceMeanOp(total.x, total.axes, to=match.dtype, **total.properties))
