"""Quantise ONNX models with onnxruntime, and compare each kind of output with the input.

    python tools/benchmarks/quantized_models.py model.onnx ... [--settings s8,u8] [--target 910b]

A model's inputs are in the .npz beside it, or else random. One that is quantised already is taken
as it is. Each error is the largest difference from onnxruntime's results on the quantised model,
over the largest of those results.
"""

import argparse
import logging
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnxruntime import quantization as q

from ascend_dialect import AscendError
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops.traits import Cube, has
from ascend_tools import ge, optimize
from ascend_tools.numerics import run

sys.path.insert(0, str(Path(__file__).parents[2] / "test/support"))
from npu_onnx import evaluate_file  # pyright: ignore[reportMissingImports]

_U8 = {"activation_type": q.QuantType.QUInt8, "weight_type": q.QuantType.QUInt8}
SETTINGS: dict[str, dict[str, Any]] = {
    "s8": {},
    "per-channel": {"per_channel": True},
    "symmetric": {"per_channel": True, "extra_options": {"ActivationSymmetric": True}},
    "u8s8": {"activation_type": q.QuantType.QUInt8, "per_channel": True},
    "u8": _U8,
    "float-weights": {"extra_options": {"AddQDQPairToWeight": True, "DedicatedQDQPair": True}},
    "qoperator": {"quant_format": q.QuantFormat.QOperator, **_U8},
}
Feeds = dict[str, Any]


class _Reader(q.CalibrationDataReader):
    def __init__(self, feeds: Feeds) -> None:
        self.rest = iter([feeds])

    def get_next(self) -> Any:
        return next(self.rest, None)


def inputs_for(path: Path) -> Feeds:
    if path.with_suffix(".npz").exists():
        return dict(np.load(path.with_suffix(".npz")))
    rng, feeds = np.random.default_rng(0), {}
    for each in onnx.load(path, load_external_data=False).graph.input:
        type = each.type.tensor_type
        shape = [dim.dim_value or (8 if i else 2) for i, dim in enumerate(type.shape.dim)]
        dtype = onnx.helper.tensor_dtype_to_np_dtype(type.elem_type)
        values = rng.standard_normal(shape) if dtype.kind == "f" else rng.integers(0, 64, shape)
        is_flag = "mask" in each.name or "type" in each.name
        feeds[each.name] = (np.ones(shape) if is_flag else values).astype(dtype)
    return feeds


def runtime_results(path: Path, feeds: Feeds) -> list[Any]:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level, options.intra_op_num_threads = 3, 1
    return list(onnxruntime.InferenceSession(path, options).run(None, feeds))


def measure(source: Path, feeds: Feeds, target: str, folder: Path) -> list[str]:
    expected, cells = runtime_results(source, feeds), list[str]()

    def error(actual: Any) -> str:
        pairs = [(np.float64(a), b) for a, b in zip(expected, actual)]
        return f"{max(np.abs(a - b).max() / (np.abs(a).max() or 1) for a, b in pairs):.0e}"

    def counts(path: Path) -> Counter[str]:
        return Counter(x.op_type for x in onnx.load(path).graph.node if x.op_type != "Constant")

    optimize(source, target, output=(path := folder / "out.onnx"))
    old, new = counts(source), counts(path)
    pairs = [each["QuantizeLinear"] + each["DequantizeLinear"] for each in (old, new)]
    cells.append(
        f"plain {error(runtime_results(path, feeds))}, {old.total()} -> {new.total()} nodes, "
        f"{pairs[0]} -> {pairs[1]} QDQ"
    )
    optimize(source, target, output=path, for_atc=True)
    onnx.checker.check_model(path, full_check=True)
    cells.append(f"--for-atc {error(runtime_results(path, feeds))}")
    optimize(source, target, output=path, npu_ops=True)
    results, dtypes = evaluate_file(path, feeds)
    coarse = evaluate_file(path, feeds, corrects_offsets=False, scale_bits=19)[0]
    cells.append(
        f"--npu-ops {error(results)}, or {error(coarse)} with scales of 19 bits, "
        f"{dtypes.count('int8')} of {len(dtypes)} in i8"
    )
    optimize(source, target, output=(path := folder / "out.air"))
    module = ge.read(path, binary=True)
    dtypes = [tensor_of(op.operands[1]).dtype.name for op in module.walk() if has(op, Cube)]
    results = run(module, feeds).values()
    return [*cells, f".air {error(results)}, {dtypes.count('i8')} of {len(dtypes)} in i8"]


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--settings", default=",".join(SETTINGS))
    parser.add_argument("--target", default="910b")
    args = parser.parse_args()
    logging.disable(logging.WARNING)
    for model in args.models:
        feeds, nodes = inputs_for(model), onnx.load(model, load_external_data=False).graph.node
        is_quantized = any("quantize" in node.op_type.lower() for node in nodes)
        for name in ["as given"] if is_quantized else args.settings.split(","):
            with tempfile.TemporaryDirectory() as folder:
                source = model if is_quantized else Path(folder, "quantized.onnx")
                if not is_quantized:
                    q.quantize_static(model, source, _Reader(feeds), **SETTINGS[name])
                try:
                    cells = measure(source, feeds, args.target, Path(folder))
                except AscendError as error:
                    cells = [f"error: {error}"]
                print(f"{model.stem}, {name}: {'; '.join(cells)}", flush=True)


if __name__ == "__main__":
    main()
