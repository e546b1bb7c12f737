"""Random ONNX models of one convolution, pool or resampling op, with inputs."""

import numpy as np
from onnx import helper, numpy_helper

TRANSFORMS = ["half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"]


class Case:
    def __init__(self, seed, maker=None):
        self.random = np.random.default_rng(seed)
        self.opset = self.pick(9, 10, 11, 13, 17, 18, 19, 22)
        self.rank = self.pick(1, 2, 3)
        self.is_dynamic = self.pick(False, True)
        self.attributes, self.feeds, self.weights, self.inputs = {}, {}, {}, []
        self.op_type = (maker or self.pick(*MAKERS))(self)

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def each(self, low, high, count=None):
        return self.random.integers(low, high + 1, count or self.rank).tolist()

    def maybe(self, **attributes):
        self.attributes |= {name: x for name, x in attributes.items() if self.pick(False, True)}

    def floats(self, *shape):
        return self.random.normal(size=shape).astype(np.float32)

    def operand(self, array, is_constant=True):
        self.inputs.append("" if array is None else f"in{len(self.inputs)}")
        if array is not None:
            (self.weights if is_constant else self.feeds)[self.inputs[-1]] = array

    def image(self, channels, low=5, high=9):
        self.operand(x := self.floats(self.pick(1, 2), channels, *self.each(low, high)), False)
        return x.shape

    def model(self):
        def declared(name, x):
            is_open = self.is_dynamic and x.ndim > 1
            dims = [f"{name}_{i}" if is_open and i != 1 else n for i, n in enumerate(x.shape)]
            return helper.make_tensor_value_info(
                name, helper.np_dtype_to_tensor_dtype(x.dtype), dims
            )

        graph = helper.make_graph(
            [helper.make_node(self.op_type, self.inputs, ["y"], **self.attributes)],
            "g",
            [declared(*each) for each in self.feeds.items()],
            [helper.make_tensor_value_info("y", 1, [None] * (self.rank + 2))],
            [numpy_helper.from_array(x, name) for name, x in self.weights.items()],
        )
        opsets = [helper.make_opsetid("", self.opset)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10)


