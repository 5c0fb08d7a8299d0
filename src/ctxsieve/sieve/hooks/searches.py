"""Search results that are not huge keep every hit, under its file's name and without repeated folders."""

from ctxsieve.conversation import overlap, window
from ctxsieve.conversation.context import HookContext
from ctxsieve.conversation.window import ShownResult
from ctxsieve.core.formatting import byte_size
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve import command_kind, grep_output
from ctxsieve.sieve.grep_output import GrepLine
from ctxsieve.sieve.hooks.passages import passages_of
from ctxsieve.sieve.pipeline import DigestRequest

# Regrouped hits beyond this get a digest, unless they are a few passages: those are a read of code.
MAX_HITS_BYTES = 5000
FEW_PASSAGES = 4
_CONTEXT_OPTION = lazy(r"[ \"](?:-[a-z]*[ABC]|--(?:after-|before-)?context|context\")[ =\d\":]")


def regroup(context: HookContext, shown: ShownResult, request: DigestRequest, text: str) -> str | None:
    """The result regrouped, or as it is if that saves nothing; None if it is no list of hits, or too big."""
    lines = text.removesuffix("\n").split("\n")
    rows = grep_output.parse_rows(lines)
    if not any(row.path or row.number for row in rows) or all(row.text.isdigit() for row in rows):
        if paths := _shorten_paths(lines, request):
            return paths
        rows = [GrepLine("", 0, False, line, line) for line in lines]
    passages = passages_of(context, rows)
    seen = [run for passage in passages for run in passage.seen_runs()]
    grouped = _grouped(request, rows, seen)
    if byte_size(grouped) > _max_bytes(request, lines):
        return None
    if byte_size(grouped) > byte_size(text) - overlap.MIN_BYTES:
        grouped = text
        seen = []
    for passage in passages:
        passage.mark(shown, seen)
    shown.method = window.REPEATS_CUT if seen else window.WHOLE
    return grouped


def _max_bytes(request: DigestRequest, lines: list[str]) -> int:
    is_few_passages = _CONTEXT_OPTION.search(request.label) and lines.count("--") < FEW_PASSAGES
    if is_few_passages or request.command_kind.kind == command_kind.READ:
        return request.max_bytes
    return MAX_HITS_BYTES * request.backoff_factor


def _grouped(request: DigestRequest, rows: list[GrepLine], seen: list[range]) -> str:
    folder, body = grep_output.grouped(rows, seen)
    notes = ["hits grouped by file"] if any(row.path for row in rows) else []
    if folder:
        notes.append(f"paths are under {folder}")
    notes.append("to see marked lines again, read them or repeat the search" if seen else "nothing is left out")
    return "\n".join([f"{request.prefix}{'; '.join(notes)}", *body])


def _shorten_paths(lines: list[str], request: DigestRequest) -> str | None:
    folder = grep_output.common_folder(set(lines))
    heading = f"{request.prefix}paths are under {folder}; nothing is left out"
    text = "\n".join([heading, *(line.removeprefix(folder) for line in lines)])
    return text if folder and byte_size(text) <= MAX_HITS_BYTES * request.backoff_factor else None
