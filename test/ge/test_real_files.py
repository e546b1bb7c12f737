"""Huawei's dumps and switch files, from the reference folder."""

import pytest

from ge_graphs import ascend_opt, load
from shared_data import shared_files

DUMPS = shared_files("ge/ge_proto_*.txt")


@pytest.mark.parametrize("dump", DUMPS)
@pytest.mark.slow
def test_dump_to_mlir_to_air_to_dump(tmp_path, dump):
    path = dump
    for name in ("a.mlir", "b.air", "c.txt"):
        ascend_opt(path, "-o", path := tmp_path / name)
    assert load(path) == load(dump)


@pytest.mark.parametrize("dump", DUMPS)
@pytest.mark.slow
def test_the_pipeline_with_stats_and_report(tmp_path, capsys, dump):
    report, output = tmp_path / "report.html", tmp_path / "out.air"
    ascend_opt(dump, "--fusion-pipeline=950", "--stats", "--report", report, "-o", output)
    assert "leaky_relu" in capsys.readouterr().err
    assert dump.name in report.read_text("utf-8")
    ascend_opt(output, "-o", tmp_path / "again.air")
    assert (tmp_path / "again.air").read_bytes() == output.read_bytes()


@pytest.mark.parametrize("path", shared_files("ge/fusion_switch*"))
def test_switch_files(capsys, path):
    ascend_opt("--list-fusions", "--fusion-switch-file", path)
    output = capsys.readouterr()
    assert "PermuteFusionPass" in output.out
    (note,) = output.err.splitlines()
    assert "names passes that ascend-opt lacks" in note
