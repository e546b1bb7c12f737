"""Small helpers for the fields of ONNX's messages."""

from collections.abc import MutableSequence, Sequence
from typing import Any

from onnx import AttributeProto, FunctionProto, ModelProto, NodeProto, OperatorSetIdProto, helper


def domain_of(item: NodeProto | FunctionProto | OperatorSetIdProto) -> str:
    """The default domain has two spellings. This gives "" for both."""
    return "" if item.domain == "ai.onnx" else item.domain


def imports_of(owner: ModelProto | FunctionProto) -> dict[str, int]:
    """The opset of each domain."""
    return {domain_of(entry): entry.version for entry in owner.opset_import}


def attribute_value(attribute: AttributeProto) -> Any:
    """As ONNX's helper gives it, but with text in place of bytes."""
    value = helper.get_attribute_value(attribute)
    if attribute.type == AttributeProto.STRINGS:
        return [each.decode(errors="replace") for each in value]
    return value.decode(errors="replace") if isinstance(value, bytes) else value


def attribute_of(node: NodeProto, name: str, default: Any = None) -> Any:
    """A reference to an attribute of the enclosing function counts as absent."""
    found = (each for each in node.attribute if each.name == name and not each.ref_attr_name)
    return next(map(attribute_value, found), default)


def keep(entries: MutableSequence[Any], are_kept: Sequence[bool]) -> None:
    """Filter a repeated field in place. Unlike refilling it, this copies no message."""
    for index in reversed(range(len(entries))):
        if not are_kept[index]:
            del entries[index]
