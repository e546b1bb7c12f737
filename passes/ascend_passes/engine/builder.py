"""What a fusion works with: `require`, and a builder whose ops count only if the fusion ends."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from xdsl.ir import Attribute, Block, Operation, SSAValue

from ascend_dialect.analysis.facts import Facts
from ascend_dialect.dtypes import OPAQUE
from ascend_dialect.formats import ND, Layout
from ascend_dialect.ir.builder import OpBuilder
from ascend_dialect.ir.dims import Dim, Sym
from ascend_dialect.ir.opaque_nodes import OpaqueNode, built_node
from ascend_dialect.ir.tensors import Array, Tensor
from ascend_dialect.ops import ConstOp, DependOp, OpaqueOp
from ascend_passes.engine.effects import overwritten_operands
from ascend_passes.engine.failures import Failures
from ascend_passes.engine.options import Options
from ascend_passes.engine.order import Order
from ascend_passes.engine.stash import Stash

UNREADABLE = "nothing was given that can read an opaque node's attributes"

ROOT_BLOCK: ContextVar[Block | None] = ContextVar("root_block", default=None)
"""While a fusion runs, the block of the op that it was offered. Its match stays there."""


class Declined(Exception):
    """A near miss: the ops matched, but the fusion must not be made, for this reason."""


class Mismatch(Declined):
    """A miss that is less near: the ops are of the right kinds, but a constant is another."""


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
    order: Order = field(default_factory=Order)
    outer: Sweep | None = None
    """The sweep of the enclosing block, which waits at the op that holds this one."""
    failures: Failures = field(default_factory=Failures)
    seen: dict[Hashable, Operation] = field(default_factory=dict)

    def twin(self, key: Hashable, op: Operation) -> Operation | None:
        """The op filed under `key` that dominates `op`. If there is none, `op` is filed there."""
        if (first := self.first_with(key, op)) is None:
            self.seen[key] = op
        return first

    def first_with(self, key: Hashable, op: Operation) -> Operation | None:
        """The same, without filing `op`."""
        sweep = self
        while sweep is not None:
            first = sweep.seen.get(key)
            if first is not None and first is not op and first.parent is not None:
                return first
            sweep = sweep.outer
        return None

    def node(self, op: OpaqueOp) -> OpaqueNode | None:
        """What an opaque op's payload says, if it can be decoded here."""
        if op.payload is None:
            return OpaqueNode({})
        read = self.options.read_node
        return built_node(op) or (read and read(op))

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
    def writes_in_place(self) -> bool:
        return any(map(overwritten_operands, self.block.walk()))

    @cached_property
    def has_control_edges(self) -> bool:
        if self.outer is not None:
            return self.outer.has_control_edges
        return any(isinstance(op, DependOp) for op in self.block.walk())


class Builder(OpBuilder):
    """Collects one rewrite. The graph does not change until the fusion has returned."""

    def __init__(self, root: Operation, sweep: Sweep) -> None:
        self.tensor = sweep.facts
        self.options = sweep.options
        self.sweep = sweep
        self.root = self._anchor = root
        self.new_ops: dict[Operation, Operation] = {}
        """Each new op, with its anchor: the op that it goes before, if dominance allows."""
        self.replacements: dict[SSAValue, SSAValue] = {}
        self.reorderings: dict[SSAValue, Sequence[SSAValue]] = {}
        self.absorbed: set[Operation] = set()
        self.moved: set[Operation] = set()
        self.warnings: list[str] = []
        self.is_lossy = False
        """Set by an exact fusion for a rewrite that `--allow-lossy-casts` let through."""
        self.may_add_nodes = False
        """Set for a rewrite whose gain is cheaper work, and not a smaller output."""

    def insert(self, op: Operation) -> None:
        self.new_ops[op] = self._anchor

    def const(self, array: Array, layout: Layout = ND) -> SSAValue:
        return self(ConstOp.from_array(array, layout, self.sweep.stash.keep))

    def move(self, op: Operation, copies: dict[SSAValue, SSAValue]) -> None:
        """Add a copy of an op from a region of the root, which keeps its names.

        `copies` maps old values to new ones, and gains the op's results.
        """
        self.insert(copy := op.clone(copies))
        self.moved.add(copy)

    def before(self, op: Operation) -> None:
        """The ops built from now on stand for `op`, and not for the root: they take its location,
        and its place if they can."""
        self._anchor = op

    def opaque(
        self,
        op_type: str,
        inputs: Sequence[SSAValue | None] | Mapping[str, SSAValue | None],
        results: Sequence[Tensor | Attribute] | Mapping[str, Tensor | Attribute],
        attributes: Mapping[str, object] | None = None,
        *,
        domain: str = "",
        pure: bool = False,
    ) -> Sequence[SSAValue]:
        """Add a node that the dialect does not model, and return its results.

        `domain` is an ONNX domain, or "ge". GE knows ports by name, which mappings give.
        """
        values = list(inputs.values() if isinstance(inputs, Mapping) else inputs)
        types = results.values() if isinstance(results, Mapping) else results
        node = OpaqueNode(
            attributes or {},
            [position for position, value in enumerate(values) if value is None],
            *(list(ports) if isinstance(ports, Mapping) else () for ports in (inputs, results)),
        )
        op = OpaqueOp(
            [value for value in values if value is not None],
            [each.type if isinstance(each, Tensor) else each for each in types],
            op_type=op_type,
            domain=domain,
            pure=pure,
            payload=node.payload(),
        )
        self.insert(op)
        return op.results

    def attributes(self, op: OpaqueOp) -> Mapping[str, Any]:
        """An opaque op's ONNX or GE attributes, as Python values."""
        if (node := self.sweep.node(op)) is None:
            raise Declined(UNREADABLE)
        return node.attributes

    def absorb(self, op: Operation) -> None:
        """The new ops do what `op` did, so it goes once it is unused, even if it has effects."""
        self.absorbed.add(op)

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
