"""How many ONNX nodes an op becomes, found by a dry run of its export."""

from collections.abc import Callable, Hashable

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue

from ascend_dialect.analysis.facts import Facts
from ascend_dialect.errors import AscendError
from ascend_dialect.ir.regions import blocks_of
from ascend_dialect.ir.tensors import tensor_of, type_key
from ascend_dialect.ops import OpaqueOp
from ascend_dialect.ops.structure import const_of
from ascend_tools.atc.parsers import OPSETS
from ascend_tools.atc.profile import ForAtc
from ascend_tools.onnx import opaque
from ascend_tools.onnx.emission import emit
from ascend_tools.onnx.emitter import Emitter, value_for
from ascend_tools.onnx.header import Header
from ascend_tools.onnx.ops.npu_nodes import has_npu_form, npu_types_at

UNWRITABLE = 1000
"""The size of an op that ONNX cannot hold, so that no fusion makes one out of ops that it can."""


def _contents(value: SSAValue) -> Hashable:
    """What a count may depend on. Of a weight, that is only whether its elements repeat, as those
    of a scale of ones do. So all weights whose first two elements differ are alike."""
    if (const := const_of(value)) is None:
        return None
    if (values := const.inline_values()) is not None:
        return values
    source, width = const.source(), tensor_of(value).dtype.size
    start = bytes(source.read(0, min(2 * width, source.size)))
    return "varied" if start[:width] != start[width:] else value


def _form(op: Operation, facts: Facts) -> Hashable:
    """Equal for ops that are written alike, as those of a model's layers are."""
    operands = tuple([(type_key(x), facts(x), _contents(x)) for x in op.operands])
    return type(op), tuple(op.properties.items()), operands, tuple(map(type_key, op.results))


def _dry_run(header: Header, op: Operation, facts: Facts) -> int:
    emitter = Emitter(header)
    emitter.facts = facts
    try:
        emit(emitter, op, [value_for(operand) for operand in op.operands])
    except AscendError:
        return UNWRITABLE
    return len(emitter.nodes)


def size_of(
    module: ModuleOp, opset: int | None = None, atc: ForAtc | None = None
) -> Callable[[Operation], int]:
    """How many nodes `write` makes of an op, which need not be in a block yet."""
    # Whether the target has a kernel is for the driver to judge, which knows the final dtypes.
    atc = atc and atc._replace(target=None)
    headers = [Header.of(module, opset, atc)]
    if atc and atc.npu_ops and opset is None:  # The opset will follow Huawei's nodes.
        opsets = {npu_types_at(each): each for each in OPSETS}
        opsets.pop(npu_types_at(headers[0].target), None)
        headers += [Header.of(module, each, atc) for each in opsets.values()]
    known: dict[Hashable, int] = {}

    def size(op: Operation) -> int:
        if isinstance(op, OpaqueOp):
            return int(not opaque.is_initializer(op) and op.op_type != "Constant")
        if op.regions:
            return 1 + sum(size(each) for block in blocks_of(op) for each in list(block.ops)[:-1])
        facts = Facts.borrowed()
        if not op.operands:  # A constant is quicker to write than to compare.
            return _dry_run(headers[0], op, facts)
        if (count := known.get(form := _form(op, facts))) is None:
            tried = headers if has_npu_form(op) else headers[:1]
            count = known[form] = min(_dry_run(header, op, facts) for header in tried)
        return count

    return size
