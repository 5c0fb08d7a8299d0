"""Editing JSON text by splicing, so that every byte that is not ours stays as it was."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from ctxsieve.core import jsonc

Path = Sequence[str | int]
_SPACE = re.compile(r"[ \t\r\n]*")
_DECODER = json.JSONDecoder()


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
        self._newline = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r"\n([ \t]+)\S", self._plain)
        self._step = indented[1] if indented else "  "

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

    def remove(self, path: Path) -> None:
        """Take out a key or a list's item, and the containers that this leaves empty."""
        opening, closing = self._span(path[:-1])
        items = self._items(opening)
        at = max(index for index, item in enumerate(items) if item.key == path[-1])
        around = self.text[opening : items[at].start] + self.text[items[at].end : closing]
        if self._has_comments and (len(items) > 1 or jsonc.without_comments(around) != around):
            self._cut_among_comments(items, at)
        elif len(items) > 1:
            self._splice(*((items[at - 1].end, items[at].end) if at else (items[0].start, items[1].start)), "")
        elif len(path) > 1:
            self.remove(path[:-1])
        else:
            self._splice(opening + 1, closing - 1, "")

    def _cut_among_comments(self, items: list[_Item], at: int) -> None:
        """Take out an item, one comma and the item's own line, and nothing between them."""
        item, bare = items[at], jsonc.without_comments(self.text)
        comma = bare.find(",", item.end, self._skip(item.end) + 1)
        if comma < 0 and at:
            comma = bare.index(",", items[at - 1].end)
        start = len(self.text[: item.start].rstrip(" \t"))
        if self.text[start - 1] == "\n" and not self.text[item.end :].partition("\n")[0].strip(", \t\r"):
            start -= 1 + (self.text[start - 2] == "\r")
        text = self.text if comma < item.end else self.text[:comma] + self.text[comma + 1 :]
        text = text[:start] + text[item.end :]
        self._set(text[:comma] + text[comma + 1 :] if 0 <= comma < item.start else text)

    def _add(self, path: Path, lead: str, value: object) -> None:
        opening, closing = self._span(path)
        if items := self._items(opening):
            indent = self._indent_at(items[-1].start)
            end = items[-1].end
            if "\n" not in self.text[opening : items[0].start]:
                self._splice(end, end, f", {lead}{json.dumps(value, ensure_ascii=False)}")
                return
            # The new item goes after the comments that follow the last, and takes over a trailing comma.
            tail = self.text[end : closing - 1].rstrip()
            commas = ("", ",") if "," in jsonc.without_comments(tail) else (",", "")
            addition = f"{self._newline}{indent}{lead}{self._format(value, indent)}"
            self._splice(end, end + len(tail), commas[0] + tail + addition + commas[1])
        else:
            outer = self._indent_at(opening)
            inner = outer + self._step
            body = f"{self._newline}{inner}{lead}{self._format(value, inner)}{self._newline}{outer}"
            self._splice(opening + 1 + len(self.text[opening + 1 : closing - 1].rstrip()), closing - 1, body)

    def _format(self, value: object, indent: str) -> str:
        return json.dumps(value, indent=self._step, ensure_ascii=False).replace("\n", self._newline + indent)

    def _indent_at(self, offset: int) -> str:
        line = self.text[self.text.rfind("\n", 0, offset) + 1 : offset]
        return line[: len(line) - len(line.lstrip())]

    def _splice(self, start: int, end: int, new: str) -> None:
        self._set(self.text[:start] + new + self.text[end:])

    def _set(self, text: str) -> None:
        plain = jsonc.blanked(text) if self._has_comments else text
        self._value = json.loads(plain)  # never hand back a file that the host could not read
        self.text, self._plain = text, plain

    def _span(self, path: Path) -> tuple[int, int]:
        item = self._find(path)
        return (item.value_start, item.end) if item else (self._skip(0), len(self._plain.rstrip()))

    def _find(self, path: Path) -> _Item | None:
        found, at = None, self._skip(0)
        for key in path:
            # Of two equal keys the last counts, as for the host.
            found = {item.key: item for item in self._items(at)}.get(key)
            if found is None:
                return None
            at = found.value_start
        return found

    def _items(self, opening: int) -> list[_Item]:
        items: list[_Item] = []
        at = self._skip(opening + 1)
        while self._plain[at] not in "]}":
            start, key = at, len(items)
            if self._plain[opening] == "{":
                key, at = _DECODER.raw_decode(self._plain, at)
                at = self._skip(self._skip(at) + 1)
            end = _DECODER.raw_decode(self._plain, at)[1]
            items.append(_Item(key, start, at, end))
            at = self._skip(end)
            at = self._skip(at + 1) if self._plain[at] == "," else at
        return items

    def _skip(self, at: int) -> int:
        space = _SPACE.match(self._plain, at)
        return space.end() if space else at
