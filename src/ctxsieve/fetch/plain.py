"""Reading HTML in one pass, without building a tree, so that neither size nor depth matters."""

from __future__ import annotations

import re
from collections import Counter
from html import unescape

# Whatever starts to match runs to its end or the page's, so nothing is scanned twice.
_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)"
    r"|<(script|style|title)(?=[\s>]).*?(?:</\1\s*>|\Z)"
    r"""|<(?P<end>/?)(?P<name>[a-z][^\s/>]*+)(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^>])*+>?"""
    r"|<[!?][^>]*+>?",
    re.IGNORECASE | re.DOTALL,
)
_VALUE = re.compile(r"""=\s*+(?:"[^"]*+"|'[^']*+'|\S*+)""")
_BLOCK = re.compile(r"p|div|br|hr|li|tr|d[dt]|h[1-6]|pre|section|article|blockquote|table|nav|main|header|footer")
_NEEDS_NO_END = re.compile(
    r"a|area|base|br|col|embed|hr|img|input|link|meta|param|source|track|wbr|p|li|d[dt]|t[rdh]|tbody|thead|option"
    r"|path|circle|rect|line|polygon|polyline|ellipse|use|stop"
)


def is_tangled(html: str, limit: int) -> bool:
    """Are more than `limit` elements ever open at once, or has one more attributes than that?"""
    opened: Counter[str] = Counter()
    depth = 0
    for tag in _MARKUP.finditer(html):
        name = (tag["name"] or "").lower()
        if name and len(tag[0]) > 2 * limit and len(_VALUE.sub(" ", tag[0]).replace("/", " ").split()) > limit:
            return True
        if name and not _NEEDS_NO_END.fullmatch(name) and (opened[name] or not tag["end"]):
            step = -1 if tag["end"] else 1
            opened[name] += step
            depth += step
            if depth > limit:
                return True
    return False


def title(html: str) -> str:
    found = re.search(r"<title(?:\s[^<>]*)?>([^<]*)", html, re.IGNORECASE)
    return text(found[1]) if found else ""


def text(html: str) -> str:
    """The text, a block to a line."""
    # `unescape` fails on a number of thousands of digits.
    bare = unescape(re.sub(r"&#\d{100,};?", "\ufffd", _MARKUP.sub(_gap, html)))
    return "\n".join(filter(None, map(str.rstrip, bare.split("\n")))).strip()


def _gap(tag: re.Match[str]) -> str:
    name = (tag["name"] or "").lower()
    if name in ("td", "th"):
        return "" if tag["end"] else " "
    return "\n" if _BLOCK.fullmatch(name) else ""
