"""Building a random ONNX graph step by step. onnxruntime runs each step as it is made, so a step
may guess freely: one that does not run, or whose numbers blow up, is dropped."""

from __future__ import annotations

import itertools
import random
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import onnx
import onnxruntime
from onnx import FunctionProto, GraphProto, ModelProto, NodeProto, defs, helper, numpy_helper

FLOATS = ("float32", "float16", "float64")
NUMBERS = (*FLOATS, "int64", "int32", "uint8", "int8")
DOMAIN = "local"

onnxruntime.set_default_logger_severity(4)


class Unfit(Exception):
    """The step does not apply to the values at hand, or to the opset."""


class Value(NamedTuple):
    name: str
    array: Any
    """Its contents for the first inputs."""
    is_rounded: bool = False
    """Whether a correct optimizer may change its last digits."""

    @property
    def shape(self) -> list[int]:
        return list(self.array.shape)

    @property
    def rank(self) -> int:
        return self.array.ndim

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.array.dtype


class Step(NamedTuple):
    make: Callable[[Maker], str | Sequence[str]]
    rounds: bool


STEPS: list[Step] = []


def step(weight: int = 1, rounds: bool = False) -> Callable[[Any], Any]:
    """Register a function that adds nodes and returns their results. `rounds` is for arithmetic."""

    def register(make: Any) -> Any:
        STEPS.extend([Step(make, rounds)] * weight)
        return make

    return register


def code(dtype: Any) -> int:
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))


def session(model: bytes | str) -> Any:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    options.enable_cpu_mem_arena = False
    providers = ["CPUExecutionProvider"]
    return onnxruntime.InferenceSession(model, options, providers, enable_fallback=False)


def is_tame(array: Any) -> bool:
    """Whether rounding errors stay small beside 1."""
    limit = 30 if array.dtype == np.float16 else 300
    return array.dtype.kind != "f" or bool((np.abs(array) < limit).all())


@cache
def _parameters(op_type: str, opset: int) -> tuple[set[str], list[str]]:
    if not defs.has(op_type, opset):
        raise Unfit
    schema = defs.get_schema(op_type, opset)
    inputs = [each.name.lower().removeprefix("constant_") for each in schema.inputs]
    return set(schema.attributes), inputs


def declared(value: Value, shape: Sequence[int | str | None] | None = None) -> onnx.ValueInfoProto:
    """By default, with its rank and no sizes."""
    dims = [None] * value.rank if shape is None else shape
    return helper.make_tensor_value_info(value.name, code(value.dtype), dims)


