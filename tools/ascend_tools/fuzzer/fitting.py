"""Making a sketch well typed: holes are filled, and what an op refuses is drawn again."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from xdsl.ir import Block, SSAValue
from xdsl.utils.exceptions import VerifyException

from ascend_dialect import ops
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops.traits import ConvertsDType, Role
from ascend_tools.fuzzer.draws import Draws
from ascend_tools.fuzzer.sketch import Hole, Leaf, Ref, Sketch, Step, looked_up

_TRIES = 30
"""For each op."""
_PROPERTY_TRIES = 10

_Values = dict[int, Sequence[SSAValue]]


def value_of(leaf: Leaf) -> Sequence[SSAValue]:
    if leaf.array is not None:
        return ops.ConstOp.from_array(leaf.array, leaf.layout).results
    return Block(arg_types=[leaf.tensor.type]).args


def _like_before(
    hole: Hole, role: Role, sketch: Sketch, siblings: dict[int, Leaf], draws: Draws
) -> Leaf | None:
    """Often the axes are those of another op, and a parameter is shaped as the one before it."""
    if hole.is_number or draws.chance(0.2):
        return None
    if role is Role.AXES:
        keys = sketch.in_role(lambda each: each is role)
        return next((leaf for key, leaf in sketch.drawn().items() if key in keys), None)
    last = next(reversed(siblings.values()), None)
    if role in (Role.PARAMETER, Role.STATISTIC) and last and len(last.shape or ()) == 1:
        shape = draws.static(last.shape)
        return Leaf(last.dtype, shape, array=draws.elements(last.dtype, shape))
    return None


def _own_leaves(
    sketch: Sketch, step: Step, values: _Values, draws: Draws, is_retry: bool
) -> tuple[dict[int, Leaf], Leaf | None]:
    """The leaves that no earlier op reads, and the type of the op's data."""
    places = [(place, ref) for place, ref in enumerate(step.operands) if ref]
    data = [ref for place, ref in places if not step.role(place).steers and ref.key in values]
    beside = Leaf.like(tensor_of(looked_up(data, values)[0])) if data else None
    own = {ref.key: step.role(place) for place, ref in places if ref.key not in values}
    leaves: dict[int, Leaf] = {}
    # A number takes its dtype from the other operands, so it comes last.
    for key in sorted(own, key=lambda key: getattr(sketch.leaves[key], "is_number", False)):
        leaf = sketch.leaves[key]
        if isinstance(leaf, Leaf) and is_retry and draws.chance(0.5 if beside else 0.1):
            is_constant = leaf.array is not None
            if leaf.array is not None and leaf.size == 1 and not own[key].steers:
                leaf = Hole(True, True, float(leaf.array.item()))
            else:
                leaf = Hole(is_constant)
        if isinstance(leaf, Hole):
            usual = _like_before(leaf, own[key], sketch, leaves, draws)
            leaf = usual or draws.leaf(leaf, own[key], beside)
        leaves[key] = leaf
        beside = beside or (None if own[key].steers else leaves[key])
    return leaves, beside


def _value_in(step: Step, name: str) -> Any:
    """A property's value, which may be its default."""
    default = step.kind.get_irdl_definition().properties[name].default_value
    if name in step.properties or default is None:
        return step.properties.get(name)
    return step.kind.PROPERTIES[name].decode(default)


def another_property(
    step: Step, name: str, operands: Sequence[Any], data: Leaf | None, draws: Draws
) -> tuple[Any, bool]:
    """Another value, and whether the op takes it. Few draws suit a stride, so several are made."""
    value = old = _value_in(step, name)
    for _ in range(_PROPERTY_TRIES):
        if (value := draws.property(step.kind, name, old, data)) != old:
            with suppress(VerifyException):
                step.with_property(name, value).build(operands)
                return value, True
    return value, False


def _with_properties(
    step: Step, earlier: Mapping[str, object], data: Leaf | None, draws: Draws, attempt: int
) -> Step:
    properties, declared = dict(step.properties), step.kind.get_irdl_definition().properties
    for name in step.undrawn:
        default = declared[name].default_value
        if name in earlier and draws.chance(0.7):
            properties[name] = earlier[name]
        elif draws.chance(0.8 if default is None else 0.5 / (1 + attempt / 2)):
            properties[name] = draws.property(step.kind, name, _value_in(step, name), data)
    if attempt and properties and not step.undrawn and draws.chance(0.5):
        name = draws.choice(list(properties))
        properties[name] = draws.property(step.kind, name, properties[name], data)
    dtype = step.dtype or (draws.dtype() if step.kind.has_trait(ConvertsDType) else None)
    return step._replace(properties=properties, dtype=dtype, undrawn=())


def _fit_step(sketch: Sketch, key: int, values: _Values, draws: Draws) -> bool:
    kind = sketch.steps[key].kind
    alike = [step for done, step in sketch.steps.items() if done in values and step.kind is kind]
    for attempt in range(_TRIES):
        step = sketch.steps[key]
        try:
            leaves, data = _own_leaves(sketch, step, values, draws, attempt > 0)
            earlier = alike[-1].properties if alike else {}
            step = _with_properties(step, earlier, data, draws, attempt)
            new = {each: value_of(leaf) for each, leaf in leaves.items()}
            op = step.build(operands := looked_up(step.operands, values | new))
        except VerifyException:
            continue
        # Retries end with mostly defaults, since one bad draw among many spoils an attempt.
        for name in sketch.steps[key].undrawn if attempt else ():
            if name not in earlier and draws.chance(0.3):
                value, is_taken = another_property(step, name, operands, data, draws)
                if is_taken:
                    op = (step := step.with_property(name, value)).build(operands)
        values.update(new | {key: op.results})
        sketch.leaves.update(leaves)
        sketch.steps[key] = step
        return True
    return False


def fit(sketch: Sketch, draws: Draws) -> bool:
    """Change `sketch` until each op takes its operands. False if that is not found."""
    sketch.prune()
    values: _Values = {}
    if not all(_fit_step(sketch, key, values, draws) for key in sketch.steps):
        return False
    sketch.tensors = {
        Ref(key, index): tensor_of(value)
        for key, results in values.items()
        for index, value in enumerate(results)
    }
    return bool(sketch.steps) and len(sketch.drawn()) == len(sketch.leaves)
