"""Sending the agent to ctx's own tools: by a hint, or with `routing.mode = "enforce"` by refusing a call."""

from __future__ import annotations

from ctxsieve.conversation import events, window
from ctxsieve.conversation.events import Event
from ctxsieve.conversation.window import ContextWindow, ShownResult
from ctxsieve.shell.scanner import Command, pipelines
from ctxsieve.store import savings

_BUILDERS = ("mvn", "mvnw", "gradle", "gradlew", "sbt")
_HINT = "[ctx] That result was big. For output like it, use ctx_execute and print only what you need."
_FOR_SUBAGENTS = (
    "[ctx] Big results may reach you as digests with a ctx: handle. "
    "Get any part of one with ctx_show or ctx_search, and locate code with ctx_find."
)


def hint(view: ContextWindow) -> str:
    """Once in a window, for a big result that cannot be replaced."""
    is_big = view.event.tool.baseline > 2 * view.store.settings.sieve_threshold_bytes
    if not (is_big and view.event.has_ctx_tools) or any(row["source"] == window.HINT for row in view.rows):
        return ""
    view.save(ShownResult(window.HINT))
    return _booked(view, _HINT)


def briefing(view: ContextWindow) -> str:
    """For a subagent, which inherits nothing that was injected."""
    return _booked(view, _FOR_SUBAGENTS) if view.event.has_ctx_tools else ""


def _booked(view: ContextWindow, text: str) -> str:
    savings.record(view.store, view.event.session, savings.INJECTED, 0, len(text), view.event.time)
    return text


def redirection(event: Event) -> str:
    """Why the call should go to one of ctx's tools instead, or ''."""
    tool = event.tool
    if not event.has_ctx_tools:
        return ""
    if tool.is_web_fetch:
        return "Use ctx_fetch_and_index for this page, then ctx_search."
    for pipeline in pipelines(tool.label) if tool.kind == events.SHELL else ():
        if not pipeline[-1].writes and any(map(_prints_download, pipeline)):
            return "Use ctx_fetch_and_index for a page, or ctx_execute to call an API and print only the answer."
        if any(command.program in _BUILDERS for command in pipeline):
            return "Run this build with ctx_execute."
    return ""


def _prints_download(command: Command) -> bool:
    words = command.words
    if command.program == "wget":  # it saves a file unless told otherwise
        return "-" in words or any(word.endswith("O-") for word in words)
    saves = any(
        word in ("--output", "--remote-name") or (word[:2] != "--" and word[:1] == "-" and word[-1] in "oO")
        for word in words
    )
    return command.program == "curl" and not saves
