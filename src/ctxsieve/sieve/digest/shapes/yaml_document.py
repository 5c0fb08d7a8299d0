"""YAML documents."""

from ctxsieve.core.formatting import shorten
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest.selection import COMMON, DETAIL, FAILURE, LineSelection, indent_of

_BUDGET = 1900
_YAML_LINE = lazy(r"\s*(?:(?:- +)?[\w\"'./$@{}-]+:(?: |$)|- |#|---)")
_YAML_RANKS = (DETAIL - 0.1, DETAIL + 0.05, COMMON)  # by depth
_IDENTITY = lazy(r"(kind|  name|  namespace): +(\S+)")


def mark(selection: LineSelection) -> bool:
    """What each document is, if there are several; else the outer keys. The rest is treated as a log."""
    lines = selection.lines
    sample = selection.sample()
    nested = sum(line[0] == " " for line in sample)
    if sum(bool(_YAML_LINE.match(line)) for line in sample) < len(sample) * 0.9 or nested * 3 < len(sample):
        return False
    if not any(line.endswith(":") for line in lines[:50]):
        return False
    selection.keeps_indent = True
    documents: list[dict[str, str]] = [{}]
    for line in lines:
        if line.startswith("---"):
            documents.append({})
        elif found := _IDENTITY.match(line):
            documents[-1].setdefault(found[1].strip(), found[2])
    kinds: dict[str, list[str]] = {}
    for document in documents:
        if "kind" in document:
            where = f" in {document['namespace']}" if "namespace" in document else ""
            kinds.setdefault(document["kind"] + where, []).append(document.get("name", "?"))
    for kind, names in kinds.items():
        selection.note(FAILURE, f"{kind} ({len(names)}): {shorten(', '.join(names), 400)}", kind="kinds of document")
    if sum(map(len, kinds.values())) < 2:
        selection.budget = _BUDGET
        depths = sorted({indent_of(line) for line in lines if line.strip()})[:3]
        for index in selection.unclaimed():
            if (indent := indent_of(lines[index])) in depths and lines[index].lstrip()[0] != "#":
                selection.keep(_YAML_RANKS[depths.index(indent)] + index * 1e-6, index, width=100)
    return True
