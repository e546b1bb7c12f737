"""The names and the `value_info` of the tensors between a model's inputs and outputs.

Calibration tables and dump comparisons find a tensor by its name. So a value that survives keeps
its name, and a new value never gets one that the model had.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, count

from onnx import ValueInfoProto
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import SSAValue

from ascend_dialect.analysis.facts import Facts, names_a_size
from ascend_dialect.ir.dims import Dim
from ascend_dialect.ir.names import input_ports, name_attr, output_ports, read_name, tensor_name
from ascend_dialect.ir.regions import blocks_of
from ascend_tools.onnx.emitter import Value
from ascend_tools.onnx.value_types import element_code, tensor_proto_type

_SUFFIX = "onnx.new_name_suffix"


def reserve_names(module: ModuleOp, names: Iterable[str]) -> None:
    """Choose an ending for the names of new values that is part of none of the model's `names`."""
    joined = "\n".join(names)
    suffixes = (f"_new{number if number > 1 else ''}" for number in count(1))
    module.attributes[_SUFFIX] = name_attr(next(each for each in suffixes if each not in joined))


class InnerTensors:
    def __init__(self, func: FuncOp) -> None:
        self.func, module = func, func.parent_op()
        self.suffix = (module and read_name(module.attributes.get(_SUFFIX))) or ""
        """Empty unless the SSA names came from an ONNX model."""
        ops = func.body.walk() if self.suffix else ()
        values = (y for op in ops for y in chain(op.results, *(b.args for b in blocks_of(op))))
        named = {y: name for y in values if (name := tensor_name(y))}
        counts = Counter(named.values())
        counts.update(port.name for port in (*input_ports(func), *output_ports(func)))
        self.old_names: dict[SSAValue, str] = {
            y: name for y, name in named.items() if counts[name] == 1
        }
        self.kept: dict[Value, str] = {}
        self._sources: dict[Value, SSAValue] = {}

    def note(self, ssa: SSAValue, value: Value) -> None:
        """`value` is what is written for `ssa`."""
        self._sources.setdefault(value, ssa)
        if ssa in self.old_names:
            self.kept.setdefault(value, self.old_names[ssa])

    def describe(self, names: Mapping[Value, str], facts: Facts) -> Iterator[ValueInfoProto]:
        """The types of these values. A size that equals a named one of an input has that name."""
        symbols: dict[Dim, str] = {}
        for port, argument in zip(input_ports(self.func), self.func.args):
            dims = zip(facts(argument).shape or (), port.dims)
            symbols.update((dim, name) for dim, name in dims if names_a_size(name))
        for value in names:
            if (ssa := self._sources.get(value)) and (code := element_code(ssa.type)):
                shape = facts(ssa).shape
                dims = shape and [
                    dim if isinstance(dim, int) else symbols.get(dim) for dim in shape
                ]
                yield ValueInfoProto(name=names[value], type=tensor_proto_type(code, dims))
