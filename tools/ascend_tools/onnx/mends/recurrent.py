"""RNN, and the forms of GRU and LSTM that their plugins misread, step by step."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeAlias

from onnx import TensorProto

from ascend_tools.atc.conditions import DEFAULT_ACTIVATIONS
from ascend_tools.onnx.mends.mend import Mend, check_unrolled_size, mends
from ascend_tools.onnx.steps import need

_NODES_PER_STEP = 40
_GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}
_X, _W, _R, _B, _LENGTHS, _H, _C, _PEEPHOLES = range(8)
_ACTIVATIONS = {
    "relu": ("Relu", ()),
    "tanh": ("Tanh", ()),
    "sigmoid": ("Sigmoid", ()),
    "softsign": ("Softsign", ()),
    "softplus": ("Softplus", ()),
    "elu": ("Elu", ("alpha",)),
    "leakyrelu": ("LeakyRelu", ("alpha",)),
    "thresholdedrelu": ("ThresholdedRelu", ("alpha",)),
    "hardsigmoid": ("HardSigmoid", ("alpha", "beta")),
}
_Activation: TypeAlias = Callable[[str], str]


@mends("recurrent-layout")
def _steps_first(m: Mend) -> list[str]:
    m.pop("layout")
    for index in (_X, _H, _C):
        if m.input(index):
            m.set_input(index, m.add("Transpose", m.input(index), perm=[1, 0, 2]))
    perms = [2, 0, 1, 3], [1, 0, 2], [1, 0, 2]
    return [y and m.add("Transpose", y, perm=perm) for y, perm in zip(m.keep(), perms)]


def _activations(m: Mend, sides: int) -> Iterator[_Activation]:
    """Each takes the next of the node's alphas and betas, if it has such a parameter."""
    given = {key: list(m.get(f"activation_{key}", ())) for key in ("alpha", "beta")}
    listed = [name.lower() for name in m.get("activations", ())]
    for name in listed or DEFAULT_ACTIVATIONS[m.node.op_type] * sides:
        need(name in _ACTIVATIONS, f"its activation {name} is not modelled")
        op_type, keys = _ACTIVATIONS[name]
        need(all(given[key] for key in keys), f"runtimes disagree on the defaults of {op_type}")
        yield partial(m.add, op_type, **{key: given[key].pop(0) for key in keys})


