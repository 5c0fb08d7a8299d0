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

from ctxsieve.core.patterns import lazy
from ctxsieve.core.units import byte_size
from ctxsieve.hooks import events
from ctxsieve.hooks.events import Event, Reply, Tool
from ctxsieve.hosts.codecs import common, patches
from ctxsieve.hosts.codecs.shim_files import Listing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.hosts.codecs.common import Json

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
    "webfetch": events.FOREIGN,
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
    if _INNER_CALL.fullmatch(common.first(payload, "id")):
        payload = {**payload, "text": None}  # the script needs all of it, and the model sees none
    event = common.new_event(host, kind, payload.get("session"), payload.get("cwd"))
    event.agent, event.can_fetch = common.first(payload, "agent"), payload.get("fetches") is not False
    event.prompt = event.own_words = common.first(payload, "prompt")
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
    name, given = common.first(payload, "tool"), payload.get("input") or {}
    kind = _KINDS.get(name, events.FOREIGN if payload.get("mcp") else events.OTHER)
    if isinstance(given, dict) and "://" in common.first(given, "path"):  # OMP reaches tools and pages that way
        kind = events.OTHER if kind in (events.READ, events.WRITE, events.EDIT) else kind
    tool = common.new_tool(name, kind, given, payload.get("id"))
    if name == "webfetch":
        tool.is_web_fetch, tool.url = True, common.first(given, "url")
    elif kind == events.SHELL:
        tool.in_background = bool(given.get("background") or given.get("async"))
        event.cwd = os.path.normpath(os.path.join(event.cwd, common.first(given, "workdir", "cwd")))
    elif kind == events.EDIT and not tool.path:
        return patches.decode(common.first(given, "patchText", "input"), tool.call_id, bool(payload.get("failed")))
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
            common.set_result(tool, "\n".join(listing.lines), cap - _MARGIN)
            tool.first_line = listing.first or max(1, int(payload["input"].get("offset") or 1))
            tool.is_replaceable = True
    else:
        whole, spill = common.first(payload, "whole"), common.first(payload, "spill")
        common.set_result(tool, whole or text, cap - _MARGIN, min(byte_size(text), cap))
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
