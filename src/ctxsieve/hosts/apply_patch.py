"""The `apply_patch` tool of OpenAI's models, whose one call adds, changes, moves and deletes any number of files."""

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Event, ToolCall, ToolResult
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.hosts import payloads

NAME = "apply_patch"
_FILE = lazy(r"(?m)^\*\*\* (Add|Update|Delete) File: (.+)\n?")
_MOVE = "*** Move to: "


def split(event: Event, patch: str) -> list[Event]:
    """A copy of the patch's event for each of its changes. A patch that changes nothing stays one event."""
    event.call = ToolCall(events.OTHER, NAME, event.call.id)
    copies = []
    for index, call in enumerate([] if event.result.failed else _changes(patch)):
        copy = Event(event.host, event.kind, event.session, event.cwd, event.project)
        vars(copy).update(vars(event), call=call, result=ToolResult())  # the copy module would take time to load
        if event.dedup_key:
            copy.dedup_key = f"{event.dedup_key} {index}"
        copies.append(copy)
    return copies or [event]


def _changes(patch: str) -> list[ToolCall]:
    calls = []
    pieces = _FILE.split(patch.replace("\r\n", "\n"))
    for verb, path, body in zip(pieces[1::3], map(str.strip, pieces[2::3]), pieces[3::3], strict=True):
        if verb == "Delete":
            calls.append(_as_command("rm", path))
            continue
        lines = body.partition("\n*** End Patch")[0].removesuffix("\n").split("\n")
        calls.append(_as_edit(events.WRITE if verb == "Add" else events.EDIT, path, lines))
        if lines[0].startswith(_MOVE):
            calls.append(_as_command("mv", path, lines[0].removeprefix(_MOVE).strip()))
    return calls


def _as_edit(kind: str, path: str, lines: list[str]) -> ToolCall:
    call = ToolCall(kind, NAME)
    call.path = call.arguments = path
    hunks: list[list[str]] = [[]]
    for line in lines:
        if line.startswith("@@"):
            hunks.append([])
        elif not line.startswith("***"):
            hunks[-1].append(line)
    call.hunks = [payloads.split_hunk(hunk) for hunk in hunks if hunk]
    call.old_text = "\n".join(line for before, _ in call.hunks for line in before)
    call.new_text = "\n".join(line for _, after in call.hunks for line in after)
    return call


def _as_command(*words: str) -> ToolCall:
    """The write guard and memory know a removal or a move as the command that has the same effect."""
    import shlex

    return ToolCall(events.SHELL, command=shlex.join(words))
