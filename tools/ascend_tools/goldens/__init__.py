"""The `ascend-update-checks` command."""

from collections.abc import Sequence

from ascend_tools.streams.launch import launch


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status. Without `argv`, the process is the command's."""
    return launch("ascend_tools.goldens.command", argv)
