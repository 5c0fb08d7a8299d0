"""Reversible edits of a config file's text, for JSON, TOML, rules in Markdown and whole files."""

import json
import re
import tomllib
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from ctxsieve.core import launcher, marked_block
from ctxsieve.core.errors import CtxError
from ctxsieve.core.jsonc import without_comments
from ctxsieve.installer.json_edit import JsonText, newline_of

Json = dict[str, Any]
ROUTING = (
    "Big tool output fills the context. For a command that may print a lot, or to count or filter many files, use "
    "ctx's MCP tool `ctx_execute` and print only the answer; for a web page, `ctx_fetch_and_index`. `ctx_show` and "
    "`ctx_search` get any part of stored output by its `ctx:` handle, and `ctx_find` locates code."
)
_BLOCK = "tools"
_TOML_BEGIN = "# ctx: begin"
_TOML_END = "# ctx: end"
_TOML_MARKS = re.compile(rf"(?m)^(?:{_TOML_BEGIN}|{_TOML_END})\r?(?:\n|$)")


class ServerList(NamedTuple):
    """Where a JSON file lists its MCP servers."""

    path: Sequence[str]
    jsonc: bool


@dataclass(frozen=True)
class ConfigEdit:
    """Adds ctx to a file's text, or removes it. Both raise ValueError for invalid text, and take '' for no file."""

    file: str
    add: Callable[[str], str]
    remove: Callable[[str], str]
    servers: ServerList | None = None  # if it adds ctx's server, the list that it adds it to


def in_json(
    file: str, add: Callable[[JsonText], None], remove: Callable[[JsonText], None], jsonc: bool = False
) -> ConfigEdit:
    """`jsonc` says that the host accepts comments and trailing commas there."""

    def edited(edit: Callable[[JsonText], None], text: str) -> str:
        start = _with_object(text, jsonc)
        document = JsonText(start, jsonc)
        edit(document)
        return text if document.text == start else document.text

    return ConfigEdit(file, partial(edited, add), partial(edited, remove))


def _with_object(text: str, has_comments: bool) -> str:
    """A file that is empty, or holds only comments, stands for an empty object."""
    if not text.strip():
        return "{}\n"
    if has_comments and not without_comments(text).strip():
        return _append_line(text, "{}", newline_of(text))
    return text


def _append_line(text: str, line: str, newline: str) -> str:
    if text and not text.endswith("\n"):
        text += newline
    return text + line + newline


def server_entry(**extra: object) -> Json:
    program, *arguments = launcher.argv("mcp")
    return {"command": program, "args": arguments, **extra}


def server(file: str, path: Sequence[str], entry: Json, jsonc: bool = False) -> ConfigEdit:
    """The MCP server, at `path`. Keys that the user has added to it stay, but for those that are None in `entry`."""

    def add(document: JsonText) -> None:
        present = document.get(path, dict)
        if not present:
            document.put(path, {key: value for key, value in entry.items() if value is not None})
            return
        if not launcher.server_words(present):
            raise CtxError(f'another MCP server in {file} is already named "{path[-1]}"; rename or remove it first')
        for key, value in entry.items():
            old = present.get(key)
            new = old | value if isinstance(old, dict) and isinstance(value, dict) else value
            if new is None and key in present:
                document.remove([*path, key])
            elif new != old:
                document.put([*path, key], new)

    def remove(document: JsonText) -> None:
        if launcher.server_words(document.get(path, dict)):
            document.remove(path)

    return replace(in_json(file, add, remove, jsonc), servers=ServerList(path[:-1], jsonc))


def status_line(file: str, is_wanted: bool) -> ConfigEdit:
    """Added only on request, and never in place of the user's own."""
    command = launcher.status_line()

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
    file: str, host: str, entries: Mapping[str, Json], path: Sequence[str] = ("hooks",), jsonc: bool = False
) -> ConfigEdit:
    """One entry in each event's list under `path`. An entry is a hook, or a group with its own list of "hooks"."""

    def remove_from(document: JsonText, event: str) -> None:
        while found := _our_hooks(document.get([*path, event], list), host):
            document.remove([*path, event, *found[0][1]])

    def remove(document: JsonText, keep: Container[str] = ()) -> None:
        for event, listed in document.get(path, dict).items():
            if event not in keep and isinstance(listed, list):
                remove_from(document, event)

    def add(document: JsonText) -> None:
        remove(document, keep=entries)  # another version may have used other events
        for event, entry in entries.items():
            if [holder for holder, _ in _our_hooks(document.get([*path, event], list), host)] != [entry]:
                remove_from(document, event)
                document.append([*path, event], entry)

    return in_json(file, add, remove, jsonc)


