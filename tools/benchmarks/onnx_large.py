"""Peak memory on a model of several gigabytes with external data.

    python tools/benchmarks/onnx_large.py [--gigabytes 3] [--layers linear] [--folder DIR]

The folder needs room for three times the model. It needs a system with `wait4`.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper
from speed import costs, tool

WIDTH = 4096

LAYERS = {
    "linear": ((WIDTH, WIDTH), "t = MatMul(x, w)  u = Add(t, b)  y = Relu(u)"),
    "transposed": ((WIDTH, WIDTH), "v = Transpose(w)  t = MatMul(x, v)  y = Add(t, b)"),
    "conv": ((WIDTH, WIDTH, 1, 1), "t = Conv(x, w)  y = BatchNormalization(t, b, b, b, b)"),
}
"""The shape of `w`, and the nodes from `x` to `y`. In the last two, fusions rewrite each weight."""


def make(path: Path, count: int, kind: str) -> None:
    """A chain of `count` layers, with one row of a weight in memory at a time."""
    shape, text = LAYERS[kind]
    nodes = onnx.parser.parse_graph(f"layer () => () {{ {text} }}").node
    inputs, outputs = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", *shape[1:]])]
        for name in ("y0", f"y{count}")
    )
    model = helper.make_model(
        helper.make_graph([], kind, inputs, outputs),
        opset_imports=[helper.make_opsetid("", 18)],
        ir_version=8,
    )
    random = np.random.default_rng(0)
    with path.with_suffix(".data").open("wb") as file:
        for layer in range(1, count + 1):
            for node in nodes:
                xs = [f"y{layer - 1}" if x == "x" else f"{x}{layer}" for x in node.input]
                ys = [f"{y}{layer}" for y in node.output]
                model.graph.node.append(helper.make_node(node.op_type, xs, ys))
            for name, dims, rows in (("w", shape, WIDTH), ("b", [WIDTH], 1)):
                tensor = model.graph.initializer.add(name=f"{name}{layer}", dims=dims)
                tensor.data_type, tensor.data_location = TensorProto.FLOAT, TensorProto.EXTERNAL
                tensor.external_data.add(key="location", value=Path(file.name).name)
                tensor.external_data.add(key="offset", value=str(file.tell()))
                for _ in range(rows):
                    file.write((random.random(WIDTH, np.float32) / WIDTH).tobytes())
    onnx.save(model, path)


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure peak memory on a large model.")
    parser.add_argument("--gigabytes", type=float, default=3)
    parser.add_argument("--layers", choices=LAYERS, default="linear")
    parser.add_argument("--folder", type=Path, help="where the scratch files go")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=args.folder) as folder:
        source, text, result = (Path(folder, name) for name in ("in.onnx", "a.mlir", "out.onnx"))
        make(source, round(args.gigabytes * 2**30 / (4 * WIDTH**2)), args.layers)
        print(f"{source.with_suffix('.data').stat().st_size / 1e9:.2f} GB of weights")
        for start, end in ((source, result), (source, text), (text, result)):
            (cost,) = costs(1, [tool("ascend-opt"), "--fusion-pipeline=910b", start, "-o", end])
            print(f"{start.suffix} -> {end.suffix}: {cost.memory * 1024 / 1e6:.0f} MB at the peak")
            if end == result:
                onnx.checker.check_model(result, full_check=True)


if __name__ == "__main__":
    main()
