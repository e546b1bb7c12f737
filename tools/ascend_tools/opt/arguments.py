"""The flags of `ascend-opt`, and which of them go together."""

from __future__ import annotations

import argparse
import math
import os
import sys
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

from ascend_dialect.errors import AscendError
from ascend_dialect.targets import TARGETS, Target, target_named
from ascend_tools.files import FORMATS, format_of, parse_input_shapes
from ascend_tools.streams.diagnostics import Diagnostic, UsageError, tell
from ascend_tools.streams.output import STANDARD_STREAM, is_stream

_NEEDS = {
    "fusion_pipeline": (
        "ge_version",
        "only_fusions",
        "disable_fusions",
        "allow_lossy_casts",
        "fusion_switch_file",
        "assign_layouts",
    ),
    "check_numerics": ("tolerance", "inputs", "strict"),
    "assign_layouts": ("precision_mode",),
}


_OTHERS_FLAGS = {"--soc_version": "--fusion-pipeline", "--target": "--fusion-pipeline"}
_DATA_SUFFIXES = (".mlir", ".onnx", ".air", ".safetensors", ".data", ".npz")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see ascend-opt --help")

    def parse(self, words: Sequence[str]) -> argparse.Namespace:
        """As in mlir-opt, one dash will do: `-only-fusions=A` must not mean `-o nly-fusions=A`."""
        flags = [flag for flag in self._option_string_actions if flag.startswith("--")]
        words = [f"-{word}" if f"-{word}".partition("=")[0] in flags else word for word in words]
        args, unknown = self.parse_known_args(words)
        if not unknown:
            return args
        if not unknown[0].startswith("-"):
            self.error(f"there is a second input, {unknown[0]}; the output goes after -o")
        from difflib import get_close_matches

        given = unknown[0].partition("=")[0]
        meant = _OTHERS_FLAGS.get(given) or "".join(get_close_matches(given, flags, 1, 0.75))
        self.error(f"unknown flag {given}" + (f" (did you mean {meant}?)" if meant else ""))


