"""ATC's `fusion_result.json`."""

import json
from pathlib import Path

from ascend_passes.engine.log import Log
from ascend_tools.streams.output import replacing


def write_fusion_result(path: Path | str, log: Log) -> None:
    """Write how often each fusion matched, and how often it took effect, as strings."""
    fused = log.count("fused")
    matched = fused + log.count("missed")
    counts = {
        name: {"effect_times": str(fused[name]), "match_times": str(matched[name])}
        for name in sorted(matched)
    }
    result = {"session_and_graph_id_0_0": {"graph_fusion": counts}}
    with replacing(Path(path)) as file:
        file.write(json.dumps(result, indent=4).encode() + b"\n")
