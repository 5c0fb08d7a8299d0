"""Web pages: browser snapshots and HTML."""

from collections import Counter
from itertools import islice

from ctxsieve.core.formatting import shorten
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest import severity
from ctxsieve.sieve.digest.selection import DETAIL, FAILURE, NOTABLE, SUMMARY, LineSelection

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
_NOTICE = lazy(r"(?i)alert|warn|error|danger|caution|deprecat|important")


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