class _Joined(argparse.Action):
    """A list in one string. Given twice, the flag adds to it."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
        parts = getattr(namespace, self.dest), values
        setattr(namespace, self.dest, self.const.join(filter(None, parts)))


def _output(text: str) -> Path:
    if text.endswith(("/", os.sep)) or os.path.isdir(text or "."):
        raise argparse.ArgumentTypeError(f"'{text}' names a folder, not a file")
    return Path(text)


def _value(convert: Callable[[str], object]) -> Callable[[str], object]:
    def checked(text: str) -> object:
        try:
            return convert(text)
        except AscendError as error:
            raise UsageError(str(error)) from None

    return checked


def _target(text: str) -> Target:
    target = target_named(text)
    if text.strip().lower() == "ascend910b":
        message = f"{text} is taken as the first-generation chip {target}; Atlas A2 is 910b"
        tell(Diagnostic("note", message))
    return target


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _ge_version(text: str) -> object:
    from ascend_passes import GeVersion

    return GeVersion.parse(text)


def _tolerance(text: str) -> float:
    try:
        if 0 <= float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise UsageError(f"--tolerance takes a number from 0 up, not '{text}'")


# fmt: off
@cache
def _parser() -> _Parser:
    parser = _Parser(
        "ascend-opt", "%(prog)s [options] [input] [-o output]", allow_abbrev=False,
        description="Fuse the ops of a graph for a Huawei Ascend NPU.",
        epilog="Exit status: 0 done, 1 bad input or a failed check, 2 bad usage.",
    )

    def flag(name: str, help: str) -> None:
        add(name, action="store_true", default=None, help=help)

    add = parser.add_argument_group("files").add_argument
    add("input", nargs="?", type=Path, default=STANDARD_STREAM,
        help="a .mlir, .onnx or .air file, or a GE dump (.txt); default: standard input")
    add("-o", "--output", type=_output, default=STANDARD_STREAM, metavar="FILE",
        help="the same formats; default: MLIR on standard output")
    add("-f", dest="input_format", type=str.lower, choices=FORMATS, help="the input's format")
    add("-t", dest="output_format", type=str.lower, choices=FORMATS, help="the output's format")
    add("--input-shape", action=_Joined, const=";", metavar="SHAPES",
        help='fix dynamic dimensions: "a:1,3,224,224;b:1,10"')
    add("--onnx-opset", type=int, metavar="N", help="convert to this opset; default: the model's")

    add = parser.add_argument_group("fusions").add_argument
    add("--fusion-pipeline", type=_value(_target), metavar="TARGET",
        help=f"fuse for {', '.join(target.name for target in TARGETS)}, or a --soc_version")
    add("--ge-version", type=_value(_ge_version), metavar="X.Y.Z",
        help="the GE release whose fusions apply; default: 9.1.0")
    add("--only-fusions", type=_names, action="extend", metavar="A,B", help="run only these")
    add("--disable-fusions", type=_names, action="extend", metavar="A,B", help="leave these out")
    add("--load-fusions", type=Path, action="append", metavar="FILE.py",
        help="run this Python file, and add the fusions that it defines")
    add("--fusion-switch-file", type=Path, metavar="FILE", help="ATC's file of on and off switches")
    flag("--allow-lossy-casts", "also remove a cast to a narrower float and back")
    flag("--list-fusions", "print each fusion with its targets and its rule")

    add = parser.add_argument_group("layouts").add_argument
    flag("--assign-layouts", "give each op a storage format and dtype that has a kernel")
    add("--precision-mode", type=str.lower, choices=("origin", "fp16"),
        help="keep dtypes (the default), or compute in f16")

    add = parser.add_argument_group("checks and reports").add_argument
    flag("--check-numerics", "run the graph before and after, and compare")
    flag("--strict", "fail if the check cannot be made, instead of saying 'unchecked'")
    add("--tolerance", type=_tolerance, metavar="T", help="the error allowed; 0 is bit for bit")
    add("--inputs", type=Path, metavar="FILE.npz", help="inputs for the check; default: random")
    flag("--remarks", "print each rewrite, and each near miss with its reason")
    flag("--stats", "print counts by fusion and by op")
    add("--report", type=_output, metavar="FILE.html", help="write a page on what was done")
    add("--fusion-result", type=_output, metavar="FILE", help="write ATC's fusion_result.json")

    add = parser.add_argument_group("as in mlir-opt and xdsl-opt").add_argument
    add("-p", "--passes", action=_Joined, const=",", metavar="PIPELINE",
        help="xDSL passes to run after the fusions")
    flag("--print-op-generic", "print the generic form")
    flag("--print-debuginfo", "print each op's whole location")
    flag("--split-input-file", "treat each part between '// -----' lines on its own")
    flag("--verify-diagnostics", "check the input's expected-error, -warning and -remark lines")
    flag("--allow-unregistered-dialect", "accept ops, types and attributes of unknown dialects")
    flag("--print-between-passes", "print the graph after each pass, on standard error")
    flag("--time-passes", "print the time that each step took")
    flag("--version", "print the version")
    return parser
# fmt: on


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _check_combination(args: argparse.Namespace) -> None:
    def given(*names: str) -> list[str]:
        return [_flag(name) for name in names if getattr(args, name) is not None]

    def refuse(flags: list[str], reason: str) -> None:
        if flags:
            raise UsageError(f"{flags[0]} {reason}")

    for needed, names in _NEEDS.items():
        if not given(needed):
            refuse(given(*names), f"needs {_flag(needed)}")
    if not given("fusion_pipeline", "passes"):
        refuse(given("load_fusions", "fusion_result"), "needs --fusion-pipeline")
    formats = {args.input_format, args.output_format}
    if formats != {"mlir"}:
        refuse(given("split_input_file", "verify_diagnostics"), "needs MLIR in and out")
    if "onnx" not in formats:
        refuse(given("onnx_opset"), "needs an ONNX input or output")
    if args.output_format != "mlir":
        refuse(given("print_op_generic", "print_debuginfo"), "needs an MLIR output")
    if args.split_input_file:
        refuse(given("report", "fusion_result"), "does not go with --split-input-file")


def _check_outputs(args: argparse.Namespace) -> None:
    """Only `-o` may name the input, and nothing may name any other file that the run uses."""
    read = [(_flag(name), getattr(args, name)) for name in ("inputs", "fusion_switch_file")]
    read += [("--load-fusions", path) for path in args.load_fusions or ()]
    uses = {os.path.realpath(path): flag for flag, path in read if path}
    for name in ("output", "report", "fusion_result"):
        flag, path = _flag(name), getattr(args, name)
        if path == STANDARD_STREAM and name != "output":
            raise UsageError(f"{flag} needs a file's name")
        if path and not is_stream(path) and uses.setdefault(os.path.realpath(path), flag) != flag:
            raise UsageError(
                f"{flag} would overwrite {path}, which is {uses[os.path.realpath(path)]}"
            )
        if path and name != "output" and path.suffix.lower() in _DATA_SUFFIXES:
            raise UsageError(f"{flag} does not write {path.suffix} files, such as {path}")
        if path and not os.path.isdir(path.parent):  # Now, and not when the work is done.
            raise AscendError(f"cannot write {path}: there is no folder {path.parent}")
        uses.setdefault(os.path.realpath(args.input), "the input")


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    """The flags' values. One that was not given is None."""
    args = _parser().parse(sys.argv[1:] if argv is None else argv)
    if args.input_shape is not None:
        args.input_shape = parse_input_shapes(args.input_shape)
    if not (args.version or args.list_fusions):
        args.input_format = format_of(args.input, args.input_format, is_input=True)
        args.output_format = format_of(args.output, args.output_format)
        _check_combination(args)
        _check_outputs(args)
    return args