class _Cell:
    """One direction's weights, and what a step makes of them."""

    def __init__(self, m: Mend, side: int, activations: Sequence[_Activation]) -> None:
        self.m, self.side, self.activations = m, side, activations
        self.hidden, gates = m.size(2, _R), _GATES[m.node.op_type]
        self.r = m.add("Transpose", self.own(_R), perm=[1, 0])
        inputs = m.add("MatMul", m.input(_X), m.add("Transpose", self.own(_W), perm=[1, 0]))
        self.r_bias = m.like([0] * gates * self.hidden)
        if m.input(_B):
            w_bias, self.r_bias = self.parts(self.own(_B), 2, gates * self.hidden)
            inputs = m.add("Add", inputs, w_bias)
        self.inputs = inputs
        """The input's share of the gates, for all steps."""
        self.peepholes = self.parts(self.own(_PEEPHOLES), 3) if m.input(_PEEPHOLES) else None

    def own(self, index: int) -> str:
        return self.m.add("Gather", self.m.input(index), self.m.constant(self.side))

    def parts(self, x: str, count: int, size: int = 0) -> list[str]:
        size = size or self.hidden
        return [self.m.slice(x, -1, index * size, (index + 1) * size) for index in range(count)]

    def activate(self, which: int, x: str) -> str:
        m, clip = self.m, self.m.get("clip")
        return self.activations[which](
            x if clip is None else m.add("Clip", x, m.like(-clip), m.like(clip))
        )

    def step(self, number: int, h: str, *cell: str) -> list[str]:
        m = self.m
        x = m.add("Gather", self.inputs, m.constant(number))
        recurrent = m.add("Add", m.add("MatMul", h, self.r), self.r_bias)
        if m.node.op_type == "GRU":
            return [self._gru(x, recurrent, h)]
        gates = m.add("Add", x, recurrent)
        return self._lstm(gates, *cell) if cell else [self.activate(0, gates)]

    def _gru(self, x: str, recurrent: str, h: str) -> str:
        m, xs, hs = self.m, self.parts(x, 3), self.parts(recurrent, 3)
        update, reset = (self.activate(0, m.add("Add", xs[i], hs[i])) for i in (0, 1))
        if m.get("linear_before_reset"):
            kept = m.add("Mul", reset, hs[2])
        else:
            r, bias = (
                m.slice(y, -1, 2 * self.hidden, 3 * self.hidden) for y in (self.r, self.r_bias)
            )
            kept = m.add("Add", m.add("MatMul", m.add("Mul", reset, h), r), bias)
        new = m.add(
            "Mul", m.add("Sub", m.like(1), update), self.activate(1, m.add("Add", xs[2], kept))
        )
        return m.add("Add", new, m.add("Mul", update, h))

    def _lstm(self, gates: str, c: str) -> list[str]:
        m, parts = self.m, self.parts(gates, 4)

        def gate(index: int, c: str) -> str:
            """Input, output or forget."""
            peeks = m.add("Mul", self.peepholes[index], c) if self.peepholes else None
            return self.activate(0, m.add("Add", parts[index], peeks) if peeks else parts[index])

        admit = gate(0, c)
        keep = m.add("Sub", m.like(1), admit) if m.get("input_forget") else gate(2, c)
        c = m.add("Add", m.add("Mul", keep, c), m.add("Mul", admit, self.activate(1, parts[3])))
        return [m.add("Mul", gate(1, c), self.activations[2](c)), c]


def _one_way(m: Mend, cell: _Cell, steps: Sequence[int]) -> list[str]:
    """All hidden states, and then the last of each state."""
    shape = m.add("Concat", m.dims(m.input(_X), [1]), m.constant([cell.hidden]), axis=0)
    zeros = m.add("Expand", m.like(0), shape)
    indices = (_H, _C) if m.node.op_type == "LSTM" else (_H,)
    states, ys = [cell.own(index) if m.input(index) else zeros for index in indices], {}
    lengths = m.input(_LENGTHS) and m.unsqueeze(m.input(_LENGTHS), 1)

    def if_reached(step: int, new: str, old: str) -> str:
        if not lengths:
            return new
        return m.add(
            "Where", m.add("Greater", lengths, m.constant(step, TensorProto.INT32)), new, old
        )

    for step in steps:
        new = cell.step(step, *states)
        ys[step] = if_reached(step, new[0], zeros)
        states = [if_reached(step, *pair) for pair in zip(new, states)]
    # Of an empty sequence, onnxruntime gives zeros.
    return [m.stack([ys[i] for i in sorted(ys)], 0), *(if_reached(0, x, zeros) for x in states)]


@mends("recurrent-cell", "RNN")
def _unrolled(m: Mend) -> Sequence[str]:
    if m.get("layout"):
        return _steps_first(m)  # It is unrolled in the next round.
    count, direction = m.size(0), m.get("direction", "forward")
    orders = {"forward": [1], "reverse": [-1], "bidirectional": [1, -1]}[direction]
    check_unrolled_size(count * len(orders) * _NODES_PER_STEP)
    activations, each = list(_activations(m, len(orders))), len(DEFAULT_ACTIVATIONS[m.node.op_type])
    need(len(activations) >= each * len(orders), "it has too few activations")
    sides = [
        _one_way(m, _Cell(m, side, activations[side * each :]), range(count)[::order])
        for side, order in enumerate(orders)
    ]
    wanted = zip(m.outputs, zip(*sides), (1, 0, 0))
    return [name and m.stack(results, axis) for name, results, axis in wanted]
