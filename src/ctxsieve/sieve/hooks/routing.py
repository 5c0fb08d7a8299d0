"""`routing.mode = "enforce"`: refusing downloads and builds, and sending the agent to ctx's own tools."""

from ctxsieve.conversation.context import HookContext
from ctxsieve.conversation.events import Reply, ToolCall
from ctxsieve.shell.scanner import Command, pipelines

_BUILDERS = ("mvn", "mvnw", "gradle", "gradlew", "sbt")


def handle(context: HookContext, reply: Reply) -> None:
    if context.event.has_ctx_tools and (advice := _advice(context.event.call)):
        reply.denial = f"[ctx] Not run (routing.mode is enforce). {advice}"


def _advice(call: ToolCall) -> str:
    if call.is_web_fetch:
        return "Use ctx_fetch_and_index for this page, then ctx_search."
    for pipeline in pipelines(call.command):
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