class Maker:
    """One graph: the main one, a body or a function."""

    def __init__(self, seed: int, opset: int) -> None:
        self.random, self.numbers = random.Random(seed), np.random.default_rng(seed)
        self.opset, self.counter, self.depth = opset, itertools.count(), 0
        self.functions: list[FunctionProto] = []
        self.is_function = False
        self.values: list[Value] = []
        self.nodes: list[NodeProto] = []
        self.weights: list[onnx.TensorProto] = []
        self.picked: dict[str, Value] = {}

    def inner(self, values: Iterable[Value], is_function: bool = False) -> Maker:
        """A maker for a body or a function, which starts from these values."""
        if self.depth > 1:
            raise Unfit
        inner = object.__new__(Maker)
        vars(inner).update(vars(self), values=list(values), nodes=[], weights=[], picked={})
        inner.depth, inner.is_function = self.depth + 1, is_function or self.is_function
        return inner

    def name(self, stem: str = "v") -> str:
        return f"{stem}{next(self.counter)}"

    def one(self, *choices: Any) -> Any:
        return self.random.choice(choices)

    def chance(self, share: float = 0.5) -> bool:
        return self.random.random() < share

    def maybe(self, *choices: Any) -> Any:
        """One of them, or None for an attribute's default."""
        return self.one(*choices) if self.chance(0.6) else None

    def ints(self, count: int, low: int, high: int) -> list[int]:
        return [self.random.randint(low, high) for _ in range(count)]

    def axis(self, rank: int) -> int:
        return self.axes(rank, 1)[0]

    def axes(self, rank: int, count: int | None = None) -> list[int]:
        chosen = self.random.sample(range(rank), count or self.random.randint(1, rank))
        return [axis - rank * (self.opset >= 11 and self.chance(0.4)) for axis in chosen]

    def array(self, shape: Sequence[int], dtype: Any) -> Any:
        if np.dtype(dtype).kind == "f":
            return np.asarray(self.numbers.normal(size=shape)).astype(dtype)
        low = -4 if np.dtype(dtype).kind == "i" else 0
        return np.asarray(self.numbers.integers(low, 2 if dtype == "bool" else 6, shape), dtype)

    def pick(
        self, dtypes: Sequence[str] = (), ranks: Sequence[int] = range(1, 7), exact: bool = False
    ) -> Value:
        """A recent value. A step that jumps, as Floor does, asks for an `exact` one."""
        fit = [
            value
            for value in self.values
            if value.rank in ranks and not (exact and value.is_rounded)
            if not dtypes or value.dtype.name in dtypes
        ]
        if not fit:
            raise Unfit
        return self.use(fit[-1] if self.chance(0.6) else self.random.choice(fit))

    def use(self, value: Value) -> Value:
        self.picked[value.name] = value
        return value

    def const(self, values: Any, dtype: Any = None) -> str:
        tensor = numpy_helper.from_array(np.asarray(values, dtype), self.name("c"))
        if self.is_function or self.chance(0.2):
            self.nodes.append(helper.make_node("Constant", [], [tensor.name], value=tensor))
        else:
            self.weights.append(tensor)
        return tensor.name

    def weight(self, shape: Sequence[int], like: Value, positive: bool = False) -> str:
        array = self.array(shape, like.dtype)
        return self.const(np.abs(array) + 1 if positive else array, like.dtype)

    def partner(self, x: Value, exact: bool = False) -> str:
        """A value or a constant that broadcasts with `x`."""
        twins = [v for v in self.values if (v.dtype, v.shape) == (x.dtype, x.shape)]
        twins = [v for v in twins if not (exact and v.is_rounded)]
        if self.chance(0.35):
            return self.use(self.random.choice(twins)).name
        if self.chance(0.2):
            return self.const(np.full([1] * self.one(0, 0, 1, x.rank + 1), self.one(0, 1)), x.dtype)
        shape = [self.one(size, 1) for size in x.shape[self.random.randint(0, x.rank) :]]
        return self.weight(shape, x)

    def several(self, count: int, op_type: str, *operands: Any, **named: Any) -> list[str]:
        """Add a node. A keyword becomes an attribute or a constant input, as the opset has it, and
        is left out if the opset has neither."""
        attributes, parameters = _parameters(op_type, self.opset)
        inputs = [each.name if isinstance(each, Value) else each or "" for each in operands]
        given = {name: value for name, value in named.items() if value is not None}
        for name in [name for name in given if name not in attributes]:
            value = given.pop(name)
            if name in parameters:
                inputs += [""] * (parameters.index(name) + 1 - len(inputs))
                listed = [value] if name == "k" else value
                inputs[parameters.index(name)] = self.const(listed)
        while inputs and not inputs[-1]:
            inputs.pop()
        plain = {k: v.tolist() if isinstance(v, np.ndarray) else v for k, v in given.items()}
        outputs = [self.name() for _ in range(count)]
        self.nodes.append(helper.make_node(op_type, inputs, outputs, self.name("n"), **plain))
        return outputs

    def __call__(self, op_type: str, *operands: Any, **named: Any) -> str:
        return self.several(1, op_type, *operands, **named)[0]

    def graph(self, inputs: Sequence[Any], outputs: Sequence[Any]) -> GraphProto:
        return helper.make_graph(self.nodes, self.name("g"), inputs, outputs, self.weights)

    def model(self, graph: GraphProto) -> ModelProto:
        opsets = [helper.make_opsetid("", self.opset)]
        version = max(helper.find_min_ir_version_for(opsets), 9 if self.functions else 4)
        opsets += [helper.make_opsetid(DOMAIN, 1)] * bool(self.functions)
        return ModelProto(
            ir_version=version, opset_import=opsets, graph=graph, functions=self.functions
        )

    def _run(self, chosen: Step) -> list[Value]:
        made = chosen.make(self)
        names, picked = [made] if isinstance(made, str) else made, self.picked.values()
        inputs = [declared(value, value.shape) for value in picked]
        graph = self.graph(inputs, [onnx.ValueInfoProto(name=name) for name in names])
        feed = {value.name: value.array for value in picked}
        arrays = session(self.model(graph).SerializeToString()).run(None, feed)
        if not all(is_tame(each) and each.size < 2000 and each.ndim < 7 for each in arrays):
            raise Unfit
        if any(each.size == 0 for each in arrays) and self.chance(0.9):
            raise Unfit
        is_rounded = chosen.rounds or any(value.is_rounded for value in picked)
        return [Value(n, a, is_rounded and a.dtype.kind == "f") for n, a in zip(names, arrays)]

    def grow(self, count: int) -> None:
        """Add up to `count` steps."""
        for _ in range(count * 6):
            kept, functions = (self.nodes, self.weights, self.picked), len(self.functions)
            self.nodes, self.weights, self.picked = [], [], {}
            try:
                self.values += self._run(self.random.choice(STEPS))
                kept[0].extend(self.nodes)
                kept[1].extend(self.weights)
                kept[2].update(self.picked)
                count -= 1
            except Exception:  # onnxruntime's errors share no narrower base.
                del self.functions[functions:]
            self.nodes, self.weights, self.picked = kept
            if not count:
                return
