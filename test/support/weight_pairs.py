"""Small graphs with weight files in every format, and what each of them computes."""

import os
from contextlib import chdir
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

from ascend_tools import files
from ascend_tools.numerics import run
from ge_graphs import Desc, Graph, save, set_attributes
from onnx_text import parse

FORMATS = ("mlir", "onnx", "air")
SIZE = 300
_X = {"x": np.ones(SIZE, np.float32)}


def _weight(number):
    return np.full(SIZE, number, np.float32)


def make(path, number, data=None):
    """Model 1 is x + 1, and any other model n is x * n.

    `data` names the weight file of an ONNX or GE model.
    """
    path, op = Path(path), "Add" if number == 1 else "Mul"
    path.parent.mkdir(exist_ok=True)
    if path.suffix == ".air":
        g, data = Graph(), data or f"air_weight/{number:032x}_file"
        g.output(
            g.node("y", op, [g.data("x", Desc("f32", (SIZE,))), g.const("w", _weight(number))])
        )
        g.nodes["w"].attr["value"].t.ClearField("data")
        set_attributes(g.nodes["w"], location=data, length=4 * SIZE)
        (path.parent / data).parent.mkdir(exist_ok=True)
        (path.parent / data).write_bytes(_weight(number).tobytes())
        return save(g, path)
    text = f"g (float[{SIZE}] x) => (float[{SIZE}] y) {{ y = {op}(x, w) }}"
    model = parse(text, w=_weight(number))
    if path.suffix == ".onnx":
        with chdir(path.parent):  # onnx looks for an older data file in the current folder.
            location = data or f"{path.name}.data"
            onnx.save(model, path.name, save_as_external_data=True, location=location)
    else:
        onnx.save(model, source := path.with_name("made.onnx"))
        files.write_graph(files.read_graph(source), path)
        source.unlink()
    return path


def number_in(module):
    """Which model it is. It fails for the graph of one with the weights of another."""
    (at_one,), (at_zero,) = (run(module, {"x": _X["x"] * n}).values() for n in (1, 0))
    return _number(at_one, at_zero)


def _number(at_one, at_zero):
    (slope,), (offset,) = set(at_one - at_zero), set(at_zero)
    assert (slope, offset) == (1, 1) or (slope > 1 and offset == 0), "another graph's weights"
    return int(slope)


def number_of(path, format=None):
    """The same for a file. ONNX is judged by the onnx package and onnxruntime."""
    if (format or Path(path).suffix[1:]) != "onnx":
        return number_in(files.read_graph(path, format))
    onnx.load(path, "protobuf")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    return _number(*(session.run(None, {"x": _X["x"] * n})[0] for n in (1, 0)))


def names(folder="."):
    """All files under the folder, and any hidden folders."""
    found = (p for p in Path(folder).rglob("*") if not p.is_dir() or p.name.startswith("."))
    return sorted(os.path.relpath(path, folder) for path in found)


def pair_names(graph, number):
    """What a folder holds when it has this graph and nothing else."""
    weights = {
        ".mlir": Path(graph).stem + ".safetensors",
        ".onnx": f"{graph}.data",
        ".air": f"air_weight/{number:032x}_file",
    }
    return sorted([graph, weights[Path(graph).suffix]])
