"""Computing at compile time: constants, and shape arithmetic under dynamic dimensions."""

from collections.abc import Sequence

from xdsl.ir import BlockArgument, Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.dtypes import I32, I64, OPAQUE
from ascend_dialect.ir.tensors import Array, Tensor, element_dtype, stored_size, tensor_of
from ascend_dialect.ops.traits import Quantizes, has
from ascend_dialect.reference.execute import ExecutionError, run_op
from ascend_passes.engine.builder import Builder, Declined, require
from ascend_passes.engine.fusion import Fusion, Stage
from ascend_passes.matching import (
    MAX_GROWTH,
    constant,
    is_constant,
    known,
    require_no_growth,
    scalar,
)


def _result_bytes(op: Operation, result: Tensor) -> int:
    if isinstance(op, ops.RangeOp):  # Only the shape rule for integers knows its length.
        start, limit, delta = (known(scalar(x), "a bound is a weight") for x in op.operands)
        require(delta and abs((limit - start) / delta) < MAX_GROWTH, "the range is too long")
        return int((limit - start) / delta) * result.dtype.size
    require(result.dtype is not OPAQUE, "the result is not of a modelled type")
    require(result.static_shape is not None, "the size of the result is unknown")
    return stored_size(result)


def _require_defined(op: Operation, arrays: Sequence[Array]) -> None:
    if isinstance(op, ops.CastOp | ops.CastLikeOp) and tensor_of(op.x).dtype.is_float:
        to = tensor_of(op.y).dtype
        if to.is_int:
            x = arrays[0].astype("float64")
            fits = ((x > to.min - 1) & (x < to.max + 1)).all()
            require(fits, f"a float outside the range of {to} has no defined value in it")


class ConstantFolding(Fusion):
    """op(constants) -> constant [the constants grow by 1 MiB at most]"""

    name = "ConstantFoldingPass"
    root = (ops.TypedOp, ops.OpaqueOp)
    stage = Stage.CLEAN

    def rewrite(self, op: ops.AscendOp, build: Builder) -> Sequence[SSAValue] | None:
        if not (op.operands and all(map(is_constant, op.operands))) or op.regions:
            return None
        require(op.is_pure, "the op may be random, or have effects")
        # Such an op tells a back end that the ops around it can compute in integers.
        is_named_so = isinstance(op, ops.OpaqueOp) and "quant" in op.op_type.lower()
        require(not (is_named_so or has(op, Quantizes)), "quantisation stays visible")
        results = [build.tensor(result) for result in op.results]
        require_no_growth(sum(_result_bytes(op, each) for each in results), op.operands, op)
        arrays = [constant(operand, "an operand") for operand in op.operands]
        _require_defined(op, arrays)
        try:
            values = run_op(op, arrays, build.options.evaluate)
        except ExecutionError as error:
            raise Declined(str(error)) from error
        return [build.const(array, result.layout) for array, result in zip(values, results)]


def _is_input_shape(op: object) -> bool:
    return isinstance(op, ops.ShapeOp) and isinstance(op.x, BlockArgument)


def _reads_an_input_directly(op: Operation) -> bool:
    return _is_input_shape(op) or (
        any(_is_input_shape(x.owner) for x in op.operands[:1]) and not isinstance(op, ops.ConcatDOp)
    )


def _known_result(op: Operation, build: Builder) -> Tensor | None:
    """The only result of shape arithmetic, if each of its elements is a number or a symbol."""
    if len(op.results) != 1 or element_dtype(op.results[0]).is_float:
        return None
    result = build.tensor(op.results[0])
    return None if result.elements is None or None in result.elements else result


def _is_about_to_fold(op: Operation, build: Builder) -> bool:
    if not isinstance(op, ops.TypedOp) or op.parent is not build.sweep.block or not op.is_pure:
        return False
    result = _known_result(op, build)
    return bool(result and (result.ints is not None or build.sweep.first_with(result, op)))


class ShapeFolding(Fusion):
    """shape arithmetic -> a constant, an equal value above, or dimensions of an input"""

    name = "ShapeFoldingPass"
    root = ops.TypedOp
    stage = Stage.CLEAN
    exact = True
    finds_twins = True

    def rewrite(self, op: ops.TypedOp, build: Builder) -> SSAValue | None:
        if (result := _known_result(op, build)) is None:
            return None
        if all(map(is_constant, op.operands)):
            return None  # That is constant folding.
        build.may_cut_edges()
        user = op.results[0].get_user_of_unique_use()
        if user and _is_about_to_fold(user, build):
            return None  # One rewrite at the end of a chain removes all of it.
        if (values := result.ints) is not None:
            return build.inline(values, result._replace(elements=None))
        twin = build.sweep.twin(result, op)
        # `_from_input` builds shape(input), so replacing that with another op would loop.
        if twin and (_is_input_shape(twin) or not _is_input_shape(op)):
            return twin.results[0]
        return None if _reads_an_input_directly(op) else self._from_input(result, build)

    def _from_input(self, result: Tensor, build: Builder) -> SSAValue | None:
        elements = list(result.elements or ())
        if (
            result.dtype not in (I32, I64)
            or result.rank not in (0, 1)
            or result.layout.format != "ND"
        ):
            return None
        argument = build.sweep.input_with(next(x for x in elements if not isinstance(x, int)))
        dims = build.tensor(argument).shape or () if argument else ()
        if argument is None or any(element not in dims for element in elements):
            return None
        shape = build(ops.ShapeOp(argument, to=result.dtype))
        if result.rank == 1 and tuple(elements) == dims:
            return shape
        places = build.inline([dims.index(each) for each in elements], Tensor(I64, result.shape))
        return build(ops.GatherV2Op(shape, places, build.scalar(0, I64)))
