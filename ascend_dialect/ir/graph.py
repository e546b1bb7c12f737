"""Building a graph, and finding the one in a module."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, ModuleOp
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from ascend_dialect.analysis.facts import Facts, with_named_dims
from ascend_dialect.dtypes import DType
from ascend_dialect.errors import AscendError
from ascend_dialect.formats import ND, Layout
from ascend_dialect.ir.builder import OpBuilder
from ascend_dialect.ir.constants import BitsAttr, WeightAttr, read_bytes
from ascend_dialect.ir.dims import symbol
from ascend_dialect.ir.names import Port
from ascend_dialect.ir.tensors import Tensor, tensor_of
from ascend_dialect.ops import ConstOp


class GraphBuilder(OpBuilder):
    """Builds a module with one function, op by op."""

    def __init__(self, name: str = "main") -> None:
        super().__init__(Facts())
        self.name = name
        self.block = Block()
        self._inputs: list[Port] = []

    def insert(self, op: Operation) -> None:
        self.block.add_op(op)

    def input(
        self, name: str, dtype: DType, shape: Sequence[int | str], layout: Layout = ND
    ) -> SSAValue:
        """Add an argument. A string in `shape` is a dynamic dimension: a name, or "?"."""
        dims = tuple(dim if isinstance(dim, int) else symbol() for dim in shape)
        names = tuple("" if isinstance(dim, int) or dim == "?" else dim for dim in shape)
        return self.argument(Port(name, names), Tensor(dtype, dims, layout).type)

    def argument(self, port: Port, type: Attribute) -> SSAValue:
        """Add an argument of any type."""
        value = self.block.insert_arg(type, len(self.block.args))
        self._inputs.append(port)
        self.tensor.record(value, with_named_dims(tensor_of(type), port))
        return value

    def function(self, results: Sequence[SSAValue], ports: Sequence[Port]) -> FuncOp:
        """End the graph."""
        self.block.add_op(ReturnOp(*results))
        types = self.block.arg_types, [result.type for result in results]
        arg_attrs, res_attrs = (
            ArrayAttr(DictionaryAttr(port.attributes()) for port in each) if each else None
            for each in (self._inputs, ports)
        )
        return FuncOp(
            self.name, types, Region(self.block), arg_attrs=arg_attrs, res_attrs=res_attrs
        )

    def finish(self, **results: SSAValue) -> ModuleOp:
        """End the graph with these named results."""
        return ModuleOp([self.function(list(results.values()), [Port(name) for name in results])])


def main_function(module: ModuleOp) -> FuncOp:
    """The module's only function or, among several, the one called `main`."""
    funcs = [op for op in module.ops if isinstance(op, FuncOp) and not op.is_declaration]
    chosen = funcs if len(funcs) == 1 else [func for func in funcs if func.sym_name.data == "main"]
    if not chosen:
        raise AscendError(f"expected one function, or one called 'main'; found {len(funcs)}")
    return chosen[0]


@contextmanager
def kept_self_contained(module: Operation) -> Iterator[None]:
    """For text that gets no weight file: a module that needed none still needs none afterwards."""

    def weights() -> Iterator[ConstOp]:
        consts = (op for op in module.walk() if isinstance(op, ConstOp))
        return (op for op in consts if isinstance(op.value, WeightAttr))

    had_weights = any(weights())
    yield
    for op in () if had_weights else weights():
        op.properties["value"] = BitsAttr(read_bytes(op.value))
