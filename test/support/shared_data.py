"""The reference folder beside the checkout. Tests that read it skip where it is absent."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"

needs_shared = pytest.mark.skipif(
    not SHARED.is_dir(), reason="the reference folder ../shared is not beside this checkout"
)


def shared_files(pattern):
    """pytest parameters for the matching files, or one that skips."""
    paths = sorted(SHARED.glob(pattern))
    return [pytest.param(path, id=path.stem) for path in paths] or [
        pytest.param(None, id="absent", marks=needs_shared)
    ]
