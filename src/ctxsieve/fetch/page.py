"""A URL as text that a model can read."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import shorten
from ctxsieve.core.text import SAMPLE_BYTES, decode, line_end, with_line_feeds
from ctxsieve.fetch import content
from ctxsieve.fetch.html import TITLE_WIDTH, to_markdown

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_VAGUE_TYPES = ("", "application/octet-stream")
_HTML_START = re.compile(r"\s*+(?:<\?xml[^>]*+>\s*+)?<(!doctype html|html|head|body)\b", re.IGNORECASE)
_MARKDOWN_SUFFIXES = (".md", ".mdx", ".markdown")


class Page(NamedTuple):
    title: str  # empty if the page has none
    text: str


def fetch(url: str, strict: bool) -> Page:
    """Download and convert `url`. Blocks; any thread may call it. `strict` refuses private and loopback addresses."""
    from ctxsieve.fetch.download import download  # slow to import, and a cached page needs no download

    response = download(url, strict)
    media_type = response.media_type
    is_html = media_type in _HTML_TYPES or (media_type in _VAGUE_TYPES and _starts_as_html(response.body))
    text = content.decode(response.body, response.charset, markup=is_html or media_type.endswith("xml"))
    if line_end(text) == "\r":
        text = with_line_feeds(text)
    if not text.strip():
        raise CtxError("The server's answer is empty.")
    # Servers often label JSON as text or HTML.
    if ("json" in media_type or text.lstrip().startswith(("{", "["))) and (pretty := content.pretty_json(text)):
        return Page("", pretty)
    if is_html:
        title, markdown = to_markdown(text, response.url)
        if not markdown:
            raise CtxError("The page has no text. It may be drawn by JavaScript, which is not run.")
        return Page(title, markdown)
    if "markdown" in media_type or urlsplit(response.url).path.lower().endswith(_MARKDOWN_SUFFIXES):
        heading = re.search(r"^# +(.+)", text.partition("```")[0], re.MULTILINE)
        return Page(shorten(heading[1], TITLE_WIDTH) if heading else "", text)
    return Page("", text)


def _starts_as_html(body: bytes) -> bool:
    return bool(_HTML_START.match(decode(body[:SAMPLE_BYTES])))
