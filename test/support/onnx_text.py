"""Small ONNX models from ONNX's text syntax."""

import numpy as np
import onnx
from onnx import helper, numpy_helper


def parse(text, opset=18, domains=(), **weights):
    """A model of the graph and functions in `text`. A weight given as a shape is random."""
    imports = [helper.make_opsetid("", opset), *(helper.make_opsetid(name, 1) for name in domains)]
    version = max(helper.find_min_ir_version_for(imports[:1]), 8 if domains else 4)
    listed = ", ".join(f'"{each.domain}": {each.version}' for each in imports)
    model = onnx.parser.parse_model(f"<ir_version: {version}, opset_import: [{listed}]> {text}")
    random = np.random.default_rng(0)
    for name, value in weights.items():
        array = random.normal(size=value).astype("f4") if isinstance(value, tuple) else value
        model.graph.initializer.append(numpy_helper.from_array(np.asarray(array), name))
    return model


def op_types(model):
    return [node.op_type for node in model.graph.node]
