"""LSTM and GRU, with ONNX's operands and order of gates, which GE's ops share."""

from collections.abc import Callable, Sequence
from typing import ClassVar

import numpy as np
from xdsl.irdl import opt_result_def, result_def

from ascend_dialect.dtypes import I32
from ascend_dialect.errors import check
from ascend_dialect.ir.dims import Dim, Shape, unify
from ascend_dialect.ir.tensors import Array, Tensor
from ascend_dialect.ops.base import TypedOp
from ascend_dialect.ops.checks import check_float, check_same_dtype, shape_of_rank
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.operands import operand, optional_operand
from ascend_dialect.ops.properties import flag, integer, text
from ascend_dialect.ops.traits import Role
from ascend_dialect.reference.arithmetic import wide

_BACKWARDS = {"forward": (False,), "reverse": (True,), "bidirectional": (False, True)}

_Cell = Callable[[int, Array, Array, Array, Sequence[Array]], Sequence[Array]]
"""cell(direction, the input's share of the gates, r, r's bias, the states) -> the next states."""


def _sigmoid(x: Array) -> Array:
    return 1 / (1 + np.exp(-x))


def _check_shape(x: Tensor | None, shape: Shape, name: str) -> None:
    if x is not None:
        for pair in zip(shape_of_rank(x, len(shape), name), shape):
            unify(*pair, f"a size of {name} and the one that it needs")


class RecurrentOp(TypedOp):
    """x is [steps, batch, inputs], y [steps, directions, batch, hidden], and a state is one step
    of y. With `batch_first`, the batch axis of each comes first.

    Past a sequence's length y is 0. A `hidden_size` of 0 leaves it to r's shape.
    """

    x = operand()
    w = operand()
    r = operand()
    b = optional_operand()
    sequence_lens = optional_operand(Role.SIZES)
    initial_h = optional_operand()
    direction = text("forward")
    hidden_size = integer(0)
    batch_first = flag(False)
    GATES: ClassVar[int] = 0

    @property
    def directions(self) -> int:
        return len(_BACKWARDS[self.direction])

    def hidden(self, r: Tensor) -> Dim:
        return self.hidden_size or shape_of_rank(r, 3, "r")[2]

    def shapes(
        self,
        x: Tensor,
        w: Tensor,
        r: Tensor,
        b: Tensor | None,
        lengths: Tensor | None,
        *states: Tensor | None,
    ) -> list[Tensor]:
        """y, and the last value of each state."""
        check(self.direction in _BACKWARDS, "direction must be forward, reverse or bidirectional")
        check(self.hidden_size >= 0, "hidden_size must not be negative")
        check_float(x)
        check_same_dtype(x, w, r, b, *states)
        check(lengths is None or lengths.dtype is I32, "sequence_lens must hold i32")
        steps, batch, inputs = shape_of_rank(x, 3, "x")
        count, hidden = self.directions, self.hidden(r)
        state, y = (count, batch, hidden), (steps, count, batch, hidden)
        if self.batch_first:
            steps, batch = batch, steps
            state, y = (batch, count, hidden), (batch, steps, count, hidden)
        _check_shape(w, (count, self.GATES * hidden, inputs), "w")
        _check_shape(r, (count, self.GATES * hidden, hidden), "r")
        _check_shape(b, (count, 2 * self.GATES * hidden), "b")
        _check_shape(lengths, (batch,), "sequence_lens")
        for each in states:
            _check_shape(each, state, "an initial state")
        return [Tensor(x.dtype, y), *[Tensor(x.dtype, state)] * len(states)]

    def scan(
        self,
        cell: _Cell,
        x: Array,
        w: Array,
        r: Array,
        b: Array | None,
        lengths: Array | None,
        *initial: Array | None,
    ) -> list[Array]:
        def swapped(array: Array) -> Array:
            return array.swapaxes(0, 1) if self.batch_first else array

        # BLAS sums in an order that depends on the strides, so the operands are made contiguous.
        x, w, r = (np.ascontiguousarray(wide(each)) for each in (swapped(x), w, r))
        steps, batch = x.shape[:2]
        lengths = np.full(batch, steps) if lengths is None else lengths
        if ((lengths < 0) | (lengths > steps)).any():
            raise ValueError(f"a sequence's length is not from 0 to {steps}")
        biases = np.zeros((len(r), 2 * r.shape[1]), x.dtype) if b is None else wide(b)
        y = np.zeros((steps, len(r), batch, r.shape[2]), x.dtype)
        last = np.zeros((len(initial), *y.shape[1:]), x.dtype)
        for state, given in zip(last, initial):
            state[...] = 0 if given is None else swapped(wide(given))
        for side, is_backward in enumerate(_BACKWARDS[self.direction]):
            w_bias, r_bias = np.split(biases[side], 2)
            gates, states = x @ w[side].T + w_bias, last[:, side]
            for step in range(steps)[:: -1 if is_backward else 1]:
                live = step < lengths
                new = np.array(cell(side, gates[step], r[side], r_bias, list(states)))[:, live]
                states[:, live], y[step, side, live] = new, new[0]
        last[:, :, lengths == 0] = 0  # The standard is silent, and this is onnxruntime's answer.
        return [np.moveaxis(y, 2, 0) if self.batch_first else y, *map(swapped, last)]


