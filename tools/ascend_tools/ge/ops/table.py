"""The table of GE's prototypes, and the ways to add to it.

An op's properties are the attributes of the same name, with the same defaults.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import DType
from ascend_dialect.formats import ND, Layout, plain
from ascend_dialect.ir.tensors import Tensor, tensor_of
from ascend_dialect.ops.fused import Body
from ascend_dialect.ops.traits import Role
from ascend_tools.ge.attributes import dtype_number


class Implied(NamedTuple):
    """An attribute that repeats what our op's types say, and must agree with them."""

    value: Callable[[Any], object]
    default: object = None


OPERAND_COUNT = {"N": Implied(lambda op: len(op.operands))}


class Unread(NamedTuple):
    """An attribute that is written, but whose value in a file changes nothing for us."""

    value: Callable[[Any], object]


class Tolerated(NamedTuple):
    """An attribute that is never written. A file may have it with one of these values."""

    values: Sequence[object] = ()
    when: Callable[[Any], object] = lambda op: True
    """Whether those values change nothing for this op."""


Attributes: TypeAlias = Callable[[str, Any], Any]
"""Gives a node's attribute of this name, or the default."""


@dataclass(frozen=True)
class Prototype:
    type: str
    op: type[ops.TypedOp]
    inputs: str = "x"
    """Port names. `x?` is optional, `x*` variadic, and `x!` not modelled: it must be unused."""
    outputs: str = "y"
    attributes: Mapping[str, object] = field(default_factory=dict)
    """Those that are no property: Implied, Unread, Tolerated, or the one value that we model."""
    when: Callable[[Any], object] = lambda op: True
    """Whether the prototype means what this op means."""
    defaults: Mapping[str, object] = field(default_factory=dict)
    """GE's defaults for properties, where they are not ours."""
    respelled: Callable[[Attributes], Mapping[str, object]] = lambda get: {}
    """The properties that GE spells otherwise, from a node. Unread attributes write them."""
    layouts: Callable[[Any], Mapping[int, Layout]] = lambda op: {}
    """The formats that GE needs named, where ND would not do, by operand. The result is -1."""
    unused_output: Callable[[Any], Tensor] = lambda op: tensor_of(op.results[0])
    """The type to declare for an output that is not modelled."""
    dtype_attribute: str | None = None
    """The Implied attribute that gives the result's dtype."""
    needs_result_type: Callable[[Tensor], bool] = lambda x: False
    """Whether, for this first input, only the output's descriptor tells what the op computes."""
    absent_lists: Mapping[int, Callable[[Sequence[Any]], Sequence[int]]] = field(
        default_factory=dict
    )
    """For an operand that GE lets a node leave out: its entries then, given the other operands."""
    takes_any_origin: bool = False
    """Whether it means the same on a tensor whose origin format has another order of axes."""
    result_count: Callable[[Attributes, Sequence[DType]], int] | None = None
    """How many of a node's outputs are modelled, by its attributes and their dtypes."""
    first_operand_last: bool = False
    """Whether the op's first operand is at the node's last port. Such a node is only read."""
    only_for: Callable[[Sequence[Tensor]], bool] | None = None
    """The inputs for which a node is this prototype, and not the usual one of its type."""

    def ports(self, side: str, count: int) -> list[str]:
        """The `inputs` or `outputs`, with a variadic one spelled out so that there are `count`."""
        names = getattr(self, side).split()
        copies = range(count - len(names) + 1)
        return [
            port
            for name in names
            for port in ([f"{name[:-1]}{i}" for i in copies] if "*" in name else [name])
        ]

    def operand_ports(self, count: int) -> list[int]:
        """The input ports that the op's operands stand for."""
        ports = self.ports("inputs", count)
        return [index for index, port in enumerate(ports) if not port.endswith("!")]

    def result_ports(self, count: int) -> list[int]:
        """The output ports that the op's results stand for."""
        ports = self.ports("outputs", count)
        return [index for index, port in enumerate(ports) if not port.endswith("!")]


Lowering: TypeAlias = Callable[[Any, Body], SSAValue | Sequence[SSAValue] | None]
"""Builds the ops that GE needs in place of one, or returns None if it needs none. It raises
VerifyException where GE cannot say what the op means."""

BY_TYPE: dict[str, Prototype] = {}
SPECIAL_CASES: dict[str, list[Prototype]] = {}
"""By type, the prototypes with `only_for`."""
BY_OP: dict[type, list[Prototype]] = {}
LOWERINGS: dict[type, Lowering] = {}


def prototype(type: str, op: type[ops.TypedOp], *ports: Any, **fields: Any) -> None:
    """Of several for one op, the first that means what the op means is written."""
    entry = Prototype(type, op, *ports, **fields)
    if entry.only_for:
        SPECIAL_CASES.setdefault(type, []).append(entry)
    if not entry.only_for or type not in BY_TYPE:
        BY_TYPE[type] = entry
    BY_OP.setdefault(op, []).append(entry)


def same_names(names: str, *ports: Any, **fields: Any) -> None:
    """Prototypes whose ops are called as they are: Relu is `ReluOp`."""
    for name in names.split():
        prototype(name, getattr(ops, f"{name}Op"), *ports, **fields)


def lowers(kind: type[ops.AscendOp]) -> Callable[[Lowering], Lowering]:
    return lambda lowering: LOWERINGS.setdefault(kind, lowering)


def result_dtype(op: ops.TypedOp) -> int:
    return dtype_number(op.requested.dtype)


def named_axes(*ports: int) -> Callable[[ops.TypedOp], dict[int, Layout]]:
    """For an op on images: these operands and the result are channel-first where they are ND."""

    def layouts(op: ops.TypedOp) -> dict[int, Layout]:
        tensors = {port: tensor_of(op.operands[port]) for port in ports}
        tensors[-1] = tensor_of(op.results[0])
        named = plain("NCDHW" if tensors[ports[0]].rank == 5 else "NCHW")
        return {port: named if x.layout == ND else x.layout for port, x in tensors.items()}

    return layouts


def image_format(op: ops.TypedOp) -> str:
    port = op.roles.index(Role.DATA)
    return named_axes(port)(op)[port].origin
