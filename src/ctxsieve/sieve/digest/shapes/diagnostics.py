"""Compilers and linters: each kind of diagnostic once, with its count; errors first and with more of their text."""

from bisect import bisect
from collections import Counter
from functools import lru_cache
from itertools import takewhile
from re import Match

from ctxsieve.core.formatting import counted
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest import severity
from ctxsieve.sieve.digest.selection import DETAIL, FAILURE, FULL_WIDTH, NOTABLE, LineSelection
from ctxsieve.sieve.digest.shapes import traces

_NOTE, _STYLE, _WARNING, _ERROR = range(4)
_INLINE = lazy(  # a.c:1:2: error: ...    a.ts(1,2): error ...    [ERROR] A.java:[1,2] ...
    r"\s*+(?:\[?(?P<lead>ERROR|WARNING|WARN|e|w)\]?:? |\[)?(?P<path>(?:[A-Za-z]:|file://)?[^\s:(\[]++)"
    r"(?P<at>:\d+(?::\d+)?|\(\d+(?:,\d+)*\)|:\[\d+,\d+\])"
    r"(?:(?: ?:| -|\])? +|(?P<tight>:)(?!in )(?=[A-Za-z]))(?P<text>\S.*)"
)
_FILE = lazy(r"[./][A-Za-z]")
_UNDER_FILE = lazy(r" +\d+:\d+ +(?P<text>(?:error|warning|info|[✖⚠×‼]) .*)")  # the file's name is a heading
_ARROW = lazy(r"\s*(?:-->|┌─|╭─\[|,-\[) ?(?P<path>[^\s:]+):\d+")  # the message is on the line above
_CARET = lazy(r"\s*\^-*\^? (?P<text>SC\d+ \(\w+\):.*)")  # the location is two lines above
_LEVELS = (
    (
        _ERROR,
        r"(?:fatal |syntax |parse )?error\b|오류|エラー|错误|[✖×]|[EF]:|[EF]\d{4}\b|F[6-9]\d\d\b|E9\d\d\b|\S+ \(error",
    ),
    (_WARNING, r"warn(?:ing)?\b|경고|警告|[⚠‼]|W:|W\d{4}\b|\S+ \(warning"),
    (_NOTE, r"note\b|help\b|info\b|참고|required (?:from|by)|in (?:constexpr )?expansion"),
)
_LEVEL = lazy("(?ai)" + "|".join(f"({pattern})" for _, pattern in _LEVELS))
_CODE = lazy(
    r"\b[A-Z]{1,4}\d{3,5}\b|\b[A-Z]\w+/[A-Z]\w+(?=:)|(?<=\[)[-a-zW][\w=+-]+(?=\])|(?<=  )[@\w/-]+$|(?<=\()\w+(?=\)$)"
)
_QUOTED = lazy(r"'[^']*'|\"[^\"]*\"|`[^`]*`|‘[^‘’]*’")
_BODY = lazy(r"\s|\d+ *[-+|]|(?:help|note|Did you mean):|\.\.\.|\||\^|$")
_PREAMBLE = lazy(r"In file included from| +from \S+:\d+[,:]$|\S+: (?:In|At) [a-z]|\*{5,} Module ")
_FEW_ERRORS = 10


class _Diagnostic:
    def __init__(self, start: int, shown: tuple[int, ...], path: str, text: str, lead: str = "") -> None:
        self.start = start
        self.shown = shown  # the line with the message is last, since a count is put on that
        self.path = path
        self.text = text
        self.end = max(shown) + 1
        self.level, code, self.wording = _classify(lead, text[:600])
        self.is_labelled = bool(code) or self.level != _STYLE
        self.kind = (self.level, code or self.wording[:50])


