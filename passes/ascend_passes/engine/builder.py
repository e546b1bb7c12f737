"""What a fusion works with: `require`, and a builder whose ops count only if the fusion ends."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from xdsl.ir import Block, Operation, SSAValue

from ascend_dialect.analysis.facts import Facts
from ascend_dialect.dtypes import OPAQUE
from ascend_dialect.formats import ND, Layout
from ascend_dialect.ir.builder import OpBuilder
from ascend_dialect.ir.dims import Dim, Sym
from ascend_dialect.ir.tensors import Array
from ascend_dialect.ops import ConstOp, DependOp
from ascend_passes.engine.options import Options
from ascend_passes.engine.stash import Stash


class Declined(Exception):
    """A near miss: the ops matched, but the fusion must not be made, for this reason."""


def require(condition: object, reason: str) -> None:
    """Leave the op alone unless `condition` holds. `--remarks` shows the reason."""
    if not condition:
        raise Declined(reason)


@dataclass
class Sweep:
    """What the fusions share during one pass over a block."""

    block: Block
    options: Options
    facts: Facts = field(default_factory=Facts)
    stash: Stash = field(default_factory=Stash)
    seen: dict[Hashable, Operation] = field(default_factory=dict)

    def twin(self, key: Hashable, op: Operation) -> Operation | None:
        """The op above that was filed under `key`. If there is none, `op` is filed there."""
        first = self.seen.get(key)
        if first is not None and first is not op and first.parent is not None:
            return first
        self.seen[key] = op
        return None

    def input_with(self, dim: Dim | None) -> SSAValue | None:
        """The first argument of the block that has this dynamic dimension."""
        return self._inputs.get(dim)

    @cached_property
    def _inputs(self) -> dict[Dim | None, SSAValue]:
        tensors = [(argument, self.facts(argument)) for argument in reversed(self.block.args)]
        return {
            dim: argument
            for argument, tensor in tensors
            for dim in tensor.shape or ()
            if isinstance(dim, Sym) and tensor.dtype is not OPAQUE
        }

    @cached_property
    def has_control_edges(self) -> bool:
        return any(isinstance(op, DependOp) for op in self.block.ops)


class Builder(OpBuilder):
    """Collects one rewrite. The graph does not change until the fusion has returned."""

    def __init__(self, root: Operation, sweep: Sweep) -> None:
        self.tensor = sweep.facts
        self.options = sweep.options
        self.sweep = sweep
        self.root = self._anchor = root
        self.new_ops: dict[Operation, Operation] = {}
        """Each new op, with the op that it goes before."""
        self.replacements: dict[SSAValue, SSAValue] = {}
        self.reorderings: dict[SSAValue, Sequence[SSAValue]] = {}
        self.warnings: list[str] = []
        self.is_lossy = False
        """Set by an exact fusion for a rewrite that `--allow-lossy-casts` let through."""

    def insert(self, op: Operation) -> None:
        self.new_ops[op] = self._anchor

    def const(self, array: Array, layout: Layout = ND) -> SSAValue:
        return self(ConstOp.from_array(array, layout, self.sweep.stash.keep))

    def before(self, op: Operation) -> None:
        """Put the ops built from now on before `op`, and not before the root."""
        self._anchor = op

    def replace(self, old: SSAValue, new: SSAValue) -> None:
        """Replace another value along with the root's."""
        self.replacements[old] = new

    def reorder(self, old: SSAValue, new: Sequence[SSAValue]) -> None:
        """Let whatever only waits for `old` wait for `new` instead."""
        self.reorderings[old] = new

    def warn(self, message: str) -> None:
        """Tell the user something about a rewrite that is made all the same."""
        self.warnings.append(message)

    def may_cut_edges(self) -> None:
        """Required by a fusion that stops reading a computed value: it could carry an ordering."""
        require(not self.sweep.has_control_edges, "the graph has control edges that could be lost")

    def discard(self) -> None:
        for op in self.new_ops:
            self.tensor.forget(op)
            op.drop_all_references()
