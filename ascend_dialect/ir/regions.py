"""What goes into and comes out of the regions of an op."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from xdsl.ir import Block, Operation, SSAValue


def blocks_of(op: Operation) -> list[Block]:
    return [block for region in op.regions for block in region.blocks]


def block_of(value: SSAValue) -> Block | None:
    """The block that defines `value`."""
    owner = value.owner
    return owner if isinstance(owner, Block) else owner.parent


def yielded(block: Block) -> Sequence[SSAValue]:
    """The operands of the block's terminator."""
    return block.last_op.operands if block.last_op else ()


def inner_ops(op: Operation) -> Iterator[Operation]:
    """The ops in the regions of `op`, at any depth, each before those that it holds."""
    return (each for region in op.regions for each in region.walk())


def captures(op: Operation) -> list[SSAValue]:
    """The values from outside that the regions of `op` use, in the order of their first uses."""
    if not op.regions:
        return []
    inside = {block for each in op.walk() for block in blocks_of(each)}
    used = dict.fromkeys(operand for each in inner_ops(op) for operand in each.operands)
    return [value for value in used if block_of(value) not in inside]


def inputs_of(op: Operation) -> Sequence[SSAValue]:
    """All that `op` needs: its operands, and what its regions capture."""
    return [*op.operands, *captures(op)] if op.regions else op.operands
