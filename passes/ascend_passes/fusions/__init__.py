"""The built-in fusions. order.toml lists them, in the order that an op is offered to them."""

import tomllib
from pathlib import Path
from pkgutil import resolve_name

from ascend_passes.engine.fusion import Fusion

_LISTED = tomllib.loads(Path(__file__).with_name("order.toml").read_text("utf-8"))

FUSIONS: tuple[type[Fusion], ...] = tuple(
    resolve_name(f"{__name__}.{place}") for place in _LISTED.values()
)
