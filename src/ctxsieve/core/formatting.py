"""Sizes, ages and counts in words, and text cut to a size."""

import time
from collections.abc import Sequence

DAY = 86_400  # seconds


def byte_size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode(errors="replace"))


def fit(text: str, size: int) -> str:
    """The longest start of `text` that takes at most `size` bytes; never cut inside a character."""
    return text[:size].encode(errors="replace")[:size].decode(errors="ignore")


def common_start(texts: Sequence[str]) -> str:
    first = min(texts, default="")
    last = max(texts, default="")
    return next((first[:index] for index, (a, b) in enumerate(zip(first, last, strict=False)) if a != b), first)


def shorten(text: str, width: int) -> str:
    """`text` on one line of at most `width` characters, ending in … if it was cut."""
    text = " ".join(text[: width * 8].split())
    return text if len(text) <= width else text[: width - 1] + "…"


def printable(text: str) -> str:
    """`text` with a space for each character that could move a terminal's cursor or change its state."""
    return text if text.isprintable() else "".join(char if char.isprintable() else " " for char in text)


def human_size(size: float) -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("KB", 1e3)):
        if abs(size) >= scale:
            return f"{size / scale:.1f} {unit}"
    return f"{size:.0f} B"


def age(created: float) -> str:
    minutes = int(max(0.0, time.time() - created) // 60)
    for unit, length in (("d", 1440), ("h", 60), ("min", 1)):
        if minutes >= length:
            return f"{minutes // length} {unit} ago"
    return "just now"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some(names: list[str], size: int, separator: str = ", ") -> str:
    """As many of `names` as fit in `size` characters, and how many do not."""
    used = 0
    for shown, name in enumerate(names):
        used += len(name) + len(separator)
        if used > size and shown:
            return f"{separator.join(names[:shown])} +{len(names) - shown:,} more"
    return separator.join(names)
