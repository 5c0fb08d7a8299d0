"""A past conversation as a host recorded it: its requests, and what each of them carried. It keeps sizes, not text."""

from dataclasses import dataclass, field

from ctxsieve.core.formatting import byte_size

# Kinds of part. A CALL is what the model wrote to call a tool.
PROMPT, PROSE, THINKING, CALL, RESULT = "prompt", "prose", "thinking", "call", "result"
# What may have replaced the history before a request.
SUMMARY, SWEEP = "summary", "sweep"

_SUBJECT_KEYS = (
    "command",
    "cmd",
    "file_path",
    "filePath",
    "absolute_path",
    "path",
    "pattern",
    "url",
    "query",
    "description",
)
_KEPT_CHARACTERS = 2000


@dataclass(slots=True)
class Usage:
    """Tokens. The four counts do not overlap, so `input` is only what was neither read from the cache nor written."""

    input: int = 0
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0  # with reasoning
    hourly_write: int = 0  # the part of `cache_write` that is kept for an hour

    @property
    def context(self) -> int:
        return self.input + self.cache_read + self.cache_write


@dataclass(slots=True)
class Part:
    kind: str
    size: int  # bytes
    tool: str = ""
    subject: str = ""  # a call's command or file, with no secret masked yet
    call_id: str = ""


@dataclass(slots=True)
class Request:
    id: str  # unique among all the host's conversations; a copy in a fork or a resumed conversation has the same
    time: float
    model: str
    usage: Usage
    arrived: list[Part]  # since the last reply
    follows: str = ""  # SUMMARY or SWEEP
    is_aside: bool = False  # it is paid for but is no step of the conversation, as with a title or a summary
    reply: list[Part] = field(default_factory=list)


@dataclass
class Recording:
    """One agent's part of a conversation. A reader calls the `add_` methods in the order in which things happened."""

    host: str
    id: str  # a subagent has its parent's
    project: str = ""  # the folder
    agent: str = ""  # empty for the main agent
    first_prompt: str = ""
    requests: list[Request] = field(default_factory=list)
    loaded_tools: dict[str, int] = field(default_factory=dict)  # the bytes that each added to every request, if known
    damaged_lines: int = 0
    _arrived: list[Part] = field(default_factory=list)
    _calls: dict[str, Part] = field(default_factory=dict)
    _follows: str = ""

    def add_prompt(self, text: str) -> None:
        self.first_prompt = self.first_prompt or text[:_KEPT_CHARACTERS]
        self._arrived.append(Part(PROMPT, byte_size(text)))

    def add_result(self, call_id: str, size: int) -> None:
        call = self._calls.get(call_id) or Part(CALL, 0, "unknown tool")
        self._arrived.append(Part(RESULT, size, call.tool, call.subject, call_id))

    def add_compaction(self, kind: str) -> None:
        """`kind` is SUMMARY or SWEEP."""
        self._follows = kind

    def add_request(self, request_id: str, time: float, model: str, usage: Usage) -> Request:
        """Call this before adding the reply. Where a host records the usage later, set it on what this returns."""
        request = Request(request_id, time, model, usage, self._arrived, self._follows)
        self.requests.append(request)
        self._arrived, self._follows = [], ""
        return request

    def add_aside(self, request_id: str, time: float, model: str, usage: Usage) -> None:
        self.requests.append(Request(request_id, time, model, usage, [], is_aside=True))

    def add_reply(self, request: Request, kind: str, size: int) -> None:
        """`kind` is PROSE or THINKING."""
        request.reply.append(Part(kind, size))

    def add_call(self, request: Request, call_id: str, tool: str, tool_input: object, size: int) -> None:
        self._calls[call_id] = Part(CALL, size, tool, _subject_of(tool_input), call_id)
        request.reply.append(self._calls[call_id])


def _subject_of(tool_input: object) -> str:
    values = map(tool_input.get, _SUBJECT_KEYS) if isinstance(tool_input, dict) else [tool_input]
    return next((value[:_KEPT_CHARACTERS] for value in values if isinstance(value, str)), "")
