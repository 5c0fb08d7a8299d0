"""Reading the failure reports of a test run, whichever framework wrote them."""

from __future__ import annotations

from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest import severity, templates
from ctxsieve.sieve.digest.selection import LineSelection
from ctxsieve.sieve.digest.shapes import traces

# The line that names a failed test. Each has one group: the name.
_TITLES = (
    r"_+ (\S.*[^_ ]) _+$",  # pytest
    r"--- FAIL: (\S+)",  # go
    r"---- (\S+) stdout ----",  # cargo
    r"(?:FAIL|FAILED|ERROR|FAILURE):? +(\S.*)",  # unittest, vitest, jest, pytest's summary
    r"[●✖✕✗×✘] (?!failing tests|Console)(\S.*)",  # jest, node, ava, bun
    r"not ok\b[ \d-]*(?!.*# TODO)(.*)",  # TAP
    r"\d+\) (\S.*)",  # mocha, rspec, phpunit, junit, exunit, playwright
    r"\[ +FAILED +\] (?!\d+ test)([^\s,]+)",  # googletest
    r"(?:Failure|Error):()$",  # minitest: the name is on the next line
    r"# +Failed test (.*)",  # Test::More
    r"\[ERROR\] (?!Tests run)(\S++).*<<< (?:FAILURE|ERROR)",  # surefire
    r"Failed (\S+) \[",  # dotnet
    r"\d+/\d+ Test +#\d+: (\S+) .*\*\*\*",  # ctest
    r"(?:test )?(\S.*?)(?: \.\.\.)? (?:FAILED|FAIL|ERROR)(?: +\[ *\d+%\])?$",  # gradle, and verbose lists
)
_TITLE = lazy(r"\s*+(?:" + "|".join(_TITLES) + ")")
_STARTED = lazy(r"(?:=== (?:RUN|CONT|NAME)|\[ RUN +\]) +(\S+)")
_SECTION_END = lazy(
    r"={3,} .* =+$|={20,}$|failures:$|test at \S+$|Finished in |Failed examples:| *Start +\d+: |error: "
)
_EXCERPT = lazy(r"\s*+(?:>? *+\d+ ?[|:]|\| *\^|[\^~]+$|[-=_⎯ ]++$|\.\.\.$|---$|Traceback \(|note: run with|\w+ = \S)")
_THROWN = lazy(r"\s*+(?:E ++|Caused by: )?[\w.:\\]*(?:Error|Exception|Failure)\b(?!\()|\s*+(?:panic|fatal error):")
_COMPARED = lazy(
    r"(?ai)\b(?:expect(?:ed)?|received|actual|got|want(?:ed)?|left|right|but was|which is|message)"
    r"\b(?:\W{0,20}[:\s]|->|\W.{0,200} = )"
    r"|assert|^\s*[-+] ?\S"
)
# Fields of a TAP report that say nothing of the failure.
_METADATA = lazy(r" +(?:(?:duration_ms|failureType|code|name|operator|type|assertion): |\w+: [|>]-?$)")
_BANNER = lazy(r"=+ (.+) =+$")
_CRASH = lazy(r"\b(\w*(?:Error|Exception))(?: \[\w+\])?(?:: |\([\"'])(\S+ .*)")
_QUOTED = lazy(r"'[^']*'|\"[^\"]*\"")
_DURATION = lazy(r"\((?:[\d.]+ ?m?s|FAILED - \d+)\)$")
_MAX_LINES = 400
_MAX_MESSAGE = 7
_MAX_SEARCHED = 200_000_000


