"""MLIR text in and out, with weights in a side file."""

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp

from ascend_tools.mlir.parser import new_context, parse
from ascend_tools.mlir.printer import Style, to_text
from ascend_tools.mlir.side_file import MlirPair, SideFile
from ascend_tools.streams.input import input_name, read_text
from ascend_tools.streams.output import STANDARD_STREAM, is_stream
from ascend_tools.streams.pairs import write_pair

__all__ = ["Style", "new_context", "parse", "read", "to_text", "write"]

SPLIT_MARKER = "// -----"
_MARKER_LINE = re.compile(rf"^[ \t]*{SPLIT_MARKER}[ \t]*$", re.MULTILINE)


def split(text: str) -> Iterator[tuple[str, int]]:
    """The parts between the marker lines, each with the number of its first line."""
    line = 1
    for part in _MARKER_LINE.split(text):
        yield part, line
        line += part.count("\n")


def read(path: Path | str, context: Context | None = None) -> ModuleOp:
    """Read and verify a `.mlir` file."""
    return parse(read_text(Path(path)), input_name(Path(path)), context)


def write(module: ModuleOp | Sequence[ModuleOp], path: Path | str, style: Style = Style()) -> int:  # noqa: B008
    """Write a module, or several as the parts of a split file, and the weights beside it.

    A stream, such as `-` for standard output, gets references to the weights and no file.
    Returns how many weights a file lacks because the module was read from such text.
    """
    path, modules = Path(path), [module] if isinstance(module, ModuleOp) else list(module)
    side = SideFile()
    relocate = None if is_stream(path) else side.add
    text = f"{SPLIT_MARKER}\n".join(to_text(each, style, relocate) for each in modules)
    if path == STANDARD_STREAM:
        sys.stdout.write(text)
        return 0
    write_pair(MlirPair(text, side), path)
    return side.absent
