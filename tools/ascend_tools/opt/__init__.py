"""The `ascend-opt` command."""

import gc
import signal
from collections.abc import Sequence


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status. Without `argv`, the process is the command's."""
    if argv is None:
        gc.disable()  # A graph lives until the process ends, so collecting only costs time.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        from ascend_tools.diagnostics import run_tool
        from ascend_tools.opt.command import run
    except KeyboardInterrupt:
        return 130
    status = run_tool(lambda: run(argv))
    if argv is None:
        gc.freeze()  # Python would otherwise collect once more as it exits.
    return status