class Failure:
    def __init__(self, sheet: LineSelection, title: int, name: str, body: list[int]) -> None:
        lines = sheet.lines
        if len(body) > _MAX_LINES:
            body = body[: _MAX_LINES // 2] + body[-_MAX_LINES // 2 :]
        self.title, self.name = title, _DURATION.sub("", name or (lines[body[0]] if body else "")).strip()
        self.message = _message(sheet, body)
        located = [i for i in body if ":" in lines[i] or "line " in lines[i]]
        located = [i for i in located if traces.is_frame(lines[i]) or not _EXCERPT.match(lines[i])]
        self.places = traces.own_places(sheet, located) if self.message else []
        self.details = [i for i in body if lines[i].lstrip().startswith("> ")][-1:]
        self.place = " ".join(traces.place(lines[index]) for index in self.places)
        text = lines[self.message[0]] if self.message else ""
        self.wording = templates.masked(_QUOTED.sub("", text))
        self.cause: object = (self.place, *(lines[index].strip() for index in self.message[:3]))
        self.is_crash = False
        for index in self.message:
            crash = _CRASH.search(lines[index][:500])
            if crash and "ssert" not in crash[1] and "xpect" not in crash[1]:
                # One crash is one cause, wherever the tests ran into it and however they noticed.
                self.cause = (crash[1], templates.masked(crash[2].partition('")')[0].partition("')")[0]))
                self.is_crash = bool(_THROWN.match(lines[index]))
                self.message = [index, *(other for other in self.message if other != index)]
                break


def unexplained(failures: list[Failure]) -> list[Failure]:
    """Those that have no report, and are not just another mention, in a list or a summary, of one that has."""
    names = {failure.name for failure in failures if failure.message}
    bare = {failure.name: failure for failure in failures if not failure.message}
    text = "\n".join(names)
    # A report may name its test more fully than a list does. Looking for that takes too long among thousands.
    known = text if len(text) * len(bare) < _MAX_SEARCHED else names | {name.rpartition(".")[2] for name in names}

    def is_known(name: str) -> bool:
        name = name.partition(" - ")[0].rpartition("::")[2].removesuffix("...").strip()
        return name in known or name.partition(" (")[0] in known

    return [failure for name, failure in bare.items() if not is_known(name)]


def find_failures(sheet: LineSelection, stops: set[int]) -> list[Failure]:
    """Every mention of a failed test. `stops` are lines that cannot be part of a report."""
    lines = sheet.lines
    titles: dict[int, str] = {}
    started: dict[str, list[int]] = {}
    for index, line in enumerate(lines):
        if index in stops:
            if line[:1] in "=[" and (found := _STARTED.match(line)):
                started.setdefault(found[1], []).append(index)
        elif 0 < len(line) < 400 and (found := _TITLE.match(line)):
            titles[index] = found[found.lastindex or 0]
    # pytest's ruled titles stand under a banner, with captured output between them that may look like anything.
    reports = _ruled_reports(sheet) if any(lines[index].startswith("_") for index in titles) else set()
    titles = {index: name for index, name in titles.items() if lines[index].startswith("_") == (index in reports)}
    stops = stops - reports
    ends = stops | titles.keys()

    def report(start: int) -> list[int]:
        end = start + 1
        while end < len(lines) and end not in ends and not _SECTION_END.match(lines[end]):
            end += 1
        return [index for index in range(start + 1, end) if lines[index].strip()]

    failures = []
    for title, name in titles.items():
        body = [index for start in started.pop(name, ()) for index in report(start)] or report(title)
        if _is_listed(sheet, title, body):
            body = []
        failures.append(Failure(sheet, title, name, body))
        # Of a long stretch, only the start is surely the report; the rest stays open to the other shapes.
        sheet.claim([title, *(body if lines[title].startswith("_") else body[:80])])
    return failures


def _ruled_reports(sheet: LineSelection) -> set[int]:
    found: set[int] = set()
    inside = True  # the start may have been cut off
    for index, line in enumerate(sheet.lines):
        if line.startswith("=") and (banner := _BANNER.match(line)):
            inside = banner[1] in ("FAILURES", "ERRORS")
        elif inside and (found or line.startswith("_")):
            found.add(index)
    return found


def _is_listed(sheet: LineSelection, title: int, body: list[int]) -> bool:
    """Is the title just a row in a list of results, so that what follows it is no report?"""
    lines = sheet.lines
    if lines[title].startswith("_") and any(lines[i].startswith("E ") for i in body):
        return False
    return not any(
        traces.place(lines[i]) or _COMPARED.search(lines[i]) or sheet.severity(i) >= severity.TROUBLE
        for i in body[: None if lines[title].startswith("_") else 12]
    )


def _message(sheet: LineSelection, body: list[int]) -> list[int]:
    """The lines that say what went wrong, the chief one first."""
    lines = sheet.lines
    if marked := [i for i in body if lines[i].startswith("E ") and lines[i][1:].strip()]:
        chief = next((i for i in reversed(marked) if _THROWN.match(lines[i]) and lines[i][4:5] != " "), marked[0])
        rest = [i for i in marked if i != chief and any(map(str.isalnum, lines[i][1:]))]
        rest = [i for i in rest if not any(noise in lines[i] for noise in ("Use -v", "Omitting", "<function "))]
        return [chief, *sorted(rest, key=lambda i: "Error" not in lines[i] and not sheet.severity(i))[:3]]
    prose = [
        i
        for i in body
        if not (traces.is_frame(lines[i]) or _EXCERPT.match(lines[i]) or lines[i - 1].lstrip().startswith('File "'))
    ]
    if not prose:
        return body[:1]
    prose = [i for i in prose if not _METADATA.match(lines[i])] or prose
    thrown = [i for i in prose if _THROWN.match(lines[i])]
    telling = [i for i in prose if _COMPARED.search(lines[i]) or sheet.severity(i) >= severity.TROUBLE]
    chief = thrown[0] if thrown else telling[0] if telling else prose[0]
    chosen = [chief, *thrown[-1:], *[i for i in prose if i < chief][:1]]
    after = [i for i in prose if i > chief]
    if lines[chief].rstrip()[-1:] in ":[{" or "panicked at" in lines[chief] or traces.place(lines[chief]):
        chosen += after[:2]  # the message goes on
    chosen += [i for i in after if lines[i].lstrip()[:2] in ("+ ", "- ")][:5]
    chosen += [i for i in telling if i > chief] + after[:1]
    return [i for i in dict.fromkeys(chosen) if i == chief or any(map(str.isalnum, lines[i]))][:_MAX_MESSAGE]
