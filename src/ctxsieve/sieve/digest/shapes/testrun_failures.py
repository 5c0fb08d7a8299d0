"""Reading the failure reports of a test run, whichever framework wrote them, and marking one of each cause."""

from collections import Counter

from ctxsieve.core.formatting import shorten, some
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest import templates
from ctxsieve.sieve.digest.selection import DETAIL, FAILURE, FULL_WIDTH, LineSelection, has_text
from ctxsieve.sieve.digest.shapes import traces

# The line that names a failed test. Each has one group: the name.
_TITLES = (
    r"_+ (\S.*[^_ ]) _+$",  # pytest
    r"--- FAIL: (\S+)",  # go
    r"---- (\S+) stdout ----",  # cargo
    # unittest, vitest, jest and pytest's summary. A logger says ERROR too, so there a test's name must follow.
    r"(?:FAIL|FAILED|FAILURE|ERROR(?=:? +(?:\S*(?i:test|spec)|\w+ \(\w+\.))):? +(\S.*)",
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
_MANY = 12
_MAX_LINES = 400
_MAX_MESSAGE = 7
_MAX_REPORT = 40
_MAX_SEARCHED = 200_000_000


class Failure:
    def __init__(self, selection: LineSelection, title: int, name: str, body: list[int]) -> None:
        lines = selection.lines
        if len(body) > _MAX_LINES:
            body = body[: _MAX_LINES // 2] + body[-_MAX_LINES // 2 :]
        self.title = title
        self.body = body
        self.name = _DURATION.sub("", name or (lines[body[0]] if body else "")).strip()
        self.message = _message(selection, body)
        located = [i for i in body if ":" in lines[i] or "line " in lines[i]]
        located = [i for i in located if traces.is_frame(lines[i]) or not _EXCERPT.match(lines[i])]
        self.locations = traces.own_locations(selection, located) if self.message else []
        self.details = [i for i in body if lines[i].lstrip().startswith("> ")][-1:]
        self.location = " ".join(traces.location(lines[index]) for index in self.locations)
        text = lines[self.message[0]] if self.message else ""
        self.wording = templates.masked(_QUOTED.sub("", text))
        self.cause: object = (self.location, *(lines[index].strip() for index in self.message[:3]))
        self.is_crash = False
        self._find_crash(lines)

    def _find_crash(self, lines: list[str]) -> None:
        root_cause = [index for index in self.body if lines[index].startswith("Caused by: ")][-1:]
        for index in root_cause + self.message:
            crash = _CRASH.search(lines[index][:500])
            if crash and "ssert" not in crash[1] and "xpect" not in crash[1]:
                # One crash is one cause, wherever the tests ran into it and however they noticed.
                self.cause = (crash[1], templates.masked(crash[2].partition('")')[0].partition("')")[0]))
                self.is_crash = bool(_THROWN.match(lines[index]))
                self.message = [index, *(other for other in self.message if other != index)]
                break


def mark_failures(selection: LineSelection, stops: set[int]) -> None:
    """`stops` are the lines that cannot be part of a report."""
    failures = _find_failures(selection, stops)
    _mark_causes(selection, failures)
    for order, failure in enumerate(_unexplained(failures)):
        rank = FAILURE + 0.6 if order < 15 or not selection.explained else DETAIL + 0.5
        selection.keep(rank, failure.title, kind="lines that may name a failed test", brief=failure.name)


def _mark_causes(selection: LineSelection, failures: list[Failure]) -> None:
    causes: dict[object, dict[str, Failure]] = {}
    for failure in failures:
        if failure.message:
            causes.setdefault(failure.cause, {}).setdefault(failure.name, failure)
    seen: Counter[object] = Counter()
    unshown: list[Failure] = []
    for order, named in enumerate(sorted(causes.values(), key=lambda named: len(named) < 5)):
        same = list(named.values())
        first = max(same, key=lambda failure: failure.is_crash)  # the one that has the crash's own location
        # The cases of a table-driven test fail at the same line, and very many failures tend to share a few wordings.
        repeats = max(seen[first.location] if first.location else 0, seen[first.wording] if len(causes) > _MANY else 0)
        seen.update([first.location, first.wording])
        messages = [failure.message[0] for failure in same]
        if repeats >= 2 and len(causes) > _MANY:
            unshown += same
            selection.keep(
                DETAIL + 0.3, first.title, first.message[0], group=messages, kind="failure reports", brief=""
            )
            continue
        rank = FAILURE + min(repeats, 4) * 0.24
        core = (first.title, *first.locations, first.message[0])
        selection.keep(rank, *core, group=messages, width=240, kind="failure reports", brief="")
        for depth, index in enumerate(first.message[1:]):
            selection.keep(rank + (0.3 + depth * 0.05 if repeats < 2 and order < _MANY else 1.2), index)
        for index in first.details:
            selection.keep(rank + 1.3, index)
        if repeats == 0 and order < _MANY:
            _mark_rest_of_report(selection, first, FAILURE + 0.9 if len(causes) <= 3 else DETAIL + 0.4)
        if others := [failure for failure in same if _stem(failure) != _stem(first)]:
            selection.note(FAILURE + 0.8, f"same cause as {shorten(first.name, 50)}: {_names(others, 300)}")
    if unshown:
        selection.note(FAILURE + 0.2, f"these fail in words like those below: {_names(unshown, 700)}")
    selection.explained = bool(causes)


def _mark_rest_of_report(selection: LineSelection, failure: Failure, rank: float) -> None:
    """The cause may be on any line of a report, so as much of its text is shown as there is space for."""
    lines = selection.lines
    for index in failure.message[:3]:
        selection.keep(rank, index, width=FULL_WIDTH)
    text = [i for i in failure.body if has_text(lines[i]) and not _is_frame_or_source(lines, i)]
    if any(lines[index].startswith("E ") for index in text):  # pytest's other lines are source, or captured output
        text = [i for i in text if lines[i].startswith("E ") or (lines[i][0] not in " >" and selection.severity(i))]
    distinct = {selection.keys[index]: index for index in reversed(text) if not _METADATA.match(lines[index])}
    ordered = sorted(distinct.values(), key=lambda index: (not selection.is_problem(index), index))
    for depth, index in enumerate(ordered[:_MAX_REPORT]):
        selection.keep(rank + (depth * 0.005 if depth < 15 else depth * 0.03), index, width=260)


def _stem(failure: Failure) -> str:
    """A test's name without its parameters."""
    return failure.name.partition("[")[0] or failure.name


def _names(failures: list[Failure], size: int) -> str:
    return some([shorten(stem, 70) for stem in dict.fromkeys(map(_stem, failures))], size, "; ")


def _unexplained(failures: list[Failure]) -> list[Failure]:
    """The failures that have no report, and are not just another mention, in a list or a summary, of one that has."""
    names = {failure.name for failure in failures if failure.message}
    bare = {failure.name: failure for failure in failures if not failure.message}
    text = "\n".join(names)
    # A report may name its test more fully than a list does. Looking for that takes too long among thousands.
    known = text if len(text) * len(bare) < _MAX_SEARCHED else names | {name.rpartition(".")[2] for name in names}

    def is_known(name: str) -> bool:
        name = name.partition(" - ")[0].rpartition("::")[2].removesuffix("...").strip()
        return name in known or name.partition(" (")[0] in known

    return [failure for name, failure in bare.items() if not is_known(name)]


def _find_failures(selection: LineSelection, stops: set[int]) -> list[Failure]:
    """Every mention of a failed test."""
    lines = selection.lines
    titles: dict[int, str] = {}
    started: dict[str, list[int]] = {}
    for index, line in enumerate(lines):
        if index in stops:
            if line[:1] in "=[" and (found := _STARTED.match(line)):
                started.setdefault(found[1], []).append(index)
        elif 0 < len(line) < 400 and (found := _TITLE.match(line)):
            titles[index] = found[found.lastindex or 0]
    # pytest's ruled titles stand under a banner, with captured output between them that may look like anything.
    reports = _ruled_reports(selection) if any(lines[index].startswith("_") for index in titles) else set()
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
        if _is_listed(selection, title, body):
            body = []
        failures.append(Failure(selection, title, name, body))
        # Of a long stretch, only the start is surely the report; the rest stays open to the other shapes.
        selection.claim([title, *(body if lines[title].startswith("_") else body[:80])])
    return failures


def _ruled_reports(selection: LineSelection) -> set[int]:
    found: set[int] = set()
    inside = True  # the start may have been cut off
    for index, line in enumerate(selection.lines):
        if line.startswith("=") and (banner := _BANNER.match(line)):
            inside = banner[1] in ("FAILURES", "ERRORS")
        elif inside and (found or line.startswith("_")):
            found.add(index)
    return found


def _is_listed(selection: LineSelection, title: int, body: list[int]) -> bool:
    """Is the title just a row in a list of results, so that what follows it is no report?"""
    lines = selection.lines
    if lines[title].startswith("_") and any(lines[i].startswith("E ") for i in body):
        return False
    return not any(
        traces.location(lines[i]) or _COMPARED.search(lines[i]) or selection.is_problem(i)
        for i in body[: None if lines[title].startswith("_") else 12]
    )


def _message(selection: LineSelection, body: list[int]) -> list[int]:
    """The lines that say what went wrong, the main one first."""
    lines = selection.lines
    if marked := [i for i in body if lines[i].startswith("E ") and lines[i][1:].strip()]:
        return _pytest_message(selection, marked)
    prose = [i for i in body if not _is_frame_or_source(lines, i)]
    if not prose:
        return body[:1]
    prose = [i for i in prose if not _METADATA.match(lines[i])] or prose
    thrown = [i for i in prose if _THROWN.match(lines[i])]
    relevant = [i for i in prose if _COMPARED.search(lines[i]) or selection.is_problem(i)]
    main = (thrown or relevant or prose)[0]
    others = [*thrown[-1:], prose[0], *_continuation(lines, main, prose[prose.index(main) + 1 :], set(relevant))]
    return list(dict.fromkeys([main, *(i for i in others if has_text(lines[i]))]))[:_MAX_MESSAGE]


def _pytest_message(selection: LineSelection, marked: list[int]) -> list[int]:
    """pytest marks the lines of its message with an `E`."""
    lines = selection.lines
    main = next((i for i in reversed(marked) if _THROWN.match(lines[i]) and lines[i][4:5] != " "), marked[0])
    rest = [i for i in marked if i != main and has_text(lines[i][1:])]
    rest = [i for i in rest if not any(noise in lines[i] for noise in ("Use -v", "Omitting", "<function "))]
    return [main, *sorted(rest, key=lambda i: "Error" not in lines[i] and not selection.severity(i))[:3]]


def _is_frame_or_source(lines: list[str], index: int) -> bool:
    line = lines[index]
    return traces.is_frame(line) or bool(_EXCERPT.match(line)) or lines[index - 1].lstrip().startswith('File "')


def _continuation(lines: list[str], main: int, after: list[int], relevant: set[int]) -> list[int]:
    """Those of the lines `after` the main one that may belong to the message, the likeliest first."""
    goes_on = lines[main].rstrip()[-1:] in ":[{" or "panicked at" in lines[main] or traces.location(lines[main])
    diff = [i for i in after if lines[i].lstrip()[:2] in ("+ ", "- ")][:5]
    return (after[:2] if goes_on else []) + diff + [i for i in after if i in relevant] + after[:1]
