"""The entry point by which stock xDSL tools find us. They all import it, so it stays light."""

import re
import tomllib
from dataclasses import field, make_dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from xdsl.ir import Dialect
from xdsl.passes import ModulePass
from xdsl.universe import Universe


def pass_name(fusion: str) -> str:
    """`FuseMeanWithMeanPass` is `ascend-fuse-mean-with-mean`."""
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", fusion.removesuffix("Pass"))
    return f"ascend-{words.lower()}"


def _fusion_names() -> list[str]:
    """The built-in fusions' names. Importing their classes would load the whole dialect."""
    spec = find_spec("ascend_passes")
    assert spec is not None and spec.origin is not None
    listing = Path(spec.origin).with_name("fusions") / "order.toml"
    return list(tomllib.loads(listing.read_text("utf-8")))


def _dialect() -> Dialect:
    from ascend_dialect import Ascend
    from ascend_tools.extensions import installed_fusions

    installed_fusions()  # The plug-ins' ops join the dialect as they load.
    return Ascend


def _pipeline() -> type[ModulePass]:
    from ascend_passes import FusionPipeline
    from ascend_tools.extensions import installed_fusions

    if not (extra := installed_fusions()):
        return FusionPipeline
    members = {"extra": extra, "__doc__": FusionPipeline.__doc__}
    return type(FusionPipeline.__name__, (FusionPipeline,), members)


def _one_fusion(name: str) -> type[ModulePass]:
    """The pipeline with only this fusion."""
    from ascend_passes.pipeline import select_fusions

    return make_dataclass(
        name,
        [("only", tuple[str, ...], field(default=(name,), init=False))],
        bases=(_pipeline(),),
        namespace={"name": pass_name(name), "__doc__": select_fusions([name])[0].rule()},
        frozen=True,
    )


def _layouts() -> type[ModulePass]:
    from ascend_passes.layouts import AssignLayouts

    return AssignLayouts


def _precision() -> type[ModulePass]:
    from ascend_passes.precision import AssignPrecision

    return AssignPrecision


UNIVERSE = Universe(
    all_dialects={"ascend": _dialect},
    all_passes={
        "ascend-fusion-pipeline": _pipeline,
        "ascend-assign-layouts": _layouts,
        "ascend-assign-precision": _precision,
        **{pass_name(name): partial(_one_fusion, name) for name in _fusion_names()},
    },
)
