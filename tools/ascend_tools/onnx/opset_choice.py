"""The opset in which `--for-atc` writes a module."""

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ascend_dialect.errors import AscendError
from ascend_dialect.ops.fused import FusedOp
from ascend_tools.atc.profile import ForAtc, opsets_to_try
from ascend_tools.onnx.emission import emit
from ascend_tools.onnx.emitter import Emitter, value_for
from ascend_tools.onnx.header import Header, own_opset
from ascend_tools.onnx.ops.npu_nodes import has_npu_form, npu_types_at, worth_of


def _worth(ops: list[Operation], header: Header) -> int:
    e = Emitter(header)
    for op in ops:
        try:
            emit(e, op, [value_for(operand) for operand in op.operands])
        except AscendError:  # The export will say so, and then the next opset is tried.
            continue
    return worth_of(e.nodes)


def ranked_opsets(module: ModuleOp, atc: ForAtc) -> list[int]:
    """ATC's opsets, the best first. With Huawei's nodes, that keeps the most valuable of them."""
    opsets = opsets_to_try(own_opset(module))
    if not atc.npu_ops:
        return opsets
    ops = [op for op in module.walk() if has_npu_form(op) or isinstance(op, FusedOp)]
    worths: dict[frozenset[str], int] = {}
    for opset in opsets:
        if (op_types := npu_types_at(opset)) not in worths:
            worths[op_types] = _worth(ops, Header.of(module, opset, atc))
    return sorted(opsets, key=lambda opset: -worths[npu_types_at(opset)])
