"""Runs a model with Huawei's ONNX nodes as ATC's plugins map them, on ONNX's reference evaluator.

The classes follow the plugins' source and the kernels' documents, and share nothing with the
compiler. They have the plugins' defaults, ignore what a plugin ignores, and assert what a plugin
or a kernel refuses.
"""

import math
from typing import Any, ClassVar

import numpy as np
import onnx
from onnx.reference import ReferenceEvaluator
from onnx.reference.op_run import OpRun


class _Plugin(OpRun):
    op_domain = ""
    opsets: ClassVar[tuple[int, ...]] = tuple(range(11, 19))

    def _run(self, *inputs: Any, **attributes: Any) -> tuple[Any, ...]:
        assert self.run_params["opsets"][""] in self.opsets, "it is not registered at this opset"
        wide = [x.astype(np.float32) if x.dtype == np.float16 else x for x in inputs]
        self.dtypes = [x.dtype for x in inputs]
        return tuple(y.astype(inputs[0].dtype) for y in self.kernel(*wide, **attributes))

    def kernel(self, *inputs: Any, **attributes: Any) -> tuple[Any, ...]:
        raise NotImplementedError


class NPUPromptFlashAttention(_Plugin):
    opsets = (11, 12, 13, 14, 15, 16, 19)

    def kernel(
        self,
        *inputs: Any,
        num_heads: int,
        input_layout: str,
        scale_value: float = 1.0,
        pre_tokens: int = 0,
        next_tokens: int = 0,
        num_key_value_heads: int = 0,
        sparse_mode: int = 0,
        inner_precise: int = 1,
    ) -> tuple[Any, ...]:
        assert len(inputs) in (3, 5) and all(self.onnx_node.input), "an input is not connected"
        assert set(self.dtypes[:4]) == {np.dtype(np.float16)} and sparse_mode == 0
        assert input_layout in ("BSH", "BSND", "BNSD", "BNSD_BSND")
        groups = num_key_value_heads or num_heads

        def by_head(x: Any, count: int) -> Any:
            assert x.ndim == (3 if input_layout == "BSH" else 4)
            x = x.reshape(*x.shape[:2], count, -1) if input_layout == "BSH" else x
            x = x if input_layout.startswith("BNSD") else x.swapaxes(1, 2)
            assert x.shape[1] == count
            return x.repeat(num_heads // count, 1)

        q, k, v = map(by_head, inputs, (num_heads, groups, groups))
        assert k.shape == v.shape and len(q) == len(k)
        scores = q @ k.swapaxes(2, 3) * scale_value
        hidden = np.zeros(scores.shape, bool)
        if len(inputs) == 5:
            shift, mask = inputs[3:]
            assert shift.shape in (scores.shape, (1, *scores.shape[1:])) and mask.dtype == bool
            assert mask.shape in ((1, 1, *scores.shape[2:]), (len(q), 1, *scores.shape[2:]))
            assert np.isfinite(shift).all(), "a block of -inf would spoil the running softmax"
            rows, columns = np.indices(scores.shape[2:])
            scores = scores + shift
            hidden |= mask | (rows - columns > pre_tokens) | (columns - rows > next_tokens)
        with np.errstate(invalid="ignore"):
            scores = np.where(hidden, -np.inf, scores)
            weights = np.exp(scores - scores.max(-1, keepdims=True))
        y = weights / weights.sum(-1, keepdims=True) @ v
        # A row without keys is corrected only on request. NaN stands for what is not specified.
        y = np.where(hidden.all(-1, keepdims=True), 0 if inner_precise & 2 else np.nan, y)
        y = y if input_layout == "BNSD" else y.swapaxes(1, 2)
        return (y.reshape(*y.shape[:2], -1) if input_layout == "BSH" else y,)


class NPURotaryMul(_Plugin):
    def kernel(self, x: Any, r1: Any, r2: Any, **ignored: Any) -> tuple[Any, ...]:
        assert x.ndim == r1.ndim == 4 and r1.shape == r2.shape and x.shape[-1] % 64 == 0
        a, b = np.split(x, 2, -1)
        return (x * r1 + np.concatenate([-b, a], -1) * r2,)


def _rms_norm(x: Any, gamma: Any) -> tuple[Any, ...]:
    rstd = 1 / np.sqrt((x * x).mean(tuple(range(-gamma.ndim, 0)), keepdims=True) + 1e-6)
    return x * rstd * gamma, rstd


class NPURmsNorm(_Plugin):
    def kernel(self, x: Any, gamma: Any, **ignored: Any) -> tuple[Any, ...]:
        return _rms_norm(x, gamma)


class NPUAddRmsNorm(_Plugin):
    def kernel(self, x1: Any, x2: Any, gamma: Any, **ignored: Any) -> tuple[Any, ...]:
        return *_rms_norm(x1 + x2, gamma), x1 + x2


class NPUFastGelu(_Plugin):
    def kernel(self, x: Any, **ignored: Any) -> tuple[Any, ...]:
        return (x / (1 + np.exp(-1.702 * x)),)


class NPUGeglu(_Plugin):
    def kernel(self, x: Any, **ignored: Any) -> tuple[Any, ...]:
        a, b = np.split(x, 2, -1)
        gelu = b / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (b + 0.044715 * b**3)))
        return a * gelu, gelu


class NPUGroupNormSilu(_Plugin):
    def kernel(self, x: Any, gamma: Any, beta: Any, **given: Any) -> tuple[Any, ...]:
        rows = x.reshape(len(x), given.get("group") or given["num_groups"], -1)
        mean, rstd = rows.mean(-1), 1 / np.sqrt(rows.var(-1) + given.get("eps", 1e-5))
        y = ((rows - mean[..., None]) * rstd[..., None]).reshape(*x.shape[:2], -1)
        y = (y * gamma[:, None] + beta[:, None]).reshape(x.shape)
        return y / (1 + np.exp(-y)), mean, rstd


def on_plugins(model: onnx.ModelProto, feed: dict[str, Any]) -> list[Any]:
    assert [each.domain for each in model.opset_import] == [""], "ATC takes only one opset import"
    with np.errstate(all="ignore"):
        return list(ReferenceEvaluator(model, new_ops=[*_Plugin.__subclasses__()]).run(None, feed))
