"""After a file is read: fold a big source file, digest a big data file, leave out what the model already has."""

from __future__ import annotations

from collections.abc import Callable

from ctxsieve.conversation import mentions, overlap, seen_lines, window
from ctxsieve.conversation.events import Reply
from ctxsieve.conversation.window import ContextWindow, ShownResult
from ctxsieve.core import filetypes
from ctxsieve.sieve.folding import markers
from ctxsieve.store import savings

# A fold must save this share of the file to be worth a possible follow-up.
_WORTH = 0.2
# A file of more lines than this is big at half the usual size.
_MANY_LINES = 350
_FEW_LINES = 300  # source of no more lines than this is read to be edited
_OPENING_LINES, _OPENING_BYTES = 12, 700

Folder = Callable[[list[str]], list[range]]


def after_read(view: ContextWindow, text: str, folder: Folder | None = None) -> Reply:
    """`folder` picks the lines to fold, in place of the rules for the file's type."""
    tool, settings = view.event.tool, view.store.settings
    if settings.skips(f"Read {tool.path}"):
        return Reply()
    lines, first, file = text.split("\n"), tool.first_line, view.file_key(tool.path)
    hashes = overlap.line_hashes(lines)
    record = ShownResult(savings.READS, markers.numbered_size(lines, first))
    again = view.is_asked_again()
    if tool.is_withheld and not again:
        return Reply()  # the host's "unchanged" is true: the model has the file
    shown, hidden, cut = lines, list[range](), list[range]()
    exempt = record.size <= settings.sieve_small_bytes or filetypes.is_instructions(tool.path)
    exempt |= not (view.event.can_fold and tool.is_replaceable)
    again = again or (tool.is_ranged and seen_lines.was_just_cut(view, file, lines))
    record.is_follow_up = again or (tool.is_ranged and seen_lines.fetches_fold(view, file, lines))
    if not (again or exempt):
        seen = seen_lines.seen_in_file(view, file, hashes, first, whole=not tool.is_ranged)
        seen = seen if settings.sieve_enabled else bytearray(len(lines))
        if _may_summarise(view, text):
            shown, hidden = _summarise(view, record, text, lines, seen, folder)
        if record.how != window.DIGESTED:
            shown, cut = _leave_out(record, lines, first, hidden, seen)
    record.size = markers.numbered_size(shown, first)
    gone = {index for gap in (*hidden, *cut) for index in gap}
    record.mark(window.SHOWN, (overlap.HIDDEN if at in gone else value for at, value in enumerate(hashes)), file, first)
    record.mark(window.VERSION, hashes, file, first)
    for kind, gaps in ((window.HIDDEN, hidden), (window.CUT, cut)):
        record.mark(kind, (hashes[index] for gap in gaps for index in gap), file)
    view.save(record)
    return Reply("\n".join(shown) if gone or tool.is_withheld else None)


def _may_summarise(view: ContextWindow, text: str) -> bool:
    tool, settings = view.event.tool, view.store.settings
    if not settings.sieve_fold or tool.is_ranged:
        return False
    big = settings.sieve_fold_bytes * view.backoff_factor(window.FOLDED)
    return (
        (len(text) > big or (len(text) * 2 > big and text.count("\n") > _MANY_LINES))
        and not view.prompt_names(tool.path)
        and not view.has_edited(tool.path)  # it is about to be edited again
    )


def _summarise(
    view: ContextWindow, record: ShownResult, text: str, lines: list[str], seen: bytearray, folder: Folder | None
) -> tuple[list[str], list[range]]:
    """The lines to show in place of a data file's, and the runs that the model will not have seen."""
    from ctxsieve.sieve.folding.blocks import language_of
    from ctxsieve.sieve.folding.fold import folds

    path = view.event.tool.path
    if folder:
        gaps = folder(lines)
    elif filetypes.is_machine_written(path, text):
        return _digest(view, record, text, lines)
    else:
        language = language_of(path) if text.count("\n") > _FEW_LINES else None
        gaps = folds(lines, language, _focus(view)) if language else []
    gaps = [gap for gap in gaps if not all(seen[gap.start : gap.stop])]
    if sum(len(lines[index]) for gap in gaps for index in gap) < len(text) * _WORTH:
        return lines, []
    record.how = window.FOLDED
    return lines, gaps


def _focus(view: ContextWindow) -> mentions.Mentions:
    words, names = ({n for mark in view.recent(kind) for n in mark.numbers} for kind in (window.WORDS, window.NAMES))
    name = mentions.file_hash(view.event.tool.path)
    places = [zip(mark.numbers[::2], mark.numbers[1::2], strict=True) for mark in view.recent(window.PLACES)]
    return mentions.Mentions(words, names, {line for pairs in places for file, line in pairs if file == name})


def _digest(view: ContextWindow, record: ShownResult, text: str, lines: list[str]) -> tuple[list[str], list[range]]:
    from ctxsieve.sieve.pipeline import MARK, DigestRequest, store_and_digest

    tool = view.event.tool
    call = DigestRequest(f"Read {tool.path}", view.event.cwd, len(text) * 4)
    call.origin, call.is_data = tool.path, True
    digest = store_and_digest([text.encode(errors="replace")], call, view.store) if view.event.has_ctx_tools else None
    if digest is None:
        return lines, []
    record.how, record.handle = window.DIGESTED, digest.handle
    opening = max(
        n for n in range(min(_OPENING_LINES, len(lines) - 1) + 1) if sum(map(len, lines[:n])) <= _OPENING_BYTES
    )
    gap = range(opening, len(lines))
    # The host would put its own numbers before the digest's lines, so each is marked as ours and says its true one.
    notes = [MARK + row.removeprefix(MARK) for row in digest.numbered(skip=opening)]
    return markers.blank(lines, tool.first_line, [(gap, markers.LEFT_OUT)]) + notes, [gap]


def _leave_out(
    record: ShownResult, lines: list[str], first: int, folds: list[range], seen: bytearray
) -> tuple[list[str], list[range]]:
    for gap in folds:
        seen[gap.start : gap.stop] = bytes(len(gap))
    cut = overlap.runs(seen, lines)
    gaps = [(gap, markers.FOLDED) for gap in folds] + [(gap, markers.SEEN) for gap in cut]
    shown = markers.blank(lines, first, gaps) if gaps else lines
    if not folds and markers.numbered_size(shown, first) > record.size - overlap.MIN_BYTES:
        return lines, []
    record.how = record.how or window.REPEATS_CUT
    return shown, cut
