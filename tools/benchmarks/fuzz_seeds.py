"""The valid inputs that the fuzzer of the readers starts from."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
from onnx.parser import parse_model
from xdsl.dialects.builtin import ModuleOp

from ascend_dialect import GraphBuilder, ops
from ascend_dialect.dtypes import F16, F32
from ascend_tools import files, mlir

TESTS = Path(__file__).resolve().parents[2] / "test"

_NAMED = """<ir_version: 8, opset_import: ["": 17]>
g (float[2,3] x, float[1] gain, int64[2] shape, bool flag, uint8[n] codes)
=> (float[a,b] y, float[n] z) {
    scaled = Mul(x, gain)
    top, bottom = Split(scaled)
    chosen = If(flag) <
        then_branch = yes () => (float[1,3] t) { t = Exp(top) },
        else_branch = no () => (float[1,3] e) { e = Tanh(bottom) }>
    sum = Add(chosen, scaled)
    y = Reshape(sum, shape)
    z = Cast<to = 1>(codes)
}"""


def sample_graph() -> ModuleOp:
    g, weights = GraphBuilder(), np.random.default_rng(0)
    x = g.input("x", F32, ["batch", 3, "?", 8])
    y = g(ops.Conv2DOp(x, g.const(weights.random((4, 3, 3, 3), np.float32)), pads=[1, 1, 1, 1]))
    y = g(ops.ReluOp(g(ops.MulOp(y, g.const(weights.random((4, 1, 1), np.float32))))))
    y = g(ops.ReshapeOp(g(ops.GlobalAveragePoolOp(y)), g.ints([-1, 4])))
    y = g(ops.MatMulV2Op(y, g.const(weights.random((4, 20), np.float32))))
    return g.finish(y=g(ops.CastOp(g(ops.TransposeOp(y, g.ints([1, 0]))), to=F16)))


def named_graph(folder: Path) -> ModuleOp:
    """With inputs of several types, a region, and names for `--keep-dtype` and `--out-nodes`."""
    model = parse_model(_NAMED)
    for node in model.graph.node:
        node.name = f"/层/{node.op_type}"
    (folder / "named.onnx").write_bytes(model.SerializeToString())
    return files.read_graph(folder / "named.onnx")


Seed = Callable[[Random, Path], bytes]
"""Picks a valid input, with a scratch folder. If it raises AscendError, another is picked."""


@cache
def _golden_texts(pattern: str) -> list[str]:
    paths = sorted(path for path in TESTS.glob("filecheck/*/*.mlir") if "invalid" not in path.name)
    texts = (re.sub(r"(?m)^\s*//(?! -----).*\n", "", path.read_text("utf-8")) for path in paths)
    parts = (part for text in texts for part in text.split(mlir.SPLIT_MARKER))
    return [part for part in parts if re.search(pattern, part)]


@cache
def _golden(text: str, name: str, folder: Path) -> bytes:
    """A case of the lit tests, in the format of the file called `name`."""
    module = mlir.parse(text)
    if name == "custom":
        return text.encode()
    if name == "generic":
        return mlir.to_text(module, mlir.Style(generic=True, debuginfo=True)).encode()
    files.write_graph(module, folder / name)
    return (folder / name).read_bytes()


@cache
def sample(name: str, folder: Path) -> bytes:
    if not (folder / name).exists():
        files.write_graph(sample_graph(), folder / name)
    return (folder / name).read_bytes()


def goldens(name: str, pattern: str = "") -> Seed:
    """The cases whose text has the pattern."""
    return lambda random, folder: _golden(random.choice(_golden_texts(pattern)), name, folder)


def samples(name: str) -> Seed:
    return lambda _, folder: sample(name, folder)


@cache
def _onnx_texts(names: str, pattern: str) -> list[str]:
    texts = (path.read_text("utf-8") for path in sorted(TESTS.glob(f"data/{names}.onnxtxt")))
    return [text for text in texts if re.search(pattern, text)]


@cache
def _onnx_case(text: str, suffix: str, folder: Path) -> bytes:
    (folder / "case.onnx").write_bytes(parse_model(text).SerializeToString())
    if suffix != "onnx":
        files.write_graph(files.read_graph(folder / "case.onnx"), folder / f"case.{suffix}")
    return (folder / f"case.{suffix}").read_bytes()


def onnx_cases(names: str, pattern: str = "", suffix: str = "onnx") -> Seed:
    """These have what our exporter does not write, such as old opsets and opaque nodes."""
    return lambda random, folder: _onnx_case(
        random.choice(_onnx_texts(names, pattern)), suffix, folder
    )


def regions(suffix: str) -> list[Seed]:
    return [
        goldens("custom" if suffix == "mlir" else f"golden.{suffix}", r"ascend\.(if|loop) "),
        onnx_cases("*/*", r"\b(If|Loop)\b", suffix),
        onnx_cases("fuzz-seeds/regions-*", suffix=suffix),
    ]


def one_of(inputs: Sequence[bytes]) -> Seed:
    return lambda random, _: random.choice(inputs)


def graphs(suffix: str) -> list[Seed]:
    return [samples(f"sample.{suffix}"), goldens(f"golden.{suffix}")]
