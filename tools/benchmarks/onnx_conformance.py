"""ONNX's own node tests, on the pipeline and on the reference kernels.

    python tools/benchmarks/onnx_conformance.py [--constants] [--opset N | --for-atc] [--only REGEX]

Each case that onnxruntime passes must still pass after `.onnx` -> pipeline -> `.mlir` -> `.onnx`.
Each case that imports wholly as typed ops must give the expected outputs on our kernels.
Any failure but those in KNOWN_MISSES gives status 1.
"""

import argparse
import copy
import re
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper
from onnx.backend.test.case.test_case import TestCase
from onnx_models import ascend_opt
from xdsl.dialects.func import FuncOp

from ascend_dialect import AscendError
from ascend_dialect.ir.graph import main_function
from ascend_dialect.ops import OpaqueOp
from ascend_dialect.reference.execute import execute
from ascend_tools import files
from ascend_tools.onnx import runner

Outcome = tuple[str, str]
"""The check, and its verdict, which a colon and a reason may follow."""

KNOWN_MISSES = {
    r"test_logsoftmax_small_log_probability_.*_expanded.*": (
        "it expects more precision than its own nodes give, and ONNX's reference misses it too"
    ),
    r"test_attention_4d_causal_fp16(_expanded)?": (
        "it expects each step rounded to fp16, and up to 2 of 192 elements are two steps off"
    ),
}
"""The cases in which our functions or fusions give other numbers than those expected, and why."""


def collect() -> list[TestCase]:
    from onnx.backend.test.case.node import collect_testcases

    with warnings.catch_warnings(action="ignore"):
        return collect_testcases()


def _value(item: Any) -> Any:
    if isinstance(item, onnx.TensorProto):
        return numpy_helper.to_array(item)
    return np.asarray(item) if isinstance(item, np.generic) else item


def with_constants(case: TestCase, first: int) -> TestCase:
    """The case with its inputs from `first` on as initializers, as they are in real models."""
    assert case.model and case.data_sets
    inputs, outputs = list(case.data_sets[0][0]), case.data_sets[0][1]
    model = copy.deepcopy(case.model)
    for index in reversed(range(first, len(inputs))):
        if model.graph.input[index].type.HasField("tensor_type"):
            name = model.graph.input.pop(index).name
            model.graph.initializer.append(numpy_helper.from_array(_value(inputs.pop(index)), name))
    model.ir_version = max(model.ir_version, 4)
    name = f"{case.name}, constant from input {first}"
    return replace(case, name=name, model=model, data_sets=[(inputs, outputs)])


def _compare(actual: Any, expected: Any, case: TestCase) -> None:
    expected = _value(expected)
    if isinstance(expected, list | tuple):
        assert len(actual) == len(expected), "the lengths differ"
        for pair in zip(actual, expected):
            _compare(*pair, case)
    elif expected is None or expected.dtype.kind in "OU":
        np.testing.assert_array_equal(actual, expected)
    else:
        assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape), "the types differ"
        rtol = max(case.rtol, 2**-6) if expected.dtype.name == "bfloat16" else case.rtol
        wide = np.result_type(float, expected.dtype) if expected.dtype.kind == "c" else float
        np.testing.assert_allclose(actual.astype(wide), expected.astype(wide), rtol, case.atol)


def _check(run: Callable[[dict[str, Any]], Any], case: TestCase) -> None:
    assert case.model and case.data_sets
    names = [each.name for each in case.model.graph.input]
    for inputs, outputs in case.data_sets:
        _compare(run(dict(zip(names, map(_value, inputs)))), outputs, case)


def _failure(error: Exception) -> str:
    return f"failed: {type(error).__name__}: {' '.join(str(error).split())[:300]}"


def _miss(case: TestCase, error: Exception) -> str:
    name = case.name.partition(",")[0]
    reasons = [why for pattern, why in KNOWN_MISSES.items() if re.fullmatch(pattern, name)]
    is_known = reasons and "Not equal to tolerance" in str(error)
    return f"known misses: {reasons[0]}" if is_known else _failure(error)


def _round_trip(source: Path, case: TestCase, opset: int | None, for_atc: bool) -> str:
    text, result = source.with_suffix(".mlir"), source.with_name("out.onnx")
    convert = [f"--onnx-opset={opset}"] if opset else []
    try:
        try:
            if for_atc:
                ascend_opt(source, "--fusion-pipeline=310p", "--for-atc", "-o", result)
            else:
                ascend_opt(source, "--fusion-pipeline=910b", *convert, "-o", text)
                ascend_opt(text, "-o", result)
        except AscendError as error:
            if opset or for_atc:
                return f"refused: {error}"
            raise
        onnx.checker.check_model(result, full_check=True)
        _check(runner(result), case)
    except Exception as error:
        if (opset or for_atc) and "NOT_IMPLEMENTED" in str(error):
            return f"unchecked: {error}"
        return _miss(case, error)
    return "passed"


def _on_kernels(func: FuncOp, case: TestCase) -> str:
    try:
        _check(lambda inputs: execute(func, [*inputs.values()]), case)
    except Exception as error:
        return _miss(case, error)
    return "passed"


def outcomes(
    case: TestCase, folder: Path, opset: int | None = None, for_atc: bool = False
) -> Iterator[Outcome]:
    assert case.model and case.data_sets
    source = folder / "in.onnx"
    onnx.save(case.model, source)
    try:
        _check(runner(source), case)
    except (AscendError, AssertionError):
        pass
    else:
        yield "onnxruntime", _round_trip(source, case, opset, for_atc)
    if opset or for_atc:
        return
    try:
        module = files.read_graph(source)
        files.write_graph(module, folder / "out.onnx")
        onnx.checker.check_model(folder / "out.onnx", full_check=True)
    except Exception as error:
        yield "checker", _failure(error)
        return
    yield "checker", "passed"
    func = main_function(module)
    if not any(isinstance(op, OpaqueOp) for op in func.walk()):
        yield "kernels", _on_kernels(func, case)


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description="Run ONNX's node tests.")
    parser.add_argument("--only", default="", help="the cases whose name matches this")
    parser.add_argument("--constants", action="store_true", help="make the inputs initializers")
    parser.add_argument("--opset", type=int, help="convert each case to this opset")
    parser.add_argument("--for-atc", action="store_true", help="write each case for ATC")
    args = parser.parse_args(argv)
    cases = [case for case in collect() if re.search(args.only, case.name)]
    if args.constants:
        cases = [with_constants(case, first) for case in cases for first in (0, 1)]
    counts: dict[str, Counter[str]] = {}
    with tempfile.TemporaryDirectory() as folder, np.errstate(all="ignore"):
        for case in cases:
            for check, outcome in outcomes(case, Path(folder), args.opset, args.for_atc):
                counts.setdefault(check, Counter())[outcome.partition(":")[0]] += 1
                if outcome != "passed":
                    print(f"{case.name}: {check}: {outcome}", flush=True)
    print(f"{len(cases)} cases")
    for check, count in counts.items():
        print(f"{check}: of {count.total()}, {', '.join(f'{n} {k}' for k, n in count.items())}")
    return int(any(count["failed"] for count in counts.values()))


if __name__ == "__main__":
    raise SystemExit(main())
