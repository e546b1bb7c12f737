"""Changing the operands of a very wide op, such as a concat or a return, in constant time.

xDSL copies all operands to change one, so rewriting everything above such an op would be
quadratic. The way around it needs xDSL's private members, and this is the only place that does.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from xdsl.ir import Operation, SSAValue, SSAValues

WIDE = 64


class _Editable(list[SSAValue]):
    pass


@contextmanager
def editable_operands(ops: Iterable[Operation]) -> Iterator[None]:
    """Meanwhile, the wide ones among `ops` keep their operands in lists."""
    wide: list[Any] = [op for op in ops if len(op.operands) > WIDE]
    for op in wide:
        op._operands = _Editable(op._operands)
    try:
        yield
    finally:
        for op in wide:
            op._operands = SSAValues(op._operands)


def replace_wide_uses(old: SSAValue, new: SSAValue) -> None:
    """Replace those uses of `old` that are in such lists."""
    for use in tuple(old.uses):
        if isinstance(operands := use.operation._operands, _Editable):
            old.remove_use(use)
            new.add_use(use)
            operands[use.index] = new
