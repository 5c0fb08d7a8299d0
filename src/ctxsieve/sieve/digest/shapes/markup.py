"""Documents with a skeleton: browser snapshots, HTML, XML, markdown and YAML. The skeleton is kept."""

from __future__ import annotations

from collections import Counter
from itertools import islice

from ctxsieve.core.formatting import shorten
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest import severity
from ctxsieve.sieve.digest.selection import COMMON, DETAIL, FAILURE, NOTABLE, VERDICT, LineSelection, indent_of

_BUDGET = 1900
_MAX_PIECES = 20_000  # of markup that are looked at one by one

_ROLE = lazy(r"\s*(?:- '?|uid=\S+ )([A-Za-z]+)")
_ROLE_RANKS = {
    **dict.fromkeys(["alert", "alertdialog", "dialog", "status"], FAILURE + 0.0),
    "heading": FAILURE + 0.9,
    **dict.fromkeys(["textbox", "searchbox", "combobox", "button", "checkbox", "radio", "tab"], DETAIL + 0.2),
    "link": NOTABLE + 0.5,
}


def mark_snapshot(sheet: LineSelection) -> bool:
    """An accessibility tree: the page, its alerts, headings and controls."""
    sample = sheet.sample()
    if sum("[ref=" in line or line.lstrip().startswith("uid=") for line in sample) * 6 <= len(sample):
        return False
    sheet.budget = _BUDGET
    roles: Counter[str] = Counter()
    for index, line in enumerate(sheet.lines):
        role = found[1] if (found := _ROLE.match(line)) else ""
        roles[role] += 1
        if line.startswith("- Page "):
            sheet.keep(VERDICT, index)
        elif role in _ROLE_RANKS:
            rank = _ROLE_RANKS[role] + (roles[role] > 30) * 1.2 + roles[role] * 0.001
            below = [index + 1] if rank < FAILURE + 0.5 and line.endswith(":") and index + 1 < len(sheet.lines) else []
            sheet.keep(rank, index, *below, width=160, kind=f"{role}s")
        elif "[active]" in line or "[invalid]" in line or (not role and sheet.severity(index) >= severity.ERROR):
            sheet.keep(DETAIL, index)
    sheet.claim(range(len(sheet.lines)))
    return True


_HIDDEN = lazy(r"(?is)<(script|style|svg|nav|footer|noscript)\b.*?(?:</\1\s*>|\Z)|<!--.*?(?:-->|\Z)")
_BLOCK = lazy(r"(?i)<(title|h[1-6]|p|li|tr|pre|div|td|section|aside|blockquote|dt|dd)\b([^<>]*)>")
_TAG = lazy(r"<[^<>]*>")
_ELEMENT = lazy(r"<([A-Za-z_][\w:.-]*)")
_NOT_MARKUP = lazy(r"(?s)<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)")
_NOTICE = lazy(r"(?i)alert|warn|error|danger|caution|deprecat|important")


def mark_html(sheet: LineSelection) -> bool:
    """A page's title, headings, notices and opening paragraphs, as text with line numbers."""
    head = sheet.text[:2000].lower()
    if not sheet.complete or not ("<html" in head or "<!doctype html" in head) or "<" not in sheet.lines[-1][-99:]:
        return False
    import html

    sheet.budget = _BUDGET
    text = _HIDDEN.sub(lambda hidden: "\n" * hidden[0].count("\n"), sheet.text)
    found = (block for block in _BLOCK.finditer(text) if block[1].lower() != "td")
    blocks = list(islice(found, _MAX_PIECES))
    sheet.unlisted["blocks of text"] = sum(1 for _ in found)
    line, at, since_heading, noticed = 1, 0, 0, False
    for place, (block, end) in enumerate(zip(blocks, [b.start() for b in blocks[1:]] + [len(text)], strict=False)):
        line, at = line + text.count("\n", at, block.start()), block.start()
        tag, noticed = block[1].lower(), noticed or bool(_NOTICE.search(block[2]))
        words = " ".join(html.unescape(_TAG.sub(" ", text[block.end() : min(end, block.end() + 3000)])).split())
        if not words:
            continue
        if tag == "title" or (tag[0] == "h" and len(tag) == 2):
            rank, since_heading = (VERDICT if tag == "title" else FAILURE + 0.3 * int(tag[1])), 0
        else:
            since_heading += 1
            noticed = noticed or bool(_NOTICE.match(words))
            rank = FAILURE + 0.9 if noticed else DETAIL + 0.5 + since_heading * 0.3 + (len(words) < 40)
        sheet.note(rank + place * 0.0001, f"line {line} <{tag}> {shorten(words, 180)}", kind="blocks of text")
        noticed = False
    sheet.claim(range(sheet.text.count("\n", 0, sheet.text.find("<")), len(sheet.lines)))
    return True


