"""GraphEngine's files: graphs (`ge_proto_*.txt`, `.air`), and ATC's switch and result files."""

from collections import Counter
from pathlib import Path

from xdsl.dialects.builtin import ModuleOp

from ascend_tools.ge import fusion_result, switches

__all__ = ["fusion_result", "read", "switches", "write"]


def read(path: Path | str, binary: bool) -> ModuleOp:
    """The graphs of an `.air` file or, unless `binary`, of a text dump."""
    from ascend_tools.ge.reader import read_model  # Late, like protobuf: a switch file needs none.

    return read_model(Path(path), binary)


def write(module: ModuleOp, path: Path | str, binary: bool) -> Counter[str]:
    """Write an `.air` file or, unless `binary`, a text dump, with any external weights."""
    from ascend_tools.ge.writer import write_model

    return write_model(module, Path(path), binary)
