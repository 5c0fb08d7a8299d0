"""HTML to markdown: the page's own content, or its plain text where converting would cost too much."""

from __future__ import annotations

import time

from ctxsieve.core.units import shorten
from ctxsieve.fetch import plain

TITLE_WIDTH = 200
# The parser's time grows with tags times depth, and with the square of a tag's attributes.
MAX_TAGS = 400_000
MAX_DEPTH = 1000
MAX_SECONDS = 15.0


def to_markdown(html: str, base_url: str = "") -> tuple[str, str]:
    """The title and the markdown of a page. Links are made absolute against `base_url`."""
    from ctxsieve.fetch import markdown, pruning

    html = html.encode(errors="replace").decode()
    if html.count("<") > MAX_TAGS or plain.is_tangled(html, MAX_DEPTH):
        return shorten(plain.title(html), TITLE_WIDTH), plain.text(html)
    end = time.thread_time() + MAX_SECONDS

    def check_time() -> None:
        if time.thread_time() > end:
            raise TimeoutError

    page = None
    try:
        page = pruning.prune(html, check_time)
        text = markdown.convert(page.html, markdown.absolute(base_url, page.base) or base_url, check_time)
    except (TimeoutError, RecursionError, ValueError):  # ValueError: a number such as colspan="²"
        text = plain.text(page.html if page else html)
    return shorten(page.title if page else plain.title(html), TITLE_WIDTH), text
