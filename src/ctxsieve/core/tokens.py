"""The one tokenizer that every search uses, for both the text and the query.

An identifier gives itself and its parts. Korean, Japanese and Chinese give overlapping pairs of characters,
which finds two-character words and ignores particles without a dictionary.
"""

from functools import lru_cache

from ctxsieve.core.lazy_regex import lazy

MAX_TOKEN = 64
_CJK = "\u1100-\u11ff\u3005\u3040-\u30ff\u3130-\u318f\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"
_WORD = lazy(r"\w+")
_SCRIPT_RUN = lazy(f"[{_CJK}]+|[^{_CJK}]+")
_CJK_START = lazy(f"[{_CJK}]")
_PART = lazy(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_HEX = lazy(r"[0-9a-f]{7,}")
_TO_SPACES = bytes(c if chr(c).isalnum() or c == 95 else 32 for c in range(128)) + bytes(128)


def words(text: str) -> list[str]:
    """The runs of letters, digits and underscores in `text`, in one Unicode form."""
    if text.isascii():
        return text.encode().translate(_TO_SPACES).decode().split()
    import unicodedata

    return _WORD.findall(unicodedata.normalize("NFKC", text))


@lru_cache(maxsize=100_000)
def word_tokens(word: str) -> tuple[str, ...]:
    """The lower-case tokens of one word; for an identifier, the whole comes first."""
    if word.isascii():
        return _identifier(word)
    found: list[str] = []
    for run in _SCRIPT_RUN.findall(word):
        found += [run[i : i + 2] for i in range(max(1, len(run) - 1))] if is_cjk(run) else _identifier(run)
    return tuple(found)


def _identifier(word: str) -> tuple[str, ...]:
    whole = word.casefold().replace("_", "")[:MAX_TOKEN]
    if not whole:
        return ()
    if len(word) > 2 * MAX_TOKEN or word.isdigit() or (word.isalpha() and word.islower()) or _HEX.fullmatch(word):
        return (whole,)
    parts = [part.casefold() for part in _PART.findall(word)]
    is_random = len(parts) > 2 and word.islower() and word.isalnum()  # such as x7k2qa9
    return (whole, *parts) if len(parts) > 1 and not is_random else (whole,)


def tokens(text: str) -> list[str]:
    return [token for word in words(text) for token in word_tokens(word)]


def is_cjk(token: str) -> bool:
    return not token.isascii() and bool(_CJK_START.match(token))
