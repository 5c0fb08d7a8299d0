"""Whether an output is shortened on arrival, and how: regrouped, outlined, digested, or only rid of repeats."""

from ctxsieve.core.formatting import byte_size
from ctxsieve.core.settings import Settings
from ctxsieve.sieve.command_kind import DATA_FILE, OUTPUT, READ, SOME_FILE
from ctxsieve.sieve.digest import build, classify, sampling
from ctxsieve.sieve.digest.render import Row
from ctxsieve.sieve.digest.selection import LineSelection
from ctxsieve.sieve.request import DigestRequest

HEADER_BYTES = 260
# A digest is worth a possible follow-up call only below this share of the output's size.
_MAX_SHARE = 0.7
_MAX_SHARE_IF_NOTHING_NEW_IS_CUT = 0.95


def shorten(selection: LineSelection, size: int, request: DigestRequest, settings: Settings) -> list[Row] | None:
    """The rows to show in place of an output of `size` bytes, or None if it should arrive as it is."""
    is_big = size > request.max_bytes or _is_big(selection, size, request, settings)
    diff = classify.diff_form(selection)
    if is_big and not diff and (rows := _summarise(selection, size, request)) is not None:
        return rows
    from ctxsieve.sieve.digest.reruns import find_repeats

    # What is left is to be read, so only noise and repeats may go.
    repeats = find_repeats(selection, request.earlier, is_text=bool(diff or request.command_kind.files))
    as_diff = diff == classify.UNIFIED and is_big and (request.command_kind.kind != READ or size > request.max_bytes)
    if not (as_diff or (repeats and size <= request.max_bytes)):
        return None
    rows = build.for_reading(selection, request.max_bytes, as_diff, repeats)
    return rows if _printed_size(rows) < size * _MAX_SHARE_IF_NOTHING_NEW_IS_CUT else None


def _summarise(selection: LineSelection, size: int, request: DigestRequest) -> list[Row] | None:
    """The rows for a big output that is no diff, or None if it is to be read as it is."""
    room = request.max_bytes - 2 * HEADER_BYTES
    fits = size <= request.max_bytes
    if not request.is_data:
        if rows := _regroup(selection, request, room, fits):
            return rows if not fits or _printed_size(rows) < size * _MAX_SHARE_IF_NOTHING_NEW_IS_CUT else None
        if fits and _was_asked_for(selection, request):
            return None
        if classify.is_for_reading(selection, request.command_kind):
            return None if fits else _outline(selection, room)
    return _digest(selection, size, request, room)


def _regroup(selection: LineSelection, request: DigestRequest, room: int, fits: bool) -> list[Row] | None:
    """The rows for an output that can be made shorter with every line kept: `git blame`, or the hits of a search."""
    if "blame" in request.label and (rows := _blame(selection, room)):
        return rows
    if not (fits and selection.is_exact and (request.command_kind.searches or classify.is_hits(selection))):
        return None
    from ctxsieve.sieve.digest.shapes import grep

    return grep.all_hits(selection)


def _blame(selection: LineSelection, room: int) -> list[Row] | None:
    from ctxsieve.sieve.digest.shapes import blame

    return blame.joined(selection, room)


def _outline(selection: LineSelection, room: int) -> list[Row]:
    from ctxsieve.sieve.digest import outline

    return outline.start_and_outline(selection, room)


def _digest(selection: LineSelection, size: int, request: DigestRequest, room: int) -> list[Row] | None:
    if request.earlier and (last_run := request.earlier.last_run()):
        from ctxsieve.sieve.digest.changes import mark_changes

        mark_changes(selection, sampling.load(last_run), request.earlier.changed_lines())
    rows = build.summarise(selection, size, request.backoff_factor, request.is_data)
    if size <= request.max_bytes:
        return rows if rows is not None and _printed_size(rows) < size * _MAX_SHARE else None
    if rows is None:  # it is source code
        selection.reset()
        return _outline(selection, room)
    return rows


def _is_big(selection: LineSelection, size: int, request: DigestRequest, settings: Settings) -> bool:
    kind = request.command_kind.kind
    threshold = settings.sieve_fold_bytes if kind == DATA_FILE else settings.sieve_threshold_bytes
    if size > threshold * request.backoff_factor:
        return True
    return (
        kind == OUTPUT
        and size > settings.sieve_small_bytes * request.backoff_factor
        and classify.is_mostly_links(selection)
    )


def _was_asked_for(selection: LineSelection, request: DigestRequest) -> bool:
    """Did the call ask for these very lines, whatever they hold?"""
    command = request.command_kind
    return (
        command.kind == READ
        or command.searches
        or (command.kind == SOME_FILE and not classify.is_machine_made(selection))
    )


def _printed_size(rows: list[Row]) -> int:
    return HEADER_BYTES + byte_size("\n".join(map(str, rows)))
