"""One run of `ascend-run`: read, execute on the CPU, write."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from ascend_tools import files, numerics
from ascend_tools.extensions import file_of, load_extensions
from ascend_tools.flags import Parser, add_loading_flag, add_reading_flags
from ascend_tools.formats import FileOptions, format_of
from ascend_tools.numerics import npz
from ascend_tools.numerics.compare import summarise
from ascend_tools.streams.diagnostics import prints_as_messages
from ascend_tools.streams.progress import progress
from ascend_tools.surgery.edits import Edits


def _seed(text: str) -> int:
    if not (text.isascii() and text.isdigit()):
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number of 0 or more")
    return int(text)


def _parser() -> Parser:
    parser = Parser(
        "ascend-run",
        description="Run a graph on the CPU, and print a summary of each result. The keys of both "
        ".npz files are the model's names, or else arg0... and result0...",
    )
    add = parser.add_argument
    add("graph", type=Path, help="a .mlir, .onnx, .air or .txt file; - is MLIR on standard input")
    add("-f", "--from", dest="format", metavar="FORMAT", help="overrides the graph's suffix")
    add("--inputs", type=Path, metavar="IN.npz", help="the inputs (default: random ones)")
    add("-o", "--output", type=Path, metavar="OUT.npz", help="where to write the results")
    add("--seed", type=_seed, default=0, help="decides random inputs and ops (default: 0)")
    add_reading_flags(add)
    add_loading_flag(add)
    return parser


def run(argv: Sequence[str] | None) -> int:
    args = _parser().parse(argv)
    extensions = args.load_fusions or ()
    used = [("the graph", args.graph), ("--inputs", args.inputs)]
    used += [("--load-fusions", file_of(each)) for each in extensions]
    files.check_output("-o", args.output, used)
    edits = Edits.of(args.input_shape, args.input_value, args.out_nodes)
    format = format_of(args.graph, args.format, is_input=True)
    inputs = edits.remaining(npz.read(args.inputs)) if args.inputs else None
    with prints_as_messages():
        load_extensions(extensions)
        module = format.read(args.graph, FileOptions(edits))
        files.check_keeps_weights(module, args.graph, format, [args.output])
        with progress("running"):
            results = numerics.run(module, inputs, args.seed)
    if args.output:
        npz.write(args.output, results)
    for name, value in results.items():
        print(f"{name!r}: {summarise(value)}", file=sys.stderr if args.output else sys.stdout)
    return 0
