"""After a file is read: digest big data, leave out repeats, outline what the host cut off, and fold if asked to."""

from __future__ import annotations

import os
from collections.abc import Callable

from ctxsieve.conversation import mentions, overlap, seen_lines, window
from ctxsieve.conversation.context import HookContext
from ctxsieve.conversation.events import Reply
from ctxsieve.conversation.window import ShownResult
from ctxsieve.core import filetypes
from ctxsieve.sieve.folding import markers
from ctxsieve.store import savings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.sieve.hooks.cut_reads import CutFile
    from ctxsieve.sieve.pipeline import Digest

_MIN_FOLDED_SHARE = 0.2  # a fold must save this much of the file to be worth a possible follow-up
_MANY_LINES = 350  # a file of more lines than this is big at half the usual size
_FEW_LINES = 300  # source of no more lines than this is read in order to be edited
_OPENING_LINES, _OPENING_BYTES = 12, 700  # the start of a data file, which stays above its digest

FoldPicker = Callable[[list[str]], list[range]]


def handle(context: HookContext, reply: Reply, pick_folds: FoldPicker | None = None) -> None:
    """`pick_folds` chooses the lines to fold, in place of the rules for the file's type."""
    call, result = context.event.call, context.event.result
    if reply.result_is_settled or context.settings.skips(f"Read {call.path}"):
        return
    reply.result_is_settled = True
    is_asked_again = context.window.is_asked_again()
    if result.host_said_unchanged and not is_asked_again:
        return  # the host is right: the model has the file
    lines = (result.text or "").split("\n")
    hashes = overlap.line_hashes(lines)
    file = context.window.file_key(call.path)
    shown = ShownResult(savings.READS, markers.numbered_size(lines, result.first_line))
    is_asked_again = is_asked_again or (call.is_ranged and seen_lines.was_just_cut(context.window, file, lines))
    shown.is_follow_up = is_asked_again or (call.is_ranged and seen_lines.fetches_fold(context.window, file, lines))
    hidden: list[range] = []
    cut: list[range] = []
    cut_file = _cut_file(context, lines)
    if not is_asked_again and _may_shorten(context, shown.size):
        seen = bytearray(len(lines))
        if context.settings.sieve_enabled and context.settings.sieve_repeats:
            seen = seen_lines.seen_in_file(
                context.window, call.path, hashes, result.first_line, whole=not call.is_ranged
            )
        if _may_summarise(context, cut_file):
            lines, hidden = _summarise(context, shown, lines, seen, pick_folds, cut_file)
        if shown.method != window.DIGESTED:
            lines, cut = _leave_out(shown, lines, result.first_line, hidden, seen, os.path.basename(call.path))
    rest = _describe_rest(context, cut_file, len(hashes)) if cut_file and shown.method != window.DIGESTED else []
    lines = lines + rest
    shown.size = markers.numbered_size(lines, result.first_line)
    _mark_lines(shown, hashes, hidden, cut, file, result.first_line)
    shown.mark(window.VERSION if call.is_ranged else window.FULL_VERSION, hashes, file, result.first_line)
    context.window.save(shown)
    if hidden or cut or rest or result.host_said_unchanged:
        reply.result = "\n".join(lines)


def _mark_lines(
    shown: ShownResult, hashes: list[int], hidden: list[range], cut: list[range], file: int, first: int
) -> None:
    visible = list(hashes)
    for gap in hidden + cut:
        visible[gap.start : gap.stop] = [overlap.HIDDEN] * len(gap)
    shown.mark(window.SHOWN, visible, file, first)
    shown.mark(window.HIDDEN, (hashes[index] for gap in hidden for index in gap), file)
    shown.mark(window.CUT, (hashes[index] for gap in cut for index in gap), file)


def _may_shorten(context: HookContext, size: int) -> bool:
    event = context.event
    is_exempt = size <= context.settings.sieve_small_bytes or filetypes.is_instructions(event.call.path)
    return event.can_fold and event.limits.is_replaceable and not is_exempt


def _cut_file(context: HookContext, lines: list[str]) -> CutFile | None:
    """The whole file, if the model asked for all of it and the host gave only these first lines."""
    event = context.event
    is_cut = event.result.stops_early and not event.call.is_ranged
    if not (is_cut and event.can_fold and event.limits.is_replaceable and context.settings.sieve_enabled):
        return None
    from ctxsieve.sieve.hooks import cut_reads

    return cut_reads.load(event, lines)


def _describe_rest(context: HookContext, cut_file: CutFile, cut: int) -> list[str]:
    """What to add after line `cut`: an outline, or a digest if a file with a name like `run.txt` is a log."""
    from ctxsieve.sieve.folding.outline import outline_after

    path = context.event.call.path
    if filetypes.is_data(path, context.event.result.text or ""):
        return []  # it has no digest only if the model or the user wants its lines
    may_be_log = filetypes.content_of(path) == filetypes.UNKNOWN and not context.settings.keeps_reads_whole
    if may_be_log and (digest := _stored_digest(context, cut_file.content, is_data=False)):
        return _as_notes(digest, cut)
    return outline_after(path, cut_file.lines, cut)


