"""What Claude Code's prompts, planning tools and rejected calls say about the work in hand."""

from __future__ import annotations

import json

from ctxsieve.conversation.events import Event
from ctxsieve.core.lazy_regex import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.hosts.protocols import Json

REJECTED = "The user doesn't want to proceed with this tool use."
INTERRUPTED = "[Request interrupted by user"
# The host sends its own notices as prompts, in tags such as <task-notification>. They can quote anything.
_HOST_BLOCK = lazy(r"(?sm)^[ \t]*<([a-z]+(?:[-_][a-z]+)+)(?: [^>\n]*)?>(.*?)(?:</\1>|\Z)")
_HOST_NOTICES = (
    INTERRUPTED,
    "Operation stopped by hook",
    "Stop hook feedback",
    "This session is being continued",
    "The user wants to clarify these questions.",
)
_AFTER_A_PLAN = "\nIf you need specific details from before exiting plan mode"


def user_text(prompt: str) -> str:
    """The part of a prompt that the user wrote."""
    if "<" in prompt and (blocks := dict(_HOST_BLOCK.findall(prompt))):
        if "task-notification" in blocks or "teammate-message" in blocks:
            return ""
        typed = [blocks.get("command-name", ""), blocks.get("command-args", ""), _HOST_BLOCK.sub("", prompt)]
        prompt = " ".join(part.strip() for part in typed if part.strip())
    return "" if prompt.startswith(_HOST_NOTICES) else prompt.partition(_AFTER_A_PLAN)[0].strip()


def _todos(event: Event, tool_input: Json, response: Json) -> None:
    event.planning.is_whole_list = True
    for index, todo in enumerate(tool_input.get("todos") or ()):
        event.planning.tasks.append((f"todo {index}", str(todo.get("content", "")), str(todo.get("status", ""))))


def _task(event: Event, tool_input: Json, response: Json) -> None:
    task_id = str(tool_input.get("taskId") or (response.get("task") or {}).get("id") or event.call.id)
    if response.get("success") is not False:
        event.planning.tasks = [(task_id, str(tool_input.get("subject") or ""), str(tool_input.get("status") or ""))]


def _plan(event: Event, tool_input: Json, response: Json) -> None:
    event.planning.plan = str(response.get("plan") or tool_input.get("plan") or "")


def _answers(event: Event, tool_input: Json, response: Json) -> None:
    answers = response.get("answers") or tool_input.get("answers") or {}
    event.planning.answers = [(str(question), str(answer)) for question, answer in answers.items()]


def _skill(event: Event, tool_input: Json, response: Json) -> None:
    event.planning.skill = str(tool_input.get("skill") or "")


def _subagent(event: Event, tool_input: Json, response: Json) -> None:
    task = response.get("task") or response
    if task.get("status", "completed") == "completed" and task.get("task_type", "local_agent") == "local_agent":
        report = task.get("content") or task.get("result") or task.get("output") or ""
        if not isinstance(report, str):
            report = "\n".join(block.get("text", "") for block in report)
        event.planning.subagent_report = "" if report.startswith("API Error") else report
        event.planning.subagent_task = str(tool_input.get("description") or task.get("description") or "subagent")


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

        def record_at(offset: int) -> tuple[Json, list[Json], int]:
            """The record on the line at `offset`, its message's blocks, and where the line ends."""
            end = data.find(b"\n", offset)
            end = len(data) if end < 0 else end
            try:
                record = json.loads(data[data.rfind(b"\n", 0, offset) + 1 : end])
                return record, [block for block in record["message"]["content"] if isinstance(block, dict)], end
            except (ValueError, KeyError, TypeError):
                return {}, [], end

        offset = 0
        while (offset := data.find(REJECTED.encode(), offset)) >= 0:
            record, blocks, offset = record_at(offset)
            for result in blocks:
                error = result.get("content")
                if result.get("is_error") and str(error).startswith(REJECTED) and not record.get("isSidechain"):
                    call_id = result.get("tool_use_id")
                    calls = record_at(max(0, data.rfind(f'"id":"{call_id}"'.encode(), 0, offset)))[1]
                    for call in (call for call in calls if call.get("id") == call_id and "timestamp" in record):
                        payload = {"tool_name": call["name"], "tool_input": call["input"], "tool_use_id": call_id}
                        payload |= {"hook_event_name": "PostToolUseFailure", "error": error}
                        found.append((datetime.fromisoformat(record["timestamp"]).timestamp(), payload))
    return found
