"""The one format that ctx's own JavaScript shims speak.

A message has `event`, `session` and `cwd`; for a subagent `agent`; and `fetches: false` where a handle is of no use.
It has `injects: false` where the shim cannot pass `context` on.

    start          `source`: "new", "resume", "compact", or "branch" after a move to another point of the conversation;
                   absent where the host does not tell new from resumed
    compaction     the history is about to be summarised, or in OMP has been
    history        asks only for what `history` has in the reply to a start, as a subagent must
    sweep          `sweep`, as `history/request.py` reads it; `transcript`, if the host keeps the conversation in a file
    deleted        the conversation can no longer be resumed
    prompt         `prompt`
    answer         `answer`, the agent's last words in a turn
    before, after  `id`, `tool`, `input`, and `mcp` for another server's tool
    after          `text` as the host has it, if there is any; `exit` and `failed`;
                   `cut` if that is not all, and then the rest as `whole` or in the file `spill`

A reply has any of `result`, `denial`, `context`, `notice`, `steering` and `history`.
"""

from __future__ import annotations

import os
import time

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Event, Reply
from ctxsieve.core.formatting import byte_size
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.hosts import apply_patch, payloads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.hosts.protocols import Json


_EVENTS = {
    "start": events.START,
    "prompt": events.PROMPT,
    "answer": events.TURN_END,
    "before": events.BEFORE_TOOL,
    "after": events.AFTER_TOOL,
    "compaction": events.COMPACTION,
    "end": events.END,
    "history": events.HISTORY,
    "sweep": events.SWEEP,
    "deleted": events.DELETED,
}
_KINDS = {
    **dict.fromkeys(["bash", "shell", "exec"], events.SHELL),
    **dict.fromkeys(["grep", "glob", "find"], events.SEARCH),
    **dict.fromkeys(["edit", "multiedit", "patch", "apply_patch"], events.EDIT),
    "read": events.READ,
    "write": events.WRITE,
    "webfetch": payloads.WEB_FETCH,
}
_MARGIN = 1_000  # under a host's cap, for the words that it adds to a result
_CONTINUATION = lazy(r"\[.* Use offset=\d+ to continue\.\]")
_NEXT_OFFSET = lazy(r"offset[=:] ?\d")
# The ids of calls that a script makes: in Pi, OpenCode 1 and Kilo; in OpenCode 2; in OMP; in OpenClaw.
_INNER_CALL = lazy(r".+/\d+|call_msg_\w+_\d+|js-.+|tool_search_code:.+")


class _Traits:
    """How one of these hosts differs from the others."""

    def __init__(
        self,
        cap: int = 51_200,
        can_fold: bool = False,
        separator: str | None = None,
        restores_at_start: bool = True,
        reports_compactions: bool = False,
        saves_late: bool = False,
        can_sweep: bool = True,
        can_steer: bool = False,
        defers_tools: bool = False,
    ) -> None:
        self.cap = cap  # the most bytes of a result that reach the model
        self.can_fold = can_fold
        self.separator = separator  # between a line's number and its text in a read; None if it has no number
        self.restores_at_start = restores_at_start
        self.reports_compactions = reports_compactions  # the others also drop old results, without a word
        self.saves_late = saves_late  # it may still be writing the overflow file when the hook runs
        self.can_sweep = can_sweep
        self.can_steer = can_steer
        self.defers_tools = defers_tools


_TRAITS = {
    **dict.fromkeys(["opencode", "kilo"], _Traits(can_fold=True, separator=": ", saves_late=True, can_steer=True)),
    "pi": _Traits(can_fold=True, reports_compactions=True, can_steer=True, defers_tools=True),
    # OMP caches nothing after a message that an extension has changed, and summarises by the size of the originals.
    "omp": _Traits(restores_at_start=False, can_sweep=False),
    "openclaw": _Traits(cap=16_000, can_sweep=False),  # the least cap; it grows with the model's window
}


class _FileListing:
    """A read's result: the file's lines, and the host's own before and after them."""

    def __init__(self, text: str, separator: str | None) -> None:
        self._separator = separator
        self.first_line = 0  # if the host shows no numbers
        self.lines: list[str] = []
        rows = text.split("\n")
        start = 0
        if separator is None:
            self.lines = rows[:-2] if _CONTINUATION.fullmatch(rows[-1]) else rows
        elif numbered := [index for index, row in enumerate(rows[:5]) if row.partition(separator)[0].isdecimal()]:
            start = numbered[0]
            self.first_line = int(rows[start].partition(separator)[0])
            for number, row in enumerate(rows[start:], self.first_line):
                if not row.startswith(prefix := f"{number}{separator}"):
                    break
                self.lines.append(row[len(prefix) :])
        self._before = rows[:start]
        self._after = rows[start + len(self.lines) :]
        self.stops_early = any(map(_NEXT_OFFSET.search, self._after))

    def with_lines(self, lines: list[str]) -> str:
        """The same result, with these lines in place of the file's."""
        if self._separator is not None:
            lines = [f"{number}{self._separator}{line}" for number, line in enumerate(lines, self.first_line)]
        return "\n".join([*self._before, *lines, *self._after])


def shell_baseline(host: str, size: int, failed: bool) -> int:
    return min(size, _TRAITS[host].cap)


