"""Which fusions the command line asks for."""

from __future__ import annotations

import inspect
import runpy
import sys
import traceback
from argparse import Namespace
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from pathlib import Path

from xdsl.ir import Operation

from ascend_dialect.errors import AscendError
from ascend_dialect.targets import TARGETS
from ascend_passes import Fusion, GeVersion, Options, Stage
from ascend_passes.engine.options import DEFAULT_GE_VERSION
from ascend_passes.pipeline import select_fusions
from ascend_tools.streams.diagnostics import Diagnostic, UsageError, tell

_MODULE = "ascend_user_fusions"


def _run_file(path: Path) -> Iterable[object]:
    if not path.is_file():
        raise AscendError(f"cannot read {path}: there is no such file")
    folder = str(path.resolve().parent)
    sys.path.append(folder)  # As a script can, it may import its neighbours.
    try:
        with redirect_stdout(sys.stderr):
            return runpy.run_path(str(path), run_name=_MODULE).values()
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f":{frame.lineno}" for frame in frames if frame.filename == str(path)]
        place = f"{path}{''.join(lines[-1:])}"
        raise AscendError(f"cannot load {place}: {type(error).__name__}: {error}") from error
    finally:
        sys.path.remove(folder)


def _takes_one_argument(fusion: type[Fusion]) -> bool:
    try:
        inspect.signature(fusion).bind(None)
    except TypeError:
        return False
    return True


def _check_declaration(fusion: type[Fusion], path: Path) -> None:
    root = getattr(fusion, "root", None)
    roots = root if isinstance(root, tuple) else (root,)
    rules = {
        "a `name`": isinstance(getattr(fusion, "name", None), str),
        "an op class as its `root`": all(
            isinstance(each, type) and issubclass(each, Operation) for each in roots
        ),
        "a GeVersion as its `since`": isinstance(fusion.since, GeVersion),
        "a list as its `targets`": isinstance(fusion.targets, list | tuple),
        "a Stage as its `stage`": isinstance(fusion.stage, Stage),
        "a method `rewrite`": fusion.rewrite is not Fusion.rewrite,
        "to be constructed from its options alone": _takes_one_argument(fusion),
    }
    for needed, holds in rules.items():
        if not holds:
            raise AscendError(f"the fusion {fusion.__name__} in {path} needs {needed}")


def load_fusions(paths: Iterable[Path]) -> list[type[Fusion]]:
    """The fusions that these files define, in their order. A base of others needs no name."""
    loaded: list[type[Fusion]] = []
    for path in {path.resolve(): path for path in paths}.values():
        classes = [each for each in _run_file(path) if isinstance(each, type)]
        own = [each for each in classes if issubclass(each, Fusion) and each.__module__ == _MODULE]
        fusions = [each for each in own if "name" in vars(each) or not each.__subclasses__()]
        if not fusions:
            raise AscendError(f"{path} defines no subclass of Fusion")
        for fusion in dict.fromkeys(fusions):
            _check_declaration(fusion, path)
            loaded.append(fusion)
    return loaded


def choose_fusions(
    only: Iterable[str] | None, disable: Iterable[str] | None, extra: Sequence[type[Fusion]]
) -> list[type[Fusion]]:
    try:
        return select_fusions(only, disable or (), extra)
    except AscendError as error:
        raise UsageError(str(error)) from None


def pipeline_fusions(args: Namespace, extra: Sequence[type[Fusion]]) -> list[type[Fusion]]:
    """Those that the flags and the switch file leave on."""
    fusions = choose_fusions(args.only_fusions, args.disable_fusions, extra)
    if args.fusion_switch_file:
        from ascend_tools.ge.switches import apply_switch_file

        left_on, note = apply_switch_file(args.fusion_switch_file, select_fusions(extra=extra))
        fusions = [fusion for fusion in fusions if fusion in left_on]
        if note:
            tell(Diagnostic("note", note))
    return fusions


def pipeline_options(args: Namespace) -> Options:
    version = args.ge_version or DEFAULT_GE_VERSION
    return Options(args.fusion_pipeline, version, bool(args.allow_lossy_casts))


def list_fusions(args: Namespace) -> None:
    """Print the fusions or, given a target, those that would run."""
    fusions = pipeline_fusions(args, load_fusions(args.load_fusions or ()))
    for fusion in fusions:
        if args.fusion_pipeline is None or fusion.applies(pipeline_options(args)):
            targets = fusion.target_list()
            where = "all targets" if len(targets) == len(TARGETS) else " ".join(map(str, targets))
            since = f", from GE {fusion.since}" if any(fusion.since) else ""
            print(f"{fusion.name} ({where}{since})\n    {fusion.rule()}")
