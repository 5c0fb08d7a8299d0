"""A block that ctx keeps up to date inside somebody's markdown file. Every other byte stays as it is."""

import os
import re

from ctxsieve.core import files
from ctxsieve.core.errors import CtxError
from ctxsieve.core.text import WIDE, encoding_of


def put(path: str, name: str, text: str) -> bool:
    """Make `text` the block called `name`, which is added at the end if there is none. Did the file change?"""
    is_new = not os.path.exists(path)
    with open(path, "a+b" if is_new else "rb") as file:  # a new file gets the user's usual mode
        before = file.read()
    found = encoding_of(before)
    codec, errors = (found, "surrogatepass") if found in WIDE else ("utf-8", "surrogateescape")
    try:
        if found not in WIDE and not text.isascii():
            before.decode()  # UTF-8 inside another encoding would spoil both
        after = spliced(before.decode(codec, errors), name, text).encode(codec, errors)
    except UnicodeError:
        raise CtxError(f"{path} was left alone: it is not UTF-8. Save it as UTF-8 first.") from None
    except CtxError as error:
        raise CtxError(f"{path} was left alone: {error}") from None
    if after != before:
        files.replace_file(path, after)
    return after != before


def without(document: str, name: str) -> str:
    """`document` without the block and the blank line that was put before it."""
    if name not in document or (emptied := spliced(document, name, "\0")).startswith(document.rstrip()):
        return document
    inside = emptied.index("\0")
    before = emptied[: emptied.rfind("<!--", 0, inside)]
    after = emptied[emptied.index("-->", inside) + 3 :].removeprefix("\r").removeprefix("\n")
    is_spaced = not after and before.endswith(("\n\n", "\n\r\n"))
    return (before[:-1].removesuffix("\r") if is_spaced else before) + after


def spliced(document: str, name: str, text: str) -> str:
    """`document` with `text` as the block called `name`."""
    begin, end = f"<!-- ctx {name}: begin -->", f"<!-- ctx {name}: end -->"
    # Any line that starts like a marker counts, so that a mangled one is refused and not taken for the user's text.
    marker = re.compile(rf"^[\ufeff \t]*(<!--[ \t]*ctx[ \t]+{re.escape(name)}\b[^\r\n]*)", re.MULTILINE | re.IGNORECASE)
    if marker.search(text):
        raise CtxError("the new text holds one of the block's own markers. Take it out of its source.")
    newline = "\r\n" if document[: document.find("\n") + 1].endswith("\r\n") else "\n"
    body = "\n".join([begin, text, end]).replace("\n", newline)
    found = list(marker.finditer(document))
    if not found:
        if document not in ("", "\ufeff") and not document.endswith(newline * 2):
            document += newline if document.endswith("\n") else newline * 2
        return document + body + newline
    if [match[1].rstrip() for match in found] != [begin, end]:
        lines = ", ".join(str(document.count("\n", 0, match.start()) + 1) for match in found)
        raise CtxError(f"its markers are damaged (line {lines}). It needs one {begin} and then one {end}, or neither.")
    return document[: found[0].start(1)] + body + document[found[1].start(1) + len(end) :]
