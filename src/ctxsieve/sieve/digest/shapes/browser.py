"""Web pages: browser snapshots and HTML."""

from collections import Counter
from itertools import islice

from ctxsieve.core.formatting import byte_size, shorten
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest import severity
from ctxsieve.sieve.digest.selection import COMMON, DETAIL, FAILURE, NOTABLE, SUMMARY, LineSelection, indent_of

_BUDGET = 1900
_MAX_PIECES = 20_000  # of markup that are looked at one by one
_ROLE = lazy(r"\s*(?:- '?|uid=\S+ )([A-Za-z]+)")
_ALERTS = frozenset(["alert", "alertdialog", "dialog", "status"])
_FIELDS = frozenset(["textbox", "searchbox", "combobox", "checkbox", "radio"])
_CONTROLS = _FIELDS | {"button", "tab"}
_AROUND_CONTENT = frozenset(["navigation", "banner", "contentinfo", "complementary", "menubar"])
_MARKUP = lazy(r"\[[\w-]+(?:=[^\]]*)?\]|\w+=\S+")
_CONTENT_BYTES = 24  # a shorter text is a label, and a shorter link leads round the site
_LEADING = 30  # so many elements of each kind come before the rest of any kind
_RANKS = {
    "headings": FAILURE + 0.3,
    "pieces of content": FAILURE + 0.7,
    "controls": FAILURE + 0.5,
    "short texts": DETAIL + 0.5,
    "links": NOTABLE,
    "links and buttons round the content": COMMON,
}
_HIDDEN = lazy(r"(?is)<(script|style|svg|nav|footer|noscript)\b.*?(?:</\1\s*>|\Z)|<!--.*?(?:-->|\Z)")
_BLOCK = lazy(r"(?i)<(title|h[1-6]|p|li|tr|pre|div|td|section|aside|blockquote|dt|dd)\b([^<>]*)>")
_TAG = lazy(r"<[^<>]*>")
_NOTICE = lazy(r"(?i)alert|warn|error|danger|caution|deprecat|important")


def mark_snapshot(selection: LineSelection) -> bool:
    """An accessibility tree: the page, its alerts, headings, main content and controls, and last its navigation."""
    sample = selection.sample()
    elements = sum("[ref=" in line or line.lstrip().startswith("uid=") for line in sample)
    if elements * 6 <= len(sample):
        return False
    lines = selection.lines
    kinds: Counter[str] = Counter()
    outside: int | None = None  # the indentation of the menu, banner or footer that the line is in
    for index, line in enumerate(lines):
        found = _ROLE.match(line)
        role = found[1] if found else ""
        if outside is None or indent_of(line) <= outside:
            outside = indent_of(line) if role in _AROUND_CONTENT else None
        has_children = index + 1 < len(lines) and indent_of(lines[index + 1]) > indent_of(line)
        if line.startswith("- Page "):
            selection.keep(SUMMARY, index)
        elif role in _ALERTS:
            selection.keep(FAILURE, index, *([index + 1] if has_children else []), kind="alerts")
        elif "[invalid]" in line or (not role and "/url:" not in line and selection.severity(index) >= severity.ERROR):
            selection.keep(FAILURE + 0.2, index)
        elif found and (kind := _kind_of(role, line[found.end() :], has_children, outside is not None)):
            kinds[kind] += 1
            rank = _RANKS[kind] + (1 if kinds[kind] > _LEADING else 0) + min(0.09, kinds[kind] * 0.001)
            selection.keep(rank, index, width=160, kind=kind)
        elif "[active]" in line:
            selection.keep(DETAIL, index)
    selection.claim(range(len(lines)))
    return True


def _kind_of(role: str, rest: str, has_children: bool, is_outside_content: bool) -> str:
    """The key of an element in `_RANKS`, or '' if it only holds others. `rest` is its line after the role."""
    if is_outside_content and role not in _FIELDS:
        return "links and buttons round the content" if role == "link" or role in _CONTROLS else ""
    if role == "heading":
        return "headings"
    if role in _CONTROLS:
        return "controls"
    if has_children and role != "link":
        return ""
    words = _MARKUP.sub("", rest).strip(" :\"'")
    if byte_size(words) >= _CONTENT_BYTES:
        return "pieces of content"
    return "links" if role == "link" else "short texts" if any(map(str.isalnum, words)) else ""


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
    main = text.find("<main")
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
        if tag != "title" and block.start() < main and not is_notice:
            rank += 2
        selection.note(rank + position * 0.0001, f"line {line} <{tag}> {shorten(words, 180)}", kind="blocks of text")
        is_notice = False
    selection.claim(range(selection.text.count("\n", 0, selection.text.find("<")), len(selection.lines)))
    return True
