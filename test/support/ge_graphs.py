"""GE graphs for tests, spelled as GE spells them and built without our writer."""

from typing import NamedTuple

import numpy as np
from google.protobuf import text_format

from ascend_tools import files, opt
from ascend_tools.ge.schema import GraphDef, ModelDef
from ascend_tools.numerics import run

DTYPES = {  # The name in a descriptor, and the number in an attribute.
    "f32": ("DT_FLOAT", 0),
    "f16": ("DT_FLOAT16", 1),
    "i8": ("DT_INT8", 2),
    "ui16": ("DT_UINT16", 7),
    "i32": ("DT_INT32", 3),
    "i64": ("DT_INT64", 9),
    "bool": ("DT_BOOL", 12),
    "bf16": ("DT_BF16", 27),
    "string": ("DT_STRING", 13),
}
_NUMPY = {"float32": "f32", "float16": "f16", "int32": "i32", "int64": "i64"}


class Desc(NamedTuple):
    dtype: str
    shape: tuple
    format: str = "ND"
    origin: str | None = None
    origin_shape: tuple | None = None
    is_inferred: bool = True

    def fill(self, desc):
        desc.dtype, desc.layout, desc.device_type = DTYPES[self.dtype][0], self.format, "NPU"
        desc.shape.SetInParent()
        desc.shape.dim.extend(self.shape)
        origin_shape = self.shape if self.origin_shape is None else self.origin_shape
        set_attributes(desc, origin_format=self.origin or self.format)
        set_attributes(desc, origin_shape_initialized=self.is_inferred)
        if self.is_inferred:
            set_attributes(desc, origin_shape=origin_shape)


BLANK = Desc("f32", (), is_inferred=False)
"""A descriptor before GE has inferred shapes."""


