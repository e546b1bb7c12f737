"""What a run is asked to do, and the rules on which options go together."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import ModuleOp

from ascend_dialect.errors import AscendError
from ascend_dialect.targets import Target, target_named
from ascend_tools.atc.parsers import OPSETS
from ascend_tools.atc.profile import ForAtc
from ascend_tools.extensions import Extension, file_of
from ascend_tools.files import check_output
from ascend_tools.formats import MLIR, ONNX, Format, format_of
from ascend_tools.streams.diagnostics import Diagnostic, UsageError
from ascend_tools.streams.output import STANDARD_STREAM
from ascend_tools.surgery.edits import Edits

if TYPE_CHECKING:
    from ascend_passes import GeVersion

PRECISION_MODES = ("origin", "fp16", "mixed")
MIXED_TOLERANCE = 1e-2
_DATA_SUFFIXES = (".mlir", ".onnx", ".air", ".safetensors", ".data", ".npz")
_NEEDS = {
    "ge_version": ("fusion_pipeline", "check_atc", "for_atc", "npu_ops"),
    "only_fusions": ("fusion_pipeline",),
    "disable_fusions": ("fusion_pipeline",),
    "allow_lossy_casts": ("fusion_pipeline",),
    "deterministic": ("fusion_pipeline",),
    "explain": ("fusion_pipeline",),
    "max_rewrites": ("fusion_pipeline",),
    "fusion_switch_file": ("fusion_pipeline",),
    "fusion_result": ("fusion_pipeline", "passes"),
    "assign_layouts": ("fusion_pipeline", "target"),
    "check_atc": ("fusion_pipeline", "target"),
    "npu_ops": ("fusion_pipeline", "target"),
    "strict": ("check_numerics",),
}
"""Each option needs one of these others."""


def _output(given: str | os.PathLike[str]) -> Path:
    text = os.fspath(given)
    if text.endswith(("/", os.sep)) or os.path.isdir(text or "."):
        raise UsageError(f"'{text}' names a folder, not a file")
    return Path(text)


def _names(given: str | Iterable[str]) -> tuple[str, ...]:
    names = given.split(",") if isinstance(given, str) else given
    return tuple(name.strip() for name in names if name.strip())


def _passes(given: str | Iterable[str]) -> str:
    return given if isinstance(given, str) else ",".join(given)


def _extensions(given: Any) -> tuple[Extension, ...]:
    return tuple(given) if isinstance(given, list | tuple) else (given,)


def _ge_version(given: object) -> GeVersion:
    from ascend_passes import GeVersion

    return GeVersion.parse(str(given))


def _precision_mode(given: str) -> str:
    if str(given).lower() not in PRECISION_MODES:
        raise UsageError(f"--precision-mode is one of {', '.join(PRECISION_MODES)}, not '{given}'")
    return given.lower()


def _tolerance(given: str | float) -> float:
    try:
        if 0 <= float(given) < math.inf:
            return float(given)
    except ValueError:
        pass
    raise UsageError(f"--tolerance takes a number from 0 up, not '{given}'")


def _max_rewrites(given: str | int) -> int:
    if not str(given).strip().isdecimal():
        raise UsageError(f"--max-rewrites takes a whole number from 0 up, not '{given}'")
    return int(given)


def _onnx_opset(given: str | int) -> int:
    if not str(given).strip().removeprefix("-").isdecimal():
        raise UsageError(f"--onnx-opset takes a whole number, not '{given}'")
    return int(given)


def _inputs(given: Any) -> tuple[Path | Mapping[str, Any], ...]:
    samples = given if isinstance(given, list | tuple) else [given]
    if not samples:
        raise UsageError("--inputs needs at least one sample")
    return tuple(each if isinstance(each, Mapping) else Path(each) for each in samples)


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


_CONVERT: dict[str, Callable[[Any], Any]] = {
    "onnx_opset": _onnx_opset,
    "ge_version": _ge_version,
    "only_fusions": _names,
    "disable_fusions": _names,
    "explain": _names,
    "max_rewrites": _max_rewrites,
    "load_fusions": _extensions,
    "fusion_switch_file": Path,
    "passes": _passes,
    "precision_mode": _precision_mode,
    "keep_dtype": Path,
    "write_keep_dtype": _output,
    "tolerance": _tolerance,
    "inputs": _inputs,
    "report": _output,
    "fusion_result": _output,
}
"""From a flag's text or a Python value. The other options are True or False."""


