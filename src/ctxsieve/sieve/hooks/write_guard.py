"""Before a file is changed: stop a write that would lose lines that ctx hid, or put ctx's own text in a file."""

from __future__ import annotations

import os

from ctxsieve.conversation import events, window
from ctxsieve.conversation.window import ContextWindow, LineHashes
from ctxsieve.store import savings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.shell.scanner import Command

_TYPISTS = ("cat", "echo", "printf", "tee")
_FILTERS = ("sed", "awk", "tr", "sort", "envsubst", "base64", "iconv", "jq", "yq", "gofmt", "unix2dos")
_MAX_FILE_BYTES = 20_000_000
_MAX_SPANS = 12
_COMPARING_SECONDS = 20


def before_tool(view: ContextWindow) -> str:
    """Why the call must not run, or ''."""
    tool, reason = view.event.tool, ""
    if tool.kind in (events.WRITE, events.EDIT):
        reason = _objection(view, tool.path, tool.new_text, whole=tool.kind == events.WRITE)
    elif tool.kind == events.SHELL and (">" in tool.label.replace("2>", "") or "tee " in tool.label):
        reason = next(
            filter(None, (_objection(view, path, tool.label, whole) for path, whole in _typed(tool.label))), ""
        )
    if reason:
        # The model pays for the write twice.
        wasted = len(reason) + len(tool.new_text or tool.label)
        savings.record(view.store, view.event.session, savings.FOLLOW_UPS, 0, wasted)
    return reason and f"[ctx] Not written: {reason}"


def _typed(command_line: str) -> list[tuple[str, bool]]:
    """The files into which a command line puts text that the model typed, and whether it replaces them."""
    from ctxsieve.shell.scanner import pipelines

    found, folder = [], ""
    for pipeline in pipelines(command_line):
        first, last = pipeline[0], pipeline[-1]
        if first.program == "cd" and first.operands:
            folder = os.path.join(folder, os.path.expanduser(first.operands[0]))
        elif _passes_on_typed_text(pipeline):
            targets = [(path, path in last.truncates) for path in last.writes]
            targets += [(path, "-a" not in last.words) for path in last.operands if last.program == "tee"]
            for path, whole in targets:
                plain = os.path.expanduser(os.path.expandvars(path.replace("${PWD}", ".").replace("$PWD", ".")))
                found += [(os.path.join(folder, plain), whole)] * (not path.startswith("/dev/"))
    return found


def _passes_on_typed_text(pipeline: list[Command]) -> bool:
    """As opposed to a file's text, another program's output, or nothing: `echo > log` is meant to empty it."""
    first = pipeline[0]
    is_copy = first.program == "cat" and (first.operands or first.reads)
    is_empty = first.program in ("echo", "printf") and not any(word.strip() for word in first.words[1:] if word != "-n")
    is_passed_on = all(each.program in _TYPISTS + _FILTERS for each in pipeline[1:])
    return first.program in _TYPISTS and is_passed_on and not (is_copy or is_empty)


def _objection(view: ContextWindow, path: str, text: str, whole: bool) -> str:
    path = os.path.realpath(os.path.join(view.event.cwd, path))
    if ("[ctx" in text or "[…" in text) and (reason := _own_text(text, _read(path))):
        return reason
    if not whole or not view.store.exists:
        return ""
    file, session = view.file_key(path), view.event.session
    # A fork or a resumed conversation carries folds along under a new id.
    fold = view.store.db.execute(
        "SELECT max(id) FROM marks JOIN results ON id = result WHERE file = ?1 AND kind = ?2 "
        "AND (session = ?3 OR EXISTS (SELECT 1 FROM results WHERE session = ?3 AND source = ?4))",
        (file, window.HIDDEN, session, window.INHERITED),
    ).fetchone()[0]
    spans = _unseen(view, file, _read(path).split("\n"), text.split("\n"), fold) if fold else []
    if not spans:
        return ""
    listed = ", ".join(f"{first}-{last}" for first, last in spans[:_MAX_SPANS])
    more = f" and more, up to line {spans[-1][1]}" * (len(spans) > _MAX_SPANS)
    first, last = spans[0][0], spans[-1][1]
    return (
        f"this would replace lines of {os.path.basename(path)} that you have not seen, since ctx shortened it: "
        f"{listed}{more}. "
        f"Read them first (offset {first}, limit {last - first + 1} covers all), or edit only the part you mean."
    )


def _own_text(text: str, present: str) -> str:
    from ctxsieve.core.redaction import MASK
    from ctxsieve.sieve.folding.markers import MARKER

    if markers := [found for found in MARKER.finditer(text) if found[0].strip() not in present]:
        spans = ", ".join(marker[1] or marker[2] for marker in markers[:_MAX_SPANS])
        return (
            f"the text holds ctx's marker for lines {spans}, which is not the file's own. Read those lines first. "
            "To quote a marker on purpose, put it in quotes."
        )
    if MASK in text and MASK not in present:
        return f"the text holds {MASK}, which ctx shows in place of a secret. Read the line from its own file instead."
    return ""


def _unseen(view: ContextWindow, file: int, lines: list[str], new: list[str], fold: int) -> list[tuple[int, int]]:
    """The spans of the file's lines that the new text lacks, and that this agent has not seen in or since the
    window of the result `fold`."""
    from difflib import SequenceMatcher

    from ctxsieve.conversation.overlap import line_hashes

    view.store.ask_for_time(_COMPARING_SECONDS)  # running out of it would let the write through
    hashes = line_hashes(lines)
    at_risk = {at for at, line in enumerate(lines) if any(map(str.isalnum, line))}
    rows = view.store.db.execute(
        "SELECT marks.* FROM marks JOIN results ON id = result "
        "WHERE file = ?1 AND kind = ?2 AND session = ?3 AND agent = ?4 AND id > "
        "(SELECT coalesce(max(id), 0) FROM results WHERE session = ?3 AND source = ?5 AND id < ?6) ORDER BY id DESC",
        (file, window.SHOWN, view.event.session, view.event.agent, window.RESET, fold),
    )
    for first, known in [
        *((mark.first - 1, list(mark.numbers)) for mark in map(LineHashes, rows)),
        (0, line_hashes(new)),
    ]:
        there = hashes[first : first + len(known)]
        if len(there) == len(known) and all(a == b or not b for a, b in zip(there, known, strict=True)):
            at_risk -= {first + at for at, value in enumerate(known) if value}
        elif at_risk:  # the file has changed since, so find where those lines have gone
            for start, _, size in SequenceMatcher(
                None, hashes, known, autojunk=len(known) > 1500
            ).get_matching_blocks():
                at_risk -= set(range(start, start + size))
    spans: list[tuple[int, int]] = []
    for at in sorted(at_risk):
        joins = spans and at - spans[-1][1] < 4
        spans[len(spans) - bool(joins) :] = [(spans[-1][0] if joins else at + 1, at + 1)]
    return spans


def _read(path: str) -> str:
    from ctxsieve.core.text import decode

    if not os.path.isfile(path):
        return ""
    with open(path, "rb") as file:
        return decode(file.read(_MAX_FILE_BYTES))