def mark_xml(sheet: LineSelection) -> bool:
    """Which elements there are, the outer ones, and those that report trouble. The rest is left to repeat."""
    if not sheet.text[:200].lstrip().startswith("<") or not sheet.lines[-1].rstrip().endswith(">"):
        return False
    tags = Counter(_ELEMENT.findall(_NOT_MARKUP.sub("", sheet.text) if "<!" in sheet.text else sheet.text))
    if sheet.complete:
        sheet.note(
            VERDICT,
            "XML elements: " + ", ".join(f"{shorten(tag, 60)} {count:,}" for tag, count in tags.most_common(12)),
        )
    lines = sheet.lines
    opening = [(i, found[1]) for i, line in enumerate(lines) if (found := _ELEMENT.match(line.lstrip()))]
    alarming = {tag for tag in tags if severity.severity(tag) >= severity.ERROR}
    for place, (index, tag) in enumerate(opening):
        if place and tag in alarming:
            sheet.keep(FAILURE, opening[place - 1][0], index, width=280, kind=f"{tag} elements")
            sheet.claim([index])
        elif tags[tag] == 1:
            sheet.keep(VERDICT if place == 0 else NOTABLE + indent_of(lines[index]) * 0.1, index)
    text = sheet.text
    for found in islice((f for f in _ELEMENT.finditer(text) if f[1] in alarming), _MAX_PIECES if alarming else 0):
        parent = text.rfind("<", 0, found.start())
        if "\n" not in text[parent : found.start()]:  # in the middle of a line
            sheet.note(
                FAILURE, shorten(text[parent : parent + 400].partition(f"</{found[1]}")[0], 300), f"{found[1]} elements"
            )
    return True


_HEADING = lazy(r"(#{1,6}) \S")
_ADMONITION = lazy(r"(?i)\W*(?:warning|important|caution|danger|note|deprecated|breaking|주의|경고)\b")


def mark_markdown(sheet: LineSelection) -> bool:
    """Headings, admonitions, and the opening lines of each section."""
    lines, headings, in_code = sheet.lines, {}, False
    for index, line in enumerate(lines):
        if line.startswith(("```", "~~~")):
            in_code = not in_code
        elif line[:1] == "#" and not in_code and (found := _HEADING.match(line)):
            headings[index] = len(found[1])
    sample = sheet.sample()
    wordy = sum(line.rstrip()[-1] in ".:。" or line.lstrip()[:2] in ("- ", "* ") or len(line) > 70 for line in sample)
    if sheet.failed or sum(level > 1 for level in headings.values()) < 2 or wordy * 4 < len(sample):
        return False
    sheet.budget, since = _BUDGET, 0
    for index in sheet.free():
        since = 0 if index in headings else since + 1
        if index in headings:
            sheet.keep(FAILURE + 0.3 * headings[index] + index * 1e-6, index, kind="headings")
        elif index < 4 or _ADMONITION.match(lines[index]) or sheet.severity(index) >= severity.ERROR:
            sheet.keep(DETAIL + 0.1, index, width=240)
        elif since <= 4 and any(map(str.isalpha, lines[index][3:])):
            sheet.keep(DETAIL + since * 0.5, index, width=160)
    sheet.claim(range(len(lines)))
    return True


_YAML_LINE = lazy(r"\s*(?:(?:- +)?[\w\"'./$@{}-]+:(?: |$)|- |#|---)")
_IDENTITY = lazy(r"(kind|  name|  namespace): +(\S+)")


def mark_yaml(sheet: LineSelection) -> bool:
    """What each document is, if there are several; else the outer keys. Rare values are left to stand out."""
    sample, lines = sheet.sample(), sheet.lines
    nested = sum(line[0] == " " for line in sample)
    if sum(bool(_YAML_LINE.match(line)) for line in sample) < len(sample) * 0.9 or nested * 3 < len(sample):
        return False
    if not any(line.endswith(":") for line in lines[:50]):
        return False
    sheet.keeps_indent = True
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
        sheet.note(FAILURE, f"{kind} ({len(names)}): {shorten(', '.join(names), 400)}", kind="kinds of document")
    if sum(map(len, kinds.values())) < 2:
        sheet.budget = _BUDGET
        depths = sorted({indent_of(line) for line in lines if line.strip()})[:3]
        for index in sheet.free():
            if (indent := indent_of(lines[index])) in depths and lines[index].lstrip()[0] != "#":
                sheet.keep((DETAIL - 0.1, DETAIL + 0.05, COMMON)[depths.index(indent)] + index * 1e-6, index, width=100)
    return True
