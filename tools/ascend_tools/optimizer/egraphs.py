"""After equality saturation. xDSL's extraction may leave an op below one that uses it."""

from xdsl.ir import Block, Operation

EXTRACTION = "eqsat-extract"


def restore_dominance(module: Operation) -> None:
    """Move each op that is used too early up to its first user. The verifier refuses a cycle."""
    for block in list(module.walk_blocks()):
        for op in _definitions_first(block):
            op.detach()
            block.add_op(op)


def _definitions_first(block: Block) -> list[Operation]:
    ordered: list[Operation] = []
    seen: set[Operation] = set()
    pending = [(op, False) for op in reversed(block.ops)]
    while pending:
        op, is_ready = pending.pop()
        if is_ready:
            ordered.append(op)
        elif op not in seen:
            seen.add(op)
            owners = [x.owner for inner in op.walk() for x in inner.operands]
            above = [
                each for each in owners if isinstance(each, Operation) and each.parent is block
            ]
            pending += [(op, True), *((each, False) for each in reversed(above))]
    return ordered
