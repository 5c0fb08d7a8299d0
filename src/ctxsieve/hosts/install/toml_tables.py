"""Wiring for a TOML file."""

from __future__ import annotations

import tomllib

from ctxsieve.core.errors import CtxError
from ctxsieve.hosts import launcher
from ctxsieve.hosts.install.wiring import Wiring

_MARKS = ("# ctx: begin", "# ctx: end")


def in_toml(file: str, tables: str) -> Wiring:
    """Whole tables, between two comments. A host may write tables of its own there, and those stay."""

    def split(text: str) -> tuple[str, str, str]:
        begin, end = (text.find(mark) for mark in _MARKS)
        if (begin < 0) != (end < 0) or begin > end:
            raise ValueError(f'it needs a line "{_MARKS[0]}" and then a line "{_MARKS[1]}", or neither')
        if begin < 0:
            return text, "", ""
        inside = text[begin + len(_MARKS[0]) : end].replace("\n[", "\n\0[").split("\0")
        theirs = "".join(table for table in inside[1:] if launcher.ENTRY not in table)
        return text[:begin], theirs, text[end + len(_MARKS[1]) :].removeprefix("\r").removeprefix("\n")

    def add(text: str) -> str:
        tomllib.loads(text)
        before, theirs, after = split(text)
        newline = "\r\n" if "\r\n" in text else "\n"
        block = "\n".join([_MARKS[0], tables.strip(), _MARKS[1], ""]).replace("\n", newline)
        # While the tables and their commands are right, the rest of the block is the user's to adjust.
        vital = [row for row in tables.split("\n") if row.startswith(("[", "command", "args", "event", "matcher"))]
        if _MARKS[0] in text and {*vital} <= {*text[len(before) : len(text) - len(after)].splitlines()}:
            return text
        edited = before + newline * (before[-1:] not in ("", "\n")) + block + theirs + after
        try:
            tomllib.loads(edited)
        except ValueError as error:
            raise CtxError(
                f"{file} has no room for ctx's tables ({error}); remove a namesake, or spell out an inline table"
            ) from None
        return edited

    def remove(text: str) -> str:
        # A table under one of ours would be left as a server with no command.
        under = tuple(f"{row[:-1]}." for row in tables.split("\n") if row.startswith("[") and row[1] != "[")
        rest = "".join(split(text)).replace("\n[", "\n\0[").split("\0")
        edited = "".join(table for table in rest if not (_MARKS[0] in text and table.startswith(under)))
        tomllib.loads(edited)
        return edited

    return Wiring(file, add, remove)
