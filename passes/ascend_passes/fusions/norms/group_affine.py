"""A constant scale or offset after a group norm, folded into its parameters."""

import numpy as np
from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.ir.tensors import Array
from ascend_passes.engine.builder import Builder, require
from ascend_passes.matching import constant, known
from ascend_passes.patterns import Constant, Match, Op, Value
from ascend_passes.patterns.rule import Rule

x, other = Value(), Constant()
gamma, beta = Constant("the scale is not constant"), Constant("the offset is not constant")


def with_term(
    old: list[Array], op: ops.TypedOp, operand: SSAValue, x: SSAValue, build: Builder
) -> list[Array]:
    """The gamma and beta of x's group norm, after `op` has multiplied or added a constant."""
    source, term = build.tensor(x), constant(operand, "the operand")
    dims = known(source.shape, "the input's rank is unknown")
    shape = (known(dims[1] if isinstance(dims[1], int) else None, "the channels are dynamic"),)
    require(build.tensor(op.results[0]).is_like(source), "a broadcast may widen the result")
    spread = (1,) * term.ndim + shape + (1,) * (len(dims) - 2)
    fits = all(a in (1, b) for a, b in zip(term.shape[::-1], spread[::-1]))
    require(fits, "the constant varies along other axes than the parameters")
    term = np.broadcast_to(term, spread).reshape(shape).astype(np.float64)
    require(all(each.size for each in old), "a parameter is empty")
    scale, offset = (np.repeat(a, term.size // a.size).reshape(shape).astype(float) for a in old)
    with np.errstate(all="ignore"):
        is_product = isinstance(op, ops.MulOp)
        exact: list[Array] = [scale * term, offset * term] if is_product else [scale, offset + term]
        new = [each.astype(was.dtype) for each, was in zip(exact, old)]
        for a, b in zip(new, exact):
            error = np.abs(a.astype(float) - b)
            require(np.all(error <= np.abs(b) * 2.0**-23), "the new parameters would be rounded")
    return new


class GroupNormAffine(Rule):
    """group_norm(x) * c or + c -> group_norm(x) [c is constant, one for each channel]"""

    name = "GroupNormAffineFusionPass"
    norm = Op(ops.GroupNormOp, x, gamma, beta)
    pattern = Op((ops.MulOp, ops.AddOp), norm, other)

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        old = [constant(match[each], "a parameter") for each in (gamma, beta)]
        new = with_term(old, match.root, match[other], match[x], build)
        parameters, op = map(build.const, new), match.op(self.norm)
        return build(ops.GroupNormOp(match[x], *parameters, num_groups=op.num_groups, eps=op.eps))
