"""The `apply_patch` tool of OpenAI's models, whose one call adds, changes, moves and deletes any number of files."""

from __future__ import annotations

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Tool
from ctxsieve.core.lazy_regex import lazy

NAME = "apply_patch"
_FILE = lazy(r"(?m)^\*\*\* (Add|Update|Delete) File: (.+)\n?")
_MOVE = "*** Move to: "


def decode(patch: str, call_id: str, failed: bool) -> Tool:
    tool = Tool(events.OTHER, call_id, NAME)
    tool.name, tool.failed = NAME, failed
    pieces = [] if failed else _FILE.split(patch.replace("\r\n", "\n"))
    for verb, path, body in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        lines = body.partition("\n*** End Patch")[0].removesuffix("\n").split("\n")
        if verb == "Delete":
            tool.parts.append(_as_command("rm", path.strip()))
            continue
        tool.parts.append(_change(events.WRITE if verb == "Add" else events.EDIT, path.strip(), lines))
        if lines[0].startswith(_MOVE):
            tool.parts.append(_as_command("mv", path.strip(), lines[0].removeprefix(_MOVE).strip()))
    return tool


def _change(kind: str, path: str, lines: list[str]) -> Tool:
    part = Tool(kind, "", f"{NAME} {path}")
    part.name, part.path = NAME, path
    hunks: list[list[str]] = [[]]
    for line in lines:
        if line.startswith("@@"):
            hunks.append([])
        elif not line.startswith("***"):
            hunks[-1].append(line)
    for hunk in filter(None, hunks):
        before, after = ([line[1:] for line in hunk if line[:1] in marks] for marks in (" -", " +"))
        part.hunks.append((before, after))
    part.old_text = "\n".join(line for before, _ in part.hunks for line in before)
    part.new_text = "\n".join(line for _, after in part.hunks for line in after)
    return part


def _as_command(*words: str) -> Tool:
    """The guard and memory know a removal or a move as the command that has the same effect."""
    import shlex

    return Tool(events.SHELL, "", shlex.join(words))
