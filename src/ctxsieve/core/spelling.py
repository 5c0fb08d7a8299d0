"""The same text or file name, as different systems spell it."""

from __future__ import annotations


def composed(text: str) -> str:
    """With Hangul and accents as whole characters. macOS often saves them in pieces."""
    if text.isascii():
        return text
    import unicodedata

    return unicodedata.normalize("NFC", text)


def caseless(text: str) -> str:
    return composed(text).casefold()


def line_end(text: str) -> str:
    """What ends the first line, and so the others."""
    first, feed, _ = text.partition("\n")
    if "\r" in (first.rstrip("\r") if feed else first):
        return "\r"
    return "\r\n" if first.endswith("\r") else "\n"


def with_line_feeds(text: str) -> str:
    """With each line ended by a line feed alone. A stray carriage return ends no line, as for `grep -n`."""
    if "\r" not in text:
        return text
    if line_end(text) == "\r":
        return text.replace("\r\n", "\n").replace("\r", "\n")
    return "\n".join([line.rstrip("\r") for line in text.split("\n")])
