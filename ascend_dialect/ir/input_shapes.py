"""Fixing the shapes of a graph's inputs, and the types that follow from them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import cast

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Block, Operation
from xdsl.rewriter import InsertPoint, Rewriter
from xdsl.utils.exceptions import VerifyException

from ascend_dialect.analysis.facts import Facts, with_named_dims
from ascend_dialect.dtypes import OPAQUE
from ascend_dialect.errors import AscendError, no_such_input
from ascend_dialect.ir.dims import differ, symbol
from ascend_dialect.ir.graph import main_function
from ascend_dialect.ir.names import Port, input_ports
from ascend_dialect.ir.regions import blocks_of, yielded
from ascend_dialect.ir.tensors import Tensor, tensor_of
from ascend_dialect.ir.verifier import verify
from ascend_dialect.ops import AscendOp, DependOp, IdentityOp, IfOp, RegionOp, TypedOp

IMPOSSIBLE_SHAPES = "it cannot run with the given input shapes"


def resized_inputs(
    ports: Sequence[Port], tensors: Sequence[Tensor], shapes: Mapping[str, Sequence[int | None]]
) -> list[Tensor]:
    """The inputs with the given dimensions fixed, and with them all others of the same name."""
    names = [port.name for port in ports]
    if unknown := sorted(set(shapes) - set(names)):
        raise no_such_input(unknown[0], names)
    tensors = [with_named_dims(tensor, port) for tensor, port in zip(tensors, ports)]
    sizes: dict[object, int] = {}
    for index, name in enumerate(names):
        if name not in shapes:
            continue
        tensor, given = tensors[index], shapes[name]
        if tensor.dtype is OPAQUE and tensor.shape is None:
            raise AscendError(f"the input '{name}' is not a tensor")
        dims = [symbol() for _ in given] if tensor.shape is None else tensor.shape
        tensors[index] = tensor.with_shape(dims)
        if len(dims) != len(given):
            raise AscendError(f"the input '{name}' has rank {len(dims)}, not {len(given)}")
        for axis, (dim, size) in enumerate(zip(dims, given)):
            if size is None:
                continue
            known = dim if isinstance(dim, int) else sizes.setdefault(dim, size)
            if differ(known, size):
                raise AscendError(f"dimension {axis} of the input '{name}' is {known}, not {size}")
    return [
        tensor.with_shape(tensor.shape and (sizes.get(dim, dim) for dim in tensor.shape))
        for tensor in tensors
    ]


def check_sizes(op: TypedOp, operands: Sequence[Tensor]) -> None:
    """Raise if the op's shape rule fails on what is known of its operands."""
    try:
        op.infer_results(operands)
    except VerifyException as error:
        raise AscendError(f"{IMPOSSIBLE_SHAPES}: {error}", op) from error


@contextmanager
def foreign_operands_kept(func: FuncOp) -> Iterator[None]:
    """Another dialect's op may need its types to be equal, so an identity gives them back."""
    foreign = (op for op in func.walk() if not isinstance(op, AscendOp | ReturnOp))
    types = {op: op.operand_types for op in foreign}
    yield
    for op, old in types.items():
        for index, (operand, type) in enumerate(zip(op.operands, old)):
            if operand.type != type and op.parent is not None:
                identity = IdentityOp.create(operands=[operand], result_types=[type])
                Rewriter.insert_op(identity, InsertPoint.before(op))
                op.operands[index] = identity.results[0]


def sharpen_all(parent: Operation, facts: Facts) -> None:
    """Give the values in an op's regions the most exact types that are known."""
    for block in blocks_of(parent):
        _sharpen_block(block, facts)


def _sharpen_block(block: Block, facts: Facts) -> None:
    for argument in block.args if isinstance(block.parent_op(), RegionOp) else ():
        tensor = facts(argument)
        facts.record(Rewriter.replace_value_with_new_type(argument, tensor.type), tensor)
    for op in list(block.ops):
        if isinstance(op, IfOp) and (taken := op.taken(facts)):
            # The other branch may well be invalid for these shapes.
            _sharpen_block(taken, facts)
            results = tuple(yielded(taken))
            taken.erase_op(cast(Operation, taken.last_op))
            Rewriter.inline_block(taken, InsertPoint.before(op))
            Rewriter.replace_op(op, [], results)
            continue
        sharpen_all(op, facts)
        if isinstance(op, TypedOp):
            check_sizes(op, [facts(operand) for operand in op.operands])
        if isinstance(op, TypedOp | DependOp | RegionOp):
            facts.sharpen(op)


def fix_input_shapes(module: ModuleOp, shapes: Mapping[str, Sequence[int | None]]) -> None:
    """Fix dynamic dimensions of the main function's inputs, and all that follows from them."""
    func = main_function(module)
    tensors = resized_inputs(input_ports(func), [tensor_of(arg) for arg in func.args], shapes)
    with foreign_operands_kept(func):
        for argument, tensor in zip(func.args, tensors):
            if tensor.dtype is not OPAQUE:
                Rewriter.replace_value_with_new_type(argument, tensor.type)
        sharpen_all(func, Facts())
    func.update_function_type()
    verify(module)
