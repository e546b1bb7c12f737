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
        streams = (open(fd, "w" if fd else "r", encoding="utf-8") for fd in range(3))  # noqa: SIM115
        sys.stdin, sys.stdout, sys.stderr = streams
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
            options["preexec_fn"] = partial(_run_in_child, import_module(module).main, args)
        super().__init__(args, **options)
