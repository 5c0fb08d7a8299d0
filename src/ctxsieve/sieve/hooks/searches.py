"""Search results that are not huge keep every hit, under its file's name and without repeated folders."""

from itertools import groupby

from ctxsieve.conversation import overlap, seen_lines, window
from ctxsieve.conversation.context import HookContext
from ctxsieve.conversation.window import ShownResult
from ctxsieve.core.formatting import byte_size
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve import command_kind, grep_output
from ctxsieve.sieve.grep_output import GrepLine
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
    passages = _passages(context, rows)
    seen = [run for file, passage in passages for run in _seen_runs(context, rows, file, passage)]
    grouped = _grouped(request, rows, seen)
    if byte_size(grouped) > _max_bytes(request, lines):
        return None
    if byte_size(grouped) > byte_size(text) - overlap.MIN_BYTES:
        grouped = text
        seen = []
    _mark_shown(shown, rows, passages, seen)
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


def _passages(context: HookContext, rows: list[GrepLine]) -> list[tuple[int, range]]:
    """Each long stretch of rows from one file, with that file's key."""
    passages = []
    for (path, _), group in groupby(range(len(rows)), lambda index: (rows[index].path, rows[index].rest == "--")):
        indexes = list(group)
        if len(indexes) >= overlap.MIN_LINES:
            file = context.window.file_key(path or context.event.call.path)
            passages.append((file, range(indexes[0], indexes[-1] + 1)))
    return passages


def _seen_runs(context: HookContext, rows: list[GrepLine], file: int, passage: range) -> list[range]:
    texts = [rows[index].text for index in passage]
    first = rows[passage.start].number or 1
    seen = seen_lines.seen_in_file(context.window, file, overlap.line_hashes(texts), first, whole=False)
    for offset, index in enumerate(passage):
        if rows[index].is_hit:
            seen[max(0, offset - 1)] = 0  # so that the hit itself, as the first line of a run, stays
    return [passage[run.start : run.stop] for run in overlap.runs(seen, texts)]


def _mark_shown(shown: ShownResult, rows: list[GrepLine], passages: list[tuple[int, range]], seen: list[range]) -> None:
    left_out = {index for run in seen for index in run}
    for file, passage in passages:
        hashes = zip(passage, overlap.line_hashes(rows[index].text for index in passage), strict=True)
        visible = (overlap.HIDDEN if index in left_out else value for index, value in hashes)
        shown.mark(window.SHOWN, visible, file, rows[passage.start].number or 1)
    shown.method = window.REPEATS_CUT if seen else window.WHOLE


def _shorten_paths(lines: list[str], request: DigestRequest) -> str | None:
    folder = grep_output.common_folder(set(lines))
    heading = f"{request.prefix}paths are under {folder}; nothing is left out"
    text = "\n".join([heading, *(line.removeprefix(folder) for line in lines)])
    return text if folder and byte_size(text) <= MAX_HITS_BYTES * request.backoff_factor else None
