"""The ways that ctx goes into a host's files, and comes out again. Each works on a file's text."""

from __future__ import annotations

import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ctxsieve.core import launcher, marked_block
from ctxsieve.core.errors import CtxError
from ctxsieve.core.jsonc import without_comments
from ctxsieve.installer.json_edit import JsonText

Json = dict[str, Any]
ROUTING = (
    "Big tool output fills the context. For a command that may print a lot, or to count or filter many files, use "
    "ctx's MCP tool `ctx_execute` and print only the answer; for a web page, `ctx_fetch_and_index`. `ctx_show` and "
    "`ctx_search` get any part of stored output by its `ctx:` handle, and `ctx_find` locates code."
)
_BLOCK = "tools"


@dataclass(frozen=True)
class ConfigEdit:
    """One file. The editors raise ValueError for text that they cannot read; '' stands for no file."""

    file: str
    add: Callable[[str], str]
    remove: Callable[[str], str]


def in_json(
    file: str, add: Callable[[JsonText], None], remove: Callable[[JsonText], None], jsonc: bool = False
) -> ConfigEdit:
    """`jsonc` says that the host accepts comments and trailing commas there."""

    def editor(edit: Callable[[JsonText], None]) -> Callable[[str], str]:
        def edited(text: str) -> str:
            document = JsonText(start := _with_object(text, jsonc), jsonc)
            edit(document)
            return text if document.text == start else document.text

        return edited

    return ConfigEdit(file, editor(add), editor(remove))


def _with_object(text: str, has_comments: bool) -> str:
    """A file that is empty, or holds only comments, stands for an empty object."""
    if not text.strip():
        return "{}\n"
    if has_comments and not without_comments(text).strip():
        newline = "\r\n" if "\r\n" in text else "\n"
        return text + newline * (not text.endswith("\n")) + "{}" + newline
    return text


def server_entry(**extra: object) -> Json:
    program, *arguments = launcher.argv("mcp")
    return {"command": program, "args": arguments, **extra}


def server(file: str, path: Sequence[str], entry: Json, jsonc: bool = False) -> ConfigEdit:
    """The MCP server, at `path`. Keys that the user has added to it stay."""

    def add(document: JsonText) -> None:
        present = document.get(path, dict)
        if present and not launcher.server_words(present):
            raise CtxError(f'another MCP server in {file} is already named "{path[-1]}"; rename or remove it first')
        for key, value in entry.items() if present else ():
            old = present.get(key)
            new = old | value if isinstance(old, dict) and isinstance(value, dict) else value
            if new != old:
                document.put([*path, key], new)
        if not present:
            document.put(path, entry)

    def remove(document: JsonText) -> None:
        if launcher.server_words(document.get(path, dict)):
            document.remove(path)

    return in_json(file, add, remove, jsonc)


def status_line(file: str, is_wanted: bool) -> ConfigEdit:
    """Added only on request, and never in place of the user's own."""
    command = launcher.line_for(launcher.POSIX, launcher.argv("statusline"))

    def is_ours(document: JsonText) -> bool:
        return launcher.ENTRY in str(document.get(["statusLine"], dict).get("command"))

    def add(document: JsonText) -> None:
        if is_ours(document):
            document.put(["statusLine", "command"], command)
        elif is_wanted and document.get(["statusLine"], dict):
            raise CtxError(f"{file} has a status line of your own; call `ctx statusline` from it instead")
        elif is_wanted:
            document.put(["statusLine"], {"type": "command", "command": command})

    return in_json(file, add, lambda document: document.remove(["statusLine"]) if is_ours(document) else None)


def hooks(
    file: str, host: str, entries: Mapping[str, Json], at: Sequence[str] = ("hooks",), jsonc: bool = False
) -> ConfigEdit:
    """One entry in each event's list: a hook, or a group with its own list of "hooks"."""

    def remove_from(document: JsonText, event: str) -> None:
        while found := _ours(listed := document.get([*at, event], list), host):
            place, inner = found[0]
            is_alone = inner is None or len(listed[place]["hooks"]) == 1
            document.remove([*at, event, place] if inner is None or is_alone else [*at, event, place, "hooks", inner])

    def add(document: JsonText) -> None:
        for event in [each for each in document.get(at, dict) if each not in entries and _has_list(document, at, each)]:
            remove_from(document, event)  # left by another version
        for event, entry in entries.items():
            listed = document.get([*at, event], list)
            if [listed[place] for place, _ in _ours(listed, host)] != [entry]:
                remove_from(document, event)
                document.append([*at, event], entry)

    def remove(document: JsonText) -> None:
        for event in [each for each in document.get(at, dict) if _has_list(document, at, each)]:
            remove_from(document, event)

    return in_json(file, add, remove, jsonc)


def hook_groups(command: str, matchers: Mapping[str, str | None], **keys: object) -> dict[str, Json]:
    """Entries for `hooks`, in the layout that Claude Code began."""
    hook = {"type": "command", "command": command, **keys}
    return {event: {**({"matcher": tools} if tools else {}), "hooks": [hook]} for event, tools in matchers.items()}


def _has_list(document: JsonText, at: Sequence[str], event: str) -> bool:
    return isinstance(document.get(at, dict)[event], list)


def _ours(listed: list[object], host: str) -> list[tuple[int, int | None]]:
    def is_ours(hook: object) -> bool:
        return isinstance(hook, dict) and any(launcher.is_ours(value, host) for value in hook.values())

    found: list[tuple[int, int | None]] = []
    for place, entry in enumerate(listed):
        inner = entry.get("hooks") if isinstance(entry, dict) else None
        if isinstance(inner, list):
            found += [(place, at) for at, hook in enumerate(inner) if is_ours(hook)]
        elif is_ours(entry):
            found.append((place, None))
    return found


def in_rules(file: str, text: str = ROUTING) -> ConfigEdit:
    """A block of instructions in the host's own rules file."""
    return ConfigEdit(
        file, lambda old: marked_block.spliced(old, _BLOCK, text), lambda old: marked_block.without(old, _BLOCK)
    )


def whole_file(file: str, text: str, mark: str = launcher.ENTRY) -> ConfigEdit:
    """A file that is all ctx's, known by the `mark` in it."""

    def add(old: str) -> str:
        if old.strip() and mark not in old:
            raise CtxError(f"{file} is not ctx's; rename or remove it first")
        return text

    return ConfigEdit(file, add, lambda old: "" if mark in old else old)


_MARKS = ("# ctx: begin", "# ctx: end")


def in_toml(file: str, tables: str) -> ConfigEdit:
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

    return ConfigEdit(file, add, remove)
