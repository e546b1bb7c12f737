"""Small changes to a sketch's shapes, dtypes, constants, properties and sharing.

Each changes the sketch in place. It may leave it ill typed, for `fit` to repair.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress

import numpy as np
from xdsl.irdl import OptionalDef
from xdsl.utils.exceptions import VerifyException

from ascend_dialect import ops
from ascend_dialect.dtypes import DType
from ascend_dialect.formats import NCHW, ND, NHWC
from ascend_dialect.ops.traits import Role
from ascend_tools.fuzzer.draws import MAX_ELEMENTS, Draws, NothingToChoose, constant
from ascend_tools.fuzzer.fitting import another_property, value_of
from ascend_tools.fuzzer.from_pattern import open_step, typed_ops
from ascend_tools.fuzzer.sketch import Hole, Leaf, Ref, Sizes, Sketch, Step

_MAX_STEPS = 12
"""A sketch with more ops does not grow."""


def data_leaves(sketch: Sketch) -> dict[int, Leaf]:
    steering = sketch.steering()
    return {key: leaf for key, leaf in sketch.drawn().items() if key not in steering}


def sizes_in(sketch: Sketch) -> list[int | str]:
    return list({dim: 0 for leaf in data_leaves(sketch).values() for dim in leaf.shape or ()})


def reshaped(leaf: Leaf, shape: Sizes) -> Leaf:
    """A constant repeats its elements, and keeps its size where the new one is dynamic."""
    layout = leaf.layout if len(shape) == len(leaf.shape or ()) else ND
    if leaf.array is None:
        return Leaf(leaf.dtype, shape, layout)
    if not all(isinstance(dim, int) for dim in shape):
        return leaf
    sizes = [int(dim) for dim in shape]
    if math.prod(sizes) > max(MAX_ELEMENTS, leaf.array.size):
        return leaf
    return Leaf(leaf.dtype, shape, layout, np.resize(leaf.array, sizes))


def resize(sketch: Sketch, old: int | str, new: int | str) -> None:
    """Every dimension of one size gets another, also where a constant spells it."""
    for key, leaf in data_leaves(sketch).items():
        if leaf.shape and old in leaf.shape:
            sketch.leaves[key] = reshaped(leaf, tuple(new if d == old else d for d in leaf.shape))
    if not (isinstance(old, int) and isinstance(new, int)):
        return
    lists = sketch.in_role(lambda role: role is Role.SIZES)
    for key, leaf in sketch.drawn().items():
        if key in lists and leaf.array is not None:
            sketch.leaves[key] = constant(np.where(leaf.array == old, new, leaf.array), leaf.dtype)


def retype(sketch: Sketch, old: DType, new: DType) -> None:
    """Every leaf and result of one dtype gets another."""
    for key, leaf in data_leaves(sketch).items():
        if leaf.dtype is old:
            sketch.leaves[key] = _cast(leaf, new)
    for key, step in sketch.steps.items():
        if step.dtype is old:
            sketch.steps[key] = step._replace(dtype=new)


def without_axis(sketch: Sketch, back: int) -> None:
    """Every leaf loses an axis, which is counted from the last as broadcasting does."""
    for key, leaf in data_leaves(sketch).items():
        if leaf.shape and len(leaf.shape) >= back:
            at = len(leaf.shape) - back
            sketch.leaves[key] = reshaped(leaf, leaf.shape[:at] + leaf.shape[at + 1 :])


def _cast(leaf: Leaf, dtype: DType) -> Leaf:
    array = None if leaf.array is None else constant(leaf.array.astype(float), dtype).array
    return leaf._replace(dtype=dtype, array=array)


def _any_leaf(sketch: Sketch, draws: Draws) -> tuple[int, Leaf]:
    return draws.choice(list(data_leaves(sketch).items()))


def _any_step(sketch: Sketch, draws: Draws) -> tuple[int, Step]:
    return draws.choice(list(sketch.steps.items()))


def _one_size(sketch: Sketch, draws: Draws) -> None:
    sizes = sizes_in(sketch)
    old = draws.choice(sizes)
    odd = draws.choice(("?", "?", f"n{old}", f"n{old}", 0))
    resize(sketch, old, odd if draws.chance(0.25) else draws.size(tuple(sizes)))


def _equal_sizes(sketch: Sketch, draws: Draws) -> None:
    """Then a mix-up of axes changes no type, and shows in the numbers."""
    size = draws.choice((2, 3, "n"))
    for old in sizes_in(sketch):
        if old != 1:
            resize(sketch, old, size)


def _one_shape(sketch: Sketch, draws: Draws) -> None:
    key, leaf = _any_leaf(sketch, draws)
    shape, sizes = list(leaf.shape or ()), tuple(sizes_in(sketch))
    if shape and draws.chance(0.5):
        shape[draws.randrange(len(shape))] = draws.choice((1, "?", draws.size(sizes)))
    else:
        shape = draws.shape_beside(_any_leaf(sketch, draws)[1].shape or ())
    sketch.leaves[key] = reshaped(leaf, tuple(shape))


def _rank(sketch: Sketch, draws: Draws) -> None:
    leaves = data_leaves(sketch)
    rank = max(len(leaf.shape or ()) for leaf in leaves.values()) if leaves else 0
    if rank and draws.chance(0.5):
        return without_axis(sketch, draws.randint(1, rank))
    size = draws.size(tuple(sizes_in(sketch)))
    for key, leaf in leaves.items():
        if leaf.shape is not None and len(leaf.shape) == rank:
            sketch.leaves[key] = reshaped(leaf, (size, *leaf.shape))


def _dtypes(sketch: Sketch, draws: Draws) -> None:
    key, leaf = _any_leaf(sketch, draws)
    if draws.chance(0.7):
        retype(sketch, leaf.dtype, draws.dtype())
    elif draws.chance(0.5):
        sketch.leaves[key] = _cast(leaf, draws.dtype())
    else:
        key, step = _any_step(sketch, draws)
        sketch.steps[key] = step._replace(dtype=draws.dtype())


def _layout(sketch: Sketch, draws: Draws) -> None:
    images = [each for each in data_leaves(sketch).items() if len(each[1].shape or ()) == 4]
    key, leaf = draws.choice(images)
    sketch.leaves[key] = leaf._replace(layout=draws.choice((ND, NCHW, NHWC)))


def _data_of(sketch: Sketch, step: Step) -> Leaf | None:
    tensor = sketch.tensors.get(step.operands[0]) if step.operands and step.operands[0] else None
    return tensor and Leaf.like(tensor)


def _property(sketch: Sketch, draws: Draws) -> None:
    key, name = draws.choice(
        [
            (key, name)
            for key, step in sketch.steps.items()
            if not step.original
            for name in step.kind.PROPERTIES
        ]
    )
    step = sketch.steps[key]
    data, leaves = _data_of(sketch, step), sketch.drawn()
    # A value that these operands refuse is of use too: `fit` then looks for others.
    if draws.chance(0.7) and all(ref in sketch.tensors for ref in step.operands if ref):
        operands = [
            ref and value_of(leaves.get(ref.key) or Leaf.like(sketch.tensors[ref]))[0]
            for ref in step.operands
        ]
        value, _ = another_property(step, name, operands, data, draws)
    else:
        value = draws.property(step.kind, name, step.properties.get(name), data)
    alike = [key for key, each in sketch.steps.items() if each.kind is step.kind]
    for each in alike if draws.chance(0.3) else [key]:
        sketch.steps[each] = sketch.steps[each].with_property(name, value)


def _elements(sketch: Sketch, draws: Draws) -> None:
    key, array = draws.choice(
        [(k, x.array) for k, x in sketch.drawn().items() if x.array is not None]
    )
    leaf = sketch.drawn()[key]
    if key in sketch.steering():
        if not array.size or draws.chance(0.5):
            sketch.leaves[key] = Hole(True)
            return
        rank = len(_any_leaf(sketch, draws)[1].shape or ())
        entries = [int(max(-99, min(entry, 99))) for entry in array.ravel().tolist()]
        array = np.reshape(draws.nudged(entries, rank), array.shape)
    elif array.size == 1 or draws.chance(0.2):
        array = np.full(array.shape, draws.number())
    else:
        array = draws.elements(leaf.dtype, array.shape)
    sketch.leaves[key] = constant(array, leaf.dtype)._replace(layout=leaf.layout)


def _constness(sketch: Sketch, draws: Draws) -> None:
    key, leaf = draws.choice(list(sketch.drawn().items()))
    if leaf.array is None:
        shape = draws.static(leaf.shape)
        sketch.leaves[key] = leaf._replace(shape=shape, array=draws.elements(leaf.dtype, shape))
    else:
        sketch.leaves[key] = leaf._replace(array=None)


def _another_output(sketch: Sketch, draws: Draws) -> None:
    sketch.outputs.append(draws.choice([ref for ref in sketch.tensors if ref.key in sketch.steps]))


def _operand(sketch: Sketch, draws: Draws) -> None:
    """An op reads another value of the graph, or a new input, or nothing in an optional place."""
    key, step = _any_step(sketch, draws)
    place, old = draws.choice(list(enumerate(step.operands)))
    if old is None or old not in sketch.tensors:
        return sketch.rewire(key, place, sketch.add(Hole()))
    tensor, order = sketch.tensors[old], list(sketch.steps)
    above = {*sketch.leaves, *order[: order.index(key)]}
    others: list[Ref | None] = [
        ref for ref, each in sketch.tensors.items() if ref.key in above and each.may_be(tensor)
    ]
    others.append(sketch.add(Leaf.like(tensor)))
    declared = step.kind.get_irdl_definition().operands
    if place < len(declared) and isinstance(declared[place][1], OptionalDef):
        others.append(None)
    sketch.rewire(key, place, draws.choice([each for each in others if each != old]))


def _swap(sketch: Sketch, draws: Draws) -> None:
    pairs = [
        (key, step)
        for key, step in sketch.steps.items()
        if len(step.operands) > 1 and all(step.operands[:2]) and step.role(0) is step.role(1)
    ]
    key, step = draws.choice(pairs)
    sketch.rewire(key, 0, step.operands[1])
    sketch.rewire(key, 1, step.operands[0])


def _grow(sketch: Sketch, draws: Draws) -> None:
    """An input comes from one more op of a kind that the graph has or the fusion looked for."""
    kinds = [step.kind for step in sketch.steps.values() if issubclass(step.kind, ops.TypedOp)]
    key, leaf = _any_leaf(sketch, draws)
    kind = draws.choice(draws.choice([kinds, typed_ops(tuple(draws.wanted)) or [ops.CastOp]]))
    if leaf.array is None and len(kinds) < _MAX_STEPS and kind.PLACES.roles:
        new = sketch.add(open_step(sketch, kind, [sketch.add(leaf)], draws))
        sketch.replace(Ref(key), new)
        sketch.steps = {new.key: sketch.steps[new.key], **sketch.steps}


_VARIATIONS: tuple[Callable[[Sketch, Draws], None], ...] = (
    *[_one_size, _one_shape, _property, _elements] * 3,
    *[_dtypes, _rank, _operand, _grow] * 2,
    *[_equal_sizes, _layout, _constness, _another_output, _swap],
)


def varied(sketch: Sketch, draws: Draws) -> Sketch:
    """A copy with one change, or a few."""
    sketch = sketch.copy()
    for _ in range(draws.choice((1, 1, 2, 3))):
        with suppress(NothingToChoose, VerifyException):
            draws.choice(_VARIATIONS)(sketch, draws)
    return sketch
