"""Other values for one rewrite's ops than those that reach them, which may hide a fault."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator
from xdsl.ir import Operation, SSAValue

from ascend_dialect.dtypes import OPAQUE, DType
from ascend_dialect.ir.regions import captures
from ascend_dialect.ir.tensors import Array, tensor_of
from ascend_dialect.ops import ConstOp, OpaqueOp
from ascend_dialect.ops.base import roles_of
from ascend_dialect.ops.traits import Elementwise, Role, has
from ascend_tools.numerics import samples
from ascend_tools.numerics.made_up import resized_inputs
from ascend_tools.numerics.region import Region

_Sampler: TypeAlias = Callable[[DType, Sequence[int], Generator], Array]

_FEW = 4
"""Smaller inputs are drawn several times, since one draw may miss a sign or an order."""
_MANY = 1 << 16
"""Larger inputs get all probes only once for each form of rewrite, as layers repeat."""
_MAX_DRAWN_BYTES = 256 << 20
_MAX_SETTINGS = 16
"""A constant with more elements is taken for weights, in which repeated layers differ."""


def _whole(dtype: DType, shape: Sequence[int], rng: Generator) -> Array:
    """Zeros and ties, which tell `<` from `<=`."""
    low, high = int(max(dtype.min, -3)), int(min(dtype.max, 3))
    return np.asarray(rng.integers(low, high + 1, shape), dtype.numpy)


def _with_nan(dtype: DType, shape: Sequence[int], rng: Generator) -> Array:
    array = samples.moderate(dtype, shape, rng)
    if dtype.is_float and array.size:
        array.flat[rng.integers(array.size)] = math.nan
    return array


def _integer_limits(dtype: DType, shape: Sequence[int], rng: Generator) -> Array:
    if dtype.is_float:
        return samples.moderate(dtype, shape, rng)
    return samples.special(dtype, shape, rng, ())


def _large(dtype: DType, shape: Sequence[int], rng: Generator, scale: float) -> Array:
    return samples.moderate(dtype, shape, rng, min(scale, dtype.max / 8))


_SPECIAL = [
    # One NaN can hide all else from a reduction, so each kind comes on its own.
    partial(samples.special, plant=plant)
    for plant in ((), (math.inf, -0.0, -math.inf), (math.nan, -0.0))
]
_MODERATE = [partial(samples.moderate, scale=scale) for scale in (1, 16, 1 / 64)]
_LARGE = [partial(_large, scale=scale) for scale in (2**10, 2**20)]


def _free_inputs(region: Region) -> list[SSAValue]:
    """Those whose elements are read, but decide no shape and no index, and so may be any."""
    replacements = region.rewrite.build.replacements
    read = {*replacements, *replacements.values()}
    steering: set[SSAValue] = set()
    for op in reversed([*region.old_ops, *region.new_ops]):
        read.update(x for x, role in zip(op.operands, roles_of(op)) if role is not Role.TYPE)
        read.update(captures(op))
        feeds = not steering.isdisjoint(op.results)
        steering.update(
            x
            for x, role in zip(op.operands, roles_of(op))
            if (feeds and role is not Role.TYPE)
            or ((role.steers or isinstance(op, OpaqueOp)) and not tensor_of(x).dtype.is_float)
        )
    free = read - steering
    return [x for x in region.inputs if x in free and tensor_of(x).dtype is not OPAQUE]


def _rarer_kinds(region: Region, free: Sequence[SSAValue]) -> Iterator[tuple[str, _Sampler]]:
    dtypes = [tensor_of(x).dtype for x in free]
    yield "small whole numbers", _whole
    if any(dtype.is_int for dtype in dtypes):
        yield "the limits of integers", _integer_limits
    if any(dtype.is_float for dtype in dtypes):
        yield "values with a NaN", _with_nan
        # Products of large operands outgrow the -10000 with which attention masks its scores.
        if len(free) == 1 or all(has(op, Elementwise) for op in region.old_ops if op.operands):
            yield from (("large values", sample) for sample in _LARGE)


def _form(region: Region) -> Hashable:
    """All of a rewrite but its names and the values of its weights."""
    places: dict[SSAValue, int] = {}

    def numbered(values: Iterable[SSAValue]) -> Hashable:
        return tuple((places.setdefault(x, len(places)), x.type) for x in values)

    def form(op: Operation) -> Hashable:
        if isinstance(op, ConstOp):
            is_setting = math.prod(tensor_of(op.results[0]).static_shape or ()) <= _MAX_SETTINGS
            return numbered(op.results), op.array().tobytes() if is_setting else None
        return type(op), numbered([*op.operands, *op.results]), *op.properties.items(), *op.regions

    forms = map(form, [*region.old_ops, *region.new_ops])
    return region.rewrite.fusion, *forms, numbered(region.rewrite.build.replacements.values())


class Probes:
    def __init__(self, rng: Generator) -> None:
        self.rng = rng
        self.seen: set[object] = set()
        self.drawn: dict[object, Array] = {}

    def _draw(self, sample: _Sampler, place: int, dtype: DType, shape: tuple[int, ...]) -> Array:
        """Drawing a large array costs more than running most rewrites, so later layers reuse it."""
        if math.prod(shape) <= _MANY:
            return sample(dtype, shape, self.rng)
        if (key := (sample, place, dtype, shape)) not in self.drawn:
            if sum(array.nbytes for array in self.drawn.values()) > _MAX_DRAWN_BYTES:
                self.drawn.clear()
            self.drawn[key] = sample(dtype, shape, self.rng)
        return self.drawn[key]

    def _is_new(self, region: Region) -> bool:
        is_new = (form := _form(region)) not in self.seen
        self.seen.add(form)
        return is_new

    def __call__(
        self, region: Region, base: Sequence[Any], is_exact: bool
    ) -> Iterator[tuple[str, list[Any]]]:
        """Variations of `base`, on which the region runs, each with words that describe it."""
        free = _free_inputs(region)
        sizes = [array.size for x, array in zip(region.inputs, base) if x in free]
        kinds: list[tuple[str, _Sampler]]
        if is_exact:
            kinds = [("special values", sample) for sample in _SPECIAL]
        else:
            kinds = [("other moderate values", sample) for sample in _MODERATE]
            if sum(sizes) <= _MANY or self._is_new(region):
                kinds += _rarer_kinds(region, free)
        draws = math.ceil(_FEW / max(*sizes, 1)) if free else 0
        for words, sample in kinds * draws:
            arrays = [
                self._draw(sample, place, tensor_of(x).dtype, array.shape) if x in free else array
                for place, (x, array) in enumerate(zip(region.inputs, base))
            ]
            yield words, arrays
        for arrays in resized_inputs(region, self.rng):
            yield "other sizes", arrays
