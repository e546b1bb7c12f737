"""Which ops GE likely runs on AI CPU, from `ai_cpu.tsv`, and which only compute shapes."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

from ascend_dialect.dtypes import BF16, F16, F32, F64, DType
from ascend_dialect.targets import Target
from ascend_tools.atc.graph import ONNX_FRAMEWORK, Graph, Node
from ascend_tools.atc.limits import facts
from ascend_tools.atc.parsers import parsers, rows

SOURCE = "CANN 8.1.RC1: opp/built-in/op_impl"


class _Row(NamedTuple):
    input: int
    ai_cpu: frozenset[str]
    ai_core: frozenset[str]


@cache
def _table() -> Mapping[tuple[str, str], _Row]:
    return {
        (op, target): _Row(int(input), frozenset(cpu.split()), frozenset(core.split()))
        for op, input, targets, cpu, core in rows("ai_cpu.tsv")
        for target in targets.split()
    }


def has_table(target: Target) -> bool:
    return any(name == target.name for _, name in _table())


def ai_cpu_dtype(
    ge_op: str, target: Target, dtype_of: Callable[[int], DType], lowers: bool = True
) -> DType | None:
    """The dtype for which the op likely runs on AI CPU. `dtype_of` gives an input's.

    With `lowers`, as in ATC's default precision mode, f32 and bf16 run in f16.
    """
    row = _table().get((ge_op, target.name))
    dtype = dtype_of(row.input if row else 0)
    if dtype is F64:
        return None if ge_op in facts()["ops"]["fine_in_f64"] else dtype
    if row is None or (lowers and dtype in (F32, BF16) and F16.name in row.ai_core):
        return None
    return dtype if dtype.name in row.ai_cpu else None


def is_on_ai_core(ge_op: str, target: Target, dtype: DType) -> bool:
    """Whether the table says so, for an op that has some dtype on AI CPU."""
    row = _table().get((ge_op, target.name))
    return row is not None and dtype.name in row.ai_core


def selects_by_value(ge_op: str) -> bool:
    """Whether the size of its result depends on the data."""
    return ge_op in facts()["ops"]["select_by_value"]


def ge_op_of(node: Node, graph: Graph) -> str:
    if graph.framework != ONNX_FRAMEWORK:
        return node.op_type
    parser = parsers().get(node.op_type)
    return parser.ge_op if parser and node.domain in parser.opsets and not node.is_call else ""


class Origins(NamedTuple):
    fixed: set[str]
    """The tensors that follow from constants and shapes alone."""
    lists: set[str]
    """Those of them that are constants or lists of sizes, which GE folds or the host computes."""

    @staticmethod
    def of(graph: Graph) -> "Origins":
        ops, origins = facts()["ops"], Origins({"", *graph.constants}, {"", *graph.constants})
        for node in graph.nodes:
            is_source = node.op_type in (*ops["read_shapes"], *ops["constants"])
            follows = any(node.inputs) and node.op_type not in ("If", "Loop", "Scan", "While")
            if is_source or (follows and origins.fixed.issuperset(node.inputs)):
                origins.fixed.update(node.outputs)
                is_small = node.op_type not in ops["make_tensors"]
                if is_source or (is_small and origins.lists.issuperset(node.inputs)):
                    origins.lists.update(node.outputs)
        return origins
