"""Editing JSON text by splicing, so that every byte that is not ours stays as it was."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from ctxsieve.core import jsonc

Path = Sequence[str | int]
_NOT_SPACE = re.compile(r"[^ \t\r\n]")
_DECODER = json.JSONDecoder()


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


class _Item(NamedTuple):
    key: str | int
    start: int  # of the key, in an object
    value_start: int
    end: int


class JsonText:
    def __init__(self, text: str, has_comments: bool = False) -> None:
        """Raises ValueError unless `text` is a JSON object."""
        self._has_comments = has_comments
        try:
            self._set(text)
        except ValueError as error:
            if has_comments or jsonc.blanked(text) == text:
                raise
            raise ValueError(f"{error}; this host takes no comments or trailing commas there") from None
        if not isinstance(self._value, dict):
            raise ValueError("it is not a JSON object")
        self._newline = newline_of(text)
        indented = re.search(r"\n([ \t]+)\S", self._plain)
        self._indent_unit = indented[1] if indented else "  "

    def get(self, path: Path, kind: type) -> Any:
        """The value at `path`, or an empty `kind` if there is none. Raises ValueError if it is another kind."""
        value = self._value
        for depth, key in enumerate(path):
            if isinstance(key, str) and not isinstance(value, dict):
                raise ValueError(f"{'.'.join(map(str, path[:depth]))} is not an object")
            if isinstance(key, str) and key not in value:
                return kind()
            value = value[key]
        if not isinstance(value, kind):
            raise ValueError(f"{'.'.join(map(str, path))} is not {'a list' if kind is list else 'an object'}")
        return value

    def span(self, path: Path) -> tuple[int, int]:
        """Where the value at `path` starts and ends in the text."""
        item = self._find(path)
        return (item.value_start, item.end) if item else (self._skip(0), len(self._plain.rstrip()))

    def put(self, path: Sequence[str], value: object) -> None:
        """Set a key, making the objects above it as needed."""
        if item := self._find(path):
            self._splice(item.value_start, item.end, self._format(value, self._indent_at(item.start)))
        elif len(path) == 1 or self._find(path[:-1]):
            self._add(path[:-1], json.dumps(path[-1]) + ": ", value)
        else:
            self.put(path[:-1], {path[-1]: value})

    def append(self, path: Sequence[str], value: object) -> None:
        if self._find(path):
            self._add(path, "", value)
        else:
            self.put(path, [value])

    def prepend(self, path: Sequence[str], values: list[str]) -> None:
        """Put items at the start of a list, on the line of its bracket. `remove_first` undoes that to the byte."""
        if not self._find(path):
            self.put(path, [])
        opening = self.span(path)[0]
        comma = "," if self._items(opening) else ""
        self._splice(opening + 1, opening + 1, json.dumps(values, ensure_ascii=False)[1:-1] + comma)

    def remove_first(self, path: Path, count: int) -> None:
        opening = self.span(path)[0]
        end = self._items(opening)[count - 1].end
        comma = jsonc.without_comments(self.text).find(",", end, self._skip(end) + 1)
        self._splice(opening + 1, max(end, comma + 1), "")

    def remove(self, path: Path) -> None:
        """Take out a key or a list's item, and the containers that this leaves empty."""
        opening, closing = self.span(path[:-1])
        items = self._items(opening)
        index = max(index for index, item in enumerate(items) if item.key == path[-1])
        around = self.text[opening : items[index].start] + self.text[items[index].end : closing]
        if self._has_comments and (len(items) > 1 or jsonc.without_comments(around) != around):
            self._cut_among_comments(items, index)
        elif index > 0:
            self._splice(items[index - 1].end, items[index].end, "")
        elif len(items) > 1:
            self._splice(items[0].start, items[1].start, "")
        elif len(path) > 1:
            self.remove(path[:-1])
        else:
            self._splice(opening + 1, closing - 1, "")

    def _cut_among_comments(self, items: list[_Item], index: int) -> None:
        """Take out an item, one comma and the item's own line, and nothing between them."""
        item = items[index]
        bare = jsonc.without_comments(self.text)
        comma = bare.find(",", item.end, self._skip(item.end) + 1)
        if comma < 0 and index > 0:
            comma = bare.index(",", items[index - 1].end)
        before = self.text[: item.start].rstrip(" \t")
        if before.endswith("\n") and not self.text[item.end :].partition("\n")[0].strip(", \t\r"):
            before = before.removesuffix("\n").removesuffix("\r")
        after = self.text[item.end :]
        if comma >= item.end:
            after = self.text[item.end : comma] + self.text[comma + 1 :]
        elif comma >= 0:
            before = before[:comma] + before[comma + 1 :]
        self._set(before + after)

    def _add(self, path: Path, key_text: str, value: object) -> None:
        opening, closing = self.span(path)
        if items := self._items(opening):
            indent = self._indent_at(items[-1].start)
            end = items[-1].end
            if "\n" not in self.text[opening : items[0].start]:
                self._splice(end, end, f", {key_text}{json.dumps(value, ensure_ascii=False)}")
                return
            # The new item goes after the comments that follow the last, and takes over a trailing comma.
            tail = self.text[end : closing - 1].rstrip()
            addition = f"{self._newline}{indent}{key_text}{self._format(value, indent)}"
            has_trailing_comma = "," in jsonc.without_comments(tail)
            self._splice(end, end + len(tail), f"{tail}{addition}," if has_trailing_comma else f",{tail}{addition}")
        else:
            outer = self._indent_at(opening)
            inner = outer + self._indent_unit
            body = f"{self._newline}{inner}{key_text}{self._format(value, inner)}{self._newline}{outer}"
            self._splice(opening + 1 + len(self.text[opening + 1 : closing - 1].rstrip()), closing - 1, body)

    def _format(self, value: object, indent: str) -> str:
        return json.dumps(value, indent=self._indent_unit, ensure_ascii=False).replace("\n", self._newline + indent)

    def _indent_at(self, offset: int) -> str:
        line = self.text[self.text.rfind("\n", 0, offset) + 1 : offset]
        return line[: len(line) - len(line.lstrip())]

    def _splice(self, start: int, end: int, new: str) -> None:
        self._set(self.text[:start] + new + self.text[end:])

    def _set(self, text: str) -> None:
        plain = jsonc.blanked(text) if self._has_comments else text
        self._value = json.loads(plain)  # never hand back a file that the host could not read
        self.text = text
        self._plain = plain  # the same offsets, with comments and trailing commas blanked

    def _find(self, path: Path) -> _Item | None:
        found = None
        for key in path:
            items = self._items(found.value_start if found else self._skip(0))
            found = {item.key: item for item in items}.get(key)  # of two equal keys the last counts, as for the host
            if found is None:
                return None
        return found

    def _items(self, opening: int) -> list[_Item]:
        items: list[_Item] = []
        offset = self._skip(opening + 1)
        while self._plain[offset] not in "]}":
            start = offset
            key = len(items)
            if self._plain[opening] == "{":
                key, offset = _DECODER.raw_decode(self._plain, offset)
                offset = self._skip(self._skip(offset) + 1)
            end = _DECODER.raw_decode(self._plain, offset)[1]
            items.append(_Item(key, start, offset, end))
            offset = self._skip(end)
            offset = self._skip(offset + 1) if self._plain[offset] == "," else offset
        return items

    def _skip(self, offset: int) -> int:
        """The offset of the next character that is not white space."""
        found = _NOT_SPACE.search(self._plain, offset)
        return found.start() if found else len(self._plain)
