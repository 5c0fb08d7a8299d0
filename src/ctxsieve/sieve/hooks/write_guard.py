"""Before a file is changed: stop a write that would lose lines that ctx hid, or put ctx's own text in a file."""

import os

from ctxsieve.conversation import events
from ctxsieve.conversation.context import HookContext
from ctxsieve.conversation.events import Reply
from ctxsieve.conversation.window import LineHashes
from ctxsieve.core import hook_deadline
from ctxsieve.store import savings

_MAX_FILE_BYTES = 20_000_000
_MAX_SPANS = 12
_COMPARING_SECONDS = 20


def handle(context: HookContext, reply: Reply) -> None:
    call = context.event.call
    if call.writes_file:
        targets = [(call.path, call.kind == events.WRITE)]
    else:
        from ctxsieve.shell.effects import typed_files

        targets = typed_files(call.posix_command)
    for path, is_replaced in targets:
        if reason := _reason_to_stop(context, path, call.command or call.new_text, is_replaced):
            wasted = len(reason) + len(call.new_text or call.label)  # the model pays for the write twice
            savings.record(context.store, context.event.session, savings.FOLLOW_UPS, 0, wasted)
            reply.denial = f"[ctx] Not written: {reason}"
            return


def _reason_to_stop(context: HookContext, path: str, text: str, is_replaced: bool) -> str:
    path = os.path.realpath(os.path.join(context.event.cwd, path))
    if ("[ctx" in text or "[…" in text) and (reason := _check_for_markers(text, _read(path))):
        return reason
    if not is_replaced or not context.store.exists:
        return ""
    file = context.window.file_key(path)
    if not (fold := context.window.last_fold(file)):
        return ""
    spans = _unseen_spans(_read(path).split("\n"), text.split("\n"), context.window.shown_around(file, fold))
    if not spans:
        return ""
    first, last = spans[0][0], spans[-1][1]
    listed = ", ".join(f"{start}-{end}" for start, end in spans[:_MAX_SPANS])
    if len(spans) > _MAX_SPANS:
        listed += f" and more, up to line {last}"
    return (
        f"this would replace lines of {os.path.basename(path)} that you have not seen, since ctx shortened it: "
        f"{listed}. Read them first (offset {first}, limit {last - first + 1} covers all), "
        "or edit only the part you mean."
    )


def _check_for_markers(text: str, present: str) -> str:
    from ctxsieve.core.redaction import MASK
    from ctxsieve.sieve.folding.markers import MARKER, STUB

    if markers := [found for found in MARKER.finditer(text) if found[0].strip() not in present]:
        spans = ", ".join(marker[1] or marker[2] for marker in markers[:_MAX_SPANS])
        return (
            f"the text holds ctx's marker for lines {spans}, which is not the file's own. Read those lines first. "
            "To quote a marker on purpose, put it in quotes."
        )
    if any(stub.strip() not in present for stub in STUB.findall(text)):
        return (
            "the text holds a stub, which ctx put in place of text that it retired from this conversation. "
            "Send the real text: get it from the stub's handle, or from the file."
        )
    if MASK in text and MASK not in present:
        return f"the text holds {MASK}, which ctx shows in place of a secret. Read the line from its own file instead."
    return ""


def _unseen_spans(lines: list[str], new_lines: list[str], shown: list[LineHashes]) -> list[list[int]]:
    """The first and last line numbers of each part of the file that was not shown and is not in the new text."""
    from difflib import SequenceMatcher

    from ctxsieve.conversation.overlap import line_hashes

    hook_deadline.extend(_COMPARING_SECONDS)  # running out of time would let the write through
    hashes = line_hashes(lines)
    at_risk = {index for index, line in enumerate(lines) if any(map(str.isalnum, line))}
    for first, known in [*((mark.first - 1, list(mark.numbers)) for mark in shown), (0, line_hashes(new_lines))]:
        in_place = hashes[first : first + len(known)]
        if len(in_place) == len(known) and all(a == b or not b for a, b in zip(in_place, known, strict=True)):
            at_risk -= {index for index, value in enumerate(known, first) if value}
        elif at_risk:  # the file has changed since, so find where those lines have gone
            matcher = SequenceMatcher(None, hashes, known, autojunk=len(known) > 1500)
            for start, _, size in matcher.get_matching_blocks():
                at_risk -= set(range(start, start + size))
    spans: list[list[int]] = []
    for index in sorted(at_risk):
        if spans and index - spans[-1][1] < 4:
            spans[-1][1] = index + 1
        else:
            spans.append([index + 1, index + 1])
    return spans


def _read(path: str) -> str:
    from ctxsieve.core.text import decode

    if not os.path.isfile(path):
        return ""
    with open(path, "rb") as file:
        return decode(file.read(_MAX_FILE_BYTES))
