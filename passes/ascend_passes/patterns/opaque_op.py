"""The pattern for a node that the dialect does not model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import EllipsisType

from xdsl.ir import SSAValue

from ascend_dialect.ops import OpaqueOp
from ascend_passes.engine.builder import UNREADABLE, Declined
from ascend_passes.patterns.language import Term
from ascend_passes.patterns.match import Match
from ascend_passes.patterns.op import Op


class Opaque(Op[OpaqueOp]):
    """A node of this type, with its attributes as properties. One that it lacks is None.

    `domain` is an ONNX domain, or "ge".
    """

    def __init__(
        self,
        op_type: str,
        /,
        *operands: Term | EllipsisType | None,
        domain: str = "",
        **attributes: object,
    ) -> None:
        self.op_type, self.domain = op_type, domain
        super().__init__(OpaqueOp, *operands, **attributes)

    def _check(self) -> None:
        """Nothing is known of the node's signature."""

    def read(self, op: OpaqueOp, match: Match) -> tuple[Sequence[SSAValue | None], Mapping] | None:
        if (op.op_type, op.domain) != (self.op_type, self.domain):
            return None
        # Only the payload tells which input each operand is, so even a bare pattern needs it.
        if (node := match.search.sweep.node(op)) is None:
            raise Declined(UNREADABLE)
        attributes = {name: node.attributes.get(name) for name in self.properties}
        return node.in_place(op.operands), attributes
