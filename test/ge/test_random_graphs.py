"""Random graphs with random control edges, through the whole pipeline and back to GE."""

from random import Random

import numpy as np
import pytest

from ge_graphs import (
    Desc,
    Graph,
    assert_order_survives,
    assert_same_results,
    image,
    nodes_of,
    rewritten,
)

TARGETS = ("310p", "910b", "950")
LANDMARKS = ("Data", "NoOp", "NetOutput")
"""Types that no fusion replaces."""


def add_node(g, random, name, x):
    desc = g.desc(x)
    is_image, is_plain = desc.format != "ND", desc.format != "NC1HWC0"
    match random.choice("cccttpmmikkrnn"):
        case "c":
            return g.cast(name, x, random.choice(("f16", "f32")))
        case "t" if is_image:
            format = random.choice([f for f in ("NCHW", "NHWC", "NC1HWC0") if f != desc.format])
            return g.trans_data(name, x, image(desc.dtype, format))
        case "p" if desc.format in ("ND", "NCHW") and desc.shape:
            result = Desc(desc.dtype, desc.shape[::-1])
            return g.node(name, "Permute", x, result, order=list(range(len(desc.shape)))[::-1])
        case "m" if desc.format in ("ND", "NCHW") and desc.shape:
            axes = g.const(f"{name}_axes", np.int32([-1]))
            return g.node(name, "ReduceMean", [x, axes], Desc(desc.dtype, desc.shape[:-1]))
        case "i":
            return g.node(name, "Identity", x)
        case "k" if is_plain:
            k = np.array(random.choice((0, 1, 2)), desc.dtype.replace("f", "float"))
            return g.node(name, random.choice(("Mul", "Sub")), [x, g.const(f"{name}_k", k)])
        case "n":
            g.order([g.node(f"{name}_before", "NoOp", (), [])], x)
            g.node(f"{name}_after", "NoOp", (), [], after=[random.choice(list(g.nodes))])
            return x
    return g.node(name, "Relu", x)


def random_graph(seed):
    g, random = Graph(), Random(seed)
    values = [g.data("x", image("f16", "NCHW")), g.const("w", np.float32([[1, 2], [3, 4]]))]
    for index in range(14):
        x = values[-1] if index > 1 and random.random() < 0.7 else random.choice(values)
        values.append(add_node(g, random, f"n{index}", x))
    g.output(*dict.fromkeys([values[-1], *random.sample(values, 2)]))
    names = [name for name in g.nodes if not name.endswith("_before")]
    for _ in range(random.randrange(8)):
        first, second = sorted(random.sample(range(len(names)), 2))
        g.order([names[first]], names[second])
    return g


@pytest.mark.parametrize("seed", range(30))
def test_results_and_orderings_survive(tmp_path, seed):
    g = random_graph(seed)
    after = nodes_of(rewritten(g, tmp_path, f"--fusion-pipeline={TARGETS[seed % 3]}"))
    assert_order_survives(g.nodes, after, [n for n in g.nodes if g.nodes[n].type in LANDMARKS])
    assert_same_results(tmp_path / "in.txt", tmp_path / "out.air", 1e-2)
