"""A quick 63-bit fingerprint, for telling texts apart. It is no defence against a forger."""

import zlib


def fingerprint(text: str) -> int:
    data = text.encode(errors="replace")
    return (zlib.adler32(data) & 0x7FFFFFFF) << 32 | zlib.crc32(data)
