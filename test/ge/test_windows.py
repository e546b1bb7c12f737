"""Convolutions and pools as ATC's ONNX parser leaves them."""

import numpy as np
import pytest

from ascend_dialect import ops
from ascend_tools.files import read_graph
from ge_graphs import Desc, Graph, results_of, save

X = np.float32([1, 10, 100, 1000]).reshape(1, 1, 1, 4)
STRIDED = {"strides": [1, 1, 1, 2], "pads": [0] * 4, "data_format": "NCHW"}


def row(width):
    return Desc("f32", (1, 1, 1, width), "NCHW")


def graph_of(tmp_path, type, width, **attributes):
    g = Graph()
    inputs, reads = [g.data("x", row(4))], [row(4)]
    if type.startswith("Conv"):
        inputs.append(g.const("w", np.float32([1, 2, 3]).reshape(1, 1, 1, 3)))
        reads.append(row(3))
        attributes = {"fixed_shift_value": 0, **attributes}
    if type.endswith("Transpose"):
        inputs.insert(0, g.const("size", np.int64([0] * 4)))
        reads.insert(0, g.desc("size"))
    g.output(g.node("y", type, inputs, row(width), reads=reads, **STRIDED | attributes))
    return save(g, tmp_path / "in.air")


@pytest.mark.parametrize(
    ("type", "attributes", "expected"),
    [
        ("Conv2D", {"auto_pad": "NOTSET"}, [321]),
        ("Conv2D", {"auto_pad": "VALID", "pads": [0, 0, 1, 1]}, [321]),
        ("Conv2D", {"auto_pad": "SAME_UPPER"}, [321, 2100]),
        ("Conv2D", {"auto_pad": "SAME_LOWER"}, [32, 3210]),
        ("Conv2DV2", {"pad_mode": "SAME_LOWER"}, [32, 3210]),
        ("MaxPoolV3", {"padding_mode": "SAME", "ksize": [1, 1, 1, 3]}, [100, 1000]),
        ("AvgPoolV2", {"padding_mode": "VALID", "ksize": [1, 1, 1, 3]}, [37]),
        (
            "Conv2DTranspose",
            {"auto_pad": "SAME_LOWER", "output_shape": [0] * 4},
            [2, 13, 20, 130, 200, 1300, 2000, 3000],
        ),
    ],
)
def test_the_padding_mode_is_honoured(tmp_path, type, attributes, expected):
    (y,) = results_of(graph_of(tmp_path, type, len(expected), **attributes), {"x": X}).values()
    assert y.reshape(-1).tolist() == expected


def test_a_shift_of_the_sums_stays_opaque(tmp_path):
    module = read_graph(graph_of(tmp_path, "Conv2D", 1, fixed_shift_value=3))
    assert [op.op_type for op in module.walk() if isinstance(op, ops.OpaqueOp)] == ["Conv2D"]
