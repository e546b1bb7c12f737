"""The parser of both commands, and the flags that they share."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from ascend_tools.streams.diagnostics import UsageError


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, synonyms: dict[str, str] | None = None, **options: Any) -> None:
        """`synonyms` maps the flags of other tools to ours, for the error message."""
        super().__init__(prog, allow_abbrev=False, **options)
        self.synonyms = synonyms or {}

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see {self.prog} --help")

    def parse(self, argv: Sequence[str] | None) -> argparse.Namespace:
        """As in mlir-opt, one dash will do: `-only-fusions=A` must not mean `-o nly-fusions=A`."""
        flags = [flag for flag in self._option_string_actions if flag.startswith("--")]
        words = sys.argv[1:] if argv is None else argv
        words = [f"-{word}" if f"-{word}".partition("=")[0] in flags else word for word in words]
        args, unknown = self.parse_known_args(words)
        if not unknown:
            return args
        if not unknown[0].startswith("-"):
            self.error(f"there is a second input, {unknown[0]}; the output goes after -o")
        from difflib import get_close_matches

        given = unknown[0].partition("=")[0]
        meant = self.synonyms.get(given) or "".join(get_close_matches(given, flags, 1, 0.75))
        self.error(f"unknown flag {given}" + (f" (did you mean {meant}?)" if meant else ""))


class Joined(argparse.Action):
    """A list in one string. Given twice, the flag adds to it."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
        parts = getattr(namespace, self.dest), values
        setattr(namespace, self.dest, self.const.join(filter(None, parts)))


# fmt: off
def add_reading_flags(add: Callable[..., object]) -> None:
    """The flags that decide what graph is read."""
    add("--input-shape", action=Joined, const=";", metavar="SHAPES",
        help='fix dynamic dimensions: "a:1,3,224,224;b:1,10"')
    add("--input-value", action=Joined, const=";", metavar="VALUES",
        help='make inputs constants: "use_cache:true;scales:1,1,2,2"')
    add("--out-nodes", action=Joined, const=";", metavar="OUTPUTS",
        help='cut the graph at these outputs of nodes, or tensors: "node:0;other:1"')


def add_loading_flag(add: Callable[..., object]) -> None:
    add("--load-fusions", action="append", metavar="FILE.py",
        help="add the fusions and ops that this Python file, or package.module, defines")
# fmt: on
