"""What stock xDSL finds through the entry point."""

import subprocess
import sys

import pytest
from xdsl.passes import PassPipeline
from xdsl.universe import Universe

from ascend_passes.fusions import FUSIONS
from ascend_tools.plugin import UNIVERSE, pass_name


def test_each_fusion_is_a_pass_and_nothing_else_is():
    names = ["ascend-fusion-pipeline", "ascend-assign-layouts", "ascend-assign-precision"]
    names += [pass_name(fusion.name) for fusion in FUSIONS]
    assert sorted(UNIVERSE.all_passes) == sorted(names)
    assert set(names) <= set(Universe.get_multiverse().all_passes)


@pytest.mark.parametrize("name", UNIVERSE.all_passes)
def test_each_pass_takes_a_target(name):
    (instance,) = PassPipeline.parse_spec(UNIVERSE.all_passes, f"{name}{{target=950}}").passes
    assert (instance.name, instance.target) == (name, 950)
    assert instance.__doc__


def test_the_entry_point_imports_nothing_of_ours():
    code = (
        "import sys, ascend_tools.plugin; print(*sorted(m for m in sys.modules if 'ascend' in m))"
    )
    output = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert output.split() == ["ascend_tools", "ascend_tools.plugin"]
