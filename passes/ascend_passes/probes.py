"""Asking about a fused op before its operands are built, which may mean copying large weights."""

from collections.abc import Sequence
from typing import Any

from xdsl.ir import Block, Operation

from ascend_dialect import ops
from ascend_dialect.ir.tensors import Tensor
from ascend_passes.engine.builder import Builder


def _probe(kind: type[ops.TypedOp], inputs: Sequence[Tensor], **properties: Any) -> ops.TypedOp:
    return kind(*Block(arg_types=[x.type for x in inputs]).args, **properties)


def why_it_would_not_run(
    build: Builder, kind: type[ops.TypedOp], *inputs: Tensor, **properties: Any
) -> str | None:
    """Why the target could not run such an op."""
    return _probe(kind, inputs, **properties).why_no_kernel(build.options.target, inputs)


def is_one_node(build: Builder, op: Operation) -> bool:
    """Whether the output format keeps the op whole, rather than spell it out."""
    return build.options.size_of is None or build.options.size_of(op) == 1


def would_be_one_node(
    build: Builder, kind: type[ops.TypedOp], *inputs: Tensor, **properties: Any
) -> bool:
    return is_one_node(build, _probe(kind, inputs, **properties))