def _may_summarise(context: HookContext, cut_file: CutFile | None) -> bool:
    call = context.event.call
    if context.settings.keeps_reads_whole or call.is_ranged:
        return False
    text = context.event.result.text or ""
    if cut_file and filetypes.is_data(call.path, text):
        return True  # even if the prompt names it, since the model would not get it whole anyway
    threshold = context.settings.sieve_fold_bytes * context.window.backoff_factor(window.FOLDED)
    return (
        (len(text) > threshold or (len(text) * 2 > threshold and text.count("\n") > _MANY_LINES))
        and not context.window.prompt_names(call.path)
        and not context.window.has_edited(call.path)  # it is about to be edited again
    )


def _summarise(
    context: HookContext,
    shown: ShownResult,
    lines: list[str],
    seen: bytearray,
    pick_folds: FoldPicker | None,
    cut_file: CutFile | None,
) -> tuple[list[str], list[range]]:
    """The lines to show, which differ only for a data file, and the ranges that the model will not have seen."""
    text = context.event.result.text or ""
    if pick_folds:
        gaps = pick_folds(lines)
    elif _is_for_digest(context, text):
        return _digest(context, shown, lines, cut_file)
    else:
        gaps = _source_folds(context, lines) if context.settings.sieve_fold else []
    gaps = [gap for gap in gaps if not all(seen[gap.start : gap.stop])]
    if sum(len(lines[index]) for gap in gaps for index in gap) < len(text) * _MIN_FOLDED_SHARE:
        return lines, []
    shown.method = window.FOLDED
    return lines, gaps


def _is_for_digest(context: HookContext, text: str) -> bool:
    path = context.event.call.path
    return filetypes.is_machine_written(path, text) if context.settings.sieve_fold else filetypes.is_data(path, text)


def _source_folds(context: HookContext, lines: list[str]) -> list[range]:
    from ctxsieve.sieve.folding.blocks import language_of
    from ctxsieve.sieve.folding.fold import folds

    path = context.event.call.path
    language = language_of(path)
    if not language or len(lines) - 1 <= _FEW_LINES:
        return []
    return folds(lines, language, _mentions(context, path))


def _mentions(context: HookContext, path: str) -> mentions.Mentions:
    words = {number for mark in context.window.recent(window.WORDS) for number in mark.numbers}
    names = {number for mark in context.window.recent(window.NAMES) for number in mark.numbers}
    name = mentions.file_hash(path)
    places = [zip(mark.numbers[::2], mark.numbers[1::2], strict=True) for mark in context.window.recent(window.PLACES)]
    return mentions.Mentions(words, names, {line for pairs in places for file, line in pairs if file == name})


def _stored_digest(context: HookContext, content: bytes, is_data: bool, is_partial: bool = False) -> Digest | None:
    """Unless `is_data`, there is a digest only if the content looks like a program's output."""
    from ctxsieve.sieve.command_kind import SOME_FILE
    from ctxsieve.sieve.pipeline import store_and_digest
    from ctxsieve.sieve.request import DigestRequest

    event = context.event
    if not event.has_ctx_tools:
        return None
    request = DigestRequest(f"Read {event.call.path}", event.cwd, len(content) * 4)
    request.origin = event.call.path
    request.is_data = is_data
    request.is_partial = is_partial
    if not is_data:
        request.command_kind.kind = SOME_FILE
    return store_and_digest([content], request, context.store)


def _as_notes(digest: Digest, skip: int) -> list[str]:
    """The host puts its own numbers before a digest's lines, so each is marked as ours and gives its true one."""
    from ctxsieve.sieve.request import MARK

    return [MARK + row.removeprefix(MARK) for row in digest.numbered(skip=skip)]


def _digest(
    context: HookContext, shown: ShownResult, lines: list[str], cut_file: CutFile | None
) -> tuple[list[str], list[range]]:
    result = context.event.result
    content = cut_file.content if cut_file else (result.text or "").encode(errors="replace")
    digest = _stored_digest(context, content, is_data=True, is_partial=result.stops_early and not cut_file)
    if digest is None:
        return lines, []
    shown.method = window.DIGESTED
    shown.handle = digest.handle
    opening = min(_OPENING_LINES, len(lines) - 1)
    while sum(map(len, lines[:opening])) > _OPENING_BYTES:
        opening -= 1
    gap = range(opening, len(lines))
    all_lines = cut_file.lines if cut_file else lines
    start = markers.blank(all_lines, result.first_line, [(range(opening, len(all_lines)), markers.LEFT_OUT)])
    return start + _as_notes(digest, opening), [gap]


def _leave_out(
    shown: ShownResult, lines: list[str], first: int, folds: list[range], seen: bytearray, name: str
) -> tuple[list[str], list[range]]:
    """The lines with markers in place of the folds and the repeats, and the ranges of the repeats."""
    for gap in folds:
        seen[gap.start : gap.stop] = bytes(len(gap))
    cut = overlap.runs(seen, lines)
    gaps = [(gap, markers.FOLDED) for gap in folds] + [(gap, markers.SEEN) for gap in cut]
    shortened = markers.blank(lines, first, gaps, name) if gaps else lines
    if not folds and markers.numbered_size(shortened, first) > shown.size - overlap.MIN_BYTES:
        return lines, []
    shown.method = shown.method or window.REPEATS_CUT
    return shortened, cut
