"""Restarting Python in UTF-8 mode, since hosts write paths as UTF-8 whatever the locale is."""

import os
import sys


def restart_in_utf8() -> None:
    """Become the same command in Python's UTF-8 mode, which children do not inherit. Windows never needs this."""
    options = sys.orig_argv[1 : len(sys.orig_argv) - len(sys.argv) + 1]
    os.execv(
        sys.executable, [*map(os.fsencode, [sys.executable, "-X", "utf8", *options]), *map(_as_typed, sys.argv[1:])]
    )


def _as_typed(argument: str) -> bytes:
    """The C library reads some stray bytes as control characters, which Python's codecs would not write back."""
    return b"".join(bytes([ord(char)]) if "\x80" <= char <= "\x9f" else os.fsencode(char) for char in argument)
