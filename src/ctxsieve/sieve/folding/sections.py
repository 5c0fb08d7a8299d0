"""The named parts of a file: definitions in source, headings in prose, and indented blocks in anything else."""

from ctxsieve.core import filetypes
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.folding.blocks import INDENTED_TEXT, Outline, language_of

_MARKDOWN = ("md", "mdx", "markdown")
_PROSE = (*_MARKDOWN, "rst", "adoc", "txt", "")
_PREFIXED_HEADING = lazy(r"(#{1,6}|={1,6}) +[^\s=#]")
_UNDERLINE = lazy(r"""([=\-~^"+*#])\1{2,}""")
_FENCE = lazy(r"`{3,}|~{3,}")
# Blocks that define nothing themselves, though there may be definitions inside them.
_STATEMENT = lazy(r"[})\]]|(?:if|unless|else|elif|try|except|finally|with|for|while|return|import|from|use)\b(?!:.)")
_CLOSING_LINE = lazy(r"[})\]]+[;,]?|end|</[\w:.-]+>")


class Section:
    def __init__(self, title: str, first: int, last: int) -> None:
        self.title = title
        self.first, self.last = first, last  # line numbers, from 1


def sections(path: str, lines: list[str]) -> list[Section]:
    """In the order in which they begin. A section includes those inside it."""
    extension = filetypes.extension(path)
    if extension in _PROSE:
        return _headed_sections(lines, is_markdown=extension in _MARKDOWN)
    found = []
    spaced = [line.expandtabs() for line in lines]  # older C mixes tabs and spaces
    for block in Outline(spaced, language_of(path) or INDENTED_TEXT).blocks:
        header = lines[block.header].strip()
        if any(map(str.isalnum, header)) and not _STATEMENT.match(header):
            is_closed = block.end < len(lines) and _CLOSING_LINE.fullmatch(lines[block.end].strip())
            last = block.end + 1 if is_closed else block.end
            found.append(Section(block.name or header.rstrip(" :={[("), block.header + 1, last))
    return sorted(found, key=lambda section: section.first)


def _headed_sections(lines: list[str], is_markdown: bool) -> list[Section]:
    """Each runs up to the next heading of its own level or a higher one."""
    found = []
    still_open: list[tuple[int, Section]] = []
    for index, level in _headings(lines, is_markdown):
        while still_open and still_open[-1][0] >= level:
            still_open.pop()[1].last = index
        found.append(Section(lines[index].strip(), index + 1, len(lines)))
        still_open.append((level, found[-1]))
    return found


def _headings(lines: list[str], is_markdown: bool) -> list[tuple[int, int]]:
    """The index and the level of each heading outside fenced code."""
    headings = []
    underlines = ["=", "-"] if is_markdown else []  # elsewhere, styles rank in the order in which they appear
    fence = ""
    for index, line in enumerate(lines):
        text = line.strip()
        if fence:
            if text.startswith(fence) and not text.strip(fence[0]):
                fence = ""
        elif (opening := _FENCE.match(text)) and (is_markdown or text[0] == "`") and "`" not in text[opening.end() :]:
            fence = opening[0]
        elif prefix := _PREFIXED_HEADING.match(line):
            if line[0] == "#" or not is_markdown:
                headings.append((index, len(prefix[1])))
        elif (style := _underline_style(lines, index)) and (style in underlines or not is_markdown):
            if style not in underlines:
                underlines.append(style)
            headings.append((index, underlines.index(style) + 1))
    return headings


def _underline_style(lines: list[str], index: int) -> str:
    """The character under this line if it is an underlined title, doubled if it is also above it."""
    below = lines[index + 1].rstrip() if index + 1 < len(lines) else ""
    if not _UNDERLINE.fullmatch(below) or not any(map(str.isalnum, lines[index])):
        return ""
    above = lines[index - 1].rstrip() if index else ""
    if above == below:
        return below[:2]
    return "" if above else below[0]
