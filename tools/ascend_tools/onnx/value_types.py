"""ONNX's types as the dialect's, and back."""

import re
from collections.abc import Sequence
from functools import lru_cache

from onnx import TensorProto, TypeProto
from xdsl.dialects.builtin import DYNAMIC_INDEX, StringAttr, TensorType, UnrankedTensorType
from xdsl.ir import Attribute

from ascend_dialect import dtypes
from ascend_dialect.dtypes import OPAQUE, DType
from ascend_dialect.errors import AscendError
from ascend_dialect.ir.dims import Dim
from ascend_dialect.ir.tensors import OpaqueType, Pattern, Tensor, tensor_of

CODES: dict[DType, int] = {
    dtypes.BOOL: TensorProto.BOOL,
    dtypes.I8: TensorProto.INT8,
    dtypes.I16: TensorProto.INT16,
    dtypes.I32: TensorProto.INT32,
    dtypes.I64: TensorProto.INT64,
    dtypes.UI8: TensorProto.UINT8,
    dtypes.UI16: TensorProto.UINT16,
    dtypes.UI32: TensorProto.UINT32,
    dtypes.UI64: TensorProto.UINT64,
    dtypes.F8E4M3FN: TensorProto.FLOAT8E4M3FN,
    dtypes.F8E5M2: TensorProto.FLOAT8E5M2,
    dtypes.F16: TensorProto.FLOAT16,
    dtypes.BF16: TensorProto.BFLOAT16,
    dtypes.F32: TensorProto.FLOAT,
    dtypes.F64: TensorProto.DOUBLE,
}
_DTYPES = {code: dtype for dtype, code in CODES.items()}
_NAMES = {code: name.lower() for name, code in TensorProto.DataType.items() if code}
_NAMED = {name: code for code, name in _NAMES.items()}

UNKNOWN = OpaqueType(StringAttr("unknown"))
"""The type of a value that neither ONNX's inference nor the model says anything about."""


def dtype_for(code: int) -> DType:
    return _DTYPES.get(code, OPAQUE)


def element_name(code: int) -> str:
    """An element type as ONNX's schemas spell it."""
    if code not in _NAMES:
        raise AscendError(f"{code} is not one of ONNX's element types")
    return _NAMES[code]


def shape_of(proto: TypeProto) -> Pattern | None:
    if not proto.tensor_type.HasField("shape"):
        return None
    return tuple(
        dim.dim_value if dim.HasField("dim_value") and dim.dim_value >= 0 else None
        for dim in proto.tensor_type.shape.dim
    )


@lru_cache(maxsize=1024)
def tensor_type(code: int, shape: Pattern | None) -> Attribute:
    element = _DTYPES[code].type if code in _DTYPES else OpaqueType(StringAttr(element_name(code)))
    if shape is None:
        return UnrankedTensorType(element)
    return TensorType(element, [DYNAMIC_INDEX if dim is None else dim for dim in shape])


def _spell(proto: TypeProto) -> str:
    """A type as ONNX's schemas spell it, without shapes."""
    match proto.WhichOneof("value"):
        case "tensor_type" if proto.tensor_type.elem_type:
            return f"tensor({element_name(proto.tensor_type.elem_type)})"
        case "sparse_tensor_type":
            return f"sparse_tensor({element_name(proto.sparse_tensor_type.elem_type)})"
        case "sequence_type":
            return f"seq({_spell(proto.sequence_type.elem_type)})"
        case "optional_type":
            return f"optional({_spell(proto.optional_type.elem_type)})"
        case "map_type":
            key, value = proto.map_type.key_type, proto.map_type.value_type
            return f"map({element_name(key)},{_spell(value)})"
    return "unknown"


def _read_spelling(text: str) -> TypeProto:
    whole = proto = TypeProto()
    words = iter(re.findall(r"\w+", text)[:32])
    for word in words:
        if word in ("tensor", "sparse_tensor"):
            getattr(proto, f"{word}_type").elem_type = _NAMED.get(next(words, ""), 0)
        elif word == "map":
            proto.map_type.key_type = _NAMED.get(next(words, ""), 0)
            proto = proto.map_type.value_type
        elif word in ("seq", "optional"):
            proto = (proto.sequence_type if word == "seq" else proto.optional_type).elem_type
    return whole


def import_type(proto: TypeProto) -> Attribute:
    if proto.tensor_type.elem_type:
        return tensor_type(proto.tensor_type.elem_type, shape_of(proto))
    return OpaqueType(StringAttr(_spell(proto)))


def element_code(type: Attribute) -> int:
    """ONNX's number for a tensor type's elements, or 0."""
    if not isinstance(type, TensorType | UnrankedTensorType):
        return 0
    if isinstance(type.element_type, OpaqueType):
        return _NAMED.get(type.element_type.text.data, 0)
    return CODES.get(tensor_of(type).dtype, 0)


def tensor_proto_type(code: int, shape: Sequence[Dim | str | None] | None) -> TypeProto:
    proto = TypeProto()
    proto.tensor_type.elem_type = code
    if shape is not None:
        proto.tensor_type.shape.SetInParent()
        for dim in shape:
            entry = proto.tensor_type.shape.dim.add()
            if isinstance(dim, int):
                entry.dim_value = dim
            elif isinstance(dim, str) and dim:
                entry.dim_param = dim
    return proto


def export_type(type: Attribute, tensor: Tensor | None = None) -> TypeProto:
    """Empty for a type that ONNX lacks. `tensor` may know the shape better."""
    if isinstance(type, OpaqueType):
        return _read_spelling(type.text.data)
    code = element_code(type)
    return tensor_proto_type(code, (tensor or tensor_of(type)).shape) if code else TypeProto()
