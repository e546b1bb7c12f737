"""The import of a node that no reader takes: as an opaque op, or as the nodes that define it."""

from collections.abc import Callable, Container, Mapping, Sequence

from onnx import GraphProto, NodeProto, TensorProto, TypeProto, helper
from xdsl.ir import Attribute, SSAValue

from ascend_dialect.analysis.facts import Facts
from ascend_dialect.ir.constants import blob
from ascend_dialect.ir.tensors import OpaqueType, tensor_of
from ascend_dialect.ops import ConstOp, OpaqueOp
from ascend_tools.onnx import opaque
from ascend_tools.onnx import opsets as conversion
from ascend_tools.onnx.accessors import domain_of
from ascend_tools.onnx.header import Header
from ascend_tools.onnx.inference import forget_sizes, inferred_types
from ascend_tools.onnx.loading import ModelFile
from ascend_tools.onnx.scopes import nested_tensors, rename_node
from ascend_tools.onnx.value_types import CODES, UNKNOWN, export_type, import_type


def _known_contents(value: SSAValue, name: str, facts: Facts) -> TensorProto | None:
    """A small constant, which a result's shape may depend on."""
    tensor, owner = facts(value), value.owner
    values = owner.inline_values() if isinstance(owner, ConstOp) else tensor.ints
    if values is None or tensor.static_shape is None:
        return None
    return helper.make_tensor(name, CODES[tensor.dtype], tensor.static_shape, values)


class LoneNode:
    """A node in a model of its own, with all that is known of its operands."""

    def __init__(
        self,
        node: NodeProto,
        operands: Sequence[SSAValue],
        facts: Facts,
        file: ModelFile,
        header: Header,
    ) -> None:
        self.node, self.operands, self.header = node, operands, header
        bare = opaque.anonymous(node)
        for tensor in nested_tensors([bare]):
            file.embed(tensor)
        opaque.check_node(bare, header)
        names = opaque.operand_names(bare)
        known = (_known_contents(value, name, facts) for value, name in zip(operands, names))
        types = [export_type(operand.type) for operand in operands]
        self.model = opaque.model_of(bare, header, types, (), filter(None, known))

    def parts(self, fresh: Callable[[str], str]) -> Sequence[NodeProto]:
        """The nodes that define it, if any. Imported in its place, they can be folded and fused."""
        node, bare = self.node, self.model.graph.node[0]
        parts = conversion.spelled_out(self.model, self.header).graph.node
        if any(conversion.is_spelled_out(part, self.header) for part in parts):
            return []
        names = dict(zip(opaque.operand_names(bare), opaque.operand_names(node)))
        names.update(zip(opaque.result_names(bare), opaque.result_names(node)))
        for part in parts:
            inner = [name for name in opaque.result_names(part) if name not in names]
            names.update((name, fresh(name)) for name in inner)
            rename_node(part, names, fresh)
            part.name = node.name and f"{node.name}/{part.op_type}"
        return parts

    def op(self, declared: Mapping[str, TypeProto], outputs: Container[str]) -> OpaqueOp:
        """`declared` are the model's `value_info`, and `outputs` those of its graphs."""
        node, payload = self.node, GraphProto(node=self.model.graph.node)
        bare, names = payload.node[0], opaque.result_names(node)
        types = inferred_types(self.model, self.header)
        results: list[Attribute] = []
        for name, alias, type in zip(names, opaque.result_names(bare), types):
            if import_type(type) == UNKNOWN and name in declared:
                # Only the model knows this type. Its sizes may be stale, so they only pass through.
                payload.value_info.add(name=alias, type=declared[name])
                type.CopyFrom(declared[name])
                forget_sizes(type)
            results.append(import_type(type))
            tensor_of(results[-1])  # It raises if the rank is above the limit.
        # If CSE merged two outputs, one would need an Identity, which takes few types but tensors.
        is_pinned = any(isinstance(y, OpaqueType) and x in outputs for x, y in zip(names, results))
        return OpaqueOp(
            self.operands,
            results,
            op_type=node.op_type,
            domain="onnx:ge" if node.domain == "ge" else domain_of(node),
            pure=opaque.is_pure(bare, self.header) and not is_pinned,
            payload=blob(payload.SerializeToString()),
        )
