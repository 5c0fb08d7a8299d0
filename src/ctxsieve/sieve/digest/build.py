"""Choosing the shapes of an output, and letting each mark what is worth keeping."""

from __future__ import annotations

import sys

from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest import render
from ctxsieve.sieve.digest.selection import LONG_LINE, VERDICT, LineSelection
from ctxsieve.sieve.digest.shapes import log, testrun

# Each shape as `module.function`, with signs of which one is in any output of that shape. They spare a hook
# from loading the others. An output has at most one of the first two sets: the first that knows it marks it.
_DATA_SHAPES = (  # these fill an output, so their signs are looked for only in a glimpse of it
    ("json_records.mark", ("\n{",)),
    ("json_document.mark", ("\n{", "\n[\n", "\n[{", '\n["', "\n[[", "\n[ ", "\n[\t", "]\n\n")),
    ("markup.mark_snapshot", ("[ref=", "uid=")),
    ("markup.mark_html", ("</", "<!", "<html", "<HTML")),
    ("markup.mark_xml", ("\n<",)),
    ("git.mark_status", ("\n\t", "\n M ", "\nM  ", "\nA  ", "\n?? ", "\n D ", "\nD  ", "\nR  ")),
    ("git.mark_log", ("",)),
    ("grep.mark", (":",)),
    ("table.mark", ("\t", "|", "│", ";", ",", "  ")),
    ("listing.mark", ("/", "\\", ".", "─", "-- ", "rw")),
)
_TEXT_SHAPES = (("markup.mark_yaml", (":\n ", ":\n-")), ("markup.mark_markdown", ("\n##",)))
# These may each have a part of it.
_PARTS = (("diagnostics.mark", (":", "\nIn ")), ("traces.mark", ("\n ", "\n\t", "\n#", "\n==", ":in ")))

UNIFIED, OTHER_DIFF = "unified", "other"
_NORMAL_HUNK = lazy(r"[\d,]+[acd][\d,]+")
_LINK = lazy(r'"(?:\w*url|href|self)": ?"https?://[^"]*"')
_KEYWORDS = tuple(
    "def class import from func fn function return const let var if for else package use pub public private static "
    "export end #include".split()
)
_CODE = lazy(rf"\s*+(?:\d+\s+)?(?:(?:{'|'.join(_KEYWORDS)})\b(?:.*[{{(:;)=]|\s*\S*$)|[}})\]]+[;,]?$|.*\) ?\{{$)")


def body(sheet: LineSelection, size: int, scale: int, is_data: bool) -> str | None:
    """The digest of `size` bytes of output, below its heading. None if the output is source code."""
    sample = sheet.sample()
    glimpse = "\n".join([*sheet.lines[:40], *sample]).lstrip()
    if sample and not _mark(sheet, _DATA_SHAPES, f"\n{glimpse}\n\n"):
        text = f"\n{sheet.text}\n"
        if testrun.is_test_run(sheet):
            testrun.mark(sheet)
        elif not _mark(sheet, _TEXT_SHAPES, text) and not is_data and is_source(sheet):
            return None
        _mark(sheet, _PARTS, text)
    log.mark(sheet)
    if is_data:
        sheet.groups.clear()  # each row of a file's digest gets a line's number, so none may be a heading
    usual, most = max(sheet.budget, min(1700, max(1150, size // 18))), min(5000, max(2400, size // 8))
    return render.render(sheet, usual * min(scale, 4), max(most, usual * min(scale, 4)))


def diff_form(sheet: LineSelection) -> str:
    """UNIFIED, OTHER_DIFF for a form whose changed lines cannot be told from the rest, or '' for no diff."""
    text = sheet.text
    if "@" in text and "\n@@" in text and "\n+++ " in text:
        from ctxsieve.sieve.digest.shapes import diff

        if diff.is_diff(sheet):
            by_word = "-word" in sheet.command or ("-]{+" in text and "\n-" not in text.replace("\n--- ", ""))
            return OTHER_DIFF if by_word or "\n@@@ " in text else UNIFIED
    hunks = (line for line in sheet.lines[:4] if line[:1].isdigit() and " " not in line)
    normal = any(map(_NORMAL_HUNK.fullmatch, hunks)) and ("\n< " in text or "\n> " in text)
    return OTHER_DIFF if normal or "\n***************\n*** " in text else ""


def for_reading(sheet: LineSelection, room: int, as_diff: bool, seen: list[range]) -> str:
    """All of an output but the `seen` runs and, with `as_diff`, a diff's noise."""
    sheet.forget()
    if as_diff:
        from ctxsieve.sieve.digest.shapes import diff

        diff.mark(sheet, room)
        log.mark(sheet)
    else:
        sheet.keeps_indent, sheet.budget = True, room * 2
        sheet.keep(VERDICT, *range(len(sheet.lines)), width=LONG_LINE)
    if seen:
        from ctxsieve.sieve.digest import reruns

        reruns.leave_out(sheet, seen, name_them=as_diff)
    return render.render(sheet, 0, 0)


def _mark(sheet: LineSelection, shapes: tuple[tuple[str, tuple[str, ...]], ...], text: str) -> bool:
    for name, signs in shapes:
        if any(sign[-1:] in text and sign in text for sign in signs):  # one character is found far faster
            module, function = f"ctxsieve.sieve.digest.shapes.{name}".rsplit(".", 1)
            __import__(module)
            if getattr(sys.modules[module], function)(sheet):
                return True
    return False


def is_source(sheet: LineSelection) -> bool:
    sample = [line for line in sheet.sample(100) if len(line) < 300]
    # Most output is ruled out by how its lines start and end, without the pattern.
    likely = [line for line in sample if line[-1] in "{})];," or line.lstrip("0123456789 \t").startswith(_KEYWORDS)]
    least = max(8, len(sample)) / 4
    return not sheet.failed and len(likely) > least and sum(bool(_CODE.match(line)) for line in likely) > least


def is_mostly_links(sheet: LineSelection) -> bool:
    """Is it an API's reply of which a good part is addresses of other resources?"""
    text = sheet.text
    links = _LINK.findall(text) if text[:1] in "{[" and len(text) < 20_000 else []
    return len(links) >= 8 and sum(map(len, links)) * 3 > len(text)


def is_prose(sheet: LineSelection) -> bool:
    """Is most of it paragraphs, no two alike, such as the comments on a pull request?"""
    paragraphs = {key: line for key, line in zip(sheet.keys, sheet.lines, strict=True) if len(line) > 160}
    wordy = [line for line in paragraphs.values() if ". " in line and line.count(" ") * 10 > len(line)]
    return not sheet.failed and len(wordy) > 1 and sum(map(len, wordy)) * 2 > len(sheet.text)


def is_machine_made(sheet: LineSelection) -> bool:
    """Is a file whose name tells nothing a log or a report, rather than something that a person wrote?"""
    keys = [key for key in sheet.keys if key.strip()]
    sample = sheet.sample()
    stamped = sum(line[:24].count(":") >= 2 and sum(map(str.isdigit, line[:24])) >= 8 for line in sample)
    return len(set(keys)) * 3 < len(keys) or stamped * 2 > len(sample) or testrun.is_test_run(sheet)
