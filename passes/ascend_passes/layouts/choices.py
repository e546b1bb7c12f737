"""When an op may run in a blocked format, and what it then leaves in the padding.

A kernel works on storage and does not know where a value ends. So storage shapes have to broadcast
and join as the origin shapes do, and a cube op, which sums over padding, needs zeros there.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product
from math import isfinite, prod
from typing import cast

import numpy as np
from xdsl.ir import Operation, SSAValue

from ascend_dialect import ops
from ascend_dialect.analysis.facts import Facts
from ascend_dialect.dtypes import DType
from ascend_dialect.formats import Layout
from ascend_dialect.ir.dims import normal_axis
from ascend_dialect.ir.tensors import Tensor, all_static, layout_of, tensor_of
from ascend_dialect.ops.reductions import spatial_axes
from ascend_dialect.ops.traits import Elementwise, has
from ascend_dialect.targets import Target
from ascend_passes.compile_time import Weights
from ascend_passes.layouts.forms import (
    Choice,
    Form,
    Padding,
    fills,
    is_filter_format,
    origin,
    padding,
    tiles,
)
from ascend_passes.layouts.kernels import Dtypes, has_unknown_rank, table, values_of

_MAX_EXPANDED_ELEMENTS = 1 << 16
"""How large a weight may get by being broadcast at compile time."""
_MAX_PADDINGS = 8
"""How many combinations of its operands' paddings an elementwise op is offered in one format."""


