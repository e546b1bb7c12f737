"""CANN's attention kernels, and their limits on each target."""

from __future__ import annotations

from typing import ClassVar, NamedTuple

import numpy as np
from xdsl.ir import SSAValue
from xdsl.irdl import result_def, traits_def

from ascend_dialect.dtypes import BF16, BOOL, F16
from ascend_dialect.errors import check
from ascend_dialect.ir.dims import Dim, differ
from ascend_dialect.ir.tensors import Tensor
from ascend_dialect.ops.attention import Sizes, check_heads, from_bnsd, size_along, to_bnsd
from ascend_dialect.ops.checks import check_float, check_same_dtype, shape_of_rank
from ascend_dialect.ops.declaration import ascend_op
from ascend_dialect.ops.fused import Body, FusedOp
from ascend_dialect.ops.operands import operand, optional_operand
from ascend_dialect.ops.properties import integer, number, text
from ascend_dialect.ops.traits import Kernel
from ascend_dialect.targets import ASCEND_310P, Target

WHOLE_WINDOW = 2**31 - 1
"""The `pre_tokens` and `next_tokens` with which a kernel leaves the keys to the mask."""
_LAYOUTS = ("BSH", "BSND", "BNSD", "BNSD_BSND")
_HALF = (F16, BF16)
_FIX_SHAPES = "--input-shape may show that"


class _Call(NamedTuple):
    """What a kernel's limits depend on."""

    q: Sizes
    k: Sizes
    has_mask: bool
    is_310p: bool


def _at_most(size: Dim, limit: int, what: str) -> None:
    """A dynamic size is assumed to be within the limit."""
    is_within = not isinstance(size, int) or 0 < size <= limit
    check(is_within, f"takes {what} of 1 to {limit}, not {size}")


def _is_multiple(size: Dim, factor: int) -> bool:
    return isinstance(size, int) and size % factor == 0


class AttentionKernelOp(FusedOp):
    """softmax(scale * query @ key^T + pse_shift) @ value. A true `atten_mask` hides a key.

    A query that sees no key gives zeros here. On a device it does so only if `zeros_empty_rows`.
    """

    query = operand()
    key = operand()
    value = operand()
    pse_shift = optional_operand()
    atten_mask = optional_operand()
    y = result_def()
    num_heads = integer()
    num_key_value_heads = integer()
    input_layout = text("BSH")
    inner_precise = integer(1)

    ROUNDS_ONCE: ClassVar[bool] = True
    SCALE: ClassVar[str] = "scale_value"
    """The name of the property that multiplies the scores."""
    SHARES_MASKS: ClassVar[bool] = False
    """Whether one mask may serve the whole batch."""

    @classmethod
    def layouts(cls, target: Target) -> tuple[str, ...]:
        return _LAYOUTS[:3] if target is ASCEND_310P else _LAYOUTS

    @classmethod
    def zeros_empty_rows(cls, target: Target) -> bool:
        """Whether a query that sees no key gives zeros once 2 is added to `inner_precise`."""
        return False

    @staticmethod
    def precise_mode(target: Target) -> int:
        """The `inner_precise` that sums in f32. 310p has only mode 1, which does so there."""
        return int(target is ASCEND_310P)

    @property
    def key_heads(self) -> int:
        return self.num_key_value_heads or self.num_heads

    def sizes(self, query: Tensor, key: Tensor, value: Tensor) -> tuple[Sizes, Sizes, Sizes]:
        layout, groups = self.input_layout[:4], self.key_heads
        return (
            Sizes.of(query, layout, self.num_heads, "query"),
            Sizes.of(key, layout, groups, "key"),
            Sizes.of(value, layout, groups, "value"),
        )

    def infer(
        self, query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None, mask: Tensor | None
    ) -> Tensor:
        check(self.input_layout in _LAYOUTS, f"input_layout must be one of {', '.join(_LAYOUTS)}")
        check(getattr(self, self.SCALE) > 0, "the scale must be positive")
        check_float(query, "query")
        check_same_dtype(query, key, value, bias)
        q, k, v = self.sizes(query, key, value)
        counts = self.num_heads, self.key_heads
        check(not any(map(differ, (q.heads, k.heads), counts)), "the numbers of heads are wrong")
        check_heads(q, k, v)
        if bias:
            check(_fits(bias, q, k, q.heads), "pse_shift must be [B or 1, N, Sq, Skv]")
        if mask:
            check(mask.dtype is BOOL, "atten_mask must hold i1")
            whole = mask.with_shape((1, 1, *mask.shape)) if mask.shape and mask.rank == 2 else mask
            check(_fits(whole, q, k, 1), "atten_mask must be [Sq, Skv] or [B or 1, 1, Sq, Skv]")
        return Tensor(query.dtype, q._replace(width=v.width).shape(self.input_layout[-4:]))

    def expand(
        self,
        b: Body,
        query: SSAValue,
        key: SSAValue,
        value: SSAValue,
        bias: SSAValue | None,
        mask: SSAValue | None,
    ) -> SSAValue:
        layout, groups = self.input_layout[:4], self.key_heads
        q = to_bnsd(b, query, layout, self.num_heads)
        k, v = (to_bnsd(b, each, layout, groups) for each in (key, value))
        if mask:
            bias = b.select_v2(mask, -np.inf, bias) if bias else b.logical_not(mask)
        y = b.attention(q, k, v, bias, scale=getattr(self, self.SCALE))
        return from_bnsd(b, y, self.input_layout[-4:])

    def with_bias_and_mask(self, b: Body) -> SSAValue:
        """The same op, with zeros for whichever of the two is absent."""
        axis, (bias, mask) = self.input_layout.index("S"), (self.pse_shift, self.atten_mask)
        lengths = size_along(b, self.query, axis), size_along(b, self.key, axis)

        def zeros(heads: int, zero: SSAValue) -> SSAValue:
            return b.fill(b.concat_d(b.ints([1, heads]), *lengths, concat_dim=0), zero)

        bias = bias or zeros(self.num_heads, b.scalar(0, b.tensor(self.query).dtype))
        mask = mask or zeros(1, b.scalar(0, BOOL))
        return b(type(self)(self.query, self.key, self.value, bias, mask, **self.property_values()))

    def check_limits(
        self,
        target: Target,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        bias: Tensor | None,
        mask: Tensor | None,
    ) -> None:
        q, k, v = self.sizes(query, key, value)
        is_310p = target is ASCEND_310P
        check(self.input_layout in self.layouts(target), f"lacks the layout {self.input_layout}")
        check(isinstance(q.width, int), f"needs the size of a head to be known; {_FIX_SHAPES}")
        check(q.width == v.width, "needs values as wide as the keys")
        check(not (is_310p and bias), "takes no bias, and the mask is not provably boolean")
        _at_most(q.width, 512, "heads")
        _at_most(self.num_heads, 256, "a number of heads")
        _at_most(self._group, 64, "groups")
        if self.input_layout.startswith("BS"):
            _at_most(q.heads * q.width, 65534, "all heads together")
        self.check_call(_Call(q, k, mask is not None, is_310p))

    @property
    def _group(self) -> int:
        return self.num_heads // self.key_heads

    def check_call(self, call: _Call) -> None:
        raise NotImplementedError


