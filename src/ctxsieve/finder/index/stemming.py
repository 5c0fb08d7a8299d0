"""Turning text into the index's terms: words and the parts of identifiers, without their endings."""

from functools import lru_cache
from itertools import chain

from ctxsieve.core import tokens

# An ending, its replacement, and how many letters must come before it. The first that fits is used.
_ENDINGS = (
    *(("ization", "iz", 3), ("isation", "iz", 3), ("ification", "ify", 3), ("ibility", "ibl", 3)),
    *(("ability", "", 4), ("uration", "ur", 4), ("ation", "at", 3), ("ssion", "ss", 3), ("ction", "ct", 3)),
    *(("ption", "pt", 3), ("ution", "ut", 3), ("etion", "et", 3), ("ment", "", 5), ("able", "", 4)),
    *(("ator", "at", 4), ("ctor", "ct", 4), ("ier", "y", 4), ("ied", "y", 2), ("ing", "", 3), ("ed", "", 3)),
    *(("er", "", 4), ("ly", "", 5)),
)
_ANY_ENDING = tuple(ending for ending, _, _ in _ENDINGS)
_UNINFLECTED = frozenset("string header thing embed speed order other number buffer filter member server".split())


@lru_cache(maxsize=200_000)
def stem(token: str) -> str:
    """Cruder than Porter's, but it joins the forms that code uses: parse, parser and parsing; validate, validator."""
    if len(token) < 4 or not (token.isascii() and token.isalpha()):
        return token
    if token.endswith("s") and not token.endswith(("ss", "us", "is")):
        token = token[:-3] + "y" if token.endswith("ies") and len(token) > 4 else token[:-1]
    for ending, replacement, min_length in _ENDINGS if token.endswith(_ANY_ENDING) else ():
        if token.endswith(ending) and len(token) - len(ending) >= min_length and token not in _UNINFLECTED:
            token = token[: -len(ending)] + replacement
            if not replacement and len(token) > 3 and token[-1] == token[-2] and token[-1] not in "lsfz":
                token = token[:-1]  # logged, logger
            elif ending in ("ing", "ed") and token.endswith("er"):
                return stem(token)  # rendering, as render
            break
    return token.removesuffix("e") if len(token) > 3 else token


@lru_cache(maxsize=200_000)
def word_terms(word: str) -> tuple[str, ...]:
    """For an identifier, the term for the whole of it comes before those for its parts."""
    is_noise = len(word) > 60 or (word[0].isdigit() and len(word) > 4)
    return () if is_noise else tuple(stem(token) for token in tokens.word_tokens(word) if len(token) > 1)


def terms(text: str) -> list[str]:
    return list(chain.from_iterable(map(word_terms, tokens.words(text))))


def folded(name: str) -> str:
    """One form for get_user, getUser and GetUser."""
    return name.lower().replace("_", "")
