"""A recorded conversation, as the requests that it made and the blocks that they carried."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from statistics import mean
from typing import Any

Json = dict[str, Any]

# Fitted to the recordings.
BYTES_PER_TOKEN = {"result": 2.95, "note": 2.95, "input": 2.9, "text": 3.7, "prompt": 3.6, "thinking": 2.3}
FRAMING_TOKENS = 42  # of a call, and again of its result


def tokens(text: str, kind: str) -> float:
    return len(text.encode(errors="replace")) / BYTES_PER_TOKEN[kind]


@dataclass(eq=False)
class Block:
    kind: str  # one of BYTES_PER_TOKEN, or "host" for what a request carried and the transcript does not show
    estimate: float  # its tokens, going by its bytes
    text: str = ""  # of a prompt, or of the agent's prose
    call: Call | None = None  # of an input or a result
    fit: float = 1  # what makes the estimate agree with the recorded usage

    @property
    def tokens(self) -> float:
        return self.estimate * self.fit


@dataclass(eq=False)
class Call:
    neutral: Json  # the call as policy.js takes it
    project: str
    input: Block | None = None
    result: Block | None = None


@dataclass
class Need:
    """An identifier or an edited line that a reply used, and that only earlier calls and results had shown."""

    holders: list[Block]  # newest first
    line: int  # where it is in the newest
    excerpt_tokens: float


@dataclass
class Turn:
    time: float
    arrived: list[Block]  # since the last reply
    is_prompted: bool
    follows_summary: bool
    read: int  # from the cache
    context: int
    needs: list[Need]
    reply: list[Block] = field(default_factory=list)
    misses_cache: bool = False  # although it had not expired


@dataclass
class Conversation:
    turns: list[Turn]
    prefix: float  # the tokens before the first prompt
    lifetime: int  # of the prompt cache, in seconds

    @property
    def is_long(self) -> bool:
        return any(turn.follows_summary for turn in self.turns)


def joined(conversations: list[Conversation]) -> list[Conversation]:
    """One conversation for each cache lifetime, as if each had begun a minute after the last and nobody had cleared."""
    found = []
    for lifetime in sorted({each.lifetime for each in conversations}):
        parts = [each for each in conversations if each.lifetime == lifetime]
        turns: list[Turn] = []
        for part in sorted(parts, key=lambda each: each.turns[0].time):
            delay = turns[-1].time + 60 - part.turns[0].time if turns else 0
            turns += [replace(turn, time=turn.time + delay) for turn in part.turns]
        found.append(Conversation(turns, mean(part.prefix for part in parts), lifetime))
    return found
