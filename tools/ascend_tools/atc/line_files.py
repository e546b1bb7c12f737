"""The files of lines that the `atc` command names: a keep-dtype list, or a fusion switch file.

ATC reads them as bytes, ends a line at LF, and trims ASCII white space, CR included. It skips a
name that it does not know, without an error. Our readers take more, so the two may disagree.
"""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path

from ascend_tools.atc.findings import Finding
from ascend_tools.streams.input import MAX_LIST_BYTES, read_bytes
from ascend_tools.streams.output import is_stream

_KEEP_DTYPE = "ge: compiler/api/aclgrph/attr_options/keep_dtype_option.cc"
_SWITCHES = "ge: compiler/engines/nn_engine/fusion/fusion_config_manager/fusion_config_parser.cc"
_JSON = re.compile(rb"(\xef\xbb\xbf)?\s*\{")


def _misreadings(data: bytes, separator: bytes) -> Iterator[tuple[str, str]]:
    """Each cause with its remedy. A line's name ends at the `separator`."""
    if data.startswith(codecs.BOM_UTF8):
        cause = "ATC takes the byte order mark as part of line 1, which then names nothing"
        yield cause, "save it as UTF-8 without a byte order mark"
    lines = [line.strip() for line in data.removeprefix(codecs.BOM_UTF8).split(b"\n")]
    if any(b"\r" in line for line in lines):
        cause = "ATC does not end a line at CR alone, so it runs the names together"
        yield cause, "save it with LF line ends"
    for number, line in enumerate(lines, 1):
        name = line.partition(separator)[0].strip().decode(errors="replace")
        if name.strip() and name != name.strip():
            cause = f"ATC trims only ASCII spaces, so line {number} names nothing"
            yield cause, "delete the full-width or no-break spaces around each name"
            return


def _findings(path: Path, source: str, separator: bytes) -> Iterator[Finding]:
    if is_stream(path):
        found = [("it is a stream, which ATC cannot read again", "give ATC a file")]
    else:
        data = read_bytes(path, MAX_LIST_BYTES)
        is_json = source == _SWITCHES and _JSON.match(data)  # ATC's JSON parser skips the mark.
        found = () if is_json else _misreadings(data, separator)
    for cause, remedy in found:
        yield Finding("warning", "lines", "file", (str(path),), cause, remedy, source=source)


def keep_list_findings(path: Path) -> Iterator[Finding]:
    return _findings(path, _KEEP_DTYPE, b"\n")


def switch_file_findings(path: Path) -> Iterator[Finding]:
    return _findings(path, _SWITCHES, b":")
