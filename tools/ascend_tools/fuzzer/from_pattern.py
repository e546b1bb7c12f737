"""A sketch, with holes for its leaves, that spells a pattern in one of its ways."""

from __future__ import annotations

from functools import cache, reduce

from xdsl.irdl import OptionalDef, VariadicDef

from ascend_dialect import ops
from ascend_dialect.ops.base import OPS
from ascend_passes import Fusion, Rule
from ascend_passes.patterns import Chain, Constant, Number, OneOf, Op, Optional, Pattern, Property
from ascend_passes.patterns.choices import Without
from ascend_passes.patterns.language import Kinds, Literal
from ascend_passes.patterns.op import Computed, Result
from ascend_passes.patterns.products import Product
from ascend_tools.fuzzer.draws import Draws
from ascend_tools.fuzzer.sketch import Hole, Ref, Sketch, Step


class _NoRuleError(Exception):
    """The pattern has an op without a shape rule, such as an opaque node."""


@cache
def _typed(kinds: Kinds, op_count: int) -> list[type[ops.TypedOp]]:
    """`op_count` renews the answer when a user defines an op."""
    return [op for op in OPS.values() if issubclass(op, ops.TypedOp) and issubclass(op, kinds)]


def typed_ops(kinds: Kinds) -> list[type[ops.TypedOp]]:
    """The ops of these classes or families that have a shape rule."""
    return _typed(kinds, len(OPS))


def open_step(
    sketch: Sketch, kind: type[ops.TypedOp], first: list[Ref | None], draws: Draws
) -> Step:
    """An op with these first operands, holes for some others, and no property drawn yet."""
    operands = list(first)
    for _, declared in kind.get_irdl_definition().operands[len(first) :]:
        if isinstance(declared, OptionalDef):
            operands.append(sketch.add(Hole()) if draws.chance(0.4) else None)
        else:
            count = draws.randint(1, 3) if isinstance(declared, VariadicDef) else 1
            operands += [sketch.add(Hole()) for _ in range(count)]
    return Step(kind, tuple(operands), {}, undrawn=tuple(kind.PROPERTIES))


class _Speller:
    def __init__(self, draws: Draws) -> None:
        self.draws, self.sketch = draws, Sketch()
        self.refs: dict[Pattern, Ref] = {}
        self.present: dict[Pattern, bool] = {}

    def __call__(self, part: Pattern) -> Ref:
        if part not in self.refs:
            self.refs[part] = self._spell(part)
        return self.refs[part]

    def _spell(self, part: Pattern) -> Ref:
        if isinstance(part, Op):
            return self._op(part)
        if isinstance(part, Product):
            return self._product(part)
        if isinstance(part, Result):
            key, steps = self(part.op).key, self.sketch.steps
            count = part.count or max(part.index + 1, steps[key].result_count or 0)
            steps[key] = steps[key]._replace(result_count=count)
            return Ref(key, part.index)
        if isinstance(part, Chain):
            ref = self(part.parts[0])
            for _ in range(part.least + self.draws.randint(0, 2)):
                step = open_step(self.sketch, self._kind(part.kinds), [ref], self.draws)
                ref = self.sketch.add(step)
            return ref
        if isinstance(part, OneOf):
            return self(self.draws.choice(part.parts))
        if isinstance(part, Without):
            self.present.setdefault(part.term.parts[0], False)
        if part.parts:
            return self(part.parts[0])
        if isinstance(part, Literal | Number):
            return self._number(part.expected if isinstance(part, Literal) else None)
        return self.sketch.add(Hole(isinstance(part, Constant)))

    def _number(self, number: float | None) -> Ref:
        return self.sketch.add(Hole(True, True, number))

    def _is_absent(self, part: Pattern | None) -> bool:
        if isinstance(part, Optional):
            return not self.present.setdefault(part.parts[0], self.draws.chance(0.7))
        return part is None

    def _kind(self, kinds: Kinds) -> type[ops.TypedOp]:
        if not (typed := typed_ops(kinds)):
            raise _NoRuleError
        return self.draws.choice(typed)

    def _op(self, part: Op) -> Ref:
        if part.kinds == (ops.ConstOp,):
            return self.sketch.add(Hole(True))
        kind = self._kind(part.kinds)
        may_lack = not isinstance(part, Computed)  # A sum without a term is an alternative.
        operands = [
            None if each is None or (may_lack and self._is_absent(each)) else self(each)
            for each in part.operands
        ]
        if part.is_open:
            operands = list(open_step(self.sketch, kind, operands, self.draws).operands)
        given = {
            name: value
            for name, value in part.properties.items()
            if not isinstance(value, Property | Number)
        }
        undrawn = tuple(name for name in kind.PROPERTIES if name not in given)
        return self.sketch.add(Step(kind, tuple(operands), given, undrawn=undrawn))

    def _apply(self, kind: type[ops.TypedOp], *operands: Ref) -> Ref:
        return self.sketch.add(Step(kind, operands, {}))

    def _raised(self, base: Ref, power: float) -> Ref:
        if power == 1:
            return base
        unary = {0.5: ops.SqrtOp, -0.5: ops.RsqrtOp, -1: ops.ReciprocalOp}
        if power in unary:
            return self._apply(unary[power], base)
        if power in (2, 3) and self.draws.chance(0.5):
            return self._apply(ops.MulOp, base, self._raised(base, power - 1))
        return self._apply(ops.PowOp, base, self._number(power))

    def _product(self, part: Product) -> Ref:
        factors = [(self(each), power) for each, power in part.factors if not self._is_absent(each)]
        self.draws.shuffle(factors)
        is_negated = part.constant == -1 and not part.scale
        if part.scale:
            factors.append((self(part.scale[0]), part.scale[1]))
        elif abs(part.constant) != 1 or not factors:
            power = self.draws.choice((1, 1, -1))
            factors.append((self._number(part.constant**power), power))

        def times(product: Ref, factor: tuple[Ref, float]) -> Ref:
            base, power = factor
            if power < 0 and self.draws.chance(0.7):
                return self._apply(ops.RealDivOp, product, self._raised(base, -power))
            return self._apply(
                ops.MulOp, *self.draws.sample([product, self._raised(base, power)], 2)
            )

        product = reduce(times, factors[1:], self._raised(*factors[0]))
        return self._apply(ops.NegOp, product) if is_negated else product


def from_pattern(fusion: type[Fusion], draws: Draws) -> Sketch | None:
    """A fusion without a pattern gives its root alone. None if an op has no shape rule."""
    roots = fusion.roots() if issubclass(fusion, Rule) else [Op(fusion.root, ...)]
    speller = _Speller(draws)
    try:
        speller.sketch.outputs = [speller(root) for root in roots]
    except _NoRuleError:
        return None
    return speller.sketch
