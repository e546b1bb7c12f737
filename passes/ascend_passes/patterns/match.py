"""What a pattern has bound, and the state that all attempts at one root share."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, overload

from xdsl.ir import Operation, OpResult, SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import DType
from ascend_dialect.ir.tensors import tensor_of
from ascend_passes.engine.builder import Declined, Sweep

if TYPE_CHECKING:
    from ascend_passes.patterns.language import Number, Pattern, Property
    from ascend_passes.patterns.op import Op

MAX_STEPS = 20_000
"""How many ops and products one search may try, however ambiguous its pattern is."""

_TYPED_DIGITS = 3e-6
"""The relative error of a constant that someone typed with six digits."""

OTHER_KIND = "another kind of op gives it"

_Op = TypeVar("_Op", bound=Operation)


class Stop(NamedTuple):
    """Where an attempt ended: `pattern` is not what computes `at`."""

    matched: Sequence[Operation]
    pattern: Pattern
    at: SSAValue | Operation
    reason: str


@dataclass(slots=True)
class Search:
    root: Operation
    sweep: Sweep
    through_control_edges: bool = False
    steps: int = 0
    stop: Stop | None = None
    """The end of the attempt that got furthest."""
    is_explaining: bool = False
    """Whether `stop` matters more than speed."""
    matched: set[Operation] = field(default_factory=set)
    """The ops of the matches so far."""
    cache: dict[Hashable, Any] = field(default_factory=dict)

    def step(self) -> None:
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise Declined("the pattern can be tried in too many ways")


@dataclass(slots=True, eq=False)
class Match:
    """One way in which the graph is a pattern. Each step of matching makes a new one."""

    search: Search
    bound: Mapping[Hashable, Any]
    """What each part of the pattern stands for. None is an optional part that is absent."""
    ops: tuple[Operation, ...] = ()
    """The matched ops, without constants."""
    precision: DType | None = None
    """Inside a Formula, its dtype. Casts between floats that hold it are looked through."""
    flaw: str = ""
    """Why ops of the right kinds are not the pattern after all."""
    objection: str = ""
    """Why the pattern, though it is there, must not be replaced."""
    outputs: tuple[SSAValue, ...] = ()
    """The values that the rewrite replaces."""

    @overload
    def __getitem__(self, part: Number) -> float: ...  # pyright: ignore[reportOverlappingOverload]
    @overload
    def __getitem__(self, part: Property) -> Any: ...
    @overload
    def __getitem__(self, part: Pattern) -> SSAValue: ...
    def __getitem__(self, part: Pattern | Property) -> Any:
        if part not in self.bound:
            raise KeyError("this part of the pattern is not in the match; use match.get")
        return self.bound[part]

    def __contains__(self, part: Pattern | Property) -> bool:
        return self.bound.get(part) is not None

    def get(self, part: Pattern | Property, default: Any = None) -> Any:
        """What an optional part, or a part of one alternative, stands for."""
        return self.bound[part] if part in self else default

    def op(self, part: Op[_Op]) -> _Op:
        return self.bound[part, "op"]

    def chain(self, part: Pattern) -> Sequence[Operation]:
        """The ops of a Chain, from the top."""
        return self.bound[part, "chain"]

    def computes(self, value: SSAValue, pattern: Pattern) -> bool:
        """Whether `value` is also `pattern`. It is for guards, and adds nothing to the match."""
        return any(not each.flaw for each in pattern.matches(value, Match(self.search, self.bound)))

    @property
    def root(self) -> Any:
        """The op at which the pattern ends. Of several roots, the first."""
        return self.search.root

    @property
    def dtype(self) -> DType:
        """The result's. Wider floats inside a formula only make it more precise."""
        return self.precision or tensor_of(self.root.results[0]).dtype

    @property
    def values(self) -> dict[Hashable, SSAValue]:
        return {part: each for part, each in self.bound.items() if isinstance(each, SSAValue)}

    @property
    def numbers(self) -> dict[Hashable, float]:
        return {part: each for part, each in self.bound.items() if isinstance(each, int | float)}

    def but(self, **changes: Any) -> Match:
        copy = self.plus({})
        for name, value in changes.items():
            setattr(copy, name, value)
        return copy

    def plus(self, bound: Mapping[Hashable, Any], *more: Operation) -> Match:
        return Match(
            self.search,
            {**self.bound, **bound} if bound else self.bound,
            self.ops + more,
            self.precision,
            self.flaw,
            self.objection,
            self.outputs,
        )

    def binding(self, part: Hashable, to: object) -> tuple[Match, ...]:
        """The match in which `part` stands for `to`, or none if it stands for something else."""
        if part not in self.bound:
            return (self.plus({part: to}),)
        return (self,) if is_equal(self.bound[part], to) else ()

    def stopped(self, pattern: Pattern, at: SSAValue | Operation, reason: str) -> tuple[()]:
        """No match. The search remembers where, if no attempt got further."""
        stop = self.search.stop
        gain = 1 if stop is None else len(self.ops) - len(stop.matched)
        if gain > 0 or (gain == 0 and stop and self._is_nearer(at, stop.at)):
            self.search.stop = Stop(self.ops, pattern, at, reason)
        return ()

    def _is_nearer(self, a: SSAValue | Operation, b: SSAValue | Operation) -> bool:
        """In x * tanh(x), a missing sigmoid is better blamed on the tanh than on x above it."""
        if not self.search.is_explaining:
            return False
        x, y = (each if isinstance(each, Operation) else self.producer(each) for each in (a, b))
        if x is None or y is None or isinstance(x, ops.ConstOp) or isinstance(y, ops.ConstOp):
            return x is not None and not isinstance(x, ops.ConstOp)
        return x.parent is y.parent and self.search.sweep.order.is_before(y, x)

    def flawed(self, flaw: str) -> Match:
        return self if self.flaw else self.but(flaw=flaw)

    def expecting(
        self, what: str, actual: float, expected: float, roundings: int = 1, of: DType | None = None
    ) -> Match:
        """A flaw, unless the numbers are equal but for rounding to the dtype `of`."""
        dtype = self.precision or of or self.dtype
        error = max(2.0**-dtype.digits * roundings, _TYPED_DIGITS) if dtype.is_float else 0
        if actual == expected or abs(actual - expected) < error * abs(expected):
            return self
        return self.flawed(f"{what} is {actual:g}, not {expected:g}")

    def producer(self, value: SSAValue) -> Operation | None:
        """The op that computes `value`, if it is in the root's block."""
        if isinstance(value, OpResult) and value.op.parent is self.search.sweep.block:
            return value.op
        return None

    def cast_above(self, value: SSAValue) -> ops.CastOp | None:
        """In a formula, the cast that gives `value`, if it loses none of the precision."""
        if self.precision is None or not isinstance(cast := self.producer(value), ops.CastOp):
            return None
        dtypes = tensor_of(cast.x).dtype, tensor_of(value).dtype
        return cast if all(d.is_float and d.holds(self.precision) for d in dtypes) else None

    def behind(self, value: SSAValue, casts: int = 2) -> tuple[SSAValue, tuple[Operation, ...]]:
        """`value` without the casts and control edges that are looked through, and those."""
        skipped: tuple[Operation, ...] = ()
        while True:
            op = self.producer(value) if self.search.through_control_edges else None
            if not isinstance(op, ops.DependOp):
                if not (casts and (op := self.cast_above(value))):
                    return value, skipped
                casts -= 1
            value, skipped = op.x, (*skipped, op)


def is_equal(a: Any, b: Any) -> bool:
    """Equality of properties and attributes, of which some are numpy arrays."""
    if hasattr(a, "tolist") or hasattr(b, "tolist"):
        return is_equal(*(each.tolist() if hasattr(each, "tolist") else each for each in (a, b)))
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(is_equal, a, b))
    return a is b or a == b
