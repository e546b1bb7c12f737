"""Starting our commands by fork, without exec: their imports are most of what they cost."""

import gc
import os
import subprocess
import sys
import traceback
from functools import partial
from importlib import import_module
from pathlib import Path

COMMANDS = {
    "ascend-opt": "ascend_tools.opt",
    "ascend-run": "ascend_tools.run",
    "ascend-update-checks": "ascend_tools.goldens",
    "filecheck": "filecheck.main",
    "xdsl-opt": "xdsl.tools.xdsl_opt",
}


def _run_in_child(main, args):
    """Popen has set up the streams and the folder. Closing its other pipes lets it return."""
    status = 70
    try:
        gc.freeze()
        os.closerange(3, os.sysconf("SC_OPEN_MAX"))
        sys.argv = list(args)
        sys.stdin = os.fdopen(0, encoding="utf-8")
        sys.stdout = os.fdopen(1, "w", encoding="utf-8")
        sys.stderr = os.fdopen(2, "w", 1, encoding="utf-8", errors="backslashreplace")
        status = main()
    except SystemExit as exit:
        status = exit.code
    except BaseException:
        traceback.print_exc()
    finally:
        try:
            sys.stdout.flush()
            sys.stderr.flush()
        finally:
            os._exit(status if isinstance(status, int) else int(bool(status)))


class ForkingPopen(subprocess.Popen):
    def __init__(self, args, **options):
        if hasattr(os, "fork") and (module := COMMANDS.get(Path(args[0]).name)):
            options["restore_signals"] = False  # A new Python would set them as ours has.
            options["preexec_fn"] = partial(_run_in_child, import_module(module).main, args)
        super().__init__(args, **options)
