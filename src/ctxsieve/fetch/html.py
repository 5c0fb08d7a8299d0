"""HTML to markdown: the page's own content, or its plain text where converting would cost too much."""

import re
import time
from collections import Counter
from html import unescape

from ctxsieve.core.formatting import shorten

TITLE_WIDTH = 200
# The parser's time grows with tags times depth, and with the square of a tag's attributes.
MAX_TAGS = 400_000
MAX_DEPTH = 1000
MAX_SECONDS = 15.0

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


def to_markdown(html: str, base_url: str = "") -> tuple[str, str]:
    """The title and the markdown of a page. Links are made absolute against `base_url`."""
    from ctxsieve.fetch import markdown, pruning  # slow to import, and JSON or text needs neither

    html = html.encode(errors="replace").decode()
    if html.count("<") > MAX_TAGS or _is_too_complex(html):
        return shorten(title(html), TITLE_WIDTH), plain_text(html)
    end = time.thread_time() + MAX_SECONDS

    def check_time() -> None:
        if time.thread_time() > end:
            raise TimeoutError

    page = None
    try:
        page = pruning.prune(html, check_time)
        converter = markdown.Converter(markdown.absolute(base_url, page.base) or base_url, check_time)
        text = converter.convert(page.html).strip()
    except (TimeoutError, RecursionError, ValueError):  # ValueError: a number such as colspan="²"
        text = plain_text(page.html if page else html)
    return shorten(page.title if page else title(html), TITLE_WIDTH), text


def _is_too_complex(html: str) -> bool:
    """Are more than MAX_DEPTH elements ever open at once, or does a tag have more than MAX_DEPTH attributes?"""
    opened: Counter[str] = Counter()
    depth = 0
    for tag in _MARKUP.finditer(html):
        name = (tag["name"] or "").lower()
        if name and len(tag[0]) > 2 * MAX_DEPTH and len(_VALUE.sub(" ", tag[0]).replace("/", " ").split()) > MAX_DEPTH:
            return True
        if name and not _NEEDS_NO_END.fullmatch(name) and (opened[name] or not tag["end"]):
            step = -1 if tag["end"] else 1
            opened[name] += step
            depth += step
            if depth > MAX_DEPTH:
                return True
    return False


def title(html: str) -> str:
    found = re.search(r"<title(?:\s[^<>]*)?>([^<]*)", html, re.IGNORECASE)
    return plain_text(found[1]) if found else ""


def plain_text(html: str) -> str:
    """The text, with each block on a line of its own."""
    # `unescape` fails on a number of thousands of digits.
    bare = unescape(re.sub(r"&#\d{100,};?", "\ufffd", _MARKUP.sub(_tag_as_whitespace, html)))
    return "\n".join(filter(None, map(str.rstrip, bare.split("\n")))).strip()


def _tag_as_whitespace(tag: re.Match[str]) -> str:
    name = (tag["name"] or "").lower()
    if name in ("td", "th"):
        return "" if tag["end"] else " "
    return "\n" if _BLOCK.fullmatch(name) else ""
