"""Documents with an outline: browser snapshots, HTML, XML, markdown and YAML. The outline is kept."""

from collections import Counter
from itertools import islice

from ctxsieve.core.formatting import shorten
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest import severity
from ctxsieve.sieve.digest.selection import COMMON, DETAIL, FAILURE, NOTABLE, SUMMARY, LineSelection, indent_of

_BUDGET = 1900
_MAX_PIECES = 20_000  # of markup that are looked at one by one

_ROLE = lazy(r"\s*(?:- '?|uid=\S+ )([A-Za-z]+)")
_ROLE_RANKS: dict[str, float] = {
    **dict.fromkeys(["alert", "alertdialog", "dialog", "status"], FAILURE),
    "heading": FAILURE + 0.9,
    **dict.fromkeys(["textbox", "searchbox", "combobox", "button", "checkbox", "radio", "tab"], DETAIL + 0.2),
    "link": NOTABLE + 0.5,
}
_HIDDEN = lazy(r"(?is)<(script|style|svg|nav|footer|noscript)\b.*?(?:</\1\s*>|\Z)|<!--.*?(?:-->|\Z)")
_BLOCK = lazy(r"(?i)<(title|h[1-6]|p|li|tr|pre|div|td|section|aside|blockquote|dt|dd)\b([^<>]*)>")
_TAG = lazy(r"<[^<>]*>")
_ELEMENT = lazy(r"<([A-Za-z_][\w:.-]*)")
_NOT_MARKUP = lazy(r"(?s)<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)")
_NOTICE = lazy(r"(?i)alert|warn|error|danger|caution|deprecat|important")
_HEADING = lazy(r"(#{1,6}) \S")
_ADMONITION = lazy(r"(?i)\W*(?:warning|important|caution|danger|note|deprecated|breaking|주의|경고)\b")
_YAML_LINE = lazy(r"\s*(?:(?:- +)?[\w\"'./$@{}-]+:(?: |$)|- |#|---)")
_YAML_RANKS = (DETAIL - 0.1, DETAIL + 0.05, COMMON)  # by depth
_IDENTITY = lazy(r"(kind|  name|  namespace): +(\S+)")


def mark_snapshot(selection: LineSelection) -> bool:
    """An accessibility tree: the page, its alerts, headings and controls."""
    sample = selection.sample()
    elements = sum("[ref=" in line or line.lstrip().startswith("uid=") for line in sample)
    if elements * 6 <= len(sample):
        return False
    selection.budget = _BUDGET
    roles: Counter[str] = Counter()
    for index, line in enumerate(selection.lines):
        role = found[1] if (found := _ROLE.match(line)) else ""
        roles[role] += 1
        if line.startswith("- Page "):
            selection.keep(SUMMARY, index)
        elif role in _ROLE_RANKS:
            rank = _ROLE_RANKS[role] + (1.2 if roles[role] > 30 else 0) + roles[role] * 0.001
            below = (
                [index + 1] if rank < FAILURE + 0.5 and line.endswith(":") and index + 1 < len(selection.lines) else []
            )
            selection.keep(rank, index, *below, width=160, kind=f"{role}s")
        elif "[active]" in line or "[invalid]" in line or (not role and selection.severity(index) >= severity.ERROR):
            selection.keep(DETAIL, index)
    selection.claim(range(len(selection.lines)))
    return True


def mark_html(selection: LineSelection) -> bool:
    """A page's title, headings, notices and opening paragraphs, as text with line numbers."""
    head = selection.text[:2000].lower()
    if (
        not selection.complete
        or not ("<html" in head or "<!doctype html" in head)
        or "<" not in selection.lines[-1][-99:]
    ):
        return False
    import html

    selection.budget = _BUDGET
    text = _HIDDEN.sub(lambda hidden: "\n" * hidden[0].count("\n"), selection.text)
    found = (block for block in _BLOCK.finditer(text) if block[1].lower() != "td")
    blocks = list(islice(found, _MAX_PIECES))
    selection.unlisted["blocks of text"] = sum(1 for _ in found)
    line = 1
    offset = since_heading = 0
    is_notice = False
    for position, (block, end) in enumerate(zip(blocks, [b.start() for b in blocks[1:]] + [len(text)], strict=False)):
        line += text.count("\n", offset, block.start())
        offset = block.start()
        tag = block[1].lower()
        is_notice = is_notice or bool(_NOTICE.search(block[2]))
        words = " ".join(html.unescape(_TAG.sub(" ", text[block.end() : min(end, block.end() + 3000)])).split())
        if not words:
            continue
        if tag == "title" or (tag[0] == "h" and len(tag) == 2):
            rank = SUMMARY if tag == "title" else FAILURE + 0.3 * int(tag[1])
            since_heading = 0
        else:
            since_heading += 1
            is_notice = is_notice or bool(_NOTICE.match(words))
            rank = FAILURE + 0.9 if is_notice else DETAIL + 0.5 + since_heading * 0.3 + (1 if len(words) < 40 else 0)
        selection.note(rank + position * 0.0001, f"line {line} <{tag}> {shorten(words, 180)}", kind="blocks of text")
        is_notice = False
    selection.claim(range(selection.text.count("\n", 0, selection.text.find("<")), len(selection.lines)))
    return True


def mark_xml(selection: LineSelection) -> bool:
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


def mark_markdown(selection: LineSelection) -> bool:
    """Headings, admonitions, and the opening lines of each section."""
    lines = selection.lines
    headings = _heading_levels(lines)
    sample = selection.sample()
    wordy = sum(line.rstrip()[-1] in ".:。" or line.lstrip()[:2] in ("- ", "* ") or len(line) > 70 for line in sample)
    if selection.failed or sum(level > 1 for level in headings.values()) < 2 or wordy * 4 < len(sample):
        return False
    selection.budget = _BUDGET
    since_heading = 0
    for index in selection.unclaimed():
        since_heading = 0 if index in headings else since_heading + 1
        if index in headings:
            selection.keep(FAILURE + 0.3 * headings[index] + index * 1e-6, index, kind="headings")
        elif index < 4 or _ADMONITION.match(lines[index]) or selection.severity(index) >= severity.ERROR:
            selection.keep(DETAIL + 0.1, index, width=240)
        elif since_heading <= 4 and any(map(str.isalpha, lines[index][3:])):
            selection.keep(DETAIL + since_heading * 0.5, index, width=160)
    selection.claim(range(len(lines)))
    return True


def _heading_levels(lines: list[str]) -> dict[int, int]:
    levels = {}
    in_code = False
    for index, line in enumerate(lines):
        if line.startswith(("```", "~~~")):
            in_code = not in_code
        elif line[:1] == "#" and not in_code and (found := _HEADING.match(line)):
            levels[index] = len(found[1])
    return levels


def mark_yaml(selection: LineSelection) -> bool:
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
