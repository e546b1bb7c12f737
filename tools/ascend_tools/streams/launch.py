"""Starting a command, whose module is imported only once Ctrl-C is safe."""

import gc
import os
import signal
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from types import FrameType


def _interrupt(number: int, frame: FrameType | None) -> None:
    """Wait for an import to end: onnxruntime's turns an interrupt into an ImportError."""
    while frame and "importlib._bootstrap" not in frame.f_code.co_filename:
        frame = frame.f_back
    if hasattr(signal, "setitimer"):
        is_waiting = signal.getsignal(signal.SIGALRM) is _interrupt
        if frame and (number == signal.SIGALRM or not is_waiting):  # A second Ctrl-C does not wait.
            signal.signal(signal.SIGALRM, _interrupt)
            # It repeats, since a signal that comes just before a blocking read does not end that.
            signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
            return
        if is_waiting:
            signal.setitimer(signal.ITIMER_REAL, 0)
    raise KeyboardInterrupt


def keep_freed_memory() -> None:
    """Have glibc reuse the memory of large arrays, where it would map and clear new pages."""
    # A Python that was built without libffi has no ctypes, and a static one finds no symbols.
    with suppress(ImportError, OSError, AttributeError):
        import ctypes
        import platform

        if platform.libc_ver()[0] == "glibc":
            trim_threshold, mmap_max, arena_max = -1, -4, -8  # From malloc.h.
            for option, value in ((trim_threshold, 1 << 30), (mmap_max, 0), (arena_max, 1)):
                ctypes.CDLL(None).mallopt(option, value)


def launch(module: str, argv: Sequence[str] | None) -> int:
    """The exit status of the module's `run`. Without `argv`, the process is the command's."""
    if argv is None:
        gc.disable()  # A graph lives until the process ends, so collecting only costs time.
        # After numpy's import and after each product, BLAS's threads would spin and not sleep.
        os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
        for number in (signal.SIGINT, signal.SIGTERM):
            if signal.getsignal(number) is not signal.SIG_IGN:
                signal.signal(number, _interrupt)
    try:
        from ascend_tools.streams.diagnostics import run_tool

        status = run_tool(lambda: import_module(module).run(argv))
    except KeyboardInterrupt:
        return 130
    if argv is None:
        gc.freeze()  # Python would otherwise collect once more as it exits.
    return status
