"""Choosing the shapes of an output, and letting each mark what is worth keeping."""

from __future__ import annotations

import sys

from ctxsieve.core.patterns import lazy
from ctxsieve.sieve import render, reruns
from ctxsieve.sieve.shapes import generic, tests
from ctxsieve.sieve.sheet import LONG_LINE, VERDICT, Sheet

# Each shape as `module.function`, with signs of which one is in any output of that shape. They spare a hook
# from loading the others. An output has at most one of the first two sets: the first that knows it marks it.
_DATA_SHAPES = (
    ("json_data.mark", ('\n{"', "\n{\n", "\n[\n", "\n[{", '\n["', "\n[[", "\n{ ", "\n[ ", "]\n\n")),
    ("outline.mark_snapshot", ("[ref=", "uid=")),
    ("outline.mark_html", ("</", "<!")),
    ("outline.mark_xml", ("</", "/>")),
    ("git.mark_status", ("\n\t", "\n M ", "\nM  ", "\nA  ", "\n?? ", "\n D ", "\nD  ", "\nR  ")),
    ("git.mark_log", ("",)),
    ("hits.mark", (":",)),
    ("listing.mark", ("",)),
    ("table.mark", ("",)),
)
_TEXT_SHAPES = (("outline.mark_yaml", (":\n ", ":\n-")), ("outline.mark_markdown", ("\n##",)))
# These may each have a part of it.
_PARTS = (("diagnostics.mark", (":", "\nIn ")), ("traces.mark", ("\n ", "\n\t", "\n#", "\n==", ":in ")))

_CODE = lazy(
    r"\s*(?:\d+\s+)?(?:(?:def|class|import|from|func|fn|function|return|const|let|var|if|for|else|package|use|pub"
    r"|public|private|static|export|end|#include)\b(?:.*[{(:;)=].*|\s*\S*)$|[})\]]+[;,]?$|.*\) ?\{$)"
)


def body(sheet: Sheet, size: int, scale: int, is_data: bool) -> str | None:
    """The digest of `size` bytes of output, below its heading. None if the output is source code."""
    if sheet.sample() and not _mark(sheet, _DATA_SHAPES):
        if tests.is_test_run(sheet):
            tests.mark(sheet)
        elif not _mark(sheet, _TEXT_SHAPES) and not is_data and is_source(sheet):
            return None
        _mark(sheet, _PARTS)
    generic.mark(sheet)
    usual, most = max(sheet.budget, min(1700, max(1150, size // 18))), min(5000, max(2400, size // 8))
    return render.render(sheet, usual * min(scale, 4), max(most, usual * min(scale, 4)))


def is_diff(sheet: Sheet) -> bool:
    if "\n@@ -" not in sheet.text:
        return False
    from ctxsieve.sieve.shapes import diff

    return diff.is_diff(sheet)


def for_reading(sheet: Sheet, room: int, as_diff: bool, seen: list[range]) -> str:
    """All of an output but the `seen` runs and, with `as_diff`, a diff's noise."""
    sheet.forget()
    if as_diff:
        from ctxsieve.sieve.shapes import diff

        diff.mark(sheet, room)
        generic.mark(sheet)
    else:
        sheet.keeps_indent, sheet.budget = True, room * 2
        sheet.keep(VERDICT, *range(len(sheet.lines)), width=LONG_LINE)
    if seen:
        reruns.leave_out(sheet, seen)
    return render.render(sheet, 0, 0)


def _mark(sheet: Sheet, shapes: tuple[tuple[str, tuple[str, ...]], ...]) -> bool:
    text = f"\n{sheet.text}\n"
    for name, signs in shapes:
        if any(sign in text for sign in signs):
            module, function = f"ctxsieve.sieve.shapes.{name}".rsplit(".", 1)
            __import__(module)
            if getattr(sys.modules[module], function)(sheet):
                return True
    return False


def is_source(sheet: Sheet) -> bool:
    sample = [line for line in sheet.sample(100) if len(line) < 300]
    return not sheet.failed and sum(bool(_CODE.match(line)) for line in sample) * 4 > max(8, len(sample))


def is_machine_made(sheet: Sheet) -> bool:
    """Is a file whose name tells nothing a log or a report, rather than something that a person wrote?"""
    keys = [key for key in sheet.keys if key.strip()]
    sample = sheet.sample()
    stamped = sum(line[:24].count(":") >= 2 and sum(map(str.isdigit, line[:24])) >= 8 for line in sample)
    return len(set(keys)) * 3 < len(keys) or stamped * 2 > len(sample) or tests.is_test_run(sheet)
