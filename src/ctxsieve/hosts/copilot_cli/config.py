"""Where Copilot CLI keeps its files."""

import json
import os
import time

from ctxsieve.core.lazy_regex import lazy
from ctxsieve.hosts import payloads

SESSION_VARIABLE = "COPILOT_AGENT_SESSION_ID"
_SAVED_NAME = lazy(r"\d+-copilot-tool-output-[\w-]+\.txt")
_WRITE_WAIT_SECONDS = 0.5


def config_folder() -> str:
    return os.environ.get("COPILOT_HOME") or os.path.join(os.path.expanduser("~"), ".copilot")


def hooks_file(project: str | None) -> str:
    folder = os.path.join(project, ".github") if project else config_folder()
    return os.path.join(folder, "hooks", "ctx-copilot-cli.json")


def session_folder() -> str:
    """The working folder of the conversation that started this process, or ''."""
    if not (session := os.environ.get(SESSION_VARIABLE)):
        return ""
    try:
        with open(os.path.join(config_folder(), "session-state", session, "workspace.yaml"), encoding="utf-8") as file:
            value = next((line[4:].strip() for line in file if line.startswith("cwd:")), "")
        if value.startswith("'"):
            value = value[1:-1].replace("''", "'")
        folder = str(json.loads(value)) if value.startswith('"') else value
    except (OSError, ValueError):
        return ""
    return folder if os.path.isdir(folder) else ""


def last_answer(transcript: str) -> str:
    """The host writes its transcript in batches, so the answer may arrive a moment after the hook has started."""
    deadline = time.monotonic() + _WRITE_WAIT_SECONDS
    while not (answer := _written_answer(transcript)) and os.path.isfile(transcript) and time.monotonic() < deadline:
        time.sleep(0.02)
    return answer


def _written_answer(transcript: str) -> str:
    """What the main agent last said since the latest prompt, or ''. The transcript's format is internal."""
    for line in reversed(payloads.last_lines_with(transcript, b'.message"')):
        try:
            record = json.loads(line)
            if record["type"] == "user.message":
                break
            if record["type"] == "assistant.message" and not record.get("agentId"):
                return "" if record["data"].get("toolRequests") else payloads.first(record["data"], "content")
        except (ValueError, KeyError, TypeError):
            break  # an earlier message is not the answer
    return ""


def is_overflow_file(path: str) -> bool:
    """Is `path` a file in which the host saved a result that was too big to pass on?"""
    return bool(_SAVED_NAME.fullmatch(os.path.basename(path))) and os.path.isfile(path) and not os.path.islink(path)
