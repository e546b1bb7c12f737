"""From a sketch that shows a fault to the smallest one that still does."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import chain

from ascend_dialect.dtypes import F32
from ascend_dialect.formats import ND
from ascend_tools.fuzzer.draws import Draws
from ascend_tools.fuzzer.fitting import fit
from ascend_tools.fuzzer.sketch import Leaf, Sketch
from ascend_tools.fuzzer.variations import (
    data_leaves,
    reshaped,
    resize,
    retype,
    sizes_in,
    varied,
    without_axis,
)

_RANDOM_TRIES = 100
"""Some steps need two changes at once, such as a lower rank and other axes. Chance finds those."""


def _cost(sketch: Sketch) -> tuple[int, ...]:
    leaves = sketch.drawn().values()
    dims = [dim for leaf in leaves for dim in leaf.shape or ()]
    oddities = sum((leaf.dtype is not F32) + (leaf.layout != ND) for leaf in leaves)
    oddities += sum(isinstance(dim, str) for dim in dims)
    elements = sum(leaf.size for leaf in leaves)
    return len(sketch.steps), len(sketch.outputs), len(leaves), elements, len(dims), oddities


def _fewer_ops(sketch: Sketch) -> Iterator[Sketch]:
    for ref, tensor in sketch.tensors.items():
        if ref.key in sketch.steps:
            (cut := sketch.copy()).outputs = [ref]
            yield cut
            (cut := sketch.copy()).replace(ref, cut.add(Leaf.like(tensor)))
            yield cut
            for operand in filter(None, sketch.steps[ref.key].operands[:2]):
                (cut := sketch.copy()).replace(ref, operand)
                yield cut
    for output in sketch.outputs:
        (cut := sketch.copy()).outputs.remove(output)
        yield cut


def _smaller_tensors(sketch: Sketch) -> Iterator[Sketch]:
    leaves = data_leaves(sketch)
    for back in range(max((len(leaf.shape or ()) for leaf in leaves.values()), default=0), 0, -1):
        without_axis(small := sketch.copy(), back)
        yield small
    for old in sizes_in(sketch):
        for new in (1, 2, 3, old // 2 + 1 if isinstance(old, int) else 4):
            resize(small := sketch.copy(), old, new)
            yield small
    for key, leaf in leaves.items():
        retype(plain := sketch.copy(), leaf.dtype, F32)
        yield plain
        for axis, _ in enumerate(shape := leaf.shape or ()):
            for size in (1, 2):
                small = sketch.copy()
                small.leaves[key] = reshaped(leaf, (*shape[:axis], size, *shape[axis + 1 :]))
                yield small


def shrink(sketch: Sketch, draws: Draws, fails: Callable[[Sketch], bool]) -> Sketch:
    """The last sketch for which `fails` held: no simpler neighbour of it fails."""
    while True:
        cost, chance = _cost(sketch), (varied(sketch, draws) for _ in range(_RANDOM_TRIES))
        for each in chain(_fewer_ops(sketch), _smaller_tensors(sketch), chance):
            if fit(each, draws) and _cost(each) < cost and fails(each):
                sketch = each
                break
        else:
            return sketch
