"""The one format that ctx's own JavaScript shims speak.

A message has `event`, `session` and `cwd`; for a subagent `agent`; and `fetches: false` where a handle is of no use.

    start          `source`: "new", "resume" or "compact"; absent where the host does not tell new from resumed
    prompt         `prompt`
    before, after  `id`, `tool`, `input`, and `mcp` for another server's tool
    after          `text` as the host has it, if there is any; `exit` and `failed`;
                   `cut` if that is not all, and then the rest as `whole` or in the file `spill`

A reply has any of `result`, `denial`, `context` and `notice`.
"""

from __future__ import annotations

import os
import time

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Event, Reply, Tool
from ctxsieve.core.formatting import byte_size
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.hosts import apply_patch, payloads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.hosts.payloads import Json

_CONTINUATION = lazy(r"\[.* Use offset=\d+ to continue\.\]")


class Listing:
    """A read's result: the file's lines, and the host's own before and after them."""

    def __init__(self, text: str, separator: str | None) -> None:
        """`separator` follows each line's number; None if the host shows no numbers, and then `first` is 0."""
        rows, start, self.first, self._separator = text.split("\n"), 0, 0, separator
        if separator is None:
            self.lines = rows[:-2] if _CONTINUATION.fullmatch(rows[-1]) else rows
        else:
            self.lines = []
            start = next((at for at, row in enumerate(rows[:5]) if row.partition(separator)[0].isdecimal()), len(rows))
            self.first = int(rows[start].partition(separator)[0]) if start < len(rows) else 0
            for number, row in enumerate(rows[start:], self.first):
                if not row.startswith(prefix := f"{number}{separator}"):
                    break
                self.lines.append(row[len(prefix) :])
        self._before, self._after = rows[:start], rows[start + len(self.lines) :]

    def around(self, lines: list[str]) -> str:
        """The same result, with these lines in place of the file's."""
        if self._separator is not None:
            lines = [f"{number}{self._separator}{line}" for number, line in enumerate(lines, self.first)]
        return "\n".join([*self._before, *lines, *self._after])


_EVENTS = {
    "start": events.START,
    "prompt": events.PROMPT,
    "before": events.BEFORE_TOOL,
    "after": events.AFTER_TOOL,
    "compaction": events.COMPACTION,
    "end": events.END,
}
_KINDS = {
    **dict.fromkeys(["bash", "shell", "exec"], events.SHELL),
    **dict.fromkeys(["grep", "glob", "find"], events.SEARCH),
    **dict.fromkeys(["edit", "multiedit", "patch", "apply_patch"], events.EDIT),
    "read": events.READ,
    "write": events.WRITE,
    "webfetch": events.EXTERNAL,
}
# The hosts whose reads can be folded, and what stands between a line's number and its text; None if it has no number.
_NUMBERING = {"opencode": ": ", "kilo": ": ", "pi": None}
# The most of a result that reaches the model. OpenClaw's grows with the model's window, and this is the least.
_CAP, _CAPS, _MARGIN = 51_200, {"openclaw": 16_000}, 1_000
# The ids of calls that a script makes: in Pi, OpenCode 1 and Kilo; in OpenCode 2; in OMP; in OpenClaw.
_INNER_CALL = lazy(r".+/\d+|call_msg_\w+_\d+|js-.+|tool_search_code:.+")


def decode(host: str, name: str, payload: Json) -> Event | None:
    if (kind := _EVENTS.get(payload.get("event", ""))) is None:
        return None
    if _INNER_CALL.fullmatch(payloads.first(payload, "id")):
        payload = {**payload, "text": None}  # the script needs all of it, and the model sees none
    event = payloads.new_event(host, kind, payload.get("session"), payload.get("cwd"))
    event.agent, event.has_ctx_tools = payloads.first(payload, "agent"), payload.get("fetches") is not False
    event.prompt = event.user_text = payloads.first(payload, "prompt")
    event.can_inject = kind in (events.START, events.PROMPT) or isinstance(payload.get("text"), str)
    event.can_fold, event.restores_at_start = host in _NUMBERING, host != "omp"
    event.tells_of_compactions = host == "pi"  # the others also drop old results, without a word
    if kind == events.START:
        source = payload.get("source")
        event.is_new, event.inherits = source in ("new", None), source in ("resume", None)
        event.restores = source != "new"
    elif kind in (events.BEFORE_TOOL, events.AFTER_TOOL):
        event.tool = _call(payload, event)
    if kind == events.AFTER_TOOL:
        _read_result(event.tool, host, payload)
    return event


