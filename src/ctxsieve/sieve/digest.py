"""Choosing the shapes of an output, and letting each mark what is worth keeping."""

from __future__ import annotations

from ctxsieve.core.patterns import lazy
from ctxsieve.sieve import render
from ctxsieve.sieve.shapes import (
    diagnostics,
    generic,
    git,
    hits,
    json_data,
    listing,
    outline,
    table,
    tests,
    traces,
)
from ctxsieve.sieve.sheet import Sheet

# An output has at most one of these shapes. The first that knows it marks it.
_WHOLE_SHAPES = (
    json_data.mark,
    outline.mark_snapshot,
    outline.mark_html,
    outline.mark_xml,
    git.mark_status,
    git.mark_log,
    hits.mark,
    listing.mark,
    table.mark,
)
_TEXT_SHAPES = (outline.mark_yaml, outline.mark_markdown)

_CODE = lazy(
    r"\s*(?:\d+\s+)?(?:(?:def|class|import|from|func|fn|function|return|const|let|var|if|for|else|package|use|pub"
    r"|public|private|static|export|end|#include)\b(?:.*[{(:;)=].*|\s*\S*)$|[})\]]+[;,]?$|.*\) ?\{$)"
)


def body(sheet: Sheet, size: int) -> str | None:
    """The digest of `size` bytes of output, below its heading. None if the output is source code."""
    if not any(mark(sheet) for mark in _WHOLE_SHAPES):
        if tests.is_test_run(sheet):
            tests.mark(sheet)
        elif not any(mark(sheet) for mark in _TEXT_SHAPES) and is_source(sheet):
            return None
        diagnostics.mark(sheet)
        traces.mark(sheet)
    generic.mark(sheet)
    return render.render(sheet, usual=min(1700, max(1150, size // 18)), most=min(5000, max(2400, size // 8)))


def is_source(sheet: Sheet) -> bool:
    sample = [line for line in sheet.sample(100) if len(line) < 300]
    return not sheet.failed and sum(bool(_CODE.match(line)) for line in sample) * 4 > max(8, len(sample))


def is_machine_made(sheet: Sheet) -> bool:
    """Is a file whose name tells nothing a log or a report, rather than something that a person wrote?"""
    keys = [key for key in sheet.keys if key.strip()]
    sample = sheet.sample()
    stamped = sum(line[:24].count(":") >= 2 and sum(map(str.isdigit, line[:24])) >= 8 for line in sample)
    return len(set(keys)) * 3 < len(keys) or stamped * 2 > len(sample) or tests.is_test_run(sheet)
