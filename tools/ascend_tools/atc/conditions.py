"""Whether a limit in `limits.toml` matters for a node. What is not known counts against it."""

import math

from ascend_tools.atc.graph import Graph, Node
from ascend_tools.atc.ranges import Ranges
from ascend_tools.atc.resizing import Sampling

DEFAULT_ACTIVATIONS = {
    "RNN": ["tanh"],
    "GRU": ["sigmoid", "tanh"],
    "LSTM": ["sigmoid", "tanh", "tanh"],
}


def cuts_the_shape(node: Node, graph: Graph) -> bool:
    if (shape := graph.operand(node).shape) is None:
        return True
    return len(shape[node.get("start") : node.get("end")]) != len(shape)


def floors_a_negative_number(node: Node, graph: Graph) -> bool:
    ranges = Ranges(graph)
    return not node.get("fmod") and any(ranges(name).low < 0 for name in node.inputs)


def has_two_inputs(node: Node, graph: Graph) -> bool:
    return not node.input(2)


def has_a_fourth_input(node: Node, graph: Graph) -> bool:
    return bool(node.input(3))


def has_half_a_group_of_inputs(node: Node, graph: Graph) -> bool:
    return len(node.inputs) not in (3, 5, 7, 9, 12)


def has_several_outputs(node: Node, graph: Graph) -> bool:
    return len(node.outputs) > 1


def has_three_spatial_axes(node: Node, graph: Graph) -> bool:
    return len(node.get("kernel_shape", ())) == 3 or len(graph.operand(node, 1).shape or ()) == 5


def may_pad_unevenly(node: Node, graph: Graph) -> bool:
    window = node.get("kernel_shape")
    strides, dilations = (node.get(name, [1] * len(window)) for name in ("strides", "dilations"))
    sizes = (graph.operand(node).shape or [None] * (len(window) + 2))[2:]
    for size, length, stride, dilation in zip(sizes, window, strides, dilations):
        rests = range(min(stride, 2**16)) if size is None else [(size - 1) % stride]
        if any(max((length - 1) * dilation - rest, 0) % 2 for rest in rests):
            return True
    return False


def has_a_large_window(node: Node, graph: Graph) -> bool:
    return max(node.get("strides", ()), default=1) > 63 or math.prod(node.get("kernel_shape")) > 256


def has_no_bounds(node: Node, graph: Graph) -> bool:
    return graph.imports.get("", 0) >= 11 and not any(node.inputs[1:])


def has_an_even_size(node: Node, graph: Graph) -> bool:
    return node.get("size") % 2 == 0


def has_blocks_of_one(node: Node, graph: Graph) -> bool:
    return node.get("blocksize") < 2


def may_split_unevenly(node: Node, graph: Graph) -> bool:
    shape = graph.operand(node).shape
    size = shape[node.get("axis", 0)] if shape else None
    return size is None or size % node.get("num_outputs") != 0


def has_another_cell(node: Node, graph: Graph) -> bool:
    usual = DEFAULT_ACTIVATIONS[node.op_type]
    names = [name.lower() for name in node.get("activations", usual)]
    is_changed = any(map(node.get, ("input_forget", "linear_before_reset")))
    return is_changed or names not in (usual, usual * 2) or node.get("clip") is not None


def has_no_transform(node: Node, graph: Graph) -> bool:
    return node.op_type == "Upsample" or graph.imports.get("", 0) < 11


def _sampling(node: Node, graph: Graph) -> Sampling:
    is_old = has_no_transform(node, graph)
    scales = graph.operand(node, 1 if is_old else 2).array
    by_sizes = bool(node.input(3)) and graph.operand(node, 3).shape != (0,)
    return Sampling(
        graph.operand(node).shape,
        graph.tensor(node.outputs[0]).shape,
        None if by_sizes or scales is None else scales.tolist(),
        by_sizes,
        "asymmetric" if is_old else node.get("coordinate_transformation_mode", "half_pixel"),
        "floor" if is_old else node.get("nearest_mode", "round_prefer_floor"),
        node.get("axes", ()),
    )


def picks_other_elements(node: Node, graph: Graph) -> bool:
    return node.get("mode", "nearest") == "nearest" and not _sampling(node, graph).is_read_right()


def has_another_filter(node: Node, graph: Graph) -> bool:
    if (mode := node.get("mode", "nearest")) == "nearest":
        return False
    is_cubic = mode == "cubic" and node.get("cubic_coeff_a", -0.75) != -0.75
    crops = node.get("coordinate_transformation_mode") == "tf_crop_and_resize"
    return bool(
        is_cubic
        or (mode == "cubic" and node.get("exclude_outside"))
        or (crops and node.get("extrapolation_value"))
        or (node.get("antialias") and _sampling(node, graph).may_shrink())
    )


def lists_axes_or_keeps_the_aspect(node: Node, graph: Graph) -> bool:
    if node.input(3) and node.get("keep_aspect_ratio_policy", "stretch") != "stretch":
        return True
    axes = node.get("axes")
    return bool(axes) and axes != [*range(len(graph.operand(node).shape or ()))]
