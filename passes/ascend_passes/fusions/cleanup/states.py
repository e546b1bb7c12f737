"""The initial states of recurrent ops. Exporters spell out zeros, with shape arithmetic."""

from collections.abc import Sequence

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_dialect.ops.base import data_operands
from ascend_dialect.ops.traits import MovesData, has
from ascend_passes.engine.builder import Builder
from ascend_passes.engine.fusion import Fusion, Stage
from ascend_passes.matching import producer, stops_reading

_MAX_MOVES = 4


def _is_zero(value: SSAValue, moves: int = _MAX_MOVES) -> bool:
    """Whether every element is +0.0."""
    if const := producer(value, ops.ConstOp):
        return not any(const.array().tobytes())
    op = producer(value, ops.TypedOp)
    if op is None or not moves or not has(op, MovesData):
        return False
    sources = list(data_operands(op))
    return bool(sources) and all(_is_zero(x, moves - 1) for x in sources)


class DropZeroStates(Fusion):
    """lstm or gru with an initial state of zeros -> the same without that operand"""

    name = "ZeroInitialStatePass"
    root = ops.RecurrentOp
    stage = Stage.CLEAN
    exact = True

    def rewrite(self, op: ops.RecurrentOp, build: Builder) -> Sequence[SSAValue] | None:
        names = [name for name, _ in op.get_irdl_definition().operands]
        operands = dict(zip(names, op.in_place(op.operands)))
        states = {name: x for name, x in operands.items() if x and name.startswith("initial_")}
        if not (zeros := [name for name, x in states.items() if _is_zero(x)]):
            return None
        stops_reading(build, (states[name] for name in zeros))
        operands |= dict.fromkeys(zeros)
        new = type(op)(*operands.values(), to=None, result_count=len(op.results), **op.properties)
        build(new)
        return new.results
