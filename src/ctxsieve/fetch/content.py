"""What a response holds, and its text."""

import codecs
import json
import re

import webencodings  # type: ignore[import-untyped]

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
    guess = decoding.encoding_of(body)
    codec = "utf-8" if body.startswith(codecs.BOM_UTF8) else guess if guess in decoding.WIDE else _codec(charset)
    if not (codec or "").startswith(("utf-16", "utf-32")) and decoding.is_binary(body):
        raise CtxError(f"Cannot read binary data. {_ADVICE}")
    if not codec and markup and (declared := _DECLARED.search(body[: decoding.SAMPLE_BYTES])):
        # A label that could be read as ASCII is wrong to claim UTF-16.
        codec = _codec(re.sub(r"(?i)utf-?(16|32).*", "utf-8", declared[1].decode()))
    return body.decode(codec or guess, "replace").removeprefix("\ufeff")


def pretty_json(text: str) -> str | None:
    """`text` indented, or None if it is not JSON. Only the spacing changes, so numbers and repeated keys survive."""
    try:
        json.loads(text, parse_int=str)
    except (ValueError, RecursionError):
        return None
    parts: list[str] = []
    depth = 0
    for match in _JSON_TOKEN.finditer(text):
        token = match[0]
        if token in ("{", "[", ","):
            if token != ",":
                depth += 1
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
    """The codec that a browser would use for a charset label, or else Python's codec of that name."""
    label = (label or "").strip().lower().removeprefix("x-")
    try:
        name = codecs.lookup(label).name  # Python knows spellings that browsers do not, such as latin-1
        b"a".decode(name, "replace")  # fails for the likes of base64
    except (LookupError, ValueError):
        name = None
    if name in _NO_CODEC:
        return None
    encoding = webencodings.lookup(name.replace("_", "-") if name else label)
    # Browsers refuse to read ISO-2022-KR and HZ, and take the vague label "unicode" for UTF-16.
    if encoding and not encoding.name.startswith(("replacement", "utf-16")):
        name = encoding.codec_info.name
    return "gb18030" if name == "gbk" else name  # browsers read GBK as its superset
