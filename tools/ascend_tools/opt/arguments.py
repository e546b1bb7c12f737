"""The flags of `ascend-opt`. Their values are converted and checked in `optimizer.request`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from ascend_dialect.errors import AscendError
from ascend_dialect.targets import TARGETS, target_named
from ascend_tools.flags import Joined, Parser, add_reading_flags
from ascend_tools.formats import FORMATS
from ascend_tools.optimizer.request import PRECISION_MODES
from ascend_tools.streams.diagnostics import UsageError
from ascend_tools.streams.output import STANDARD_STREAM


# fmt: off
@cache
def _parser() -> Parser:
    parser = Parser(
        "ascend-opt", {"--soc_version": "--fusion-pipeline"},
        usage="%(prog)s [options] [input] [-o output]",
        description="Fuse the ops of a graph for a Huawei Ascend NPU.",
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

    add = parser.add_argument_group("fusions").add_argument
    add("--fusion-pipeline", metavar="TARGET",
        help=f"fuse for {', '.join(target.name for target in TARGETS)}, or a --soc_version")
    add("--target", metavar="TARGET", help="the target, without running the fusions")
    add("--ge-version", metavar="X.Y.Z",
        help="the GE release whose fusions apply; default: 9.1.0")
    add("--only-fusions", action=Joined, const=",", metavar="A,B", help="run only these")
    add("--disable-fusions", action=Joined, const=",", metavar="A,B", help="leave these out")
    add("--fusion-switch-file", metavar="FILE", help="ATC's file of on and off switches")
    flag("--allow-lossy-casts", "also remove a cast to a narrower float and back")
    flag("--deterministic", "also run the fusions that need ATC's --deterministic=1")
    add("--explain", action=Joined, const=",", metavar="A,B",
        help="print where each attempt of these fusions stopped, and on what")
    add("--max-rewrites", metavar="N", help="stop after N rewrites, to bisect on a device")
    flag("--list-fusions", "print each fusion with its targets and its rule")

    add = parser.add_argument_group("ATC").add_argument
    flag("--check-atc", "list what ATC would refuse, misread or run on AI CPU")
    flag("--for-atc", "write standard ONNX that ATC neither refuses nor misreads")
    flag("--npu-ops", "--for-atc, and also write Huawei's own ONNX nodes")

    add = parser.add_argument_group("layouts").add_argument
    flag("--assign-layouts", "give each op a storage format and dtype that has a kernel")

    add = parser.add_argument_group("precision").add_argument
    add("--precision-mode", type=str.lower, choices=PRECISION_MODES,
        help="keep dtypes (the default); compute in f16; or in f16 but for the nodes that need "
        "f32 to meet --tolerance on --inputs")
    add("--keep-dtype", metavar="FILE", help="ATC's list of nodes that keep their dtype")
    add("--write-keep-dtype", metavar="FILE", help="write that list for the output")

    add = parser.add_argument_group("checks and reports").add_argument
    flag("--check-numerics", "run the graph before and after, and compare")
    flag("--strict", "fail if the check cannot be made, instead of saying 'unchecked'")
    add("--tolerance", metavar="T", help="the error allowed; 0 is bit for bit")
    add("--inputs", action="append", metavar="FILE.npz",
        help="a sample for the check or for mixed; may be repeated; default: random")
    flag("--remarks", "print each rewrite, and each near miss with its reason")
    flag("--stats", "print counts by fusion and by op")
    add("--report", metavar="FILE.html", help="write a page on what was done")
    add("--fusion-result", metavar="FILE", help="write ATC's fusion_result.json")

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
