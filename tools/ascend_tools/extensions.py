"""Users' fusions and ops, from files, modules and installed packages.

Defining an op adds it to the dialect, so this must come before a context is made.
"""

from __future__ import annotations

import inspect
import os
import runpy
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, TypeAlias

from xdsl.ir import Operation

from ascend_dialect import Ascend, AscendError

if TYPE_CHECKING:
    from ascend_passes import Fusion

ENTRY_POINTS = "ascend_opt.plugins"
_SCRIPT = "ascend_user_fusions"
"""The name of the module that a file runs as."""

Extension: TypeAlias = "str | os.PathLike[str] | ModuleType | type[Fusion]"


def file_of(extension: Extension) -> Path | None:
    """The file that `extension` names, unless it is a module or the name of one."""
    if isinstance(extension, str):
        is_dotted = all(part.isidentifier() for part in extension.split("."))
        if is_dotted and not extension.lower().endswith(".py") and not os.path.isfile(extension):
            return None
    return Path(extension) if isinstance(extension, str | os.PathLike) else None


@contextmanager
def _loading(what: str, folder: Path | None = None) -> Iterator[None]:
    """Turns whatever the user's code raises into one message. It may import from `folder`."""
    entries = [str(folder.resolve())] if folder else []
    sys.path += entries
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        reason = f"{type(error).__name__}: {error}"
        if lines := [frame.lineno for frame in frames if frame.filename == what]:
            what = f"{what}:{lines[-1]}"
        elif modules := [frame for frame in frames if frame.name == "<module>"]:
            reason += f" ({modules[-1].filename}:{modules[-1].lineno})"
        raise AscendError(f"cannot load {what}: {reason}") from error
    finally:
        for entry in set(entries) & set(sys.path):
            del sys.path[-1 - sys.path[::-1].index(entry)]


def _takes_one_argument(fusion: type[Fusion]) -> bool:
    try:
        inspect.signature(fusion).bind(None)
    except TypeError:
        return False
    return True


def checked_fusion(fusion: type, place: str) -> type[Fusion]:
    """A user's class, once it is seen to declare all that a fusion needs."""
    from ascend_passes import Fusion, GeVersion, Rule, Stage

    if not (isinstance(fusion, type) and issubclass(fusion, Fusion)):
        raise AscendError(f"{fusion!r} in {place} is neither a module nor a subclass of Fusion")
    root = getattr(fusion, "root", None)
    roots = root if isinstance(root, tuple) else (root,)
    rules = {
        "a `pattern`": hasattr(fusion, "pattern") or not issubclass(fusion, Rule),
        "a method `rewrite`": fusion.rewrite is not Fusion.rewrite,
        "a `name`": isinstance(getattr(fusion, "name", None), str),
        "an op class as its `root`": all(
            isinstance(each, type) and issubclass(each, Operation) for each in roots
        ),
        "a GeVersion as its `since`": isinstance(fusion.since, GeVersion),
        "a list as its `targets`": isinstance(fusion.targets, list | tuple),
        "a Stage as its `stage`": isinstance(fusion.stage, Stage),
        "to be constructed from its options alone": _takes_one_argument(fusion),
    }
    for needed, holds in rules.items():
        if not holds:
            raise AscendError(f"the fusion {fusion.__name__} in {place} needs {needed}")
    return fusion


def _fusions_among(members: Iterable[object], package: str, place: str) -> list[type[Fusion]]:
    """Those that were defined in `package`, in their order. A base of others needs no name."""
    from ascend_passes import Fusion

    classes = [each for each in members if isinstance(each, type) and issubclass(each, Fusion)]
    own = [each for each in classes if each.__module__.partition(".")[0] == package]
    return [
        checked_fusion(each, place)
        for each in own
        if "name" in vars(each) or not each.__subclasses__()
    ]


def _fusions_of(loaded: ModuleType | type, place: str) -> list[type[Fusion]]:
    if isinstance(loaded, ModuleType):
        return _fusions_among(vars(loaded).values(), loaded.__name__.partition(".")[0], place)
    return [checked_fusion(loaded, place)]


def _load(extension: Extension) -> list[type[Fusion]]:
    if not isinstance(extension, str | os.PathLike):
        return _fusions_of(extension, "load_fusions")
    name, ops_before = os.fspath(extension), list(Ascend.operations)
    has_run = name in sys.modules
    if path := file_of(extension):
        if not path.is_file():
            raise AscendError(f"cannot read {path}: there is no such file")
        with _loading(str(path), path.resolve().parent):
            members = runpy.run_path(str(path), run_name=_SCRIPT).values()
        fusions = _fusions_among(members, _SCRIPT, name)
    else:
        with _loading(f"the module {name}", Path()):
            module = import_module(name)
        fusions = _fusions_of(module, name)
    if not (fusions or has_run or list(Ascend.operations) != ops_before):
        raise AscendError(f"{name} defines no subclass of Fusion, and no op")
    return fusions


@cache
def installed_fusions() -> tuple[type[Fusion], ...]:
    """Load the installed plug-ins, in the order of their names."""
    fusions: list[type[Fusion]] = []
    for entry in sorted(entry_points(group=ENTRY_POINTS), key=lambda entry: entry.name):
        place = f"the plug-in '{entry.name}' of the package {entry.dist and entry.dist.name}"
        with _loading(place):
            loaded = entry.load()
        fusions += _fusions_of(loaded, place)
    return tuple(dict.fromkeys(fusions))


def load_extensions(extensions: Iterable[Extension] = ()) -> list[type[Fusion]]:
    """Load the installed plug-ins and these. Returns their fusions, the installed ones last."""
    installed = installed_fusions()
    distinct = {path.resolve() if (path := file_of(each)) else each: each for each in extensions}
    given = [fusion for each in distinct.values() for fusion in _load(each)]
    return list(dict.fromkeys([*given, *installed]))