@dataclass(frozen=True)
class Request:
    """The fields follow the flags. `Request.of` makes one."""

    source: Path | ModuleOp | bytes
    """A file, a module, or a serialized ONNX model."""
    input_format: Format
    output_format: Format
    output: Path | None = None
    edits: Edits = field(default_factory=Edits)
    onnx_opset: int | None = None
    for_atc: bool = False
    npu_ops: bool = False
    check_atc: bool = False

    target: Target | None = None
    soc_version: str = ""
    """The target as it was spelled."""
    fusion_pipeline: bool = False
    ge_version: GeVersion | None = None
    only_fusions: tuple[str, ...] | None = None
    disable_fusions: tuple[str, ...] | None = None
    load_fusions: tuple[Extension, ...] | None = None
    fusion_switch_file: Path | None = None
    allow_lossy_casts: bool = False
    deterministic: bool = False
    explain: tuple[str, ...] | None = None
    max_rewrites: int | None = None
    passes: str | None = None
    assign_layouts: bool = False
    precision_mode: str | None = None
    keep_dtype: Path | None = None
    write_keep_dtype: Path | None = None

    check_numerics: bool = False
    strict: bool = False
    tolerance: float | None = None
    inputs: tuple[Path | Mapping[str, Any], ...] | None = None
    remarks: bool = False
    stats: bool = False
    report: Path | None = None
    fusion_result: Path | None = None

    print_op_generic: bool = False
    print_debuginfo: bool = False
    split_input_file: bool = False
    verify_diagnostics: bool = False
    allow_unregistered_dialect: bool = False
    print_between_passes: bool = False
    time_passes: bool = False

    @staticmethod
    def of(
        source: Path | ModuleOp | bytes,
        tell: Callable[[Diagnostic], None],
        *,
        target: str | int | Target | None = None,
        output: str | os.PathLike[str] | None = None,
        input_format: str | None = None,
        output_format: str | None = None,
        input_shape: Any = None,
        input_value: Any = None,
        out_nodes: Any = None,
        **options: Any,
    ) -> Request:
        """Convert each option, and raise UsageError for a bad one. None is not given."""
        known = {each.name: _CONVERT.get(each.name, bool) for each in fields(Request)}
        if unknown := options.keys() - (known.keys() - {"edits", "soc_version"}):
            raise TypeError(f"unexpected keyword argument '{min(unknown)}'")
        try:
            values = {name: known[name](x) for name, x in options.items() if x is not None}
            chip = None if target is None else target_named(str(target))
        except AscendError as error:
            raise UsageError(str(error)) from None
        if str(target).strip().lower() == "ascend910b":
            message = f"{target} is taken as the first-generation chip {chip}; Atlas A2 is 910b"
            tell(Diagnostic("note", message))
        if isinstance(source, Path):
            reads = format_of(source, input_format, is_input=True)
        else:
            reads = ONNX if isinstance(source, bytes) else MLIR
        path = None if output is None else _output(output)
        writes = format_of(path or Path(), output_format) if path or output_format else reads
        edits = Edits.of(input_shape, input_value, out_nodes)
        return Request(
            source, reads, writes, path, edits, target=chip, soc_version=str(target), **values
        )

    @cached_property
    def source_path(self) -> Path | None:
        return self.source if isinstance(self.source, Path) else None

    @cached_property
    def atc(self) -> ForAtc | None:
        return (
            ForAtc(self.target, self.npu_ops, self.ge_version)
            if self.for_atc or self.npu_ops
            else None
        )

    @property
    def npu_quantization(self) -> bool:
        """Whether the output takes Huawei's quantisation ops in place of ONNX's."""
        return self.npu_ops or self.output_format not in (MLIR, ONNX)

    @property
    def atc_lowers(self) -> bool:
        """Whether ATC is left to run f32 in f16, which is its default."""
        return self.precision_mode is None

    @property
    def lowers_precision(self) -> bool:
        return self.precision_mode not in (None, "origin")

    @property
    def mixed_tolerance(self) -> float:
        return MIXED_TOLERANCE if self.tolerance is None else self.tolerance

    def check(self) -> None:
        """Raise UsageError unless the options go together."""
        self._check_combination()
        self._check_outputs()

    def _given(self, *names: str) -> list[str]:
        values = {name: getattr(self, name) for name in names}
        return [_flag(name) for name, x in values.items() if x is not None and x is not False]

    def _refuse(self, reason: str, *names: str) -> None:
        if flags := self._given(*names):
            raise UsageError(f"{flags[0]} {reason}")

    def _check_combination(self) -> None:
        for name, needed in _NEEDS.items():
            if not self._given(*needed):
                self._refuse(f"needs {' or '.join(map(_flag, needed))}", name)
        if not self.check_numerics and self.precision_mode != "mixed":
            self._refuse("needs --check-numerics or --precision-mode=mixed", "tolerance", "inputs")
        if not self.lowers_precision:
            self._refuse("needs --precision-mode=fp16 or mixed", "keep_dtype", "write_keep_dtype")
        if self.target is None:
            self._refuse("needs a target", "fusion_pipeline")
        formats = {self.input_format, self.output_format}
        if formats != {MLIR}:
            self._refuse("needs MLIR in and out", "split_input_file", "verify_diagnostics")
        else:
            self._refuse("needs an ONNX or GE input or output", "check_atc")
        if ONNX not in formats:
            self._refuse("needs an ONNX input or output", "onnx_opset")
        if self.output_format is not ONNX:
            self._refuse("needs an ONNX output, such as -o out.onnx", "for_atc", "npu_ops")
        if self.onnx_opset is not None and self.onnx_opset not in OPSETS:
            reason = f"needs an opset from {OPSETS[0]} to {OPSETS[-1]}, not {self.onnx_opset}"
            self._refuse(reason, "for_atc", "npu_ops")
        if self.output_format is not MLIR:
            self._refuse("needs an MLIR output", "print_op_generic", "print_debuginfo")
        if self.split_input_file:
            self._refuse(
                "does not go with --split-input-file", "write_keep_dtype", "report", "fusion_result"
            )

    def _check_outputs(self) -> None:
        """Only the output may name the input, and nothing may name any other file in use."""
        used = [("--load-fusions", file_of(each)) for each in self.load_fusions or ()]
        used += [("--inputs", each) for each in self.inputs or () if isinstance(each, Path)]
        used.append(("--keep-dtype", self.keep_dtype))
        used.append(("--fusion-switch-file", self.fusion_switch_file))
        check_output("--output", self.output, used)
        used += [("--output", self.output), ("the input", self.source_path)]
        for name in ("report", "fusion_result", "write_keep_dtype"):
            flag, path = _flag(name), getattr(self, name)
            if path == STANDARD_STREAM:
                raise UsageError(f"{flag} needs a file's name")
            check_output(flag, path, used)
            if path and path.suffix.lower() in _DATA_SUFFIXES:
                raise UsageError(f"{flag} does not write {path.suffix} files, such as {path}")
            used.append((flag, path))
