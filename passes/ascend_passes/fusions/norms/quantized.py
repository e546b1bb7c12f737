"""An RMS norm of a sum, with the quantisers that read it."""

from collections.abc import Sequence
from typing import TypeVar

from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import BF16, F16, F32, I8
from ascend_dialect.ops.dynamic_quant import MAX_ADDENDS
from ascend_passes import Builder, Rule, Stage, require
from ascend_passes.matching import is_constant, known
from ascend_passes.patterns import Chain, Match, Op, Property, Value
from ascend_passes.reshaping import view

x1, x2, gamma, epsilon = Value(), Value(), Value(), Property()

_Op = TypeVar("_Op", bound=Operation)


def _readers(value: SSAValue, kind: type[_Op], build: Builder) -> list[_Op]:
    """The ops of one kind in the root's block whose first operand is `value`, in their order."""
    users = [use.operation for use in value.uses if use.index == 0]
    found = [op for op in users if isinstance(op, kind) and op.parent is build.root.parent]
    return build.sweep.order.sorted(found)


def _smoothing(
    match: Match, quantisers: Sequence[ops.DynamicQuantOp], build: Builder
) -> list[SSAValue]:
    """The quantisers' smoothing scales, under the conditions that both fused ops have."""
    require(match.dtype in (F16, BF16), "the norm is not in f16 or bf16")
    weights = build.tensor(match[gamma])
    require(weights.rank == 1 and weights.dtype is match.dtype, "gamma is not a list in x's dtype")
    return [op.smooth_scales for op in quantisers if op.smooth_scales]


class AddRmsNormQuant(Rule):
    """cast and dynamic_quant of add_rms_norm -> add_rms_norm_dynamic_quant_v2 [a cast to f32]"""

    name = "AddRmsNormDynamicQuantV2FusionPass"
    targets = ("910b", "950")
    stage = Stage.LATE
    exact = True
    pattern = Op(ops.AddRmsNormOp, x1, x2, gamma, epsilon=epsilon)

    def rewrite(self, match: Match, build: Builder) -> Sequence[SSAValue] | None:
        y = match.root.y
        casts, quantisers = _readers(y, ops.CastOp, build), _readers(y, ops.DynamicQuantOp, build)
        if not (casts and quantisers):
            return None
        known_users = {*casts[:1], *quantisers[:2], match.root.parent.last_op}
        require(all(use.operation in known_users for use in y.uses), "the norm has other users")
        require(build.tensor(casts[0].y).dtype is F32, "the cast is not to f32")
        smooth = _smoothing(match, quantisers, build)
        require(len(quantisers) == 1 or len(smooth) == 2, "of two quantisers, one does not smooth")
        dtype, *others = {build.tensor(op.y).dtype for op in quantisers}
        require(not others, "the quantisers give different dtypes")
        operands = match[x1], match[x2], match[gamma], *smooth
        build(new := ops.AddRmsNormDynamicQuantV2Op(*operands, to=dtype, epsilon=match[epsilon]))
        for op, codes, scale in zip(quantisers, (new.y1, new.y2), (new.scale1, new.scale2)):
            build.replace(op.y, codes)
            build.replace(op.scale, scale)
        build.replace(casts[0].y, new.y3)
        return new.y4, new.x


class MultiAddRmsNormQuant(Rule):
    """dynamic_quant of add_rms_norm of up to 4 adds -> multi_add_rms_norm_dynamic_quant [to i8]"""

    name = "MultiAddRmsNormDynamicQuantFusionPass"
    targets = ("910b", "A3")
    stage = Stage.LATE
    exact = True
    adds = Chain(ops.AddOp, x1, least=0)
    pattern = Op(ops.AddRmsNormOp, adds, x2, gamma, epsilon=epsilon)

    def rewrite(self, match: Match, build: Builder) -> Sequence[SSAValue] | None:
        source = match.root.y
        reshapes = _readers(source, ops.ViewOp, build) if source.has_one_use() else ()
        if reshapes and all(map(is_constant, reshapes[0].operands[1:])):
            source = reshapes[0].results[0]
        found = _readers(source, ops.DynamicQuantOp, build)
        addends = [match[x1], *(add.operands[1] for add in match.chain(self.adds)), match[x2]]
        total = build.tensor(match.root.x)
        is_even = all(build.tensor(each).is_like(total) for each in addends)
        if not found or len(addends) > MAX_ADDENDS or (match.chain(self.adds) and not is_even):
            return None  # A shorter chain is tried next.
        found = [op for op in found if build.tensor(op.y).dtype is I8]
        quantisers = [op for op in found if op.smooth_scales][:2] or found[:1]
        require(quantisers, "the codes are not i8")
        width = (build.tensor(source).shape or ())[-1:]
        require(width == (total.shape or ())[-1:], "the reshape changes the last axis")
        operands = *addends, match[gamma], *_smoothing(match, quantisers, build)
        build(new := ops.MultiAddRmsNormDynamicQuantOp(*operands, epsilon=match[epsilon]))
        for op, results in zip(quantisers, ((new.y1, new.scale1), (new.y2, new.scale2))):
            for old, value in zip(op.results, results):
                if source is not match.root.y:
                    value = known(view(build, value, build.tensor(old)), "a shape is dynamic")
                build.replace(old, value)
        return new.y, new.x
