"""Decoding bytes, and normalising the Unicode form and the line ends of text."""

import codecs
import os

SAMPLE_BYTES = 8192
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_UNSURE = 0.1
_OF_LANGUAGE = {"ko_": "cp949", "ja_": "cp932", "zh_CN": "cp936", "zh_TW": "cp950"}
_CONTROLS = bytes(set(range(32)) - set(b"\a\b\t\n\v\f\r\x1b"))


def wide_encoding(head: bytes) -> str | None:
    """The UTF-16 or UTF-32 codec of a stream that starts with `head`, or None if it is neither."""
    head = head[:SAMPLE_BYTES]
    for mark, codec in _MARKS:
        # A text that only happens to start with these two bytes has its line ends without a NUL.
        if head.startswith(mark) and (b"\0" in head or b"\n" not in head):
            return codec
    if b"\0" not in head:
        return None
    guess = _guess(head)
    return guess if guess in ("utf-16-le", "utf-16-be") else None


def is_binary(head: bytes) -> bool:
    """Does narrow (not UTF-16) data hold more kinds of control bytes than any text would?"""
    head = head[:SAMPLE_BYTES]
    controls = len(head) - len(head.translate(None, _CONTROLS))
    return controls * 20 > len(head) and (controls * 3 > len(head) or len(set(head) & set(_CONTROLS)) > 4)


def ends_lines_with_returns(head: bytes) -> bool:
    """Is a carriage return alone what ends the lines of narrow text? A quoted cell may still hold a line feed."""
    if b"\r" not in head:
        return False
    unquoted = b"".join(head.rstrip().split(b'"')[::2])
    return b"\n" not in unquoted and unquoted.count(b"\r") > head.count(b"\n") // 4 + 2


def legacy_encoding(data: bytes) -> str | None:
    """The codec of those lines of `data` that are not UTF-8; None if every line is."""
    if _is_utf8(data):
        return None
    odd = b"\n".join(line for line in data.split(b"\n") if not _is_utf8(line))[: SAMPLE_BYTES * 2]
    text = odd.decode(errors="replace")
    broken = text.count("\ufffd")
    if len(text) - len(text.encode("ascii", "ignore")) > 4 * broken:
        return "utf-8"  # UTF-8 with a few bad bytes
    guess = _guess(odd)
    # Line ends are found in the bytes, so only a codec that leaves ASCII alone will do.
    return guess if guess and b"a\n".decode(guess, "replace") == "a\n" else "utf-8"


def decode_lines(data: bytes, legacy: str | None) -> str:
    """Decode narrow data. Each line is UTF-8 if it can be, since programs of both kinds share one pipe."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        fallback = legacy or "utf-8"
        return "\n".join(line.decode("utf-8" if _is_utf8(line) else fallback, "replace") for line in data.split(b"\n"))


def decode(data: bytes) -> str:
    """A whole file as text, without its byte-order mark."""
    wide = wide_encoding(data)
    text = data.decode(wide, "replace") if wide else decode_lines(data, legacy_encoding(data))
    return text.removeprefix("\ufeff")


def is_plain(data: bytes) -> bool:
    """Can a model read `data` as it is?"""
    return b"\0" not in data and _is_utf8(data)


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def _guess(data: bytes) -> str | None:
    import chardet

    found = chardet.detect(data, prefer_superset=True)
    if found["confidence"] < _UNSURE and b"\0" not in data and (own := _users_own(data)):
        return own
    try:
        return codecs.lookup(found["encoding"]).name if found["encoding"] else None
    except LookupError:
        return None


def _users_own(data: bytes) -> str | None:
    """The codec of the user's language, if it can read `data`. A word or two fits too many for a guess."""
    import locale

    spoken = f"{os.environ.get('LC_ALL') or os.environ.get('LANG', '')} {locale.getencoding()}"
    own = next((codec for language, codec in _OF_LANGUAGE.items() if language in spoken or codec in spoken), None)
    return codecs.lookup(own).name if own and "\ufffd" not in data.decode(own, "replace") else None


def composed(text: str) -> str:
    """`text` in NFC, with Hangul and accents as whole characters. macOS often saves them in pieces."""
    if text.isascii():
        return text
    import unicodedata

    return unicodedata.normalize("NFC", text)


def caseless(text: str) -> str:
    return composed(text).casefold()


def line_end(text: str) -> str:
    """The line ending that `text` uses, judged by its first line."""
    first, feed, _ = text.partition("\n")
    if "\r" in (first.rstrip("\r") if feed else first):
        return "\r"
    return "\r\n" if first.endswith("\r") else "\n"


def with_line_feeds(text: str) -> str:
    """`text` with each line ended by a line feed alone. A stray carriage return ends no line, as for `grep -n`."""
    if "\r" not in text:
        return text
    if line_end(text) == "\r":
        return text.replace("\r\n", "\n").replace("\r", "\n")
    return "\n".join([line.rstrip("\r") for line in text.split("\n")])
