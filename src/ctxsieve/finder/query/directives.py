"""The directives `[noctx]` and `[fix]`, and the prompts that get no pointers."""

from ctxsieve.core.text import composed

_MIN_LENGTH = 15
_FIX_PREFIXES = ("fix:", "bug:", "refactor:", "replace:")


def question_of(prompt: str) -> str:
    """What the hook searches for; '' if it leaves the prompt alone."""
    return "" if _is_short(prompt) else without_directives(prompt)


def _is_short(prompt: str) -> bool:
    """A Hangul syllable counts as three characters, since it says about as much."""
    text = composed(prompt.strip()[: 3 * _MIN_LENGTH])
    return len(text) + 2 * sum("가" <= c <= "힣" for c in text[:_MIN_LENGTH]) < _MIN_LENGTH


def without_directives(prompt: str) -> str:
    """The prompt without its directives; '' for a slash command or with `[noctx]`."""
    text = prompt.strip()
    first = text.split(None, 1)[0] if text else ""
    is_command = first.startswith("/") and first.count("/") == 1 and "." not in first
    if is_command or "[noctx]" in text.lower():
        return ""
    return text.replace("[fix]", " ").replace("[FIX]", " ")


def is_fix(prompt: str) -> bool:
    lower = prompt.strip().lower()
    return "[fix]" in lower or lower.startswith(_FIX_PREFIXES)
