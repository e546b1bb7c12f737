"""Mends for the attributes that a plugin refuses or ignores."""

import math

import numpy as np
from onnx import SparseTensorProto, TensorProto, helper, numpy_helper

from ascend_dialect.ir.tensors import Array
from ascend_dialect.ops.activations import SELU_ALPHA, SELU_SCALE
from ascend_tools.onnx.mends.mend import END, Mend, mends
from ascend_tools.onnx.steps import DOWN, need


@mends("shape-bounds")
def _slice_of_shape(m: Mend) -> str:
    start, end = m.pop("start", 0), m.pop("end", END)
    return m.slice(m.keep()[0], 0, start, end)


@mends("floored-remainder")
def _floored_remainder(m: Mend) -> str:
    (a, b), zero = m.node.input, m.like(0)
    if helper.tensor_dtype_to_np_dtype(m.code()).itemsize < 8:
        m.set("fmod", 1)
        rest = m.keep()[0]
    else:  # Runtimes compute fmod in f64, which rounds these.
        rest = m.add("Sub", a, m.add("Mul", m.add("Div", a, b), b))
    signs_differ = m.add("Xor", m.add("Less", rest, zero), m.add("Less", b, zero))
    is_off = m.add("And", m.cast(rest, TensorProto.BOOL), signs_differ)
    if helper.tensor_dtype_to_np_dtype(code := m.code()).itemsize >= 4:
        return m.add("Where", is_off, m.add("Add", rest, b), rest)
    rest, b = (m.cast(each, TensorProto.INT32) for each in (rest, b))
    return m.cast(m.add("Where", is_off, m.add("Add", rest, b), rest), code)


@mends("gemm-alpha")
def _gemm_with_zero(m: Mend) -> list[str]:
    m.set_input(2, m.like([0]))
    return m.keep()


@mends("transpose-perm")
def _explicit_perm(m: Mend) -> str | list[str]:
    if not m.rank():
        return m.input(0)
    m.set("perm", [*range(m.rank())][::-1])
    return m.keep()


@mends("conv-attributes")
def _explicit_strides(m: Mend) -> list[str]:
    m.set("strides", [1] * (m.rank(1) - 2))
    return m.keep()


def _window(m: Mend) -> list[int]:
    return m.get("kernel_shape") or [m.size(axis, 1) for axis in range(2, m.rank(1))]


@mends("conv-transpose-kernel")
def _explicit_kernel(m: Mend) -> list[str]:
    m.set("kernel_shape", _window(m))
    return m.keep()


def _reaches_and_strides(m: Mend) -> tuple[list[int], list[int]]:
    """How far a window's last element lies from its first, and the strides."""
    window = _window(m)
    strides, dilations = (m.get(name, [1] * len(window)) for name in ("strides", "dilations"))
    return [(length - 1) * dilation for length, dilation in zip(window, dilations)], strides


@mends("conv-3d-same")
def _pad_before_conv(m: Mend) -> list[str]:
    """In all, SAME pads by max(reach - (size - 1) % stride, 0)."""
    (reaches, strides), x = _reaches_and_strides(m), m.input(0)
    rests = m.add(
        "Mod", m.add("Sub", m.dims(x, [2, 3, 4]), m.constant(1)), m.constant(strides), fmod=1
    )
    total, zero = m.add("Sub", m.constant(reaches), rests), m.constant(0)
    total = m.add("Where", m.add("Less", total, zero), zero, total)
    halves = [less := m.add("Div", total, m.constant(2)), m.add("Sub", total, less)]
    first, last = halves if m.pop("auto_pad") == "SAME_UPPER" else halves[::-1]
    none = m.constant([0, 0])
    m.set_input(0, m.add("Pad", x, m.add("Concat", none, first, none, last, axis=0)))
    m.set("strides", strides)
    return m.keep()


@mends("pool-same-lower")
def _mirrored_pool(m: Mend) -> str:
    """SAME_LOWER is SAME_UPPER in a mirror, as long as the windows cover the image."""
    reaches, strides = _reaches_and_strides(m)
    covers = all(reach + 1 >= stride for reach, stride in zip(reaches, strides))
    need(covers and not m.get("ceil_mode"), "runtimes disagree on where its windows lie")
    need(not any(m.node.output[1:]), "its indices are used")
    axes = [*range(2, 2 + len(strides))]
    m.set("auto_pad", "SAME_UPPER")
    m.set_input(0, m.reversed(m.input(0), axes))
    return m.reversed(m.keep()[0], axes)


@mends("pool-indices", "pool-storage-order")
def _without_indices(m: Mend) -> list[str]:
    need(m.scope.used.isdisjoint(m.node.output[1:]), "its indices are used")
    m.pop("storage_order")
    del m.node.output[1:]
    return m.keep()


