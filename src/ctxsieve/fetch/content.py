"""What a response holds, and its text."""

from __future__ import annotations

import codecs
import json
import re

from ctxsieve.core import text as decoding
from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import shorten

_UNREADABLE = re.compile(
    r"(image|audio|video|font)/(?!svg|mp2t)"  # servers take TypeScript for MPEG transport streams
    r"|application/(x-)?(pdf|zip|gzip|tar|bzip2?|xz|zstd|7z|rar|wasm|msword|epub|java-archive|vnd\.(openxml|ms-|oasis))"
)
_SIGNATURES = {b"%PDF-": "a PDF", b"PK\3\4": "a zip archive", b"\x1f\x8b": "a gzip archive", b"\x89PNG": "an image"}
_ADVICE = "Only HTML, JSON and text can be read; download it and convert it to text first."
_DECLARED = re.compile(rb"""(?:<meta\s[^<>]*?charset|<\?xml\s[^<>]*?encoding)\s*=\s*["']?\s*([\w-]+)""", re.IGNORECASE)
# On the web these labels stand for a larger character set than the codec of that name, or Python lacks the name.
_CODECS = {
    "cp949": "euc_kr windows-949 x-windows-949 ks_c_5601-1989",
    "cp932": "shift_jis windows-31j x-sjis",
    "gb18030": "gb2312 gbk x-gbk",
    "big5hkscs": "big5",
    "cp1252": "iso8859-1",
    "cp1254": "iso8859-9",
    "cp874": "tis-620 iso8859-11 windows-874",
}
# These say nothing about bytes above 127, or are not character sets.
_NO_CODEC = ("ascii", "idna", "punycode", "unicode-escape", "raw-unicode-escape", "utf-7", "undefined")
_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|\{\s*\}|\[\s*\]|[][{},:]|[^][{},:"\s]+')
MAX_JSON_TOKENS = 4_000_000
MAX_INDENT = 32


def check_type(media_type: str) -> None:
    if _UNREADABLE.match(media_type):
        raise CtxError(f"Cannot read {shorten(media_type, 80)}. {_ADVICE}")


def decode(body: bytes, charset: str | None, markup: bool) -> str:
    """`body` as text. A byte-order mark decides, else the header, else the markup's own word, else a guess."""
    for signature, name in _SIGNATURES.items():
        if body.startswith(signature):
            raise CtxError(f"Cannot read {name}. {_ADVICE}")
    codec = "utf-8" if body.startswith(codecs.BOM_UTF8) else decoding.wide_encoding(body) or _codec(charset)
    if not (codec or "").startswith(("utf-16", "utf-32")) and decoding.is_binary(body):
        raise CtxError(f"Cannot read binary data. {_ADVICE}")
    if not codec and markup and (declared := _DECLARED.search(body[: decoding.SAMPLE_BYTES])):
        # A label that could be read as ASCII is wrong to claim UTF-16.
        codec = _codec(re.sub(r"(?i)utf-?(16|32).*", "utf-8", declared[1].decode()))
    return body.decode(codec, "replace").removeprefix("\ufeff") if codec else decoding.decode(body)


def pretty_json(text: str) -> str | None:
    """`text` indented, or None if it is not JSON. It is respaced, not rebuilt, so numbers and repeated keys survive."""
    try:
        json.loads(text, parse_int=str)
    except (ValueError, RecursionError):
        return None
    parts: list[str] = []
    depth = 0
    for match in _JSON_TOKEN.finditer(text):
        token = match[0]
        if token in ("{", "[", ","):
            depth += token != ","
            token += "\n" + "  " * min(depth, MAX_INDENT)
        elif token in ("}", "]"):
            depth -= 1
            token = "\n" + "  " * min(depth, MAX_INDENT) + token
        elif token == ":":
            token = ": "
        elif "\\u" in token:
            # Half a surrogate pair stays escaped.
            token = json.dumps(json.loads(token), ensure_ascii=False).encode(errors="backslashreplace").decode()
        parts.append(token)
        if len(parts) > MAX_JSON_TOKENS:
            return text
    return "".join(parts)


def _codec(label: str | None) -> str | None:
    name = (label or "").strip().lower()
    try:
        name = codecs.lookup(name).name
        b"a".decode(name, "replace")  # fails for the likes of base64
    except (LookupError, ValueError):
        return next((codec for codec, labels in _CODECS.items() if name in labels.split()), None)
    if name in _NO_CODEC:
        return None
    return next((codec for codec, labels in _CODECS.items() if name in labels.split()), name)
