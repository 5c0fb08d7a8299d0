"""`routing.mode = "enforce"`: sending downloads and long builds to ctx's own tools. Off by default."""

from __future__ import annotations

from ctxsieve.hooks import events
from ctxsieve.hooks.events import Event
from ctxsieve.policy.shell import Command, pipelines

_BUILDERS = ("mvn", "mvnw", "gradle", "gradlew", "sbt")


def redirection(event: Event) -> str:
    """Why the call should go to one of ctx's tools instead, or ''."""
    tool = event.tool
    if not event.can_fetch:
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
