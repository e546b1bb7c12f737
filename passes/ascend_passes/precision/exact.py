"""The arithmetic that f16 makes wrong whatever the inputs are, found from the graph's structure."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Sequence

from xdsl.ir import Block, Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import BOOL, I32, I64
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops.base import operands_in
from ascend_dialect.ops.traits import (
    BoundedResult,
    ConvertsDType,
    Cube,
    FormatBound,
    KeepsSmall,
    Periodic,
    Role,
    has,
)
from ascend_dialect.reference.execute import flows
from ascend_passes.compile_time import Weights
from ascend_passes.engine.effects import producers
from ascend_passes.precision.operands import hands_on, is_wide, lowered_operands

_SCALINGS = ops.MulOp, ops.RealDivOp
_LINEAR = *_SCALINGS, ops.AddOp, ops.SubOp, ops.NegOp, ops.FloorModOp, ops.ModOp
_SUMS = ops.ReduceMeanOp, ops.ReduceSumOp, ops.GlobalAveragePoolOp


def _is_outer_product(op: Operation) -> bool:
    """Whether `op` is a product that sums nothing, as of positions and frequencies."""
    if isinstance(op, ops.EinsumOp):
        return all(tensor_of(x).rank == 1 for x in op.operands)
    if not isinstance(op, ops.ProductOp):
        return False
    sides = zip((op.x1, op.x2), (op.transposed[0], not op.transposed[1]))
    return any((tensor_of(x).shape or (0, 0))[-2 if flipped else -1] == 1 for x, flipped in sides)


def _is_integer(value: SSAValue) -> bool:
    return tensor_of(value).dtype in (I32, I64)


class ExactArithmetic:
    """Each method finds the ops of one kind. Those in `f16_only` have no other kernel."""

    def __init__(
        self, graph: Sequence[Operation], weights: Weights, f16_only: Container[Operation]
    ) -> None:
        self.graph, self.weights, self.f16_only = graph, weights, f16_only
        self.sources: dict[SSAValue, list[SSAValue]] = {}
        """For each argument of a region, and each result of its op, the values that it may be."""
        for op in graph:
            for source, value in flows(op):
                self.sources.setdefault(value, []).append(source)

    def _is_light(self, op: Operation) -> bool:
        """Whether `op` is modelled, and neither a cube op, a pooling nor a batch norm."""
        if not isinstance(op, ops.TypedOp | ops.DependOp) or op in self.f16_only:
            return False
        return not has(op, FormatBound, Cube) or _is_outer_product(op)

    def _back(self, values: Iterable[SSAValue], goes: Callable[[SSAValue], bool]) -> set[Operation]:
        """The light ops that compute `values`, as far back as `goes` holds for their results."""
        found: set[Operation] = set()
        seen: set[SSAValue] = set()
        pending = list(values)
        while pending:
            if (value := pending.pop()) in seen or not goes(value):
                continue
            seen.add(value)
            pending += self.sources.get(value, ())
            for op in filter(self._is_light, producers([value])):
                found.add(op)
                pending += lowered_operands(op)
        return found

    def _with_sources(self, found: set[Operation]) -> set[Operation]:
        """These ops, and those that compute their float operands, back to the nearest cube op."""
        return found | self._back((x for op in found for x in lowered_operands(op)), is_wide)

    def indices(self) -> set[Operation]:
        """The ops whose floats become sizes or indices, or decide when a loop ends."""
        found: set[Operation] = set()
        for op in filter(self._is_light, self.graph):
            makes_indices = has(op, ConvertsDType) and _is_integer(op.results[0])
            if makes_indices or any(map(is_wide, operands_in(op, Role.SIZES))):
                found.add(op)
            found |= self._back(operands_in(op, Role.INDEX), is_wide)
        conditions = (op.carried[0].next for op in self.graph if isinstance(op, ops.LoopOp))
        found |= self._back(conditions, lambda value: tensor_of(value).dtype is BOOL)
        return self._with_sources(found)

    def positions(self) -> set[Operation]:
        """The ops that compute, in floats, on nothing but integers and constants."""
        found: set[Operation] = set()
        counts: set[SSAValue] = set()
        for op in filter(self._is_light, self.graph):
            data = [x for x in lowered_operands(op) if is_wide(x) and x not in self.weights]
            starts = has(op, ConvertsDType) and _is_integer(op.operands[0])
            if starts or isinstance(op, ops.RangeOp) or (data and counts.issuperset(data)):
                found.add(op)
                counts.update(() if has(op, BoundedResult) else op.results)
        return found

    def phases(self) -> set[Operation]:
        """Sines and cosines of a scaled input, position or running sum, such as a time step."""
        found: set[Operation] = set()
        scaled = {y for op in self.positions() for y in op.results}

        def is_scaled(value: SSAValue) -> bool:
            return value in scaled or isinstance(value.owner, Block)

        for op in self.graph:
            data = [x for x in lowered_operands(op) if is_wide(x) and x not in self.weights]
            is_linear = isinstance(op, _LINEAR) or hands_on(op) or _is_outer_product(op)
            if isinstance(op, ops.CumsumOp) or (is_linear and all(map(is_scaled, data))):
                scaled.update(op.results)
            elif has(op, Periodic) and is_scaled(op.operands[0]):
                found.add(op)
        starts = (op.operands[0] for op in found)
        return found | self._back(starts, lambda value: is_wide(value) and is_scaled(value))

    def dequantisation(self) -> set[Operation]:
        """The ops that make floats of a quantised product's i32 sums, and scale them down."""
        sums: set[SSAValue] = set()
        found: set[Operation] = set()
        for op in self.graph:
            reads_sums = not sums.isdisjoint(lowered_operands(op))
            if reads_sums or has(op, Cube) or isinstance(op, ops.OpaqueOp):
                sums.update(y for y in op.results if tensor_of(y).dtype is I32)
            if reads_sums and (hands_on(op) or isinstance(op, _SCALINGS)):
                if any(map(is_wide, op.results)):
                    found.add(op)
                if hands_on(op):
                    sums.update(op.results)
        return self._with_sources(found)

    def _exponent(self, op: Operation) -> float | None:
        """The power of its first operand that `op` gives, or sums."""
        if isinstance(op, ops.PowOp) and (power := op.operands[1]) in self.weights:
            array = self.weights.constant(power).array()
            return float(array.item()) if array.size == 1 else None
        if isinstance(op, ops.MulOp):
            return 2 if op.operands[0] is op.operands[1] else None
        return {ops.ReduceSumSquareOp: 2, ops.SqrtOp: 0.5, ops.RsqrtOp: -0.5}.get(type(op))

    def norms(self) -> set[Operation]:
        """The ops from a square to the root of its sum, and the division by that root."""
        squares: set[Operation] = set()
        squared: set[SSAValue] = set()
        roots: list[Operation] = []
        for op in self.graph:
            exponent, data = self._exponent(op), lowered_operands(op)
            if exponent == 2:
                squares.add(op)
            elif squared.isdisjoint(data):
                continue
            elif exponent in (0.5, -0.5):
                roots.append(op)
            elif has(op, KeepsSmall) or hands_on(op) or isinstance(op, (*_SUMS, *_SCALINGS)):
                squared.update(op.results)
            if op in squares:
                squared.update(op.results)
        starts = [op.operands[0] for op in roots]
        inner = self._back(starts, lambda value: value in squared and value.owner not in squares)
        found = {*roots, *inner}
        found |= squares.intersection(producers(x for op in found for x in op.operands))
        return found | self._divisions(roots)

    def _divisions(self, roots: Iterable[Operation]) -> set[Operation]:
        """The ops that bound or invert the roots, up to those that scale a tensor with them."""
        found: set[Operation] = set()
        pending = list(roots)
        while pending:
            y = pending.pop().results[0]
            for user in {use.operation for use in y.uses} - found:
                is_alone = all(x is y or x in self.weights for x in lowered_operands(user))
                bounds = isinstance(user, ops.AddOp | ops.MaximumOp | ops.ClipByValueOp)
                if isinstance(user, (*_SCALINGS, ops.ReciprocalOp)) or (bounds and is_alone):
                    found.add(user)
                    pending += [user] if is_alone else []
        return found