@dataclass
class BlockedRules:
    target: Target
    weights: Weights
    facts: Facts
    forms_of: Callable[[SSAValue], Sequence[Form]]
    """The forms in which an operand's producer can give it."""

    def with_padding(self, op: Operation, choice: Choice) -> Iterator[Choice]:
        """A row of a kernel table, with each of the paddings that the kernel can take."""
        if isinstance(op, ops.ConvolutionOp):
            yield choice
        elif isinstance(op, ops.ProductOp):
            # Rows do not mix, so those that pad x1 may hold anything. The bias fills those of y.
            x1 = self._loose(op.x1, choice.inputs[0], (0, None) if op.transposed[0] else (None, 0))
            y = self._loose(op.y, choice.outputs[0], (None, 0))
            if op.bias is None:
                yield choice
            yield Choice((x1, *choice.inputs[1:]), (y,))
            if op.x2 not in self.weights:  # Nor do the columns that pad x2.
                columns = (None, 0) if op.transposed[1] else (0, None)
                x2 = self._loose(op.x2, choice.inputs[1], columns)
                yield Choice((x1, x2, *choice.inputs[2:]), (self._loose(op.y, y),))
        else:
            # Batch norm's parameters are padded with zeros, so that it gives 0 / sqrt(epsilon).
            if not isinstance(op, ops.BNInferOp) or op.epsilon > 0:
                yield choice
            yield self._with_any_padding(op, choice)

    def choices(self, op: Operation, dtypes: Dtypes, layout: Layout) -> Iterator[Choice]:
        """The ways to run `op`, which no table ties to a format, in the blocked `layout`."""
        if len(op.results) != 1 or not self._can_hold(op, op.results[0], dtypes[-1], layout):
            return
        if has(op, Elementwise):
            if (inputs := self._broadcast(op, dtypes, layout)) is not None:
                yield from self._elementwise(
                    cast(ops.TypedOp, op), inputs, Form(dtypes[-1], layout)
                )
            return
        count = self._blocked_operands(op, layout)
        if count and all(self._can_hold(op, x, dtypes[0], layout) for x in op.operands[:count]):
            form = Form(dtypes[0], layout)
            rest = (Form(d, origin(x)) for x, d in zip(op.operands[count:], dtypes[count:]))
            choice = Choice((*[form] * count, *rest), (form,))
            yield choice
            yield self._with_any_padding(op, choice)

    def _loose(self, value: SSAValue, form: Form | None, numbers: Padding = ()) -> Form:
        assert form is not None
        tensor = self.facts(value) if form.shape is None else Tensor(form.dtype, form.shape)
        return form._replace(padding=padding(tensor, form.layout, numbers))

    def _with_any_padding(self, op: Operation, choice: Choice) -> Choice:
        """For an op that computes its padding from padding alone, and nothing else from it."""
        forms, count = tuple(map(self._loose, values_of(op), choice.forms)), len(op.operands)
        return Choice(forms[:count], forms[count:])

    def _can_hold(self, op: Operation, value: SSAValue, dtype: DType, layout: Layout) -> bool:
        """Whether `layout` fits the value's axes, and there are kernels into it and out of it."""
        own, rank = origin(value), tensor_of(value).rank
        if rank is None or rank < 2 or own.axes(rank) != layout.axes(rank):
            return False
        return layout == layout_of(op.results[0]) or (
            self.target.has_trans_data(dtype, own, layout)
            and self.target.has_trans_data(dtype, layout, own)
        )

    def _blocked_operands(self, op: Operation, layout: Layout) -> int:
        """How many operands of a depend, concat or mean are in `layout` with it. 0 if it cannot."""
        if isinstance(op, ops.DependOp):
            return 1
        if has_unknown_rank(op) or is_filter_format(layout):
            return 0
        rank = tensor_of(op.results[0]).rank or 0
        tiled = tiles(layout, rank)
        if isinstance(op, ops.ConcatDOp):
            axis = normal_axis(op.concat_dim, rank)
            sizes = ((self.facts(x).shape or ())[axis] for x in op.xs[:-1])
            return len(op.xs) if all(fills(size, tiled.get(axis, 1)) for size in sizes) else 0
        if isinstance(op, ops.GlobalAveragePoolOp):
            axes = spatial_axes(tensor_of(op.x))
        elif isinstance(op, ops.ReduceMeanOp) and op.keep_dims and op.axes in self.weights:
            listed = self.weights.constant(op.axes).array().reshape(-1).tolist()
            axes = op.reduced_axes(listed, rank)
        else:
            return 0
        takes_any_format = any(row.operands["x"][1] == "*" for row in table(op, self.target))
        return int(takes_any_format and tiled.keys().isdisjoint(axes))

    def _broadcast(self, op: Operation, dtypes: Dtypes, layout: Layout) -> list[Form] | None:
        """The forms of an elementwise op's operands in which their storage broadcasts, if any."""
        y = tensor_of(op.results[0])
        shape = self.facts(op.results[0]).shape or ()
        tiled = tiles(layout, len(shape))
        if not y.dtype.is_float and isinstance(op, ops.AscendOp) and op.magnified():
            return None  # The padding could divide by zero.
        if is_filter_format(layout) and len(op.operands) > 1:
            return None
        forms: list[Form] = []
        for x, dtype in zip(op.operands, dtypes):
            dims = self.facts(x).shape or ()
            if tensor_of(x).size == 1 and y.size != 1:
                forms.append(Form(dtype, origin(x)))
            elif x in self.weights:
                dims = (1,) * (len(shape) - len(dims)) + dims
                full = all_static(tuple(shape[i] if i in tiled else n for i, n in enumerate(dims)))
                if full is None or (full != dims and prod(full) > _MAX_EXPANDED_ELEMENTS):
                    return None
                forms.append(Form(dtype, layout, shape=full))
            elif (
                len(dims) == len(shape)
                and (len(op.operands) == 1 or all(dims[axis] == shape[axis] for axis in tiled))
                and self._can_hold(op, x, dtype, layout)
            ):
                forms.append(Form(dtype, layout))
            else:
                return None
        return forms if any(form.layout == layout for form in forms) else None

    def _elementwise(self, op: ops.TypedOp, inputs: list[Form], output: Form) -> Iterator[Choice]:
        anything = self._with_any_padding(op, Choice(tuple(inputs), (output,)))
        if anything.outputs[0].padding:
            offers = [self._paddings(x, form) for x, form in zip(op.operands, inputs)]
            for forms in islice(product(*offers), _MAX_PADDINGS):
                result = self._loose(op.results[0], output, self._padding_of(op, forms, output))
                if result != anything.outputs[0]:
                    yield Choice(forms, (result,))
        yield anything

    def _paddings(self, value: SSAValue, form: Form) -> list[Form]:
        """`form` with zeros, as a trans_data gives it, and with what the producer may leave."""
        made = (each.padding for each in self.forms_of(value) if each.layout == form.layout)
        return [form._replace(padding=each) for each in dict.fromkeys([(), *made])]

    def _padding_of(self, op: ops.TypedOp, inputs: Sequence[Form], output: Form) -> Padding:
        """What the op makes of its operands' padding."""

        def number(x: SSAValue, form: Form, axis: int) -> float | None:
            if form.layout.is_blocked:
                return form.padding[axis] if form.padding else 0
            return self.weights.constant(x).array().item() if x in self.weights else None

        def result(axis: int) -> float | None:
            numbers = [number(x, form, axis) for x, form in zip(op.operands, inputs)]
            if None in numbers or not op.is_pure:
                return None
            with np.errstate(all="ignore"):
                arrays = (np.array([n]).astype(f.dtype.numpy) for n, f in zip(numbers, inputs))
                y = (
                    np.asarray(op.compute(*op.in_place([*arrays])))
                    .astype(output.dtype.numpy)
                    .item()
                )
            return y if isfinite(y) else None

        return tuple(map(result, range(len(tiles(output.layout, 2)))))