def image(dtype, format, origin="NCHW", n=2, c=20, h=4, w=6):
    """The same four axes in any format."""
    axes = {"N": n, "C": c, "H": h, "W": w}
    blocked = {
        "NC1HWC0": (n, -(-c // 16), h, w, 16),
        "FRACTAL_Z": (-(-c // 16) * h * w, -(-n // 16), 16, 16),
        "FRACTAL_Z_C04": (-(-4 * h * w // 16), -(-n // 16), 16, 16),
        "FRACTAL_NZ": (n, c, -(-w // 16), -(-h // 16), 16, 16),
        "ND": (n, c, h, w),
    }
    shape = blocked.get(format) or tuple(axes[axis] for axis in format)
    origin_shape = tuple(axes[axis] for axis in origin)
    return Desc(dtype, shape, format, "ND" if format == "ND" else origin, origin_shape)


def set_attributes(holder, **values):
    for name, value in values.items():
        attr = holder.attr[name]
        if isinstance(value, dict):
            attr.MergeFrom(type(attr)(**value))
        elif isinstance(value, list | tuple):
            is_text = bool(value) and isinstance(value[0], str)
            attr.list.val_type = "VT_LIST_STRING" if is_text else "VT_LIST_INT"
            attr.list.s.extend(map(str.encode, value)) if is_text else attr.list.i.extend(value)
        else:
            field = {bool: "b", int: "i", float: "f", str: "s"}[type(value)]
            setattr(attr, field, value.encode() if field == "s" else value)


class Graph:
    """Each method adds a node and returns its name, which also stands for its first output."""

    def __init__(self, name="graph"):
        self.proto = GraphDef(name=name)
        self.nodes, self.descs = {}, {}

    def node(self, name, type, inputs=(), outputs=None, *, after=(), reads=None, **attributes):
        """By default it has one output like its first input, and agrees with its sources."""
        inputs = [inputs] if isinstance(inputs, str) else inputs
        refs = [f"{each}:0" if f"{each}:0" in self.descs else each for each in inputs]
        reads = reads or [self.descs.get(ref) for ref in refs]
        outputs = reads[:1] if outputs is None else outputs
        node = self.nodes[name] = self.proto.op.add(name=name, type=type, input=refs)
        node.id, node.has_out_attr = len(self.nodes), True
        for desc in reads:
            slot = node.input_desc.add(layout="FORMAT_RESERVED")
            if desc:
                desc.fill(slot)
        for port, desc in enumerate([outputs] if isinstance(outputs, Desc) else outputs):
            self.descs[f"{name}:{port}"] = desc
            desc.fill(node.output_desc.add())
        set_attributes(node, **attributes)
        self.order(after, name)
        return name

    def order(self, sources, target):
        self.nodes[target].input.extend(f"{source}:-1" for source in sources)

    def desc(self, name):
        return self.descs.get(f"{name}:0") or self.descs[name]

    def data(self, name, desc, **attributes):
        index = sum(node.type == "Data" for node in self.nodes.values())
        return self.node(name, "Data", [""], desc, reads=[desc], index=index, **attributes)

    def const(self, name, array, format="ND", **attributes):
        array = np.asarray(array)
        desc = Desc(_NUMPY[array.dtype.name], array.shape, format)
        self.node(name, "Const", (), desc, **attributes)
        value = self.nodes[name].attr["value"].t
        desc.fill(value.desc)
        value.data = array.tobytes()
        return name

    def cast(self, name, x, dtype, **more):
        source = more["reads"][0] if "reads" in more else self.desc(x)
        result = source._replace(dtype=dtype) if source.is_inferred else BLANK
        return self.node(name, "Cast", x, result, dst_type=DTYPES[dtype][1], **more)

    def trans_data(self, name, x, result, **more):
        source = more["reads"][0] if "reads" in more else self.desc(x)
        formats = {"src_format": source.format, "dst_format": result.format}
        return self.node(name, "TransData", x, result, **formats, **more)

    def output(self, *inputs, **more):
        return self.node("out", "NetOutput", inputs, [], **more)

    def model(self, *subgraphs):
        return ModelDef(name="model", graph=[each.proto for each in (self, *subgraphs)])


def save(model, path):
    model = model.model() if isinstance(model, Graph) else model
    path.write_bytes(str(model).encode() if path.suffix == ".txt" else model.SerializeToString())
    return path


def load(path):
    data = path.read_bytes()
    is_text = path.suffix == ".txt"
    return text_format.Parse(data, ModelDef()) if is_text else ModelDef.FromString(data)


def ascend_opt(*arguments):
    assert opt.main([str(each) for each in arguments]) == 0


def rewritten(graph, folder, *flags):
    """The model that ascend-opt makes of a graph. The files are in.txt and out.air."""
    ascend_opt(save(graph, folder / "in.txt"), *flags, "-o", folder / "out.air")
    return load(folder / "out.air")


def nodes_of(model, index=0):
    return {node.name: node for node in model.graph[index].op}


def sources(node):
    """The nodes on the data ports, and the set of those that it waits for."""
    refs = [entry.rpartition(":") for entry in node.input if entry]
    return [n for n, _, port in refs if port != "-1"], {n for n, _, port in refs if port == "-1"}


def ancestors(nodes, name):
    found, pending = set(), [name]
    while pending:
        data, control = sources(nodes[pending.pop()])
        pending += {*data, *control} - found
        found |= {*data, *control}
    return found


def assert_order_survives(before, after, names):
    """Of the named nodes, each still follows all that it followed, and none follows itself."""
    for name in names:
        assert ancestors(before, name) & set(names) <= ancestors(after, name), name
    assert not [name for name in after if name in ancestors(after, name)]


def results_of(path, inputs=None):
    """What ascend-run computes."""
    return run(files.read_graph(path), inputs)


def assert_same_results(first, second, tolerance=0.0):
    expected, actual = results_of(first), results_of(second)
    assert list(actual) == list(expected)
    for name, array in expected.items():
        assert (actual[name].dtype, actual[name].shape) == (array.dtype, array.shape)
        a, b = actual[name].astype("float64"), array.astype("float64")
        np.testing.assert_allclose(a, b, rtol=tolerance, atol=tolerance)
