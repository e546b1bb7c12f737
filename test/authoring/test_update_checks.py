"""`ascend-update-checks` writes lines that filecheck accepts, and keeps the rest of the file."""

import codecs
import io
import sys

import filecheck.main
import pytest

from ascend_tools import goldens, opt

RUNS = """\
// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks
// RUN: %{fuse} --fusion-pipeline=910b | filecheck %s --check-prefixes=CHECK,OLD
// RUN: %{fuse} --fusion-pipeline=950 2> %t \\
// RUN:   | filecheck %s --check-prefixes=CHECK,NEW
// RUN: filecheck %s --check-prefix=WHY < %t
"""
FUNCTIONS = """
// 注释 stays.
// CHECK: stale
func.func @same(%x: tensor<1x2xf32>) -> tensor<1x2xf32> {
  %c = ascend.const dense<[[1.0, 2.0]]> : tensor<1x2xf32>
  // NEW-NOT: stale
  %y = ascend.sub %x, %c : tensor<1x2xf32>
  return %y : tensor<1x2xf32>
}

// -----

func.func @differs(
    %x: tensor<2x2xf32> {ascend.name = "}"}
) -> tensor<2x2xf32> {
  %y = ascend.mat_mul_v2 %x, %x : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}
"""


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "my 测试.mlir").write_text(RUNS + FUNCTIONS, "utf-8")
    return path


def test_the_lines_hold_on_their_own_target_only(path, capsys, monkeypatch):
    def holds(target, prefixes):
        opt.main([str(path), "--split-input-file", f"--fusion-pipeline={target}"])
        printed = io.BytesIO(capsys.readouterr().out.encode())
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(printed))
        with pytest.raises(SystemExit) as exit:
            filecheck.main.main(["filecheck", str(path), f"--check-prefixes={prefixes}"])
        return not exit.value.code

    assert goldens.main([str(path)]) == 0
    text = path.read_text("utf-8")
    assert "stale" not in text
    assert "// 注释 stays.\n// CHECK-LABEL: @same(\n" in text
    assert "// WHY: remark: MatMulToMatmulV3FusionPass: mat_mul_v2 -> mat_mul_v3\n" in text
    assert holds("910b", "CHECK,OLD") and holds("950", "CHECK,NEW")
    assert not holds("950", "CHECK,OLD")
    assert goldens.main([str(path)]) == 0
    assert path.read_text("utf-8") == text


def test_one_function_of_a_file_from_windows(path):
    path.write_bytes(codecs.BOM_UTF8 + path.read_bytes().replace(b"\n", b"\r\n"))
    assert goldens.main([str(path), "--function=differs"]) == 0
    stored = path.read_bytes()
    assert stored.startswith(codecs.BOM_UTF8) and stored.count(b"\n") == stored.count(b"\r\n")
    assert stored.count(b"stale") == 2 and b"NEW-LABEL: @differs(" in stored


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (",NEW", "", "for @differs, line 4 gives another output"),
        ("=910b", "=911", ":2: cannot follow this RUN line: ascend-opt ended with status 2"),
        ("RUN:", "", "has no RUN line"),
    ],
)
def test_a_file_that_cannot_be_updated_stays(path, old, new, words, capsys):
    path.write_text(text := RUNS.replace(old, new) + FUNCTIONS, "utf-8")
    assert goldens.main([str(path)]) == 1
    assert words in capsys.readouterr().err
    assert path.read_text("utf-8") == text


def test_checks_of_what_it_does_not_record_stay_in_order(path):
    path.write_text("""\
// RUN: ascend-opt %s --fusion-pipeline=950 --remarks --check-numerics 2> %t | filecheck "%s"
// RUN: filecheck %s --check-prefix=WHY < %t
// END.
// RUN: false
// CHECK: builtin.module
/// CHECK: stale
// WHY: remark: stale
// WHY: numerics: passed on {{.}} set
func.func @f(%x: tensor<2x2xf32> {ascend.name = "a // b"}) -> tensor<2x2xf32> { // CHECK: stale
  %y = ascend.mat_mul_v2 %x, %x : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}
""")
    assert goldens.main([str(path)]) == 0
    text = path.read_text("utf-8")
    assert "stale" not in text and '"a // b"}) -> tensor<2x2xf32> {\n' in text
    assert "// CHECK: builtin.module\n// CHECK-LABEL: @f(\n" in text
    assert "-> mat_mul_v3\n// WHY: numerics: passed on {{.}} set\n" in text
    assert goldens.main([str(path)]) == 0 and path.read_text("utf-8") == text


def test_a_prefix_with_nothing_to_record_keeps_its_lines(path):
    own = "// RUN: echo done | filecheck %s --check-prefix=OWN\n// OWN-NOT: error\n"
    path.write_text(own + RUNS + FUNCTIONS, "utf-8")
    assert goldens.main([str(path)]) == 0
    assert path.read_text("utf-8").startswith(own)
