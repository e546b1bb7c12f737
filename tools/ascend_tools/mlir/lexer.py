"""MLIR's tokens, by one regular expression.

xDSL's lexer is several times slower, takes exponential time over a string that is not closed, and
does not accept escaped UTF-8 as text.
"""

import re

from xdsl.utils.exceptions import ParseError
from xdsl.utils.lexer import Input, Span, Token
from xdsl.utils.mlir_lexer import (
    KIND_BY_PUNCTUATION_SPELLING,
    MLIRLexer,
    MLIRToken,
    MLIRTokenKind,
    StringLiteral,
)

MAX_NUMBER_LENGTH = 1000

_NAME = r"[a-zA-Z_][a-zA-Z0-9_$.]*+"
VALUE_NAME = r"(?:[0-9]++|[a-zA-Z$._-][a-zA-Z0-9$._-]*+)"
_STRING = r'"(?:[^"\\\n\v\f]++|\\(?:["nt\\]|[0-9A-Fa-f]{2}))*+"'
_PATTERNS = {
    "PERCENT_IDENT": f"%{VALUE_NAME}",
    "BARE_IDENT": _NAME,
    "PUNCTUATION": r"->|\{-\#|\#-\}|\.\.\.|[-:,=<>(){}\[\]+?/*|]",
    "FLOAT_LIT": r"[0-9]++\.[0-9]*+(?:[eE][+-]?[0-9]++)?",
    "NO_POINT": r"[0-9]++[eE][+-]?[0-9]",
    "INTEGER_LIT": r"0x[0-9a-fA-F]++|[0-9]++",
    "STRING_LIT": _STRING,
    "HASH_IDENT": rf"\#{VALUE_NAME}",
    "EXCLAMATION_IDENT": f"!{VALUE_NAME}",
    "CARET_IDENT": rf"\^{VALUE_NAME}",
    "AT_IDENT": f"@(?:{_NAME}|{_STRING})",
    "EOF": r"\Z",
    "OPEN_STRING": '"',
    "NUL": r"\x00",
    "OTHER": ".",
}
_MISTAKES = {
    "NO_POINT": "a float needs a decimal point, as in 1.0e-5",
    "OPEN_STRING": "the string is not closed on its line, or has a bad escape",
    "NUL": "there is a zero byte, as in UTF-16; save the file as UTF-8",
    "OTHER": "unexpected character {!r}",
}
_TOKEN = re.compile(
    rf"(?:\s++|//[^\n]*+)*+(?:{'|'.join(f'(?P<{k}>{v})' for k, v in _PATTERNS.items())})", re.ASCII
)
_KINDS = dict(MLIRTokenKind.__members__)


class Lexer(MLIRLexer):
    def lex(self) -> MLIRToken:
        match = _TOKEN.match(self.input.content, self.pos)
        assert match is not None
        group = match.lastgroup or ""
        start, self.pos = match.span(group)
        span = Span(start, self.pos, self.input)
        if group == "PUNCTUATION":
            return Token(KIND_BY_PUNCTUATION_SPELLING[match[group]], span)
        if group == "STRING_LIT":
            return _string_token(start, self.pos, self.input)
        if group in _MISTAKES:
            raise ParseError(span, _MISTAKES[group].format(match[group]))
        if self.pos - start > MAX_NUMBER_LENGTH and group.endswith("_LIT"):
            raise ParseError(span, f"the number is above the limit of {MAX_NUMBER_LENGTH} digits")
        return Token(_KINDS[group], span)


def _string_token(start: int, end: int, input: Input) -> MLIRToken:
    literal = StringLiteral(start, end, input)
    if input.content.find("\\", start, end) >= 0:
        try:
            literal.bytes_contents.decode()
        except UnicodeDecodeError:
            return Token(MLIRTokenKind.BYTES_LIT, literal)
    return Token(MLIRTokenKind.STRING_LIT, literal)