@lru_cache(maxsize=2000)
def _classify(lead: str, text: str) -> tuple[int, str, str]:
    """A message's level, its code or rule name if it has one, and its words."""
    text = _QUOTED.sub("", text)
    level = _LEVEL.match({"e": "error", "w": "warning"}.get(lead, lead) or text)
    code = _CODE.search(text)
    return (
        _LEVELS[(level.lastindex or 1) - 1][0] if level else _STYLE,
        code[0] if code else "",
        "".join(filter(str.isalpha, text)),
    )


def mark(selection: LineSelection) -> None:
    found = _find(selection)
    main = [diagnostic for diagnostic in found if diagnostic.level != _NOTE]
    if not main:
        return
    for diagnostic, following in zip(found, [*(d.start for d in found[1:]), len(selection.lines)], strict=True):
        _take_body(selection, diagnostic, following)
    selection.claim(index for index in selection.unclaimed() if _PREAMBLE.match(selection.lines[index]))
    kinds: dict[object, list[_Diagnostic]] = {}
    for diagnostic in main:
        kinds.setdefault(diagnostic.kind, []).append(diagnostic)
    errors = [diagnostic for diagnostic in main if diagnostic.level == _ERROR]
    _note_totals(selection, main, len(kinds))
    _mark_kinds(selection, list(kinds.values()), bool(errors))
    _mark_errors(selection, errors, found)
    selection.explained |= bool(errors)


def _find(selection: LineSelection) -> list[_Diagnostic]:
    lines = selection.lines
    found = []
    heading = -1
    for index in selection.unclaimed():
        line = lines[index]
        if ("." in line or "/" in line) and (match := _INLINE.match(line)) and _FILE.search(match["path"]):
            found += _inline_diagnostic(selection, index, match)
        elif line[0] not in " \t":
            heading = index
        elif heading >= 0 and line.lstrip()[0].isdigit() and (match := _UNDER_FILE.match(line)):
            found.append(_Diagnostic(index, (heading, index), lines[heading], match["text"]))
            selection.claim([heading])
        elif index and line.lstrip().startswith(("-->", "┌", "╭", ",-")) and (match := _ARROW.match(line)):
            start = next((i for i in range(index - 1, max(-1, index - 4), -1) if _LEVEL.match(lines[i])), index - 1)
            found.append(_Diagnostic(start, (*range(start + 1, index + 1), start), match["path"], lines[start].strip()))
        elif heading > 0 and "^" in line and (match := _CARET.match(line)):
            found.append(_caret_diagnostic(lines, index, heading, match["text"]))
    return found


def _inline_diagnostic(selection: LineSelection, index: int, match: Match[str]) -> list[_Diagnostic]:
    """A line with a place and a text, unless the place is a time, or the line may be the hit of a search."""
    diagnostic = _Diagnostic(index, (index,), match["path"], match["text"], match["lead"] or "")
    if match["tight"]:
        return [diagnostic] if selection.failed and match["path"][-1].isalpha() else []
    has_column = match["at"].count(":") == 2 and match["path"][-1].isalpha()
    return [diagnostic] if diagnostic.is_labelled or has_column else []


def _caret_diagnostic(lines: list[str], index: int, heading: int, text: str) -> _Diagnostic:
    """ShellCheck names the file some lines above its message, as in `In a.sh line 3:`."""
    title = next((i for i in range(index, max(-1, index - 12), -1) if lines[i].startswith("In ")), heading)
    return _Diagnostic(title, (title, index), lines[title].removeprefix("In ").partition(" ")[0], text)


def _take_body(selection: LineSelection, diagnostic: _Diagnostic, following: int) -> None:
    """Claim the source excerpt and notes under a diagnostic, but not a summary or an error of another sort."""
    lines = selection.lines
    end = diagnostic.end
    while end < following and not selection.claimed[end]:
        excerpt = end + 1 < following and lines[end + 1].strip()[:1] == "^"
        if not (excerpt or _BODY.match(lines[end])) or (not lines[end - 1] and lines[end].strip()):
            break
        text = severity.normalized(lines[end][:40]).lstrip()
        if text.startswith(("error:", "fatal:")) or text.lstrip("0").startswith((" warning", " error")):
            break
        end += 1
    diagnostic.end = end
    selection.claim(range(diagnostic.start, end))


