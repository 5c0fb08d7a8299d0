"""An XML document, read as a tree of records like a JSON one."""

from collections import Counter
from pyexpat import ExpatError, ParserCreate

from ctxsieve.core.formatting import shorten
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest.selection import SUMMARY, LineSelection
from ctxsieve.sieve.digest.shapes import record_notes, records

_MAX_DEPTH = 100
_PROLOGUE = lazy(r"<\?xml[^<>\n]*>|<!DOCTYPE[^<>]*>")


class _Element:
    __slots__ = ("attributes", "children", "tag", "text")

    def __init__(self, tag: str, attributes: dict[str, str]) -> None:
        self.tag = tag
        self.attributes = attributes
        self.children: list[_Element] = []
        self.text: list[str] = []


class _Tree:
    """The elements of one or more documents, as far as they are well formed."""

    def __init__(self, text: str) -> None:
        self.top = _Element("", {})
        self.tags: Counter[str] = Counter()
        self.record_tags: set[str] = set()  # of elements that have a name, or siblings with the same tag
        self.broken_at = 0  # a line's number
        self._open = [self.top]
        parser = ParserCreate("utf-8")
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._add_text
        # One element round it all lets documents follow one another, and leaves no place to define an entity.
        body = _PROLOGUE.sub(lambda found: "\n" * found[0].count("\n"), text.rstrip())
        try:
            parser.Parse(f"<_>{body}</_>".encode(errors="replace"), True)
        except (ExpatError, RecursionError):
            self.broken_at = parser.CurrentLineNumber
        self.share_read = parser.CurrentByteIndex / max(1, len(body.encode(errors="replace")))
        while len(self._open) > 1:
            self._end("")
        del self.tags["_"]

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self._open) > _MAX_DEPTH:
            raise RecursionError
        element = _Element(tag, attributes)
        self.tags[tag] += 1
        if "name" in attributes and len(self._open) > 2:
            self.record_tags.add(tag)
        self._open[-1].children.append(element)
        self._open.append(element)

    def _add_text(self, text: str) -> None:
        self._open[-1].text.append(text)

    def _end(self, _: str) -> None:
        children = self._open.pop().children
        if len(children) > 1:
            self.record_tags.update(tag for tag, count in Counter(c.tag for c in children).items() if count > 1)

    def value(self, element: _Element) -> object:
        text = "".join(element.text).strip()
        if not element.attributes and not element.children:
            return text or f"<{element.tag}/>"
        item: dict[str, object] = dict(element.attributes)
        lists: dict[str, list[object]] = {}
        for child in element.children:
            if child.tag in self.record_tags:
                lists.setdefault(child.tag, []).append(self.value(child))
            elif not child.attributes and child.children and all(c.tag in self.record_tags for c in child.children):
                for member in child.children:  # a mere wrapper, so that records of one kind nest by one key
                    lists.setdefault(f"{child.tag}.{member.tag}", []).append(self.value(member))
            else:
                item[f"<{child.tag}>" if child.tag in item else child.tag] = self.value(child)
        item |= {f"<{tag}>" if tag in item else tag: members for tag, members in lists.items()}
        return item | {"#text": text} if text else item


def mark(selection: LineSelection) -> bool:
    if not selection.complete or not selection.text[:200].lstrip().startswith("<"):
        return False
    tree = _Tree(selection.text)
    if not tree.tags or (tree.broken_at and tree.share_read < 0.6):
        return False
    wrapper = tree.top.children[0]
    if sum(len(text.strip()) for text in wrapper.text) > len(selection.text) * 0.2:
        return False  # text with some tags in it
    selection.claim(range(tree.broken_at - 1 if tree.broken_at else len(selection.lines)))
    if tree.broken_at:
        number = selection.numbers[min(tree.broken_at, len(selection.lines)) - 1]
        selection.note(SUMMARY, f"the XML is cut off or broken in line {number}; this is its part up to there")
    tally = ", ".join(f"{shorten(tag, 60)} {count:,}" for tag, count in tree.tags.most_common(8))
    selection.note(SUMMARY, f"XML elements: {tally}")
    record_notes.describe(selection, records.read(tree.value(wrapper)), records.Syntax("{}={}", " ", quotes_all=True))
    return True
