"""What Claude Code's planning tools, failures and prompts tell of the work in hand."""

from __future__ import annotations

import json

from ctxsieve.conversation import events
from ctxsieve.conversation.events import Tool
from ctxsieve.core.lazy_regex import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

REJECTED = "The user doesn't want to proceed with this tool use."
_USER_SAID = "the user said:\n"
_EXIT_CODE = lazy(r"Exit code (\d+)")
_INTERRUPTED = "[Request interrupted by user"
# The host sends its own notices as prompts, in tags such as <task-notification>. They can quote anything.
_HOST_BLOCK = lazy(r"(?sm)^[ \t]*<([a-z]+(?:[-_][a-z]+)+)(?: [^>\n]*)?>(.*?)(?:</\1>|\Z)")
_HOST_NOTICES = (_INTERRUPTED, "Operation stopped by hook", "Stop hook feedback", "This session is being continued")
_AFTER_A_PLAN = "\nIf you need specific details from before exiting plan mode"


def user_text(prompt: str) -> str:
    """The part of a prompt that the user wrote."""
    if "<" in prompt and (blocks := dict(_HOST_BLOCK.findall(prompt))):
        if "task-notification" in blocks or "teammate-message" in blocks:
            return ""
        typed = [blocks.get("command-name", ""), blocks.get("command-args", ""), _HOST_BLOCK.sub("", prompt)]
        prompt = " ".join(part.strip() for part in typed if part.strip())
    return "" if prompt.startswith(_HOST_NOTICES) else prompt.partition(_AFTER_A_PLAN)[0].strip()


def read_failure(tool: Tool, error: str) -> None:
    if error.startswith(REJECTED):
        # Another server could word its own error so.
        tool.rejection = "" if tool.is_foreign else error.partition(_USER_SAID)[2].strip()
    elif tool.kind == events.SHELL and (code := _EXIT_CODE.match(error)):
        tool.exit_code = int(code[1])
    tool.is_interrupted |= _INTERRUPTED in error[:200]


def _todos(tool: Tool, given: Json, response: Json) -> None:
    tool.is_whole_list = True
    todos = enumerate(given.get("todos") or ())
    tool.tasks = [(f"todo {at}", str(todo.get("content", "")), str(todo.get("status", ""))) for at, todo in todos]


def _task(tool: Tool, given: Json, response: Json) -> None:
    task_id = given.get("taskId") or (response.get("task") or {}).get("id") or tool.call_id
    if response.get("success") is not False:
        tool.tasks = [(str(task_id), str(given.get("subject") or ""), str(given.get("status") or ""))]


def _plan(tool: Tool, given: Json, response: Json) -> None:
    tool.plan = str(response.get("plan") or given.get("plan") or "")


def _answers(tool: Tool, given: Json, response: Json) -> None:
    answers = response.get("answers") or given.get("answers") or {}
    tool.answers = [(str(question), str(answer)) for question, answer in answers.items()]


def _skill(tool: Tool, given: Json, response: Json) -> None:
    tool.skill = str(given.get("skill") or "")


def _subagent(tool: Tool, given: Json, response: Json) -> None:
    done = response.get("task") or response
    if done.get("status", "completed") == "completed" and done.get("task_type", "local_agent") == "local_agent":
        blocks = done.get("content") or done.get("result") or done.get("output") or ""
        tool.report = blocks if isinstance(blocks, str) else "\n".join(block.get("text", "") for block in blocks)
        tool.errand = str(given.get("description") or done.get("description") or "subagent")


READERS = {
    "TodoWrite": _todos,
    "TaskCreate": _task,
    "TaskUpdate": _task,
    "ExitPlanMode": _plan,
    "AskUserQuestion": _answers,
    "Skill": _skill,
    **dict.fromkeys(["Agent", "Task", "TaskOutput"], _subagent),
}


def rejected_calls(transcript: str) -> list[tuple[float, Json]]:
    """No hook fires for a call that the user turns down, so each is made into a failure's payload, with its time."""
    import mmap
    from datetime import datetime

    found = []
    with open(transcript, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:

        def record_at(place: int) -> tuple[Json, list[Json], int]:
            end = data.find(b"\n", place)
            end = len(data) if end < 0 else end
            try:
                record = json.loads(data[data.rfind(b"\n", 0, place) + 1 : end])
                return record, [block for block in record["message"]["content"] if isinstance(block, dict)], end
            except (ValueError, KeyError, TypeError):
                return {}, [], end

        at = 0
        while (at := data.find(REJECTED.encode(), at)) >= 0:
            record, blocks, at = record_at(at)
            for result in blocks:
                error, call_id = result.get("content"), result.get("tool_use_id")
                if result.get("is_error") and str(error).startswith(REJECTED) and not record.get("isSidechain"):
                    calls = record_at(max(0, data.rfind(f'"id":"{call_id}"'.encode(), 0, at)))[1]
                    for call in (call for call in calls if call.get("id") == call_id and "timestamp" in record):
                        payload = {"tool_name": call["name"], "tool_input": call["input"], "tool_use_id": call_id}
                        payload |= {"hook_event_name": "PostToolUseFailure", "error": error}
                        found.append((datetime.fromisoformat(record["timestamp"]).timestamp(), payload))
    return found