def padding(c, window):
    mode = c.pick("NOTSET", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER")
    c.attributes |= {"auto_pad": mode, "strides": c.each(1, c.pick(2, 3))}
    if mode == "NOTSET":
        c.maybe(pads=[c.pick(*range(size)) for size in window * 2])
    return mode


def convolution(c):
    groups, inputs, outputs, window = *c.each(1, 3, 3), c.each(1, 3)
    c.image(groups * inputs)
    c.attributes["group"] = groups
    if not padding(c, window).startswith("SAME"):
        c.maybe(dilations=c.each(1, 2))
    c.operand(c.floats(groups * outputs, inputs, *window))
    c.operand(c.pick(None, c.floats(groups * outputs)))
    return "Conv"


def transposed_convolution(c):
    groups, inputs, outputs, window = *c.each(1, 3, 3), c.each(2, 4)
    shape, mode = c.image(groups * inputs, 3, 5), padding(c, window)
    strides = c.attributes["strides"]
    c.attributes["group"] = groups
    c.maybe(dilations=c.each(1, 2))
    if not mode.startswith("SAME"):
        c.maybe(output_padding=[c.pick(*range(stride)) for stride in strides])
    if "pads" not in c.attributes and mode != "VALID":
        c.maybe(output_shape=[n * s + c.pick(0, 1) for n, s in zip(shape[2:], strides)])
    c.operand(c.floats(groups * inputs, outputs, *window))
    c.operand(c.pick(None, c.floats(groups * outputs)))
    return "ConvTranspose"


def pool(c):
    op_type, window = c.pick("MaxPool", "AveragePool"), c.each(2, 3)
    c.image(2)
    c.attributes["kernel_shape"] = window
    if padding(c, window) == "NOTSET" and c.opset >= 10:
        c.maybe(ceil_mode=1)
        if op_type == "MaxPool" or c.opset >= 19:
            c.maybe(dilations=c.each(1, 2))
    if op_type == "AveragePool":
        c.maybe(count_include_pad=1)
    return op_type


def global_pool(c):
    c.image(2)
    return "GlobalMaxPool"


def resize(c):
    shape, mode = c.image(2, 2, 9), c.pick("nearest", "nearest", "linear", "cubic")
    choices = c.pick((1, 2, 3), (0.5, 0.6, 1, 1.5, 2, 2.3))
    scales = np.float32([1, 1, *(c.pick(*choices) for _ in shape[2:])])
    sizes, is_constant = np.int64([*shape[:2], *c.each(1, 14)]), c.pick(True, True, False)
    if c.rank == 2 and c.pick(True, False, False):  # Channel-last.
        scales, sizes = scales[[0, 2, 3, 1]], np.int64([shape[0], *sizes[2:], shape[3]])
        is_constant, c.is_dynamic = True, False
    c.attributes["mode"] = mode if c.rank == 2 and c.opset > 10 else mode.replace("cubic", "linear")
    if c.opset < 11:
        c.operand(scales if c.opset == 10 else np.maximum(scales, 1), is_constant)
        return "Resize" if c.opset == 10 else "Upsample"
    rare = "tf_half_pixel_for_nn" if c.opset < 13 else "half_pixel_symmetric"
    transform = c.pick(*TRANSFORMS, "tf_crop_and_resize", *[rare] * (not 13 <= c.opset < 19))
    c.attributes["coordinate_transformation_mode"] = transform
    c.maybe(nearest_mode=c.pick("floor", "ceil", "round_prefer_ceil"), extrapolation_value=7.0)
    if c.attributes["mode"] == "cubic":
        c.maybe(cubic_coeff_a=-0.5, exclude_outside=1)
    axes, crops = [*range(len(shape))], transform == "tf_crop_and_resize"
    changed = np.flatnonzero(scales != 1).tolist() + np.flatnonzero(sizes != shape).tolist()
    if c.opset >= 18 and changed and c.pick(True, False):
        c.attributes["axes"] = axes = c.random.permutation(sorted({*changed})).tolist()
        c.maybe(keep_aspect_ratio_policy=c.pick("stretch", "not_larger", "not_smaller"))
    if c.opset >= 18 and mode != "nearest" and not crops:
        c.maybe(antialias=1)
    roi = np.float32([[0.13, c.pick(0.83, 1.21)] if i in changed else [0, 1] for i in axes])
    nothing = np.float32([]) if c.opset < 13 else None
    c.operand(roi.T.reshape(-1) if crops else nothing)
    if crops or "keep_aspect_ratio_policy" in c.attributes or c.pick(True, False):
        c.operand(nothing)
        c.operand(sizes[axes], is_constant)
    else:
        c.operand(scales[axes], is_constant)
    return "Resize"


def grid_sample(c):
    c.opset = c.pick(16, 20)
    c.rank = 2 if c.opset < 20 else c.pick(2, 3)
    batch = c.image(2, 1, 5)[0]
    c.operand(c.floats(batch, *c.each(1, 4), c.rank), False)
    mode = c.pick("nearest", "bilinear", *["bicubic"] * (c.rank == 2))
    c.maybe(mode=mode if c.opset < 20 else mode.removeprefix("bi"), align_corners=1)
    c.maybe(padding_mode=c.pick("border", "reflection"))
    return "GridSample"


def pixel_blocks(c):
    c.rank, block = 2, c.pick(1, 2, 3)
    op_type = c.pick("DepthToSpace", "SpaceToDepth")
    c.attributes["blocksize"] = block
    if op_type == "DepthToSpace" and c.opset >= 11:
        c.maybe(mode="CRD")
    c.operand(c.floats(2, 2 * block**2, 2 * block, 3 * block), False)
    return op_type


MAKERS = convolution, transposed_convolution, pool, global_pool, resize, grid_sample, pixel_blocks
