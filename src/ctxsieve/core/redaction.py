"""The one redactor. Everything that ctx stores or logs passes through it first.

It works on bytes, so text that holds no secret comes out byte for byte, and it never adds or removes a line.
"""

from __future__ import annotations

import re

from ctxsieve.core.patterns import lazy

MASK = "[ctx-masked-secret]"
_MASK = MASK.encode()

# Literals that must be present, and the pattern to run if one is. Group 1, if any, is kept.
_TOKENS: tuple[tuple[tuple[bytes, ...], bytes], ...] = (
    ((b"ghp_", b"gho_", b"ghu_", b"ghs_", b"ghr_"), rb"gh[pousr]_[A-Za-z0-9]{20,}"),
    ((b"github_pat_",), rb"github_pat_\w{22,}"),
    ((b"glpat-",), rb"glpat-[\w-]{20,}"),
    ((b"AKIA", b"ASIA"), rb"A[KS]IA(?<![A-Z0-9]{5})[A-Z0-9]{16}(?![A-Za-z0-9])"),
    ((b"sk-",), rb"sk-(?<![A-Za-z0-9-]sk-)(?:(?:ant|proj)-[\w-]{16,}|(?=[\w-]{0,40}\d)[\w-]{0,12}\w{20,})"),
    ((b"k_live_", b"k_test_"), rb"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}"),
    ((b"xox",), rb"xox[abeprs]-[A-Za-z0-9-]{10,}"),
    ((b"hooks.slack",), rb"(hooks\.slack\.com/services/)[\w/]{20,}"),
    ((b"AIza",), rb"AIza[\w-]{35}"),
    ((b"ya29.",), rb"ya29\.[\w-]{20,}"),
    ((b"npm_",), rb"npm_[A-Za-z0-9]{36}"),
    ((b"pypi-Ag",), rb"pypi-Ag[\w-]{30,}"),
    ((b"hf_",), rb"hf_(?<!\whf_)[A-Za-z0-9]{30,}"),
    ((b"SG.",), rb"SG\.[\w-]{20,40}\.[\w-]{30,}"),
    ((b".eyJ",), rb"eyJ(?<![\w-]eyJ)[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*"),
    ((b"://",), rb"(://[^\s/:@\"'<>]{0,128}:)(?![$*{<\[%])[^\s/@\"'<>]{1,256}(?=@)"),
    ((b"://",), rb"(://)(?=[\w-]{0,64}\d)[\w-]{20,256}(?=@)"),
    ((b"earer ",), rb"([Bb]earer )(?=[\w.~+/-]{0,64}\d)[\w.~+/-]{12,}=*"),
    (
        (b"uthorization",),
        rb"(uthorization[\"']?[:=] ?[\"']?(?:[Bb]asic|[Bb]earer|[Tt]oken) )[\w.~+/-]{8,}=*",
    ),
    ((b"curl ",), rb"(curl [^\n]{0,200}?(?:-u|--user) [\"']?[^\s:]{1,64}:)(?!\$)[^\s\"']+"),
)

_KEY_BEGINS = b"PRIVATE KEY"
_PRIVATE_KEY = lazy(
    rb"(-----BEGIN [A-Z ]{0,24}PRIVATE KEY[A-Z ]{0,8}-----)(.{0,12000}?)(?=-----(?:END|BEGIN) |\Z)|"
    rb"(-----BEGIN [A-Z ]{0,24}PRIVATE KEY[A-Z ]{0,8}-----)([\sA-Za-z0-9+/=]+)",
    re.DOTALL,
)
_KEY_MATERIAL = lazy(rb"(?<!\\)[A-Za-z0-9+/]{32,}=*|^[A-Za-z0-9+/]{2,}=+(?=\r?$)", re.MULTILINE)

