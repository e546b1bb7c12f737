"""Deep random networks with a few nodes that f16 breaks, and an evaluator that stores f16."""

import re

import numpy as np
from onnx.reference import ReferenceEvaluator

from onnx_text import parse

WIDTH = 16

# Each takes X to Y.
FAULTS = {
    "overflow": """a = Mul(X, k300) bad1 = Mul(a, k900) bad2 = Abs(bad1)
        bad3 = Div(bad2, k900) Y = Div(bad3, k300)""",
    "underflow": """a = Mul(X, tiny) bad1 = Mul(a, tiny) bad2 = Abs(bad1)
        bad3 = Mul(bad2, huge) Y = Mul(bad3, huge)""",
    "cancellation": "bad1 = Add(X, offsets) bad2 = Abs(bad1) Y = Sub(bad2, offsets)",
    "phase": "bad1 = Add(X, offsets) Y = Sin(bad1)",
}


def least(kind):
    """The names of the nodes that have to stay in f32."""
    text = FAULTS[kind] if kind in ("overflow", "underflow") else FAULTS[kind].replace("Y", "y")
    return [f"{kind}_{name}" for name in re.findall(r"\b(bad\d|y) =", text)]


def network(seed, faults, depth=12):
    """The model, and inputs for it. A node is named after its result, a fault's as `kind_...`."""
    random = np.random.default_rng(seed)
    places = dict(zip(random.choice(range(1, depth), len(faults), replace=False), faults))
    weights = {"k300": 300, "k900": 900, "tiny": 2e-4, "huge": 5e3, "half": 0.5}
    weights["offsets"] = random.uniform(3000, 4000, WIDTH)
    lines, x = [], "x"
    for layer in range(depth):
        weights[f"w{layer}"] = random.normal(size=(WIDTH, WIDTH)) / WIDTH**0.5
        weights[f"b{layer}"] = random.normal(size=WIDTH) / 4
        activation = random.choice(["Tanh", "Relu", "Softsign", "Erf"])
        lines.append(f"m{layer} = MatMul({x}, w{layer}) s{layer} = Add(m{layer}, b{layer})")
        lines.append(f"h{layer} = {activation}(s{layer}) r{layer} = Add(h{layer}, {x})")
        lines.append(f"x{layer} = Softsign(r{layer})" if layer % 4 == 3 else "")
        x = f"x{layer}" if layer % 4 == 3 else f"r{layer}"
        if kind := places.get(layer):
            text = FAULTS[kind].replace("a =", f"{kind}_a =").replace("(a,", f"({kind}_a,")
            lines.append(text.replace("bad", f"{kind}_bad").replace("X", x))
            lines[-1] = lines[-1].replace("Y", x := f"{kind}_y")
    shape = f"float[8,{WIDTH}]"
    text = f"g ({shape} x) => ({shape} y) {{ {' '.join(lines)} y = Neg({x}) }}"
    model = parse(text, 17, **{name: np.float32(each) for name, each in weights.items()})
    for node in model.graph.node:
        node.name = node.output[0]
    return model, {"x": random.normal(size=(8, WIDTH)).astype("f4")}


def error_of(written, original, inputs):
    """The largest, relative to the largest result. ONNX's reference keeps each tensor's dtype."""
    with np.errstate(all="ignore"):
        pairs = zip(*(ReferenceEvaluator(each).run(None, inputs) for each in (written, original)))
        errors = [abs(actual - expected).max() / abs(expected).max() for actual, expected in pairs]
    return float(np.nan_to_num(errors, nan=np.inf).max())