@ascend_op
class CommonLSTMOp(RecurrentOp):
    """ONNX's LSTM with its default activations: all hidden states, the last, and the last cell."""

    name = "ascend.common_lstm"
    x = operand()
    w = operand()
    r = operand()
    b = optional_operand()
    sequence_lens = optional_operand(Role.SIZES)
    initial_h = optional_operand()
    initial_c = optional_operand()
    p = optional_operand()
    y = result_def()
    y_h = opt_result_def()
    y_c = opt_result_def()
    GATES: ClassVar[int] = 4

    def infer(self, x: Tensor, w: Tensor, r: Tensor, *optional: Tensor | None) -> list[Tensor]:
        results, p = self.shapes(x, w, r, *optional[:-1]), optional[-1]
        check_same_dtype(x, p)
        _check_shape(p, (self.directions, 3 * self.hidden(r)), "p")
        return results

    def compute(self, x: Array, w: Array, r: Array, *optional: Array | None) -> list[Array]:
        p = optional[-1]

        def cell(
            side: int, gates: Array, r: Array, bias: Array, states: Sequence[Array]
        ) -> Sequence[Array]:
            h, c = states
            i, o, f, g = np.split(gates + h @ r.T + bias, 4, -1)
            p_i, p_o, p_f = (0, 0, 0) if p is None else np.split(wide(p[side]), 3)
            c = _sigmoid(f + p_f * c) * c + _sigmoid(i + p_i * c) * np.tanh(g)
            return _sigmoid(o + p_o * c) * np.tanh(c), c

        return self.scan(cell, x, w, r, *optional[:-1])


@ascend_op
class CommonGRUOp(RecurrentOp):
    """ONNX's GRU with its default activations: all hidden states, and the last."""

    name = "ascend.common_gru"
    y = result_def()
    y_h = opt_result_def()
    linear_before_reset = integer(0)
    GATES: ClassVar[int] = 3

    def infer(self, x: Tensor, w: Tensor, r: Tensor, *optional: Tensor | None) -> list[Tensor]:
        return self.shapes(x, w, r, *optional)

    def compute(self, x: Array, w: Array, r: Array, *optional: Array | None) -> list[Array]:
        def cell(
            side: int, gates: Array, r: Array, bias: Array, states: Sequence[Array]
        ) -> Sequence[Array]:
            h, cut = states[0], 2 * r.shape[1]
            update, reset = np.split(_sigmoid(gates[:, :cut] + h @ r[:cut].T + bias[:cut]), 2, -1)
            if self.linear_before_reset:
                recurrent = reset * (h @ r[cut:].T + bias[cut:])
            else:
                recurrent = (reset * h) @ r[cut:].T + bias[cut:]
            return [(1 - update) * np.tanh(gates[:, cut:] + recurrent) + update * h]

        return self.scan(cell, x, w, r, *optional)
