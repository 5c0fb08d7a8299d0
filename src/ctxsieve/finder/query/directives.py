"""The tags that a prompt may carry, and the prompts that are passed over unread."""

from __future__ import annotations

from ctxsieve.core.text import composed

_SHORTEST = 15
_FIX_PREFIXES = ("fix:", "bug:", "refactor:", "replace:")


def is_short(prompt: str) -> bool:
    """Korean says as much in a third of the characters."""
    text = composed(prompt.strip()[: 3 * _SHORTEST])
    return len(text) + 2 * sum("가" <= c <= "힣" for c in text[:_SHORTEST]) < _SHORTEST


def question(prompt: str) -> str:
    """The prompt without its tags; '' if it is to get no pointers."""
    text = prompt.strip()
    first = text.split(None, 1)[0] if text else ""
    is_command = first.startswith("/") and first.count("/") == 1 and "." not in first
    if is_command or "[noctx]" in text.lower():
        return ""
    return text.replace("[fix]", " ").replace("[FIX]", " ")


def is_fix(prompt: str) -> bool:
    lower = prompt.strip().lower()
    return "[fix]" in lower or lower.startswith(_FIX_PREFIXES)
