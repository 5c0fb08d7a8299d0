"""JSON with comments and trailing commas."""

import json
import re
from typing import Any

_STRING = r'("(?:[^"\\]|\\.)*+"?)'
_COMMENT = re.compile(_STRING + r"|//[^\r\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(_STRING + r"|(?<![\[{,]),(?=\s*[\]}])")


def loads(text: str) -> Any:
    """The value that `text` holds. Raises ValueError if it is malformed."""
    return json.loads(blanked(text.removeprefix("\ufeff")))


def blanked(text: str) -> str:
    """Plain JSON with the same offsets: comments and trailing commas become spaces."""
    return _TRAILING_COMMA.sub(_blank, without_comments(text))


def without_comments(text: str) -> str:
    return _COMMENT.sub(_blank, text)


def _blank(found: re.Match[str]) -> str:
    return found[1] or " " * len(found[0])
