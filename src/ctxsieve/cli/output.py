"""Printing, always as UTF-8, whatever the locale."""

import errno
import json
import sys
from collections.abc import Iterable

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def write(chunks: Iterable[bytes]) -> int:
    """Print the chunks, and return how many bytes that was."""
    size = 0
    for chunk in chunks:
        try:
            size += sys.stdout.buffer.write(chunk)
            sys.stdout.buffer.flush()
        except OSError as error:
            if sys.platform == "win32" and error.errno == errno.EINVAL:  # how Windows reports a closed pipe
                raise BrokenPipeError from error
            raise
    return size


def say(text: str) -> int:
    return write([text.encode(errors="replace") + b"\n"])


def say_json(value: object) -> int:
    return say(json.dumps(value, ensure_ascii=False, indent=1))


def say_text_or_json(text: str, value: object, as_json: bool) -> int:
    return say_json(value) if as_json else say(text)


def warn(*texts: str) -> None:
    for text in texts:
        sys.stderr.buffer.write(f"ctx: {text}\n".encode(errors="replace"))
        sys.stderr.buffer.flush()
