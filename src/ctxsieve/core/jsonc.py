"""JSON with comments and trailing commas."""

from __future__ import annotations

import json
import re
from typing import Any

_STRING = r'("(?:[^"\\]|\\.)*+"?)'


_COMMENT = re.compile(_STRING + r"|//[^\r\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_LAST_COMMA = re.compile(_STRING + r"|(?<![\[{,]),(?=\s*[\]}])")


def loads(text: str) -> Any:
    """The value that `text` holds. Raises ValueError if it is malformed."""
    return json.loads(blanked(text.removeprefix("\ufeff")))


def blanked(text: str) -> str:
    """Plain JSON in which everything is where it was, with spaces for comments and trailing commas."""
    return _LAST_COMMA.sub(_blank, without_comments(text))


def without_comments(text: str) -> str:
    return _COMMENT.sub(_blank, text)


def _blank(found: re.Match[str]) -> str:
    return found[1] or " " * len(found[0])
