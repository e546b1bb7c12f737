"""Storage formats, and the `#ascend.format` encoding that names them in a tensor type."""

from __future__ import annotations

from math import gcd, lcm
from typing import NamedTuple

from xdsl.dialects.builtin import DYNAMIC_INDEX
from xdsl.ir import Data
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from ascend_dialect.errors import check
from ascend_dialect.ir.dims import Dim, Shape, ceil_div, symbol

NAMED = ("NCHW", "NHWC", "HWCN", "CHWN", "NCDHW", "NDHWC", "DHWCN", "DHWNC")
"""The row-major formats whose name spells their axes."""

BLOCKED = {
    "NC1HWC0": ("NCHW", "NHWC"),
    "NDC1HWC0": ("NCDHW", "NDHWC"),
    "FRACTAL_Z": ("NCHW", "NHWC", "HWCN"),
    "FRACTAL_Z_3D": ("NCDHW", "NDHWC", "DHWCN"),
    "FRACTAL_NZ": ("ND", *NAMED),
}
"""The tiled and padded formats, each with the origins that it can have."""

TILE = 16
"""The cube unit's M0 and N0, for every dtype."""


class Layout(NamedTuple):
    """How a tensor lies in memory, apart from its sizes."""

    format: str
    origin: str
    """The format of the logical view. For a plain format, the format itself."""
    c0: int = 0
    groups: int = 1

    def __str__(self) -> str:
        if not self.is_blocked:
            return self.format
        groups = f", {self.groups} groups" if self.groups > 1 else ""
        return f"{self.format} (from {self.origin}, C0 = {self.c0}{groups})"

    @property
    def is_blocked(self) -> bool:
        return self.format in BLOCKED

    def axes(self, rank: int) -> str:
        """The origin's axis names, with ND read as channel-first (S is a spatial axis)."""
        if self.origin != "ND":
            return self.origin
        return "NCHW" if rank == 4 else "NC".ljust(rank, "S")[:rank]


def plain(format: str) -> Layout:
    return Layout(format, format)


ND, NCHW, NHWC, HWCN = map(plain, ("ND", "NCHW", "NHWC", "HWCN"))


def permutation(source: str, destination: str) -> tuple[int, ...]:
    """The transposition from one named format to another."""
    check(sorted(source) == sorted(destination), f"{source} and {destination} have different axes")
    return tuple(source.index(axis) for axis in destination)


def groups_per_block(layout: Layout, n: int, c: int) -> int:
    """How many of a filter's groups share one block-diagonal matrix, so as to fill its tiles."""
    c0 = layout.c0
    return min(layout.groups, lcm(c0 // gcd(c, c0), TILE // gcd(n // layout.groups, TILE)))


def storage_shape(layout: Layout, shape: Shape) -> Shape:
    """The shape in memory of a tensor whose origin shape is `shape`."""
    format, origin, c0, groups = layout
    if origin != "ND":
        check(len(shape) == len(origin), f"{origin} needs rank {len(origin)}, not {len(shape)}")
    if not layout.is_blocked:
        return shape
    check(c0 > 0, f"{format} needs a static, positive C0 as its last dimension")
    if format == "FRACTAL_NZ":
        check(shape, "FRACTAL_NZ needs an origin of rank 1 or more")
        *batch, m, k = (1, *shape) if len(shape) == 1 else shape
        return (*batch, ceil_div(k, c0), ceil_div(m, TILE), TILE, c0)
    size: dict[str, Dim] = dict(zip(origin, shape))
    n, c, h, w = (size[axis] for axis in "NCHW")
    if format == "NC1HWC0":
        return (n, ceil_div(c, c0), h, w, c0)
    if format == "NDC1HWC0":
        return (n, size["D"], ceil_div(c, c0), h, w, c0)
    blocks = 1
    if groups > 1:
        if not (isinstance(n, int) and isinstance(c, int)):
            return (symbol(), symbol(), TILE, c0)
        check(n % groups == 0, f"{groups} groups do not divide {n} output channels")
        shared = groups_per_block(layout, n, c)
        blocks, c, n = ceil_div(groups, shared), shared * c, shared * n // groups
    return (blocks * size.get("D", 1) * ceil_div(c, c0) * h * w, ceil_div(n, TILE), TILE, c0)


class Encoding(NamedTuple):
    """What the storage shape does not say. `None` is a dynamic dimension."""

    format: str
    origin: str
    origin_shape: tuple[int | None, ...] = ()
    groups: int = 1


@irdl_attr_definition
class FormatAttr(Data[Encoding]):
    """`#ascend.format<NCHW>`, or `#ascend.format<FRACTAL_Z, NCHW, [32, 1, 3, 3], groups = 32>`."""

    name = "ascend.format"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> Encoding:
        with parser.in_angle_brackets():
            start = parser.pos
            format = parser.parse_identifier()
            if format in NAMED:
                return Encoding(format, format)
            if format == "ND":
                parser.raise_error("ND is written without an encoding", start)
            if format not in BLOCKED:
                known = ", ".join([*NAMED, *BLOCKED])
                parser.raise_error(f"unknown format '{format}'; the formats are {known}", start)
            parser.parse_punctuation(",", f" and the origin format and shape after {format}")
            origin = parser.parse_identifier()
            parser.parse_punctuation(",")
            dims = parser.parse_comma_separated_list(
                parser.Delimiter.SQUARE, parser.parse_shape_dimension
            )
            groups = 1
            if parser.parse_optional_punctuation(","):
                parser.parse_keyword("groups")
                parser.parse_punctuation("=")
                groups = parser.parse_integer(allow_boolean=False)
            shape = tuple(None if dim == DYNAMIC_INDEX else dim for dim in dims)
            return Encoding(format, origin, shape, groups)

    def print_parameter(self, printer: Printer) -> None:
        format, origin, shape, groups = self.data
        parts = [format]
        if format in BLOCKED:
            parts += [origin, f"[{', '.join('?' if dim is None else str(dim) for dim in shape)}]"]
        if groups != 1:
            parts.append(f"groups = {groups}")
        printer.print_string(f"<{', '.join(parts)}>")

    def verify(self) -> None:
        format, origin, _, groups = self.data
        origins = BLOCKED.get(format, (format,))
        check(origin in origins, f"the origin of {format} is one of {', '.join(origins)}")
        check(groups >= 1, "groups must be positive")
        check(groups == 1 or format.startswith("FRACTAL_Z"), f"{format} has no groups")