def decode(host: str, event_name: str, payload: Json) -> list[Event]:
    if (kind := _EVENTS.get(payload.get("event", ""))) is None:
        return []
    if _INNER_CALL.fullmatch(payloads.first(payload, "id")):
        payload = {**payload, "text": None}  # the script needs all of it, and the model sees none
    event = payloads.new_event(host, kind, payload.get("session"), payload.get("cwd"))
    event.agent = payloads.first(payload, "agent")
    event.has_ctx_tools = payload.get("fetches") is not False
    event.prompt = event.user_text = payloads.first(payload, "prompt")
    event.answer = payloads.first(payload, "answer")
    if payload.get("injects") is not False:
        event.can_inject = kind in (events.START, events.PROMPT) or isinstance(payload.get("text"), str)
    event.can_steer = kind == events.COMPACTION and _TRAITS[host].can_steer and not event.agent
    event.can_fold = _TRAITS[host].can_fold
    event.restores_at_start = _TRAITS[host].restores_at_start
    event.reports_compactions = _TRAITS[host].reports_compactions
    event.can_sweep = _TRAITS[host].can_sweep
    event.defers_tools = _TRAITS[host].defers_tools
    event.transcript = payloads.first(payload, "transcript")
    event.sweep = payloads.as_object(payload.get("sweep"))
    if kind == events.START:
        source = payload.get("source")
        event.is_new = source in ("new", None)
        event.inherits = source in ("resume", None)
        event.restores = source not in ("new", "branch")
    return _tool_events(event, payload) if kind in (events.BEFORE_TOOL, events.AFTER_TOOL) else [event]


def _tool_events(event: Event, payload: Json) -> list[Event]:
    name = payloads.first(payload, "tool")
    tool_input = payload.get("input") or {}
    kind = _KINDS.get(name, events.EXTERNAL if payload.get("mcp") else events.OTHER)
    if kind in (events.READ, events.WRITE, events.EDIT) and "://" in payloads.first(
        payloads.as_object(tool_input), "path"
    ):
        kind = events.OTHER  # OMP reaches tools and pages that way
    call = payloads.set_call(event, name, kind, tool_input, payload.get("id"))
    if kind == events.SHELL:
        call.in_background = bool(tool_input.get("background") or tool_input.get("async"))
        event.cwd = os.path.normpath(os.path.join(event.cwd, payloads.first(tool_input, "workdir", "cwd")))
    if event.kind == events.AFTER_TOOL:
        _read_result(event, payload)
    if kind == events.EDIT and not call.path:
        return apply_patch.split(event, payloads.first(tool_input, "patchText", "input"))
    return [event]


def _read_result(event: Event, payload: Json) -> None:
    result = event.result
    result.failed = bool(payload.get("failed"))
    if event.call.kind == events.SHELL:
        if isinstance(code := payload.get("exit"), int):
            result.exit_code = code
            result.failed |= code != 0
        else:  # It timed out, was stopped or still runs, and only the host's own words say which.
            result.is_interrupted = True
    elif result.failed:
        event.call.kind = events.OTHER
        return
    if isinstance(payload.get("text"), str):
        read = _read_file if event.call.kind == events.READ else _read_output
        read(event, payload, _TRAITS[event.host])


def _read_file(event: Event, payload: Json, traits: _Traits) -> None:
    if traits.can_fold and (listing := _FileListing(payload["text"], traits.separator)).lines:
        payloads.set_result(event, "\n".join(listing.lines), traits.cap - _MARGIN)
        event.result.first_line = listing.first_line or max(1, int(payload["input"].get("offset") or 1))
        event.result.stops_early = listing.stops_early
        event.limits.is_replaceable = True


def _read_output(event: Event, payload: Json, traits: _Traits) -> None:
    result = event.result
    text = payload["text"]
    whole = payloads.first(payload, "whole")
    payloads.set_result(event, whole or text, traits.cap - _MARGIN, min(byte_size(text), traits.cap))
    if result.text is not None and not whole and os.path.isfile(saved := payloads.first(payload, "spill")):
        result.overflow_file = saved if not traits.saves_late or _reaches_the_end(saved, text) else None
    has_all = bool(whole or result.overflow_file or not payload.get("cut"))
    event.limits.is_replaceable = has_all and not result.is_interrupted


def _reaches_the_end(path: str, text: str) -> bool:
    """The host may still be writing the file. `text` has the output's end, and then a few words of the host's."""
    last = [line.strip().encode(errors="replace") for line in text[-4000:].split("\n") if line.strip()][-4:]
    for _ in range(20):
        with open(path, "rb") as file:
            file.seek(max(0, os.path.getsize(path) - 16_000))
            end = file.read()
        if any(line in end for line in last):
            return True
        time.sleep(0.05)
    return False


def encode(payload: Json, event: Event, reply: Reply) -> Json:
    result = reply.result
    if result is not None and event.call.kind == events.READ:
        result = _FileListing(payload["text"], _TRAITS[event.host].separator).with_lines(result.split("\n"))
    document = {
        "result": result,
        "denial": reply.denial,
        "context": reply.context,
        "notice": reply.notice,
        "steering": reply.steering,
        "history": reply.history,
    }
    return {key: value for key, value in document.items() if value}
