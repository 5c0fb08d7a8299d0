"""The text that stands in place of what has been retired. It is written once, from stored facts."""

import json
import os
import re

from ctxsieve.core import launcher
from ctxsieve.core.formatting import byte_size, counted, human_size, shorten
from ctxsieve.core.redaction import redact_text
from ctxsieve.history.request import Step

MARK = "[ctx] Retired"
_LIST_HEADING = f"{MARK} calls, oldest first. This one is the last. Each handle has a call's result:"
_HANDLE_IN_STUB = re.compile(rf"{re.escape(MARK)}: [^\n]*?(ctx:[0-9a-z]+)(?:\n\[ctx\] [^\n]*)?")
_SUBJECT_KEYS = ("command", "file_path", "filePath", "notebook_path", "path", "pattern", "url", "query")
_SUBJECT_WIDTH = 70


class Stubs:
    def __init__(self, project: str, has_tool: bool) -> None:
        self._project = os.path.join(project, "")
        self._command = f"{launcher.for_agent()} show"
        self._has_tool = has_tool
        self._way_back = "ctx_show" if has_tool else self._command

    def of_result(self, step: Step, handle: str, has_changed: bool) -> str:
        name = step.tool if "command" in step.input else self.label(step)
        size = f"{_lines(step.result)}, {human_size(byte_size(step.result))}"
        facts = [f"result of {name}", _status(step), size, "file changed since" if has_changed else ""]
        return self._stub(", ".join(filter(None, facts)), handle)

    def of_body(self, text: str, handle: str, has_changed: bool) -> str:
        changed = ", file changed since" if has_changed else ""
        return self._stub(f"the {_lines(text)} that you really sent here{changed}; never send this marker", handle)

    def of_list(self, calls: list[tuple[Step, str, bool]]) -> str:
        """Each call comes with its handle, and whether its file has changed since."""
        lines = [_LIST_HEADING]
        for step, handle, has_changed in calls:
            facts = [_status(step) if step.is_error else "", "file changed since" if has_changed else ""]
            remark = f" ({', '.join(filter(None, facts))})" if any(facts) else ""
            lines.append(f"{self.label(step)}{remark} {handle}")
        return "\n".join(lines)

    def explanation(self) -> str:
        """Said once in each sweep. It names the command too, since the server may be down after a resume."""
        ways = f"ctx_show or `{self._command} HANDLE`" if self._has_tool else f"`{self._command} HANDLE`"
        return f"[ctx] Old results are stored, not lost. Rather than guess what one said, get it with {ways}."

    def label(self, step: Step) -> str:
        subject = _subject(step).replace(self._project, "")
        return f"{step.tool} {shorten(redact_text(subject), _SUBJECT_WIDTH)}".rstrip()

    def _stub(self, facts: str, handle: str) -> str:
        return f"{MARK}: {facts}. To see it: {self._way_back} {handle}"


def handle_in(text: str) -> str:
    """The handle of a stub from an earlier sweep, or '' if `text` is no stub."""
    found = _HANDLE_IN_STUB.fullmatch(text)
    return found[1] if found else ""


def label_is_whole(step: Step) -> bool:
    """Does a call's line in a list say all of its input?"""
    subject = _subject(step)
    return len(step.input) == 1 and subject == shorten(subject, _SUBJECT_WIDTH) != ""


def whole_call(step: Step, texts: dict[str, str], result: str) -> str:
    """What a listed call's handle gives. `texts` are its input's strings by their keys."""
    if label_is_whole(step):
        return result
    values = {key: texts.get(key) or json.dumps(value, ensure_ascii=False) for key, value in step.input.items()}
    return "\n".join([*(f"[{step.tool} {key}]\n{value}" for key, value in values.items()), "[result]", result])


def _lines(text: str) -> str:
    return counted(text.removesuffix("\n").count("\n") + 1, "line")


def _subject(step: Step) -> str:
    values = (step.input.get(key) for key in _SUBJECT_KEYS)
    return next((value for value in values if isinstance(value, str)), "")


def _status(step: Step) -> str:
    if step.exit_code is None:
        return "failed" if step.is_error else ""
    return f"exit {step.exit_code} (failed)" if step.is_error else f"exit {step.exit_code}"