def hook_groups(command: str, matchers: Mapping[str, str | None], **keys: object) -> dict[str, Json]:
    """Entries for `hooks`, in the layout that most hosts use: for each event, a matcher and a list of hooks."""
    hook = {"type": "command", "command": command, **keys}
    return {event: {**({"matcher": tools} if tools else {}), "hooks": [hook]} for event, tools in matchers.items()}


def _our_hooks(entries: list[object], host: str) -> list[tuple[object, list[str | int]]]:
    """For each of ctx's hooks: the entry that holds it, and the path to remove. A group goes with its only hook."""

    def is_ours(hook: object) -> bool:
        return isinstance(hook, dict) and any(launcher.is_ours(value, host) for value in hook.values())

    found: list[tuple[object, list[str | int]]] = []
    for index, entry in enumerate(entries):
        group = entry.get("hooks") if isinstance(entry, dict) else None
        members = group if isinstance(group, list) else [entry]
        for position, hook in enumerate(members):
            if is_ours(hook):
                found.append((entry, [index] if len(members) == 1 else [index, "hooks", position]))
    return found


def in_rules(file: str, text: str = ROUTING) -> ConfigEdit:
    """A block of instructions in the host's own rules file."""
    return ConfigEdit(
        file, lambda old: marked_block.spliced(old, _BLOCK, text), lambda old: marked_block.without(old, _BLOCK)
    )


def whole_file(file: str, text: str, mark: str = launcher.ENTRY) -> ConfigEdit:
    """A file that belongs to ctx alone, and is recognised by the `mark` in it."""

    def add(old: str) -> str:
        if old.strip() and mark not in old:
            raise CtxError(f"{file} is not ctx's; rename or remove it first")
        return text

    return ConfigEdit(file, add, lambda old: "" if mark in old else old)


def toml_table(header: str, keys: Mapping[str, object]) -> str:
    """A table of strings, numbers and lists, which TOML spells as JSON does. Keys that are None are left out."""
    lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in keys.items() if value is not None)
    return "\n".join([header, *lines])


def in_toml(file: str, tables: str) -> ConfigEdit:
    """Whole tables, between two comments. A host may write tables of its own there, and those stay."""
    lines = tables.split("\n")

    def add(text: str) -> str:
        tomllib.loads(text)
        if not _has_toml_block(text):
            text = remove(text)
        before, theirs, after = _around_toml_block(text)
        # While the tables and their commands are right, the rest of the block is the user's to adjust.
        required = {line for line in lines if line.startswith(("[", "command", "args", "event", "matcher"))}
        if _TOML_BEGIN in text and required <= {*text[len(before) : len(text) - len(after)].splitlines()}:
            return text
        newline = newline_of(text)
        edited = _append_line(before, newline.join([_TOML_BEGIN, *lines, _TOML_END]), newline) + theirs + after
        try:
            tomllib.loads(edited)
        except ValueError as error:
            raise CtxError(
                f"{file} has no room for ctx's tables ({error}); remove a namesake, or spell out an inline table"
            ) from None
        return edited

    def remove(text: str) -> str:
        """A host that rewrites the file may have dropped the comments, so the tables are also known by their text."""
        tomllib.loads(text)
        is_marked = _has_toml_block(text)
        rest = "".join(_around_toml_block(text)) if is_marked else _TOML_MARKS.sub("", text)
        headers = tuple(line for line in lines if line.startswith("["))
        ours = [table for table in _split_at_tables(rest) if table.startswith(headers) and launcher.ENTRY in table]
        if is_marked or ours:
            # A sub-table of ours goes too, or it would be left as a server with no command.
            sub_tables = tuple(f"{header[:-1]}." for header in headers if not header.startswith("[["))
            rest = "".join(
                _closing_comments(table) if table in ours or table.startswith(sub_tables) else table
                for table in _split_at_tables(rest)
            )
        tomllib.loads(rest)
        return rest

    return ConfigEdit(file, add, remove)


def _has_toml_block(text: str) -> bool:
    return 0 <= text.find(_TOML_BEGIN) < text.find(_TOML_END)


def _closing_comments(table: str) -> str:
    """The comments at the end of a table, which are about the next one."""
    lines = table.splitlines(keepends=True)
    last_key = max(index for index, line in enumerate(lines) if line.strip()[:1] not in ("", "#"))
    return "".join(lines[last_key + 1 :]).lstrip("\r\n")


def _around_toml_block(text: str) -> tuple[str, str, str]:
    """The text before ctx's block, the tables inside it that are not ctx's, and the text after it."""
    begin, end = text.find(_TOML_BEGIN), text.find(_TOML_END)
    if not _has_toml_block(text):
        return text, "", ""
    theirs = "".join(table for table in _split_at_tables(text[begin:end])[1:] if launcher.ENTRY not in table)
    return text[:begin], theirs, text[end + len(_TOML_END) :].removeprefix("\r").removeprefix("\n")


def _split_at_tables(text: str) -> list[str]:
    return re.split(r"(?<=\n)(?=\[)", text)
