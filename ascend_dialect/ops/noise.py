"""Ops that draw random numbers."""

from collections.abc import Generator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
from xdsl.irdl import result_def, traits_def

from ascend_dialect.ir.tensors import Array, Tensor
from ascend_dialect.ops.base import TypedOp
from ascend_dialect.ops.checks import check_float
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.operands import operand
from ascend_dialect.ops.properties import NUMBER, integer, number, optional
from ascend_dialect.ops.shapes import listed_shape
from ascend_dialect.ops.traits import Random, Role
from ascend_dialect.reference.arithmetic import indices

_SOURCE: ContextVar["np.random.Generator | None"] = ContextVar("noise", default=None)


@contextmanager
def seeded(seed: int) -> Generator[None]:
    """Inside, the ops draw one after another from a stream that `seed` decides."""
    token = _SOURCE.set(np.random.default_rng(seed).spawn(1)[0])
    try:
        yield
    finally:
        _SOURCE.reset(token)


def _normal(shape: Sequence[int]) -> Array:
    return (_SOURCE.get() or np.random.default_rng()).standard_normal(tuple(shape))


@ascend_op
class RandomNormalLikeOp(TypedOp):
    """Normally distributed numbers in x's shape. `seed` is for the runtime that runs the model."""

    name = "ascend.random_normal_like"
    x = operand(Role.TYPE)
    y = result_def()
    mean = number(0.0)
    scale = number(1.0)
    seed: float | None = optional(NUMBER)
    traits = traits_def(Random())

    def infer(self, x: Tensor) -> Tensor:
        check_float(self.requested, "the result")
        return Tensor(self.requested.dtype, x.shape)

    def compute(self, x: Array) -> Array:
        return _normal(x.shape) * self.scale + self.mean


@ascend_op
class RandomStandardNormalOp(TypedOp):
    """Numbers of mean 0 and variance 1 in `shape`. The seeds are for the device; 0 is none."""

    name = "ascend.random_standard_normal"
    shape = operand(Role.SIZES)
    y = result_def()
    seed = integer(0)
    seed2 = integer(0)
    traits = traits_def(Random())

    def infer(self, shape: Tensor) -> Tensor:
        check_float(self.requested, "the result")
        return Tensor(self.requested.dtype, listed_shape(shape, "shape"))

    def compute(self, shape: Array) -> Array:
        return _normal(indices(shape))
