"""Finding a document's headings by CommonMark's block rules.

Importing a markdown library would take longer than the rest of `ctx build`. The tests compare this scanner with one.
"""

import re

from ctxsieve.core.lazy_regex import lazy

_ATX = lazy(r"(#{1,6})(?:[ \t\xa0\u3000]|$)")  # unlike CommonMark, also the spaces that keyboards slip in
_CLOSING_MARKS = lazy(r"(?:^|[ \t])#+$")
_UNDERLINE = lazy(r"(?:=+|-+) *$")
_RULE = lazy(r"([-*_])(?: *+\1){2,}+ *$")
_FENCE = lazy(r"`{3,}(?=[^`]*$)|~{3,}")
_ITEM = lazy(r"(?:[-+*]|([0-9]{1,9})[.)])( +|$)")
_DEFINITION = lazy(r"""\[[^\[\]]+\]: *\S+(?: +(?:"[^"]*"|'[^']*'|\([^()]*\)))? *$""")
_TABLE_RULE = lazy(r"\|? *+:?-++:? *+(?:\| *+:?-++:? *+)*+\|? *+$")
_BLOCK_TAGS = (
    "address|article|aside|base|basefont|blockquote|body|caption|center|col|colgroup|dd|details|dialog|dir|div|dl|dt|"
    "fieldset|figcaption|figure|footer|form|frame|frameset|h[1-6]|head|header|hr|html|iframe|legend|li|link|main|menu|"
    "menuitem|nav|noframes|ol|optgroup|option|p|param|search|section|summary|table|tbody|td|tfoot|th|thead|title|tr|"
    "track|ul"
)
_BLANK = r"^ *$"
# How a block of HTML starts, and what its last line holds.
_HTML = (
    (r"(?i)<(?:script|pre|style|textarea)(?:[ >]|$)", r"(?i)</(?:script|pre|style|textarea)>"),
    (r"<!--", r"-->"),
    (r"<\?", r"\?>"),
    (r"<!\[CDATA\[", r"\]\]>"),
    (r"<![A-Za-z]", r">"),
    (rf"(?i)</?(?:{_BLOCK_TAGS})(?:[ >]|/>|$)", _BLANK),
)
_LONE_TAG = lazy(
    r"""(?:<[A-Za-z][A-Za-z0-9-]*(?: +[A-Za-z_:][\w.:-]*(?: *= *(?:[^ "'=<>`]+|'[^']*'|"[^"]*"))?)* */?>"""
    r"|</[A-Za-z][A-Za-z0-9-]* *>) *$"
)
_FRONT_MATTER = {"---": ("---", "..."), "+++": ("+++",)}
_QUOTE = 0
_MAX_NESTING = 32  # of lists and quotes; what is deeper is taken for text


class Heading:
    """A heading on the lines from index `start` up to `body`, where the text under it begins."""

    def __init__(self, level: int, title: str, start: int, body: int) -> None:
        self.level = level
        self.title = title
        self.start = start
        self.body = body


def headings(lines: list[str]) -> list[Heading]:
    """The headings that divide the document: not those in front matter, code, HTML, quotes or list items."""
    scanner = _Scanner(lines)
    for index in range(_after_front_matter(lines), len(lines)):
        scanner.read(index)
    return scanner.found


def _after_front_matter(lines: list[str]) -> int:
    if len(lines) < 2 or not lines[1].strip() or not (closers := _FRONT_MATTER.get(lines[0].rstrip())):
        return 0
    return next((index + 1 for index in range(1, len(lines)) if lines[index].rstrip() in closers), 0)


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip(" "))


class _Scanner:
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.found: list[Heading] = []
        self.containers: list[int] = []  # each is _QUOTE, or the indent of a list item's content
        self.item_is_empty = False
        self.paragraph: int | None = None  # the line on which the open paragraph starts
        self.is_table = False  # a rule under a table does not make it a heading
        self.closer = ""  # what ends the open fence or block of HTML

    def read(self, index: int) -> None:
        rest, depth = self._strip_containers(self.lines[index].expandtabs(4))
        self.item_is_empty = False
        if self.closer and depth == len(self.containers):
            self.closer = "" if re.search(self.closer, rest) else self.closer
            return
        self.closer = ""
        while (text := rest.lstrip(" ")) and _indent(rest) < 4 and not text[0].isalpha() and depth < _MAX_NESTING:
            in_paragraph = self.paragraph is not None and depth == len(self.containers)
            if self._read_leaf(index, text, depth, in_paragraph):
                return
            if not (opened := self._open_container(rest, in_paragraph)):
                break
            width, rest = opened
            self._close(depth)
            self.containers.append(width)
            depth += 1
        if text and self.paragraph is not None:
            self.is_table |= "|" in text and "|" in self.lines[index - 1] and bool(_TABLE_RULE.match(text))
            return
        self._close(depth)
        if text and _indent(rest) < 4 and not (text[0] == "[" and _DEFINITION.match(text)):
            self.paragraph = index

    def _open_container(self, rest: str, in_paragraph: bool) -> tuple[int, str] | None:
        """If `rest` starts a quote or a list item: its entry for `containers`, and the text after its marker."""
        text = rest.lstrip(" ")
        if text[0] == ">":
            return _QUOTE, text[1:].removeprefix(" ")
        item = _ITEM.match(text)
        if not item or (in_paragraph and (item.end() == len(text) or int(item[1] or 1) != 1)):
            return None
        self.item_is_empty = item.end() == len(text)
        width = _indent(rest) + item.start(2) + (1 if self.item_is_empty or len(item[2]) > 4 else len(item[2]))
        return width, rest[width:]

    def _strip_containers(self, rest: str) -> tuple[str, int]:
        """The line without the marks of the containers that it stays in, and how many those are."""
        for depth, width in enumerate(self.containers):
            indent = _indent(rest)
            if width == _QUOTE:
                if indent > 3 or rest[indent : indent + 1] != ">":
                    return rest, depth
                rest = rest[indent + 1 :].removeprefix(" ")
            elif indent == len(rest):
                if self.item_is_empty and depth == len(self.containers) - 1:
                    return rest, depth
            elif indent < width:
                return rest, depth
            else:
                rest = rest[width:]
        return rest, len(self.containers)

    def _read_leaf(self, index: int, text: str, depth: int, in_paragraph: bool) -> bool:
        """If `text` is a heading, a rule, or the start of a fence or of HTML, record it and return True."""
        heading = None
        if marks := _ATX.match(text):
            title = self.lines[index].strip(" \t")[len(marks[1]) :]
            heading = Heading(len(marks[1]), _CLOSING_MARKS.sub("", title).strip(), index, index + 1)
        elif in_paragraph and self.paragraph is not None and not self.is_table and _UNDERLINE.match(text):
            title = " ".join(line.strip() for line in self.lines[self.paragraph : index])
            heading = Heading(1 if text[0] == "=" else 2, title, self.paragraph, index + 1)
        elif fence := _FENCE.match(text):
            self.closer = f"^ {{0,3}}{fence[0]}+ *$"
        elif text[0] == "<" and (closer := self._html_closer(text)):
            self.closer = "" if re.search(closer, text) else closer
        elif not _RULE.match(text):
            return False
        self._close(depth)
        if heading and not depth:
            self.found.append(heading)
        return True

    def _html_closer(self, text: str) -> str:
        for opener, closer in _HTML:
            if re.match(opener, text):
                return closer
        return _BLANK if self.paragraph is None and _LONE_TAG.match(text) else ""

    def _close(self, depth: int) -> None:
        del self.containers[depth:]
        self.paragraph = None
        self.is_table = False