def _note_totals(selection: LineSelection, found: list[_Diagnostic], kinds: int) -> None:
    # A build may print each diagnostic again at its end.
    main = {tuple(selection.lines[index].strip() for index in one.shown): one for one in found}.values()
    if len(main) > _FEW_ERRORS and selection.complete:
        errors = sum(diagnostic.level == _ERROR for diagnostic in main)
        files = Counter(diagnostic.path.strip() for diagnostic in main)
        most = ", ".join(f"{path.rpartition('/')[2]} {count}" for path, count in files.most_common(3))
        marked = f", {errors:,} marked as errors" if errors else ""
        totals = f"{len(main):,} different diagnostics{marked}, of {counted(kinds, 'kind')}"
        selection.note(DETAIL + 0.2, f"{totals}, in {counted(len(files), 'file')} (most: {most})")


def _mark_kinds(selection: LineSelection, kinds: list[list[_Diagnostic]], has_errors: bool) -> None:
    by_size = sorted(kinds, key=lambda same: -len(same))
    for position, same in enumerate(by_size):
        first = same[0]
        if first.level == _ERROR:
            rank: float = FAILURE
        elif has_errors and len(kinds) > 3 and first.level == _WARNING and position > 1:
            rank = DETAIL + 0.5 + position * 0.05
        else:  # the commonest kinds, and the rarest, which are the likeliest to be real bugs
            is_problem = severity.severity(first.text) >= severity.PROBLEM
            essential = position < 2 or is_problem or (selection.failed and (not has_errors or len(same) <= 3))
            rank = FAILURE + 0.5 if essential else DETAIL + 0.5
            if position >= 2:
                rank += min(len(same), 20) * 0.01
        few = first.level == _ERROR and len(same) <= 3
        selection.keep(
            rank,
            *first.shown,
            group=() if few else [other.shown[-1] for other in same],
            width=240,
            kind="diagnostic messages",
            brief=first.text,
        )
        for other in same[1:] if len(same) <= 5 else ():
            selection.keep(FAILURE + 0.4 if few else rank + 1, *other.shown, width=240)


def _mark_errors(selection: LineSelection, errors: list[_Diagnostic], found: list[_Diagnostic]) -> None:
    wordings: Counter[object] = Counter()
    for position, error in enumerate(errors):
        repeats = wordings[error.kind, error.wording]
        wordings[error.kind, error.wording] += 1
        if len(errors) <= _FEW_ERRORS:
            selection.keep(FAILURE + 0.4, *error.shown, width=300)
        elif repeats < 3:
            selection.keep(DETAIL + 0.3 if repeats == 0 else NOTABLE + repeats, *error.shown, width=240)
        if repeats == 0 and len(wordings) <= _FEW_ERRORS:
            body = [i for i in range(max(error.shown) + 1, error.end) if any(map(str.isalpha, selection.lines[i]))]
            rank = FAILURE + 0.9 if len(errors) <= 4 else DETAIL + 0.4
            for depth, index in enumerate(body[:5]):
                selection.keep(rank + depth * 0.08 + position * 0.01, index)
            selection.keep(rank, *error.shown, width=FULL_WIDTH)
            following = bisect(found, error.start, key=lambda diagnostic: diagnostic.start)
            for note in takewhile(lambda diagnostic: diagnostic.level == _NOTE, found[following : following + 2]):
                selection.keep(rank + 0.1, *note.shown, width=300)
            if traces.is_library(error.path):  # the user's own line is in a note beside it
                near = [d for d in found if abs(d.start - error.start) < 40 and not traces.is_library(d.path)]
                if near:
                    own = min(near, key=lambda d: (d.start > error.start, abs(d.start - error.start)))
                    selection.keep(FAILURE + 0.3, *own.shown)
