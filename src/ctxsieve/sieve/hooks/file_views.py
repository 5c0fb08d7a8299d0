"""Which lines of which files a command or a search has shown the model.

Only the plain text of one file can later stand in for a repeat. Anything else that may come from a file is kept as a
glimpse, which only ever stops lines from being called unchanged. So a wrong guess here costs bytes, not truth.
"""

from ctxsieve.conversation import events, mentions, overlap, window
from ctxsieve.conversation.context import HookContext
from ctxsieve.conversation.window import ShownResult
from ctxsieve.core.lazy_regex import lazy

_SEARCHERS = frozenset("grep egrep fgrep rg ag ack select-string findstr".split())
_PRINTERS = frozenset(
    "cat bat batcat nl less more type get-content gc tac sed head tail awk gawk cut sort uniq jq yq diff".split()
)
_GIT_PRINTERS = frozenset(["show", "blame", "cat-file", "grep"])
_WORDS = _SEARCHERS | _PRINTERS | _GIT_PRINTERS
_PUNCTUATION_TO_SPACES = str.maketrans(dict.fromkeys("'\"\\|&;()<>/.", " "))
_HUNK = lazy(r"@@ -\d+(?:,\d+)? \+(\d+)(?:,(\d+))? @@")

Glimpses = dict[str, list[tuple[int, str]]]  # for each path, lines with their numbers, or with 0


def mark(context: HookContext, shown: ShownResult, shown_text: str) -> None:
    """Remember what the event's result shows of any file. `shown_text` is what the model got of it."""
    call, result = context.event.call, context.event.result
    text = result.text or shown_text
    words = _WORDS.intersection(call.command.lower().translate(_PUNCTUATION_TO_SPACES).split())
    has_diff = "\n@@ -" in text
    if not (words or has_diff or call.kind == events.SEARCH):
        return
    if "\x1b" in text:
        from ctxsieve.core.ansi import clean

        text = clean(text)
    lines = text.removesuffix("\n").split("\n")
    if words and not (result.failed or result.overflow_file or result.is_partial):
        from ctxsieve.conversation.printed_files import printed_file

        if printed := printed_file(call.command):
            file = context.window.file_key(printed.path)
            kind = window.FULL_VERSION if printed.is_whole else window.VERSION
            shown.mark(kind, overlap.line_hashes(lines), file, printed.first)
            if len(shown_text) <= shown.size and not shown.has_mark(window.SHOWN, file):
                shown.mark(window.SHOWN, overlap.line_hashes(shown_text.split("\n")), file, printed.first or 1)
            return
    if not context.window.has_seen_a_file():
        return  # there is no earlier version for a glimpse to overrule
    if has_diff:
        _mark_glimpses(context, shown, _of_diff(lines), are_paths_sure=False)
    elif call.kind == events.SEARCH:
        _mark_glimpses(context, shown, _of_rows(lines, [call.path], is_search=True), are_paths_sure=True)
    else:
        paths, changes_folder = _operands(call.command)
        is_search = "grep" in words or not words.isdisjoint(_SEARCHERS)
        _mark_glimpses(context, shown, _of_rows(lines, paths, is_search), are_paths_sure=not changes_folder)


def _mark_glimpses(context: HookContext, shown: ShownResult, glimpses: Glimpses, are_paths_sure: bool) -> None:
    """Where the folder is not known, a glimpse counts for every file of that name."""
    for path, lines in glimpses.items():
        is_sure = are_paths_sure and not any(character in path for character in "*?$~\0")
        file = context.window.file_key(path) if is_sure else mentions.file_hash(path)
        hashes = overlap.line_hashes(text for _, text in lines)
        pairs = zip((number for number, _ in lines), hashes, strict=True)
        shown.mark(window.GLIMPSED, (value for pair in pairs for value in pair), file)


def _operands(command_line: str) -> tuple[list[str], bool]:
    """The words that may name a file whose text the line prints, and whether it changes folder."""
    from ctxsieve.shell.scanner import pipelines
    from ctxsieve.sieve.command_kind import CommandKind

    kind = CommandKind(command_line)
    paths = list(kind.files)
    for command in kind.commands:
        if command.program in _SEARCHERS or command.program in _PRINTERS:
            paths += command.operands + command.reads
    programs = {command.program for pipeline in pipelines(command_line) for command in pipeline}
    is_plain = len(kind.commands) == sum(map(len, pipelines(command_line)))
    return list(dict.fromkeys(paths)), not is_plain or not programs.isdisjoint(["cd", "pushd", "git"])


def _of_rows(lines: list[str], paths: list[str], is_search: bool) -> Glimpses:
    """A line that does not name its file could be from any of `paths`."""
    glimpses: Glimpses = {}
    unnamed = [(0, line) for line in lines]
    if is_search:
        from ctxsieve.sieve.grep_output import parse_rows

        rows = [row for row in parse_rows(lines) if row.rest != "--"]
        unnamed = [(row.number, row.text) for row in rows if not row.path]
        for row in rows:
            if row.path:
                glimpses.setdefault(row.path, []).append((row.number, row.text))
    unnamed = [(number, text) for number, text in unnamed if number or text.strip()]
    for path in filter(None, paths if unnamed else ()):
        glimpses.setdefault(path, []).extend(unnamed)
    return glimpses


def _of_diff(lines: list[str]) -> Glimpses:
    """The new side of each hunk."""
    glimpses: Glimpses = {}
    path = ""
    number = end = 0
    for line in lines:
        if line.startswith("@@ -") and (hunk := _HUNK.match(line)):
            number = int(hunk[1]) % 10**9
            end = number + int(hunk[2] or 1)
        elif number < end and line[:1] in " +":
            glimpses.setdefault(path, []).append((number, line[1:]))
            number += 1
        elif line.startswith("+++ "):
            path = line[4:].partition("\t")[0].strip('"\r')
    return glimpses
