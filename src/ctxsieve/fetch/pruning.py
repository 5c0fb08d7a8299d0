"""Removing menus, banners and the like from a page. Whatever might be content stays."""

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
    _drop_boilerplate(body, check_time)
    title = title or _text(body.css_first("h1"))
    if not _size(body):  # if a page has nothing but navigation, that is its content
        return Pruned(title, href, whole or "")
    mains = body.css(_MAIN)
    root = mains[0] if len(mains) == 1 and _has_most_content(mains[0], body) else body
    return Pruned(title, href, root.html or "")


def _has_most_content(main: LexborNode, body: LexborNode) -> bool:
    has_heading = bool(main.css_first("h1")) or not body.css_first("h1")
    return has_heading and _size(main) > 0.8 * _size(body)


def _drop_boilerplate(body: LexborNode, check_time: Callable[[], None]) -> None:
    has_main = any(map(_size, body.css(_MAIN)))
    # Each item is a node, whether it is in <main> or <article>, and how much prose makes a child too big to drop.
    stack = [(body, False, max(NOTICE_SIZE, _prose_size(body) // 2))]
    while stack:
        parent, in_content, keep_size = stack.pop()
        for node in list(parent.iter()):
            check_time()
            if not node.is_element_node or node.tag in ("pre", "code"):
                continue
            if node.tag in ("main", "article") or node.attrs.get("role") == "main":
                stack.append((node, True, keep_size if in_content else _prose_size(node) // 2))
            elif _is_boilerplate(node, in_content) and not _holds_content(node, in_content, has_main, keep_size):
                node.decompose()
            else:
                stack.append((node, in_content, keep_size))


def _is_boilerplate(node: LexborNode, in_content: bool) -> bool:
    """Does the node look like navigation, a banner or another part of the site around the content?"""
    tag = node.tag
    if tag in ("nav", "dialog", "noscript") or node.attributes.get("role") in _ROLES:
        return True
    if tag == "button":  # one that expands a heading or a question is content
        in_heading = bool(node.parent and re.fullmatch(r"h\d|dt|p|td|li", node.parent.tag or ""))
        return not in_heading and _size(node) < 20
    is_in_section = not node.parent or node.parent.tag in ("section", "blockquote")
    if tag in ("header", "footer") and not in_content and not is_in_section:
        return True
    if tag == "a":
        is_skip_link = _text(node).strip().lower().startswith(("skip to ", "jump to content"))
        return is_skip_link and node.attributes.get("href", "") != ""
    return tag in _BOXES and _is_menu_or_notice(node, in_content)


def _is_menu_or_notice(node: LexborNode, in_content: bool) -> bool:
    if node.tag in ("ul", "ol") and not in_content and _is_menu(node) and _in_header(node):
        return True  # the header was kept for its heading, but its menu can go
    name = f"{node.attributes.get('class') or ''} {node.attributes.get('id') or ''}".lower()
    if (node.tag in ("aside", "footer") or _MENU_NAME.search(name)) and _is_menu(node) and not _is_section(node):
        return True
    return not in_content and bool(_NOTICE_NAME.search(name)) and _size(node) < NOTICE_SIZE and not _is_section(node)


def _holds_content(node: LexborNode, in_content: bool, has_main: bool, keep_size: int) -> bool:
    if node.css_first(_MAIN):
        return True
    if has_main and not in_content:
        return any(_prose_size(heading) for heading in node.css("h1")) and node.tag == "header"
    if in_content and keep_size < INDEX_PROSE and _size(node) > 4 * keep_size:  # an index: its links are its content
        return True
    has_title = any(map(_prose_size, node.css("h1")))
    return has_title or bool(node.css_first("pre, article")) or _prose_size(node) > keep_size


def _in_header(node: LexborNode | None) -> bool:
    while node and node.tag != "header":
        node = node.parent
    return node is not None


def _is_menu(node: LexborNode) -> bool:
    return _prose_size(node) * 2 < _size(node)


def _is_section(node: LexborNode) -> bool:
    """Is the node's id made from its heading, as in <section id="cookies"><h2>Cookies</h2>?"""
    heading = re.sub(r"[\W\d_]", "", _text(node.css_first(_HEADINGS)).lower())
    return bool(heading) and heading == re.sub(r"[\W\d_]", "", (node.id or "").lower())


def _prose_size(node: LexborNode) -> int:
    """Characters of text outside links."""
    return _size(node) - sum(map(_size, node.css("a[href]")))


def _size(node: LexborNode) -> int:
    return len("".join(node.text().split()))


def _text(node: LexborNode | None) -> str:
    return node.text() if node else ""
