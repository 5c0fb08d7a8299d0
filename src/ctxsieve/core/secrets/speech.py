"""Secrets that a person hands over in a sentence."""

import re

from ctxsieve.core.secrets import values


def mask(text: str, names: list[str], replacement: str) -> str:
    pattern = (
        rf"(?i)((?<![a-z])(?:{'|'.join(names)})(?:(?: for \S{{1,80}}(?: \S{{1,80}})?)? is:?| ?[:=]|[은는이가])"
        r" *[`'\"]?)"
        r"([!#-&(-_a-~]{5,200}[!#-&(*+/-:<-_a-~])"
    )
    return re.sub(pattern, lambda found: found[1] + replacement if _is_secret(found[2]) else found[0], text)


def _is_secret(word: str) -> bool:
    is_code = any(mark in word for mark in ("(", "/", "[ctx", "::")) or values.is_stand_in(word.encode())
    return not is_code and any(map(str.isdigit, word))
