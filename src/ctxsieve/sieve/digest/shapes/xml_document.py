"""An XML document."""

from collections import Counter
from itertools import islice

from ctxsieve.core.formatting import shorten
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest import severity
from ctxsieve.sieve.digest.selection import FAILURE, NOTABLE, SUMMARY, LineSelection, indent_of

_MAX_PIECES = 20_000  # of markup that are looked at one by one
_ELEMENT = lazy(r"<([A-Za-z_][\w:.-]*)")
_NOT_MARKUP = lazy(r"(?s)<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)")


def mark(selection: LineSelection) -> bool:
    """Which elements there are, the outer ones, and those that report errors. The rest is treated as a log."""
    if not selection.text[:200].lstrip().startswith("<") or not selection.lines[-1].rstrip().endswith(">"):
        return False
    tags = Counter(_ELEMENT.findall(_NOT_MARKUP.sub("", selection.text) if "<!" in selection.text else selection.text))
    if selection.complete:
        tally = ", ".join(f"{shorten(tag, 60)} {count:,}" for tag, count in tags.most_common(12))
        selection.note(SUMMARY, f"XML elements: {tally}")
    lines = selection.lines
    opening = [(i, found[1]) for i, line in enumerate(lines) if (found := _ELEMENT.match(line.lstrip()))]
    error_tags = {tag for tag in tags if severity.severity(tag) >= severity.ERROR}
    for position, (index, tag) in enumerate(opening):
        if position and tag in error_tags:
            selection.keep(FAILURE, opening[position - 1][0], index, width=280, kind=f"{tag} elements")
            selection.claim([index])
        elif tags[tag] == 1:
            selection.keep(SUMMARY if position == 0 else NOTABLE + indent_of(lines[index]) * 0.1, index)
    text = selection.text
    for found in islice((f for f in _ELEMENT.finditer(text) if f[1] in error_tags), _MAX_PIECES if error_tags else 0):
        parent = text.rfind("<", 0, found.start())
        if "\n" not in text[parent : found.start()]:  # in the middle of a line
            excerpt = text[parent : parent + 400].partition(f"</{found[1]}")[0]
            selection.note(FAILURE, shorten(excerpt, 300), kind=f"{found[1]} elements")
    return True
