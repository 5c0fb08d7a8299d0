"""Search results that the host would deliver keep every hit, under its file's name and without repeated folders."""

from ctxsieve.conversation import overlap, window
from ctxsieve.conversation.context import HookContext
from ctxsieve.conversation.window import ShownResult
from ctxsieve.core.formatting import byte_size
from ctxsieve.sieve import grep_output
from ctxsieve.sieve.hooks.passages import passages_of
from ctxsieve.sieve.request import DigestRequest


def regroup(context: HookContext, shown: ShownResult, request: DigestRequest, text: str) -> str | None:
    """The result regrouped, or as it is if that saves nothing; None if the host would cut it."""
    if byte_size(text) > request.max_bytes:
        return None
    rows = grep_output.read_search(text.removesuffix("\n").split("\n"))
    passages = passages_of(context, rows)
    seen = [run for passage in passages for run in passage.seen_runs()]
    note, body = grep_output.regrouped(rows, seen)
    grouped = "\n".join([request.prefix + note, *body])
    if byte_size(grouped) > byte_size(text) - overlap.MIN_BYTES:
        grouped = text
        seen = []
    for passage in passages:
        passage.mark(shown, seen)
    shown.method = window.REPEATS_CUT if seen else window.WHOLE
    return grouped
