"""Ops that a fusion tries out, and of which it keeps only some."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.formats import ND
from ascend_dialect.ir.dims import Dim, Shape
from ascend_dialect.ir.tensors import Array, Tensor, layout_of
from ascend_dialect.ops.attention import size_along
from ascend_dialect.ops.structure import const_of
from ascend_dialect.reference.execute import run_op
from ascend_dialect.targets import ASCEND_950
from ascend_passes.engine.builder import Builder, require
from ascend_passes.fusions.steps import Steps
from ascend_passes.matching import permutation_of, producer
from ascend_passes.reshaping import view


class Draft(Steps):
    """Holds its ops back until `keep`: an unused one would count as a user of the old ops."""

    def __init__(self, build: Builder) -> None:
        super().__init__(build)
        self.options = build.options

    def insert(self, op: Operation) -> None:
        self.ops.append(op)

    def keep(self, results: Sequence[SSAValue]) -> None:
        """Hand the ops that `results` need to the builder."""
        needed, kept, unused = set(results), list[Operation](), list[Operation]()
        for op in reversed(self.ops):
            if needed.isdisjoint(op.results):
                unused.append(op)
            else:
                kept.append(op)
                needed.update(op.operands)
        self.ops = unused
        for op in reversed(kept):
            self.build.insert(op)

    def constant(self, x: SSAValue) -> Array | None:
        """x's elements, if it is a constant or the draft makes it of constants."""
        if const := const_of(x):
            return const.array()
        if not isinstance(op := x.owner, Operation) or op.parent is not None:
            return None
        arrays = [self.constant(each) for each in op.operands]
        return None if any(each is None for each in arrays) else run_op(op, arrays)[0]

    def negated(self, x: SSAValue) -> SSAValue:
        return op.x if (op := producer(x, ops.LogicalNotOp)) else self.logical_not(x)

    def permuted(self, x: SSAValue, perm: Iterable[int]) -> SSAValue:
        """In the target's spelling, or by a transpose that the graph has already."""
        if (perm := list(perm)) == sorted(perm):
            return x
        for op in (use.operation for use in x.uses):
            is_there = op.parent is self.build.root.parent and permutation_of(op) == tuple(perm)
            if is_there and layout_of(op.results[0]) == ND:
                return op.results[0]
        is_950 = self.options.target is ASCEND_950
        return self.transpose(x, perm) if is_950 else self.transpose_d(x, perm=perm)

    def sizes(self, shape: Shape, *sources: SSAValue) -> SSAValue:
        """`shape` as a list. Dynamic sizes are read from `sources`; one that they lack is -1."""
        places = {dim: (x, i) for x in sources[::-1] for i, dim in enumerate(self.dims(x))}
        entries: list[Dim] = [d if isinstance(d, int) or d in places else -1 for d in shape]
        require(entries.count(-1) <= 1, "a shape is known only at run time")
        parts = [
            self.ints([dim]) if isinstance(dim, int) else size_along(self, *places[dim])
            for dim in entries
        ]
        if all(isinstance(dim, int) for dim in entries):
            return self.ints(dim for dim in entries if isinstance(dim, int))
        return self.concat_d(*parts, concat_dim=0)

    def same_sizes(self, listed: Tensor, *sources: SSAValue) -> SSAValue:
        """A list of sizes again, read from `sources`."""
        dims = {dim for x in sources for dim in self.dims(x)}
        sizes = tuple(dim for dim in listed.elements or () if dim is not None)
        are_there = all(isinstance(dim, int) or dim in dims for dim in sizes)
        require(len(sizes) == listed.size and are_there, "the shape of the scores is also used")
        return self.sizes(sizes, *sources)

    def reshaped(self, x: SSAValue, shape: Shape, *sources: SSAValue) -> SSAValue:
        while self.dims(x) != shape and (inner := producer(x, ops.ViewOp)):
            if self.tensor(inner.x).shape is None:
                break
            sources, x = (*sources, x), inner.x
        to = self.tensor(x).with_shape(shape)
        return view(self, x, to) or self.reshape(x, self.sizes(shape, x, *sources))
