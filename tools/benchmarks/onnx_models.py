"""Whole models against their originals, under onnxruntime.

    python tools/benchmarks/onnx_models.py [--targets 910b,950] [--opset N] [--light] MODEL...

Each model (.onnx, or .onnxtxt in ONNX's text syntax) goes through the pipeline directly and through
text. The result must keep the interface, pass the checker, and agree at two batch sizes.
`--light` adds the models in the onnx wheel, which are checked and loaded but not run.
"""

import argparse
import io
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper

from ascend_dialect import AscendError
from ascend_dialect.ops import OpaqueOp
from ascend_tools import files, opt
from ascend_tools.onnx import runner

LIGHT = Path(onnx.__file__).parent / "backend" / "test" / "data" / "light"

_SIZES = ((1, 8), (3, 5))
"""What the first dimension of an input is where it is dynamic, and what the others are."""
_TOLERANCES = {"float16": 1e-2, "bfloat16": 5e-2, "float32": 1e-4, "float64": 1e-10}
"""For the largest error, as a share of the largest element."""


def ascend_opt(*args: object) -> None:
    """Run the command in this process, and raise what it reports."""
    with redirect_stderr(io.StringIO()) as messages:
        status = opt.main([str(arg) for arg in args])
    if status:
        raise AscendError(messages.getvalue().strip())


def load_model(path: Path) -> onnx.ModelProto:
    if path.suffix == ".onnxtxt":
        return onnx.parser.parse_model(path.read_text("utf-8"))
    return onnx.load(path, load_external_data=False)


def _inputs(model: onnx.ModelProto) -> list[onnx.ValueInfoProto]:
    """Before IR version 4, constants are listed too."""
    constants = {tensor.name for tensor in model.graph.initializer if model.ir_version < 4}
    return [value for value in model.graph.input if value.name not in constants]


def feeds(model: onnx.ModelProto) -> Iterator[dict[str, Any]]:
    """Random inputs at two sizes. Integers are 0 or 1, which suits indices and masks alike."""
    random = np.random.default_rng(0)
    defaults = {tensor.name for tensor in model.graph.initializer}
    for sizes in _SIZES:
        feed: dict[str, Any] = {}
        named: dict[object, int] = {}
        for value in (each for each in model.graph.input if each.name not in defaults):
            type = value.type.tensor_type
            shape = [
                max(dim.dim_value, 0)
                or named.setdefault(dim.dim_param or object(), sizes[axis > 0])
                for axis, dim in enumerate(type.shape.dim)
            ]
            dtype = helper.tensor_dtype_to_np_dtype(type.elem_type)
            is_whole = dtype.kind in "iub"
            array = random.random(shape) < 0.7 if is_whole else random.normal(size=shape)
            feed[value.name] = np.asarray(array).astype(dtype)
        yield feed


def error_of(actual: Any, expected: Any) -> float:
    """The largest error as a share of the largest element. It raises beyond the tolerance."""
    if isinstance(expected, list):
        return max((error_of(*pair) for pair in zip(actual, expected, strict=True)), default=0)
    if not isinstance(expected, np.ndarray) or expected.dtype.name not in _TOLERANCES:
        np.testing.assert_array_equal(actual, expected, strict=True)
        return 0
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape), "the types differ"
    tolerance, is_finite = _TOLERANCES[expected.dtype.name], np.isfinite(expected)
    actual, expected = actual.astype(float), expected.astype(float)
    scale = np.abs(expected[is_finite]).max(initial=0) or 1
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * scale)
    return np.abs(actual[is_finite] - expected[is_finite]).max(initial=0) / scale


def _interface(model: onnx.ModelProto, opset: int | None) -> dict[str, object]:
    return {
        "inputs": _inputs(model),
        "outputs": list(model.graph.output),
        "opsets": {
            e.domain: e.version if e.domain else opset or e.version for e in model.opset_import
        },
        "metadata": (model.producer_name, model.doc_string, list(model.metadata_props)),
    }


def outputs_of(path: Path, inputs: Sequence[dict[str, Any]]) -> list[Any]:
    return list(map(runner(path), inputs))


def compare(
    source: Path,
    folder: Path,
    targets: Sequence[str],
    opset: int | None = None,
    inputs: Sequence[dict[str, Any]] = (),
) -> float:
    """The largest error of any way through the pipeline."""
    model = load_model(source)
    if source.suffix != ".onnx":
        onnx.save(model, source := folder / "in.onnx")
    # With their constant weights, the light models give logits that differ only by rounding.
    inputs = [] if source.parent == LIGHT else inputs or list(feeds(model))
    interface = _interface(model, opset)
    expected, errors = outputs_of(source, inputs), [0.0]
    convert = [f"--onnx-opset={opset}"] if opset else []
    text, result = folder / "out.mlir", folder / "out.onnx"
    for target in targets:
        for steps in ([source, result], [source, text, result]):
            ascend_opt(source, f"--fusion-pipeline={target}", *convert, "-o", steps[1])
            if text in steps:
                ascend_opt(text, "-o", result)
            onnx.checker.check_model(result, full_check=True)
            for part, kept in _interface(load_model(result), opset).items():
                assert kept == interface[part], f"the {part} changed"
            errors.append(error_of(outputs_of(result, inputs), expected))
    return max(errors)


def typed_share(path: Path) -> tuple[int, int]:
    """How many nodes other than constants import as typed ops, and how many there are."""
    nodes = sum(node.op_type != "Constant" for node in load_model(path).graph.node)
    ops = (op for op in files.read_graph(path).walk() if isinstance(op, OpaqueOp))
    return nodes - sum(op.op_type not in ("Constant", "Initializer") for op in ops), nodes


def main() -> int:
    parser = argparse.ArgumentParser(description="Compare fused models with their originals.")
    parser.add_argument("models", type=Path, nargs="*")
    parser.add_argument("--targets", default="910b,950")
    parser.add_argument("--opset", type=int, help="convert each model to this opset")
    parser.add_argument("--light", action="store_true", help="add the onnx wheel's models")
    args = parser.parse_args()
    paths = [*args.models, *(sorted(LIGHT.glob("*.onnx")) if args.light else ())]
    typed = nodes = failures = 0
    for path in paths:
        with tempfile.TemporaryDirectory() as folder:
            try:
                error = compare(path, Path(folder), args.targets.split(","), args.opset)
                found = "loads; not run" if path.parent == LIGHT else f"largest error {error:.1e}"
                print(f"{path.name}: {found}", flush=True)
            except Exception as failure:
                failures += 1
                print(f"{path.name}: FAILED: {' '.join(str(failure).split())[:400]}", flush=True)
        if path.suffix == ".onnx":
            typed, nodes = map(sum, zip((typed, nodes), typed_share(path)))
    print(f"{len(paths) - failures} of {len(paths)} pass; {typed} of {nodes} nodes are typed")
    return int(failures > 0)


if __name__ == "__main__":
    raise SystemExit(main())
