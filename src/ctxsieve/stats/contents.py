"""What the window held at each request.

A transcript records only the size of the whole. The growth between two requests is shared among what arrived
between them, by bytes, and what that leaves over is put down to the host's reminders and attachments.
"""

from collections import deque
from dataclasses import dataclass

from ctxsieve.conversation import recording
from ctxsieve.conversation.recording import Part, Request

PREFIX = "fixed prefix"
TEXT = "prompts and replies"
THINKING = "thinking"
CALLS = "tool calls, with edits"
SUMMARIES = "summaries"
OTHER = "reminders and attachments"
RESULTS_OF = "results of "

BYTES_PER_TOKEN = 3  # fitted to recorded usage
_FRAMING_TOKENS = 42  # of a call, and again of its result
_MAX_FIT = 1.2
_CAUSES = {recording.PROMPT: TEXT, recording.PROSE: TEXT, recording.THINKING: THINKING, recording.CALL: CALLS}
# When the window shrinks, the host is taken to have dropped things in this order, each kind from its oldest.
_FLEETING, _TOOL_TRAFFIC, _LASTING, _FIXED = range(4)
_DROP_ORDER = {THINKING: _FLEETING, OTHER: _FLEETING, TEXT: _LASTING, SUMMARIES: _LASTING, PREFIX: _FIXED}


@dataclass(slots=True, eq=False)
class Content:
    """Something that the requests from `first` up to, but not including, `end` carried."""

    cause: str
    tokens: float
    first: int
    end: int
    part: Part | None = None
    rest_of: "Content | None" = None  # it is what the host left of that


def of(requests: list[Request]) -> list[Content]:
    """In order of arrival. At each request, the contents add up to its recorded size."""
    window = _Window(len(requests))
    reply: list[Part] = []
    for index, request in enumerate(requests):
        size = request.usage.context
        arrived = reply + request.arrived
        leftover = OTHER if index else PREFIX
        if index and request.follows == recording.SUMMARY:
            window.drop(window.size, index, up_to=_LASTING)
            arrived, leftover = request.arrived, SUMMARIES
        estimates = [part.size / BYTES_PER_TOKEN + (_FRAMING_TOKENS if part.tool else 0) for part in arrived]
        estimate = sum(estimates)
        if size < window.size:
            window.drop(window.size - size + estimate, index, up_to=_FIXED)
        fit = min((size - window.size) / estimate, _MAX_FIT if leftover == OTHER else 1) if estimate else 0
        for part, tokens in zip(arrived, estimates, strict=True):
            window.add(_CAUSES.get(part.kind) or RESULTS_OF + part.tool, tokens * fit, index, part)
        window.add(leftover, size - window.size, index, None)
        reply = request.reply
    return window.contents


class _Window:
    def __init__(self, request_count: int) -> None:
        self.contents: list[Content] = []
        self.size = 0.0
        self._end = request_count
        self._held: list[deque[Content]] = [deque() for _ in range(_FIXED + 1)]

    def add(self, cause: str, tokens: float, index: int, part: Part | None) -> None:
        if tokens > 1e-6:
            self.contents.append(Content(cause, tokens, index, self._end, part))
            self._held[_DROP_ORDER.get(cause, _TOOL_TRAFFIC)].append(self.contents[-1])
            self.size += tokens

    def drop(self, tokens: float, index: int, up_to: int) -> None:
        for held in self._held[: up_to + 1]:
            while held and tokens > 1e-6:
                oldest = held.popleft()
                oldest.end = index
                dropped = min(tokens, oldest.tokens)
                tokens -= dropped
                self.size -= dropped
                if (rest := oldest.tokens - dropped) > 1e-6:
                    self.contents.append(Content(oldest.cause, rest, index, self._end, oldest.part, oldest))
                    held.appendleft(self.contents[-1])
