"""Pruned HTML as markdown."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import urljoin

from markdownify import ATX, MarkdownConverter

_LANGUAGE = re.compile(r"(?:^|\s)(?:language-|lang-|highlight-(?:source-|text-)?|brush:\s*|sourceCode\s+)([\w+#]+)")
_NO_LANGUAGE = ("default", "none", "plaintext", "rouge")
_PERMALINK_LABELS = ("", "#", "¶", "§", "🔗")


def absolute(base_url: str, link: str) -> str:
    """`link` as it can stand in markdown; empty if it leads nowhere that could be followed."""
    try:
        url = urljoin(base_url, link.strip())
    except ValueError:
        return ""
    if url.lower().startswith(("javascript:", "data:", "blob:")):
        return ""
    return url.replace(" ", "%20").replace("(", "%28").replace(")", "%29")


class Converter(MarkdownConverter):
    """The library calls `convert_<tag>` with the element and its content, already converted."""

    def __init__(self, base_url: str, check_time: Callable[[], None]) -> None:
        # Escapes would hide snake_case names from a search.
        super().__init__(
            heading_style=ATX, bullets="-", escape_asterisks=False, escape_underscores=False, table_infer_header=True
        )
        self._base_url = base_url
        self._check_time = check_time

    def process_tag(self, node: Any, parent_tags: set[str] | None = None) -> str:
        self._check_time()
        if node.name == "pre":
            return _fenced(node)
        if node.name == "table":
            _prepare_table(node)
        elif node.name == "ol":
            start = node.get("start", "")
            for number, item in enumerate(node.find_all("li", recursive=False), int(start) if start.isdecimal() else 1):
                item["value"] = str(number)
        elif node.name in ("main", "header", "footer", "aside", "nav", "figure", "details", "summary", "address"):
            node.name = "div"
        text: str = super().process_tag(node, parent_tags)  # type: ignore[misc]  # missing from the library's stubs
        return text

    def escape(self, text: str, parent_tags: set[str]) -> str:
        """Keep prose from passing for a heading or a fence."""
        return re.sub(r"(?m)^( ?)(#{1,6} |```|~~~)", r"\1\\\2", text)

    def convert_a(self, el: Any, text: str, parent_tags: set[str]) -> str:
        href = el.get("href", "")
        label = text.strip()
        if href.startswith("#"):
            return "" if label.strip("\u200b") in _PERMALINK_LABELS else text
        url = absolute(self._base_url, href) if href else ""
        if not url or not label or "_noformat" in parent_tags:
            return text
        if "\n\n" in label or label.startswith("#"):  # a link cannot span blocks
            return f"{text}\n\n<{url}>\n\n"
        return text.replace(label, f"<{url}>" if label == url else f"[{label}]({url})", 1)

    def convert_img(self, el: Any, text: str, parent_tags: set[str]) -> str:
        alt = " ".join(el.get("alt", "").split())
        url = absolute(self._base_url, el["src"]) if el.get("src") else ""
        return f"![{alt}]({url})" if alt and url and "_inline" not in parent_tags else alt

    def convert_li(self, el: Any, text: str, parent_tags: set[str]) -> str:
        """The library's own version counts the earlier items again for each one, which takes quadratic time."""
        bullet = f"{el['value']}. " if el.parent.name == "ol" else "- "
        body = re.sub(r"\n(?=.)", "\n" + " " * len(bullet), text.strip())
        return f"{bullet}{body}\n" if body else ""

    def convert_video(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return ""

    def convert_sup(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return f"^{text}" if text.strip() else text

    def convert_td(self, el: Any, text: str, parent_tags: set[str]) -> str:
        span = min(int(el["colspan"]), 1000) if el.get("colspan", "").isdecimal() else 1
        return " " + " ".join(text.split()).replace("|", "\\|") + " |" * max(span, 1)

    convert_th = convert_td


def _prepare_table(table: Any) -> None:
    """A table that lays out a page or a listing becomes blocks, since a markdown cell is one line."""
    rows = table.find_all("tr")
    if table.get("role") == "presentation" or len(rows) < 2 or table.find(["table", "pre", "h1", "h2"]):
        for part in [table, *table.find_all(["tr", "td", "th"])]:
            if part is table or part.find_parent(["table"]) is None:
                part.name = "div"
        return
    # The library draws the rule under the first row only if nothing comes before it.
    if caption := table.find("caption"):
        table.insert(0, caption)
    for group in table.find_all("colgroup"):
        group.decompose()


def _fenced(pre: Any) -> str:
    language = _language(pre)
    for line in pre.find_all(["br", "div"]):
        has_end = line.find(["br", "div"]) or line.get_text().endswith("\n") or line.next_sibling == "\n"
        if line.name == "br" or not has_end:
            line.append("\n")
    for variant in pre.find_all("code", recursive=False)[:-1]:  # the same listing in several dialects
        if variant.next_sibling.name == "code":
            variant.append("\n")
    code = pre.get_text().strip("\n").rstrip()
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`{3,}", code))])
    return f"\n\n{fence}{language}\n{code}\n{fence}\n\n" if code else ""


def _language(pre: Any) -> str:
    for node in filter(None, (pre.find("code"), pre, pre.parent, pre.parent.parent)):
        named = _LANGUAGE.search(" ".join(node.get("class", ())))
        language = node.get("data-language") or node.get("data-lang") or (named[1] if named else "")
        if re.fullmatch(r"[\w+#-]+", language) and language not in _NO_LANGUAGE:
            return str(language).lower()
    return ""
