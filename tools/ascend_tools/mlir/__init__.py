"""MLIR text in and out, with weights in a side file."""

import sys
from collections.abc import Sequence
from pathlib import Path

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp

from ascend_dialect.errors import AscendError
from ascend_dialect.weights import write_side_file
from ascend_tools.mlir.parser import new_context, parse
from ascend_tools.mlir.printer import Style, to_text
from ascend_tools.mlir.side_file import SideFile
from ascend_tools.output import STANDARD_STREAM, is_stream, replacing

__all__ = ["Style", "new_context", "parse", "read", "read_text", "to_text", "write"]

SPLIT_MARKER = "// -----"


def read_text(path: Path) -> tuple[str, str]:
    """The text of a file or, for `-`, of standard input, and its name for messages."""
    name = "<stdin>" if path == STANDARD_STREAM else str(path)
    try:
        data = sys.stdin.buffer.read() if path == STANDARD_STREAM else path.read_bytes()
        return data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n"), name
    except OSError as error:
        raise AscendError(f"cannot read {name}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise AscendError(f"{name} is not UTF-8 text (line {line}); save it as UTF-8") from error


def read(path: Path | str, context: Context | None = None) -> ModuleOp:
    """Read and verify a `.mlir` file."""
    return parse(*read_text(Path(path)), context)


def write(module: ModuleOp | Sequence[ModuleOp], path: Path | str, style: Style = Style()) -> None:  # noqa: B008
    """Write a module, or several as the parts of a split file, and the weights beside it.

    A stream, such as `-` for standard output, gets references to the weights and no file.
    """
    path, modules = Path(path), [module] if isinstance(module, ModuleOp) else list(module)
    side = SideFile(path, modules)
    relocate = None if is_stream(path) else side.add
    text = f"{SPLIT_MARKER}\n".join(to_text(each, style, relocate) for each in modules)
    if path == STANDARD_STREAM:
        sys.stdout.write(text)
        return
    with replacing(path) as file:
        file.write(text.encode())
        file.flush()  # Neither file takes the old one's place until both are whole.
        if side.tensors:
            with replacing(side.path) as weights:
                write_side_file(weights, side.tensors)
