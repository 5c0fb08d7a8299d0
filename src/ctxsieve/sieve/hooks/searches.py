"""Search results that are not huge keep every hit, under its file's name and without repeated folders."""

from __future__ import annotations

from itertools import groupby

from ctxsieve.conversation import overlap, seen_lines, window
from ctxsieve.conversation.window import ContextWindow, ShownResult
from ctxsieve.core.formatting import byte_size
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve import command_kind
from ctxsieve.sieve.digest.shapes import grep as regrouping
from ctxsieve.sieve.digest.shapes.grep import Row
from ctxsieve.sieve.pipeline import DigestRequest

# Regrouped hits beyond this get a digest, unless they are a few passages: those are a read of code.
MAX_HITS_BYTES = 5000
FEW_PASSAGES = 4
_CONTEXT_OPTION = lazy(r"[ \"](?:-[a-z]*[ABC]|--(?:after-|before-)?context|context\")[ =\d\":]")


def regroup(view: ContextWindow, record: ShownResult, call: DigestRequest, text: str) -> str | None:
    """The result regrouped, or as it is if that saves nothing; None if it is no list of hits, or too big."""
    lines = text.removesuffix("\n").split("\n")
    rows = regrouping.parse_rows(lines)
    is_list = not any(row.path or row.number for row in rows) or all(row.text.isdigit() for row in rows)
    if is_list and (paths := _paths(lines, call)):
        return paths
    if is_list:
        rows = [Row("", 0, False, line, line) for line in lines]
    seen, files = _seen(view, rows)
    folder, body = regrouping.grouped(rows, seen)
    notes = ["hits grouped by file"] * any(row.path for row in rows) + [f"paths are under {folder}"] * bool(folder)
    notes += ["to see marked lines again, read them or repeat the search" if seen else "nothing is left out"]
    shown = "\n".join([f"{call.lead}{'; '.join(notes)}", *body])
    is_read = _CONTEXT_OPTION.search(view.event.tool.label) and lines.count("--") < FEW_PASSAGES
    if byte_size(shown) > (
        call.max_bytes if is_read or call.intent.kind == command_kind.READ else MAX_HITS_BYTES * call.backoff_factor
    ):
        return None
    if byte_size(shown) > byte_size(text) - overlap.MIN_BYTES:
        shown, seen = text, []
    gone = {index for run in seen for index in run}
    for file, indexes in files:
        hashes = overlap.line_hashes(rows[index].text for index in indexes)
        shown_hashes = (overlap.HIDDEN if at in gone else value for at, value in zip(indexes, hashes, strict=True))
        record.mark(window.SHOWN, shown_hashes, file, rows[indexes[0]].number or 1)
    record.how = window.REPEATS_CUT if seen else window.WHOLE
    return shown


def _seen(view: ContextWindow, rows: list[Row]) -> tuple[list[range], list[tuple[int, list[int]]]]:
    """The runs of rows that the model has, and each long stretch of a file's lines with that file's key."""
    seen: list[range] = []
    files = []
    for (path, _), group in groupby(range(len(rows)), lambda at: (rows[at].path, rows[at].rest == "--")):
        indexes = list(group)
        if len(indexes) >= overlap.MIN_LINES:
            file = view.file_key(path or view.event.tool.path)
            files.append((file, indexes))
            texts = [rows[index].text for index in indexes]
            flags = seen_lines.seen_in_file(
                view, file, overlap.line_hashes(texts), rows[indexes[0]].number or 1, whole=False
            )
            for at, index in enumerate(indexes):
                if rows[index].is_hit:
                    flags[max(0, at - 1)] = 0  # so that the hit itself, as the first line of a run, stays
            seen += [range(indexes[0] + run.start, indexes[0] + run.stop) for run in overlap.runs(flags, texts)]
    return seen, files


def _paths(lines: list[str], call: DigestRequest) -> str | None:
    folder = regrouping.common_folder(set(lines))
    heading = f"{call.lead}paths are under {folder}; nothing is left out"
    shown = "\n".join([heading, *(line.removeprefix(folder) for line in lines)])
    return shown if folder and byte_size(shown) <= MAX_HITS_BYTES * call.backoff_factor else None
