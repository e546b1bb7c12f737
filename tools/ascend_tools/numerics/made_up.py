"""Inputs for one rewrite's ops, where the graph gives none that say anything."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator
from xdsl.ir import SSAValue

from ascend_dialect.dtypes import OPAQUE
from ascend_dialect.ir.dims import Dim
from ascend_dialect.ir.graph import main_function
from ascend_dialect.reference.execute import Evaluator, ExecutionError, operands_read
from ascend_tools.numerics import samples
from ascend_tools.numerics.region import Region
from ascend_tools.numerics.search import MAX_RANDOM_BYTES, random_trials

_SIZES = ((2, 3, 5, 4, 7, 6), (4,), (16,))
"""For each attempt, what the dynamic sizes become in turn: unlike each other, then all equal."""
_ODD_SIZES = (1031, 67, 17)
"""For one dynamic size: beyond common bounds and block sizes, and a multiple of none."""
_MAX_RESIZED = 4
_MAX_RESIZED_ELEMENTS = 1 << 15


class _Inputs:
    """Arrays that keep to all that is known of a region's inputs: equal sizes, known elements."""

    def __init__(self, region: Region, guesses: Sequence[int], rng: Generator) -> None:
        self.region, self.guesses, self.rng = region, guesses, rng
        self.sizes: dict[Hashable, int] = {}

    def _size(self, symbol: Hashable) -> int:
        return self.sizes.setdefault(symbol, self.guesses[len(self.sizes) % len(self.guesses)])

    def _number(self, dim: Dim) -> int:
        if isinstance(dim, int):
            return dim
        return sum(
            factor * math.prod(self._size(symbol) ** power for symbol, power in monomial)
            for monomial, factor in dim.terms.items()
        )

    def _is_read(self, value: SSAValue) -> bool:
        region = self.region
        return value in region.rewrite.build.replacements.values() or any(
            value in operands_read(op) for op in (*region.old_ops, *region.new_ops)
        )

    def shape(self, value: SSAValue) -> list[int]:
        shape = self.region.rewrite.build.tensor(value).shape
        return [self.guesses[0]] * 2 if shape is None else [self._number(dim) for dim in shape]

    def elements(self) -> int:
        return sum(math.prod(self.shape(value)) for value in self.region.inputs)

    def array(self, value: SSAValue, is_positive: bool) -> Any:
        tensor = self.region.rewrite.build.tensor(value)
        if tensor.dtype is OPAQUE:
            if self._is_read(value):
                raise ExecutionError(f"there are no random values for a {value.type}")
            return None
        shape = self.shape(value)
        if min(shape, default=0) < 0 or math.prod(shape) * tensor.dtype.size > MAX_RANDOM_BYTES:
            raise ExecutionError(f"there are no random values of the shape {shape}")
        if tensor.dtype.is_int:
            array = samples.integers(tensor.dtype, shape, samples.steering_uses(value), 0, self.rng)
        elif tensor.dtype.is_float and is_positive:
            array = samples.positive(tensor.dtype, shape, self.rng)
        else:
            array = samples.moderate(tensor.dtype, shape, self.rng)
        for index, element in enumerate(tensor.elements or ()):
            if element is not None:
                array.flat[index] = np.array(self._number(element)).astype(array.dtype)
        return array


def made_up_inputs(
    region: Region, rng: Generator, evaluate: Evaluator | None
) -> Iterator[list[Any]]:
    """Guesses at the region's inputs, the best first. The old ops may not run on them.

    Raises ExecutionError if there are no values of an input's type.
    """
    failures: list[ExecutionError] = []
    for guesses in _SIZES:
        inputs = _Inputs(region, guesses, rng)
        try:
            for is_positive in (False, True):
                yield [inputs.array(value, is_positive) for value in region.inputs]
        except ExecutionError as error:
            failures.append(error)
    if len(failures) == len(_SIZES):
        raise failures[0]
    # The ops may ask for sizes, ranks or indices that no type states.
    with suppress(ExecutionError):
        yield next(random_trials(main_function(region.extract()), 0, evaluate)).inputs


def resized_inputs(region: Region, rng: Generator) -> Iterator[list[Any]]:
    """Inputs in which one dynamic size after another is large, and then 1, which broadcasts."""
    plain = _Inputs(region, (2,), rng)
    plain.elements()
    for symbol, sizes in product(list(plain.sizes)[:_MAX_RESIZED], (_ODD_SIZES, (1,))):
        for size in sizes:
            inputs = _Inputs(region, (2,), rng)
            inputs.sizes[symbol] = size
            if inputs.elements() <= _MAX_RESIZED_ELEMENTS:
                with suppress(ExecutionError):
                    yield [inputs.array(value, False) for value in region.inputs]
                break
