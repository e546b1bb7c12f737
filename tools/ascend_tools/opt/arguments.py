"""The flags of `ascend-opt`. Their values are converted and checked in `optimizer.request`."""

from __future__ import annotations

from argparse import RawDescriptionHelpFormatter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from ascend_dialect.errors import AscendError
from ascend_dialect.targets import TARGETS, target_named
from ascend_tools.flags import Joined, Parser, add_loading_flag, add_reading_flags
from ascend_tools.formats import FORMATS
from ascend_tools.optimizer.request import PRECISION_MODES
from ascend_tools.streams.diagnostics import UsageError
from ascend_tools.streams.output import STANDARD_STREAM

_DESCRIPTION = r"""Fuse the ops of a graph for a Huawei Ascend NPU, and prepare it for ATC.

a file and a command for ATC (for an LLM, add --npu-ops --precision-mode=fp16):
  ascend-opt model.onnx --fusion-pipeline=Ascend310P3 --for-atc --check-atc \
      --check-numerics -o out.onnx
the nodes that fp16 breaks:
  ascend-opt model.onnx --fusion-pipeline=Ascend310P3 --precision-mode=mixed \
      --inputs=sample.npz --write-keep-dtype=keep.cfg -o out.onnx
your own op or fusion:
  ascend-opt model.onnx --fusion-pipeline=Ascend310P3 --load-fusions=mine.py \
      --remarks --check-numerics -o out.onnx"""

_ATC_FLAGS = {
    "--soc_version": "--fusion-pipeline",
    "--model": "the file's name without a flag",
    "--framework": "-f",
}


# fmt: off
@cache
def _parser() -> Parser:
    parser = Parser(
        "ascend-opt", _ATC_FLAGS,
        usage="%(prog)s [options] [input] [-o output]",
        description=_DESCRIPTION, formatter_class=RawDescriptionHelpFormatter,
        epilog="Exit status: 0 done, 1 bad input or a failed check, 2 bad usage.",
    )

    def flag(name: str, help: str) -> None:
        add(name, action="store_true", default=None, help=help)

    add = parser.add_argument_group("files").add_argument
    add("input", nargs="?", type=Path, default=STANDARD_STREAM,
        help="a .mlir, .onnx or .air file, or a GE dump (.txt); default: standard input")
    add("-o", "--output", metavar="FILE",
        help="the same formats; default: MLIR on standard output, or none with --check-atc")
    add("-f", dest="input_format", type=str.lower, choices=FORMATS, help="the input's format")
    add("-t", dest="output_format", type=str.lower, choices=FORMATS, help="the output's format")
    add_reading_flags(add)
    add("--onnx-opset", type=int, metavar="N", help="convert to this opset; default: the model's")

    add = parser.add_argument_group("choose the target and the fusions").add_argument
    add("--fusion-pipeline", metavar="TARGET",
        help=f"fuse for {', '.join(target.name for target in TARGETS)}, or a --soc_version "
        "such as Ascend310P3")
    add("--target", metavar="TARGET", help="name the target without running the fusions")
    add("--ge-version", metavar="X.Y.Z",
        help="the GE release to fuse and check for; default: 9.1.0")
    add("--only-fusions", action=Joined, const=",", metavar="A,B", help="run only these")
    add("--disable-fusions", action=Joined, const=",", metavar="A,B", help="leave these out")
    add("--fusion-switch-file", metavar="FILE", help="ATC's file of on and off switches")
    flag("--allow-lossy-casts", "also remove a cast to a narrower float and back")
    flag("--deterministic", "also run the fusions that need ATC's --deterministic=1")
    flag("--list-fusions", "print each fusion with its targets and its rule")

    add = parser.add_argument_group("take a model to ATC").add_argument
    flag("--check-atc",
         "list what ATC would refuse, misread or run on AI CPU, and print the atc command")
    flag("--for-atc", "write standard ONNX without the forms that ATC refuses or misreads")
    flag("--npu-ops",
         "--for-atc, and also write Huawei's own ONNX nodes for attention, norms and int8")

    add = parser.add_argument_group("find and mend fp16 faults").add_argument
    add("--precision-mode", type=str.lower, choices=PRECISION_MODES,
        help="origin (the default) keeps dtypes; fp16 computes in f16; mixed also finds the nodes "
        "that must stay in f32 to meet --tolerance on --inputs")
    add("--keep-dtype", metavar="FILE", help="read ATC's list of nodes that keep their dtype")
    add("--write-keep-dtype", metavar="FILE", help="write that list for the output")

    add = parser.add_argument_group("check the numbers").add_argument
    flag("--check-numerics", "run the graph before and after on the CPU, and compare")
    flag("--strict", "fail if the check cannot be made, instead of saying 'unchecked'")
    add("--tolerance", metavar="T",
        help="the error allowed, relative to a result's largest value; 0 is bit for bit")
    add("--inputs", action="append", metavar="FILE.npz",
        help="arrays by input name, for the check or for mixed; may be repeated; default: random")

    add = parser.add_argument_group("see what was done").add_argument
    flag("--remarks", "print each rewrite, and each near miss with its reason")
    flag("--stats", "print counts by fusion and by op")
    add("--report", metavar="FILE.html", help="write a page on what was done")
    add("--fusion-result", metavar="FILE", help="write ATC's fusion_result.json")
    flag("--assign-layouts",
         "insert the format conversions that the target's kernels need; not for a file for ATC")

    add = parser.add_argument_group("add an op or a fusion, and debug it").add_argument
    add_loading_flag(add)
    add("--explain", action=Joined, const=",", metavar="A,B",
        help="print where each attempt of these fusions stopped, and on what")
    add("--max-rewrites", metavar="N", help="stop after N rewrites, to bisect on a device")

    add = parser.add_argument_group("as in mlir-opt and xdsl-opt").add_argument
    add("-p", "--passes", action=Joined, const=",", metavar="PIPELINE",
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


def parse_arguments(argv: Sequence[str] | None) -> dict[str, Any]:
    """The flags' values, by the names of `optimize`'s keywords. One that is absent is None."""
    options = vars(_parser().parse(argv))
    if options["output"] is None and (options["output_format"] or not options["check_atc"]):
        options["output"] = STANDARD_STREAM
    if (name := options["fusion_pipeline"]) is not None:
        other = options["target"]
        try:
            if other is not None and target_named(other) != target_named(name):
                raise AscendError(f"--target={other} contradicts --fusion-pipeline={name}")
        except AscendError as error:
            raise UsageError(str(error)) from None
        options |= {"target": name, "fusion_pipeline": True}
    return options