# A value is also a secret because of the name that it is given.
_NAMES = b"token secret passw _pass _pwd credential _key -key ikey tkey skey ekey".split()
_COLOUR = rb"(?:\x1b\[[0-9;]*[mK])*"
_ASSIGNED = lazy(
    rb"(?P<rest>(?:ord|d|s|_key_base)?)" + _COLOUR + rb"\\?[\"']?(?P<sign> ?[=:] ?| )(?P<quote>\\?[\"'])?"
    rb"(?P<value>(?(quote)[^\"'\\\r\n]{1,512}|[^\s\"'\\,;&<>(){}\[\]\x1b]{1,512}(?![(\[])))",
    re.IGNORECASE,
)
_NAME_BYTES = bytes(c for c in range(128) if chr(c).isalnum()) + b"_.-"
_SECRET_KEY = lazy(rb"(?:api|secret|access|private|signing|encryption|account|auth|master)[_-]?key$")
_HARMLESS_NAME = lazy(rb"(?:page|next|continuation|sync|max|num|bos|eos|pad|unk|cancel\w*)[_-]?token$")
_NO_SECRET = lazy(
    rb"(?i)[$<{%*/~]|\[ctx-|\.\.?/|(?:true|false|null|none|nil|yes|no|on|off|undefined|redacted|required)$"
)
_REFERENCE = lazy(rb"[A-Za-z_]+(?:\.[A-Za-z_]\w*)+$|[A-Z]+(?:_[A-Z]+)+$")
_HEX = b"0123456789abcdef"
_DIGITS = frozenset(b"0123456789")


def redact(data: bytes) -> bytes:
    """`data` with each recognised secret replaced by MASK."""
    # The dozens of literals are looked for in a sketch, which for repetitive output is far shorter.
    sketch = b"\n".join(set(data.translate(None, _HEX).split(b"\n")))
    if _KEY_BEGINS in sketch:
        data = _PRIVATE_KEY.sub(lambda m: (m[1] or m[3]) + _KEY_MATERIAL.sub(_MASK, m[2] or m[4] or b""), data)
    for literals, pattern in _TOKENS:
        if any(literal.translate(None, _HEX) in sketch for literal in literals):
            compiled = re.compile(pattern)
            data = compiled.sub(rb"\1" + _MASK if compiled.groups else _MASK, data)
    pieces, done = [], 0
    for start, end in sorted(_named_values(data, sketch)):
        if start >= done:
            pieces += [data[done:start], _MASK]
            done = end
    return b"".join([*pieces, data[done:]]) if pieces else data


def redact_text(text: str) -> str:
    return redact(text.encode(errors="replace")).decode(errors="replace")


def open_key_start(data: bytes) -> int:
    """Where a private key begins that `data` does not finish, or -1. A stream must not be cut there."""
    start = data.rfind(b"-----BEGIN ", max(0, len(data) - 12000))
    return start if start >= 0 and b"-----END " not in data[start:] else -1


def _named_values(data: bytes, sketch: bytes) -> list[tuple[int, int]]:
    sketch = sketch.lower().translate(None, _HEX)
    names = [name for name in _NAMES if name.translate(None, _HEX) in sketch]
    lower, spans = data.lower() if names else b"", []
    for name in names:
        at = lower.find(name)
        while at >= 0:
            at += len(name)
            if (found := _ASSIGNED.match(data, at)) and _is_secret(data, found):
                spans.append(found.span("value"))
            at = lower.find(name, at)
    return spans


def _is_secret(data: bytes, found: re.Match[bytes]) -> bool:
    """Judge `name = value`. Code and prose use the same names, and masking those would hide facts."""
    end, value, sign = found.end("rest"), found["value"], found["sign"]
    before = data[max(0, end - 48) : end]
    name = before[len(before.rstrip(_NAME_BYTES)) :]
    if sign == b" " and not name.startswith(b"--"):
        return False
    lower = name.lower()
    if (lower.endswith(b"key") and not _SECRET_KEY.search(lower)) or _HARMLESS_NAME.search(lower):
        return False
    if _NO_SECRET.match(value) or value.startswith(b"="):
        return False
    password = b"pass" in lower or b"pwd" in lower
    if lower.endswith((b"s", b"pass")) and not password and b"credential" not in lower:
        return False  # "tokens: 12", "secrets: inherit"
    if name.isupper() and sign == b"=":  # an environment variable
        return password or not value.isdigit() or len(value) > 7
    if _REFERENCE.match(value) or lower.endswith(b"_pass"):
        return False
    has_digit = not _DIGITS.isdisjoint(value)
    if password:
        return len(value) >= 4 and b" " not in value and (has_digit or bool(found["quote"]) or sign == b" ")
    return b" " not in value and (len(value) >= 8 and has_digit and not value.isdigit())
