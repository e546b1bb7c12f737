"""How a graph is rewritten: the fusions, and what it takes to run them or write another."""

from ascend_passes.builder import Builder, require
from ascend_passes.fusion import Fusion, Stage
from ascend_passes.log import Log, Remark
from ascend_passes.options import GeVersion, Options
from ascend_passes.pipeline import FusionPipeline, fuse

__all__ = [
    "Builder",
    "Fusion",
    "FusionPipeline",
    "GeVersion",
    "Log",
    "Options",
    "Remark",
    "Stage",
    "fuse",
    "require",
]
