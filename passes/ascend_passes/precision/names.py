"""A name for each op, by which a list can refer to it and a file's node is called."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.traits import IsTerminator

from ascend_dialect.dtypes import F16, F32
from ascend_dialect.ir.names import GE_NODE, fuse_locations, name_location, node_name, read_name
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops import AscendOp, ConstOp, DependOp
from ascend_dialect.ops.traits import ChangesStorage, Cube, has

TYPE_PREFIX = "OpType::"
"""What starts a line of ATC's list that names a type, and not a node."""


def name_of(op: Operation) -> str:
    return read_name(op.attributes.get(GE_NODE)) or node_name(op) or ""


def nodes_of(module: ModuleOp) -> list[AscendOp]:
    """The ops that a file holds as nodes of their own."""
    found = (op for op in module.walk() if isinstance(op, AscendOp))
    return [op for op in found if not (isinstance(op, ConstOp | DependOp) or has(op, IsTerminator))]


def _listable(name: str) -> str:
    """A line of a list is trimmed, and cannot hold a line break, a control code or a BOM."""
    name = "_".join(name.encode(errors="replace").decode().strip().splitlines())
    name = re.sub("[\0-\x08\x0e-\x1f\ufeff]", "_", name)
    return name.replace("::", "_", 1) if name.startswith(TYPE_PREFIX) else name


def name_ops(module: ModuleOp) -> None:
    """Make the names unique. Of ops with one name, the first that is no conversion keeps it."""
    nodes = sorted(nodes_of(module), key=lambda op: has(op, ChangesStorage))
    owners: dict[str, Operation] = {}
    for op in nodes:
        if (name := name_of(op)) and name == _listable(name):
            owners.setdefault(name, op)
    counts: Counter[str] = Counter()
    for op in nodes:
        if owners.get(old := name_of(op)) is op:
            continue
        stem = _listable(old)
        name = stem = f"{stem}/{op.label}" if stem in owners else stem or op.label
        while name in owners:
            counts[stem] += 1
            name = f"{stem}_{counts[stem]}"
        owners[name] = op
        op.attributes.pop(GE_NODE, None)
        # A place in a text file stays first, for messages.
        parts = [name_location(name), op.location]
        op.location = fuse_locations(parts if old else parts[::-1])


def rename_widening(module: ModuleOp, kept: Container[str]) -> None:
    """A lowered product that took in the Cast after it gives f32, so ATC's list has it.

    Under its old name, that list would keep its operands in f32 too when it is read back.
    """
    for op in nodes_of(module):
        if not has(op, Cube) or (name := name_of(op)) in kept:
            continue
        if (tensor_of(op.operands[0]).dtype, tensor_of(op.results[0]).dtype) == (F16, F32):
            op.attributes.pop(GE_NODE, None)
            op.location = fuse_locations([name_location(f"{name}/to_f32"), op.location])
    name_ops(module)
