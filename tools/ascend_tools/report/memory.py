"""The bytes that a graph's ops read and write in one run. It is a proxy for time, not a measure."""

from __future__ import annotations

from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue

from ascend_dialect.analysis.facts import Facts
from ascend_dialect.dtypes import OPAQUE
from ascend_dialect.ir.tensors import stored_size
from ascend_dialect.ops import AscendOp
from ascend_dialect.ops.traits import MovesData, NeedsNoKernel, Role, has
from ascend_passes.compile_time import Weights
from ascend_passes.layouts.forms import nominal_shape


class Traffic(NamedTuple):
    bytes: int
    is_dynamic: bool
    """Whether a size is not known, and counts as its nominal one."""


def traffic_of(module: ModuleOp) -> Traffic:
    """Each op reads its operands and writes its results, once, with their padding.

    Reshapes, shapes and ops on constants alone are free. A slice or a gather reads only what it
    picks. The ops of a body count once, however often it runs.
    """
    weights, facts = Weights(module.walk()), Facts()
    total, is_dynamic = 0, False

    def size(value: SSAValue) -> int:
        nonlocal is_dynamic
        if (tensor := facts(value)).dtype is OPAQUE:
            return 0
        is_dynamic |= tensor.static_shape is None
        return stored_size(tensor.with_shape(nominal_shape(tensor)))

    for op in module.walk():
        if not isinstance(op, AscendOp) or op in weights.ops or has(op, NeedsNoKernel):
            continue
        written = sum(map(size, op.results))
        roles = dict(zip(op.operands, op.roles))
        read = [size(x) for x, role in roles.items() if role not in (Role.TYPE, Role.ORDERING)]
        if has(op, MovesData) and read:
            read[0] = min(read[0], written)
        total += written + sum(read)
    return Traffic(total, is_dynamic)
