"""The broadcasts that ATC's ONNX parser puts before a layer norm."""

from typing import Any

from xdsl.ir import SSAValue

from ascend_dialect import ops
from ascend_passes import Builder, Fusion, Stage, require
from ascend_passes.matching import known, producer, stops_reading


class LayerNormWithoutBroadcasts(Fusion):
    """layer_norm(x, expand(gamma), expand(beta)) -> layer_norm(x, gamma, beta) [static shapes]"""

    name = "LayerNormRemoveBroadcastFusionPass"
    targets = ("950",)
    stage = Stage.CLEAN
    exact = True
    root = ops.ExpandOp  # By the time that the norm is reached, constant ones have been folded.

    def rewrite(self, op: ops.ExpandOp, build: Builder) -> tuple[SSAValue, ...] | None:
        for norm in (use.operation for use in op.y.uses if use.index):
            if isinstance(norm, ops.LayerNormOp) and norm.parent is op.parent:
                scale, offset = (producer(each, ops.ExpandOp) for each in (norm.gamma, norm.beta))
                if scale and offset:
                    build.before(norm)
                    build.replace(norm.y, self._plain(norm, scale, offset, build))
                    return ()
        return None

    def _plain(
        self, norm: ops.LayerNormOp, scale: ops.ExpandOp, offset: ops.ExpandOp, build: Builder
    ) -> SSAValue:
        shape = known(build.tensor(norm.x).static_shape, "x's shape is dynamic")
        first, gamma = norm.begin_norm_axis % len(shape), build.tensor(scale.x)
        require(gamma.is_like(build.tensor(offset.x)), "gamma and beta differ in type")
        require(gamma.shape == shape[first:], "gamma is not one for each normalised element")
        stops_reading(build, [scale.shape, offset.shape])
        axes: dict[str, Any] = {"begin_norm_axis": first, "begin_params_axis": first}
        return build(ops.LayerNormOp(norm.x, scale.x, offset.x, epsilon=norm.epsilon, **axes))
