"""How a graph gets in and out, and what people run."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ascend_tools.optimizer.api import AtcError, CheckError, Result, optimize

__all__ = ["AtcError", "CheckError", "Result", "optimize"]


def __getattr__(name: str) -> Any:
    """Every xDSL tool imports this package for its plug-in, so the rest loads on first use."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("ascend_tools.optimizer.api"), name)
