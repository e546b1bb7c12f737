"""One run of `ascend-run`: read, execute with the reference kernels, write."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from ascend_tools import files, numerics
from ascend_tools.numerics import npz
from ascend_tools.numerics.compare import summarise
from ascend_tools.streams import diagnostics


def _seed(text: str) -> int:
    if not (text.isascii() and text.isdigit()):
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number of 0 or more")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ascend-run",
        description="Run a graph on the CPU, and print a summary of each result. The keys of both "
        ".npz files are the model's names, or else arg0... and result0...",
    )
    add = parser.add_argument
    add("graph", type=Path, help="a .mlir, .onnx, .air or .txt file; - is MLIR on standard input")
    add("-f", "--from", dest="format", metavar="FORMAT", help="overrides the graph's suffix")
    add("--inputs", type=Path, metavar="IN.npz", help="the inputs (default: random ones)")
    add("-o", "--output", type=Path, metavar="OUT.npz", help="where to write the results")
    add("--seed", type=_seed, default=0, help="decides the random inputs (default: 0)")
    add("--input-shape", metavar="a:1,3,224,224;b:1,10", help="fix dynamic dimensions")
    return parser


def run(argv: Sequence[str] | None) -> int:
    args = _parser().parse_args(argv)
    for what, path in (("the graph", args.graph), ("--inputs", args.inputs)):
        if path and args.output and os.path.realpath(path) == os.path.realpath(args.output):
            raise diagnostics.UsageError(f"-o would overwrite {args.output}, which is {what}")
    shapes = files.parse_input_shapes(args.input_shape) if args.input_shape else None
    inputs = npz.read(args.inputs) if args.inputs else None
    format = files.format_of(args.graph, args.format, is_input=True)
    module = files.read_graph(args.graph, format, shapes)
    if args.output:
        files.check_keeps_weights(module, args.graph, format, [args.output])
    results = numerics.run(module, inputs, args.seed)
    if args.output:
        npz.write(args.output, results)
    for name, value in results.items():
        print(f"{name!r}: {summarise(value)}", file=sys.stderr if args.output else sys.stdout)
    return 0
