"""The entry point by which stock xDSL tools find us. They all import it, so it stays light."""

from xdsl.ir import Dialect
from xdsl.passes import ModulePass
from xdsl.universe import Universe


def _dialect() -> Dialect:
    from ascend_dialect import Ascend

    return Ascend


def _pipeline() -> type[ModulePass]:
    from ascend_passes import FusionPipeline

    return FusionPipeline


UNIVERSE = Universe(
    all_dialects={"ascend": _dialect}, all_passes={"ascend-fusion-pipeline": _pipeline}
)
