"""What ONNX's operator schemas say, in the form that import and export ask for."""

from functools import cache
from typing import Any, NamedTuple

from onnx import defs

from ascend_dialect.dtypes import F64, DType
from ascend_tools.onnx.value_types import CODES, element_name

OLDEST_OPSET = 9
NEWEST_OPSET: int = defs.onnx_opset_version()
DEFAULT_OPSET = 18
"""For a graph that did not come from ONNX: the newest that ATC documents."""

EXPERIMENTAL = {
    *("ATen", "Affine", "ConstantFill", "Crop", "DynamicSlice", "GRUUnit", "GivenTensorFill"),
    *("ImageScaler", "ParametricSoftplus", "Scale", "ScaledTanh"),
}
"""ONNX has no schema for these, but its checker lets them pass."""

_NOT_IN_F64 = {"Gelu", "HardSwish", "InstanceNormalization", "Mish"}

_DTYPES = {f"tensor({element_name(code)})": dtype for dtype, code in CODES.items()}


class Parameter(NamedTuple):
    variable: str
    """Parameters with the same type variable have the same dtype."""
    dtypes: frozenset[DType]
    is_optional: bool


class Signature(NamedTuple):
    since: int
    inputs: tuple[Parameter, ...]
    outputs: tuple[Parameter, ...]
    arity: range
    attributes: dict[str, int]
    """The AttributeProto type of each."""
    has_definition: bool
    """Whether ONNX defines the op by others."""
    is_deprecated: bool

    def input(self, index: int) -> Parameter:
        return self.inputs[min(index, len(self.inputs) - 1)]


def is_rare(op_type: str, dtype: DType, opset: int) -> bool:
    """Whether runtimes lack a standard op, although they have the ops that spell it out."""
    if op_type == "GroupNormalization":
        return opset < 21  # ONNX withdrew its first version.
    return op_type == "Swish" or (op_type in _NOT_IN_F64 and dtype is F64)


def _parameter(formal: defs.OpSchema.FormalParameter) -> Parameter:
    dtypes = frozenset(_DTYPES[name] for name in formal.types if name in _DTYPES)
    is_optional = formal.option == defs.OpSchema.FormalParameterOption.Optional
    return Parameter(formal.type_str, dtypes, is_optional)


@cache
def signature(op_type: str, opset: int, domain: str = "") -> Signature | None:
    """The signature of a standard op, or None if that opset has no such op."""
    try:
        schema: Any = defs.get_schema(op_type, opset, domain)
    except (defs.SchemaError, UnicodeError, TypeError):
        return None
    return Signature(
        schema.since_version,
        tuple(map(_parameter, schema.inputs)),
        tuple(map(_parameter, schema.outputs)),
        range(schema.min_input, schema.max_input + 1),
        {name: int(attribute.type) for name, attribute in schema.attributes.items()},
        schema.has_function or schema.has_context_dependent_function,
        schema.deprecated,
    )