def _fits(x: Tensor, q: Sizes, k: Sizes, heads: Dim) -> bool:
    batch, *rest = shape_of_rank(x, 4, "a bias or mask")
    is_batch = batch == 1 or not differ(batch, q.batch)
    return is_batch and not any(map(differ, rest, (heads, q.length, k.length)))


def _check_prompt_limits(call: _Call) -> None:
    _at_most(call.q.batch, 65536 if _is_multiple(call.q.width, 16) else 128, "a batch")
    for each in (call.q, call.k):
        _at_most(each.length, 20 << 20, "sequences")


@ascend_op
class PromptFlashAttentionOp(AttentionKernelOp):
    """softmax(scale_value * query @ key^T + pse_shift) @ value. A true `atten_mask` hides a key."""

    name = "ascend.prompt_flash_attention"
    scale_value = number(1.0)
    traits = traits_def(Kernel(["310p"], [F16]), Kernel(["910b", "A3"], _HALF))
    SHARES_MASKS: ClassVar[bool] = True

    @classmethod
    def zeros_empty_rows(cls, target: Target) -> bool:
        return target is not ASCEND_310P

    def check_call(self, call: _Call) -> None:
        if not call.is_310p:
            return _check_prompt_limits(call)
        queries, keys = call.q.length, call.k.length
        check(self._group == 1, "takes no grouped heads")
        _at_most(call.q.batch, 128, "a batch")
        for length in (queries, keys):
            _at_most(length, 65535, "sequences")
        hint = "" if isinstance(queries * keys, int) else f"; {_FIX_SHAPES}"
        check(
            not call.has_mask or (queries == keys and _is_multiple(keys, 128)),
            f"takes a mask only for as many queries as keys, in a multiple of 128{hint}",
        )


@ascend_op
class IncreFlashAttentionOp(AttentionKernelOp):
    """`prompt_flash_attention` for one query in each sequence."""

    name = "ascend.incre_flash_attention"
    scale_value = number(1.0)
    traits = traits_def(Kernel(["310p"], [F16]), Kernel(["910b", "A3"], _HALF))

    @classmethod
    def layouts(cls, target: Target) -> tuple[str, ...]:
        return _LAYOUTS[:3]

    def check_call(self, call: _Call) -> None:
        check(call.q.length == 1, "takes only one query")
        _at_most(call.q.batch, 256 if call.is_310p else 65536, "a batch")
        if call.is_310p:
            _at_most(call.k.length, 65536, "sequences")
            _at_most(self._group, 8 if self.input_layout == "BNSD" else 1, "groups")


@ascend_op
class FusedInferAttentionScoreOp(AttentionKernelOp):
    """`prompt_flash_attention` and `incre_flash_attention` in one kernel."""

    name = "ascend.fused_infer_attention_score"
    scale = number(1.0)
    traits = traits_def(Kernel(["910b", "A3", "950"], _HALF))
    SCALE: ClassVar[str] = "scale"

    def check_call(self, call: _Call) -> None:
        is_aligned = call.q.length == 1 or _is_multiple(call.q.width, 16)
        check(is_aligned, f"needs heads in a multiple of 16, not {call.q.width}")
        _check_prompt_limits(call)
