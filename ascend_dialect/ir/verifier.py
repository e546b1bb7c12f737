"""Verification of a whole module, with one short error that names the op."""

from collections.abc import Callable
from functools import cache

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation, OpResult
from xdsl.utils.exceptions import VerifyException

from ascend_dialect.errors import AscendError, check
from ascend_dialect.ir.names import input_ports
from ascend_dialect.ir.tensors import tensor_of
from ascend_dialect.ops import AscendOp
from ascend_dialect.ops.structure import check_contents


def _is_egraph(block: Block) -> bool:
    """Between xDSL's equality saturation passes, a block has cycles and no order."""
    return any(op.name.startswith("equivalence.") for op in block.ops)


def _is_in_scope(op: Operation | None, owner: Operation | Block) -> bool:
    """Whether `op` is in the region of a value's `owner`, at any depth, but not in the owner."""
    region = owner.parent_region()
    while op is not None and op.parent_region() is not region:
        op = op.parent_op()
    return op is not None and op is not owner


def _check_order(
    op: Operation, defined: set[Operation], is_egraph: Callable[[Block], bool]
) -> None:
    """xDSL does not check dominance: two ops that feed each other would pass."""
    for index, operand in enumerate(op.operands):
        if isinstance(operand, OpResult) and operand.op not in defined:
            block = operand.op.parent
            if block is not None and is_egraph(block):
                continue
            region = block.parent if block else None
            # Another block may dominate this one from further down in the text.
            if region is None or block is op.parent or len(region.blocks) == 1:
                raise VerifyException(f"operand {index} is used before it is defined")
        owner = operand.owner
        if owner.parent is not op.parent and owner is not op.parent and not _is_in_scope(op, owner):
            raise VerifyException(f"operand {index} is not in scope here")


def _check_signature(func: FuncOp) -> None:
    inputs, outputs = func.function_type.inputs, func.function_type.outputs
    for attrs, types in ((func.arg_attrs, inputs), (func.res_attrs, outputs)):
        check(
            attrs is None or len(attrs) == len(types), "has attributes for too few or many values"
        )
    for port, type in zip(input_ports(func), inputs):
        rank = tensor_of(type).rank
        check(
            not port.dims or len(port.dims) == rank, "ascend.dims needs a name for each dimension"
        )
        if port.default is not None and tensor_of(type).static_shape is not None:
            check_contents(port.default, type)


def _verify_op(op: Operation) -> None:
    op.verify_()  # First and alone: `verify` prints the whole module into any error of this one.
    if op.regions or op.successors or op.next_op is None:
        op.verify(verify_nested_ops=False)
    if isinstance(op, FuncOp):
        _check_signature(op)
        check(all(block.first_op for block in op.body.blocks), "has a block without a terminator")


def verify(module: ModuleOp) -> None:
    """Raise AscendError for the first op that breaks a rule."""
    defined: set[Operation] = set()
    is_egraph = cache(_is_egraph)
    for op in module.walk():
        try:
            _check_order(op, defined, is_egraph)
            _verify_op(op)
        except Exception as error:
            # Other dialects' verifiers also assert, and raise errors of their own.
            if isinstance(op, AscendOp) and not isinstance(error, VerifyException):
                raise
            reason = " ".join(str(error).split()) or "is not valid"
            raise AscendError(f"'{op.name}' op {reason}", op) from None
        defined.add(op)
