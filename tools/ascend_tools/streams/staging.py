"""The hidden folder in which a run prepares its files, and the locks between runs."""

import json
import os
import re
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from stat import S_ISDIR

from ascend_dialect.ir.weight_file import Version

_JOURNAL = "journal.json"


@contextmanager
def locked(folder: Path, patience: float = 0) -> Iterator[bool]:
    """Whether the lock was had within `patience` seconds. Not every file system has locks."""
    with ExitStack() as stack:
        is_ours, deadline = False, time.monotonic() + patience
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):
                descriptor = os.open(folder, os.O_RDONLY)
                stack.callback(os.close, descriptor)
                while not is_ours:
                    try:
                        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                        is_ours = True
                    except BlockingIOError:
                        if time.monotonic() >= deadline:
                            break
                        time.sleep(0.01)
        yield is_ours


def listing(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except PermissionError:  # One may write into a folder that one may not list.
        return []


@contextmanager
def staging(output: Path, format: str) -> Iterator[Path]:
    """A private folder beside `output`, which is locked for as long as this run lives."""
    stage = output.with_name(f".{output.name[:40]}.{os.urandom(4).hex()}.{format}.tmp")
    try:
        stage.mkdir(0o700)
        with locked(stage, patience=1):
            yield stage
    finally:
        try:
            shutil.rmtree(stage, ignore_errors=True)
        finally:  # Again, in case that was interrupted.
            shutil.rmtree(stage, ignore_errors=True)


def record(stage: Path, files: Iterable[tuple[Path, Version | None]]) -> None:
    """Note the files that a kill could leave without a graph."""
    entries = [(os.path.relpath(file, stage.parent), version) for file, version in files if version]
    (stage / _JOURNAL).write_text(json.dumps(entries), "ascii")


def recorded(stage: Path) -> set[Path]:
    """Those of them that are there, and that nobody has replaced since."""
    try:
        entries = json.loads((stage / _JOURNAL).read_bytes())
        files = [(stage.parent / name, Version(*version)) for name, version in entries]
    except (OSError, ValueError, TypeError):  # The run stopped before the journal was whole.
        return set()
    return {file for file, version in files if Version.of(file) == version}


def abandoned(output: Path, format: str) -> Iterator[Path]:
    """The staging folders of killed runs. Each is removed when the caller is done with it."""
    pattern = re.compile(rf"\.{re.escape(output.name[:40])}\.[0-9a-f]{{8}}\.{format}\.tmp")
    for stage in map(output.with_name, filter(pattern.fullmatch, listing(output.parent))):
        with locked(stage) as is_unlocked:
            if is_unlocked and _is_left_over(stage):
                yield stage
                shutil.rmtree(stage, ignore_errors=True)


def _is_left_over(stage: Path) -> bool:
    """Whether an unlocked folder is this user's, and is not a new one that awaits its lock."""
    try:
        status = stage.lstat()
        is_mine = S_ISDIR(status.st_mode) and status.st_uid == os.geteuid()
        return is_mine and (bool(listing(stage)) or status.st_mtime < time.time() - 60)
    except FileNotFoundError:  # Its run has just ended.
        return False
