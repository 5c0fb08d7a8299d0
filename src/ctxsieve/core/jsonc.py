"""JSON with comments and trailing commas."""

from __future__ import annotations

import json
import re
from typing import Any

_STRING = r'("(?:[^"\\]|\\.)*+"?)'


def loads(text: str) -> Any:
    """The value that `text` holds. Raises ValueError if it is malformed."""
    text = re.sub(_STRING + r"|//[^\n]*|/\*.*?(?:\*/|\Z)", r"\1 ", text.removeprefix("\ufeff"), flags=re.DOTALL)
    return json.loads(re.sub(_STRING + r"|,(?=\s*[\]}])", r"\1", text))
