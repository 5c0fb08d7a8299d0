"""Cut a page down to its content. What might be content stays."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser, LexborNode

_NEVER_TEXT = (
    "script, style, svg, iframe, canvas, select, input, link, meta, title, annotation, annotation-xml,"
    " a.headerlink, a.hash-link, .mw-editsection, .linenos, .lineno, .linenodiv, pre .ln, pre .lnt,"
    " .line-numbers-rows, td.gutter, td.rouge-gutter, .katex-html, pre button"
)
_MAIN = "main, [role=main]"
_HEADINGS = "h1, h2, h3, h4, h5, h6"
_ROLES = {"navigation", "banner", "contentinfo", "search", "menu", "menubar", "toolbar", "dialog", "alertdialog"}
_BOXES = {"div", "section", "aside", "ul", "ol", "table", "form", "header", "footer"}
# Names are weak evidence: docs have sections about cookies, and layouts called "has-sidebar".
_MENU_NAME = re.compile(
    r"(?<![a-z])(nav(bar|box|igation|header|footer)?|menu|(sphinx)?sidebar|breadcrumbs?|toc|pagination|pager|related"
    r"|share|social|header|footer)(?![a-z])"
)
_NOTICE_NAME = re.compile(
    r"cookie|consent|gdpr|onetrust|(?<![a-z])(banner|footer|masthead|newsletter|announcement|advert(isement)?)(?![a-z])"
)
NOTICE_SIZE = 1500
INDEX_PROSE = 100


@dataclass(frozen=True)
class Pruned:
    title: str
    base: str
    html: str


def prune(html: str, check_time: Callable[[], None]) -> Pruned:
    tree = LexborHTMLParser(html)
    title = _text(tree.css_first("title:not(svg title)")).strip()
    base = tree.css_first("base[href]")
    href = base.attrs.sget("href") if base else ""
    if not (body := tree.body):
        return Pruned(title, href, "")
    for node in reversed(body.css(f":is({_NEVER_TEXT}):not(body)")):  # inner ones first
        node.decompose()
    whole = body.html
    _drop_surroundings(body, check_time)
    title = title or _text(body.css_first("h1"))
    if not _size(body):  # a page of nothing but navigation is about that
        return Pruned(title, href, whole or "")
    mains = body.css(_MAIN)
    root = mains[0] if len(mains) == 1 and _stands_for(mains[0], body) else body
    return Pruned(title, href, root.html or "")


def _stands_for(main: LexborNode, body: LexborNode) -> bool:
    has_heading = bool(main.css_first("h1")) or not body.css_first("h1")
    return has_heading and _size(main) > 0.8 * _size(body)


def _drop_surroundings(body: LexborNode, check_time: Callable[[], None]) -> None:
    has_main = any(map(_size, body.css(_MAIN)))
    # Each node comes with whether it lies in marked content, and the size that would make it the bulk of that.
    waiting = [(body, False, max(NOTICE_SIZE, _prose(body) // 2))]
    while waiting:
        parent, inside, bulk = waiting.pop()
        for node in list(parent.iter()):
            check_time()
            if not node.is_element_node or node.tag in ("pre", "code"):
                continue
            if node.tag in ("main", "article") or node.attrs.get("role") == "main":
                waiting.append((node, True, bulk if inside else _prose(node) // 2))
            elif _is_surrounding(node, inside) and not _holds_content(node, inside, has_main, bulk):
                node.decompose()
            else:
                waiting.append((node, inside, bulk))


def _is_surrounding(node: LexborNode, inside: bool) -> bool:
    tag, attributes = node.tag, node.attributes
    if tag in ("nav", "dialog", "noscript") or attributes.get("role") in _ROLES:
        return True
    if tag == "button":  # a heading or a question that unfolds is content
        in_heading = bool(node.parent and re.fullmatch(r"h\d|dt|p|td|li", node.parent.tag or ""))
        return not in_heading and _size(node) < 20
    if tag in ("header", "footer") and not inside and node.parent and node.parent.tag not in ("section", "blockquote"):
        return True
    if tag == "a":
        return attributes.get("href", "") != "" and _text(node).strip().lower().startswith(
            ("skip to ", "jump to content")
        )
    if tag not in _BOXES:
        return False
    if tag in ("ul", "ol") and not inside and _is_menu(node) and _in_header(node):  # one kept for its heading
        return True
    name = f"{attributes.get('class') or ''} {attributes.get('id') or ''}".lower()
    if (tag in ("aside", "footer") or _MENU_NAME.search(name)) and _is_menu(node) and not _is_section(node):
        return True
    return not inside and bool(_NOTICE_NAME.search(name)) and _size(node) < NOTICE_SIZE and not _is_section(node)


def _holds_content(node: LexborNode, inside: bool, has_main: bool, bulk: int) -> bool:
    if node.css_first(_MAIN):
        return True
    if has_main and not inside:
        return any(_prose(heading) for heading in node.css("h1")) and node.tag == "header"
    if inside and bulk < INDEX_PROSE and _size(node) > 4 * bulk:  # an index: its links are its content
        return True
    return bool(node.css_first("pre, article")) or any(map(_prose, node.css("h1"))) or _prose(node) > bulk


def _in_header(node: LexborNode | None) -> bool:
    while node and node.tag != "header":
        node = node.parent
    return node is not None


def _is_menu(node: LexborNode) -> bool:
    return _prose(node) * 2 < _size(node)


def _is_section(node: LexborNode) -> bool:
    """Is the node's id made from its heading, as in <section id="cookies"><h2>Cookies</h2>?"""
    heading = re.sub(r"[\W\d_]", "", _text(node.css_first(_HEADINGS)).lower())
    return bool(heading) and heading == re.sub(r"[\W\d_]", "", (node.id or "").lower())


def _prose(node: LexborNode) -> int:
    """Characters of text outside links."""
    return _size(node) - sum(map(_size, node.css("a[href]")))


def _size(node: LexborNode) -> int:
    return len("".join(node.text().split()))


def _text(node: LexborNode | None) -> str:
    return node.text() if node else ""