def _call(payload: Json, event: Event) -> Tool:
    name, given = payloads.first(payload, "tool"), payload.get("input") or {}
    kind = _KINDS.get(name, events.EXTERNAL if payload.get("mcp") else events.OTHER)
    if isinstance(given, dict) and "://" in payloads.first(given, "path"):  # OMP reaches tools and pages that way
        kind = events.OTHER if kind in (events.READ, events.WRITE, events.EDIT) else kind
    tool = payloads.new_tool(name, kind, given, payload.get("id"))
    if name == "webfetch":
        tool.is_web_fetch, tool.url = True, payloads.first(given, "url")
    elif kind == events.SHELL:
        tool.in_background = bool(given.get("background") or given.get("async"))
        event.cwd = os.path.normpath(os.path.join(event.cwd, payloads.first(given, "workdir", "cwd")))
    elif kind == events.EDIT and not tool.path:
        return apply_patch.decode(
            payloads.first(given, "patchText", "input"), tool.call_id, bool(payload.get("failed"))
        )
    return tool


def _read_result(tool: Tool, host: str, payload: Json) -> None:
    text, code, cap = payload.get("text"), payload.get("exit"), _CAPS.get(host, _CAP)
    tool.exit_code = code if tool.kind == events.SHELL and isinstance(code, int) else None
    tool.failed = bool(payload.get("failed") or tool.exit_code)
    # With no status it timed out, was stopped or still runs, and only the host's own words say which.
    tool.is_interrupted = tool.kind == events.SHELL and tool.exit_code is None
    if not isinstance(text, str) or (tool.failed and tool.kind != events.SHELL):
        tool.kind = tool.kind if tool.kind == events.SHELL or not tool.failed else events.OTHER
    elif tool.kind == events.READ:
        if host in _NUMBERING and (listing := Listing(text, _NUMBERING[host])).lines:
            payloads.set_result(tool, "\n".join(listing.lines), cap - _MARGIN)
            tool.first_line = listing.first or max(1, int(payload["input"].get("offset") or 1))
            tool.is_replaceable = True
    else:
        whole, spill = payloads.first(payload, "whole"), payloads.first(payload, "spill")
        payloads.set_result(tool, whole or text, cap - _MARGIN, min(byte_size(text), cap))
        if tool.text is not None and not whole and os.path.isfile(spill):
            tool.spill = spill if host not in ("opencode", "kilo") or _reaches_the_end(spill, text) else None
        tool.is_replaceable = bool(whole or tool.spill or not payload.get("cut")) and not tool.is_interrupted


def _reaches_the_end(spill: str, text: str) -> bool:
    """The host may still be writing the file. `text` has the output's end, and then a few words of the host's."""
    last = [line.strip().encode(errors="replace") for line in text[-4000:].split("\n") if line.strip()][-4:]
    for _ in range(20):
        with open(spill, "rb") as file:
            file.seek(max(0, os.path.getsize(spill) - 16_000))
            end = file.read()
        if any(line in end for line in last):
            return True
        time.sleep(0.05)
    return False


def encode(payload: Json, event: Event, reply: Reply) -> Json:
    result = reply.result
    if result is not None and event.tool.kind == events.READ:
        result = Listing(payload["text"], _NUMBERING[event.host]).around(result.split("\n"))
    document = {"result": result, "denial": reply.denial, "context": reply.context, "notice": reply.notice}
    return {key: value for key, value in document.items() if value}
