"""CANN's passes that quantise a step's keys or values as they are written into a cache."""

from collections.abc import Sequence

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import I4, I32
from ascend_passes import Builder, Rule, require
from ascend_passes.matching import known, stops_reading
from ascend_passes.patterns import Chain, Match, Op, Optional, Pattern, Value

x, indices, scale, offset = Value(), Value(), Value(), Value()
cache, scales, offsets = Value(), Value(), Value()

_WIDEST_ROW = 14960
"""What the kernel of dynamic_quant_update_scatter_v2 can hold at once."""


class QuantScatter(Rule):
    """scatter(cache, i, ascend_quant_v2(x)) -> quant_update_scatter(cache, i, x) [an inner axis]"""

    name = "AscendQuantV2ScatterFusionPass"
    quant = Op(ops.AscendQuantV2Op, x, scale, Optional(offset), sqrt_mode=False, round_mode="round")
    pattern = Op(ops.ScatterOp, cache, indices, quant.called("the quantised step"), reduce="update")
    targets = ("950",)
    exact = True

    def rewrite(self, match: Match, build: Builder) -> SSAValue:
        rank = known(build.tensor(match[x]).rank, "x has no rank")
        require(
            match.op(self.quant).axis in (-1, rank - 1), "the scales are not along the last axis"
        )
        operands = (match.get(each) for each in (cache, indices, x, scale, offset))
        return build(
            ops.QuantUpdateScatterOp(*operands, axis=match.root.axis, reciprocal_scale=True)
        )


def _bitcast_of_views(source: Pattern) -> Pattern:
    return Op(ops.BitcastOp, Chain(ops.ViewOp, source, least=0))


class Int4Scatter(Rule):
    """a scatter of each result of dynamic_quant_v2 -> dynamic_quant_update_scatter_v2 [i4]"""

    name = "DynamicQuantUpdateScatterV2FusionPass"
    y, row_scale, row_offset = Op(ops.DynamicQuantV2Op, x).results(3)
    words = _bitcast_of_views(y)
    writes = (
        Op(ops.ScatterOp, cache, indices, Chain(ops.ViewOp, words, least=0), reduce="update"),
        Op(ops.ScatterOp, scales, indices, row_scale, reduce="update"),
        Op(ops.ScatterOp, offsets, indices, Op(ops.NegOp, row_offset), reduce="update"),
    )
    pattern = (_bitcast_of_views(writes[0]), *writes[1:])
    targets = ("910b", "A3", "950")
    exact = True

    def rewrite(self, match: Match, build: Builder) -> Sequence[SSAValue]:
        step, words = build.tensor(match[x]), build.tensor(match[cache])
        width, shape = known(step.shape, "x has no rank")[-1], words.shape or ()
        require(isinstance(width, int) and width <= _WIDEST_ROW, "a row is too wide, or dynamic")
        is_packed = (
            words.dtype is I32 and len(shape) == 4 and (shape[2], shape[3] * 8) == (1, width)
        )
        require(is_packed and match.dtype is I4, "the cache is not [B, S, 1, H] of i4, held in i32")
        for write in map(match.op, self.writes):
            new = known(build.tensor(write.updates).shape, "a step has no rank")
            require(write.axis % len(new) == 1 and new[1] == 1, "a scatter is not of one step")
        result = known(build.tensor(match.root.y).static_shape, "the cache's shape is dynamic")
        views = (op for op in match.ops if isinstance(op, ops.ViewOp))
        stops_reading(build, (sizes for op in views for sizes in op.operands[1:]))
        nibbles = build(ops.BitcastOp(match[cache], to=I4))
        nibbles = build(ops.ReshapeOp(nibbles, build.ints([0, 0, 1, -1])))
        lists = match[scales], match[offsets]
        are_alike = all(build.tensor(each).shape == shape[:2] for each in lists)
        require(are_alike, "the scales or the offsets may have another length than the cache")
        build(op := ops.DynamicQuantUpdateScatterV2Op(match[x], match[indices], nibbles, *lists))
        y = build(ops.ReshapeOp(op.y, build.ints(result)))
        return [y, *(build(ops.SqueezeOp(each, axis=[0])) for each in (op.scales, op.offsets))]
