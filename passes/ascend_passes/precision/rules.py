"""What is settled before any input is seen: which ops may be lowered, and why others may not."""

from __future__ import annotations

from enum import Enum

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue
from xdsl.utils.exceptions import VerifyException

from ascend_dialect import ops
from ascend_dialect.analysis.facts import Facts
from ascend_dialect.dtypes import BF16, F16
from ascend_dialect.formats import TILE
from ascend_dialect.ir.tensors import Tensor, layout_of, tensor_of
from ascend_dialect.ops.traits import Cube, KeepsPrecision, Kernel, Quantizes, has
from ascend_dialect.targets import Target
from ascend_passes.compile_time import Weights
from ascend_passes.precision.exact import ExactArithmetic
from ascend_passes.precision.operands import follows, is_wide, lowered_dtype
from ascend_passes.precision.ranges import out_of_range


class Reason(Enum):
    """Why a rule keeps an op out of f16."""

    UNKNOWN = "it is opaque"
    NO_KERNEL = "it has no f16 kernel"
    SELECTS = "it is a running sum, or picks elements by their values"
    QUANTIZED = "it quantises, or stands between quantisation ops"
    BF16 = "it rounds to bf16 on purpose"
    TILES = "its storage format is for f32"
    SUMS = "it scales down the sums of a quantised product"
    INDEX = "it computes sizes or indices"
    PHASE = "it computes a sine or cosine, or its angle"
    POSITION = "it computes on positions or counts"
    NORM = "it computes with the squares in a norm"
    CONSTANT = "a constant that f16 cannot hold reaches it"


def _with_dtypes(op: Operation, inputs: list[Tensor]) -> list[Tensor]:
    return [x._replace(dtype=F16) if low else x for x, low in zip(inputs, follows(op))]


def _infers_f16(op: ops.TypedOp) -> bool:
    """Whether the op's shape rule allows it. That of `float_status`, for one, does not."""
    if has(op, Cube) or isinstance(op, ops.CastOp):
        return True
    try:
        results = op.infer_results(_with_dtypes(op, op.local_inputs()))
    except VerifyException:
        return False
    return [y.dtype for y in results] == [lowered_dtype(y) for y in op.results]


def has_kernel_for(op: ops.TypedOp, target: Target | None, inputs: list[Tensor]) -> bool:
    """By its `Kernel` traits. On a target that lacks the op, any other target's kernel counts."""
    targets = [target] if target and target in op.targets() else op.targets()
    return not targets or any(op.why_no_kernel(each, inputs) is None for each in targets)


class Rules:
    """The static rules, applied to one module.

    With `before_layouts`, an op in a blocked format for f32 is lowered too, since its format
    will be chosen anew.
    """

    def __init__(self, module: ModuleOp, target: Target | None, before_layouts: bool) -> None:
        self.target, self._before_layouts, self._facts = target, before_layouts, Facts()
        self.weights = Weights(module.walk())
        self.graph = [op for op in module.walk() if op not in self.weights.ops]
        wide = [op for op in self.graph if any(map(is_wide, (*op.operands, *op.results)))]
        self.kept: dict[Operation, Reason] = {
            op: reason for op in wide if not op.regions and (reason := self._own_reason(op))
        }
        typed = [op for op in wide if isinstance(op, ops.TypedOp) and op not in self.kept]
        self.f16_only = {op for op in typed if not self._has_kernel(op, lowered=False)}
        """The fused ops whose kernels take f16, and not their present dtype."""
        exact = ExactArithmetic(self.graph, self.weights, self.f16_only)
        reached, huge = out_of_range(self.graph, self.weights, self.f16_only)
        self.huge: set[SSAValue] = huge
        """The values that are beyond f16's range by design, as masks are."""
        for reason, found in (
            (Reason.SUMS, exact.dequantisation()),
            (Reason.INDEX, exact.indices()),
            (Reason.PHASE, exact.phases()),
            (Reason.NORM, exact.norms()),
            (Reason.CONSTANT, reached),
            (Reason.POSITION, exact.positions()),
        ):
            for op in typed:
                if op in found and op not in self.f16_only:
                    self.kept.setdefault(op, reason)
        self.reached = reached
        """The ops that a constant beyond f16's range reaches."""
        self.lowerable = [op for op in typed if op not in self.kept]

    def _has_kernel(self, op: ops.TypedOp, lowered: bool) -> bool:
        if not has(op, Kernel):
            return True
        inputs = [self._facts(x) for x in op.operands]
        now = has_kernel_for(op, self.target, inputs)
        then = has_kernel_for(op, self.target, _with_dtypes(op, inputs))
        return (then if lowered else now) or not (now or then)

    def _own_reason(self, op: Operation) -> Reason | None:
        if not isinstance(op, ops.TypedOp):
            return Reason.UNKNOWN if isinstance(op, ops.OpaqueOp) else None
        is_marked = has(op, Cube) and any(has(x.owner, Quantizes) for x in op.operands)
        if is_marked or has(op, Quantizes) or isinstance(op, ops.QuantizedOp):
            return Reason.QUANTIZED
        if has(op, KeepsPrecision):
            return Reason.SELECTS
        is_bf16_cast = isinstance(op, ops.CastOp) and tensor_of(op.y).dtype is BF16
        if is_bf16_cast and any(isinstance(u.operation, ops.CastOp) for u in op.results[0].uses):
            return Reason.BF16
        layouts = [layout_of(x) for x in (*op.operands, *op.results) if is_wide(x)]
        if not self._before_layouts and any(x.is_blocked and x.c0 != TILE for x in layouts):
            return Reason.TILES
        return None if _infers_f16(op) and self._has_kernel(op, lowered=True) else Reason.NO_KERNEL
