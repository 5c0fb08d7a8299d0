"""What an edit tells the model about a file: which text is gone, and which lines stand in its place."""

import os

from ctxsieve.conversation import overlap, window
from ctxsieve.conversation.events import Event
from ctxsieve.conversation.window import ShownResult

_CONTEXT_LINES = 2
_MAX_HUNKS = 200
_MAX_FILE_BYTES = 2_000_000

Hunk = tuple[list[str], list[str]]  # whole lines, before and after


def mark(shown: ShownResult, event: Event, file: int) -> None:
    hunks = _hunks(event)
    if not hunks:  # The change could be anywhere, so no earlier view of the file holds.
        shown.mark(window.FULL_VERSION, [overlap.HIDDEN], file, first=1)
    replaced: set[int] = set()
    for before, after in hunks:
        old, new = overlap.line_hashes(before), overlap.line_hashes(after)
        replaced |= {*old, *overlap.triples(old)} - {*new, *overlap.triples(new)}
        kept = set(old)
        shown.mark(window.SHOWN, [overlap.HIDDEN if value in kept else value for value in new], file, first=1)
    shown.mark(window.REPLACED, replaced, file)
    written = overlap.line_hashes(event.call.new_text.split("\n"))
    if len(written) >= overlap.MIN_LINES:
        shown.mark(window.SHOWN, written, file, first=1)
        shown.mark(window.WRITTEN, written, file)


def _hunks(event: Event) -> list[Hunk]:
    """An edit may begin and end inside a line, so the rest of its lines has to come from the file."""
    call = event.call
    if hunks := _hunks_of(call.text_before.replace("\r\n", "\n"), call.old_text, call.new_text):
        return hunks
    if call.hunks:
        return call.hunks
    path = os.path.join(event.cwd, call.path)
    if not os.path.isfile(path) or os.path.getsize(path) > _MAX_FILE_BYTES:
        return []
    with open(path, encoding="utf-8", errors="replace") as file:
        return [(before, after) for after, before in _hunks_of(file.read(), call.new_text, call.old_text)]


def _hunks_of(text: str, old: str, new: str) -> list[Hunk]:
    """The lines around each place where `old` stands in `text`, as they are and with `new` there instead."""
    if not old or text.count(old) > _MAX_HUNKS:
        return []
    hunks = []
    end = 0
    while (start := text.find(old, end)) >= 0:
        end = start + len(old)
        above = "\n".join(text[:start].rsplit("\n", _CONTEXT_LINES + 1)[-_CONTEXT_LINES - 1 :])
        below = "\n".join(text[end:].split("\n", _CONTEXT_LINES + 1)[: _CONTEXT_LINES + 1])
        hunks.append(((above + old + below).split("\n"), (above + new + below).split("\n")))
    return hunks
