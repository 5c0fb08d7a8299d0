"""Which tool results ctx shortened, and which of those the model fetched back.

Both are read from what the host sent the model, so they do not depend on ctx's own accounts.
"""

import json
import re
import sys
from dataclasses import dataclass
from pathlib import PurePath

from messages import blocks, text_of
from seat import Json

# The host wraps injected text in these, and may append it to a tool result.
REMINDER = re.compile(r"<system-reminder>.*?</system-reminder>", re.DOTALL)
# One of ctx's lines, after the number that the host gives each line of a file.
CTX_LINE = r"(?m)^\s*(?:\d+[\t→]\s*)?\[ctx\] "
HANDLE_LINE = re.compile(CTX_LINE + r"(?!.*Decoded text of).*\bctx:([0-9a-z]+)")
GAP_LINE = re.compile(CTX_LINE + r"(?:lines (\d+)-(\d+)|\d+ lines) ")
REGROUPED_LINE = re.compile(CTX_LINE + r".*nothing is left out")
DIGEST_GAP = re.compile(r"(?m)^\[…(\d+)(?:-(\d+))?\]$")

NUMBERED_LINE = re.compile(r"(?m)^ *(\d+)[\t→] *(?!\[ctx\] )[^\s]")
COMMAND_SEPARATOR = re.compile(r"&&|\n|;(?! *\d)")
SED_RANGE = re.compile(r"(\d+),(\d+)p")
CAT = re.compile(r"\bcat (?:-n )?([^\s;&|<>]+) *(?:$|;|&&)")
LOOKUP_COMMAND = re.compile(r"\bctx (?:show|search)\b")

LOOKUP_TOOLS = ("ctx_show", "ctx_search")
READING_TOOLS = ("Read", "Grep", "Glob", "ctx_read", "ctx_find", *LOOKUP_TOOLS)
EDITING_TOOLS = ("Edit", "Write", "NotebookEdit")
INCIDENTAL_ARGUMENTS = ("description", "timeout")


@dataclass(eq=False)
class Call:
    tool: str
    arguments: Json
    result: str  # as the model first got it
    arrived_at: int  # the number of the request that brought the result
    may_have_edited: bool
    shortened_text: str = ""
    shortened_at: int = 0  # later than `arrived_at` if the result was replaced when it was old

    @property
    def command(self) -> str:
        return self.arguments.get("command", "")

    @property
    def is_lookup(self) -> bool:
        return self.tool in LOOKUP_TOOLS or bool(LOOKUP_COMMAND.search(self.command))


def read_calls(requests: list[Json], snapshots: list[Json]) -> list[Call]:
    """The conversation's calls in order. `snapshots` has the state of the project at each request."""
    calls: dict[str, Call] = {}
    for number, request in enumerate(requests):
        results = {block["tool_use_id"]: block for block in blocks(request, "tool_result")}
        project_changed = number > 0 and snapshots[number] != snapshots[number - 1]
        for use in blocks(request, "tool_use"):
            result = results[use["id"]]
            text = REMINDER.sub("", text_of(result.get("content", "")))
            if use["id"] not in calls:
                tool = use["name"].rpartition("__")[2]
                arguments = {key: value for key, value in use["input"].items() if key not in INCIDENTAL_ARGUMENTS}
                if tool in EDITING_TOOLS:
                    may_have_edited = not result.get("is_error")
                else:
                    may_have_edited = project_changed and tool not in READING_TOOLS
                calls[use["id"]] = Call(tool, arguments, text, number, may_have_edited)
            call = calls[use["id"]]
            if not (call.shortened_text or call.is_lookup) and (HANDLE_LINE.search(text) or GAP_LINE.search(text)):
                call.shortened_text, call.shortened_at = text, number
    return list(calls.values())


def is_regrouped(call: Call) -> bool:
    return bool(REGROUPED_LINE.search(call.result))


def how_fetched(shortened: Call, calls: list[Call]) -> str | None:
    """How the model first went back for what was left out of a result: "handle", "repeat" or "lines"."""
    handles = HANDLE_LINE.findall(shortened.shortened_text)
    gaps = file_gaps(shortened)
    edited = False
    for call in calls[calls.index(shortened) + 1 :]:
        if call.arrived_at > shortened.shortened_at:  # otherwise it was made before the model saw the result
            if call.is_lookup and any(handle in json.dumps(call.arguments) + call.result for handle in handles):
                return "handle"
            if not edited and (call.tool, call.arguments) == (shortened.tool, shortened.arguments):
                return "repeat"
            if any(overlap(gap, lines) for path, gap in gaps for lines in lines_read(call, path)):
                return "lines"
        edited = edited or call.may_have_edited
    return None


def file_gaps(call: Call) -> list[tuple[str, range]]:
    """Each run of a file's lines that was left out of a read or a search, with that file's path."""
    printed = CAT.search(call.command)
    path = call.arguments.get("file_path") or (printed[1] if printed else "")
    is_search = not path
    path = path or call.arguments.get("path", "")
    gaps = []
    for line in call.shortened_text.splitlines():
        gap = GAP_LINE.match(line) or (None if is_search else DIGEST_GAP.match(line))
        if gap and gap[1] and path:
            gaps.append((path, range(int(gap[1]), int(gap[2] or gap[1]) + 1)))
        elif is_search and re.fullmatch(r"[\w./-]+\.\w+", line):  # the heading of one file's hits
            path = line
    return gaps


def lines_read(call: Call, path: str) -> list[range]:
    """The lines of that file that the call printed with Read, `sed -n` or `cat`."""
    if call.tool == "Read":
        if not same_file(call.arguments.get("file_path", ""), path):
            return []
        return [range(int(number), int(number) + 1) for number in NUMBERED_LINE.findall(call.result)]
    if any(same_file(printed, path) for printed in CAT.findall(call.command)) and not call.shortened_text:
        return [range(1, sys.maxsize)]
    names_file = re.compile(rf"\b{re.escape(PurePath(path).name)}\b")
    parts = filter(names_file.search, COMMAND_SEPARATOR.split(call.command))
    return [range(int(first), int(last) + 1) for part in parts for first, last in SED_RANGE.findall(part)]


def same_file(one: str, other: str) -> bool:
    """Either path may be relative to a folder that is not known, so their ends are compared."""
    return all(a == b for a, b in zip(PurePath(one).parts[::-1], PurePath(other).parts[::-1], strict=False))


def overlap(one: range, other: range) -> bool:
    return max(one.start, other.start) < min(one.stop, other.stop)
