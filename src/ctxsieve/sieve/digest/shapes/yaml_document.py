"""YAML documents."""

from ctxsieve.core.formatting import shorten
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest.selection import COMMON, DETAIL, FAILURE, NOTABLE, LineSelection

_YAML_LINE = lazy(r"\s*(?:(?:- +)?[\w\"'./$@{}-]+:(?: |$)|- |#|---)")
_MAX_KEYS = 3000
_IDENTITY = lazy(r"(kind|  name|  namespace): +(\S+)")


def mark(selection: LineSelection) -> bool:
    """What each document is, if there are several; and its outer keys. The rest is treated as a log."""
    lines = selection.lines
    sample = selection.sample()
    nested = sum(line[0] == " " for line in sample)
    share = 0.7 if "\napiVersion: " in selection.text else 0.9  # manifests hold scripts and other blocks of text
    if sum(bool(_YAML_LINE.match(line)) for line in sample) < len(sample) * share or nested * 3 < len(sample):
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
    _mark_keys(selection, DETAIL if sum(map(len, kinds.values())) < 2 else NOTABLE)
    return True


def _mark_keys(selection: LineSelection, rank: float) -> None:
    """A key ranks lower for each level above it and each key before it, so a wide section cannot crowd out the rest."""
    parents = [[-1, rank]]  # each open key's indentation, and the rank of its next child
    for index in selection.unclaimed()[:_MAX_KEYS]:
        line = selection.lines[index]
        indent = len(line) - len(line.lstrip(" -"))
        while parents[-1][0] >= indent:
            parents.pop()
        own_rank = parents[-1][1]
        parents[-1][1] += 0.02
        parents.append([indent, own_rank + 0.15])
        if own_rank < COMMON and not line.lstrip().startswith("#") and not line.endswith(":"):
            selection.keep(own_rank, index, width=140)
