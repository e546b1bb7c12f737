"""`ascend-run`: execute a graph on the CPU, with the reference kernels."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from xdsl.dialects.builtin import ModuleOp

from ascend_dialect.graph import main_function
from ascend_dialect.names import output_ports
from ascend_dialect.reference.layouts import pack
from ascend_dialect.tensors import layout_of
from ascend_tools import diagnostics, files
from ascend_tools.numerics import npz
from ascend_tools.numerics.compare import summarise
from ascend_tools.numerics.search import random_trials
from ascend_tools.numerics.trials import given_trial


def run(module: ModuleOp, inputs: Mapping[str, Any] | None = None, seed: int = 0) -> dict[str, Any]:
    """The main function's results by name. Arrays are in their storage shapes.

    Without `inputs`, it runs on random ones that `seed` decides.
    """
    func = main_function(module)
    evaluate = files.evaluator_for(module)
    if inputs is None:
        trial = next(random_trials(func, seed, evaluate))
    else:
        trial = given_trial(func, inputs, evaluate)
    return {
        port.name: pack(array, layout_of(type))
        for port, array, type in zip(output_ports(func), trial.results, func.function_type.outputs)
    }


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


def _main(args: argparse.Namespace) -> int:
    for what, path in (("the graph", args.graph), ("--inputs", args.inputs)):
        if path and args.output and os.path.realpath(path) == os.path.realpath(args.output):
            raise diagnostics.UsageError(f"-o would overwrite {args.output}, which is {what}")
    shapes = files.parse_input_shapes(args.input_shape) if args.input_shape else None
    inputs = npz.read(args.inputs) if args.inputs else None
    format = files.format_of(args.graph, args.format, is_input=True)
    module = files.read_graph(args.graph, format, shapes)
    if args.output:
        files.check_keeps_weights(module, args.graph, format, [args.output])
    results = run(module, inputs, args.seed)
    if args.output:
        npz.write(args.output, results)
    for name, value in results.items():
        print(f"{name!r}: {summarise(value)}", file=sys.stderr if args.output else sys.stdout)
    return 0


def main(argv: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    return diagnostics.run_tool(lambda: _main(args))
