"""How a graph is rewritten: the fusions, and what it takes to run them or write another."""

from ascend_passes.engine.builder import Builder, require
from ascend_passes.engine.fusion import Fusion, Stage
from ascend_passes.engine.log import Log, Remark
from ascend_passes.engine.options import GeVersion, Options
from ascend_passes.patterns.rule import Rule
from ascend_passes.pipeline import FusionPipeline, fuse

__all__ = [
    "Builder",
    "Fusion",
    "FusionPipeline",
    "GeVersion",
    "Log",
    "Options",
    "Remark",
    "Rule",
    "Stage",
    "fuse",
    "require",
]