@mends("last-index")
def _first_from_the_end(m: Mend) -> str:
    x, axis = m.input(0), m.get("axis", 0)
    m.pop("select_last_index")
    m.set_input(0, m.reversed(x, [axis]))
    return m.add("Sub", m.add("Sub", m.dims(x, axis), m.constant(1)), m.keep()[0])


@mends("gather-batch")
def _with_batch_indices(m: Mend) -> list[str]:
    indices, rank, one = m.input(1), m.rank(1), m.constant([1])
    shape = m.add("Concat", m.slice(m.add("Shape", indices), 0, 0, -1), one, axis=0)
    columns: list[str] = []
    for axis in range(m.pop("batch_dims")):
        places = m.add("Range", m.constant(0), m.dims(indices, axis), m.constant(1))
        places = m.unsqueeze(places, *(each for each in range(rank) if each != axis))
        columns.append(m.add("Expand", places, shape))
    m.set_input(1, m.add("Concat", *columns, indices, axis=-1))
    return m.keep()


@mends("block-size")
def _unchanged(m: Mend) -> str:
    return m.input(0)


@mends("clip-bounds")
def _widest_bounds(m: Mend) -> list[str]:
    dtype = helper.tensor_dtype_to_np_dtype(m.code())
    limits = np.iinfo(dtype) if dtype.kind in "iu" else np.finfo(dtype)
    m.set_input(1, m.like(limits.min))
    m.set_input(2, m.like(limits.max))
    return m.keep()


@mends("one-infinity")
def _signed_infinity(m: Mend) -> str:
    is_positive, is_negative = m.pop("detect_positive", 1), m.pop("detect_negative", 1)
    x, is_infinite = m.input(0), m.keep()[0]
    if is_positive and is_negative:
        return is_infinite
    if not is_positive and not is_negative:
        return m.add("Xor", is_infinite, is_infinite)
    return m.add("And", is_infinite, m.add("Greater" if is_positive else "Less", x, m.like(0)))


@mends("selu-constants")
def _scaled_elu(m: Mend) -> str:
    y = m.add("Elu", m.input(0), alpha=m.get("alpha", SELU_ALPHA))
    return m.add("Mul", y, m.like(m.get("gamma", SELU_SCALE)))


@mends("lrn-even")
def _spelled_lrn(m: Mend) -> str:
    x, size, rank = m.input(0), m.get("size"), m.rank()
    need(size <= 64, "its size is over 64")
    pads = np.zeros((2, rank), np.int64)
    pads[:, 1] = math.floor((size - 1) / 2), math.ceil((size - 1) / 2)
    squares = m.add("Pad", m.add("Mul", x, x), m.constant(pads.reshape(-1)))
    total = m.add("Sum", *(m.slice(squares, 1, i, i + 1 - size or END) for i in range(size)))
    total = m.add("Mul", total, m.like(m.get("alpha", 1e-4) / size))
    total = m.add("Add", total, m.like(m.get("bias", 1.0)))
    return m.add("Div", x, m.add("Pow", total, m.like(m.get("beta", 0.75))))


@mends("pad-axes")
def _whole_pads(m: Mend) -> list[str]:
    if m.known(1) is not None and m.known(3) is not None:
        DOWN["Pad", 18](m)
        return m.keep()
    pads = m.add("Reshape", m.input(1), m.constant([2, -1]))
    axes = m.add("Expand", m.cast(m.input(3), TensorProto.INT64), m.add("Shape", pads))
    whole = m.add("ScatterElements", m.constant(np.zeros((2, m.rank()))), axes, pads, axis=1)
    m.set_input(3, "")
    m.set_input(1, m.add("Reshape", whole, m.constant([-1])))
    return m.keep()


@mends("split-uneven")
def _explicit_split(m: Mend) -> list[str]:
    DOWN["Split", 18](m)
    return m.keep()


@mends("constant-value")
def _constant_as_tensor(m: Mend) -> list[str]:
    (attribute,) = m.node.attribute
    value = helper.get_attribute_value(attribute)
    if attribute.name == "sparse_value":
        return [m.constant(_dense(value), value.values.data_type)]
    if attribute.name.startswith("value_string"):
        dims, texts = ([len(value)], value) if isinstance(value, list) else ([], [value])
        return [m.add("Constant", value=helper.make_tensor("", TensorProto.STRING, dims, texts))]
    is_int = attribute.name.startswith("value_int")
    return [m.constant(value, TensorProto.INT64 if is_int else TensorProto.FLOAT)]


def _dense(sparse: SparseTensorProto) -> Array:
    values, places = numpy_helper.to_array(sparse.values), numpy_helper.to_array(sparse.indices)
    need(math.prod(sparse.dims) * values.itemsize < 2**30, "it would take over 1 GiB")
    array = np.zeros(sparse.dims, values.dtype)
    array.reshape(-1)[
        places if places.ndim == 1 else np.ravel_multi_index(places.T, array.shape)
    ] = values
    return array
