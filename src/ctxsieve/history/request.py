"""What a host's adapter asks for when a sweep is due. `sweepRequest` in `policy.js` writes it."""

from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Step:
    """One call, and what is to become of it."""

    id: str
    tool: str
    input: Json
    result: str
    is_error: bool
    exit_code: int | None
    stubs_result: bool
    bodies: dict[str, str]  # the strings of its input that get stubs, by their paths
    listed_in: str  # the id of the call whose result lists this one, if it is to be listed


@dataclass(frozen=True)
class SweepRequest:
    steps: list[Step]
    thinking: list[str]  # the ids of the blocks that the adapter drops
    has_tool: bool  # the agent has ctx_show; if not, it has a shell
    tokens_before: int
    tokens_after: int
    loses_cache: bool


def read(document: Json) -> SweepRequest:
    """Raises KeyError or TypeError for a document of another form, so that nothing is retired."""
    steps = [
        Step(
            id=step["id"],
            tool=step["tool"],
            input=dict(step["input"]),
            result=step["result"],
            is_error=bool(step.get("isError")),
            exit_code=step.get("exitCode"),
            stubs_result=bool(step.get("stubsResult")),
            bodies=step["bodies"],
            listed_in=step.get("listedIn", ""),
        )
        for step in document["steps"]
    ]
    return SweepRequest(
        steps=steps,
        thinking=list(document["thinking"]),
        has_tool=document["wayBack"] == "tool",
        tokens_before=int(document["tokensBefore"]),
        tokens_after=int(document["tokensAfter"]),
        loses_cache=bool(document["losesCache"]),
    )
