"""Decoding bytes, and normalising the Unicode form and the line ends of text."""

import codecs

SAMPLE_BYTES = 8192
WIDE = ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
_UNICODE = ("utf-8", "utf-16", "utf-32", *WIDE)
_LIKELY = (*_UNICODE, "cp949", "cp1252")  # for a word or two, which would fit dozens of encodings
_FEW_BYTES = 16
# By the system's code page, what else is likely: that page, and the one that its console programs write.
_LOCAL = {
    "cp874": ("cp874",),
    "cp932": ("cp932",),
    "cp936": ("gbk",),
    "cp949": ("cp949",),
    "cp950": ("big5",),
    "cp1250": ("cp1250", "cp852"),
    "cp1251": ("cp1251", "cp866"),
    "cp1252": ("cp1252",),  # beside cp850, the library would read café as cafÚ
    "cp1253": ("cp1253", "cp737"),
    "cp1254": ("cp1254", "cp857"),
    "cp1255": ("cp1255", "cp862"),
    "cp1256": ("cp1256", "cp720"),
    "cp1257": ("cp1257", "cp775"),
}
_CONTROLS = bytes(set(range(32)) - set(b"\a\b\t\n\v\f\r\x1b"))


def decode(data: bytes) -> str:
    """A whole file as text, without its byte-order mark."""
    return data.decode(encoding_of(data), "replace").removeprefix("\ufeff")


def encoding_of(data: bytes) -> str:
    """The codec of `data`. It names the byte order, so text that is encoded with it can be appended."""
    sample = data[:SAMPLE_BYTES]
    has_nul = b"\0" in sample
    if is_mostly_utf8(data) and not (has_nul and data.isascii()):  # English in UTF-16 is ASCII and NULs
        return "utf-8"  # chardet is slow to import, and reads only the start
    import locale

    import chardet

    local = () if has_nul else _LOCAL.get(locale.getencoding(), ())
    if has_nul:
        candidates: tuple[str, ...] | None = _UNICODE
    else:
        # ASCII words say nothing about the encoding, and would drown the few that do.
        words = b" ".join(dict.fromkeys(word for word in data.split() if not word.isascii()))
        sample = words if data.startswith(words[:2]) else b" " + words  # a later word is no byte-order mark
        candidates = (*_LIKELY, *local) if _non_ascii_count(sample) < _FEW_BYTES else None
    found = chardet.detect(
        sample,
        encoding_era=chardet.EncodingEra.ALL & ~chardet.EncodingEra.MAINFRAME,
        include_encodings=candidates,
        no_match_encoding=local[0] if local else "utf-8",
        prefer_superset=True,
    )
    codec = codecs.lookup(found["encoding"] or "utf-8").name.removesuffix("-sig")
    if codec in ("utf-16", "utf-32"):
        return codec + ("-le" if sample[0] == 0xFF else "-be")
    return codec


def is_mostly_utf8(data: bytes) -> bool:
    """Is `data` UTF-8, but for a few bytes at most? Tools such as `cut` and `head -c` split characters."""
    invalid = len(data) - len(data.decode(errors="ignore").encode())
    return not invalid or invalid * 8 < _non_ascii_count(data)


def _non_ascii_count(data: bytes) -> int:
    return len(data) - len(data.decode("ascii", "ignore"))


def is_plain(data: bytes) -> bool:
    """Can a model read `data` as it is?"""
    return b"\0" not in data and data.decode(errors="ignore").encode() == data


def is_binary(data: bytes) -> bool:
    """Does `data` start with more kinds of control bytes than any text would?"""
    head = data[:SAMPLE_BYTES]
    controls = len(head) - len(head.translate(None, _CONTROLS))
    has_many = controls * 20 > len(head) and (controls * 3 > len(head) or len(set(head) & set(_CONTROLS)) > 4)
    return has_many and not (b"\0" in head and encoding_of(head) in WIDE)


def ends_lines_with_returns(head: bytes) -> bool:
    """Is a carriage return alone what ends the lines of narrow text? A quoted cell may still hold a line feed."""
    if b"\r" not in head:
        return False
    unquoted = b"".join(head.rstrip().split(b'"')[::2])
    return b"\n" not in unquoted and unquoted.count(b"\r") > head.count(b"\n") // 4 + 2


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
